//! Which entity stands for each row of each loaded cell.

use foldhash::{HashMap, HashMapExt};

use crate::entity::{Entity, Seat};
use crate::pack::CellId;

/// Rows come in pages of one size, so cells of any size reuse each other's memory.
const PAGE: u32 = 16;
const EXPECTED_PAGES: usize = 4096;

#[derive(Debug)]
pub(super) struct Seats(HashMap<(CellId, u32), [Option<Entity>; PAGE as usize]>);

impl Seats {
    pub(super) fn new() -> Self {
        Self(HashMap::with_capacity(EXPECTED_PAGES))
    }

    #[inline]
    pub(super) fn get(&self, Seat { cell, row }: Seat) -> Option<Entity> {
        self.0.get(&(cell, row / PAGE))?[(row % PAGE) as usize]
    }

    pub(super) fn put(&mut self, Seat { cell, row }: Seat, entity: Entity) {
        self.0.entry((cell, row / PAGE)).or_default()[(row % PAGE) as usize] = Some(entity);
    }

    pub(super) fn take(&mut self, Seat { cell, row }: Seat) -> Option<Entity> {
        let page = self.0.get_mut(&(cell, row / PAGE))?;
        let taken = page[(row % PAGE) as usize].take();
        if page.iter().all(Option::is_none) {
            self.0.remove(&(cell, row / PAGE));
        }
        taken
    }
}
