//! Many queries at once, as jobs.

use arrayvec::ArrayVec;
use cellstream_jobs::Scheduler;

use super::{Path, Request, Searcher};
use crate::nav::Mesh;

/// The most jobs in a batch.
const MAX_LANES: usize = 64;
/// For each thread, so that one slow query leaves the others something to take.
const LANES: usize = 4;

/// The memory for batches of queries. Once it has grown to suit them, a batch allocates nothing.
#[derive(Debug, Default)]
pub struct Searchers(Vec<Searcher>);

impl Searchers {
    /// Answers each request into the path at its position.
    ///
    /// # Panics
    /// If there are not as many paths as requests.
    pub fn find(&mut self, jobs: &Scheduler, mesh: &Mesh, requests: &[Request<'_>], paths: &mut [Path]) {
        assert_eq!(requests.len(), paths.len(), "each request needs a path");
        self.for_each(jobs, paths, |searcher, nth, path| _ = searcher.find(mesh, &requests[nth], path));
    }

    /// Runs any queries: `work` gets a searcher, and each item with its position.
    pub fn for_each<T: Send>(
        &mut self,
        jobs: &Scheduler,
        items: &mut [T],
        work: impl Fn(&mut Searcher, usize, &mut T) + Sync,
    ) {
        let lanes = (LANES * (jobs.workers() + 1)).min(MAX_LANES);
        self.0.resize_with(lanes.max(self.0.len()), Searcher::default);
        let each = items.len().div_ceil(lanes).max(1);
        let mut shares =
            ArrayVec::<_, MAX_LANES>::from_iter(self.0.iter_mut().zip(items.chunks_mut(each).enumerate()));
        jobs.for_each_mut(&mut shares, |(searcher, (lane, items))| {
            (*lane * each..).zip(items.iter_mut()).for_each(|(nth, item)| work(searcher, nth, item));
        });
    }
}
