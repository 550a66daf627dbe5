//! A world as its authors describe it, checked, with prefabs expanded and names turned into indices.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use cellstream::pack::{
    ClassId, ComponentId, GridId, Heightfield, Lattice, LayerId, Settings, Surface, Value,
};
use glam::{DAffine3, DVec3};

use super::{Base, Fitting, Product, Provenance, Recipe, Solid, Thresholds};
use crate::diagnostic::Location;

macro_rules! index_type {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_type! {
    /// A place in [`Authored::actors`].
    ActorIndex,
    /// A place in [`Authored::assets`].
    AssetIndex,
    /// A place in [`Authored::models`].
    ModelIndex,
    /// A place in [`Authored::clips`].
    ClipIndex
}

/// Everything that a world folder says. No order in it depends on the job count or the file system.
#[derive(Debug, Default)]
pub(crate) struct Authored {
    pub settings: Settings,
    pub recipe: Recipe,
    pub thresholds: Thresholds,
    /// Without those that are editor-only.
    pub actors: Vec<Actor>,
    pub fittings: BTreeMap<ActorIndex, Fitting>,
    pub spawnables: Vec<Spawnable>,
    pub assets: Vec<Asset>,
    /// The distinct models that actors draw or collide as, each a file or `FILE#PART`.
    pub models: Vec<NamedFile>,
    /// The distinct clips that anything names, each `FILE#clip/NAME`.
    pub clips: Vec<NamedFile>,
    /// For an add-on.
    pub base: Option<Base>,
    pub provenance: Provenance,
}

/// A prefab that the game may spawn by name, expanded at the origin.
#[derive(Debug)]
pub(crate) struct Spawnable {
    pub name: String,
    /// Where it is marked as spawnable.
    pub origin: Location,
    /// Their ids have no instance's prefix, and their hard references and parents are places in this list.
    /// A soft reference that is the id of none of them is that of an actor of the world.
    pub actors: Vec<Actor>,
}

#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub id: String,
    /// Where its id is written: in the prefab's file, for a prefab's child.
    pub origin: Location,
    /// From the actor's space to the world's.
    pub transform: DAffine3,
    /// The actor that it is attached to, which comes before it and has its layers, grid and `spatial`.
    pub parent: Option<ActorIndex>,
    /// For a prefab's child: the actor that names the prefab, which comes before it.
    pub instance: Option<ActorIndex>,
    /// For a transformer's batch: the actors that were merged into it.
    pub merged: Vec<ActorIndex>,
    pub model: Option<ModelIndex>,
    pub collider: Option<Solid>,
    /// Distinct, and in the order written.
    pub clips: Vec<ClipIndex>,
    /// For a batch: from the space of each copy of the model to the actor's. Empty for any other actor.
    pub instances: Vec<DAffine3>,
    /// For a tile of terrain, which lies where its lattice says, whatever the actor's transform.
    pub terrain: Option<Box<Tile>>,
    /// Half the size of the bounds, in the actor's space, where the author gave it.
    pub extent: Option<DVec3>,
    /// Sorted and distinct.
    pub assets: Vec<AssetIndex>,
    /// Sorted and distinct. Each streams as this actor does, or is always loaded.
    pub references: Vec<ActorIndex>,
    pub soft_references: Vec<String>,
    /// Runtime layers only, sorted and distinct.
    pub layers: Vec<LayerId>,
    pub grid: GridId,
    pub spatial: bool,
    pub proxy: ProxyChoice,
    pub surface: Surface,
    pub tags: Vec<String>,
    /// Sorted by component, each with a value for every field of its schema, in order.
    pub components: Vec<(ComponentId, Vec<Value>)>,
}

impl Actor {
    /// One with every key at its default.
    pub(crate) fn new(id: String, origin: Location) -> Self {
        Self {
            id,
            origin,
            transform: DAffine3::IDENTITY,
            parent: None,
            instance: None,
            merged: Vec::new(),
            model: None,
            collider: None,
            clips: Vec::new(),
            instances: Vec::new(),
            terrain: None,
            extent: None,
            assets: Vec::new(),
            references: Vec::new(),
            soft_references: Vec::new(),
            layers: Vec::new(),
            grid: GridId(0),
            spatial: true,
            proxy: ProxyChoice::Default,
            surface: Surface::default(),
            tags: Vec::new(),
            components: Vec::new(),
        }
    }

    /// From the space of each copy of its model to the world's.
    pub(crate) fn placements(&self) -> impl Iterator<Item = DAffine3> {
        let alone = self.instances.is_empty().then_some(self.transform);
        self.instances.iter().map(|&copy| self.transform * copy).chain(alone)
    }
}

/// The proxy layer that an actor asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum ProxyChoice {
    /// That of its grid; or none, if it has a persistent component.
    Default,
    None,
    Layer(GridId),
}

/// A valid heightfield.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub lattice: Lattice,
    pub samples: Vec<u16>,
}

impl Tile {
    pub(crate) fn heightfield(&self) -> Heightfield<'_> {
        Heightfield::new(&self.lattice, &self.samples).expect("a tile is cut from a checked heightmap")
    }
}

#[derive(Debug)]
pub(crate) struct Asset {
    pub id: String,
    pub file: NamedFile,
    /// What an importer gave in place of a real file.
    pub product: Option<Arc<Product>>,
    /// That of its file.
    pub class: ClassId,
    /// As written: being the target of a streaming link does not set it.
    pub root: bool,
    /// Sorted and distinct, as are the other links.
    pub links: Vec<AssetIndex>,
    pub streaming_links: Vec<AssetIndex>,
    pub debug_links: Vec<AssetIndex>,
}

impl Asset {
    /// The real files that its bytes come from.
    pub(crate) fn files(&self) -> &[PathBuf] {
        self.product.as_ref().map_or(std::slice::from_ref(&self.file.path), |product| product.files())
    }
}

/// A file that the world names, and that exists.
#[derive(Clone, Debug)]
pub(crate) struct NamedFile {
    /// Relative to the world folder, with `/` between parts and no `.` or inner `..`: one name a file.
    pub name: String,
    /// Where to open it.
    pub path: PathBuf,
    pub len: u64,
    /// The first place that names it.
    pub origin: Location,
    /// It stands for an entry or a model of an add-on's base pack, and `path` is that pack's.
    pub in_base: bool,
}
