//! Reads the geometry of some cells, on any thread.

use std::sync::Arc;

use cellstream_io::{Miss, Pin};
use foldhash::HashMap;

use crate::entity::Actor;
use crate::nav::{Geometry, Obstacle};
use crate::pack::{AssetId, Bounds, Collider, Heightfield, Kind, VALIDATED};
use crate::stream::{HeldCell, SharedAssets};

/// A cell, but for some of its rows.
#[derive(Debug)]
pub(super) struct Scene {
    pub cell: HeldCell,
    /// In order.
    pub absent: Arc<[(usize, Bounds)]>,
}

/// All that may touch a region.
#[derive(Debug)]
pub(super) struct Sources {
    pub region: Bounds,
    pub cells: Vec<Scene>,
    pub obstacles: Vec<Arc<Obstacle>>,
}

/// Pinned colliders and heightfields. One that is not resident is left out: either it never is, or its cell has been hidden
/// and the tiles that it touches are in doubt again.
#[derive(Debug)]
pub(super) struct Shapes(HashMap<AssetId, Option<(Kind, Pin)>>);

impl Sources {
    pub(super) fn pin_shapes(&self, assets: &SharedAssets) -> Shapes {
        let pin = |id| loop {
            match assets.pin_with_kind(id) {
                // The frame is sliding it, which takes a millisecond at most.
                Err(Miss::Moving) => std::thread::yield_now(),
                pinned => return pinned.ok(),
            }
        };
        let mut shapes = HashMap::default();
        for footing in self.actors().filter_map(|(_, actor)| actor.footing()) {
            shapes.entry(footing.shape).or_insert_with(|| pin(footing.shape));
        }
        Shapes(shapes)
    }

    /// What is within `region`, which is within its own. A shape that is placed beyond every world is left out.
    pub(super) fn geometry<'a>(&self, region: Bounds, shapes: &'a Shapes) -> Geometry<'a> {
        let mut geometry = Geometry::within(region);
        self.obstacles.iter().for_each(|obstacle| geometry.add_obstacle(obstacle));
        for (cell, actor) in self.actors() {
            let Some(footing) = actor.footing() else { continue };
            match &shapes.0[&footing.shape] {
                Some((Kind::Heightfield, bytes)) => {
                    geometry
                        .add_heightfield(
                            Heightfield::open(bytes).expect(VALIDATED),
                            &cell.to_world,
                            footing.surface,
                        )
                        .ok();
                }
                Some((Kind::Collider, bytes)) => {
                    let collider = Collider::open(bytes).expect(VALIDATED);
                    actor.copies().for_each(|it| _ = geometry.add_collider(collider, &it, footing.surface));
                }
                _ => {}
            }
        }
        geometry
    }

    fn actors(&self) -> impl Iterator<Item = (&HeldCell, Actor<'_>)> {
        self.cells.iter().flat_map(|Scene { cell, absent }| {
            let present = cell
                .actors()
                .iter()
                .enumerate()
                .filter(|(row, _)| absent.binary_search_by_key(row, |it| it.0).is_err());
            present.map(move |(_, actor)| (cell, actor))
        })
    }
}
