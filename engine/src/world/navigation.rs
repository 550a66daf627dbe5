//! The navmeshes of a [`World`], and the actors that walk on them.

use std::time::Duration;

use glam::DVec3;

use super::walkers::Walkers;
use super::{Event, World};
use crate::entity::Entity;
use crate::nav::{Gait, Link, LinkId, Mesh, MeshReader, NavError, Obstacle, SizeId, Verdict, Walker};
use crate::pack::{AssetId, CellId};
use crate::paving::{Cast, NavPolicy, NavStats, ObstacleId, Paver};
use crate::persist::Persistence;
use crate::stream::{Batch, Line, RequestError, Streamer};

const WALL: [u8; 3] = [0, 190, 220];
const JOIN: [u8; 3] = [0, 90, 110];
const LINK: [u8; 3] = [255, 90, 200];
const PATH: [u8; 3] = [255, 240, 120];

#[derive(Debug)]
pub(super) struct Navigation {
    pub paver: Paver,
    pub walkers: Walkers,
}

impl Navigation {
    pub(super) fn pave(&mut self, streamer: &Streamer, state: &Persistence) {
        self.paver.update(streamer, &Players(state, &self.walkers));
    }
}

struct Players<'a>(&'a Persistence, &'a Walkers);

impl Cast for Players<'_> {
    fn is_present(&self, cell: CellId, row: usize) -> bool {
        self.0
            .entities_of(Batch { cell, start: row as u32, end: row as u32 + 1 })
            .any(|it| !self.0.is_retired(it))
    }

    fn is_walker(&self, cell: CellId) -> bool {
        self.0.rover_id(cell).is_some_and(|id| self.1.get(id).is_some())
    }
}

/// Navigation, in a world whose settings have [`nav`](crate::pack::Settings::nav). [`nav`](crate::nav) has the queries.
///
/// ```
/// # fn game(world: &mut cellstream::World) -> Result<(), cellstream::nav::NavError> {
/// use cellstream::ObstacleId;
/// use cellstream::nav::{Obstacle, Path, Request, Searcher, SizeId};
///
/// world.set_obstacle(ObstacleId(1), Some(Obstacle::cylinder([5.0, 0.0, 0.0], 1.0, 2.0)?))?;
/// world.settle(|_, _| {});
/// let (mut searcher, mut path) = (Searcher::default(), Path::default());
/// searcher.find(world.navmesh(SizeId(0))?, &Request::new([0.0; 3], [10.0, 0.0, 0.0]), &mut path);
/// # Ok(()) }
/// ```
impl World {
    /// The mesh for a size of agent, as of the last update.
    pub fn navmesh(&self, size: SizeId) -> Result<&Mesh, NavError> {
        self.navigation()?.paver.mesh(size).ok_or(NavError::UnknownSize(size))
    }

    /// A way for other threads to get the latest mesh, without a lock.
    pub fn navmesh_reader(&self, size: SizeId) -> Result<MeshReader, NavError> {
        self.navigation()?.paver.reader(size).cloned().ok_or(NavError::UnknownSize(size))
    }

    /// [Requests](Self::request) the cooked [roads](crate::nav::Roads) of a size, so that paths lead on through land that is
    /// not loaded, and returns the root to release.
    pub fn request_roads(&mut self, size: SizeId) -> Result<AssetId, RequestError> {
        let root = AssetId::named(
            &self.settings().nav.as_ref().map_or_else(String::new, |nav| nav.roads_name(size)),
        );
        self.request(root).map(|()| root)
    }

    /// Adds, moves or removes an obstacle, for every size. The tiles that it touches are baked again in the background.
    /// It fails in a world without the class `collision`.
    pub fn set_obstacle(&mut self, id: ObstacleId, obstacle: Option<Obstacle>) -> Result<(), NavError> {
        self.navigation_mut()?.paver.set_obstacle(id, obstacle)
    }

    /// Adds, replaces or removes an off-mesh link, for every size. To switch one, set it again.
    pub fn set_link(&mut self, id: LinkId, link: Option<Link>) -> Result<(), NavError> {
        link.as_ref().map(Link::check).transpose()?;
        self.navigation_mut().map(|it| it.paver.set_link(id, link))
    }

