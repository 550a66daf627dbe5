//! Keeps navmeshes in step with a streamed world.
//!
//! ```text
//! cells shown and hidden, actors moved, layers, obstacles -> tiles in doubt, by patch
//!     -> [job: the cooked tile, or else gather, look in the caches, bake] -> [job: commit] -> a new mesh
//! ```
//!
//! A tile is what baking gives for the geometry that is on show. The cook has done that for the base pack's own, so
//! only a tile that something else touches is baked here.

mod assembly;
mod district;
mod errand;
mod gather;
mod policy;
mod scenery;
mod shelf;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use assembly::{Assembly, Change};
use cellstream_jobs::Scheduler;
use district::District;
use errand::{Errand, Outcome, Workshop};
use foldhash::HashMap;
use gather::Sources;
use glam::DVec3;
pub use policy::NavPolicy;
use policy::Zones;
use scenery::Scenery;

use crate::bits::Bits;
use crate::nav::{
    Link, LinkId, Mesh, MeshReader, NavError, NavSettings, Obstacle, PatchKey, Scale, SizeId, Verdict,
};
use crate::pack::{AssetId, Bounds, CellId, ClassId, LayerId};
use crate::stream::{Batch, Lanes, Streamer, TileCache};

/// Names an obstacle. The host chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObstacleId(pub u64);

/// Where a world's navmesh tiles have come from, as running totals, and what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NavStats {
    /// Tiles that were taken from the pack.
    pub cooked: u64,
    /// Those that were baked coarsely, to begin with.
    pub coarse: u64,
    /// Those that were baked in full.
    pub baked: u64,
    /// Those that the cache in memory had.
    pub from_memory: u64,
    /// Those that the [`TileCache`] had.
    pub from_disk: u64,
    /// About the bytes of the present meshes. They are outside the memory budget.
    pub mesh_bytes: usize,
}

/// What the world tells of the actors of its cells.
pub(crate) trait Cast {
    /// Whether an actor is in the cell that it was made in.
    fn is_present(&self, cell: CellId, row: usize) -> bool;
    /// Whether a loose cell is that of an actor that walks, and so is not in its own way.
    fn is_walker(&self, cell: CellId) -> bool;
}

#[derive(Debug)]
pub(crate) struct Paver {
    scale: Scale,
    workshop: Arc<Workshop>,
    scenery: Scenery,
    obstacles: HashMap<ObstacleId, (Bounds, Arc<Obstacle>)>,
    zones: Zones,
    /// The patches that are near a source or have cooked tiles on show, and those that are being cleared.
    districts: BTreeMap<PatchKey, District>,
    /// Some of them may have a job to start.
    is_stirred: bool,
    lanes: Lanes<PatchKey, Outcome>,
    assembly: Assembly,
    /// By size.
    roads: Vec<AssetId>,
    /// Without colliders, a bake would find no floor.
    can_bake: bool,
    stats: NavStats,
    faults: VecDeque<NavError>,
}

impl Paver {
    /// The settings have been checked.
    pub(crate) fn new(
        settings: &NavSettings,
        streamer: &Streamer,
        jobs: &Scheduler,
        cache: Option<TileCache>,
    ) -> Self {
        let sizes = (0..settings.sizes.len() as u8).map(SizeId);
        Self {
            scale: Scale::of(settings),
            workshop: Arc::new(Workshop::new(settings, streamer.shared_assets(), cache)),
            scenery: Scenery::default(),
            obstacles: HashMap::default(),
            zones: Zones::default(),
            districts: BTreeMap::new(),
            is_stirred: false,
            lanes: Lanes::new(jobs),
            assembly: Assembly::new(settings, jobs),
            roads: sizes.map(|size| AssetId::named(&settings.roads_name(size))).collect(),
            can_bake: streamer.loads(ClassId::COLLISION),
            stats: NavStats::default(),
            faults: VecDeque::new(),
        }
    }

    pub(crate) fn mesh(&self, size: SizeId) -> Option<&Mesh> {
        self.assembly.meshes.get(usize::from(size.0))
    }

    pub(crate) fn reader(&self, size: SizeId) -> Option<&MeshReader> {
        self.assembly.readers.get(usize::from(size.0))
    }

    pub(crate) fn stats(&self) -> NavStats {
        NavStats { mesh_bytes: self.assembly.meshes.iter().map(Mesh::footprint).sum(), ..self.stats }
    }

    pub(crate) fn set_policies(&mut self, policies: &[NavPolicy]) {
        policies.clone_into(&mut self.zones.policies);
        self.is_stirred = true;
    }

