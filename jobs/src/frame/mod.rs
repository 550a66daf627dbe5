//! Frame work: jobs that borrow from a caller, who helps with them until they are done.
//!
//! Each call on the scheduler opens a [`Region`](region::Region) of the [`Pool`], with a deque for
//! every thread. A [`Worker`] is one thread's view of one region. `join`, `loops`, `scope` and the
//! graphs are built on two of its operations: push a [`JobRef`], and help until a [`Latch`] opens.
//! `credit` counts the jobs of a whole call, and `pinned` sends some of them to named threads.

mod credit;
mod job;
mod join;
mod latch;
mod loops;
mod pinned;
mod place;
mod pool;
mod region;
mod scope;
mod suspended;
mod worker;

pub(crate) use job::{Header, JobRef};
use latch::Latch;
pub(crate) use pinned::{Errand, Mailbox};
pub(crate) use place::Place;
pub(crate) use pool::Pool;
pub use scope::Scope;
pub(crate) use suspended::Suspended;
pub use worker::Worker;
