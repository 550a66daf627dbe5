//! Cuts a world's actors into pages.

use bytemuck::Zeroable;

use super::PageInfo;
use crate::pack::keys::cell_keys;
use crate::pack::sections::SectionWriter;
use crate::pack::{ActorId, CellId, CellInfo, GroupId, Settings};

/// An id that is a multiple of this starts a page. Ids are hashes, so it is the mean number in one.
const USUAL_PAGE: u64 = 512;

/// The cell of every actor of a world, in memory. Each of its pages is stored as the one object of a group, of the
/// kind [`Page`](crate::pack::Kind::Page), and is listed in [`Contents::pages`](crate::pack::write::Contents::pages).
#[derive(Debug, Default)]
pub struct ActorTable {
    /// Sorted.
    rows: Vec<(ActorId, CellId)>,
    /// The first row of each page.
    starts: Vec<usize>,
    /// By cell.
    keys: Vec<u32>,
}

impl ActorTable {
    /// `cells` are all of the pack's, in order, its proxies too.
    pub fn new<'a>(
        mut actors: Vec<(ActorId, CellId)>,
        cells: impl Iterator<Item = CellInfo<'a>>,
        settings: &Settings,
    ) -> Self {
        actors.sort_unstable();
        let is_start = |&row: &usize| row == 0 || u64::from(actors[row].0).is_multiple_of(USUAL_PAGE);
        let starts = (0..actors.len()).filter(is_start).collect();
        Self { rows: actors, starts, keys: cell_keys(cells, settings) }
    }

    /// The cell of an actor.
    pub fn find(&self, id: ActorId) -> Option<CellId> {
        self.rows.binary_search_by_key(&id, |row| row.0).ok().map(|at| self.rows[at].1)
    }

    /// How many pages it takes.
    pub fn pages(&self) -> usize {
        self.starts.len()
    }

    /// What the index says of a page that is stored in `group`.
    pub fn info(&self, page: usize, group: GroupId) -> PageInfo {
        PageInfo { start: self.start(page), group, reserved: 0 }
    }

    /// A name for a page's object, which outlasts edits.
    pub fn name(&self, page: usize) -> String {
        format!("actors/{:016x}", u64::from(self.start(page)))
    }

    /// The bytes of a page's object.
    pub fn encode(&self, page: usize) -> Vec<u8> {
        let end = self.starts.get(page + 1).copied().unwrap_or(self.rows.len());
        let rows = self.rows[self.starts[page]..end].iter();
        let (ids, cells): (Vec<_>, Vec<_>) = rows.map(|&(id, cell)| (id, self.keys[cell.index()])).unzip();
        let mut writer = SectionWriter::new(2);
        writer.push(&ids).push(&cells);
        writer.finish()
    }

    fn start(&self, page: usize) -> ActorId {
        if page == 0 { ActorId::zeroed() } else { self.rows[self.starts[page]].0 }
    }
}
