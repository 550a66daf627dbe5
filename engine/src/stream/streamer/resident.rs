//! Answers for what is resident.

use std::io;
use std::ops::Range;

use cellstream_io::{BackendKind, Heap};
use glam::{DVec3, Vec3Swizzles};

use super::Streamer;
use crate::entity::Actors;
use crate::pack::{AssetId, CellColumns, CellId, GridId, Heightfield, Kind, State, VALIDATED};
use crate::stream::catalog::{Catalog, Mount};
use crate::stream::demand::{Demand, Demands, Stage, Stock};
use crate::stream::residency::Residency;
use crate::stream::{Asset, Batch, Failure, SharedAssets, Swap};

/// Memory use and running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The memory budget, in bytes.
    pub budget: usize,
    /// All that is charged to it: groups that are resident, loading or pinned.
    pub resident_bytes: usize,
    /// Groups that are prefetched into what that leaves of the budget.
    pub cached_bytes: usize,
    /// The highest that those two have been together.
    pub peak_bytes: usize,
    /// What is wanted and kept out, by either budget or by the host's pins.
    pub shortfall_bytes: usize,
    /// The device budget, in bytes.
    pub device_budget: usize,
    /// What the host has [charged](crate::World::charge) to it for the assets that are resident.
    pub device_bytes: usize,
    /// How many times a cell has finished loading.
    pub cell_loads: u64,
    /// Requests to the disk, after coalescing.
    pub reads: u64,
    /// Their bytes.
    pub bytes_read: u64,
    /// Bytes slid within the heap to make room.
    pub bytes_moved: u64,
}

/// Some actors of a cell that has begun to arrive and has not finished leaving; or none.
pub(super) fn actors<'a>(
    cell: CellId,
    rows: Range<usize>,
    demands: &Demands,
    residency: &'a Residency,
    catalog: &'a Catalog,
) -> Actors<'a> {
    let present = demands.cell(cell).filter(|demand| demand.stage == Stage::Present);
    match present.and_then(|demand| residency.group(demand.group)?.cell().ok().zip(catalog.frame_of(cell))) {
        Some((columns, (settings, to_world))) => Actors::new(columns, settings, rows).mounted_at(to_world),
        None => Actors::new(CellColumns::default(), &catalog.settings, rows),
    }
}

impl Streamer {
    pub(crate) fn cell_state(&self, cell: CellId) -> State {
        self.demands.cell(cell).map_or(State::Unloaded, Demand::state)
    }

    pub(crate) fn root_state(&self, id: AssetId) -> State {
        let demand = self.catalog.find_root(id).and_then(|root| self.demands.get(root.key));
        demand.map_or(State::Unloaded, Demand::state)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (CellId, State)> {
        let loaded = self.demands.iter().filter(|demand| demand.state() > State::Unloaded);
        loaded.filter_map(|demand| Some((demand.cell()?, demand.state())))
    }

    pub(crate) fn actors(&self, cell: CellId, rows: Range<usize>) -> Actors<'_> {
        actors(cell, rows, &self.demands, &self.residency, &self.catalog)
    }

    /// The cells of actors that have begun to arrive and have not finished leaving.
    pub(crate) fn present_cells(&self) -> impl Iterator<Item = CellId> {
        self.demands.iter().filter(|it| it.stage == Stage::Present && !it.is_proxy).filter_map(Demand::cell)
    }

    /// The rows of a cell that have arrived and have not left.
    pub(crate) fn arrived(&self, cell: CellId) -> Batch {
        Batch { cell, start: 0, end: self.demands.cell(cell).map_or(0, |demand| demand.arrived) }
    }

    pub(crate) fn is_staying(&self, cell: CellId) -> bool {
        self.demands.cell(cell).is_some_and(|demand| demand.target() > State::Unloaded)
    }

    pub(crate) fn cells_of(&self, swap: Swap) -> (&[CellId], &[CellId]) {
        self.transitions.cells_of(swap)
    }

