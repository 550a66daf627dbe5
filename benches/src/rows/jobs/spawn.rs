//! The cost of a job, when one thread spawns 100,000 empty ones, one by one, and then waits.
//!
//! Empty jobs leave no trace, so the answer comes from an untimed run whose jobs sign in.

use std::hint::black_box;

use anyhow::Result;

use super::{Pools, Tally, mean_seconds};
use crate::contest::{Contest, Sample};

const JOBS: u64 = 100_000;
const RUNS: u32 = 4;

struct Spawn(Pools);

pub(crate) fn prepare() -> Result<Box<dyn Contest>> {
    Ok(Box::new(Spawn(Pools::new()?)))
}

impl Contest for Spawn {
    fn ours(&mut self) -> Result<Sample> {
        let (jobs, tally) = (&self.0.ours, &Tally::default());
        jobs.scope(|scope| (0..JOBS).for_each(|job| scope.spawn(move |_| tally.add(job))));
        let empty = || jobs.scope(|scope| (0..JOBS).for_each(|_| scope.spawn(|_| black_box(()))));
        Ok(Sample { figure: mean_seconds(RUNS, empty) * 1e9 / JOBS as f64, answer: tally.take() })
    }

    fn peer(&mut self) -> Result<Sample> {
        self.0.peer.install(|| {
            let tally = &Tally::default();
            rayon::scope(|scope| (0..JOBS).for_each(|job| scope.spawn(move |_| tally.add(job))));
            let empty = || rayon::scope(|scope| (0..JOBS).for_each(|_| scope.spawn(|_| black_box(()))));
            Ok(Sample { figure: mean_seconds(RUNS, empty) * 1e9 / JOBS as f64, answer: tally.take() })
        })
    }
}
