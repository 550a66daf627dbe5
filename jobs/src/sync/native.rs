//! The primitives of a normal build.

pub(crate) use std::sync::{Mutex, MutexGuard, atomic};
pub(crate) use std::{hint, thread, thread_local};

pub(crate) use crossbeam_deque::{Stealer, Worker as Deque};

use crate::os;

/// The most jobs that a deque holds. Past this, `crossbeam-deque` would allocate.
pub(crate) const DEQUE_CAPACITY: usize = 64;

/// How often a thread looks for work in vain before it sleeps: some tens of microseconds.
pub(crate) const SEARCHES_BEFORE_SLEEP: u32 = 128;

/// A word that a thread can sleep on.
#[derive(Default)]
pub(crate) struct Futex {
    pub(crate) word: atomic::AtomicU32,
}

impl Futex {
    /// Sleeps if the word holds `value`. May return for no reason.
    pub(crate) fn wait(&self, value: u32) {
        os::wait(&self.word, value);
    }

    pub(crate) fn wake(&self) {
        os::wake_one(&self.word);
    }
}

/// A cell with the interface of loom's, which needs to see where each access ends.
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub(crate) fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(self.0.get())
    }
}
