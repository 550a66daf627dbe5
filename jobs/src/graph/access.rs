//! What a node declares that it uses, and the references that it gets in return.
//!
//! The references are sound for three reasons. A node claims no resource twice unless it only reads it
//! (`builder`). Of two nodes whose claims conflict, one comes after the other (`outline`). And a run
//! starts only when every claim is covered by a borrow that outlasts it (`bindings`).
//! Model: `a_writer_waits_for_every_reader`.

use super::resource::{Claim, Mode, Read, Slot, Write};

mod sealed {
    pub trait Sealed {}
}

/// The data that a node uses: a [`Read`], a [`Write`], or a tuple of up to eight of these or of tuples.
///
/// A node cannot change what it only reads:
/// ```compile_fail,E0594
/// let mut builder = cellstream_jobs::Graph::<()>::builder();
/// let score = builder.resource::<u32>("score");
/// builder.node_with("cheat", score.read(), |_, score| *score += 1);
/// ```
/// Nor can it keep a reference once it has finished:
/// ```compile_fail,E0521
/// let mut kept = None;
/// let mut builder = cellstream_jobs::Graph::<()>::builder();
/// let score = builder.resource::<u32>("score");
/// builder.node_with("keep", score.write(), |_, score| kept = Some(score));
/// ```
pub trait Access: sealed::Sealed + Copy + Send + 'static {
    /// What the node receives: `&T` for a read, `&mut T` for a write, and a tuple for a tuple.
    type Refs<'a>: Send;

    #[doc(hidden)]
    fn claim(self, claims: &mut Vec<Claim>);

    /// # Safety
    /// `slots` must be those of a run in which the caller is a running node that made these claims.
    #[doc(hidden)]
    unsafe fn fetch(self, slots: &[Slot]) -> Self::Refs<'_>;
}

/// An [`Access`] that only reads, so that every piece of a loop can have all of it.
///
/// ```compile_fail,E0277
/// let mut builder = cellstream_jobs::Graph::<()>::builder();
/// let (masses, total) = (builder.resource::<[f32]>("masses"), builder.resource::<f32>("total"));
/// builder.for_each("race", masses.read(), total.write(), |_, masses, total| *total += masses[0]);
/// ```
pub trait Reads: Access {
    #[doc(hidden)]
    fn copy<'a>(refs: &Self::Refs<'a>) -> Self::Refs<'a>;
}

/// An [`Access`] to slices alone, which a loop cuts at the same places.
pub trait Columns: Access {
    /// The length of the columns, if they agree on one.
    #[doc(hidden)]
    fn rows(refs: &Self::Refs<'_>) -> Option<usize>;

    #[doc(hidden)]
    fn split<'a>(refs: Self::Refs<'a>, row: usize) -> (Self::Refs<'a>, Self::Refs<'a>);
}

impl<T: ?Sized> sealed::Sealed for Read<T> {}

impl<T: ?Sized + Sync + 'static> Access for Read<T> {
    type Refs<'a> = &'a T;

    fn claim(self, claims: &mut Vec<Claim>) {
        claims.push(self.0.claim(Mode::Read));
    }

    #[inline]
    unsafe fn fetch(self, slots: &[Slot]) -> &T {
        // SAFETY: the slot holds a borrowed `T`, and no node that writes it is running.
        unsafe { slots[self.0.index].data().as_ref() }
    }
}

impl<T: ?Sized + Sync + 'static> Reads for Read<T> {
    #[inline]
    fn copy<'a>(refs: &Self::Refs<'a>) -> Self::Refs<'a> {
        refs
    }
}

impl<T: Sync + 'static> Columns for Read<[T]> {
    fn rows(column: &Self::Refs<'_>) -> Option<usize> {
        Some(column.len())
    }

    #[inline]
    fn split<'a>(column: Self::Refs<'a>, row: usize) -> (Self::Refs<'a>, Self::Refs<'a>) {
        column.split_at(row)
    }
}

impl<T: ?Sized> sealed::Sealed for Write<T> {}

impl<T: ?Sized + Send + 'static> Access for Write<T> {
    type Refs<'a> = &'a mut T;

    fn claim(self, claims: &mut Vec<Claim>) {
        claims.push(self.0.claim(Mode::Write));
    }

    #[inline]
    unsafe fn fetch(self, slots: &[Slot]) -> Self::Refs<'_> {
        // SAFETY: the slot holds an exclusively borrowed `T`, and no other claim on it is in use.
        unsafe { slots[self.0.index].data().as_mut() }
    }
}

impl<T: Send + 'static> Columns for Write<[T]> {
    fn rows(column: &Self::Refs<'_>) -> Option<usize> {
        Some(column.len())
    }

    #[inline]
    fn split<'a>(column: Self::Refs<'a>, row: usize) -> (Self::Refs<'a>, Self::Refs<'a>) {
        column.split_at_mut(row)
    }
}

impl sealed::Sealed for () {}

impl Access for () {
    type Refs<'a> = ();

    fn claim(self, _: &mut Vec<Claim>) {}

    unsafe fn fetch(self, _: &[Slot]) {}
}

impl Reads for () {
    fn copy<'a>((): &Self::Refs<'a>) -> Self::Refs<'a> {}
}

macro_rules! tuple {
    ($($part:ident $at:tt),+) => {
        impl<$($part),+> sealed::Sealed for ($($part,)+) {}

        impl<$($part: Access),+> Access for ($($part,)+) {
            type Refs<'a> = ($($part::Refs<'a>,)+);

            fn claim(self, claims: &mut Vec<Claim>) {
                $(self.$at.claim(claims);)+
            }

            #[inline]
            unsafe fn fetch(self, slots: &[Slot]) -> Self::Refs<'_> {
                // SAFETY: the node made the claims of every part.
                unsafe { ($(self.$at.fetch(slots),)+) }
            }
        }

        impl<$($part: Reads),+> Reads for ($($part,)+) {
            #[inline]
            fn copy<'a>(refs: &Self::Refs<'a>) -> Self::Refs<'a> {
                ($($part::copy(&refs.$at),)+)
            }
        }

        impl<$($part: Columns),+> Columns for ($($part,)+) {
            fn rows(refs: &Self::Refs<'_>) -> Option<usize> {
                let lengths = [$($part::rows(&refs.$at)),+];
                lengths[0].filter(|_| lengths.iter().all(|&length| length == lengths[0]))
            }

            #[inline]
            fn split<'a>(refs: Self::Refs<'a>, row: usize) -> (Self::Refs<'a>, Self::Refs<'a>) {
                let halves = ($($part::split(refs.$at, row),)+);
                (($(halves.$at.0,)+), ($(halves.$at.1,)+))
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
