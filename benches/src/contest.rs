//! One workload run two ways, and how the two are compared.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// Rounds go on until this long has passed, but there are at least [`MIN_ROUNDS`].
const TIME: Duration = Duration::from_secs(10);
const MIN_ROUNDS: usize = 3;

/// What a row's figures are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the unit of that name")]
pub enum Unit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    GigabytesPerSecond,
    PercentHeld,
    Reads,
    BytesPerSecond,
}

impl Unit {
    /// What a figure costs in seconds: for one operation, or for one gigabyte.
    pub fn cost(self, figure: f64) -> f64 {
        match self {
            Self::Nanoseconds => figure * 1e-9,
            Self::Microseconds => figure * 1e-6,
            Self::Milliseconds => figure * 1e-3,
            Self::GigabytesPerSecond => figure.recip(),
            // Not a time, but the bytes reserved for each that is held.
            Self::PercentHeld => 100.0 / figure,
            // Each as if it took a second.
            Self::Reads | Self::BytesPerSecond => figure,
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nanoseconds => "ns",
            Self::Microseconds => "µs",
            Self::Milliseconds => "ms",
            Self::GigabytesPerSecond => "GB/s",
            Self::PercentHeld => "%",
            Self::Reads => "reads",
            Self::BytesPerSecond => "B/s",
        })
    }
}

/// One run of one side.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// In the row's unit.
    pub figure: f64,
    /// A digest of what the run computed. Both sides must give the same.
    pub answer: u64,
}

/// A workload with its input ready.
pub trait Contest {
    /// Runs it through cellstream's public API.
    fn ours(&mut self) -> Result<Sample>;
    /// Runs it through the peer.
    fn peer(&mut self) -> Result<Sample>;
}

/// A line of the scoreboard.
#[derive(Debug)]
pub struct Row {
    /// What the command line calls it.
    pub name: &'static str,
    /// What its figures are in.
    pub unit: Unit,
    /// The ratio to reach.
    pub target: f64,
    /// Generates its input, or finds it from an earlier run.
    pub prepare: fn() -> Result<Box<dyn Contest>>,
}

/// The medians of a row.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// Our figure.
    pub ours: f64,
    /// The peer's.
    pub peer: f64,
    /// Above one, we are better.
    pub ratio: f64,
}

impl Row {
    /// Runs the two sides in turn, each going first in every other round, after one round to warm up.
    pub fn score(&self) -> Result<Score> {
        let (mut contest, mut ours, mut peer) = ((self.prepare)()?, Vec::new(), Vec::new());
        let start = Instant::now();
        while ours.len() <= MIN_ROUNDS || start.elapsed() < TIME {
            let (our, their) = if ours.len() % 2 == 0 {
                (contest.ours()?, contest.peer()?)
            } else {
                let their = contest.peer()?;
                (contest.ours()?, their)
            };
            ensure!(
                our.answer == their.answer,
                "ours answers {:x} and the peer {:x}",
                our.answer,
                their.answer
            );
            ours.push(our.figure);
            peer.push(their.figure);
        }
        let (ours, peer) = (percentile(&mut ours[1..], 50.0), percentile(&mut peer[1..], 50.0));
        Ok(Score { ours, peer, ratio: self.unit.cost(peer) / self.unit.cost(ours) })
    }
}

/// The least of `figures` that this percentage of them do not exceed.
pub fn percentile(figures: &mut [f64], percent: f64) -> f64 {
    figures.sort_unstable_by(f64::total_cmp);
    figures[((figures.len() as f64 * percent / 100.0).ceil() as usize).saturating_sub(1)]
}