    pub(crate) fn set_obstacle(
        &mut self,
        id: ObstacleId,
        obstacle: Option<Obstacle>,
    ) -> Result<(), NavError> {
        self.check_colliders()?;
        if self.obstacles.get(&id).map(|it| &*it.1) == obstacle.as_ref() {
            return Ok(());
        }
        let new = obstacle.map(|obstacle| (obstacle.bounds(), Arc::new(obstacle)));
        for (bounds, _) in self.obstacles.remove(&id).iter().chain(&new) {
            self.doubt(*bounds, District::alter);
        }
        self.obstacles.extend(new.map(|new| (id, new)));
        Ok(())
    }

    fn check_colliders(&self) -> Result<(), NavError> {
        if self.can_bake { Ok(()) } else { Err(NavError::NoColliders) }
    }

    /// Its ends have been checked.
    pub(crate) fn set_link(&mut self, id: LinkId, link: Option<Link>) {
        self.assembly.changes.push(Change::Link(id, link));
    }

    /// What becomes of the ground at a point, by the geometry that is on show; `None` if some of that is not.
    pub(crate) fn explain(
        &self,
        size: SizeId,
        point: DVec3,
        streamer: &Streamer,
    ) -> Result<Option<Verdict>, NavError> {
        self.check_colliders()?;
        let (region, mut is_whole) =
            (self.scale.with_margin(self.scale.tile_bounds(self.scale.tile_at(point))), true);
        streamer.for_each_gap(
            Bounds { min: region.min.with_y(point.y), max: region.max.with_y(point.y) },
            self.zones.grids,
            |gap| {
                is_whole &= !gap.overlaps_in_plan(&region);
            },
        );
        let verdict = self.workshop.explain(size, point, &self.sources(region, streamer))?;
        Ok(is_whole.then_some(verdict))
    }

    fn sources(&self, region: Bounds, streamer: &Streamer) -> Sources {
        let obstacles = self.obstacles.values().filter(|(bounds, _)| bounds.overlaps_in_plan(&region));
        Sources {
            region,
            cells: self.scenery.hold(region, streamer),
            obstacles: obstacles.map(|it| it.1.clone()).collect(),
        }
    }

    /// Does something to the tiles of each district that geometry within a box can affect.
    fn doubt(&mut self, bounds: Bounds, mark: fn(&mut District, Bits)) {
        let [first, last] = self.scale.patches_near(bounds);
        for (&key, district) in self
            .districts
            .range_mut(first..=last.max(first))
            .filter(|(key, _)| (first.x..=last.x).contains(&key.x))
        {
            mark(district, district::tiles_near(&self.scale, key, bounds));
            self.is_stirred = true;
        }
    }
}

/// Events.
impl Paver {
    pub(crate) fn hear_swap(&mut self, (shown, hidden): (&[CellId], &[CellId]), streamer: &Streamer) {
        for (&cell, is_shown) in
            hidden.iter().map(|cell| (cell, false)).chain(shown.iter().map(|cell| (cell, true)))
        {
            match scenery::patch_in(cell, streamer) {
                Some(key) => {
                    let district = self.districts.entry(key).or_insert_with(|| District::new(&self.scale));
                    district.set_swatch(is_shown.then_some(cell), &self.scale);
                    (self.is_stirred, self.zones.is_outdated) = (true, true);
                }
                None if is_shown => self.scenery.show(cell, streamer),
                None => self.scenery.hide(cell),
            }
        }
    }

    /// Some actors have arrived or left.
    pub(crate) fn hear_batch(&mut self, batch: Batch) {
        self.scenery.review(batch.cell());
    }

    /// Other cells may be wanted than were.
    pub(crate) fn hear_layer(&mut self) {
        self.districts.values_mut().for_each(District::doubt_layers);
        self.is_stirred = true;
    }

    pub(crate) fn hear_root(&mut self, root: AssetId, is_ready: bool, streamer: &Streamer) {
        if let Some(size) = self.roads.iter().position(|&roads| roads == root) {
            let rows = streamer.asset(root).filter(|_| is_ready).map(|roads| {
                roads.links().iter().filter_map(|&row| streamer.asset(row)).map(|row| row.pin()).collect()
            });
            self.assembly.changes.push(Change::Roads(size, rows));
        }
    }

    pub(crate) fn take_fault(&mut self) -> Option<NavError> {
        self.faults.pop_front()
    }
}

