//! [`World`]: what a host holds. It owns the systems below it and has little logic of its own.

mod actors;
mod agents;
mod builder;
mod device;
mod event;
mod fixtures;
mod generating;
#[cfg(feature = "framework")]
mod hosting;
mod keeping;
mod navigation;
mod pace;
#[cfg(feature = "net")]
mod replication;
mod resident;
mod saving;
mod schedules;
mod systems;
mod tiers;
mod viewers;
mod walkers;
mod wants;

use std::time::Duration;

use agents::Populations;
pub use agents::{PopulationError, PopulationId};
pub use builder::WorldBuilder;
use cellstream_io::BackendKind;
use cellstream_jobs::Scheduler;
pub use event::Event;
use generating::Generation;
use keeping::Kept;
pub use keeping::LoadError;
use navigation::Navigation;
pub use pace::Pace;
use pace::Pacer;
use saving::Saving;
pub use tiers::Enrolment;
use tiers::Tiering;
use viewers::Viewers;

use crate::entity::Systems;
use crate::gameplay::Director;
use crate::persist::Persistence;
use crate::stream::{ASSETS, CELLS, Lag, MountId, Progress, SourceError, Streamer, Watch, WatchId};

/// How long [`World::settle`] sleeps in each round while loads are under way.
const NAP: Duration = Duration::from_micros(300);
/// How far it moves a simulated disk's clock in each round.
const SIMULATED_ROUND: Duration = Duration::from_millis(16);

/// A streamed world. The crate's page shows a host's loop.
///
/// Dropping it waits for the few reads that are at the device and for its [saves](Self::finish_saves), and raises no events.
#[derive(Debug)]
pub struct World {
    streamer: Streamer,
    state: Persistence,
    systems: Systems,
    kept: Kept,
    saving: Saving,
    generation: Generation,
    viewers: Viewers,
    tiering: Option<Box<Tiering>>,
    populations: Populations,
    director: Director,
    navigation: Option<Box<Navigation>>,
    pacer: Pacer,
    jobs: Scheduler,
    /// The id of each of the settings' mounts.
    declared: Vec<MountId>,
}

/// The frame.
impl World {
    /// Starts with default settings. Loads are checked and decoded as background jobs of `jobs`.
    pub fn builder(jobs: &Scheduler) -> WorldBuilder {
        WorldBuilder::new(jobs)
    }

    /// Lets game time pass for systems, agents, behaviours, walkers and tiers, takes in finished loads, works out what is wanted, and starts
    /// reads. Call it once a frame. It never waits for the disk or for a background job.
    ///
    /// The scheduler's profiler records its streaming as a scope, with counters of the heap's use and the shortfall.
    pub fn update(&mut self, elapsed: Duration) {
        self.start_saves();
        self.advance_clock(self.in_game_time(elapsed));
        self.run_systems(elapsed);
        self.update_agents();
        self.update_behaviours(elapsed);
        self.update_walkers(elapsed);
        self.commit();
        self.update_tiers(elapsed);
        self.stream(elapsed);
    }

    fn commit(&mut self) {
        self.state.commit(&mut self.streamer);
        self.director.follow_moves(&self.state);
        self.tiering.iter_mut().for_each(|tiering| tiering.follow(&self.state.entities));
    }

    /// The part of an update that takes no game time.
    fn stream(&mut self, elapsed: Duration) {
        let jobs = self.jobs.clone();
        let profiler = jobs.profiler();
        let _update = profiler.scope("World::update");
        self.pacer.begin_frame();
        self.direct(Director::prepare);
        self.state.update(&mut self.streamer);
        self.generation.supply(&mut self.streamer);
        self.streamer.update(elapsed);
        if self.direct(Director::swap) {
            self.streamer.update(Duration::ZERO);
        }
        self.direct(Director::conclude);
        self.generation.survey(&self.streamer);
        self.navigation.iter_mut().for_each(|navigation| navigation.pave(&self.streamer, &self.state));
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
        if !self.state.is_mid_step() && self.pacer.is_spent() {
            return None;
        }
        self.take_event().inspect(|_| self.pacer.count())
    }

