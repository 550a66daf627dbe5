//! [`World`]: what a host holds. It owns the systems below it and has little logic of its own.

mod builder;
mod pace;

use std::io;
use std::time::Duration;

use cellstream_io::BackendKind;
use cellstream_jobs::Scheduler;
use cellstream_jobs::memory::Usage;
use glam::DVec3;

use crate::entity::{Actors, BindError, Binding, Component};
use crate::pack::{AssetId, CellId, CellInfo, LayerId, RootId, Settings, State};
use crate::stream::{
    ASSETS, Asset, Batch, CELLS, Event, Failure, SharedAssets, Source, SourceError, SourceId, Stats, Streamer,
};
pub use builder::{MountError, WorldBuilder};
pub use pace::Pace;
use pace::Pacer;

/// How long [`World::settle`] sleeps in each round while loads are under way.
const NAP: Duration = Duration::from_micros(300);
/// How far it moves a simulated disk's clock in each round.
const SIMULATED_ROUND: Duration = Duration::from_millis(16);

/// An id that is not that of a root asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a root of this pack; set `root = true` on its [[asset]] entry and cook again")]
pub struct NotARoot(pub AssetId);

/// A streamed world. The crate's page shows a host's loop.
///
/// Dropping it waits for the few reads that are at the device, and raises no events.
#[derive(Debug)]
pub struct World {
    streamer: Streamer,
    pacer: Pacer,
    jobs: Scheduler,
}

/// The frame.
impl World {
    /// Starts with default settings. Loads are checked and decoded as background jobs of `jobs`.
    pub fn builder(jobs: &Scheduler) -> WorldBuilder {
        WorldBuilder::new(jobs)
    }

    /// Takes in finished loads, works out what is wanted, and starts reads. Call it once a frame.
    /// It never waits for the disk or for a job.
    ///
    /// The scheduler's profiler records it as a scope, with counters of the heap's use and the shortfall.
    pub fn update(&mut self, elapsed: Duration) {
        let profiler = self.jobs.profiler();
        let _update = profiler.scope("World::update");
        self.pacer.begin_frame();
        self.streamer.update(elapsed);
        if profiler.is_enabled() {
            let heap = self.streamer.heap();
            profiler.counter("heap: cells", heap.used_by(CELLS) as u64);
            profiler.counter("heap: assets", heap.used_by(ASSETS) as u64);
            profiler.counter("heap: shortfall", self.streamer.shortfall() as u64);
        }
    }

    /// The next change, or `None` if there is none or the frame's [`Pace`] is spent.
    /// What is not taken waits for a later frame.
    pub fn next_event(&mut self) -> Option<Event> {
        self.pacer.take(|| self.streamer.next_event())
    }

    /// Whether the last update found nothing left to load, unload or tell, and nothing has changed since.
    ///
    /// Cells that have failed, that do not fit, or whose activation is held do not count as left.
    pub fn is_settled(&self) -> bool {
        self.streamer.is_settled()
    }

    /// Blocks until the world is settled, and gives `handle` every event on the way: for start-up, loading
    /// screens and tests. Meanwhile this thread helps with background jobs.
    pub fn settle(&mut self, mut handle: impl FnMut(&mut Self, Event)) {
        loop {
            self.update(SIMULATED_ROUND);
            if self.is_settled() {
                return;
            }
            while let Some(event) = self.streamer.next_event() {
                handle(self, event);
            }
            self.jobs.pump();
            // Spinning would take a core from the threads that read and decode, and enough is queued for them.
            if self.streamer.is_loading() && self.backend() != BackendKind::Simulated {
                std::thread::sleep(NAP);
            }
        }
    }
}

/// What is wanted. Changes take effect in the next update.
impl World {
    /// Adds a source.
    pub fn add_source(&mut self, source: Source) -> Result<SourceId, SourceError> {
        self.streamer.sources.add(source)
    }

    /// Moves a source, near or far.
    pub fn move_source(&mut self, id: SourceId, position: impl Into<DVec3>) -> Result<(), SourceError> {
        self.streamer.sources.move_to(id, position.into())
    }