/// The frame.
impl Paver {
    pub(crate) fn update(&mut self, streamer: &Streamer, cast: &impl Cast) {
        self.scenery.update(streamer, cast);
        while let Some((bounds, is_change)) = self.scenery.take_news() {
            self.doubt(bounds, if is_change { District::alter } else { District::doubt_unfinished });
        }
        let grids = streamer.streamed_grids();
        if std::mem::replace(&mut self.zones.grids, grids) != grids {
            self.hear_layer();
        }
        if self.zones.update(&self.scale, streamer) {
            self.zones
                .patches()
                .for_each(|key| _ = self.districts.entry(key).or_insert_with(|| District::new(&self.scale)));
            for (&key, district) in &mut self.districts {
                let permitted = self.can_bake.then(|| self.zones.permitted(&self.scale, key));
                district.permit(permitted.unwrap_or_default(), self.zones.reaches(key));
            }
            self.is_stirred = true;
        }
        while let Some((key, outcome)) = self.lanes.take(|_| true) {
            self.take_outcome(key, outcome);
        }
        if self.is_stirred && self.lanes.has_room() {
            self.start_errands(streamer);
        }
        self.faults.extend(self.assembly.update());
    }

    fn take_outcome(&mut self, key: PatchKey, outcome: Outcome) {
        let district = self.districts.get_mut(&key).expect("a district stays while it has an errand");
        district.finish(&outcome);
        let Outcome { tiles, tally, fault, .. } = outcome;
        self.assembly.changes.extend(tiles.into_iter().map(|(key, tiles)| Change::Tiles(key, tiles)));
        self.stats.add(tally);
        self.faults.extend(fault);
        self.is_stirred = true;
    }

    /// Tiles that are in doubt go before those that are only coarse, and near ones before far ones.
    fn start_errands(&mut self, streamer: &Streamer) {
        let due = self.districts.iter().filter_map(|(&key, district)| {
            Some((
                district.is_only_rough()?,
                self.zones.remoteness(self.scale.patch_bounds(key).centre()),
                key,
            ))
        });
        let mut due = Vec::from_iter(due);
        due.sort_unstable();
        self.is_stirred = false;
        for (.., key) in due {
            if !self.lanes.has_room() {
                self.is_stirred = true;
                break;
            }
            if let Some(errand) = self.plan_errand(key, streamer) {
                let workshop = self.workshop.clone();
                self.lanes.start(key, move || workshop.run(errand));
            }
            // Those in doubt may have needed no job, and left some that are coarse.
            self.is_stirred |= self.districts[&key].is_only_rough().is_some();
        }
        self.districts.retain(|_, district| !district.is_vacant());
    }

    fn plan_errand(&mut self, key: PatchKey, streamer: &Streamer) -> Option<Errand> {
        let (scale, region) = (&self.scale, self.scale.with_margin(self.scale.patch_bounds(key)));
        let obstacles =
            self.obstacles.values().map(|it| it.0).filter(|bounds| bounds.overlaps_in_plan(&region));
        let changes = self.scenery.changes_within(region).chain(obstacles);
        let changed = changes.fold(Default::default(), |all, it| district::tiles_near(scale, key, it) | all);
        let (mut gaps, height) = (Default::default(), self.zones.height_near(region.centre()));
        let level = Bounds { min: region.min.with_y(height), max: region.max.with_y(height) };
        streamer
            .for_each_gap(level, self.zones.grids, |gap| gaps = district::tiles_near(scale, key, gap) | gaps);

        let district = self.districts.get_mut(&key)?;
        let (order, swatch) = (district.order(changed, gaps)?, district.swatch());
        let layers = 0..streamer.catalog.settings.layers.len() as u32;
        Some(Errand {
            key,
            swatch: swatch.and_then(|cell| streamer.hold(cell)),
            layers: layers.map(|layer| streamer.activates(&[LayerId(layer)])).collect(),
            logic: streamer.catalog.settings.layer_logic,
            sources: self.sources(region, streamer),
            order,
        })
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.districts.values().any(District::is_busy) || self.assembly.is_busy()
    }

    pub(crate) fn is_settled(&self) -> bool {
        !(self.is_stirred || self.is_busy()) && self.scenery.is_settled() && self.faults.is_empty()
    }
}

impl NavStats {
    fn add(&mut self, other: Self) {
        (self.cooked, self.coarse, self.baked) =
            (self.cooked + other.cooked, self.coarse + other.coarse, self.baked + other.baked);
        (self.from_memory, self.from_disk) =
            (self.from_memory + other.from_memory, self.from_disk + other.from_disk);
    }
}
