//! Sleeping without losing a wake-up, and waking without taking a lock.
//!
//! ```text
//! sleeper                          waker
//! lie down (count, then bed)       publish work
//! fence(SeqCst)                    fence(SeqCst)
//! look for work once more          look for a sleeper
//! ```
//! One of the two fences comes first. If it is the sleeper's, the waker finds the bed occupied; if
//! it is the waker's, the sleeper finds the work. The fences carry the whole argument, and work is
//! published by the queue that holds it, so most accesses here are relaxed.
//! Model: `a_sleeper_never_misses_work`.
//!
//! The waker empties the bed itself. A burst of jobs therefore pays for one system call for each
//! sleeper, however long the sleeper takes to get up.

use crate::sync::Futex;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use crate::sync::atomic::{AtomicUsize, fence};

const EMPTY: u32 = 0;
const OCCUPIED: u32 = 1;

/// Proof that a waker has passed its fence. One fence serves any number of [`Beds`].
#[derive(Clone, Copy)]
pub(crate) struct Published(());

impl Published {
    /// Call after the write that sleepers are waiting for.
    #[inline]
    pub(crate) fn fence() -> Self {
        fence(SeqCst);
        Self(())
    }

    /// Like [`fence`](Self::fence), where that write is a read-modify-write. On x86 every one of those
    /// is a locked instruction, and so already the full barrier that a fence compiles to.
    #[inline]
    pub(crate) fn by_exchange() -> Self {
        if cfg!(all(target_arch = "x86_64", not(loom))) {
            std::sync::atomic::compiler_fence(SeqCst);
            return Self(());
        }
        Self::fence()
    }
}

/// A place to sleep for each thread of a group.
pub(crate) struct Beds {
    /// At least the number of occupied beds. It saves wakers the search.
    sleepers: AtomicUsize,
    beds: Box<[Futex]>,
}

impl Beds {
    pub(crate) fn new(threads: usize) -> Self {
        Self { sleepers: AtomicUsize::new(0), beds: (0..threads).map(|_| Futex::default()).collect() }
    }

    /// Sleeps until woken, unless `ready` holds. Only one thread at a time may use a bed.
    pub(crate) fn sleep_unless(&self, bed: usize, ready: impl FnOnce() -> bool) {
        let bed = &self.beds[bed];
        self.sleepers.fetch_add(1, Relaxed);
        // Release: whoever empties the bed lowers the count after we raised it.
        bed.word.swap(OCCUPIED, Release);
        fence(SeqCst);
        if ready() {
            self.vacate(bed);
            return;
        }
        // Acquire: our next search sees the work that we were woken for.
        while bed.word.load(Acquire) == OCCUPIED {
            bed.wait(OCCUPIED);
        }
    }

    /// About how many threads are asleep. Only a hint.
    pub(crate) fn asleep(&self) -> usize {
        self.sleepers.load(Relaxed)
    }

    /// Whether some thread of the group is up. Only a hint.
    pub(crate) fn anyone_up(&self) -> bool {
        self.asleep() < self.beds.len()
    }

    /// Wakes one sleeper, and returns whether there was one.
    #[inline]
    pub(crate) fn wake_one(&self, published: Published) -> bool {
        self.wake_one_with(published, |_, futex| futex.wake())
    }

    /// Like `wake_one`, where `wake` gets the number of the bed and must wake its futex.
    #[inline]
    pub(crate) fn wake_one_with(&self, _: Published, wake: impl FnOnce(usize, &Futex)) -> bool {
        self.sleepers.load(Relaxed) != 0
            && self
                .beds
                .iter()
                .position(|bed| self.evict(bed))
                .map(|bed| wake(bed, &self.beds[bed]))
                .is_some()
    }

    #[inline]
    pub(crate) fn wake_all(&self, _: Published) {
        if self.sleepers.load(Relaxed) != 0 {
            self.beds.iter().filter(|bed| self.evict(bed)).for_each(Futex::wake);
        }
    }

    /// Empties `bed` if it is occupied, and returns whether the caller must now wake its sleeper.
    #[cold]
    fn evict(&self, bed: &Futex) -> bool {
        bed.word.load(Relaxed) == OCCUPIED && self.vacate(bed)
    }

    /// Empties `bed`. Of a sleeper and its wakers, exactly one gets `true`.
    fn vacate(&self, bed: &Futex) -> bool {
        // AcqRel: pairs with both accesses to the bed in `sleep_unless`.
        let occupied = bed.word.swap(EMPTY, AcqRel) == OCCUPIED;
        if occupied {
            self.sleepers.fetch_sub(1, Relaxed);
        }
        occupied
    }
}
