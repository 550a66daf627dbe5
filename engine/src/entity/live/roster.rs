//! Who there is: handles, the rows that each entity owns, and the indices by id and by place.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use glam::DVec3;

use super::chains::Chains;
use super::table::{Table, TableId, reserved};
use crate::entity::Placement;
use crate::pack::{ActorId, Bounds, CellId};

/// The side of a square of the index by place, in metres.
const SQUARE: f64 = 16.0;
/// The index wraps around after this many squares in x and in z.
const SQUARES: i64 = 256;
const NONE: u32 = u32::MAX;

/// A loaded actor. Once that is unloaded or destroyed the handle misses, even if the actor returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    index: u32,
    generation: u32,
}

impl Entity {
    /// A position for a host's own arrays: below the peak number of entities, and shared with no other live one.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// The row of a cell that an entity was copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seat {
    pub cell: CellId,
    pub row: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    generation: u32,
    /// Among the placements, or [`NONE`] while it is free.
    row: u32,
    /// Its first [`Part`], or the next free slot.
    next: u32,
    pub seat: Seat,
    /// A committed change to a component is yet to be captured.
    pub is_written: bool,
}

/// An entity's row of one component. Lists of these keep memory linear however many components there are.
#[derive(Clone, Copy, Debug)]
struct Part {
    table: TableId,
    row: u32,
    next: u32,
}

/// A place in an entity's list of rows, which borrows nothing.
pub(super) struct Cursor(u32);

#[derive(Debug)]
pub struct Roster {
    slots: Vec<Slot>,
    parts: Vec<Part>,
    free_slot: u32,
    free_part: u32,
    /// In the order of the placements.
    pub(super) ids: Vec<ActorId>,
    hasher: RandomState,
    by_id: Chains,
    by_place: Chains,
}

impl Default for Roster {
    fn default() -> Self {
        let (slots, parts, ids, hasher, by_id, by_place) = Default::default();
        Self { slots, parts, free_slot: NONE, free_part: NONE, ids, hasher, by_id, by_place }
    }
}

/// Handles and rows.
impl Roster {
    pub(super) fn slot(&self, entity: Entity) -> Option<&Slot> {
        self.slots.get(entity.index()).filter(|slot| slot.generation == entity.generation && slot.row != NONE)
    }

    pub(super) fn slot_mut(&mut self, entity: Entity) -> Option<&mut Slot> {
        self.slot(entity)?;
        Some(&mut self.slots[entity.index()])
    }

    /// Adds an entity whose placement is the last.
    pub(super) fn enter(&mut self, id: ActorId, seat: Seat) -> Entity {
        let slot = Slot { generation: 0, row: self.ids.len() as u32, next: NONE, seat, is_written: false };
        let index = self.free_slot.min(self.slots.len() as u32);
        match self.slots.get_mut(index as usize) {
            Some(free) => (self.free_slot, *free) = (free.next, Slot { generation: free.generation, ..slot }),
            None => self.grow(slot),
        }
        self.ids.push(id);
        self.by_id.insert(index, id_bucket(&self.hasher, id, self.by_id.buckets()));
        self.handle(index)
    }

    fn grow(&mut self, slot: Slot) {
        let Self { slots, ids, hasher, by_id, by_place, .. } = self;
        if slots.len() == by_id.buckets() {
            let buckets = 64.max(2 * slots.len());
            by_id
                .resize(buckets, |index| id_bucket(hasher, ids[slots[index as usize].row as usize], buckets));
        }
        if slots.is_empty() {
            by_place.resize((SQUARES * SQUARES) as usize, |_| 0);
        }
        slots.push(slot);
        by_id.push();
        by_place.push();
    }

    /// Forgets an entity whose placement is the last.
    pub(super) fn leave(&mut self, entity: Entity) {
        self.unlist(entity);
        self.ids.pop();
        let slot = &mut self.slots[entity.index()];
        let mut part = std::mem::replace(&mut slot.next, self.free_slot);
        (slot.generation, slot.row, self.free_slot) = (slot.generation.wrapping_add(1), NONE, entity.index);
        while let Some(Part { next, .. }) = self.parts.get_mut(part as usize) {
            (*next, self.free_part, part) = (self.free_part, part, *next);
        }
    }

    /// Gives an entity a row of a component.
    pub(super) fn attach(&mut self, entity: Entity, table: TableId, row: usize) {
        let index = self.free_part.min(self.parts.len() as u32);
        let next = std::mem::replace(&mut self.slots[entity.index()].next, index);
        let part = Part { table, row: row as u32, next };
        match self.parts.get_mut(index as usize) {
            Some(free) => self.free_part = std::mem::replace(free, part).next,
            None => self.parts.push(part),
        }
    }

    pub(super) fn row(&self, entity: Entity, table: TableId) -> Option<usize> {
        match table {
            TableId::PLACEMENTS => self.slot(entity).map(|slot| slot.row as usize),
            _ => self.components(entity).find(|&(own, _)| own == table).map(|(_, row)| row),
        }
    }

