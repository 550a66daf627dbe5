//! Views of a run of a cell's actors: by column for speed, or one actor at a time.

use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::Placement;
use crate::pack::pool::PoolView;
use crate::pack::{
    ActorId, AssetId, CellColumns, ComponentId, Footing, Malformed, Scope, Settings, Span, Surface,
    Transform, VALIDATED, Value,
};

/// Some actors of one cell, sorted by id and as they were cooked. Every column has a row for each.
#[derive(Clone, Copy, Debug)]
pub struct Actors<'a> {
    cell: CellColumns<'a>,
    /// Those of the cell's own pack, and where that is mounted.
    settings: &'a Settings,
    mount: &'a DAffine3,
    start: usize,
    end: usize,
}

impl<'a> Actors<'a> {
    /// Validates a cell object, such as one that [`Pack::scan`](crate::pack::Pack::scan) gives, and reads it
    /// in place. `bytes` must be aligned to 16.
    pub fn open(bytes: &'a [u8], settings: &'a Settings) -> Result<Self, Malformed> {
        let cell = CellColumns::open(bytes)?;
        cell.validate(&settings.components).map(|()| Self::new(cell, settings, 0..usize::MAX))
    }

    /// Those of `rows` that the cell has.
    pub(crate) fn new(cell: CellColumns<'a>, settings: &'a Settings, rows: Range<usize>) -> Self {
        let end = rows.end.min(cell.ids.len());
        Self { cell, settings, mount: &DAffine3::IDENTITY, start: rows.start.min(end), end }
    }

    pub(crate) fn mounted_at(self, mount: &'a DAffine3) -> Self {
        Self { mount, ..self }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// From the space of [`Self::transforms`] to the world's. It only translates, unless their pack is
    /// mounted with a rotation.
    pub fn to_world(&self) -> DAffine3 {
        DAffine3 { translation: self.mount.transform_point3(self.cell.origin), ..*self.mount }
    }

    /// Their ids.
    pub fn ids(&self) -> &'a [ActorId] {
        &self.cell.ids[self.start..self.end]
    }

    /// Their transforms, relative to [`Self::to_world`] and ready to upload.
    pub fn transforms(&self) -> &'a [Transform] {
        &self.cell.transforms[self.start..self.end]
    }

    /// The model that each draws.
    pub fn models(&self) -> impl ExactSizeIterator<Item = Option<AssetId>> + use<'a> {
        self.cell.models[self.start..self.end].iter().map(|&id| (id != AssetId::NONE).then_some(id))
    }

    /// What each collides as: a [`Collider`](crate::pack::Collider), or a tile of terrain's
    /// [`Heightfield`](crate::pack::Heightfield).
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = Option<AssetId>> + use<'a> {
        let colliders = self.cell.colliders;
        (self.start..self.end).map(move |row| colliders.get(row).copied().filter(|&id| id != AssetId::NONE))
    }

    fn label(&self, span: Span) -> &'a str {
        span.text(self.cell.text).unwrap_or_default()
    }

    /// The actor at this position.
    pub fn get(&self, position: usize) -> Option<Actor<'a>> {
        (position < self.len()).then(|| self.actor(self.start + position))
    }

    /// The actor with this id.
    pub fn find(&self, id: ActorId) -> Option<Actor<'a>> {
        self.get(self.ids().binary_search(&id).ok()?)
    }

    /// Each actor in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Actor<'a>> + use<'a> {
        let all = *self;
        (self.start..self.end).map(move |row| all.actor(row))
    }

    fn actor(&self, row: usize) -> Actor<'a> {
        Actor(Self { start: row, end: row + 1, ..*self })
    }

    /// From their pack's space to the world's.
    pub(crate) fn mount(&self) -> &'a DAffine3 {
        self.mount
    }

    /// Those of their own pack.
    pub(crate) fn settings(&self) -> &'a Settings {
        self.settings
    }

    pub(super) fn pool(&self) -> PoolView<'a> {
        self.cell.pool
    }

    /// The world's id for an actor that one of their fields names.
    pub(crate) fn target(&self, id: ActorId, scope: Scope) -> ActorId {
        let is_kept = id == ActorId::NONE || self.settings.base_actors.binary_search(&id).is_ok();
        if is_kept { id } else { id.within(scope) }
    }

    /// The [`Actor::transform`] of each.
    pub(super) fn placements(&self) -> impl Iterator<Item = Placement> {
        let to_world = self.to_world();
        (self.start..self.end).map(move |row| self.transform(row, &to_world).into())
    }

    fn transform(&self, row: usize, to_world: &DAffine3) -> DAffine3 {
        let local = DAffine3::from(self.cell.transforms[row]);
        let residual = self.cell.residuals.get(row).copied().unwrap_or_default();
        *to_world * DAffine3 { translation: local.translation + residual.as_dvec3(), ..local }
    }

    /// Each component that any of them has, the positions of those that do, and their rows.
    pub(super) fn columns(
        &self,
    ) -> impl Iterator<Item = (ComponentId, impl Iterator<Item = usize>, &'a [u8])> {
        self.cell.components.iter().enumerate().filter_map(|(nth, &id)| {
            let (owners, rows) = self.nth_column(nth);
            (!owners.is_empty()).then(|| (id, owners.iter().map(|&row| row as usize - self.start), rows))
        })
    }

    /// The rows of the cell that have its `nth` component and are among these, and their values.
    fn nth_column(&self, nth: usize) -> (&'a [u32], &'a [u8]) {
        let (owners, rows) = self.cell.component(nth).expect(VALIDATED);
        let size = rows.len().checked_div(owners.len()).unwrap_or(0);
        let [first, end] =
            [self.start, self.end].map(|row| owners.partition_point(|&owner| (owner as usize) < row));
        (&owners[first..end], &rows[first * size..end * size])
    }
}

