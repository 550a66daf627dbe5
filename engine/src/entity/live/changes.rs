//! What has changed: since the last commit, since an entity was last captured, and since it was cooked.

use super::table::Lent;
use super::{Entities, Entity, Pool, Table, TableId};
use crate::entity::{Actor, Placement};
use crate::pack::pool::{PoolView, first};
use crate::pack::{ActorId, ComponentId, ComponentSchema, FieldSchema, FieldType, Scope, Value};

/// A commit compares this many rows at once, and looks at them singly only if they differ.
const STRIDE: usize = 32;

impl Entities {
    /// Ends a frame's writing: publishes what has changed, and files what has moved.
    pub(crate) fn commit(&mut self) {
        let Self { roster, tables, pool, .. } = self;
        for (id, table) in (0..).map(TableId).zip(tables.iter_mut()) {
            table.changed.clear();
            if table.is_untouched() && table.early.is_empty() {
                continue;
            }
            let lent = match std::mem::take(&mut table.lent) {
                Lent::None => 0,
                Lent::Playing => table.playing,
                Lent::All => table.owners().len(),
            };
            let mut visit = |table: &mut Table, row| {
                if settle(id, table, row, pool) {
                    table.changed.push(table.owners()[row]);
                }
            };
            for start in (0..lent).step_by(STRIDE) {
                let rows = start..lent.min(start + STRIDE);
                let bytes = table.range(rows.start).start..table.range(rows.end).start;
                if table.rows[bytes.clone()] != table.shadow[bytes] {
                    rows.for_each(|row| visit(table, row));
                }
            }
            for nth in 0..table.touched.len() {
                roster.row(table.touched[nth], id).into_iter().for_each(|row| visit(table, row));
            }
            table.touched.clear();
            for &entity in &table.changed {
                match roster.slot_mut(entity) {
                    Some(slot) if id != TableId::PLACEMENTS => slot.is_written = true,
                    _ => roster.file(entity, table),
                }
            }
            if !table.early.is_empty() {
                table.changed.extend(table.early.drain(..).filter(|&entity| roster.slot(entity).is_some()));
                table.changed.sort_unstable();
                table.changed.dedup();
            }
        }
        pool.compact(tables);
    }

    /// Whether any of its components has changed since it was added or last [marked clean](Self::mark_clean).
    pub(crate) fn is_written(&self, entity: Entity) -> bool {
        let is_pending = |(id, row): (TableId, usize)| {
            !self.table(id).is_untouched() && differs(self.table(id), row, &self.pool)
        };
        self.roster.slot(entity).is_some_and(|slot| slot.is_written)
            || self.roster.components(entity).any(is_pending)
    }

    /// Notes that its components have been captured as they now are. The next commit still reports their changes.
    pub(crate) fn mark_clean(&mut self, entity: Entity) {
        let mut cursor = self.roster.cursor(entity);
        while let Some((id, row)) = self.roster.advance(&mut cursor) {
            let table = &mut self.tables[id.index()];
            if !table.is_untouched() && settle(id, table, row, &mut self.pool) {
                table.early.push(entity);
            }
        }
        if let Some(slot) = self.roster.slot_mut(entity) {
            slot.is_written = false;
        }
    }

    /// Whether the next commit would find that it has moved.
    pub(crate) fn is_displaced(&self, entity: Entity) -> bool {
        let table = self.table(TableId::PLACEMENTS);
        self.roster
            .row(entity, TableId::PLACEMENTS)
            .is_some_and(|row| differs(table, row, &self.pool) && table.rows::<Placement>()[row].is_finite())
    }

    /// Sets a field, and reports no change. Returns whether the entity has it and `value` fits.
    pub(crate) fn restore_field(
        &mut self,
        entity: Entity,
        component: ComponentId,
        field: usize,
        value: &Value,
    ) -> bool {
        let Some(row) = self.roster.row(entity, component.into()) else { return false };
        let table = &mut self.tables[TableId::from(component).index()];
        let Some((field, offset)) = table.schema.layout().nth(field).filter(|(it, _)| value.fits(it)) else {
            return false;
        };
        let start = table.range(row).start + offset;
        let slot = start..start + field.size();
        self.pool.content.write(field, value, &mut table.rows[slot.clone()]);
        let [before, after] =
            [&table.shadow, &table.rows].map(|bytes| self.pool.weigh(field, &bytes[start..]));
        self.pool.reweigh(before, after);
        table.accept(slot);
        true
    }

