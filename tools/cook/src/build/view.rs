//! What transformers and builders see of cells and actors.
//!
//! All that a view shows is part of its key, so a builder that reads nothing else is never wrongly skipped.

use std::fmt;

use cellstream::pack::{Bounds, CellInfo, Collider, GroupId, Heightfield, Kind, Settings, Value};
use glam::{DAffine3, DVec3};

use super::geometry::{MeshRef, Part, with_object};
use super::scene::Scene;
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::Actor;
use crate::store::{BuildError, Inputs, Key};

/// A cell of actors, as a [`Builder`](super::Builder) sees it.
#[derive(Clone, Copy)]
pub struct CellView<'a> {
    pub(super) scene: &'a Scene,
    pub(super) cell: &'a Cell,
}

impl<'a> CellView<'a> {
    /// Its name, as [`CellInfo::name`] gives it at run time: the grid, the square and the layers.
    pub fn name(&self) -> String {
        name_of(self.cell, &self.scene.world.settings)
    }

    /// The box around its actors.
    pub fn bounds(&self) -> Bounds {
        self.cell.bounds
    }

    /// Its actors, as the transformers left them.
    pub fn actors(&self) -> impl ExactSizeIterator<Item = ActorView<'a>> + use<'a> {
        let world = &self.scene.world;
        self.cell.actors.iter().map(move |index| ActorView { world, actor: &world.actors[index.index()] })
    }

    pub(super) fn key(&self, mut inputs: Inputs) -> Key {
        inputs.text(&self.name()).value(self.bounds());
        for view in self.actors() {
            let ActorView { world, actor } = view;
            self.scene.add_geometry(actor, &mut inputs);
            inputs.text(&actor.id).texts(view.tags()).texts(view.assets());
            inputs.list(actor.collider.map(|solid| world.colliders[&solid]).as_slice());
            inputs.value(actor.components.len() as u64);
            for (id, values) in &actor.components {
                let schema = &world.settings.components[id.index()];
                inputs.text(&schema.name).texts(schema.fields.iter().map(|field| &*field.name));
                inputs.text(&format!("{values:?}"));
            }
        }
        inputs.key()
    }
}

impl fmt::Debug for CellView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CellView").field(&self.name()).finish()
    }
}

pub(crate) fn name_of(cell: &Cell, settings: &Settings) -> String {
    let Cell { place, ref layers, client_only, bounds, .. } = *cell;
    CellInfo { place, layers, bounds, client_only, group: GroupId(0) }.name(settings).to_string()
}

/// An actor, as a [`Transformer`](super::Transformer) or a [`Builder`](super::Builder) sees it.
#[derive(Clone, Copy)]
pub struct ActorView<'a> {
    pub(super) world: &'a Imported,
    pub(super) actor: &'a Actor,
}

impl<'a> ActorView<'a> {
    /// Its `id` key, with any prefab prefixes.
    pub fn id(&self) -> &'a str {
        &self.actor.id
    }

    /// From its space to the world's.
    pub fn transform(&self) -> DAffine3 {
        self.actor.transform
    }

    /// The path of its model in the world folder.
    pub fn model(&self) -> Option<&'a str> {
        self.actor.model.map(|model| &*self.world.models[model.index()].name)
    }

    /// From the space of each copy of its model to the world's. Only a batch has more than one.
    pub fn placements(&self) -> impl Iterator<Item = DAffine3> + use<'a> {
        self.actor.placements()
    }

    /// Its heights, if it is a tile of terrain.
    pub fn terrain(&self) -> Option<Heightfield<'a>> {
        self.actor.terrain.as_ref().map(|tile| tile.heightfield())
    }

    /// What `read` makes of its collider, if it has one. That stands at each of its
    /// [placements](Self::placements). A tile has its [heights](Self::terrain) instead.
    pub fn collider<T>(&self, read: impl FnOnce(Collider<'_>) -> T) -> Result<Option<T>, BuildError> {
        let Some(solid) = self.actor.collider else { return Ok(None) };
        Ok(with_object(Kind::Collider, &self.world.collider(solid)?, 0, |object| object.collider().map(read)))
    }

    /// Its labels.
    pub fn tags(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.actor.tags.iter().map(|tag| &**tag)
    }

    /// The ids of the `[[asset]]` entries that it names.
    pub fn assets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let world = self.world;
        self.actor.assets.iter().map(move |asset| &*world.assets[asset.index()].id)
    }

    /// The names of its components.
    pub fn components(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let schemas = &self.world.settings.components;
        self.actor.components.iter().map(move |(id, _)| &*schemas[id.index()].name)
    }

    /// The value of a field, if it has that component.
    pub fn field(&self, component: &str, field: &str) -> Option<&'a Value> {
        let (id, values) = &self.actor.components[self.components().position(|name| name == component)?];
        values.get(self.world.settings.components[id.index()].fields.iter().position(|it| it.name == field)?)
    }

    /// Shows `visit` each triangle of each copy of its model: in the world's space, and counter-clockwise
    /// from the front. It fails if the model cannot be read back.
    pub fn triangles(&self, mut visit: impl FnMut([DVec3; 3])) -> Result<(), BuildError> {
        let Some(model) = self.actor.model.map(|model| &self.world.models[model.index()]) else {
            return Ok(());
        };
        for nodes in model.instances.chunk_by(|one, other| one.0 == other.0) {
            let parts = MeshRef { file: model.file, mesh: nodes[0].0 }.parts(self.world)?;
            for copy in self.placements().flat_map(|at| nodes.iter().map(move |&(_, node)| at * node)) {
                let is_mirrored = copy.matrix3.determinant() < 0.0;
                for corners in parts.iter().flat_map(Part::triangles) {
                    let [a, b, c] = corners.map(|corner| copy.transform_point3(corner.position.into()));
                    visit(if is_mirrored { [a, c, b] } else { [a, b, c] });
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for ActorView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ActorView").field(&self.id()).finish()
    }
}
