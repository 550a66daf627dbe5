//! The back end for tests: real files behind a simulated clock, with faults on demand.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use super::{Completion, Exchange, FileId, Transfer};

/// A request that a [`SimulatedDisk`] is about to serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SimulatedRead {
    /// How many requests came before it.
    pub nth: u64,
    /// The file.
    pub file: FileId,
    /// Where it starts.
    pub offset: u64,
    /// Its length in bytes.
    pub len: usize,
}

/// What goes wrong with one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// It fails.
    Error,
    /// It takes this much longer.
    Delay(Duration),
    /// It stops after this many whole pages, at least one, and has to be continued.
    Short(usize),
    /// It succeeds with one bit flipped, in the byte at this offset modulo its length.
    FlipBit(usize),
}

type Faults = dyn Fn(SimulatedRead) -> Option<Fault> + Send + Sync;

/// A disk whose time passes only in [`Reader::advance`](crate::Reader::advance), on the caller's thread.
/// With no background workers, the same calls give the same run.
///
/// ```
/// use cellstream_io::{Fault, SimulatedDisk};
/// use std::time::Duration;
///
/// let dying = SimulatedDisk::new(Duration::from_millis(200), 4)
///     .with_faults(|read| (read.nth >= 10).then_some(Fault::Error));
/// ```
#[derive(Clone)]
pub struct SimulatedDisk {
    latency: Duration,
    depth: usize,
    faults: Arc<Faults>,
}

impl SimulatedDisk {
    /// A disk that serves up to `depth` requests at once, each in `latency`.
    pub fn new(latency: Duration, depth: usize) -> Self {
        Self { latency, depth: depth.clamp(1, super::exchange::TRANSFERS), faults: Arc::new(|_| None) }
    }

    /// Has `faults` see every request, and choose what goes wrong with it.
    #[must_use]
    pub fn with_faults(
        self,
        faults: impl Fn(SimulatedRead) -> Option<Fault> + Send + Sync + 'static,
    ) -> Self {
        Self { faults: Arc::new(faults), ..self }
    }
}

impl fmt::Debug for SimulatedDisk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulatedDisk").field("latency", &self.latency).field("depth", &self.depth).finish()
    }
}

struct InFlight<T> {
    due: Duration,
    fault: Option<Fault>,
    transfer: Box<Transfer<T>>,
}

pub(super) struct Simulation<T> {
    disk: SimulatedDisk,
    now: Duration,
    requests: u64,
    in_flight: Vec<InFlight<T>>,
}

impl<T: Completion> Simulation<T> {
    pub(super) fn new(disk: SimulatedDisk) -> Self {
        Self { in_flight: Vec::with_capacity(disk.depth), disk, now: Duration::ZERO, requests: 0 }
    }

    pub(super) fn advance(&mut self, elapsed: Duration, exchange: &Exchange<T>) {
        let until = self.now.saturating_add(elapsed);
        loop {
            while self.in_flight.len() < self.disk.depth
                && let Some(transfer) = exchange.next_transfer(|path| File::open(path), usize::MAX)
            {
                self.launch(transfer);
            }
            let first = (0..self.in_flight.len()).min_by_key(|&at| self.in_flight[at].due);
            let Some(first) = first.filter(|&at| self.in_flight[at].due <= until) else { break };
            let InFlight { due, fault, mut transfer } = self.in_flight.remove(first);
            self.now = due;
            let result = serve(&mut transfer, fault);
            if transfer.advance(result) {
                exchange.finish(transfer);
            } else {
                self.launch(transfer);
            }
        }
        self.now = until;
    }

    fn launch(&mut self, mut transfer: Box<Transfer<T>>) {
        let (file, offset, len) = (transfer.file_id(), transfer.position(), unfilled(&mut transfer));
        let fault = (self.disk.faults)(SimulatedRead { nth: self.requests, file, offset, len });
        let delay = if let Some(Fault::Delay(delay)) = fault { delay } else { Duration::ZERO };
        self.requests += 1;
        let due = self.now.saturating_add(self.disk.latency).saturating_add(delay);
        self.in_flight.push(InFlight { due, fault, transfer });
    }
}

fn unfilled<T>(transfer: &mut Transfer<T>) -> usize {
    let mut len = 0;
    transfer.for_each_unfilled(|buffer| len += buffer.len());
    len
}

fn serve<T>(transfer: &mut Transfer<T>, fault: Option<Fault>) -> io::Result<usize> {
    match fault {
        None | Some(Fault::Delay(_)) => transfer.read_blocking(usize::MAX),
        Some(Fault::Error) => Err(io::Error::other("the simulated disk failed")),
        Some(Fault::Short(pages)) => transfer.read_blocking(pages.max(1).saturating_mul(crate::PAGE)),
        Some(Fault::FlipBit(at)) => {
            let count = transfer.read_blocking(usize::MAX)?;
            let mut ahead = at.checked_rem(unfilled(transfer));
            transfer.for_each_unfilled(|buffer| {
                if let Some(byte) = ahead.and_then(|ahead| buffer.get_mut(ahead)) {
                    *byte ^= 1;
                }
                ahead = ahead.and_then(|ahead| ahead.checked_sub(buffer.len()));
            });
            Ok(count)
        }
    }
}
