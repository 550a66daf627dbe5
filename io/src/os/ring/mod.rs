//! The io_uring back end: one thread that creates, feeds and drains one ring.
//!
//! The ring has a thread of its own because submitting can block, and because the kernel fails the reads
//! of a submitter that exits. Only a read's own completion gives its buffers back: closing a ring does not
//! wait for the kernel, and cancelling seldom stops it.

#[cfg(all(test, not(loom)))]
mod tests;

use std::io::{self, IoSliceMut};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use io_uring::{IoUring, opcode, squeue, types::Fd};
use rustix::event::{EventfdFlags, PollFlags, eventfd};
use rustix::io::Errno;

use super::linux::{open_direct, stop_direct};
use crate::read::coalesce::MAX_READS_IN_RUN;
use crate::read::{Completion, Exchange, Transfer};

/// More bytes than this in flight add latency for urgent reads, and no throughput. A quarter of it loses
/// about an eighth of a fast disk's speed.
const BYTES_IN_FLIGHT: usize = 8 << 20;
/// A request up to this long may go [`HEADROOM`] past that limit, so a small urgent read waits for no large one.
const SMALL: usize = 128 << 10;
const HEADROOM: usize = 1 << 20;
/// Small scattered reads gain throughput up to this many at once.
const DEPTH: usize = 128;

/// The user data of the poll on the eventfd. A read's is its lane.
const WAKE: u64 = u64::MAX;

/// The two calls whose answers differ between kernels, or under load. Tests stand in for them.
#[derive(Clone, Copy)]
struct Kernel {
    setup_tuned: fn(u32) -> io::Result<IoUring>,
    /// Submits what is queued and sleeps until something completes.
    enter: fn(&IoUring) -> io::Result<usize>,
}

const KERNEL: Kernel = Kernel {
    setup_tuned: |entries| IoUring::builder().setup_single_issuer().setup_defer_taskrun().build(entries),
    // Waiting sets GETEVENTS, without which deferred completions are never delivered.
    enter: |ring| ring.submit_and_wait(1),
};

/// Starts the ring's thread, or says why io_uring cannot be used here.
pub(crate) fn start_ring<T: Completion>(exchange: &Arc<Exchange<T>>) -> io::Result<JoinHandle<()>> {
    start_on(KERNEL, exchange)
}

fn start_on<T: Completion>(kernel: Kernel, exchange: &Arc<Exchange<T>>) -> io::Result<JoinHandle<()>> {
    let bell = Arc::new(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?);
    let (report, started) = mpsc::sync_channel(1);
    let thread = thread::Builder::new().name("cellstream-ring".into()).spawn({
        let (exchange, bell) = (exchange.clone(), bell.clone());
        move || match Ring::new(kernel, bell) {
            Ok(mut ring) => {
                exchange.prepare_thread();
                drop(report);
                ring.serve(&exchange);
            }
            Err(error) => drop(report.send(error)),
        }
    })?;
    if let Ok(error) = started.recv() {
        return Err(error);
    }
    // The write fails only when the counter is full, and then the thread is awake anyway.
    exchange.set_waker(move || _ = rustix::io::write(&bell, &1_u64.to_ne_bytes()));
    Ok(thread)
}

/// A `struct iovec` that borrows nothing, so that it can wait beside the transfer that it points into.
#[repr(C)]
struct IoVec {
    base: *mut u8,
    len: usize,
}

