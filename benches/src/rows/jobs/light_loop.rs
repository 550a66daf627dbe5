//! One multiply and one add on each of a million floats, in place.
//!
//! Both sides use the same buffer. The peer has whichever of rayon's usual forms is fastest here.

use anyhow::Result;
use rayon::prelude::*;

use super::{Pools, mean_seconds, mix};
use crate::contest::{Contest, Sample, percentile};

const FLOATS: usize = 1_000_000;
const RUNS: u32 = 100;

type Form = fn(&mut [f32]);

const FORMS: [Form; 4] = [
    |floats| floats.par_iter_mut().for_each(step),
    |floats| floats.par_iter_mut().with_min_len(16_384).for_each(step),
    |floats| floats.par_chunks_mut(16_384).for_each(|chunk| chunk.iter_mut().for_each(step)),
    |floats| {
        let share = floats.len().div_ceil(rayon::current_num_threads());
        floats.par_chunks_mut(share).for_each(|chunk| chunk.iter_mut().for_each(step));
    },
];

struct LightLoop {
    pools: Pools,
    floats: Vec<f32>,
    fastest: Form,
}

pub(crate) fn prepare() -> Result<Box<dyn Contest>> {
    let (pools, mut floats) = (Pools::new()?, vec![0.0; FLOATS]);
    let mut trials = FORMS.map(|form| (form, [0.0; 15]));
    for round in 0..15 {
        for (form, figures) in &mut trials {
            figures[round] = pools.peer.install(|| sample(&mut floats, *form)).figure;
        }
    }
    let mut medians = trials.map(|(form, mut figures)| (form, percentile(&mut figures, 50.0)));
    medians.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(Box::new(LightLoop { pools, floats, fastest: medians[0].0 }))
}

#[inline]
fn step(value: &mut f32) {
    *value = *value * 0.999 + 0.5;
}

fn sample(floats: &mut [f32], run: impl Fn(&mut [f32])) -> Sample {
    floats.iter_mut().zip(0_u32..).for_each(|(value, index)| *value = index as f32);
    let figure = mean_seconds(RUNS, || run(floats)) * 1e6;
    Sample { figure, answer: floats.iter().fold(0, |digest, value| mix(digest ^ u64::from(value.to_bits()))) }
}

impl Contest for LightLoop {
    fn ours(&mut self) -> Result<Sample> {
        Ok(sample(&mut self.floats, |floats| self.pools.ours.for_each_mut(floats, step)))
    }

    fn peer(&mut self) -> Result<Sample> {
        Ok(self.pools.peer.install(|| sample(&mut self.floats, self.fastest)))
    }
}
