//! [`Engine`]: several instances, ticked at once.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use cellstream_jobs::Scheduler;

use super::{Error, Game, Instance};

/// Names an instance of an engine. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(u64);

#[derive(Debug)]
struct Slot<G> {
    id: InstanceId,
    instance: Instance<G>,
    failure: Option<Error>,
}

/// Ticks instances in parallel. Indexing it with the id of one that has been removed panics.
#[derive(Debug)]
pub struct Engine<G> {
    jobs: Scheduler,
    /// By ascending id.
    slots: Vec<Slot<G>>,
    issued: u64,
}

impl<G: Game> Engine<G> {
    /// One with no instance, which ticks on the workers of `jobs`.
    pub fn new(jobs: &Scheduler) -> Self {
        Self { jobs: jobs.clone(), slots: Vec::new(), issued: 0 }
    }

    /// Adds an instance.
    pub fn add(&mut self, instance: Instance<G>) -> InstanceId {
        self.issued += 1;
        self.slots.push(Slot { id: InstanceId(self.issued), instance, failure: None });
        InstanceId(self.issued)
    }

    /// Takes an instance out, if it is there.
    pub fn remove(&mut self, id: InstanceId) -> Option<Instance<G>> {
        self.place(id).map(|at| self.slots.remove(at).instance)
    }

    /// Each instance, the oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (InstanceId, &Instance<G>)> {
        self.slots.iter().map(|slot| (slot.id, &slot.instance))
    }

    /// [Ticks](Instance::tick) every instance, and returns the errors of those that had one.
    #[must_use = "an instance may have failed"]
    pub fn tick(&mut self, elapsed: Duration) -> Vec<(InstanceId, Error)> {
        self.jobs.for_each_mut(&mut self.slots, |slot| slot.failure = slot.instance.tick(elapsed).err());
        self.slots.iter_mut().filter_map(|slot| Some((slot.id, slot.failure.take()?))).collect()
    }

    fn place(&self, id: InstanceId) -> Option<usize> {
        self.slots.binary_search_by_key(&id, |slot| slot.id).ok()
    }
}

impl<G: Game> Index<InstanceId> for Engine<G> {
    type Output = Instance<G>;

    fn index(&self, id: InstanceId) -> &Instance<G> {
        &self.slots[self.place(id).expect("the engine has no such instance")].instance
    }
}

impl<G: Game> IndexMut<InstanceId> for Engine<G> {
    fn index_mut(&mut self, id: InstanceId) -> &mut Instance<G> {
        let at = self.place(id).expect("the engine has no such instance");
        &mut self.slots[at].instance
    }
}
