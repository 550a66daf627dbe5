//! Reads the key `collider`, and settles what it means for an actor. `docs/collision.md` is the manual.

use cellstream::pack::ColliderShape;
use glam::{DVec3, Vec3};

use super::descriptor::ModelIndex;
use super::files::{Files, read_model_path};
use super::names::Name;
use super::table::Item;
use crate::diagnostic::Location;

const SHAPES: [(&str, Option<ColliderShape>); 4] = [
    ("none", None),
    ("box", Some(ColliderShape::Box)),
    ("hull", Some(ColliderShape::Hull)),
    ("mesh", Some(ColliderShape::Mesh)),
];

/// What a collider is made from. Actors that have the same one share an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Solid {
    Of(ModelIndex, ColliderShape),
    /// A box around the origin: the bits of its half-size, as `f32`.
    Extent([u32; 3]),
    /// The triangles of a model that stands in a navmesh without a collider. There may be none.
    Footing(ModelIndex),
}

impl Solid {
    /// The model that it is made from.
    pub(crate) fn model(self) -> Option<ModelIndex> {
        if let Self::Of(model, _) | Self::Footing(model) = self { Some(model) } else { None }
    }

    pub(super) fn model_mut(&mut self) -> Option<&mut ModelIndex> {
        if let Self::Of(model, _) = self { Some(model) } else { None }
    }

    /// The name of its object, such as `hull:rock.glb`.
    pub(crate) fn name<'a>(self, name_of: impl FnOnce(ModelIndex) -> &'a str) -> String {
        match self {
            Self::Of(model, shape) => {
                let word = SHAPES.iter().find(|it| it.1 == Some(shape)).map_or("", |it| it.0);
                format!("{word}:{}", name_of(model))
            }
            Self::Footing(model) => format!("footing:{}", name_of(model)),
            Self::Extent(bits) => {
                let Vec3 { x, y, z } = bits.map(f32::from_bits).into();
                format!("extent:{x},{y},{z}")
            }
        }
    }
}

/// The key as it is written.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct ColliderKey {
    shape: Option<ColliderShape>,
    /// Where it is written, and the mesh that it names; or no text, for the actor's own.
    pub mesh: Name,
    model: Option<ModelIndex>,
}

impl ColliderKey {
    /// Reads a shape, `false`, a model's path, or a table of `shape` and `mesh`.
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        let (shape, mesh) = if item.is_boolean() {
            if item.boolean()? {
                item.error("`collider` takes a shape, a model or `false`, not `true`")
                    .help("write `\"box\"`, `\"hull\"` or `\"mesh\"`");
            }
            (None, None)
        } else if item.is_table() {
            item.table(|table| {
                let shape =
                    table.optional("shape").map_or(Some(Some(ColliderShape::Mesh)), |it| it.choice(&SHAPES));
                let mesh = table.optional("mesh").map_or(Some(None), |it| read_model_path(it).map(Some));
                shape.zip(mesh)
            })??
        } else if item.text()?.contains('.') {
            (Some(ColliderShape::Mesh), Some(read_model_path(item)?))
        } else {
            (item.choice(&SHAPES)?, None)
        };
        Some(Self {
            shape,
            mesh: mesh.unwrap_or(Name { text: String::new(), at: item.location() }),
            model: None,
        })
    }

    pub(super) fn find_model(&mut self, files: &mut Files<'_>) {
        if !self.mesh.text.is_empty() {
            self.model = files.model(self.mesh.clone());
            self.shape = self.model.and(self.shape);
        }
    }

    /// For an actor with this model and extent; or where it is written, if there is nothing to make it from.
    pub(super) fn solid(
        &self,
        model: Option<ModelIndex>,
        extent: Option<DVec3>,
    ) -> Result<Option<Solid>, Location> {
        let Some(shape) = self.shape else { return Ok(None) };
        let extent = extent.filter(|_| shape == ColliderShape::Box && self.model.is_none());
        let boxed = extent.map(|extent| Solid::Extent(extent.as_vec3().to_array().map(f32::to_bits)));
        boxed.or(self.model.or(model).map(|model| Solid::Of(model, shape))).map(Some).ok_or(self.mesh.at)
    }
}
