//! Jobs that only one named thread may run.
//!
//! A pinned job is suspended and posted, as an [`Errand`], to its thread's [`Mailbox`]. That thread
//! does the work in a call of its own and resumes the job, which then finishes in its region like any
//! other. A named thread therefore needs no lane there, and is never drawn into that call's other jobs.
//!
//! A waiting thread opens its mailbox only if its call has, at any depth, pinned a job to some thread.
//! So a plain loop under a lock runs no stranger's job, and two threads that wait for each other's
//! mailboxes both make progress.
//!
//! The poster cannot know where the thread sleeps, so after its fence it wakes every bed that the
//! thread could be in. Models: `a_pinned_job_wakes_a_thread_that_is_parking`,
//! `a_waiting_host_runs_what_is_pinned_to_it`.

use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use super::{Place, Pool, Suspended, Worker};
use crate::Scheduler;
use crate::inbox::{Inbox, Link};
use crate::sleep::{Beds, Published};
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::thread::{self, ThreadId};

/// The part of a suspended job that another thread must do.
#[repr(C)]
pub(crate) struct Errand {
    link: Link,
    job: Suspended,
    perform: unsafe fn(&Suspended, &Worker<'_>),
}

impl Errand {
    /// `perform` receives `job` and a worker of another call. It must not unwind.
    pub(crate) fn new(job: Suspended, perform: unsafe fn(&Suspended, &Worker<'_>)) -> Self {
        Self { link: Link::default(), job, perform }
    }
}

pub(crate) struct Mailbox {
    name: String,
    owner: OnceLock<ThreadId>,
    errands: Inbox,
    /// Where a dedicated thread sleeps between errands.
    pub(super) bed: Beds,
}

impl Mailbox {
    /// Without an `owner`, it belongs to the thread that calls [`Pool::serve_mailbox`].
    pub(crate) fn new(name: String, owner: Option<ThreadId>) -> Self {
        let owner = owner.map_or_else(OnceLock::new, OnceLock::from);
        Self { name, owner, errands: Inbox::default(), bed: Beds::new(1) }
    }
}

impl Scheduler {
    /// Runs the jobs that are pinned to this thread, until there are none, and returns how many.
    ///
    /// A [host's thread](crate::SchedulerBuilder::host_thread) calls this once a frame, for the sake of
    /// other threads' calls. It runs its own calls' pinned jobs while it waits for them.
    pub fn run_pinned(&self) -> usize {
        std::iter::from_fn(|| self.frame().run_errand().then_some(())).count()
    }
}

impl Pool {
    /// The index of the mailbox of the thread called `name`.
    ///
    /// # Panics
    /// If there is no such thread.
    pub(crate) fn mailbox(&self, name: &str) -> usize {
        self.mailboxes.iter().position(|mailbox| mailbox.name == name).unwrap_or_else(|| {
            panic!("no thread is named `{name}`; declare it with `host_thread` or `dedicated_thread`")
        })
    }

    pub(crate) fn named_threads(&self) -> usize {
        self.mailboxes.len()
    }

    /// Takes over a mailbox that has no owner, and runs its errands until the pool stops.
    pub(crate) fn serve_mailbox(self: &Arc<Self>, index: usize) {
        let mailbox = &self.mailboxes[index];
        mailbox.owner.get_or_init(|| thread::current().id());
        while !self.is_stopping() {
            if !self.run_errand() {
                // It has no core of its own to spin on.
                self.rest(&mailbox.bed, 0, 0, || self.is_stopping() || !mailbox.errands.is_empty());
            }
        }
    }

    /// A mailbox of this thread that is not empty.
    pub(super) fn own_mail(&self) -> Option<&Mailbox> {
        let is_ours = |mailbox: &Mailbox| mailbox.owner.get() == Some(&thread::current().id());
        self.mailboxes.iter().find(|mailbox| !mailbox.errands.is_empty() && is_ours(mailbox))
    }

    /// Runs one errand of this thread's, and returns whether there was one.
    #[cold]
    pub(super) fn run_errand(self: &Arc<Self>) -> bool {
        let Some(link) = self.own_mail().and_then(|mailbox| mailbox.errands.pop()) else { return false };
        // SAFETY: `post` gave the errand up, and it leaves the inbox once.
        let Errand { job, perform, .. } = unsafe { link.cast::<Errand>().read() };
        // SAFETY: `perform` came with this job, whose call lasts until we resume it.
        Place::Outside.during(|| self.call(|worker| unsafe { perform(&job, worker) }));
        job.resume();
        true
    }
}

impl Worker<'_> {
    /// Hands `errand` to the thread of a mailbox. Never allocates and never blocks.
    ///
    /// # Safety
    /// `errand` must hold a job of this call. It is moved out later, so until that job is resumed it
    /// must stay where it is, untouched, and it must never be dropped there.
    pub(crate) unsafe fn post(&self, mailbox: usize, errand: NonNull<Errand>) {
        // Relaxed: the flag publishes nothing, and the fences of `Beds` keep it from being missed.
        self.region.lineage().for_each(|region| region.has_pinned.store(true, Relaxed));
        let mailbox = &self.pool.mailboxes[mailbox];
        // SAFETY: an errand starts with a link, and the caller keeps it valid.
        unsafe { mailbox.errands.push(errand.cast()) };
        let published = Published::fence();
        mailbox.bed.wake_all(published);
        self.pool.regions().for_each(|region| region.waiters.wake_all(published));
    }

    /// Whether this thread, while it waits in this call, runs what is pinned to it.
    #[inline]
    pub(super) fn takes_errands(&self) -> bool {
        // Relaxed: as in `post`.
        self.region.has_pinned.load(Relaxed)
    }
}
