//! Ids that derive from names and outlast a recook, and positions in one pack's tables.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::Kind;

/// The first 64 bits of the BLAKE3 hash of a namespace and a name. The cooker refuses two that collide.
pub(super) fn id_of(namespace: u8, name: &str) -> u64 {
    let hash = blake3::Hasher::new().update(&[namespace]).update(name.as_bytes()).finalize();
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes")).max(1)
}

/// Names an asset in every cook of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(transparent)]
pub struct AssetId(u64);

impl AssetId {
    /// Stands for no asset in a column. No name gives it.
    pub(crate) const NONE: Self = Self(0);

    /// The id of the `[[asset]]` entry whose `id` key is `name`.
    pub fn named(name: &str) -> Self {
        Self::of(Kind::Entry, name)
    }

    /// The id of the spawnable prefab of this name.
    pub fn prefab(name: &str) -> Self {
        Self::of(Kind::Prefab, name)
    }

    /// The id of the animation `name` of the model file at `path`, if an actor or an entry names it.
    pub fn clip(path: &str, name: &str) -> Self {
        Self::of(Kind::Clip, &format!("{path}#clip/{name}"))
    }

    /// The id that this asset has once its pack, whose `world.toml` has this `name`, is
    /// [mounted](crate::World::mount) in another.
    #[must_use]
    pub fn in_pack(self, name: &str) -> Self {
        Scope::of_pack(name).apply(self)
    }

    /// The id of a [level of detail](super::DetailInfo) of this texture or mesh. Level 0 is the asset itself.
    #[must_use]
    pub fn detail(self, level: u8) -> Self {
        Self(self.0 ^ u64::from(level))
    }

    /// The id of the [`Collider`](super::Collider) that stands for this model in a navmesh, if some actor has it and no collider.
    #[must_use]
    pub fn footing(self) -> Self {
        Self(self.0 ^ 1 << u8::BITS)
    }

    /// The id of the object of this kind and name. A file has the same id whether or not it is an image.
    pub fn of(kind: Kind, name: &str) -> Self {
        Self(id_of(if kind == Kind::Image { Kind::File } else { kind } as u8, name))
    }
}

/// What keeps the ids of one mounted pack apart from those of every other. The default changes none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope(u64);

impl Scope {
    pub(crate) fn of_pack(name: &str) -> Self {
        Self(id_of(u8::MAX - 1, name))
    }

    /// Moves an id into the scope, or back out of it.
    pub(crate) fn apply(self, id: AssetId) -> AssetId {
        AssetId(id.0 ^ self.0)
    }

    /// That of the actors of a mount or a generator. The base pack's name is empty.
    pub(crate) fn of_owner(name: &str) -> Self {
        if name.is_empty() { Self::default() } else { Self::of_pack(name) }
    }
}

impl From<AssetId> for u64 {
    fn from(id: AssetId) -> Self {
        id.0
    }
}

/// Names an actor in every cook of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(transparent)]
pub struct ActorId(u64);

impl ActorId {
    /// Stands for no actor in a field. No name gives it.
    pub(crate) const NONE: Self = Self(0);

    /// The id of the actor whose `id` key, with any prefab prefixes, is `name`.
    pub fn named(name: &str) -> Self {
        Self(id_of(u8::MAX, name))
    }

    /// The world's id for an actor of the mount or generator that is called `owner`. With an empty one it is
    /// [`Self::named`].
    pub fn owned(owner: &str, name: &str) -> Self {
        Self::named(name).within(Scope::of_owner(owner))
    }

    /// Moves it into a scope, or back out of it.
    pub(crate) fn within(self, scope: Scope) -> Self {
        Self(self.0 ^ scope.0)
    }
}

impl From<ActorId> for u64 {
    fn from(id: ActorId) -> Self {
        id.0
    }
}

/// Names a group or a segment by its bytes: 128 bits of BLAKE3. It displays as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ContentHash([u8; 16]);

impl ContentHash {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self::shorten(blake3::hash(bytes))
    }

    pub(crate) fn shorten(hash: blake3::Hash) -> Self {
        Self(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }
}

impl From<[u8; 16]> for ContentHash {
    fn from(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The position, for indexing.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

positions! {
    /// A position among a pack's cells. A recook can change it.
    CellId,
    /// A position among a pack's groups, after every group that it needs. A recook can change it.
    GroupId,
    /// A position among a pack's root assets. A recook can change it.
    RootId,
    /// A position in [`Settings::grids`](super::Settings::grids).
    GridId,
    /// A position in [`Settings::layers`](super::Settings::layers).
    LayerId,
    /// A [space](super::Grid::space), by the position of its first grid.
    SpaceId,
    /// A position in [`Settings::components`](super::Settings::components).
    ComponentId
}
