//! How long a frame of 5 ms on every core takes, just after eight background jobs of 5 ms are queued.
//!
//! The jobs come from outside the pool, as those of finished reads do. The sample ends, untimed, when
//! all of them have finished too, and their results are part of the answer.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use cellstream_jobs::BackgroundJob;
use rayon::prelude::*;

use super::{Effort, Pools, mix};
use crate::contest::{Contest, Sample};

const FRAME: Duration = Duration::from_millis(5);
const PIECES_PER_THREAD: u32 = 100;
const DECODE: Duration = Duration::from_millis(5);
const DECODES: u64 = 8;
/// Long enough for one side's threads to stop looking for work before the other's turn.
const REST: Duration = Duration::from_millis(3);

struct UnderLoad {
    pools: Pools,
    piece: Effort,
    pieces: Vec<u64>,
    decode: Effort,
    decodes: Vec<BackgroundJob>,
    finish: Sender<u64>,
    finished: Receiver<u64>,
}

pub(crate) fn prepare() -> Result<Box<dyn Contest>> {
    let (pools, (finish, finished)) = (Pools::new()?, mpsc::channel());
    let (piece, decode) = (Effort::lasting(FRAME / PIECES_PER_THREAD), Effort::lasting(DECODE));
    let job = |seed| {
        let finish = finish.clone();
        pools.ours.background_job(move |_| _ = finish.send(decode.spend(seed)))
    };
    let decodes = (0..DECODES).map(job).collect();
    let pieces = (0..u64::from(PIECES_PER_THREAD) * (pools.ours.workers() as u64 + 1)).collect();
    Ok(Box::new(UnderLoad { pools, piece, pieces, decode, decodes, finish, finished }))
}

impl UnderLoad {
    fn sample(&self, frame: impl FnOnce() -> Vec<u64>) -> Sample {
        let start = Instant::now();
        let results = frame();
        let figure = start.elapsed().as_secs_f64() * 1e3;
        let results = results.into_iter().chain(self.finished.iter().take(DECODES as usize));
        let answer = results.map(mix).fold(0, u64::wrapping_add);
        std::thread::sleep(REST);
        Sample { figure, answer }
    }
}

impl Contest for UnderLoad {
    fn ours(&mut self) -> Result<Sample> {
        self.decodes.iter().for_each(BackgroundJob::release);
        Ok(self.sample(|| self.pools.ours.map(&self.pieces, |&seed| self.piece.spend(seed))))
    }

    fn peer(&mut self) -> Result<Sample> {
        let (pool, pieces, piece, decode) = (&self.pools.peer, &self.pieces, self.piece, self.decode);
        for seed in 0..DECODES {
            let finish = self.finish.clone();
            pool.spawn(move || _ = finish.send(decode.spend(seed)));
        }
        Ok(self.sample(|| pool.install(|| pieces.par_iter().map(|&seed| piece.spend(seed)).collect())))
    }
}
