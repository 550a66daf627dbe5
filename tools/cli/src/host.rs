//! The part of a game that commands play: it runs frames and takes their events.

use std::time::Duration;

use cellstream::jobs::Scheduler;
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
        Self { world: Venue::Alone(world.into()), seen: Seen::default(), jobs }
    }

    pub(crate) fn frame(&mut self) {
        if self.as_guest(|guest| guest.tick(FRAME)) {
            return;
        }
        let profiler = self.jobs.profiler();
        let _frame = profiler.frame();
        // With no background thread, loads are decoded here or nowhere.
        while self.jobs.background_workers() == 0 && self.jobs.pump() {}
        self.world.update(FRAME);
        let _events = profiler.scope("events");
        while let Some(event) = self.world.next_event() {
            self.seen.note(&self.world, event);
        }
    }

    pub(crate) fn settle(&mut self) {
        if self.as_guest(Guest::settle) {
            return;
        }
        let _settle = self.jobs.profiler().scope("settle");
        self.world.settle(|world, event| self.seen.note(world, event));
    }

    pub(crate) fn wait_for(&mut self, watch: Watch) -> std::result::Result<Progress, SourceError> {
        let _wait = self.jobs.profiler().scope("wait");
        self.world.wait_for(watch, |world, event| self.seen.note(world, event))
    }

    pub(crate) fn catch_up(&mut self) {
        let _catch_up = self.jobs.profiler().scope("catch up");
        self.world.catch_up(|world, event| self.seen.note(world, event));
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
