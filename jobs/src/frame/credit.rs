//! Counting a call's unfinished jobs without an atomic operation for each.
//!
//! A region's latch holds its unfinished jobs plus the credit of the threads in it. A thread draws
//! credit in bulk, spends one for each job that it creates, and earns one for each that it finishes.
//! It settles before it leaves or waits, so the latch opens once every job is done, and no earlier.
//! A thread's last job leaves it in credit, so its settlement publishes all that it wrote.
//! Model: `a_scope_waits_for_the_jobs_of_its_jobs`.

use super::{Latch, Worker};

const BULK: usize = 1024;

impl Worker<'_> {
    /// Makes the call wait for one more job. The caller is the call's own thread or one of its jobs.
    #[inline]
    pub(crate) fn count_job(&self) {
        if self.credit.get() == 0 {
            self.region.unfinished.count_up(BULK);
            self.credit.set(BULK);
        }
        self.credit.update(|credit| credit - 1);
    }

    /// Undoes one `count_job`, of any thread. The call's state may be gone once this thread settles.
    #[inline]
    pub(crate) fn finish_job(&self) {
        self.credit.update(|credit| credit + 1);
    }

    /// Helps until every counted job has finished.
    pub(crate) fn finish_call(&self) {
        self.help_until(&self.region.unfinished);
    }

    pub(super) fn settle(&self) {
        let credit = self.credit.take();
        if credit > 0 {
            // SAFETY: the latch counts our credit.
            unsafe { Latch::count_down(&raw const *self.region.unfinished, credit, self) };
        }
    }
}
