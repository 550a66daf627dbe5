//! The part of a game that commands play: it runs frames and takes their events.

use std::time::{Duration, Instant};

use cellstream::jobs::Scheduler;
use cellstream::record::Recorder;
use cellstream::{Event, MountId, Progress, SourceError, Watch, World};

use crate::console::tell;
use crate::error::{Error, Result};
use crate::order::Order;
use crate::venue::{Guest, Venue};

pub(crate) const FRAMES_PER_SECOND: u32 = 60;
pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_PER_SECOND as u64);

#[derive(Debug)]
pub(crate) struct Host {
    pub world: Venue,
    pub seen: Seen,
    /// If there is to be a report.
    pub recorder: Option<Recorder>,
    jobs: Scheduler,
}

/// Running totals of events.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub arrived_actors: usize,
    pub departed_actors: usize,
    pub unmounted: Vec<MountId>,
    /// If the run is being recorded.
    pub order: Option<Order>,
    failures: usize,
}

impl Host {
    pub(crate) fn new(world: World, jobs: Scheduler) -> Self {
        tell::fallback(&world);
        Self { world: Venue::Alone(world.into()), seen: Seen::default(), recorder: None, jobs }
    }

    pub(crate) fn frame(&mut self) {
        if self.as_guest(|guest| guest.tick(FRAME)) {
            return;
        }
        let (began, profiler) = (Instant::now(), self.jobs.profiler());
        let frame = profiler.frame();
        // With no background thread, loads are decoded here or nowhere.
        while self.jobs.background_workers() == 0 && self.jobs.pump() {}
        self.world.update(FRAME);
        let events = profiler.scope("events");
        while let Some(event) = self.world.next_event() {
            self.seen.note(&self.world, event);
        }
        drop((events, frame));
        self.recorder.iter_mut().for_each(|recorder| _ = recorder.record(&self.world, began.elapsed()));
    }

    pub(crate) fn settle(&mut self) {
        if !self.as_guest(Guest::settle) {
            self.wait("settle", |world, seen| world.settle(|world, event| seen.note(world, event)));
        }
    }

    pub(crate) fn wait_for(&mut self, watch: Watch) -> std::result::Result<Progress, SourceError> {
        self.wait("wait", |world, seen| world.wait_for(watch, |world, event| seen.note(world, event)))
    }

    pub(crate) fn catch_up(&mut self) {
        self.wait("catch up", |world, seen| world.catch_up(|world, event| seen.note(world, event)));
    }

    fn wait<R>(&mut self, name: &'static str, block: impl FnOnce(&mut World, &mut Seen) -> R) -> R {
        let (began, scope) = (Instant::now(), self.jobs.profiler().scope(name));
        let outcome = block(&mut self.world, &mut self.seen);
        drop(scope);
        self.record_wait(began);
        outcome
    }

    pub(crate) fn record_wait(&mut self, began: Instant) {
        self.recorder.iter_mut().for_each(|recorder| recorder.record_wait(&self.world, began.elapsed()));
    }

    /// Fails if it is a client, and has lost its server.
    pub(crate) fn check_link(&mut self) -> Result {
        if let Venue::Joined(guest) = &mut self.world {
            guest.lost.take().map_or(Ok(()), Err)
        } else {
            Ok(())
        }
    }

    /// Returns whether it is a client.
    fn as_guest(&mut self, act: impl FnOnce(&mut Guest)) -> bool {
        let Venue::Joined(guest) = &mut self.world else { return false };
        act(guest);
        let events = std::mem::take(&mut guest.instance.game_mut().events);
        events.into_iter().for_each(|event| self.seen.note(&self.world, event));
        true
    }

    /// Fails if any load has.
    pub(crate) fn finish(self) -> Result {
        match self.seen.failures {
            0 => Ok(()),
            failures => Err(Error::FailedLoads(failures)),
        }
    }
}

impl Seen {
    pub(crate) fn note(&mut self, world: &World, event: Event) {
        match event {
            Event::AssetReady(id) | Event::RootReady(id) => {
                self.order.iter_mut().for_each(|order| order.note(world.asset(id)));
            }
            Event::Arrived(batch) => self.arrived_actors += batch.rows().len(),
            Event::Left(batch) => self.departed_actors += batch.rows().len(),
            Event::Failed(failure) => {
                tell::error(failure);
                self.failures += 1;
            }
            Event::NavFailed(error) => {
                tell::error(error);
                self.failures += 1;
            }
            Event::Unmounted(mount) => self.unmounted.push(mount),
            _ => {}
        }
    }
}
