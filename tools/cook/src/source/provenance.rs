//! What a world's descriptors do not show of its sources, and a search of them needs.

use std::ops::Range;

use super::descriptor::ActorIndex;
use crate::diagnostic::Location;

#[derive(Debug, Default)]
pub(crate) struct Provenance {
    /// The texts of `world.toml` and of its layer files, on which every actor depends.
    pub settings: Vec<Location>,
    pub omitted: Vec<Omitted>,
    pub derived: Vec<Derived>,
}

/// An actor that is written, and is not among the world's.
#[derive(Debug)]
pub(crate) struct Omitted {
    pub id: String,
    pub origin: Location,
    /// The nearest instance above it that is among the world's actors.
    pub instance: Option<ActorIndex>,
    pub omission: Omission,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Omission {
    EditorOnly,
    Removed,
    /// Into this batch, if it has a mesh.
    Packed(Option<ActorIndex>),
}

/// The tiles of a terrain or the batches of a scatter, and what they are made from.
#[derive(Debug)]
pub(crate) struct Derived {
    pub actors: Range<usize>,
    /// Heightmaps, masks and lists, as the world names them.
    pub files: Vec<String>,
    /// Where the terrain under a scatter is written.
    pub ground: Option<Location>,
}
