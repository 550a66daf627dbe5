//! Typed views of the rows in play of one table.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use cellstream_jobs::Scheduler;
use glam::DVec3;

use super::{Entity, Roster, Table, TableId};
use crate::entity::Placement;
use crate::pack::Bounds;

/// [`ColumnMut::for_each`] makes no piece shorter than this, nor more pieces.
const PIECE: usize = 64;

/// The values of one component, or the placements, of the entities in play.
///
/// Rows keep their order until an entity comes into play or leaves it.
#[derive(Clone, Copy)]
pub struct Column<'a, T> {
    id: TableId,
    table: &'a Table,
    roster: &'a Roster,
    row: PhantomData<&'a T>,
}

impl<'a, T: Pod> Column<'a, T> {
    pub(in crate::entity) fn new(id: TableId, table: &'a Table, roster: &'a Roster) -> Self {
        Self { id, table, roster, row: PhantomData }
    }

    /// The values, packed.
    pub fn rows(self) -> &'a [T] {
        &self.table.rows()[..self.table.playing()]
    }

    /// The entity of each value.
    pub fn owners(self) -> &'a [Entity] {
        &self.table.owners()[..self.table.playing()]
    }

    /// Each value with its entity.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Entity, &'a T)> {
        self.owners().iter().copied().zip(self.rows())
    }

    /// The value of an entity, if it has one and is in play.
    pub fn get(self, entity: Entity) -> Option<&'a T> {
        self.rows().get(self.roster.row(entity, self.id)?)
    }

    /// Those whose value changed between the last two commits. Some may have gone since.
    pub fn changed(self) -> &'a [Entity] {
        &self.table.changed
    }
}

impl<'a> Column<'a, Placement> {
    /// Those whose origin was at most `radius` from `centre` at the last commit.
    pub fn within(self, centre: DVec3, radius: f64) -> impl Iterator<Item = Entity> + use<'a> {
        let near = self.roster.inside(self.table, Bounds::around(centre, DVec3::splat(radius)));
        near.filter(move |(_, at)| at.distance_squared(centre) <= radius * radius).map(|(entity, _)| entity)
    }

    /// Those whose origin was in or on `bounds` at the last commit.
    pub fn inside(self, bounds: Bounds) -> impl Iterator<Item = Entity> + use<'a> {
        self.roster.inside(self.table, bounds).map(|(entity, _)| entity)
    }
}

/// A [`Column`] that can be changed.
pub struct ColumnMut<'a, T> {
    id: TableId,
    table: &'a mut Table,
    roster: &'a Roster,
    row: PhantomData<&'a mut T>,
}

impl<'a, T: Pod> ColumnMut<'a, T> {
    pub(in crate::entity) fn new(id: TableId, table: &'a mut Table, roster: &'a Roster) -> Self {
        Self { id, table, roster, row: PhantomData }
    }

    /// The column, to read.
    pub fn read(&self) -> Column<'_, T> {
        Column::new(self.id, self.table, self.roster)
    }

    /// The values, packed.
    pub fn rows_mut(&mut self) -> &mut [T] {
        self.table.lend().0
    }

    /// The values, and the entity of each.
    pub fn into_parts(self) -> (&'a mut [T], &'a [Entity]) {
        self.table.lend()
    }

    /// Each value with its entity.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Entity, &mut T)> {
        let (rows, owners) = self.table.lend();
        owners.iter().copied().zip(rows)
    }

    /// The value of an entity, if it has one and is in play. The commit then compares that row alone.
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let row = self.roster.row(entity, self.id).filter(|&row| row < self.table.playing())?;
        Some(self.table.lend_one(row))
    }

    /// Calls `work` on each value with its entity, in parallel.
    pub fn for_each(&mut self, jobs: &Scheduler, work: impl Fn(Entity, &mut T) + Sync)
    where
        T: Send,
    {
        let (rows, owners) = self.table.lend();
        let len = PIECE.max(rows.len().div_ceil(PIECE));
        let mut pieces: arrayvec::ArrayVec<_, PIECE> = owners.chunks(len).zip(rows.chunks_mut(len)).collect();
        jobs.for_each_mut(&mut pieces, |(owners, rows)| {
            owners.iter().zip(rows.iter_mut()).for_each(|(&entity, row)| work(entity, row));
        });
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Column<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for ColumnMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read().fmt(f)
    }
}