const _: () = assert!(size_of::<IoVec>() == size_of::<IoSliceMut<'_>>());

struct Lane<T> {
    transfer: Option<Box<Transfer<T>>>,
    iovecs: Vec<IoVec>,
}

struct Ring<T> {
    kernel: Kernel,
    ring: IoUring,
    bell: Arc<OwnedFd>,
    lanes: Vec<Lane<T>>,
    idle_lanes: Vec<usize>,
    bytes_in_flight: usize,
}

impl<T> Ring<T> {
    fn new(kernel: Kernel, bell: Arc<OwnedFd>) -> io::Result<Self> {
        // One entry a lane and one for the bell, so neither queue can overflow.
        let entries = DEPTH as u32 + 1;
        // Kernels before 6.1 refuse the tuned flags.
        let ring = (kernel.setup_tuned)(entries).or_else(|_| IoUring::new(entries))?;
        let lane = |_| Lane { transfer: None, iovecs: Vec::with_capacity(2 * MAX_READS_IN_RUN + 1) };
        let lanes = (0..DEPTH).map(lane).collect();
        let mut ring =
            Self { kernel, ring, bell, lanes, idle_lanes: (0..DEPTH).collect(), bytes_in_flight: 0 };
        ring.listen();
        // A sandbox may allow the setup call and forbid this one.
        ring.ring.submit()?;
        Ok(ring)
    }

    fn listen(&mut self) {
        let poll = opcode::PollAdd::new(Fd(self.bell.as_raw_fd()), PollFlags::IN.bits().into());
        // SAFETY: a poll refers to no memory.
        unsafe { self.push(&poll.build().user_data(WAKE)) };
    }

    /// # Safety
    /// What `entry` points to stays valid until its completion is reaped.
    unsafe fn push(&mut self, entry: &squeue::Entry) {
        // SAFETY: the caller's promise.
        unsafe { self.ring.submission().push(entry) }.expect("the queue has an entry for every lane");
    }

    fn enter(&mut self) -> io::Result<()> {
        match (self.kernel.enter)(&self.ring) {
            Ok(_) => Ok(()),
            Err(error) => match Errno::from_io_error(&error) {
                // The caller reaps, which frees what the kernel was short of, and comes back.
                Some(Errno::INTR | Errno::AGAIN | Errno::BUSY | Errno::NOMEM) => Ok(()),
                _ => Err(error),
            },
        }
    }

    fn longest_allowed(&self) -> usize {
        let room = |limit: usize| limit.saturating_sub(self.bytes_in_flight);
        room(BYTES_IN_FLIGHT).max(room(BYTES_IN_FLIGHT + HEADROOM).min(SMALL))
    }

    fn reap(&mut self) -> Option<(u64, i32)> {
        self.ring.completion().next().map(|entry| (entry.user_data(), entry.result()))
    }

    /// Takes a transfer back from the kernel, whose completion for `lane` has been reaped.
    fn land(&mut self, lane: usize) -> Box<Transfer<T>> {
        let transfer = self.lanes[lane].transfer.take().expect("a completion names a busy lane");
        self.idle_lanes.push(lane);
        self.bytes_in_flight -= transfer.len();
        transfer
    }

    /// Queues a read of what `transfer` still lacks.
    fn launch(&mut self, mut transfer: Box<Transfer<T>>) {
        let lane = self.idle_lanes.pop().expect("the caller has seen or made an idle lane");
        let Lane { transfer: held, iovecs } = &mut self.lanes[lane];
        iovecs.clear();
        transfer
            .for_each_unfilled(|buffer| iovecs.push(IoVec { base: buffer.as_mut_ptr(), len: buffer.len() }));
        let read =
            opcode::Readv::new(Fd(transfer.file().as_raw_fd()), iovecs.as_ptr().cast(), iovecs.len() as u32);
        let entry = read.offset(transfer.position()).build().user_data(lane as u64);
        self.bytes_in_flight += transfer.len();
        *held = Some(transfer);
        // SAFETY: the lane owns the iovecs, the open file and the writers of every buffer. Nothing touches
        // a busy lane until `land`, and `drop` waits for every one.
        unsafe { self.push(&entry) };
    }
}

impl<T: Completion> Ring<T> {
    fn serve(&mut self, exchange: &Exchange<T>) {
        while !exchange.is_closed() {
            while !self.idle_lanes.is_empty()
                && let Some(transfer) = exchange.next_transfer(open_direct, self.longest_allowed())
            {
                self.launch(transfer);
            }
            self.enter().expect("a ring that has worked keeps working");
            while let Some((data, result)) = self.reap() {
                if data == WAKE {
                    // Cleared before the queue is looked at again, so a later wake is never lost.
                    let _ = rustix::io::read(&self.bell, &mut [0; 8]);
                    self.listen();
                    continue;
                }
                let mut transfer = self.land(data as usize);
                let result = usize::try_from(result).map_err(|_| io::Error::from_raw_os_error(-result));
                if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::InvalidInput) {
                    stop_direct(transfer.file());
                }
                if transfer.advance(result) {
                    exchange.finish(transfer);
                } else {
                    self.launch(transfer);
                }
            }
        }
    }
}

impl<T> Drop for Ring<T> {
    /// Waits for every read in flight, when unwinding too.
    fn drop(&mut self) {
        while self.idle_lanes.len() < DEPTH {
            if self.enter().is_err() {
                // The kernel may yet write, so the buffers must never be reused.
                return std::mem::forget(std::mem::take(&mut self.lanes));
            }
            while let Some((data, _)) = self.reap() {
                if data != WAKE {
                    drop(self.land(data as usize));
                }
            }
        }
    }
}
