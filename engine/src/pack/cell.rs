//! The cell object: its actors as columns, sorted by id.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec3};

use super::pool::{Pool, PoolChecker, PoolView, extent, first, put};
use super::sections::{Malformed, SectionWriter, Sections, Span, array_mut, require};
use super::{ActorId, AssetId, ComponentId, ComponentSchema, FieldType, Footing, Settings, Transform, Value};

/// The sections before the components, which take two each: owners, then rows.
const FIXED: usize = 17;
const MODELS: usize = 4;
const ASSETS: usize = 6;
const COMPONENTS: usize = 10;
const COLLIDERS: usize = 13;
const POOL: usize = 14;
const FOOTINGS: usize = 15;

/// A cell stores residuals if rounding to `f32` would move one of its actors further than this, in metres.
const TOLERANCE: f64 = 1e-4;

/// Where an actor's name and lists are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lists {
    pub name: Span,
    pub assets: Span,
    pub references: Span,
    pub soft_references: Span,
    pub tags: Span,
}

/// An actor that draws its model many times.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InstanceBatch {
    pub row: u32,
    pub instances: Span,
}

/// A cell's columns, read in place. Those from `ids` to `lists` have a row for each actor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CellColumns<'a> {
    pub origin: DVec3,
    pub ids: &'a [ActorId],
    pub transforms: &'a [Transform],
    /// What rounding took from each translation; or empty, if that is too little to matter.
    pub residuals: &'a [Vec3],
    pub models: &'a [AssetId],
    pub lists: &'a [Lists],
    pub assets: &'a [AssetId],
    pub references: &'a [ActorId],
    pub tags: &'a [Span],
    pub text: &'a [u8],
    /// The components that some actor here has, in ascending order.
    pub components: &'a [ComponentId],
    /// In the order of their rows.
    pub batches: &'a [InstanceBatch],
    pub instances: &'a [Transform],
    /// One for each actor; or empty, if none has any.
    pub colliders: &'a [AssetId],
    /// The shape and the code of the surface of each; or empty, if none has any.
    pub footings: &'a [AssetId],
    pub surfaces: &'a [u8],
    /// The strings and lists of its components.
    pub pool: PoolView<'a>,
    sections: Sections<'a>,
}

impl<'a> CellColumns<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            origin: *sections.record(0)?,
            ids: sections.array(1)?,
            transforms: sections.array(2)?,
            residuals: sections.array(3)?,
            models: sections.array(MODELS)?,
            lists: sections.array(5)?,
            assets: sections.array(ASSETS)?,
            references: sections.array(7)?,
            tags: sections.array(8)?,
            text: sections.array(9)?,
            components: sections.array(COMPONENTS)?,
            batches: sections.array(11)?,
            instances: sections.array(12)?,
            colliders: sections.array(COLLIDERS)?,
            footings: sections.array(FOOTINGS)?,
            surfaces: sections.array(FOOTINGS + 1)?,
            pool: PoolView(sections.array(POOL)?),
            sections,
        })
    }

    /// The rows of the actors that have the `nth` of [`Self::components`], ascending, and their values.
    pub(crate) fn component(&self, nth: usize) -> Result<(&'a [u32], &'a [u8]), Malformed> {
        Ok((self.sections.array(FIXED + 2 * nth)?, self.sections.array(FIXED + 2 * nth + 1)?))
    }

    pub(crate) fn validate(&self, components: &[ComponentSchema]) -> Result<(), Malformed> {
        self.sections.validate()?;
        let count = self.ids.len();
        let whole = [self.transforms.len(), self.models.len(), self.lists.len()] == [count; 3]
            && self.footings.len() == self.surfaces.len();
        let optional = [self.residuals.len(), self.colliders.len(), self.footings.len()];
        require(
            whole && optional.iter().all(|len| [0, count].contains(len)),
            "a cell's columns differ in length",
        )?;
        require(ascends(self.ids) && ascends(self.components), "a cell's ids are out of order")?;

        let text = str::from_utf8(self.text).map_err(|_| Malformed("text is not UTF-8"))?;
        let is_text = |span: Span| text.get(span.range()).is_some();
        let in_range = |lists: &Lists| {
            is_text(lists.name)
                & lists.assets.fits(self.assets)
                & lists.references.fits(self.references)
                & lists.soft_references.fits(self.references)
                & lists.tags.fits(self.tags)
        };
        require(self.lists.iter().all(in_range), "an actor's list runs past its array")?;
        require(self.tags.iter().copied().all(is_text), "a tag runs past the cell's text")?;
        let batched = self.batches.is_sorted_by(|before, after| before.row < after.row)
            && self.batches.iter().all(|it| (it.row as usize) < count && it.instances.fits(self.instances));
        require(batched, "an instance batch runs past its cell")?;

        let mut checker = PoolChecker::new(self.pool);
        for (nth, component) in self.components.iter().enumerate() {
            let schema = components.get(component.index()).ok_or(Malformed("an unknown component"))?;
            let ((owners, rows), size) = (self.component(nth)?, schema.row_size());
            let owned = ascends(owners) && owners.last().is_none_or(|&last| (last as usize) < count);
            require(owned && rows.len() == owners.len() * size, "a component's rows and owners disagree")?;
            for (field, offset) in schema.layout().filter(|(field, _)| !PoolChecker::accepts_any(field)) {
                rows.chunks_exact(size).try_for_each(|row| checker.check(field, &row[offset..]))?;
            }
        }
        Ok(())
    }
}