    /// Moves an entity, if `placement` is finite, and reports no change.
    pub(crate) fn restore_placement(&mut self, entity: Entity, placement: Placement) {
        if let Some(row) = self.roster.row(entity, TableId::PLACEMENTS).filter(|_| placement.is_finite()) {
            let table = &mut self.tables[TableId::PLACEMENTS.index()];
            let bytes = table.range(row);
            table.rows[bytes.clone()].copy_from_slice(bytemuck::bytes_of(&placement));
            table.accept(bytes);
            self.roster.file(entity, table);
        }
    }

    /// Those that the last commit has found to have moved, or to have changed a replicated component.
    pub(crate) fn changed_for_clients(&self) -> impl Iterator<Item = Entity> {
        let replicated = self.tables.iter().filter(|table| table.schema.replicate);
        replicated.flat_map(|table| &table.changed).chain(self.moved()).copied()
    }

    /// Visits each field of some of its components that is not as it was cooked, with the value that it has now.
    pub(crate) fn for_each_difference(
        &self,
        entity: Entity,
        (cooked, scope): (Actor<'_>, Scope),
        is_chosen: impl Fn(&ComponentSchema) -> bool,
        mut visit: impl FnMut(ComponentId, usize, Value),
    ) {
        let (from, pool) = (cooked.alone(), self.pool.view());
        for (own, _, was) in from.columns() {
            let Some(id) = self.counterpart(&from, own).filter(|&id| is_chosen(&self.table(id).schema))
            else {
                continue;
            };
            let (table, Some(row)) = (self.table(id), self.roster.row(entity, id.into())) else { continue };
            for (nth, (field, offset)) in table.schema.layout().enumerate() {
                let now = &table.rows[table.range(row)][offset..];
                if !is_same(field, (pool, now), (from.pool(), &was[offset..]), |id| from.target(id, scope)) {
                    visit(id, nth, pool.read(field, now));
                }
            }
        }
    }

    /// Gives some of its components the values that were cooked. The commit reports it like any change.
    pub(crate) fn revert(
        &mut self,
        entity: Entity,
        (cooked, scope): (Actor<'_>, Scope),
        is_chosen: impl Fn(&ComponentSchema) -> bool,
    ) {
        let from = cooked.alone();
        for (own, _, was) in from.columns() {
            let id = self.counterpart(&from, own).filter(|&id| is_chosen(&self.table(id).schema));
            let Some((id, row)) =
                id.map(TableId::from).and_then(|id| Some((id, self.roster.row(entity, id)?)))
            else {
                continue;
            };
            let table = &mut self.tables[id.index()];
            let bytes = table.range(row);
            table.rows[bytes].copy_from_slice(was);
            self.pool.import(table, row..row + 1, &from, scope);
            table.touch(row);
        }
        // A later write may bring back what its shadow has, which its record no longer does.
        if let Some(slot) = self.roster.slot_mut(entity) {
            slot.is_written = true;
        }
    }
}

/// Brings a row and its shadow together, and returns whether that changed the shadow's value.
#[inline]
fn settle(id: TableId, table: &mut Table, row: usize, pool: &mut Pool) -> bool {
    let bytes = table.range(row);
    if table.rows[bytes.clone()] == table.shadow[bytes.clone()] {
        return false;
    }
    if id == TableId::PLACEMENTS && !table.rows::<Placement>()[row].is_finite() {
        table.rows[bytes.clone()].copy_from_slice(&table.shadow[bytes]);
        return false;
    }
    if table.pooled.is_empty() {
        table.accept(bytes);
        return true;
    }
    pool.tidy(table, row);
    let (has_changed, before) = (differs(table, row, pool), pool.weigh_row(table, row));
    table.accept(bytes);
    pool.reweigh(before, pool.weigh_row(table, row));
    has_changed
}

/// Whether a row's value is not its shadow's.
fn differs(table: &Table, row: usize, pool: &Pool) -> bool {
    let ([now, was], pool) =
        ([&table.rows, &table.shadow].map(|bytes| &bytes[table.range(row)]), pool.view());
    let is_kept = |(field, offset)| is_same(field, (pool, &now[offset..]), (pool, &was[offset..]), |id| id);
    now != was && (table.pooled.is_empty() || !table.schema.layout().all(is_kept))
}

/// Compares numbers by their bits, and strings and lists by content. `target` translates the actors of `was`.
fn is_same<'a>(
    field: &FieldSchema,
    (pool, now): (PoolView<'a>, &'a [u8]),
    (old_pool, was): (PoolView<'a>, &'a [u8]),
    target: impl Fn(ActorId) -> ActorId,
) -> bool {
    let (now, was) = (pool.elements(field, now), old_pool.elements(field, was));
    now.len() == was.len()
        && now.zip(was).all(|(now, was)| match field.ty {
            FieldType::String => pool.text(first(now)) == old_pool.text(first(was)),
            FieldType::Actor | FieldType::SoftActor => target(first(was)) == first(now),
            _ => now == was,
        })
}
