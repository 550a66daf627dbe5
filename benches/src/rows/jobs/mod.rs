//! The job system against rayon, each with as many threads as the machine has cores.
//!
//! Except under load, rayon is timed from inside its pool, so it never pays to hand a call to it.

pub(super) mod graph;
pub(super) mod join;
pub(super) mod light_loop;
pub(super) mod spawn;
pub(super) mod under_load;

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use cellstream_jobs::Scheduler;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Both sides' threads. Our caller works too, so we start one fewer.
struct Pools {
    ours: Scheduler,
    peer: ThreadPool,
}

impl Pools {
    fn new() -> Result<Self> {
        let ours = Scheduler::builder().build()?;
        Ok(Self { peer: ThreadPoolBuilder::new().num_threads(ours.workers() + 1).build()?, ours })
    }
}

/// The mean seconds that `work` takes, after one run that wakes the threads and warms their caches.
fn mean_seconds(runs: u32, mut work: impl FnMut()) -> f64 {
    work();
    let start = Instant::now();
    (0..runs).for_each(|_| work());
    start.elapsed().as_secs_f64() / f64::from(runs)
}

/// A fixed amount of arithmetic. Unlike a wait on the clock, it makes no progress without a core.
#[derive(Clone, Copy)]
struct Effort {
    steps: u64,
}

impl Effort {
    /// As much as takes `time` on this machine, undisturbed.
    fn lasting(time: Duration) -> Self {
        let trial = Self { steps: 100_000 };
        let trials = (0..50).map(|seed| mean_seconds(1, || _ = black_box(trial.spend(seed))));
        Self { steps: (trial.steps as f64 * time.as_secs_f64() / trials.fold(f64::MAX, f64::min)) as u64 }
    }

    #[inline(never)]
    fn spend(self, seed: u64) -> u64 {
        (0..self.steps).fold(black_box(seed), |state, step| mix(state ^ step))
    }
}

fn mix(value: u64) -> u64 {
    (value ^ value >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A digest of values that arrive in any order.
#[derive(Default)]
struct Tally(AtomicU64);

impl Tally {
    fn add(&self, value: u64) {
        self.0.fetch_add(mix(value), Relaxed);
    }

    fn take(&self) -> u64 {
        self.0.swap(0, Relaxed)
    }
}