/// Replaces each link to an asset in the bytes of a validated cell.
pub(super) fn relink(
    bytes: &mut [u8],
    components: &[ComponentSchema],
    target: impl Fn(AssetId) -> AssetId,
) -> Result<(), Malformed> {
    let replace = |links: &mut [u8]| {
        for link in links.chunks_exact_mut(size_of::<AssetId>()).filter(|it| AssetId::NONE != first(it)) {
            put(link, target(first(link)));
        }
    };
    for section in [MODELS, ASSETS, COLLIDERS, FOOTINGS] {
        replace(array_mut(bytes, section)?);
    }
    let pool = Sections::open(bytes)?.range(POOL)?;
    for nth in 0..CellColumns::open(bytes)?.components.len() {
        let sections = Sections::open(bytes)?;
        let schema = &components[sections.array::<ComponentId>(COMPONENTS)?[nth].index()];
        let rows = sections.range(FIXED + 2 * nth + 1)?;
        for (field, offset) in schema.layout().filter(|(field, _)| field.ty == FieldType::Asset) {
            for slot in rows.clone().step_by(schema.row_size()).map(|row| row + offset) {
                let list = extent(first(&bytes[slot..]), size_of::<AssetId>());
                replace(match field.is_list {
                    true => &mut bytes[pool.clone()][list],
                    false => &mut bytes[slot..][..size_of::<AssetId>()],
                });
            }
        }
    }
    Ok(())
}

fn ascends<T: Ord>(items: &[T]) -> bool {
    items.is_sorted_by(|before, after| before < after)
}

/// An actor, as it goes into a cell.
#[derive(Clone, Debug)]
pub struct ActorDescription<'a> {
    /// Its `id` key, with any prefab prefixes.
    pub name: &'a str,
    /// From its space to the world's.
    pub transform: DAffine3,
    /// The model that it draws.
    pub model: Option<AssetId>,
    /// Its collider, or its heightfield.
    pub collider: Option<AssetId>,
    /// What it adds to a navmesh.
    pub footing: Option<Footing>,
    /// For a batch: from the space of each copy of the model to the actor's. Empty for any other actor.
    pub instances: &'a [DAffine3],
    /// The `[[asset]]` entries, clips and heightfield that are resident whenever it is.
    pub assets: Vec<AssetId>,
    /// The actors that are loaded whenever it is.
    pub references: Vec<ActorId>,
    /// The actors that it names and does not load.
    pub soft_references: Vec<ActorId>,
    /// Labels for the game.
    pub tags: &'a [String],
    /// Its components, each with a value for every field of the schema, in order.
    pub components: Vec<(ComponentId, &'a [Value])>,
}