    pub(crate) fn prefab(&self, id: AssetId) -> Option<Actors<'_>> {
        let (group, object) = self.residency.find(id).filter(|(_, object)| object.kind == Kind::Prefab)?;
        let settings = self.catalog.shelf_of(group).provider.settings();
        Some(Actors::new(CellColumns::open(object.bytes).expect(VALIDATED), settings, 0..usize::MAX))
    }

    pub(crate) fn terrain_height(&self, point: DVec3) -> Option<f64> {
        let mut nearest: Option<f64> = None;
        let nearer = |one: &f64, other: &f64| (one - point.y).abs().total_cmp(&(other - point.y).abs());
        let is_level = |mount: &&Mount| mount.to_world.y_axis.abs_diff_eq(DVec3::Y, 1e-9);
        for mount in self.catalog.mounts().iter().filter(is_level) {
            let (local, base) = (mount.to_pack.transform_point3(point), mount.to_world.translation.y);
            let mut sample = |cell| {
                let heights =
                    self.tiles_in(mount.cell_id(cell)).filter_map(|tile| tile.height_at(local.xz()));
                let all = heights.map(|height| base + height).chain(nearest);
                nearest = all.min_by(nearer);
            };
            mount.shelf.placeless.iter().copied().for_each(&mut sample);
            for (id, grid) in (0..).map(GridId).zip(&mount.settings().grids).filter(|(_, it)| !it.is_proxy())
            {
                let radius = if grid.is_3d { grid.loading_range } else { 0.0 };
                mount.shelf.provider.for_each_near(id, local, radius, &mut |cell, _| sample(cell));
            }
        }
        let tiles = self.catalog.runtime.planes.iter().flat_map(|plane| plane.cells(point, 0.0));
        let heights =
            tiles.flat_map(|cell| self.tiles_in(cell)).filter_map(|tile| tile.height_at(point.xz()));
        heights.chain(nearest).min_by(nearer)
    }

    /// The tiles of terrain of a cell, if it is activated.
    fn tiles_in(&self, cell: CellId) -> impl Iterator<Item = Heightfield<'_>> {
        let group =
            self.demands.cell(cell).filter(|it| it.shown).and_then(|it| self.residency.group(it.group));
        let objects =
            group.into_iter().flat_map(|group| (1..group.len()).flat_map(move |at| group.object(at)));
        objects
            .filter(|it| it.kind == Kind::Heightfield)
            .map(|it| Heightfield::open(it.bytes).expect(VALIDATED))
    }

    pub(crate) fn asset(&self, id: AssetId) -> Option<Asset<'_>> {
        Asset::find(&self.residency, id)
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        self.residency.announced().filter_map(|id| self.asset(id).filter(|asset| asset.id() == id))
    }

    pub(crate) fn shared_assets(&self) -> SharedAssets {
        self.residency.shared()
    }

    pub(crate) fn heap(&self) -> &Heap {
        &self.residency.heap
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.demands.iter().filter_map(|demand| demand.failure.as_ref())
    }

    pub(crate) fn absent_cells(&self) -> impl Iterator<Item = CellId> {
        let absent =
            self.demands.iter().filter(|it| it.stock == Stock::Absent && it.wanted() > State::Unloaded);
        absent.filter_map(Demand::cell)
    }

    pub(crate) fn backend(&self) -> (BackendKind, Option<&io::Error>) {
        (self.fetcher.loader.reader.backend(), self.fetcher.loader.reader.fallback())
    }

    pub(crate) fn shortfall(&self) -> usize {
        self.admission.shortfall() + self.pinned_out
    }

    pub(crate) fn stats(&self) -> Stats {
        let (heap, reads) = (self.residency.heap.stats(), self.fetcher.loader.reader.stats());
        Stats {
            budget: heap.budget,
            resident_bytes: heap.used - self.residency.spare_bytes,
            cached_bytes: self.residency.spare_bytes,
            peak_bytes: heap.peak,
            shortfall_bytes: self.shortfall(),
            device_budget: self.admission.budget().device,
            device_bytes: self.residency.uploads.charged,
            cell_loads: self.cell_loads,
            reads: reads.reads,
            bytes_read: reads.bytes,
            bytes_moved: heap.moved,
        }
    }
}
