//! The frame's threads and the regions that they work in.
//!
//! A tree of regions is served by the pool's workers, in lanes 1 and up, and by the one outside
//! thread that opened its root, in lane 0. A thread keeps its lane throughout a tree.

use std::ptr;
use std::sync::Arc;

use super::region::{Region, Ticket};
use super::{Mailbox, Place, Worker};
use crate::Profiler;
use crate::memory::ScratchPeak;
use crate::os::Steering;
use crate::sleep::{Beds, Published};
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::{Futex, SEARCHES_BEFORE_SLEEP, hint};

pub(crate) struct Pool {
    workers: usize,
    /// The head of a list that grows when more calls are under way at once than ever before.
    regions: Region,
    /// Workers with nothing to do, by lane.
    pub(crate) idle: Arc<Beds>,
    /// By lane.
    steering: Box<[Steering]>,
    /// Where the background threads sleep. While one is up, a core that could be ours looks busy.
    background: Arc<Beds>,
    stopping: AtomicBool,
    pub(super) mailboxes: Box<[Mailbox]>,
    pub(crate) profiler: Profiler,
    /// Of the lanes' arenas.
    pub(crate) scratch: ScratchPeak,
}

impl Pool {
    /// Makes a pool with room for `calls` at once. The owner starts a thread in `serve` for each worker.
    pub(crate) fn new(
        workers: usize,
        calls: usize,
        mailboxes: Box<[Mailbox]>,
        background: Arc<Beds>,
        profiler: Profiler,
    ) -> Arc<Self> {
        let lanes = workers + 1;
        let regions = Region::new(lanes);
        (1..calls).fold(&regions, |last, _| last.next.get_or_init(|| Box::new(Region::new(lanes))));
        let (idle, stopping) = (Arc::new(Beds::new(lanes)), AtomicBool::new(false));
        let steering = (0..lanes).map(|_| Steering::default()).collect();
        let scratch = ScratchPeak::default();
        Arc::new(Self {
            workers,
            regions,
            idle,
            steering,
            background,
            stopping,
            mailboxes,
            profiler,
            scratch,
        })
    }

    pub(crate) fn workers(&self) -> usize {
        self.workers
    }

    /// Makes the one allocation that `crossbeam-epoch` needs before this thread can steal.
    pub(crate) fn prepare_thread() {
        #[cfg(not(loom))]
        crossbeam_epoch::is_pinned();
    }

    /// Runs `work` in a region of its own. `work` waits for every job that it pushes.
    pub(crate) fn call<R>(self: &Arc<Self>, work: impl FnOnce(&Worker<'_>) -> R) -> R {
        let (parent, lane) = match Place::current() {
            Place::Frame { pool, region, lane } if pool == Arc::as_ptr(self) => (region, lane),
            Place::Frame { .. } | Place::Outside => (ptr::null(), 0),
            Place::Background => {
                let ticket = self.claim(ptr::null(), false);
                // SAFETY: the region admits no other thread.
                return work(&unsafe { Worker::new(self, ticket.region, 0, false) });
            }
        };
        Self::prepare_thread();
        let shared = self.workers > 0;
        let ticket = self.claim(parent, shared);
        // SAFETY: this thread has `lane` throughout the parent's tree, or starts a new tree.
        let worker = unsafe { Worker::new(self, ticket.region, lane, shared) };
        worker.place().during(|| work(&worker))
    }

    fn claim(&self, parent: *const Region, shared: bool) -> Ticket<'_> {
        let mut region = &self.regions;
        loop {
            if let Some(ticket) = region.claim(parent, shared) {
                return ticket;
            }
            region = region.next.get_or_init(|| Box::new(Region::new(self.workers + 1)));
        }
    }

    /// Runs jobs until the pool stops.
    ///
    /// # Safety
    /// `lane` must not be 0, and no other thread may serve it.
    pub(crate) unsafe fn serve(self: &Arc<Self>, lane: usize) {
        let stopping = || self.is_stopping();
        let wanted = || stopping() || self.busy_regions(None).next().is_some();
        let mut searches = 0;
        self.steering[lane].attach(|| {
            while !stopping() {
                // SAFETY: a worker's lane is its own in every tree.
                if unsafe { self.help(None, lane, stopping) } {
                    searches = SEARCHES_BEFORE_SLEEP;
                } else {
                    self.rest(&self.idle, lane, searches, wanted);
                    // If the job that ended the rest is gone, it was a small one, and more are unlikely.
                    searches = SEARCHES_BEFORE_SLEEP / 8;
                }
            }
        });
    }

    pub(crate) fn stop(&self) {
        self.stopping.store(true, Relaxed);
        let published = Published::fence();
        self.idle.wake_all(published);
        self.mailboxes.iter().for_each(|mailbox| mailbox.bed.wake_all(published));
    }

    pub(super) fn is_stopping(&self) -> bool {
        // Relaxed: the flag publishes nothing, and the fences of `Beds` keep it from being missed.
        self.stopping.load(Relaxed)
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = &Region> {
        std::iter::successors(Some(&self.regions), |region| region.next.get().map(Box::as_ref))
    }

    /// The regions that have jobs to steal: all of them, or only those `within` one.
    pub(super) fn busy_regions(&self, within: Option<&Region>) -> impl Iterator<Item = &Region> {
        self.regions()
            .filter(move |region| region.wants_visitors() && within.is_none_or(|root| region.is_within(root)))
    }

    /// Works in one busy region until it runs dry or `done` holds. Returns whether any job ran.
    ///
    /// # Safety
    /// `lane` must be this thread's in the tree of `within`, or in every tree if there is none.
    pub(super) unsafe fn help(
        self: &Arc<Self>,
        within: Option<&Region>,
        lane: usize,
        done: impl Fn() -> bool,
    ) -> bool {
        self.busy_regions(within).any(|region| {
            let Some(_ticket) = region.visit() else { return false };
            // The region may have been recycled before we got the ticket.
            if within.is_some_and(|root| !region.is_within(root)) {
                return false;
            }
            // SAFETY: a worker first touches its lane after it has stolen a job. That job was
            // unfinished while we checked the lineage, so the region is in the caller's tree.
            let worker = unsafe { Worker::new(self, region, lane, true) };
            let Some(first) = worker.steal() else { return false };
            worker.place().during(|| worker.run_from(first, &done));
            true
        })
    }

    /// Wakes threads for `jobs` just pushed in `region`: an idle one for each, or else those waiting for them.
    #[inline]
    pub(super) fn announce(&self, region: &Region, jobs: usize, published: Published) {
        if !(0..jobs).all(|_| self.idle.wake_one_with(published, |lane, bed| self.wake_worker(lane, bed))) {
            region.lineage().for_each(|region| region.waiters.wake_all(published));
        }
    }

    #[cold]
    fn wake_worker(&self, lane: usize, bed: &Futex) {
        // The hint would only multiply a model's interleavings.
        if cfg!(not(loom)) && self.background.anyone_up() {
            self.steering[lane].elsewhere(self.workers, || bed.wake());
        } else {
            bed.wake();
        }
    }

    /// Returns when `ready` may hold: spins for at most this many `searches`, then sleeps.
    ///
    /// It never yields, since that would hand a whole time slice to a background thread.
    pub(super) fn rest(&self, beds: &Beds, lane: usize, searches: u32, ready: impl Fn() -> bool) {
        let ready_soon = (0..searches).any(|_| {
            (0..8).for_each(|_| hint::spin_loop());
            ready()
        });
        if !ready_soon {
            let _park = self.profiler.park();
            beds.sleep_unless(lane, ready);
        }
        hint::spin_loop();
    }
}
