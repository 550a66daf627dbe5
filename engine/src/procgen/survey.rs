//! The first pass: the entities of a tile that are known before it is built.

use std::sync::Arc;

use foldhash::HashSet;
use glam::{DVec3, Vec3Swizzles};

use super::{Site, TileError, TileId};
use crate::pack::ActorId;

/// An entity that a survey has registered: a village, an inn, a person. Once its tile is built it is also an actor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landmark {
    /// The world's id for its actor.
    pub id: ActorId,
    /// Its actor's name, which starts with its tile: `3,-2/inn`.
    pub name: String,
    /// What sort of thing it is. Its actor has this tag.
    pub kind: String,
    /// Where it is generated.
    pub position: DVec3,
    /// What it has to do with others. They are its actor's soft references.
    pub ties: Vec<Tie>,
}

impl Landmark {
    /// Its name within its tile: `inn`.
    pub fn local_name(&self) -> &str {
        self.name.split_once('/').map_or(&self.name, |(_, local)| local)
    }
}

/// A link from a landmark to another actor of its generator, whose tile need not have been surveyed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tie {
    /// What the other is to it: a road's end, a sister, a rival.
    pub label: String,
    /// The world's id for the other.
    pub id: ActorId,
    /// The other's name, which starts with its tile.
    pub name: String,
    /// The other's tile.
    pub tile: TileId,
}

/// What [`Generator::survey`](super::Generator::survey) fills.
#[derive(Debug)]
pub struct Survey {
    owner: Arc<str>,
    site: Site,
    landmarks: Vec<Landmark>,
    ids: HashSet<ActorId>,
}

impl Survey {
    /// The most landmarks in a tile, and the most ties of each.
    pub const MAX_LANDMARKS: usize = 4096;

    pub(super) fn new(owner: Arc<str>, site: Site) -> Self {
        Self { owner, site, landmarks: Vec::new(), ids: HashSet::default() }
    }

    /// Where it is.
    pub fn site(&self) -> Site {
        self.site
    }

    /// Registers a landmark within the tile. Each of its `ties` is a label, and the other's tile and name there.
    pub fn register<'t>(
        &mut self,
        name: &str,
        kind: &str,
        position: impl Into<DVec3>,
        ties: impl IntoIterator<Item = (&'t str, TileId, &'t str)>,
    ) -> Result<(), TileError> {
        let (position, most) = (position.into(), Self::MAX_LANDMARKS);
        check_spot(self.site, name, position)?;
        let tie = |(label, tile, other): (&str, TileId, &str)| {
            let name = tile.name_of(other);
            Tie { label: label.into(), id: ActorId::owned(&self.owner, &name), name, tile }
        };
        let ties = Vec::from_iter(ties.into_iter().take(most + 1).map(tie));
        if ties.len() > most || self.landmarks.len() == most {
            let what = if ties.len() > most { "ties from one landmark" } else { "landmarks" };
            return Err(TileError::TooMany { what, most });
        }
        let whole = self.site.tile.name_of(name);
        let id = ActorId::owned(&self.owner, &whole);
        if !self.ids.insert(id) {
            return Err(TileError::Twice(name.into()));
        }
        self.landmarks.push(Landmark { id, name: whole, kind: kind.into(), position, ties });
        Ok(())
    }

    pub(super) fn finish(self) -> Vec<Landmark> {
        self.landmarks
    }
}

/// Checks that something has a name, and a place over the site.
pub(super) fn check_spot(site: Site, name: &str, position: DVec3) -> Result<(), TileError> {
    match name {
        "" => Err(TileError::Unnamed),
        _ if !position.is_finite() => Err(TileError::NotFinite(name.into())),
        _ if !site.contains(position.xz()) => Err(TileError::Outside { name: name.into(), position }),
        _ => Ok(()),
    }
}
