//! What a node is given when it runs.

use super::resource::Slot;
use crate::Worker;
use crate::memory::Arena;

/// A node's view of the current run of its [`Graph`](crate::Graph).
///
/// Nothing in the arena can be kept past the run:
/// ```compile_fail,E0521
/// let mut kept: Option<&u32> = None;
/// let mut builder = cellstream_jobs::Graph::<()>::builder();
/// builder.node("keep", |cx| kept = Some(cx.arena.alloc(1)));
/// ```
#[derive(Debug)]
pub struct Context<'run, In> {
    /// What was passed to [`Graph::run`](crate::Graph::run).
    pub input: &'run In,
    /// This thread's frame arena, which is reset when the run ends. It runs no destructors.
    pub arena: &'run Arena,
    /// The thread that is running the node.
    pub worker: &'run Worker<'run>,
    pub(super) slots: &'run [Slot],
}