/// The bytes of the cell object that holds `actors`, with their transforms relative to `origin`.
///
/// # Panics
/// If an actor's component is not in `settings`, or its values do not have the types declared there.
pub fn encode_cell(settings: &Settings, origin: DVec3, actors: &[ActorDescription<'_>]) -> Vec<u8> {
    let mut sorted: Vec<_> = actors.iter().map(|actor| (ActorId::named(actor.name), actor)).collect();
    sorted.sort_unstable_by_key(|&(id, _)| id);
    let (ids, actors): (Vec<_>, Vec<_>) = sorted.into_iter().unzip();

    let local = |actor: &ActorDescription<'_>| DAffine3::from_translation(-origin) * actor.transform;
    let place = |actor: &&ActorDescription<'_>| {
        let exact = local(actor);
        let rounded = Transform::from(exact);
        (rounded, (exact.translation - rounded.translation.as_dvec3()).as_vec3())
    };
    let (transforms, mut residuals): (Vec<_>, Vec<Vec3>) = actors.iter().map(place).unzip();
    if residuals.iter().all(|residual| f64::from(residual.length()) <= TOLERANCE) {
        residuals.clear();
    }
    let models: Vec<_> = actors.iter().map(|actor| actor.model.unwrap_or(AssetId::NONE)).collect();
    let mut colliders: Vec<_> = actors.iter().map(|actor| actor.collider.unwrap_or(AssetId::NONE)).collect();
    if colliders.iter().all(|&collider| collider == AssetId::NONE) {
        colliders.clear();
    }
    let column = |actor: &&ActorDescription<'_>| {
        actor.footing.map_or((AssetId::NONE, 0), |it| (it.shape, it.surface.code()))
    };
    let has_footings = actors.iter().any(|actor| actor.footing.is_some());
    let (footings, surfaces): (Vec<_>, Vec<_>) = actors.iter().filter(|_| has_footings).map(column).unzip();

    let (mut assets, mut references, mut tags, mut text) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let list = |actor: &&ActorDescription<'_>| Lists {
        name: Span::append(&mut text, actor.name.bytes()),
        assets: Span::append(&mut assets, actor.assets.iter().copied()),
        references: Span::append(&mut references, actor.references.iter().copied()),
        soft_references: Span::append(&mut references, actor.soft_references.iter().copied()),
        tags: Span::append(&mut tags, actor.tags.iter().map(|tag| Span::append(&mut text, tag.bytes()))),
    };
    let lists: Vec<_> = actors.iter().map(list).collect();

    let mut instances = Vec::new();
    let batch = |(row, actor): (u32, &&ActorDescription<'_>)| {
        let copies = actor.instances.iter().map(|&copy| Transform::from(local(actor) * copy));
        InstanceBatch { row, instances: Span::append(&mut instances, copies) }
    };
    let batches: Vec<_> = (0..).zip(&actors).filter(|(_, it)| !it.instances.is_empty()).map(batch).collect();

    let mut columns = BTreeMap::<ComponentId, (Vec<u32>, Vec<&[Value]>)>::new();
    for (row, actor) in (0..).zip(&actors) {
        for &(component, values) in &actor.components {
            let (owners, rows) = columns.entry(component).or_default();
            owners.push(row);
            rows.push(values);
        }
    }
    let mut pool = Pool::default();
    let encode = |(id, (_, rows)): (&ComponentId, &(_, Vec<_>))| {
        encode_rows(&settings.components[id.index()], rows, &mut pool)
    };
    let encoded = Vec::from_iter(columns.iter().map(encode));

    let mut writer = SectionWriter::new(FIXED + 2 * columns.len());
    writer.push(&[origin]).push(&ids).push(&transforms).push(&residuals).push(&models).push(&lists);
    writer
        .push(&assets)
        .push(&references)
        .push(&tags)
        .push(&text)
        .push(&Vec::from_iter(columns.keys().copied()));
    writer.push(&batches).push(&instances).push(&colliders).push(&pool.0).push(&footings).push(&surfaces);
    for ((owners, _), rows) in columns.values().zip(&encoded) {
        writer.push(owners).push(rows);
    }
    writer.finish()
}

/// Fills `pool` field by field, which is the order of validation.
fn encode_rows(schema: &ComponentSchema, rows: &[&[Value]], pool: &mut Pool) -> Vec<u8> {
    let (name, size) = (&schema.name, schema.row_size());
    assert!(rows.iter().all(|row| row.len() == schema.fields.len()), "`{name}` needs a value for each field");
    let mut bytes = vec![0; rows.len() * size];
    for (nth, (field, offset)) in schema.layout().enumerate() {
        for (value, row) in rows.iter().map(|row| &row[nth]).zip(bytes.chunks_exact_mut(size)) {
            assert!(value.fits(field), "`{name}.{}` is a {field}, not {value:?}", field.name);
            pool.write(field, value, &mut row[offset..]);
        }
    }
    bytes
}
