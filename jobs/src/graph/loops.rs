//! Nodes that cut columns into pieces and work on those in parallel.
//!
//! The cuts, and the tree in which results are merged, depend on the number of rows alone. Threads
//! only decide who does which part, so a reduction gives the same bits on any number of them.

use std::ops::Range;

use super::{Columns, Context, GraphBuilder, NodeId, Reads, Resource};
use crate::Worker;

/// Columns are cut into at most this many pieces. It fixes the rounding of every reduction.
const PIECES: usize = 256;

/// What one call of a loop's closure works on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Piece<'run, In> {
    /// What was passed to [`Graph::run`](crate::Graph::run).
    pub input: &'run In,
    /// Where its slices lie in the whole columns.
    pub rows: Range<usize>,
}

impl<'env, In: Sync> GraphBuilder<'env, In> {
    /// Adds a node that calls `work`, in parallel, on matching pieces of `columns` and all of `shared`.
    /// Its edges follow as in [`node_with`](Self::node_with).
    ///
    /// The node panics if the columns differ in length. Empty columns make one empty piece.
    pub fn for_each<C: Columns, S: Reads>(
        &mut self,
        name: impl Into<String>,
        columns: C,
        shared: S,
        work: impl for<'a> Fn(Piece<'a, In>, C::Refs<'a>, S::Refs<'a>) + Send + Sync + 'env,
    ) -> NodeId {
        let body = Body { name: name.into(), work, merge: |(), ()| () };
        self.node_with(body.name.clone(), (columns, shared), move |context, (columns, shared)| {
            body.run::<In, C, S, ()>(&context, columns, shared);
        })
    }

    /// Like [`for_each`](Self::for_each), but it merges the results of neighbouring pieces, the earlier
    /// one first, and stores the last merge in `into`. That has the same bits on any number of workers.
    ///
    /// ```
    /// # let jobs = cellstream_jobs::Scheduler::builder().build()?;
    /// let mut builder = cellstream_jobs::Graph::builder();
    /// let (masses, total) = (builder.resource::<[f32]>("masses"), builder.resource::<f32>("total"));
    /// builder.reduce("weigh", masses.read(), (), total, |_, masses, ()| masses.iter().sum(), |a, b| a + b);
    ///
    /// let mut weight = 0.0;
    /// builder.build()?.bind_shared(masses, &[0.5; 1000]).bind(total, &mut weight).run(&jobs, &());
    /// assert_eq!(weight, 500.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reduce<C: Columns, S: Reads, R: Send + 'static>(
        &mut self,
        name: impl Into<String>,
        columns: C,
        shared: S,
        into: Resource<R>,
        work: impl for<'a> Fn(Piece<'a, In>, C::Refs<'a>, S::Refs<'a>) -> R + Send + Sync + 'env,
        merge: impl Fn(R, R) -> R + Send + Sync + 'env,
    ) -> NodeId {
        let (body, access) = (Body { name: name.into(), work, merge }, (columns, shared, into.write()));
        self.node_with(body.name.clone(), access, move |context, (columns, shared, result)| {
            *result = body.run::<In, C, S, R>(&context, columns, shared);
        })
    }
}

struct Body<Work, Merge> {
    name: String,
    work: Work,
    merge: Merge,
}

impl<Work: Sync, Merge: Sync> Body<Work, Merge> {
    fn run<'a, In: Sync, C: Columns, S: Reads, R: Send>(
        &self,
        context: &Context<'a, In>,
        columns: C::Refs<'a>,
        shared: S::Refs<'a>,
    ) -> R
    where
        Work: Fn(Piece<'a, In>, C::Refs<'a>, S::Refs<'a>) -> R,
        Merge: Fn(R, R) -> R,
    {
        let Some(rows) = C::rows(&columns) else {
            panic!("the columns of `{}` differ in length; pass the odd one as shared", self.name)
        };
        let whole = Piece { input: context.input, rows: 0..rows };
        self.halve::<In, C, S, R>(context.worker, rows.div_ceil(PIECES), whole, columns, shared)
    }

    fn halve<'a, In: Sync, C: Columns, S: Reads, R: Send>(
        &self,
        worker: &Worker<'_>,
        longest: usize,
        Piece { input, rows }: Piece<'a, In>,
        columns: C::Refs<'a>,
        shared: S::Refs<'a>,
    ) -> R
    where
        Work: Fn(Piece<'a, In>, C::Refs<'a>, S::Refs<'a>) -> R,
        Merge: Fn(R, R) -> R,
    {
        if rows.len() <= longest {
            return (self.work)(Piece { input, rows }, columns, shared);
        }
        let half = |rows, columns| {
            let (piece, shared) = (Piece { input, rows }, S::copy(&shared));
            move |worker: &Worker<'_>| self.halve::<In, C, S, R>(worker, longest, piece, columns, shared)
        };
        let (middle, (lower, upper)) = (rows.start + rows.len() / 2, C::split(columns, rows.len() / 2));
        let (lower, upper) = worker.join(half(rows.start..middle, lower), half(middle..rows.end, upper));
        (self.merge)(lower, upper)
    }
}
