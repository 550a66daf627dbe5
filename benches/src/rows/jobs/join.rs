//! The cost of a join, in a recursive Fibonacci that forks all the way down.

use std::hint::black_box;

use anyhow::Result;
use cellstream_jobs::Worker;

use super::{Pools, mean_seconds};
use crate::contest::{Contest, Sample};

const N: u32 = 30;
/// One less than Fibonacci number `N + 1`.
const JOINS: f64 = 1_346_268.0;

struct Join(Pools);

pub(crate) fn prepare() -> Result<Box<dyn Contest>> {
    Ok(Box::new(Join(Pools::new()?)))
}

fn ours(worker: &Worker<'_>, n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = worker.join(move |worker| ours(worker, n - 1), move |worker| ours(worker, n - 2));
    a + b
}

fn peer(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = rayon::join(move || peer(n - 1), move || peer(n - 2));
    a + b
}

fn sample(fibonacci: impl Fn(u32) -> u64) -> Sample {
    let mut answer = 0;
    let seconds = mean_seconds(2, || answer = fibonacci(black_box(N)));
    Sample { figure: seconds * 1e9 / JOINS, answer }
}

impl Contest for Join {
    fn ours(&mut self) -> Result<Sample> {
        Ok(sample(|n| {
            let (a, b) = self.0.ours.join(|worker| ours(worker, n - 1), |worker| ours(worker, n - 2));
            a + b
        }))
    }

    fn peer(&mut self) -> Result<Sample> {
        Ok(self.0.peer.install(|| sample(peer)))
    }
}