    /// Replaces all of a source's settings.
    pub fn set_source(&mut self, id: SourceId, source: Source) -> Result<(), SourceError> {
        self.streamer.sources.replace(id, source)
    }

    /// Removes a source, and returns it if it was there.
    pub fn remove_source(&mut self, id: SourceId) -> Option<Source> {
        self.streamer.sources.remove(id)
    }

    /// A source's settings.
    pub fn source(&self, id: SourceId) -> Option<Source> {
        self.streamer.sources.get(id)
    }

    /// Sets a layer's own state. [`Settings::find_layer`] gives its id.
    ///
    /// # Panics
    /// If this world has no such layer.
    pub fn set_layer(&mut self, layer: LayerId, state: State) {
        self.streamer.layers.set(layer, state);
    }

    /// The lowest of a layer's own state and its ancestors'.
    ///
    /// # Panics
    /// If this world has no such layer.
    pub fn layer_state(&self, layer: LayerId) -> State {
        self.streamer.layers.effective(layer)
    }

    /// Asks for a root asset and all that it requires, until a matching [`Self::release`]. Requests are
    /// counted, and outrank every cell but those that are not spatial.
    ///
    /// [`Event::RootReady`] follows unless the root [is ready](Self::is_ready) already.
    pub fn request(&mut self, root: AssetId) -> Result<(), NotARoot> {
        self.streamer.request(self.find_root(root).ok_or(NotARoot(root))?);
        Ok(())
    }

    /// Ends one request, and returns whether there was one.
    pub fn release(&mut self, root: AssetId) -> bool {
        self.find_root(root).is_some_and(|root| self.streamer.release(root))
    }

    /// Tries again every cell and root that has failed, such as when a drive is back.
    pub fn retry_failures(&mut self) {
        self.streamer.retry_failures();
    }

    /// Keeps a cell that has begun to arrive from being shown, such as until its uploads have ended.
    /// The hold ends with [`Self::allow_activation`], or when the cell has left.
    pub fn hold_activation(&mut self, cell: CellId) {
        self.streamer.hold_activation(cell, true);
    }

    /// Ends a hold.
    pub fn allow_activation(&mut self, cell: CellId) {
        self.streamer.hold_activation(cell, false);
    }

    fn find_root(&self, root: AssetId) -> Option<RootId> {
        self.streamer.provider.find_root(root)
    }
}

/// What is resident, as far as events have told.
impl World {
    /// The world's grids, layers and components.
    pub fn settings(&self) -> &Settings {
        self.streamer.provider.settings()
    }

    /// Checks that `T` is laid out like the component of its name.
    pub fn bind<T: Component>(&self) -> Result<Binding<T>, BindError> {
        Binding::new(self.settings())
    }

    /// The actors of a batch; none, once its cell has left.
    pub fn actors(&self, batch: Batch) -> Actors<'_> {
        Actors::new(self.streamer.columns(batch.cell()).unwrap_or_default(), self.settings(), batch.rows())
    }

    /// All the actors of a cell; none, before it begins to arrive and once it has left.
    pub fn actors_in(&self, cell: CellId) -> Actors<'_> {
        Actors::new(self.streamer.columns(cell).unwrap_or_default(), self.settings(), 0..usize::MAX)
    }

    /// Each loaded or activated cell with its state, in no set order.
    pub fn cells(&self) -> impl Iterator<Item = (CellId, State)> {
        self.streamer.cells()
    }

    /// A cell's state. It is loaded only while the host has all its actors.
    pub fn cell_state(&self, cell: CellId) -> State {
        self.streamer.cell_state(cell)
    }

    /// A cell's place, layers and bounds, whatever its state.
    ///
    /// # Panics
    /// If this world has no such cell.
    pub fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.streamer.provider.cell(cell)
    }

    /// An asset, if it is resident.
    pub fn asset(&self, id: AssetId) -> Option<Asset<'_>> {
        self.streamer.asset(id)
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
        self.find_root(root).is_some_and(|root| self.streamer.root_state(root) > State::Unloaded)
    }

    /// The cells and roots that are wanted and have failed, in no set order.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.streamer.failures()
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
