//! Values in reusable slots, named by generational handles.
//!
//! A slot's generation goes up when it is filled and again when it is emptied, so it is odd exactly while
//! the slot holds a value. A handle carries the odd generation that it was made with. A slot whose
//! generation wraps is retired for good, so no generation is ever given out twice.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::{fmt, ptr};

use super::{Tag, Usage, asan};

/// The generation of a slot that has used up all the others.
const RETIRED: u32 = 0;

fn is_filled(generation: u32) -> bool {
    generation % 2 == 1
}

/// Names a value in the [`Pool`] that gave it out. Once the value is removed, the handle misses for ever.
pub struct Handle<T> {
    slot: u32,
    generation: NonZero<u32>,
    of: PhantomData<fn() -> T>,
}

/// Values of one type, with constant-time insertion, removal and look-up.
///
/// It calls the global allocator only to hold more values than it ever has, or than its capacity.
///
/// ```
/// use cellstream_jobs::memory::{Pool, Tag};
///
/// let mut voices = Pool::with_capacity(Tag::new("voices"), 64);
/// let gull = voices.insert("gull");
/// assert_eq!(voices.remove(gull), Some("gull"));
///
/// let bell = voices.insert("bell");
/// assert_eq!((voices.get(gull), voices.get(bell)), (None, Some(&"bell")));
/// ```
pub struct Pool<T> {
    /// By slot. Initialised where the generation is odd, and poisoned elsewhere.
    values: Vec<MaybeUninit<T>>,
    /// By slot.
    generations: Vec<u32>,
    vacant: Vec<u32>,
    len: usize,
    peak: usize,
    tag: Tag,
}

impl<T> Pool<T> {
    /// A pool that holds `capacity` values before it grows.
    pub fn with_capacity(tag: Tag, capacity: usize) -> Self {
        Self {
            values: Vec::with_capacity(capacity),
            generations: Vec::with_capacity(capacity),
            vacant: Vec::with_capacity(capacity),
            len: 0,
            peak: 0,
            tag,
        }
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a value.
    ///
    /// # Panics
    /// If that takes more than 2³² slots.
    pub fn insert(&mut self, value: T) -> Handle<T> {
        let slot = self.vacant.pop().unwrap_or_else(|| self.add_slot());
        let at = slot as usize;
        // SAFETY: the slot is in `values`.
        unsafe { asan::unpoison(self.place(at)) };
        self.values[at].write(value);
        self.generations[at] += 1;
        self.len += 1;
        self.peak = self.peak.max(self.len);
        self.handle(at).expect("the slot has just been filled")
    }

    /// Takes a value out, unless it is gone already.
    pub fn remove(&mut self, handle: Handle<T>) -> Option<T> {
        let at = self.find(handle)?;
        self.generations[at] = self.generations[at].wrapping_add(1);
        self.vacant.extend((self.generations[at] != RETIRED).then_some(handle.slot));
        self.len -= 1;
        // SAFETY: `find` saw the slot filled, and its new generation keeps anything from reading it again.
        let value = unsafe { self.values[at].assume_init_read() };
        // SAFETY: the slot is in `values`.
        unsafe { asan::poison(self.place(at)) };
        Some(value)
    }

    /// A value, unless it has been removed.
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        // SAFETY: `find` gives only filled slots.
        self.find(handle).map(|at| unsafe { self.values[at].assume_init_ref() })
    }

