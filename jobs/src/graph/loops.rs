//! Nodes that cut columns into pieces and work on those in parallel.
//!
//! The cuts, and the tree in which results are merged, depend on the number of rows alone. Threads
//! only decide who does which part, so a reduction gives the same bits on any number of them.

use std::ops::Range;

use super::{Columns, GraphBuilder, NodeId, Reads, Resource};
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
        let (name, body) = (name.into(), Body { work, merge: |(), ()| () });
        self.node_with(name.clone(), (columns, shared), move |context, (columns, shared)| {
            let whole = Uncut::whole(&name, context.input, C::rows(&columns));
            body.halve::<In, C, S, ()>(context.worker, whole, columns, shared);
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
        let (name, body, access) = (name.into(), Body { work, merge }, (columns, shared, into.write()));
        self.node_with(name.clone(), access, move |context, (columns, shared, result)| {
            let whole = Uncut::whole(&name, context.input, C::rows(&columns));
            *result = body.halve::<In, C, S, R>(context.worker, whole, columns, shared);
        })
    }
}

/// A piece that may still have to be cut.
struct Uncut<'run, In> {
    piece: Piece<'run, In>,
    longest: usize,
}

impl<'run, In> Uncut<'run, In> {
    /// All the rows of the loop called `name`, if its columns agree on how many there are.
    fn whole(name: &str, input: &'run In, rows: Option<usize>) -> Self {
        let Some(rows) = rows else {
            panic!("the columns of `{name}` differ in length; pass the odd one as shared")
        };
        Self { piece: Piece { input, rows: 0..rows }, longest: rows.div_ceil(PIECES) }
    }
}

struct Body<Work, Merge> {
    work: Work,
    merge: Merge,
}

impl<Work: Sync, Merge: Sync> Body<Work, Merge> {
    fn halve<'a, In: Sync, C: Columns, S: Reads, R: Send>(
        &self,
        worker: &Worker<'_>,
        Uncut { piece: Piece { input, rows }, longest }: Uncut<'a, In>,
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
            let (uncut, shared) = (Uncut { piece: Piece { input, rows }, longest }, S::copy(&shared));
            move |worker: &Worker<'_>| self.halve::<In, C, S, R>(worker, uncut, columns, shared)
        };
        let (middle, (lower, upper)) = (rows.start + rows.len() / 2, C::split(columns, rows.len() / 2));
        let (lower, upper) = worker.join(half(rows.start..middle, lower), half(middle..rows.end, upper));
        (self.merge)(lower, upper)
    }
}