    /// Where each component of an entity is.
    pub(super) fn components(&self, entity: Entity) -> impl Iterator<Item = (TableId, usize)> + use<'_> {
        let mut cursor = self.cursor(entity);
        std::iter::from_fn(move || self.advance(&mut cursor))
    }

    pub(super) fn cursor(&self, entity: Entity) -> Cursor {
        Cursor(self.slot(entity).map_or(NONE, |slot| slot.next))
    }

    pub(super) fn advance(&self, cursor: &mut Cursor) -> Option<(TableId, usize)> {
        let part = self.parts.get(cursor.0 as usize)?;
        cursor.0 = part.next;
        Some((part.table, part.row as usize))
    }

    /// Exchanges two rows of a table, and tells their owners.
    pub(super) fn swap(&mut self, id: TableId, table: &mut Table, rows: [usize; 2]) {
        if rows[0] == rows[1] {
            return;
        }
        table.swap(rows);
        if id == TableId::PLACEMENTS {
            self.ids.swap(rows[0], rows[1]);
        }
        for row in rows {
            let slot = &mut self.slots[table.owners()[row].index()];
            if id == TableId::PLACEMENTS {
                slot.row = row as u32;
                continue;
            }
            let mut part = slot.next as usize;
            while self.parts[part].table != id {
                part = self.parts[part].next as usize;
            }
            self.parts[part].row = row as u32;
        }
    }

    fn handle(&self, index: u32) -> Entity {
        Entity { index, generation: self.slots[index as usize].generation }
    }

    pub(super) fn bytes(&self) -> usize {
        let indices = self.by_id.bytes() + self.by_place.bytes();
        reserved(&self.slots) + reserved(&self.parts) + reserved(&self.ids) + indices
    }
}

/// The indices.
impl Roster {
    pub(in crate::entity) fn id(&self, entity: Entity) -> Option<ActorId> {
        self.slot(entity).map(|slot| self.ids[slot.row as usize])
    }

    pub(in crate::entity) fn find(&self, id: ActorId) -> Option<Entity> {
        let mut candidates = self.by_id.items(id_bucket(&self.hasher, id, self.by_id.buckets()));
        candidates
            .find(|&index| self.ids[self.slots[index as usize].row as usize] == id)
            .map(|it| self.handle(it))
    }

    pub(super) fn unlist(&mut self, entity: Entity) {
        self.by_id.remove(entity.index);
        self.by_place.remove(entity.index);
    }

    /// Files an entity under its position if it is in play, and under none if not.
    pub(super) fn file(&mut self, entity: Entity, placements: &Table) {
        let row = self.slots[entity.index()].row as usize;
        let is_found = row < placements.playing() && self.by_id.bucket_of(entity.index).is_some();
        let bucket =
            is_found.then(|| place_bucket(square(placements.committed::<Placement>()[row].position)));
        if bucket != self.by_place.bucket_of(entity.index) {
            self.by_place.remove(entity.index);
            bucket.into_iter().for_each(|bucket| self.by_place.insert(entity.index, bucket));
        }
    }

    /// Those that are filed in `bounds`, with their positions.
    pub(super) fn inside<'a>(
        &'a self,
        placements: &'a Table,
        bounds: Bounds,
    ) -> impl Iterator<Item = (Entity, DVec3)> + use<'a> {
        let (low, high) = (square(bounds.min), square(bounds.max));
        let [across, along] =
            [0, 1].map(|axis| high[axis].saturating_sub(low[axis]).clamp(-1, SQUARES - 1) + 1);
        // Where there are more squares than entities, it is quicker to try every entity.
        let playing = &placements.owners()[..placements.playing()];
        let (squares, scanned) = match across * along {
            squares if squares as usize > playing.len() => (0, playing),
            squares => (squares, &[][..]),
        };
        let buckets =
            (0..squares).map(move |nth| place_bucket([low[0] + nth % across, low[1] + nth / across]));
        let scanned =
            scanned.iter().map(|entity| entity.index).filter(|&it| self.by_place.bucket_of(it).is_some());
        let committed = placements.committed::<Placement>();
        buckets.flat_map(|bucket| self.by_place.items(bucket)).chain(scanned).filter_map(move |index| {
            let position = committed[self.slots[index as usize].row as usize].position;
            (bounds.min.cmple(position) & position.cmple(bounds.max))
                .all()
                .then(|| (self.handle(index), position))
        })
    }
}

fn id_bucket(hasher: &RandomState, id: ActorId, buckets: usize) -> usize {
    hasher.hash_one(id) as usize & buckets.wrapping_sub(1)
}

/// Queries need only that this never falls as a coordinate rises, which a cast gives at any distance.
fn square(position: DVec3) -> [i64; 2] {
    [position.x, position.z].map(|metres| (metres / SQUARE) as i64)
}

fn place_bucket([x, z]: [i64; 2]) -> usize {
    (z.rem_euclid(SQUARES) * SQUARES + x.rem_euclid(SQUARES)) as usize
}
