//! [`Entities`]: the state of every loaded actor, whatever its cell.
//!
//! | File | Holds |
//! |---|---|
//! | `roster` | handles, where each entity's rows are, and the indices by id and by place, both `chains` |
//! | `table`, `column` | one dense column with its shadow, as bytes; and typed |
//! | `pool` | strings and lists |
//! | `arrivals` | entities coming and going |
//! | `changes` | the commit, and differences from what was cooked |
//! | `named` | fields by name |

mod arrivals;
mod chains;
mod changes;
mod column;
mod named;
mod pool;
mod roster;
mod table;
#[cfg(test)]
pub(super) mod tests;

use foldhash::HashMap;
use glam::DVec3;

pub use column::{Column, ColumnMut};
pub use named::FieldError;
pub use pool::Pool;
pub use roster::Entity;
pub(super) use roster::Roster;
pub(crate) use roster::Seat;
pub(super) use table::{Table, TableId};

use super::{Binding, Component, Placement};
use crate::pack::{ActorId, Bounds, ComponentId, Settings};

/// The placement and components of every loaded actor, in one dense column for each component.
///
/// Whole columns and queries by place cover the actors that are *in play*; a handle reaches the others too.
/// Writing costs nothing extra: each frame ends with a *commit*, which finds out what has changed.
#[derive(Debug)]
pub struct Entities {
    pub(super) roster: Roster,
    /// By [`TableId`].
    pub(super) tables: Vec<Table>,
    pub(super) pool: Pool,
    components: HashMap<String, ComponentId>,
}

impl Entities {
    pub(crate) fn new(settings: &Settings) -> Self {
        let (roster, pool, components) = Default::default();
        let mut entities = Self { roster, tables: vec![Table::of_placements()], pool, components };
        entities.extend(settings);
        entities
    }

    /// Learns of the components that a mount has added to the world's settings.
    pub(crate) fn extend(&mut self, settings: &Settings) {
        for (id, schema) in (0..).zip(&settings.components).skip(self.tables.len() - 1) {
            self.components.entry(schema.name.clone()).or_insert(ComponentId(id));
            self.tables.push(Table::new(schema.clone()));
        }
    }

    /// The memory that it has reserved.
    pub(crate) fn bytes(&self) -> usize {
        self.roster.bytes() + self.pool.bytes() + self.tables.iter().map(Table::bytes).sum::<usize>()
    }

    /// Whether there is such a table, and its rows have this size.
    pub(super) fn has_rows_of(&self, id: TableId, size: usize) -> bool {
        self.tables.get(id.index()).is_some_and(|table| table.row_size() == size)
    }

    fn table(&self, id: impl Into<TableId>) -> &Table {
        &self.tables[id.into().index()]
    }
}

/// Finding entities.
impl Entities {
    /// How many there are, in play or not.
    pub fn len(&self) -> usize {
        self.all().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every entity: first those in play, in the order of [`Self::placements`].
    pub fn all(&self) -> &[Entity] {
        self.table(TableId::PLACEMENTS).owners()
    }

    /// The ids of those in play, in the order of [`Self::placements`].
    pub fn ids(&self) -> &[ActorId] {
        &self.roster.ids[..self.table(TableId::PLACEMENTS).playing()]
    }

    /// The entity of a loaded actor.
    pub fn find(&self, id: ActorId) -> Option<Entity> {
        self.roster.find(id)
    }

    /// The id of an entity's actor.
    pub fn id(&self, entity: Entity) -> Option<ActorId> {
        self.roster.id(entity)
    }

    /// Whether the handle is still good.
    pub fn contains(&self, entity: Entity) -> bool {
        self.roster.slot(entity).is_some()
    }

    /// Whether it is in play.
    pub fn is_playing(&self, entity: Entity) -> bool {
        self.placements().get(entity).is_some()
    }

    /// Those in play whose origin was at most `radius` from `centre` at the last commit.
    pub fn within(&self, centre: impl Into<DVec3>, radius: f64) -> impl Iterator<Item = Entity> {
        self.placements().within(centre.into(), radius)
    }

    /// Those in play whose origin was in or on `bounds` at the last commit.
    pub fn inside(&self, bounds: Bounds) -> impl Iterator<Item = Entity> {
        self.placements().inside(bounds)
    }
}

/// Typed reads and writes. They panic if given another world's [`Binding`] that does not suit this one.
impl Entities {
    /// An entity's value of a component, if it has one.
    pub fn get<T: Component>(&self, entity: Entity, component: Binding<T>) -> Option<&T> {
        self.row(entity, self.bound(component))
    }

    /// The same, to change.
    pub fn get_mut<T: Component>(&mut self, entity: Entity, component: Binding<T>) -> Option<&mut T> {
        self.row_mut(entity, self.bound(component))
    }

    /// Where an entity is.
    pub fn placement(&self, entity: Entity) -> Option<&Placement> {
        self.row(entity, TableId::PLACEMENTS)
    }

    /// The same, to change. The commit puts back a placement that is not finite.
    pub fn placement_mut(&mut self, entity: Entity) -> Option<&mut Placement> {
        self.row_mut(entity, TableId::PLACEMENTS)
    }

    /// The values of a component, for those in play that have it.
    pub fn column<T: Component>(&self, component: Binding<T>) -> Column<'_, T> {
        let id = self.bound(component);
        Column::new(id, self.table(id), &self.roster)
    }

    /// The same, to change. The next commit compares every row, so write a few with [`Self::get_mut`].
    pub fn column_mut<T: Component>(&mut self, component: Binding<T>) -> ColumnMut<'_, T> {
        let id = self.bound(component);
        ColumnMut::new(id, &mut self.tables[id.index()], &self.roster)
    }

    /// The placements of all in play.
    pub fn placements(&self) -> Column<'_, Placement> {
        Column::new(TableId::PLACEMENTS, self.table(TableId::PLACEMENTS), &self.roster)
    }

    /// The same, to change.
    pub fn placements_mut(&mut self) -> ColumnMut<'_, Placement> {
        ColumnMut::new(TableId::PLACEMENTS, &mut self.tables[TableId::PLACEMENTS.index()], &self.roster)
    }

    /// Those whose value of a component changed between the last two commits. Some may have gone since.
    pub fn changed<T: Component>(&self, component: Binding<T>) -> &[Entity] {
        self.column(component).changed()
    }

    /// Those whose placement changed between the last two commits. Some may have gone since.
    pub fn moved(&self) -> &[Entity] {
        self.placements().changed()
    }

    /// The content of string and list fields.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The same, to add to.
    pub fn pool_mut(&mut self) -> &mut Pool {
        &mut self.pool
    }

    fn bound<T: Component>(&self, component: Binding<T>) -> TableId {
        let id = TableId::from(component.id());
        assert!(self.has_rows_of(id, size_of::<T>()), "`{}` was bound in another world", T::NAME);
        id
    }

    fn row<T: bytemuck::Pod>(&self, entity: Entity, table: TableId) -> Option<&T> {
        Some(&self.table(table).rows()[self.roster.row(entity, table)?])
    }

    fn row_mut<T: bytemuck::Pod>(&mut self, entity: Entity, table: TableId) -> Option<&mut T> {
        Some(self.tables[table.index()].lend_one(self.roster.row(entity, table)?))
    }
}
