//! A recording as a file: a trace in Chrome's format, with one more key.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use cellstream_jobs::profile::{Capture, Event};
use glam::DVec3;
use serde_json::{Value, json};

use super::MARK;
use super::frame::{Cell, Change, Frame, Group, Scenery};
use super::watcher::Names;
use crate::pack::folder;
use crate::stream::{Sector, Standing};

/// The most polygons of the navmesh in a dump. The newest are kept.
const POLYGONS: usize = 150_000;

/// The last seconds of a [`Recorder`](super::Recorder). It can be sent to another thread.
#[derive(Clone, Debug)]
pub struct Dump {
    pub(super) names: Names,
    pub(super) before: Vec<Change>,
    pub(super) frames: Vec<Arc<Frame>>,
    pub(super) sceneries: Vec<Arc<Scenery>>,
    pub(super) capture: Capture,
}

/// Lists each shared thing once.
struct Table<T>(HashMap<*const T, usize>, Vec<Value>);

impl<T> Table<T> {
    fn new() -> Self {
        Self(HashMap::new(), Vec::new())
    }

    fn place(&mut self, item: &Arc<T>, write: impl FnOnce() -> Value) -> usize {
        *self.0.entry(Arc::as_ptr(item)).or_insert_with(|| {
            self.1.push(write());
            self.1.len() - 1
        })
    }
}

/// In decimetres.
fn ground(point: DVec3) -> [i64; 2] {
    [point.x, point.z].map(|metres| (metres.clamp(-1e12, 1e12) * 10.0).round() as i64)
}

impl Dump {
    /// The version of the key `cellstream` in the files that are written.
    pub const VERSION: u32 = 1;

    /// The bytes of its file.
    pub fn to_json(&self) -> Vec<u8> {
        let mut trace = Vec::new();
        self.capture.write_chrome_trace(&mut trace).expect("a vector takes any bytes");
        [format!("{{\"cellstream\":{},\n", self.recording()).as_bytes(), &trace[1..]].concat()
    }

    /// Writes its file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        folder::write_whole(path.as_ref(), &self.to_json())
    }

    fn recording(&self) -> Value {
        let (mut cells, mut groups) = (Table::<Cell>::new(), Table::<Group>::new());
        let mut change = |Change { id, cell, standing, is_late, why, bounds }: &Change| {
            let place = cells.place(cell, || {
                let group = |it: &Arc<Group>| groups.place(it, || json!({ "name": it.name, "objects": it.objects, "bytes": it.bytes }));
                let (own, grid) = (Vec::from_iter(cell.groups.iter().map(group)), cell.grid.map(|grid| grid.0));
                json!({ "name": cell.name, "grid": grid, "proxy": cell.is_proxy, "count": cell.actors.0, "actors": cell.actors.1, "groups": own })
            });
            let area = (!bounds.is_empty()).then(|| [ground(bounds.min), ground(bounds.max)].concat());
            json!({ "id": id.0, "cell": place, "state": standing.map(word), "late": is_late, "why": why, "area": area })
        };
        let before = Vec::from_iter(self.before.iter().map(&mut change));
        let frames = Vec::from_iter(self.frames.iter().zip(self.ends()).map(|(frame, end)| {
            let Frame { took, is_wait, stats, lobes, changes, .. } = &**frame;
            let lobe = |it: &Sector| json!({ "grid": it.grid.0, "at": ground(it.centre), "range": it.radius.min(1e9) as f32, "arc": it.arc.map(|it| it as f32) });
            json!({
                "end": end, "took": took.as_nanos() as u64, "wait": is_wait,
                "budget": stats.budget, "resident": stats.resident_bytes, "cached": stats.cached_bytes, "shortfall": stats.shortfall_bytes,
                "read": stats.bytes_read, "lobes": Vec::from_iter(lobes.iter().map(lobe)), "changes": Vec::from_iter(changes.iter().map(&mut change)),
            })
        }));
        let Names { world, grids, thread } = &self.names;
        let (polygons, markers) = self.scenery();
        json!({
            "version": Self::VERSION, "world": world, "grids": grids, "thread": thread, "cells": cells.1, "groups": groups.1,
            "before": before, "frames": frames, "polygons": polygons, "markers": markers,
        })
    }

    /// When each frame ended, in the trace's nanoseconds. The rings may have lost the first marks.
    fn ends(&self) -> impl Iterator<Item = i64> {
        let marks = HashMap::<_, _>::from_iter(
            self.capture.threads.iter().flat_map(|thread| &thread.events).filter_map(|event| match event {
                Event::Counter { name, at, value } if name == MARK => Some((*value, *at as i64)),
                _ => None,
            }),
        );
        let own = |frame: &Frame| frame.end.as_nanos() as i64;
        let offset =
            self.frames.iter().find_map(|frame| Some(marks.get(&frame.number)? - own(frame))).unwrap_or(0);
        self.frames.iter().map(move |frame| marks.get(&frame.number).copied().unwrap_or(own(frame) + offset))
    }

    /// The polygons and the markers, each with the frames from which and until which it is there.
    fn scenery(&self) -> (Vec<Value>, Vec<Value>) {
        /// Lengthens the last stay of a thing, backwards, or adds one.
        fn stay<K: Ord>(stays: &mut BTreeMap<K, Vec<[u64; 2]>>, key: K, [from, until]: [u64; 2]) {
            match &mut stays.entry(key).or_default() {
                all if all.last().is_some_and(|later| later[0] == until) => {
                    all.last_mut().into_iter().for_each(|later| later[0] = from);
                }
                all => all.push([from, until]),
            }
        }
        let (mut polygons, mut markers, mut until) =
            (BTreeMap::new(), BTreeMap::new(), self.frames.len() as u64);
        for scenery in self.sceneries.iter().rev() {
            let from = scenery.number.saturating_sub(self.frames.first().map_or(0, |first| first.number));
            let frames = [from, std::mem::replace(&mut until, from)];
            for polygon in scenery.mesh.iter().flat_map(|mesh| mesh.polygons()) {
                let corners = Vec::from_iter(polygon.edges().flat_map(|([corner, _], _)| ground(corner)));
                if polygons.len() < POLYGONS || polygons.contains_key(&corners) {
                    stay(&mut polygons, corners, frames);
                }
            }
            scenery.markers.iter().for_each(|(label, at)| stay(&mut markers, (label, ground(*at)), frames));
        }
        let polygons = polygons
            .iter()
            .flat_map(|(corners, stays)| stays.iter().map(move |frames| json!([frames, corners])));
        let markers = markers
            .iter()
            .flat_map(|((label, at), stays)| stays.iter().map(move |frames| json!([frames, at, label])));
        (polygons.collect(), markers.collect())
    }
}

fn word(standing: Standing) -> &'static str {
    match standing {
        Standing::Prefetched => "prefetched",
        Standing::Loading => "loading",
        Standing::KeptOut => "kept out",
        Standing::Failed => "failed",
        Standing::Loaded => "loaded",
        Standing::Activated => "activated",
    }
}
