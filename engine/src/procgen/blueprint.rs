//! An actor with no name or place yet.

use crate::pack::{ActorId, AssetId, Footing, Surface, Value};

/// What a generated actor is made of. One blueprint serves any number of actors.
///
/// Its models, colliders and assets are those of the mounted packs, and stream with the tile. A cook keeps only
/// what something names, so name them in a spawnable prefab.
///
/// ```
/// use cellstream::pack::{AssetId, Kind, Value};
///
/// let oak = cellstream::procgen::Blueprint::new()
///     .model(AssetId::of(Kind::Model, "models/oak.glb"))
///     .collider(AssetId::of(Kind::Collider, "hull:models/oak.glb"))
///     .set("tree", "age", Value::U32(80));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Blueprint {
    pub(super) model: Option<AssetId>,
    pub(super) collider: Option<AssetId>,
    surface: Surface,
    pub(super) assets: Vec<AssetId>,
    pub(super) soft_references: Vec<ActorId>,
    pub(super) tags: Vec<String>,
    /// Each component that it has, with some field and its value.
    pub(super) components: Vec<(String, Option<(String, Value)>)>,
    pub(super) prefab: Option<String>,
}

impl Blueprint {
    /// That of an actor that is only a place.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the model that it draws.
    pub fn model(self, model: AssetId) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Sets what it collides as.
    pub fn collider(self, collider: AssetId) -> Self {
        Self { collider: Some(collider), ..self }
    }

    /// Sets what it is to a navmesh. The default is walkable. Its shape is its collider; or else its model, if some cooked
    /// actor or prefab has that model and no collider.
    pub fn surface(self, surface: Surface) -> Self {
        Self { surface, ..self }
    }

    pub(super) fn footing(&self) -> Option<Footing> {
        let shape = self
            .collider
            .or(self.model.map(AssetId::footing))
            .filter(|_| self.surface != Surface::Ignored)?;
        Some(Footing { shape, surface: self.surface })
    }

    /// Adds an `[[asset]]` entry or a clip that is resident whenever it is.
    pub fn asset(mut self, asset: AssetId) -> Self {
        self.assets.push(asset);
        self
    }

    /// Adds a soft reference to any actor of the world.
    pub fn refer_to(mut self, actor: ActorId) -> Self {
        self.soft_references.push(actor);
        self
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Adds a component. The fields that are not set have their defaults.
    pub fn with(mut self, component: impl Into<String>) -> Self {
        self.components.push((component.into(), None));
        self
    }

    /// Sets a field, and adds its component.
    pub fn set(mut self, component: impl Into<String>, field: impl Into<String>, value: Value) -> Self {
        self.components.push((component.into(), Some((field.into(), value))));
        self
    }

    /// Makes it an instance of one of [`Layout::prefabs`](super::Layout::prefabs), whose actors become its
    /// children: `3,-2/mill/door`.
    pub fn prefab(self, name: impl Into<String>) -> Self {
        Self { prefab: Some(name.into()), ..self }
    }
}
