//! An unbounded first-in, first-out queue that never allocates, because its items carry the links.
//!
//! Producers push on a lock-free stack, so they never wait for a consumer, whatever its priority.
//! Consumers take turns under a lock, and turn the stack over when they have used up the last one.
//! Nobody pops single items from the stack, so it has no ABA problem.
//! Links and `departing` are relaxed: the exchanges on `arrivals` and the lock order them.
//! Model: `an_inbox_hands_out_each_item_once`.

use std::ptr::{NonNull, null_mut};

use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicPtr};
use crate::sync::{Mutex, lock};

/// The part of an item that an [`Inbox`] uses. Items put it first, so that a cast finds them again.
#[derive(Default)]
pub(crate) struct Link(AtomicPtr<Link>);

#[derive(Default)]
pub(crate) struct Inbox {
    /// Items that no consumer has seen yet, newest first.
    arrivals: AtomicPtr<Link>,
    /// The next items to leave, oldest first. It is a `Link` only to be `Send`.
    departures: Mutex<Link>,
    /// Whether items are in `departures` or on their way there.
    departing: AtomicBool,
}

impl Inbox {
    /// # Safety
    /// `item` must be in no inbox, and stay valid until it has been taken.
    #[inline]
    pub(crate) unsafe fn push(&self, item: NonNull<Link>) {
        let mut newest = self.arrivals.load(Relaxed);
        loop {
            // SAFETY: the caller keeps the item valid, and no consumer can have it yet.
            unsafe { item.as_ref() }.0.store(newest, Relaxed);
            // Release publishes the item and its link.
            match self.arrivals.compare_exchange_weak(newest, item.as_ptr(), Release, Relaxed) {
                Ok(_) => return,
                Err(newer) => newest = newer,
            }
        }
    }

    /// True only if every item pushed before this call has been taken. Takes no lock.
    ///
    /// It may overlook an item pushed during the call, whose producer goes on to wake a sleeper.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        // Acquire: if a consumer emptied `arrivals`, we see that it raised `departing` first.
        self.arrivals.load(Acquire).is_null() && !self.departing.load(Relaxed)
    }

    pub(crate) fn pop(&self) -> Option<NonNull<Link>> {
        let [item] = self.pop_many();
        item
    }

    /// Takes up to `N` of the oldest items.
    pub(crate) fn pop_many<const N: usize>(&self) -> [Option<NonNull<Link>>; N] {
        if self.is_empty() {
            return [None; N];
        }
        let departures = lock(&self.departures);
        let mut oldest = departures.0.load(Relaxed);
        if oldest.is_null() {
            self.departing.store(true, Relaxed);
            // Acquire pairs with `push`, Release with `is_empty`.
            let mut newest = self.arrivals.swap(null_mut(), AcqRel);
            // SAFETY: items are valid until taken, and the lock keeps other consumers out.
            while let Some(link) = unsafe { newest.as_ref() } {
                let older = link.0.load(Relaxed);
                link.0.store(oldest, Relaxed);
                (oldest, newest) = (newest, older);
            }
        }
        let items = std::array::from_fn(|_| {
            let item = NonNull::new(oldest)?;
            // SAFETY: as above.
            oldest = unsafe { item.as_ref() }.0.load(Relaxed);
            Some(item)
        });
        departures.0.store(oldest, Relaxed);
        self.departing.store(!oldest.is_null(), Relaxed);
        items
    }
}
