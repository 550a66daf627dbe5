//! A node as a run sees it: one cache line, so that counting it down fetches all that running it needs.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use super::Context;
use super::gate::Signal;
use crate::Priority;
use crate::frame::{Errand, Header, JobRef};
use crate::sync::UnsafeCell;
use crate::sync::atomic::{AtomicBool, AtomicU32};

#[repr(C, align(64))]
pub(super) struct Node<'env, In> {
    pub(super) header: Header,
    pub(super) action: Action<'env, In>,
    /// Where its edges are in the graph's list.
    pub(super) edges: Range<u32>,
    /// Its index in the outline.
    pub(super) declared: u32,
    pub(super) parents: u32,
    pub(super) parents_left: AtomicU32,
    /// Whether a parent has panicked or been skipped in this run.
    pub(super) skipped: AtomicBool,
    pub(super) priority: Priority,
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Node<'_, ()>>() == 64);

impl<In> Node<'_, In> {
    /// Starts fetching the node for writing, from whichever core last counted it down.
    #[inline]
    pub(super) fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is a hint, which changes no memory and cannot fault.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) self, options(nostack, readonly, preserves_flags));
        }
    }

    /// # Safety
    /// The node must be ready in a run that is under way and will count it, and have no other `JobRef`.
    #[inline]
    pub(super) unsafe fn job(&self) -> JobRef {
        // SAFETY: closures are `Send` and the input is `Sync`. A run waits for the jobs that it counts.
        unsafe { JobRef::new(NonNull::from(self)) }
    }
}

pub(super) type Work<'env, In> = UnsafeCell<Box<dyn FnMut(Context<'_, In>) + Send + 'env>>;

pub(super) enum Action<'env, In> {
    Call(Work<'env, In>),
    Pinned(Box<Pinned<'env, In>>),
    Await(Arc<Signal>),
}

/// A call on a named thread. Its cells belong to whoever has the node's job, or the errand.
pub(super) struct Pinned<'env, In> {
    pub(super) work: Work<'env, In>,
    /// Which of the current scheduler's threads it is for.
    pub(super) mailbox: usize,
    pub(super) errand: UnsafeCell<MaybeUninit<Errand>>,
    /// Whether the call succeeded, from its end until the node is back in its run.
    pub(super) succeeded: UnsafeCell<Option<bool>>,
}

impl<In> Action<'_, In> {
    pub(super) fn pinned(self) -> Self {
        let Self::Call(work) = self else { return self };
        let (errand, succeeded) = (UnsafeCell::new(MaybeUninit::uninit()), UnsafeCell::new(None));
        Self::Pinned(Box::new(Pinned { work, mailbox: 0, errand, succeeded }))
    }
}

/// The position of a successor, and whether this is the only edge to it. Knowing that here saves
/// reading a cache line that the count is about to fetch for writing.
#[derive(Clone, Copy)]
pub(super) struct Edge(u32);

impl Edge {
    pub(super) fn new(successor: usize, only: bool) -> Self {
        Self(narrow(successor * 2 + usize::from(only)))
    }

    #[inline]
    pub(super) fn successor(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(super) fn is_only(self) -> bool {
        self.0 % 2 == 1
    }
}

pub(super) fn narrow(count: usize) -> u32 {
    u32::try_from(count).expect("a graph holds at most 2^31 nodes and 2^32 edges")
}
