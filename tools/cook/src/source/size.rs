//! Counts what a world or a prefab would expand to, so that too much is refused before it is made.

use super::limits::{MAX_ACTOR_BYTES, MAX_ACTORS, MAX_PREFAB_DEPTH};
use crate::diagnostic::{Diagnostics, Location, quoted};

/// What some actors come to with their prefabs expanded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub actors: u64,
    pub bytes: u64,
    pub depth: u64,
}

impl Size {
    /// Adds the size of what is named `id`, or reports the limit that this takes `whole` past.
    pub(super) fn grow(
        self,
        by: Self,
        (id, at): (&str, Location),
        whole: impl std::fmt::Display,
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let sum = Self {
            actors: self.actors + by.actors,
            bytes: self.bytes + by.bytes,
            depth: self.depth.max(by.depth),
        };
        let limit = if sum.actors > MAX_ACTORS {
            format!("{MAX_ACTORS} actors")
        } else if sum.bytes > MAX_ACTOR_BYTES {
            format!("{} GiB of actor data", MAX_ACTOR_BYTES >> 30)
        } else if sum.depth > MAX_PREFAB_DEPTH {
            format!("{MAX_PREFAB_DEPTH} prefabs inside one another")
        } else {
            return Some(sum);
        };
        diagnostics.error(at, format!("{} takes {whole} over the limit of {limit}", quoted(id))).help(
            "each tile, batch and child of a prefab counts: use larger cells, nest fewer, or split the world",
        );
        None
    }
}