    /// Sets where tiles are baked while the game runs: wherever any of these says. With none, all stay as they were cooked.
    pub fn set_nav_policies(&mut self, policies: &[NavPolicy]) -> Result<(), NavError> {
        self.navigation_mut().map(|it| it.paver.set_policies(policies))
    }

    /// Where tiles have come from. This walks the meshes' tiles.
    pub fn nav_stats(&self) -> NavStats {
        self.navigation().map(|it| it.paver.stats()).unwrap_or_default()
    }

    /// Why a place has a mesh or has none; `None` if the ground there is not all on show. This bakes a tile, on this thread.
    pub fn explain_navmesh(
        &self,
        size: SizeId,
        point: impl Into<DVec3>,
    ) -> Result<Option<Verdict>, NavError> {
        self.navigation()?.paver.explain(size, point.into(), &self.streamer)
    }

    /// Has an actor that is in play walk to a target, or only step aside for others. Each update then moves and turns it,
    /// until it [stops](Self::stop_walking) or its play ends. It can still be moved by hand. Returns whether it is in play.
    pub fn walk(
        &mut self,
        entity: Entity,
        (size, gait): (SizeId, Gait),
        target: Option<DVec3>,
    ) -> Result<bool, NavError> {
        let navigation = self.navigation.as_mut().ok_or(NavError::NoNavigation)?;
        navigation.walkers.send(entity, (size, gait), target, &self.state.entities)
    }

    /// How an actor's walk is going.
    pub fn walker(&self, entity: Entity) -> Option<&Walker> {
        self.navigation.as_ref()?.walkers.get(self.entities().id(entity)?)
    }

    /// Leaves an actor where it is, and returns whether it was a walker.
    pub fn stop_walking(&mut self, entity: Entity) -> bool {
        self.navigation
            .as_mut()
            .zip(self.state.entities.id(entity))
            .is_some_and(|(it, id)| it.walkers.remove(id))
    }

    fn navigation(&self) -> Result<&Navigation, NavError> {
        self.navigation.as_deref().ok_or(NavError::NoNavigation)
    }

    fn navigation_mut(&mut self) -> Result<&mut Navigation, NavError> {
        self.navigation.as_deref_mut().ok_or(NavError::NoNavigation)
    }

    pub(super) fn update_walkers(&mut self, elapsed: Duration) {
        if let Some(Navigation { paver, walkers }) = self.navigation.as_deref_mut() {
            walkers.update((&self.jobs, elapsed), paver, &mut self.state.entities);
        }
    }

    pub(super) fn navigation_hears(&mut self, event: &Event) {
        let Some(Navigation { paver, .. }) = self.navigation.as_deref_mut() else { return };
        match *event {
            Event::Swap(swap) => paver.hear_swap(self.streamer.cells_of(swap), &self.streamer),
            Event::Arrived(batch) | Event::Left(batch) => paver.hear_batch(batch),
            Event::LayerChanged(..) => paver.hear_layer(),
            Event::RootReady(root) => paver.hear_root(root, true, &self.streamer),
            Event::RootReleased(root) => paver.hear_root(root, false, &self.streamer),
            _ => {}
        }
    }

    /// Those of the first size's mesh and links, and of every walker's path.
    pub(super) fn navigation_lines(&self, mut draw: impl FnMut(Line)) {
        let (Ok(mesh), Ok(navigation)) = (self.navmesh(SizeId(0)), self.navigation()) else { return };
        for (ends, is_wall) in mesh.polygons().flat_map(|polygon| polygon.edges()) {
            // Both sides of a join have it.
            if is_wall || ends[0].to_array() < ends[1].to_array() {
                draw(Line { ends, colour: if is_wall { WALL } else { JOIN } });
            }
        }
        mesh.links().for_each(|(_, ends)| draw(Line { ends, colour: LINK }));
        for walker in navigation.walkers.all() {
            walker.ahead().iter().fold(walker.position(), |from, &to| {
                draw(Line { ends: [from, to], colour: PATH });
                to
            });
        }
    }
}
