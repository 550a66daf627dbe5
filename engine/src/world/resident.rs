//! What a host reads from a [`World`].

use std::io;

use cellstream_io::BackendKind;
use cellstream_jobs::memory::Usage;
use glam::DVec3;

use super::World;
use crate::entity::{Actors, BindError, Binding, Component};
use crate::pack::{AssetId, CellId, CellInfo, Settings, State};
use crate::stream::{Asset, Batch, Colouring, Failure, Line, MountId, Reason, SharedAssets, Stats, Swap};

/// What is resident, as far as events have told.
impl World {
    /// The grids, layers, components and presets of the world, and of every pack that it has mounted.
    pub fn settings(&self) -> &Settings {
        &self.streamer.catalog.settings
    }

    /// Checks that `T` is laid out like the component of its name.
    pub fn bind<T: Component>(&self) -> Result<Binding<T>, BindError> {
        Binding::new(self.settings())
    }

    /// The actors of a batch; none, once its cell has left.
    pub fn actors(&self, batch: Batch) -> Actors<'_> {
        self.streamer.actors(batch.cell(), batch.rows())
    }

    /// All the actors that a cell was made with, even those that have moved away or been destroyed; none, before it
    /// begins to arrive and once it has left. [`Self::entities_in`] gives those that are there.
    pub fn actors_in(&self, cell: CellId) -> Actors<'_> {
        self.streamer.actors(cell, 0..usize::MAX)
    }

    /// The cells that a swap activates, until the next swap is taken. All their actors have arrived.
    pub fn shown(&self, swap: Swap) -> &[CellId] {
        self.streamer.cells_of(swap).0
    }

    /// The cells that a swap hides, until the next swap is taken. Their actors stay until they have left.
    pub fn hidden(&self, swap: Swap) -> &[CellId] {
        self.streamer.cells_of(swap).1
    }

    /// Each loaded or activated cell with its state, proxies included, in no set order.
    pub fn cells(&self) -> impl Iterator<Item = (CellId, State)> {
        self.streamer.cells()
    }

    /// A cell's state. It is loaded only while the host has all its actors.
    pub fn cell_state(&self, cell: CellId) -> State {
        self.streamer.cell_state(cell)
    }

    /// An asset, if it is resident.
    pub fn asset(&self, id: AssetId) -> Option<Asset<'_>> {
        self.streamer.asset(id)
    }

    /// The actors of a spawnable prefab, around the origin, while its root is ready.
    /// [`AssetId::prefab`] gives its id.
    pub fn prefab(&self, id: AssetId) -> Option<Actors<'_>> {
        self.streamer.prefab(id)
    }

    /// The height of the activated terrain above or below a point; of several, the nearest to it.
    /// Terrain in a pack that is mounted at a tilt has no height.
    pub fn terrain_height(&self, point: impl Into<DVec3>) -> Option<f64> {
        self.streamer.terrain_height(point.into())
    }

    /// Every resident asset, in no set order.
    pub fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        self.streamer.assets()
    }

    /// A way for other threads to find resident assets and pin their bytes, without a lock.
    pub fn shared_assets(&self) -> SharedAssets {
        self.streamer.shared_assets()
    }

    /// Whether a requested root is resident with all that it requires.
    pub fn is_ready(&self, root: AssetId) -> bool {
        self.streamer.root_state(root) > State::Unloaded
    }

    /// The cells and roots that are wanted and have failed, in no set order.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.streamer.failures()
    }

    /// The cells that are wanted and are not installed, in no set order.
    pub fn absent_cells(&self) -> impl Iterator<Item = CellId> {
        self.streamer.absent_cells()
    }

    /// Memory use and running totals.
    pub fn stats(&self) -> Stats {
        self.streamer.stats()
    }

    /// What the budget is spent on, under the tags `cells` and `assets`. A tag is listed once it has been
    /// used. This walks the resident groups, which [`Self::stats`] does not.
    pub fn memory_usage(&self) -> impl Iterator<Item = Usage> {
        self.streamer.heap().usage()
    }

    /// How files are being read.
    pub fn backend(&self) -> BackendKind {
        self.streamer.backend().0
    }

    /// Why io_uring could not be used, if the thread pool was chosen automatically.
    pub fn backend_fallback(&self) -> Option<&io::Error> {
        self.streamer.backend().1
    }
}

/// Any cell, whatever its state. Those that take one panic if this world has no such cell.
impl World {
    /// A cell's place, layers and bounds. The coordinates of its place are those of its own pack's grid.
    pub fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.streamer.catalog.cell(cell)
    }

    /// A cell's name, which starts with that of its pack if that is mounted in the world.
    pub fn cell_name(&self, cell: CellId) -> String {
        self.streamer.catalog.cell_name(cell)
    }

    #[cfg(feature = "record")]
    pub(crate) fn streamer(&self) -> &crate::stream::Streamer {
        &self.streamer
    }

    /// Whether a cell is a distant proxy, whose actors are only to be drawn.
    pub fn is_proxy(&self, cell: CellId) -> bool {
        self.streamer.catalog.is_proxy(cell)
    }

    /// The proxies that are drawn in place of a cell.
    pub fn proxies_of(&self, cell: CellId) -> impl Iterator<Item = CellId> {
        self.streamer.catalog.proxies_of(cell)
    }

    /// The mount that a cell belongs to; `None` for the base pack. An actor's id is unique within its mount.
    pub fn mount_of(&self, cell: CellId) -> Option<MountId> {
        self.streamer.catalog.owner_of(cell).0
    }

    /// The world's id for what a mounted pack calls `cell`; or, given `None`, for what the base pack does.
    /// The base pack's ids are the world's until it is [reloaded](Self::reload).
    pub fn cell_in(&self, mount: impl Into<Option<MountId>>, cell: CellId) -> Option<CellId> {
        self.streamer.catalog.cell_in(mount.into(), cell)
    }

    /// Why a cell is not activated; `None` if it is. [`Pack::find_actor`](crate::pack::Pack::find_actor) gives
    /// the cell of an actor.
    pub fn explain(&self, cell: CellId) -> Option<Reason> {
        self.streamer.explain(cell)
    }

    /// Gives `draw` the outline of each cell that is wanted, resident or prefetched, and of each source's reach;
    /// and the first size's navmesh in cyan, its links in pink, and walkers' paths in yellow.
    pub fn debug_lines(&self, colouring: Colouring, mut draw: impl FnMut(Line)) {
        self.streamer.debug_lines(colouring, &mut draw);
        self.navigation_lines(draw);
    }
}
