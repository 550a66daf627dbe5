//! The key `cellstream` of a dump. Times are the trace's nanoseconds, and places decimetres along x and z.

use cellstream::record::Dump;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::trace::{Fault, Interval, Time};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Recording {
    world: String,
    grids: Vec<String>,
    pub thread: String,
    pub cells: Vec<Cell>,
    groups: Vec<Group>,
    pub before: Vec<Change>,
    pub frames: Vec<Frame>,
    /// Each with the frames from which and until which it is there.
    polygons: Vec<([u32; 2], Vec<i64>)>,
    markers: Vec<([u32; 2], [i64; 2], String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Cell {
    pub name: String,
    grid: Option<usize>,
    proxy: bool,
    count: u64,
    actors: Vec<String>,
    groups: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Group {
    name: String,
    objects: u64,
    bytes: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub id: u32,
    pub cell: usize,
    state: Option<String>,
    pub late: bool,
    pub why: String,
    area: Option<[i64; 4]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Frame {
    end: Time,
    pub took: Time,
    pub wait: bool,
    budget: u64,
    resident: u64,
    cached: u64,
    shortfall: u64,
    read: u64,
    lobes: Vec<Lobe>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Lobe {
    grid: usize,
    at: [i64; 2],
    range: f32,
    arc: [f32; 2],
}

impl Frame {
    pub(super) fn time(&self) -> Interval {
        Interval { start: self.end - self.took, end: self.end }
    }
}

impl Recording {
    pub(super) fn read(dump: &[u8]) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct File<'a> {
            #[serde(borrow)]
            cellstream: &'a RawValue,
        }
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let dump = dump.strip_prefix("\u{feff}".as_bytes()).unwrap_or(dump);
        let text = serde_json::from_slice::<File<'_>>(dump).map_err(|_| Fault::NoRecording)?.cellstream.get();
        match serde_json::from_str(text).map_err(|cause| Fault::BadRecording(cause.to_string()))? {
            Head { version } if version > Dump::VERSION => Err(Fault::NewerRecording(version)),
            _ => serde_json::from_str(text)
                .map_err(|cause| cause.to_string())
                .and_then(Self::checked)
                .map_err(Fault::BadRecording),
        }
    }

    fn checked(self) -> Result<Self, String> {
        const SPAN: Time = 1 << 60;
        let is_sound = self
            .before
            .iter()
            .chain(self.frames.iter().flat_map(|frame| &frame.changes))
            .all(|it| it.cell < self.cells.len())
            && self.cells.iter().flat_map(|cell| &cell.groups).all(|&group| group < self.groups.len())
            && self
                .frames
                .iter()
                .all(|frame| (-SPAN..SPAN).contains(&frame.end) && (0..SPAN).contains(&frame.took));
        match is_sound {
            _ if self.frames.is_empty() => Err("it has no frame".into()),
            true => Ok(self),
            false => Err("a cell, a group or a time is out of range".into()),
        }
    }
}
