//! A value that one thread replaces now and then, while any others read it without a lock.
//!
//! Readers reach the current version through one atomic pointer, inside a `crossbeam-epoch` pin. That
//! pointer owns one count of the version's `Arc`, and gives it up only when every pin that could have seen
//! it has ended. The publisher owns the other count, so it can tell when that has happened, and it is the
//! publisher that drops an old version: a reader with a deadline never frees a large table. Only
//! versions that are still retired when the publisher goes are left to whichever thread collects next.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_epoch::{self as epoch, Atomic, Owned};

#[cfg(crossbeam_loom)]
use loom::sync::Arc as Version;
#[cfg(not(crossbeam_loom))]
use std::sync::Arc as Version;

/// Never null.
struct Latest<T>(Atomic<Version<T>>);

impl<T> Drop for Latest<T> {
    fn drop(&mut self) {
        // SAFETY: readers borrow a subscriber, and none is left. Only replaced pointers are deferred.
        // Relaxed: dropping the last `Arc` has ordered every store before this.
        drop(unsafe { self.0.load(Relaxed, epoch::unprotected()).into_owned() });
    }
}

/// Owns a value that [`Subscriber`]s read from other threads. It dereferences to the current version.
///
/// Publishing allocates, so it suits a table that is changed in place through atomics and replaced only to
/// grow.
///
/// ```
/// use cellstream_jobs::memory::Publisher;
///
/// let mut tiles = Publisher::new(vec![1, 2]);
/// let subscriber = tiles.subscriber();
/// let reader = std::thread::spawn(move || subscriber.read(|tiles| tiles.len()));
///
/// tiles.publish(vec![1, 2, 3]);
/// assert!(matches!(reader.join().unwrap(), 2 | 3));
/// ```
pub struct Publisher<T> {
    current: Version<T>,
    latest: Arc<Latest<T>>,
    /// Replaced versions that a reader may still be in.
    retired: Vec<Version<T>>,
}

impl<T: Send + Sync + 'static> Publisher<T> {
    /// Publishes the first version.
    pub fn new(value: T) -> Self {
        // The collector is made on first use, under a lock that no reader should meet.
        epoch::default_collector();
        let current = Version::new(value);
        Self { latest: Arc::new(Latest(Atomic::new(current.clone()))), current, retired: Vec::new() }
    }

    /// A way to read from other threads. It may outlive the publisher, and then keeps the last version.
    pub fn subscriber(&self) -> Subscriber<T> {
        Subscriber(self.latest.clone())
    }

    /// Replaces the value. The old one is dropped at once if no thread is reading, or else by a later
    /// [`Self::reclaim`].
    pub fn publish(&mut self, value: T) {
        self.retired.push(std::mem::replace(&mut self.current, Version::new(value)));
        let guard = epoch::pin();
        // Release publishes the box and the version in it. Model: `a_version_is_whole_while_it_is_read`, which
        // passes without it too: loom does not watch the box, and pinning has just fenced the version.
        let old = self.latest.0.swap(Owned::new(self.current.clone()), Release, &guard);
        // SAFETY: the swap has made it unreachable to later pins, and any thread may drop it.
        // Model: `a_version_is_whole_while_it_is_read`.
        unsafe { guard.defer_destroy(old) };
        drop(guard);
        // A flush advances the epoch by one, and what is deferred runs two epochs later.
        self.reclaim();
        self.reclaim();
    }

    /// Drops the old versions that no reader can be in any more, and returns whether any is left.
    /// With none to wait for it does nothing, so it can be called every frame.
    pub fn reclaim(&mut self) -> bool {
        if !self.retired.is_empty() {
            epoch::pin().flush();
            self.retired.retain(|version| Version::strong_count(version) > 1);
        }
        !self.retired.is_empty()
    }
}

impl<T> Deref for Publisher<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.current
    }
}

/// Reads what a [`Publisher`] last published, from any thread.
pub struct Subscriber<T>(Arc<Latest<T>>);

impl<T> Subscriber<T> {
    /// Calls `read` with the current version. It never waits, and allocates only to register a thread that
    /// is new to `crossbeam-epoch`. No old version anywhere is dropped until it returns, so keep it short.
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        let guard = epoch::pin();
        // Acquire pairs with the Release in `publish`. Model: `a_version_is_whole_while_it_is_read`.
        let version = self.0.0.load(Acquire, &guard);
        // SAFETY: the pointer is never null, and the guard puts off its destruction.
        // Model: `a_version_is_whole_while_it_is_read`.
        read(unsafe { version.deref() })
    }
}

impl<T> Clone for Subscriber<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Publisher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher").field("retired", &self.retired.len()).finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Subscriber<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscriber").finish_non_exhaustive()
    }
}
