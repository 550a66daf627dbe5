//! The order in which waiting jobs start.

/// Which of several waiting jobs starts first. A job that has started is never interrupted.
///
/// It ranks the jobs of one scope or one run of a graph, and background jobs among themselves.
/// Frame work needs no rank against background work, since they share no thread.
///
/// ```
/// use cellstream_jobs::{Priority, Scheduler};
///
/// let jobs = Scheduler::builder().workers(0).build()?;
/// let order = std::sync::Mutex::new(Vec::new());
/// jobs.scope(|scope| {
///     scope.spawn_with(Priority::High, |_| order.lock().unwrap().push("input"));
///     scope.spawn_with(Priority::Low, |_| order.lock().unwrap().push("statistics"));
///     scope.spawn(|_| order.lock().unwrap().push("physics"));
/// });
/// assert_eq!(*order.lock().unwrap(), ["input", "physics", "statistics"]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// After the others.
    Low,
    /// What a job has unless it says otherwise.
    #[default]
    Normal,
    /// Before the others.
    High,
}

impl Priority {
    /// In the order of their discriminants, which index queues.
    pub(crate) const ALL: [Self; 3] = [Self::Low, Self::Normal, Self::High];
}