/// One actor of a loaded cell.
#[derive(Clone, Copy, Debug)]
pub struct Actor<'a>(Actors<'a>);

impl<'a> Actor<'a> {
    /// Its id.
    pub fn id(&self) -> ActorId {
        self.0.ids()[0]
    }

    /// Its `id` key, with any prefab prefixes.
    pub fn name(&self) -> &'a str {
        self.0.label(self.0.cell.lists[self.0.start].name)
    }

    /// Where it is in the world, to a tenth of a millimetre.
    pub fn position(&self) -> DVec3 {
        self.transform().translation
    }

    /// From its space to the world's.
    pub fn transform(&self) -> DAffine3 {
        self.0.transform(self.0.start, &self.0.to_world())
    }

    /// The model that it draws.
    pub fn model(&self) -> Option<AssetId> {
        self.0.models().next().flatten()
    }

    /// What it collides as: a [`Collider`](crate::pack::Collider) at each of its [instances](Self::instances), or
    /// a tile of terrain's [`Heightfield`](crate::pack::Heightfield).
    pub fn collider(&self) -> Option<AssetId> {
        self.0.colliders().next().flatten()
    }

    /// What it adds to a navmesh. In a pack that was cooked without `[nav]`, that is its collider.
    pub fn footing(&self) -> Option<Footing> {
        let Actors { cell, start, settings, .. } = self.0;
        match cell.footings.get(start) {
            Some(&shape) => (shape != AssetId::NONE)
                .then(|| Footing { shape, surface: Surface::from_code(cell.surfaces[start]) }),
            None => self
                .collider()
                .filter(|_| settings.nav.is_none())
                .map(|shape| Footing { shape, surface: Surface::default() }),
        }
    }

    /// Each place where its model is drawn, in the space of [`Actors::transforms`]: its own transform, or
    /// for an instance batch that of every copy.
    pub fn instances(&self) -> &'a [Transform] {
        let CellColumns { batches, instances, .. } = self.0.cell;
        let batch = batches.binary_search_by_key(&self.0.start, |batch| batch.row as usize);
        batch.map_or(self.0.transforms(), |nth| &instances[batches[nth].instances.range()])
    }

    /// The `[[asset]]` entries that it or its fields name, then its clips, and a terrain tile's heightfield. They are
    /// resident whenever it is.
    pub fn assets(&self) -> &'a [AssetId] {
        &self.0.cell.assets[self.0.cell.lists[self.0.start].assets.range()]
    }

    /// The actors that it holds hard references to. Each is in its cell, or always loaded.
    pub fn references(&self) -> &'a [ActorId] {
        &self.0.cell.references[self.0.cell.lists[self.0.start].references.range()]
    }

    /// The actors that it names without loading them.
    pub fn soft_references(&self) -> &'a [ActorId] {
        &self.0.cell.references[self.0.cell.lists[self.0.start].soft_references.range()]
    }

    /// Its tags.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let actors = self.0;
        let tags: &[Span] = &actors.cell.tags[actors.cell.lists[actors.start].tags.range()];
        tags.iter().map(move |&tag| actors.label(tag))
    }

    pub(crate) fn alone(&self) -> Actors<'a> {
        self.0
    }

    /// From its space to that of [`Actors::transforms`].
    pub(crate) fn local_transform(&self) -> Transform {
        self.0.transforms()[0]
    }

    /// Whether it has instances of its own.
    pub(crate) fn is_batch(&self) -> bool {
        self.0.cell.batches.binary_search_by_key(&self.0.start, |batch| batch.row as usize).is_ok()
    }

    /// Where each of its [instances](Self::instances) is in the world.
    pub fn copies(&self) -> impl Iterator<Item = DAffine3> + use<'a> {
        let to_world = self.0.to_world();
        self.instances().iter().map(move |&copy| to_world * DAffine3::from(copy))
    }

    /// Whether it has the component of this name.
    pub fn has(&self, component: &str) -> bool {
        self.0.columns().any(|(id, ..)| self.0.settings.components[id.index()].name == component)
    }

    /// Its components as they were cooked, in its own pack's numbering.
    pub(crate) fn values(&self) -> impl Iterator<Item = (ComponentId, Vec<Value>)> {
        self.0.columns().map(|(id, _, row)| {
            let fields = self.0.settings.components[id.index()].layout();
            (id, fields.map(|(field, offset)| self.0.cell.pool.read(field, &row[offset..])).collect())
        })
    }

    /// One field of one of its components, as it was cooked. [`Entities`](super::Entities) has it as it is now.
    pub fn field(&self, component: &str, field: &str) -> Option<Value> {
        let id = self.0.settings.find_component(component)?;
        let schema = &self.0.settings.components[id.index()];
        let (declared, offset) = schema.layout().find(|(declared, _)| declared.name == field)?;
        let (owners, row) = self.0.nth_column(self.0.cell.components.binary_search(&id).ok()?);
        (!owners.is_empty()).then(|| self.0.cell.pool.read(declared, &row[offset..]))
    }
}