    /// A value, unless it has been removed.
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        // SAFETY: `find` gives only filled slots.
        self.find(handle).map(|at| unsafe { self.values[at].assume_init_mut() })
    }

    /// Every value with its handle, in the order of their slots. It takes time for vacant slots too.
    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        (0..self.values.len()).filter_map(|at| self.handle(at).and_then(|it| Some((it, self.get(it)?))))
    }

    /// Every value, in the same order.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let slots = self.values.iter_mut().zip(&self.generations);
        // SAFETY: a slot whose generation is odd is initialised.
        slots
            .filter(|&(_, &generation)| is_filled(generation))
            .map(|(value, _)| unsafe { value.assume_init_mut() })
    }

    /// Its use. What is fragmented is the empty slots before the last value.
    pub fn usage(&self) -> Usage {
        let spanned = self.generations.iter().copied().rposition(is_filled).map_or(0, |last| last + 1);
        let [used, peak, fragmented] = [self.len, self.peak, spanned - self.len].map(|n| n * size_of::<T>());
        Usage { tag: self.tag, used, peak, fragmented }
    }

    /// Checks every slot, for tests.
    ///
    /// # Panics
    /// If the counts, the vacant list or the poison disagree with the generations.
    pub fn validate(&self) {
        assert_eq!(self.values.len(), self.generations.len(), "a slot lacks a value or a generation");
        assert_eq!(self.iter().count(), self.len, "the values and their count disagree");
        assert!(self.len <= self.peak && self.peak <= self.values.len(), "the peak is impossible");

        let mut listed = self.vacant.clone();
        listed.sort_unstable();
        let reusable = |&(_, &generation): &(u32, &u32)| !is_filled(generation) && generation != RETIRED;
        let vacant = (0..).zip(&self.generations).filter(reusable).map(|(slot, _)| slot);
        assert!(vacant.eq(listed), "a vacant slot is lost, or one is listed wrongly");

        let exact = asan::ACTIVE && size_of::<T>() > 0 && size_of::<T>().is_multiple_of(asan::GRAIN);
        for (at, &generation) in self.generations.iter().enumerate().filter(|_| exact) {
            // SAFETY: the slot is in `values`, and not empty.
            let poisoned = unsafe { asan::is_poisoned(self.place(at).cast()) };
            assert_eq!(poisoned, !is_filled(generation), "slot {at} has the wrong poison");
        }
    }

    fn find(&self, handle: Handle<T>) -> Option<usize> {
        let at = handle.slot as usize;
        (self.generations.get(at) == Some(&handle.generation.get())).then_some(at)
    }

    fn handle(&self, at: usize) -> Option<Handle<T>> {
        let generation = NonZero::new(self.generations[at]).filter(|it| is_filled(it.get()))?;
        Some(Handle { slot: at as u32, generation, of: PhantomData })
    }

    fn place(&self, at: usize) -> *const [MaybeUninit<T>] {
        ptr::from_ref(&self.values[at..=at])
    }

    fn add_slot(&mut self) -> u32 {
        let slot = u32::try_from(self.values.len()).expect("a pool has at most 2^32 slots");
        if self.values.len() == self.values.capacity() {
            self.grow();
        }
        self.values.push(MaybeUninit::uninit());
        self.generations.push(0);
        slot
    }

    #[cold]
    fn grow(&mut self) {
        // Growing copies every slot. None is vacant, but some may be retired.
        // SAFETY: these are the pool's own slots.
        unsafe { asan::unpoison(self.values.as_slice()) };
        self.values.reserve(1);
        for at in (0..self.values.len()).filter(|&at| self.generations[at] == RETIRED) {
            // SAFETY: the slot is in `values`.
            unsafe { asan::poison(self.place(at)) };
        }
        // So that no removal allocates.
        self.vacant.reserve(self.values.capacity());
    }
}

impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        // SAFETY: these are the pool's own slots.
        unsafe { asan::unpoison(self.values.as_slice()) };
        for (value, &generation) in self.values.iter_mut().zip(&self.generations) {
            if is_filled(generation) {
                // SAFETY: the slot is filled, and nothing reads it after this.
                unsafe { value.assume_init_drop() };
            }
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

// Deriving these would ask the same of `T`.

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.slot, self.generation).cmp(&(other.slot, other.generation))
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.slot, self.generation).hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_whose_generation_wraps_is_never_used_again() {
        let mut pool = Pool::with_capacity(Tag::UNTAGGED, 1);
        let mut stale = vec![pool.insert(0_u64)];
        pool.remove(stale[0]);
        pool.generations[0] = u32::MAX - 3;
        for value in 1..6 {
            let fresh = pool.insert(value);
            assert_eq!(fresh.slot, u32::from(value > 2));
            assert!(stale.iter().all(|&handle| pool.get(handle).is_none()));
            assert_eq!(pool.remove(fresh), Some(value));
            stale.push(fresh);
            pool.validate();
        }
    }
}
