//! The one writer of a mesh.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cellstream_jobs::memory::{Publisher, Subscriber};

use super::patch::{Patch, Seat, Seats, Stamp};
use super::{Link, LinkId, Mesh, Snapshot, Terms};
use crate::nav::routes::Summary;
use crate::nav::{NavError, PatchKey, Roads, Tile, TileKey};
use crate::pack::{NavSettings, SizeId};

/// Holds the tiles and links of one size of agent, and makes a new [`Mesh`] of them at each commit.
///
/// A mesh depends only on what it holds, and not on the order in which that came.
#[derive(Debug)]
pub struct Editor {
    terms: Arc<Terms>,
    /// The tiles of each patch that has changed since the last commit.
    drafts: BTreeMap<PatchKey, Vec<Option<Seat>>>,
    patches: BTreeMap<PatchKey, (Arc<Patch>, Arc<Summary>)>,
    links: BTreeMap<LinkId, (Link, Stamp)>,
    roads: Option<Roads>,
    /// That of the last change.
    stamp: Stamp,
    published: Publisher<Mesh>,
}

/// Gives any thread the mesh that an [`Editor`] last committed. It takes no lock, and never waits for a commit.
#[derive(Clone, Debug)]
pub struct MeshReader(Subscriber<Mesh>);

impl MeshReader {
    /// The latest mesh. It stays as it is for as long as it is held, whatever is replaced meanwhile.
    pub fn mesh(&self) -> Mesh {
        self.0.read(Mesh::clone)
    }
}

impl Editor {
    /// Starts with no tiles.
    pub fn new(settings: &NavSettings, size: SizeId) -> Result<Self, NavError> {
        let terms = Arc::new(Terms::new(settings, size)?);
        let empty = Snapshot::new(terms.clone(), std::iter::empty(), std::iter::empty(), None, Stamp(0));
        let (drafts, patches, links) = Default::default();
        Ok(Self {
            terms,
            drafts,
            patches,
            links,
            roads: None,
            stamp: Stamp(0),
            published: Publisher::new(Mesh(empty.into())),
        })
    }

    /// Adds a tile, in place of any at its key. One that equals that changes nothing, and makes no path stale.
    pub fn insert(&mut self, tile: impl Into<Arc<Tile>>) -> Result<(), NavError> {
        let (tile, scale) = (tile.into(), self.terms.scale);
        let key = tile.key();
        if !tile.suits(&scale) {
            return Err(NavError::Foreign(key));
        }
        if self.tile(key) != Some(&tile) {
            let origin = (key.xz() - scale.patch_of(key).xz() * scale.patch_tiles) * scale.tile_cells;
            *self.seat(key) = Some(Seat { tile, key, stamp: Stamp(self.stamp.0 + 1), first: 0, origin });
        }
        Ok(())
    }

    /// Takes a tile out, and returns whether it was there. What leads into it is then not loaded.
    pub fn remove(&mut self, key: TileKey) -> bool {
        self.tile(key).is_some() && self.seat(key).take().is_some()
    }

    /// The tile that the next commit will have at a key.
    pub fn tile(&self, key: TileKey) -> Option<&Arc<Tile>> {
        let patch = self.terms.scale.patch_of(key);
        let seats = self
            .drafts
            .get(&patch)
            .map(Vec::as_slice)
            .or_else(|| Some(&self.patches.get(&patch)?.0.seats))?;
        seats[self.terms.scale.seat_of(key)].as_ref().map(|seat| &seat.tile)
    }

    /// Adds, replaces or removes a link.
    pub fn set_link(&mut self, id: LinkId, link: Option<Link>) -> Result<(), NavError> {
        link.as_ref().map(Link::check).transpose()?;
        if self.links.get(&id).map(|it| it.0) != link {
            self.stamp.0 += 1;
            match link {
                Some(link) => self.links.insert(id, (link, self.stamp)),
                None => self.links.remove(&id),
            };
        }
        Ok(())
    }

    /// Sets what is known of the land that is not loaded.
    pub fn set_roads(&mut self, roads: Option<Roads>) -> Result<(), NavError> {
        if roads.as_ref().is_some_and(|roads| !roads.suits(&self.terms.scale)) {
            return Err(NavError::Foreign(TileKey::default()));
        }
        (self.roads, self.stamp.0) = (roads, self.stamp.0 + 1);
        Ok(())
    }

    /// A way for other threads to get each mesh as it is committed.
    pub fn reader(&self) -> MeshReader {
        MeshReader(self.published.subscriber())
    }

    /// Makes a mesh of all that has been done, and publishes it. Patches that are not at or beside a change are shared
    /// with the last.
    pub fn commit(&mut self) -> Mesh {
        if self.published.0.stamp != self.stamp {
            self.rebuild_patches();
            let links = self.links.iter().map(|(&id, &(link, stamp))| (id, link, stamp));
            let snapshot = Snapshot::new(
                self.terms.clone(),
                self.patches.values().cloned(),
                links,
                self.roads.clone(),
                self.stamp,
            );
            self.published.publish(Mesh(snapshot.into()));
        }
        self.published.reclaim();
        Mesh::clone(&self.published)
    }

    fn seat(&mut self, key: TileKey) -> &mut Option<Seat> {
        let (scale, patch) = (self.terms.scale, self.terms.scale.patch_of(key));
        self.stamp.0 += 1;
        let seats = self.drafts.entry(patch).or_insert_with(|| {
            self.patches
                .get(&patch)
                .map_or_else(|| vec![None; scale.patch_tiles.pow(2) as usize], |it| it.0.seats.to_vec())
        });
        &mut seats[scale.seat_of(key)]
    }

    fn rebuild_patches(&mut self) {
        let mut changed = BTreeMap::<_, Seats>::new();
        for (key, mut seats) in std::mem::take(&mut self.drafts) {
            seats.iter_mut().flatten().fold(0, |first, seat| {
                seat.first = first;
                first + seat.tile.len() as u32
            });
            self.patches.remove(&key);
            changed.insert(key, seats.into());
        }
        let touched = BTreeSet::from_iter(
            changed.keys().flat_map(|&key| (0..4).map(move |side| key.beside(side)).chain([key])),
        );
        for key in touched {
            let seats_of = |key| changed.get(&key).or_else(|| Some(&self.patches.get(&key)?.0.seats));
            let Some(seats) = seats_of(key).filter(|seats| seats.iter().any(Option::is_some)) else {
                continue;
            };
            let patch = Patch::new(
                key,
                seats.clone(),
                [0, 1, 2, 3].map(|side| seats_of(key.beside(side))),
                &self.terms,
            );
            let summary = self
                .patches
                .get(&key)
                .map_or_else(|| Summary::of(&patch, &self.terms).into(), |it| it.1.clone());
            self.patches.insert(key, (patch.into(), summary));
        }
    }
}
