//! Where tiles may be baked while a game runs.

use glam::{DVec3, Vec3Swizzles};

use super::district::tiles_between;
use crate::bits::Bits;
use crate::nav::{PatchKey, Scale, TileKey};
use crate::pack::{Bounds, GridSet};
use crate::stream::{SourceId, Streamer};

/// The most patches each way from a source that anything is baked in.
const MAX_REACH: f64 = 32.0;

/// A part of the world in which generated land and changed geometry are baked. Elsewhere, tiles stay as they were cooked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NavPolicy {
    /// Every tile whose ground is loaded. This is the default.
    Loaded,
    /// Those of them within this many metres of a source, along x and z.
    Window(SourceId, f64),
    /// Those of them that overlap a box in x and z.
    Place(Bounds),
}

type Block<K> = [K; 2];

#[derive(Debug)]
pub(super) struct Zones {
    pub policies: Vec<NavPolicy>,
    /// A district has been added since the last update.
    pub is_outdated: bool,
    /// Those whose cells a bake waits for.
    pub grids: GridSet,
    centres: Vec<DVec3>,
    /// As they are, and as they were: the patches that sources reach, and the tiles that the policies name.
    reaches: [Vec<Block<PatchKey>>; 2],
    blocks: [Vec<Block<TileKey>>; 2],
}

impl Default for Zones {
    fn default() -> Self {
        let (centres, reaches, blocks) = Default::default();
        Self {
            policies: vec![NavPolicy::Loaded],
            is_outdated: false,
            grids: GridSet::NONE,
            centres,
            reaches,
            blocks,
        }
    }
}

impl Zones {
    /// Returns whether what is permitted may have changed.
    pub(super) fn update(&mut self, scale: &Scale, streamer: &Streamer) -> bool {
        let ([reaches, old_reaches], [blocks, old_blocks]) = (&mut self.reaches, &mut self.blocks);
        std::mem::swap(reaches, old_reaches);
        std::mem::swap(blocks, old_blocks);
        reaches.clear();
        blocks.clear();
        self.centres.clear();
        streamer.for_each_reach(|grid, centre, radius| {
            if streamer.is_ground(grid) {
                reaches.push(scale.patches_near(Bounds::around(
                    centre,
                    DVec3::splat(radius.min(MAX_REACH * scale.patch_size())),
                )));
                self.centres.push(centre);
            }
        });
        blocks.extend(self.policies.iter().filter_map(|policy| {
            let bounds = match *policy {
                NavPolicy::Loaded => Bounds::around(DVec3::ZERO, DVec3::INFINITY),
                NavPolicy::Window(source, reach) => {
                    Bounds::around(streamer.sources.get(source)?.position, DVec3::splat(reach))
                }
                NavPolicy::Place(bounds) => bounds,
            };
            (!bounds.is_empty()).then(|| [bounds.min, bounds.max].map(|corner| scale.tile_at(corner)))
        }));
        std::mem::take(&mut self.is_outdated) || reaches != old_reaches || blocks != old_blocks
    }

    /// Those that some source reaches. One may come twice.
    pub(super) fn patches(&self) -> impl Iterator<Item = PatchKey> {
        self.reaches[0].iter().flat_map(|&[first, last]| {
            (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| PatchKey { x, z }))
        })
    }

    /// The tiles of a patch that the policies name.
    pub(super) fn permitted(&self, scale: &Scale, patch: PatchKey) -> Bits {
        self.blocks[0].iter().fold(Bits::default(), |all, &block| all | tiles_between(scale, patch, block))
    }

    /// Whether any source streams the ground of a patch.
    pub(super) fn reaches(&self, patch: PatchKey) -> bool {
        self.reaches[0].iter().any(|[first, last]| {
            (first.x..=last.x).contains(&patch.x) && (first.z..=last.z).contains(&patch.z)
        })
    }

    /// The distance to the nearest source, in whole metres.
    pub(super) fn remoteness(&self, point: DVec3) -> u64 {
        self.centres.iter().map(|centre| centre.xz().distance(point.xz()) as u64).min().unwrap_or(0)
    }

    /// The height of that source, which is where to look for cells on a 3D grid.
    pub(super) fn height_near(&self, point: DVec3) -> f64 {
        self.centres
            .iter()
            .min_by_key(|centre| centre.xz().distance(point.xz()) as u64)
            .map_or(0.0, |centre| centre.y)
    }
}
