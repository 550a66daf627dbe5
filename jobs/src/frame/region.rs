//! The queues of one call on the scheduler.
//!
//! A thread that waits in a region runs only jobs of that region and of the regions that those jobs
//! open: work that it is waiting for anyway. So a loop under a lock cannot pick up an unrelated job
//! that takes the same lock, and one world's frame never waits behind another's long job.
//!
//! Regions are recycled, and freed only with their pool. A [`Ticket`] holds off the recycling, so
//! a thief knows whose jobs it is stealing. Model: `a_waiter_never_runs_a_strangers_job`.

use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use crossbeam_deque::Steal;
use crossbeam_utils::CachePadded;

use super::{JobRef, Latch};
use crate::inbox::{Inbox, Link};
use crate::memory::{Arena, Tag};
use crate::sleep::Beds;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use crate::sync::{Deque, Stealer, UnsafeCell, hint};
use crate::{Priority, panic};

/// The bit of `state` that admits visitors. The bits above it count tickets.
const OPEN: usize = 1;
const TICKET: usize = 2;

/// The part of a region that belongs to one thread. Lane 0 is the outside caller's.
pub(super) struct Lane {
    pub(super) deque: Deque<JobRef>,
    /// Holds the jobs that this thread spawns in a scope.
    pub(super) arena: UnsafeCell<Arena>,
}

pub(crate) struct Region {
    state: CachePadded<AtomicUsize>,
    /// The region of the job that made this call, or null.
    parent: AtomicPtr<Region>,
    /// What the jobs of this call share: the state of a scope or of a graph's run.
    pub(super) context: AtomicPtr<()>,
    pub(super) lanes: Box<[CachePadded<Lane>]>,
    stealers: Box<[Stealer<JobRef>]>,
    /// Jobs by priority. The normal ones found their deque full, or were released by an outside thread.
    queues: [CachePadded<Inbox>; 3],
    /// The call's counted jobs, and the credit of its threads. It is open between calls.
    pub(super) unfinished: CachePadded<Latch>,
    /// Whether this call, or one nested in it, has pinned a job.
    pub(super) has_pinned: AtomicBool,
    /// Threads that wait on a latch of this region, by lane.
    pub(super) waiters: Beds,
    /// The pool's next region.
    pub(super) next: OnceLock<Box<Region>>,
}

// SAFETY: only the lanes are not `Sync`, and `Worker::new` requires that each has one user at a time.
unsafe impl Sync for Region {}

impl Region {
    pub(super) fn new(lanes: usize) -> Self {
        let lane = || Lane { deque: Deque::new_lifo(), arena: UnsafeCell::new(Arena::new(Tag::SCOPES)) };
        let lanes: Box<[_]> = (0..lanes).map(|_| CachePadded::new(lane())).collect();
        Self {
            state: CachePadded::default(),
            parent: AtomicPtr::default(),
            context: AtomicPtr::default(),
            stealers: lanes.iter().map(|lane| lane.deque.stealer()).collect(),
            queues: Default::default(),
            unfinished: Latch::new(0).into(),
            has_pinned: AtomicBool::new(false),
            waiters: Beds::new(lanes.len()),
            lanes,
            next: OnceLock::new(),
        }
    }

    /// Takes the region for a new call, if it is free. Only a `shared` call admits visitors.
    #[inline]
    pub(super) fn claim(&self, parent: *const Region, shared: bool) -> Option<Ticket<'_>> {
        // Acquire: the last call's threads have finished with their lanes.
        if self.state.load(Relaxed) != 0 || self.state.compare_exchange(0, TICKET, Acquire, Relaxed).is_err()
        {
            return None;
        }
        self.parent.store(parent.cast_mut(), Relaxed);
        self.has_pinned.store(false, Relaxed);
        let share = if shared { TICKET | OPEN } else { TICKET };
        // Release shows visitors both stores. Nobody else writes a state that is taken but not open.
        self.state.store(share, Release);
        Some(Ticket { region: self, share })
    }

    /// Joins whichever call now has the region, if it admits visitors.
    pub(super) fn visit(&self) -> Option<Ticket<'_>> {
        let admit = |state| (state & OPEN != 0).then_some(state + TICKET);
        // Acquire pairs with the store in `claim`.
        self.state.fetch_update(Acquire, Relaxed, admit).ok()?;
        Some(Ticket { region: self, share: TICKET })
    }

    #[inline]
    pub(super) fn context<C>(&self) -> *const C {
        // Relaxed: taking a job of the call has shown us the store.
        self.context.load(Relaxed).cast()
    }

    /// This region, its parent, and so on. Exact while the region has an unfinished job.
    #[inline]
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Region> {
        // Relaxed: a ticket shows its holder every parent stored before the region opened.
        // SAFETY: a parent, even a stale one, is a region of the same pool, and lives as long.
        std::iter::successors(Some(self), |region| unsafe { region.parent.load(Relaxed).as_ref() })
    }

    pub(super) fn is_within(&self, ancestor: &Region) -> bool {
        self.lineage().any(|region| ptr::eq(region, ancestor))
    }

    pub(super) fn wants_visitors(&self) -> bool {
        // Acquire pairs with the store in `claim`.
        self.state.load(Acquire) & OPEN != 0 && self.has_jobs()
    }

    pub(super) fn has_jobs(&self) -> bool {
        self.queues.iter().any(|queue| !queue.is_empty())
            || self.stealers.iter().any(|stealer| !stealer.is_empty())
    }

    /// Takes the oldest job of some lane, trying those after `thief` first so that thieves spread out.
    ///
    /// The thief's own lane comes last. It may hold jobs from an earlier visit, and since `has_jobs`
    /// counts those, a thief that could not take them would spin.
    pub(super) fn steal(&self, thief: usize) -> Option<JobRef> {
        let (before, after) = self.stealers.split_at(thief + 1);
        after.iter().chain(before).find_map(|stealer| {
            loop {
                // A steal may first collect the whole process's epoch garbage, whose destructors may panic.
                match panic::contain(|| stealer.steal()).unwrap_or(Steal::Retry) {
                    Steal::Success(job) => return Some(job),
                    Steal::Empty => return None,
                    Steal::Retry => hint::spin_loop(),
                }
            }
        })
    }

    #[inline]
    pub(super) fn has_queued(&self, priority: Priority) -> bool {
        !self.queues[priority as usize].is_empty()
    }

    /// Publishes `job` with a read-modify-write.
    #[inline]
    pub(super) fn enqueue(&self, job: JobRef, priority: Priority) {
        // SAFETY: a job starts with a link, is valid until it has run, and has only this `JobRef`.
        unsafe { self.queues[priority as usize].push(job.as_ptr()) };
    }

    /// Takes up to `N` of the oldest queued jobs of one priority.
    pub(super) fn dequeue<const N: usize>(&self, priority: Priority) -> impl Iterator<Item = JobRef> {
        // SAFETY: each link is a `JobRef` that `enqueue` consumed, and leaves the inbox once.
        let restore = |link: NonNull<Link>| unsafe { JobRef::new(link) };
        self.queues[priority as usize].pop_many::<N>().into_iter().flatten().map(restore)
    }
}

/// Keeps a region from being recycled. The caller's ticket also keeps it open.
pub(super) struct Ticket<'p> {
    pub(super) region: &'p Region,
    share: usize,
}

impl Drop for Ticket<'_> {
    #[inline]
    fn drop(&mut self) {
        // Release hands our lane to the next call.
        self.region.state.fetch_sub(self.share, Release);
    }
}
