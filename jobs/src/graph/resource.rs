//! Typed names for the data that each run of a graph borrows, and the slots that hold the borrows.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Tells one builder's handles from every other's, so that a slot is only ever used at one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stamp(u64);

impl Stamp {
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // Relaxed: it publishes nothing, and a read-modify-write never repeats a value.
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Stands for a `T` that each run of one graph borrows: a column if it is a slice, or any other value.
/// [`GraphBuilder::resource`](crate::GraphBuilder::resource) makes one.
pub struct Resource<T: ?Sized> {
    pub(super) stamp: Stamp,
    pub(super) index: usize,
    /// Invariant, so that data is fetched at exactly the type that it was lent at.
    pub(super) data: PhantomData<fn(*mut T)>,
}

impl<T: ?Sized> Resource<T> {
    /// Declares that a node takes a `&T`, perhaps at the same time as other nodes.
    ///
    /// ```compile_fail,E0277
    /// let mut builder = cellstream_jobs::Graph::<()>::builder();
    /// builder.resource::<std::cell::Cell<u32>>("not Sync").read();
    /// ```
    pub fn read(self) -> Read<T>
    where
        T: Sync,
    {
        Read(self)
    }

    /// Declares that a node takes a `&mut T`.
    ///
    /// ```compile_fail,E0277
    /// let mut builder = cellstream_jobs::Graph::<()>::builder();
    /// builder.resource::<std::rc::Rc<u32>>("not Send").write();
    /// ```
    pub fn write(self) -> Write<T>
    where
        T: Send,
    {
        Write(self)
    }

    pub(super) fn claim(self, mode: Mode) -> Claim {
        Claim { stamp: self.stamp, resource: self.index, mode }
    }
}

/// Shared [`Access`](crate::Access) to a [`Resource`].
pub struct Read<T: ?Sized>(pub(super) Resource<T>);

/// Exclusive [`Access`](crate::Access) to a [`Resource`].
pub struct Write<T: ?Sized>(pub(super) Resource<T>);

/// A derive would ask these traits of `T`.
macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl<T: ?Sized> Copy for $handle<T> {}

        impl<T: ?Sized> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($handle), std::any::type_name::<T>())
            }
        }
    )*};
}

handles!(Resource, Read, Write);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Read,
    Write,
}

/// One node's use of one resource.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(super) stamp: Stamp,
    pub(super) resource: usize,
    pub(super) mode: Mode,
}

/// Where a resource's data is during a run.
#[derive(Clone, Debug)]
pub struct Slot {
    /// A pointer, which may be wide.
    address: MaybeUninit<[*mut (); 2]>,
    /// The most that the borrow allows, if there is one.
    pub(super) lent: Option<Mode>,
}

// SAFETY: a slot is only an address. `read` and `write` ask for the traits that following it needs.
unsafe impl Send for Slot {}
// SAFETY: as above.
unsafe impl Sync for Slot {}

impl Slot {
    pub(super) const EMPTY: Self = Self { address: MaybeUninit::uninit(), lent: None };

    pub(super) fn new<T: ?Sized>(data: NonNull<T>, mode: Mode) -> Self {
        const { assert!(size_of::<NonNull<T>>() <= size_of::<[*mut (); 2]>()) };
        let mut address = MaybeUninit::<[*mut (); 2]>::uninit();
        // SAFETY: the pointer fits, and is aligned like any other.
        unsafe { address.as_mut_ptr().cast::<NonNull<T>>().write(data) };
        Self { address, lent: Some(mode) }
    }

    /// # Safety
    /// The slot must have been made from a `NonNull<T>`.
    #[inline]
    pub(super) unsafe fn data<T: ?Sized>(&self) -> NonNull<T> {
        // SAFETY: by the contract.
        unsafe { self.address.as_ptr().cast::<NonNull<T>>().read() }
    }
}
