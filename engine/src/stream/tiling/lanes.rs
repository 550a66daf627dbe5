//! Runs a few tasks at a time as background jobs, for a caller that never waits.
//!
//! A job holds its lane's lock only to take its task and to leave its result. The caller only tries the lock of a lane
//! whose job may be running.

use std::fmt;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use cellstream_jobs::{BackgroundJob, Scheduler};

/// Lanes for each background worker: enough to keep it busy from one frame to the next, and few enough that an urgent
/// task finds little ahead of it.
const DEPTH: usize = 8;

/// Tasks that each have a key and give a `T`. They must not panic.
pub(crate) struct Lanes<K, T>(Vec<Lane<K, T>>);

struct Lane<K, T> {
    job: BackgroundJob,
    slot: Arc<Mutex<Slot<T>>>,
    state: State<K>,
}

#[derive(Default)]
enum Slot<T> {
    #[default]
    Empty,
    Task(Box<dyn FnOnce() -> T + Send>),
    Done(T),
}

#[derive(Clone, Copy, PartialEq)]
enum State<K> {
    Idle,
    Busy(K),
    /// Its task has started, and nobody wants the result.
    Abandoned,
}

impl<K: Copy + PartialEq, T: Send + 'static> Lanes<K, T> {
    pub(crate) fn new(jobs: &Scheduler) -> Self {
        let lane = |_| {
            let slot = Arc::new(Mutex::new(Slot::Empty));
            let shared = slot.clone();
            let job = jobs.background_job(move |_| {
                if let Slot::Task(task) = swap(&shared, Slot::Empty) {
                    swap(&shared, Slot::Done(task()));
                }
            });
            Lane { job, slot, state: State::Idle }
        };
        Self((0..DEPTH * jobs.background_workers().max(1)).map(lane).collect())
    }

    pub(crate) fn has_room(&self) -> bool {
        self.0.iter().any(|lane| lane.state == State::Idle)
    }

    pub(crate) fn has(&self, key: K) -> bool {
        self.0.iter().any(|lane| lane.state == State::Busy(key))
    }

    /// There must be room. Tasks start in the order of these calls.
    pub(crate) fn start(&mut self, key: K, task: impl FnOnce() -> T + Send + 'static) {
        let lane =
            self.0.iter_mut().find(|lane| lane.state == State::Idle).expect("the caller has seen room");
        swap(&lane.slot, Slot::Task(Box::new(task)));
        lane.state = State::Busy(key);
        lane.job.release();
    }

    /// Calls off the tasks that are no longer wanted. One that has started keeps its lane until it ends.
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(K) -> bool) {
        for lane in self.0.iter_mut().filter(|lane| matches!(lane.state, State::Busy(key) if !is_wanted(key)))
        {
            lane.state = if lane.job.cancel() { State::Idle } else { State::Abandoned };
        }
    }

    /// The result of a task that has ended and whose key `is_due`.
    pub(crate) fn take(&mut self, is_due: impl Fn(K) -> bool) -> Option<(K, T)> {
        self.0.iter_mut().find_map(|lane| {
            let key = match lane.state {
                State::Busy(key) if is_due(key) => Some(key),
                State::Abandoned => None,
                _ => return None,
            };
            let mut slot = lane.slot.try_lock().ok().filter(|slot| matches!(**slot, Slot::Done(_)))?;
            lane.state = State::Idle;
            if let Slot::Done(result) = take(&mut *slot) { Some((key?, result)) } else { None }
        })
    }
}

fn swap<T>(slot: &Mutex<Slot<T>>, new: Slot<T>) -> Slot<T> {
    std::mem::replace(&mut slot.lock().unwrap_or_else(PoisonError::into_inner), new)
}

/// No lanes, and so no room.
impl<K, T> Default for Lanes<K, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, T> Drop for Lanes<K, T> {
    fn drop(&mut self) {
        self.0.iter().for_each(|lane| _ = lane.job.cancel());
    }
}

impl<K, T> fmt::Debug for Lanes<K, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lanes").field(&self.0.len()).finish()
    }
}
