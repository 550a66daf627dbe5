//! The primitives of a `cfg(loom)` build.
//!
//! Loom cannot see inside `crossbeam-deque`, so a deque of the same algorithm (Chase and Lev's)
//! stands in for it. It orders no more than the real one does, where a mutex would hide lost wake-ups.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use crossbeam_deque::Steal;
pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::{Mutex, MutexGuard, atomic};
pub(crate) use loom::{hint, thread, thread_local};

use self::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use self::atomic::{AtomicIsize, AtomicPtr, AtomicU32, fence};
use crate::frame::JobRef;

/// Small, so that models reach the overflow.
pub(crate) const DEQUE_CAPACITY: usize = 2;

pub(crate) const SEARCHES_BEFORE_SLEEP: u32 = 0;

#[derive(Default)]
pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
    kernel: Mutex<()>,
    woken: loom::sync::Condvar,
}

impl Futex {
    pub(crate) fn wait(&self, value: u32) {
        let kernel = super::lock(&self.kernel);
        if self.word.load(Relaxed) == value {
            drop(self.woken.wait(kernel));
        }
    }

    pub(crate) fn wake(&self) {
        let _kernel = super::lock(&self.kernel);
        self.woken.notify_one();
    }
}

#[derive(Default)]
struct Ring {
    front: AtomicIsize,
    back: AtomicIsize,
    slots: [AtomicPtr<()>; DEQUE_CAPACITY],
}

impl Ring {
    fn slot(&self, index: isize) -> &AtomicPtr<()> {
        &self.slots[index as usize % DEQUE_CAPACITY]
    }

    fn claim_front(&self, front: isize) -> bool {
        self.front.compare_exchange(front, front + 1, SeqCst, Relaxed).is_ok()
    }
}

fn restore(job: *mut ()) -> JobRef {
    // SAFETY: `push` consumed this `JobRef`, and the deque hands each one out once.
    unsafe { JobRef::new(NonNull::new(job).expect("the slot was written")) }
}

pub(crate) struct Deque<T> {
    ring: Arc<Ring>,
    /// Written by every operation, so that loom reports two threads that share a lane.
    owner: UnsafeCell<PhantomData<T>>,
}

impl Deque<JobRef> {
    pub(crate) fn new_lifo() -> Self {
        Self { ring: Arc::default(), owner: UnsafeCell::new(PhantomData) }
    }

    pub(crate) fn stealer(&self) -> Stealer<JobRef> {
        Stealer(Arc::clone(&self.ring), PhantomData)
    }

    pub(crate) fn len(&self) -> usize {
        self.owner.with_mut(|_| ());
        (self.ring.back.load(Relaxed) - self.ring.front.load(Acquire)).max(0) as usize
    }

    pub(crate) fn push(&self, job: JobRef) {
        assert!(self.len() < DEQUE_CAPACITY, "the real deque would allocate");
        let back = self.ring.back.load(Relaxed);
        self.ring.slot(back).store(job.as_ptr().as_ptr(), Relaxed);
        fence(Release);
        self.ring.back.store(back + 1, Relaxed);
    }

    pub(crate) fn pop(&self) -> Option<JobRef> {
        self.owner.with_mut(|_| ());
        let ring = &self.ring;
        let last = ring.back.load(Relaxed) - 1;
        if last < ring.front.load(Relaxed) {
            return None;
        }
        ring.back.store(last, Relaxed);
        fence(SeqCst);
        let front = ring.front.load(Relaxed);
        let ours = front < last || (front == last && ring.claim_front(front));
        if front >= last {
            ring.back.store(last + 1, Relaxed);
        }
        ours.then(|| restore(ring.slot(last).load(Relaxed)))
    }
}

pub(crate) struct Stealer<T>(Arc<Ring>, PhantomData<fn() -> T>);

impl Stealer<JobRef> {
    pub(crate) fn is_empty(&self) -> bool {
        self.oldest().is_none()
    }

    pub(crate) fn steal(&self) -> Steal<JobRef> {
        let Some(front) = self.oldest() else { return Steal::Empty };
        let job = self.0.slot(front).load(Relaxed);
        if self.0.claim_front(front) { Steal::Success(restore(job)) } else { Steal::Retry }
    }

    fn oldest(&self) -> Option<isize> {
        let front = self.0.front.load(Acquire);
        fence(SeqCst);
        (front < self.0.back.load(Acquire)).then_some(front)
    }
}