    fn take_event(&mut self) -> Option<Event> {
        if !self.state.is_mid_step() {
            self.direct(Director::catch_up);
        }
        let Self { state, kept, saving, generation, populations, navigation, director, streamer, .. } = self;
        let news = (!state.is_mid_step()).then(|| {
            (kept.facts.take_news().map(Event::FactChanged))
                .or_else(|| state.ownerless.pop_front().map(Event::Ownerless))
                .or_else(|| state.take_recalled().map(Event::Recalled))
                .or_else(|| director.take_news().map(Event::of_news))
                .or_else(|| saving.next_event())
                .or_else(|| generation.next_event(streamer))
                .or_else(|| populations.next_fault(|| generation.landmarks()).map(Event::PopulationFailed))
                .or_else(|| navigation.as_mut()?.paver.take_fault().map(Event::NavFailed))
        });
        let event = news.flatten().or_else(|| state.next_turn(streamer).map(Event::of))?;
        self.tiers_hear(&event);
        self.agents_hear(&event);
        self.navigation_hears(&event);
        self.director_hears(&event);
        Some(event)
    }

    /// Whether the last update found nothing left to load, prefetch, unload or tell, and nothing has changed since.
    ///
    /// Cells that have failed, that do not fit, or whose activation is held do not count as left.
    pub fn is_settled(&self) -> bool {
        self.streamer.is_settled()
            && self.state.is_settled(&self.streamer)
            && !self.kept.facts.has_news()
            && self.saving.is_settled()
            && self.generation.is_settled()
            && self.populations.is_settled()
            && self.director.is_settled(self.kept.clock)
            && self.navigation.iter().all(|it| it.paver.is_settled())
    }
}

/// Waiting. The calls that block give `handle` every event on the way, and help with background jobs. They take
/// no game time, and find what had been written to entities once, as they start.
impl World {
    /// How far a watch's cells are. It is right at once, even for a source that has only just moved.
    ///
    /// ```
    /// # fn start(world: &mut cellstream::World) -> Result<(), cellstream::SourceError> {
    /// use cellstream::{Source, Watch};
    ///
    /// let player = world.add_source(Source::at([120.0, 0.0, -40.0]))?;
    /// println!("loading: {:.0}%", 100.0 * world.progress(Watch::Source(player))?.fraction());
    /// # Ok(()) }
    /// ```
    pub fn progress(&self, watch: Watch) -> Result<Progress, SourceError> {
        self.streamer.progress(watch).ok_or(match watch {
            Watch::Destination(id) if self.source(id).is_some() => SourceError::NotPrepared,
            _ => SourceError::Unknown,
        })
    }

    /// Asks for one [`Event::Watched`], when the watch [is over](Progress::is_over).
    /// If its source or destination goes first, the watch ends with no event.
    pub fn watch(&mut self, watch: Watch) -> WatchId {
        self.streamer.watches.add(watch)
    }

    /// Ends a watch with no event, and returns whether it had not ended yet.
    pub fn unwatch(&mut self, id: WatchId) -> bool {
        self.streamer.watches.remove(id)
    }

    /// How far behind streaming is. Ask after a frame's events; [`Event::Lag`] tells of each change then.
    pub fn lag(&self) -> Lag {
        self.streamer.lag()
    }

    /// Blocks until a watch [is over](Progress::is_over), or the world is settled without that.
    pub fn wait_for(
        &mut self,
        watch: Watch,
        handle: impl FnMut(&mut Self, Event),
    ) -> Result<Progress, SourceError> {
        self.run_until(|world| world.progress(watch).ok().is_none_or(Progress::is_over), handle);
        self.progress(watch)
    }

    /// Blocks while the lag is [`Lag::Blocking`], unless the world is settled like that.
    pub fn catch_up(&mut self, handle: impl FnMut(&mut Self, Event)) {
        self.run_until(|world| world.lag() < Lag::Blocking, handle);
    }

    /// Blocks until the world is settled: for loading screens and tests.
    pub fn settle(&mut self, handle: impl FnMut(&mut Self, Event)) {
        self.run_until(|_| false, handle);
    }

    /// Whether anything is being read or made in the background.
    fn is_reading(&self) -> bool {
        self.streamer.is_loading()
            || self.state.is_looking_up()
            || self.generation.is_busy()
            || self.navigation.iter().any(|it| it.paver.is_busy())
    }

    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool, mut handle: impl FnMut(&mut Self, Event)) {
        self.commit();
        loop {
            self.start_saves();
            self.update_agents();
            self.stream(SIMULATED_ROUND);
            if self.is_settled() || is_done(self) {
                return;
            }
            while let Some(event) = self.take_event() {
                handle(self, event);
            }
            self.jobs.pump();
            // Spinning would take a core from the threads that read and decode, and enough is queued for them.
            if (self.is_reading() || !self.saving.is_settled()) && self.backend() != BackendKind::Simulated {
                std::thread::sleep(NAP);
            }
        }
    }
}
