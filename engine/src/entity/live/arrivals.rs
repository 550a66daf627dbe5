//! Entities coming, going, and moving in and out of play. Each call ignores a stale handle.

use std::ops::Range;

use super::table::Lent;
use super::{Entities, Entity, Pool, Seat, Table, TableId};
use crate::entity::{Actors, Placement};
use crate::pack::pool::{extent, first, put};
use crate::pack::{ActorId, ComponentId, FieldSchema, Scope};

impl Entities {
    /// Copies some actors, in order and not in play. `seat` is that of the first. An id that is already here
    /// finds the newer entity, for as long as that stays.
    pub(crate) fn add(&mut self, actors: Actors<'_>, scope: Scope, seat: Seat, added: impl FnMut(Entity)) {
        let (before, placements) = (self.len(), &mut self.tables[TableId::PLACEMENTS.index()]);
        let enter = |(id, row): (&ActorId, u32)| self.roster.enter(id.within(scope), Seat { row, ..seat });
        let bytes = placements.append(actors.ids().iter().zip(seat.row..).map(enter));
        let rows = bytemuck::cast_slice_mut::<_, Placement>(&mut placements.rows[bytes.clone()]);
        rows.iter_mut().zip(actors.placements()).for_each(|(row, placement)| *row = placement);
        placements.accept(bytes);

        for (own, positions, cooked) in actors.columns() {
            let Some(id) = self.counterpart(&actors, own).map(TableId::from) else { continue };
            let [placements, table] = self.tables.get_disjoint_mut([0, id.index()]).expect("they differ");
            let start = table.owners().len();
            let bytes = table.append(positions.map(|position| placements.owners()[before + position]));
            table.rows[bytes.clone()].copy_from_slice(cooked);
            self.pool.import(table, start..table.owners().len(), &actors, scope);
            table.accept(bytes);
            for (row, &owner) in table.owners().iter().enumerate().skip(start) {
                self.roster.attach(owner, id, row);
                self.pool.in_use += self.pool.weigh_row(table, row);
            }
        }
        self.all()[before..].iter().copied().for_each(added);
    }

    /// The world's id for a component of the pack that `actors` come from.
    pub(super) fn counterpart(&self, actors: &Actors<'_>, own: ComponentId) -> Option<ComponentId> {
        let schema = &actors.settings().components[own.index()];
        let id = self.components.get(&schema.name).copied();
        // A mount is refused unless they match.
        debug_assert!(id.is_some_and(|id| self.table(id).schema.has_rows_of(schema)), "`{}`", schema.name);
        id
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        self.set_playing(entity, false);
        let Some(row) = self.roster.row(entity, TableId::PLACEMENTS) else { return };
        let (mut cursor, mut next) = (self.roster.cursor(entity), Some((TableId::PLACEMENTS, row)));
        while let Some((id, row)) = next {
            let table = &mut self.tables[id.index()];
            self.pool.reweigh(self.pool.weigh_row(table, row), 0);
            self.roster.swap(id, table, [row, table.owners().len() - 1]);
            table.pop();
            next = self.roster.advance(&mut cursor);
        }
        self.roster.leave(entity);
    }

    pub(crate) fn set_playing(&mut self, entity: Entity, is_playing: bool) {
        let row = self.roster.row(entity, TableId::PLACEMENTS);
        let Some(row) = row.filter(|&row| (row < self.table(TableId::PLACEMENTS).playing) != is_playing)
        else {
            return;
        };
        let (mut cursor, mut next) = (self.roster.cursor(entity), Some((TableId::PLACEMENTS, row)));
        while let Some((id, row)) = next {
            let table = &mut self.tables[id.index()];
            if !is_playing && table.lent == Lent::Playing {
                table.touch(row);
            }
            let border = if is_playing { table.playing } else { table.playing - 1 };
            table.playing = border + usize::from(is_playing);
            self.roster.swap(id, table, [row, border]);
            next = self.roster.advance(&mut cursor);
        }
        self.roster.file(entity, &self.tables[TableId::PLACEMENTS.index()]);
    }

    /// Hides an entity from lookups by id and by place, for good.
    pub(crate) fn unlist(&mut self, entity: Entity) {
        if self.contains(entity) {
            self.roster.unlist(entity);
        }
    }

    pub(crate) fn seat(&self, entity: Entity) -> Option<Seat> {
        self.roster.slot(entity).map(|slot| slot.seat)
    }

    pub(crate) fn set_seat(&mut self, entity: Entity, seat: Seat) {
        if let Some(slot) = self.roster.slot_mut(entity) {
            slot.seat = seat;
        }
    }
}

impl Pool {
    /// Makes rows that were copied from a cell the world's own: their strings, their lists and their actors' ids.
    pub(super) fn import(&mut self, table: &mut Table, rows: Range<usize>, from: &Actors<'_>, scope: Scope) {
        let is_scoped = |field: &FieldSchema| field.ty.is_actor() && scope != Scope::default();
        let rescope = |ids: &mut [u8]| {
            ids.chunks_exact_mut(size_of::<u64>()).for_each(|id| put(id, from.target(first(id), scope)));
        };
        let size = table.row_size();
        for (field, offset) in
            table.schema.layout().filter(|(field, _)| field.is_pooled() || is_scoped(field))
        {
            for row in table.rows[rows.start * size..rows.end * size].chunks_exact_mut(size) {
                let slot = &mut row[offset..][..field.size()];
                if !field.is_pooled() {
                    rescope(slot);
                    continue;
                }
                let span = self.content.adopt(field, first(slot), from.pool());
                put(slot, span);
                if is_scoped(field) {
                    rescope(&mut self.content.0[extent(span, size_of::<u64>())]);
                }
            }
        }
    }
}
