//! Makes the groups of one version of an unpacked world, in background jobs.
//!
//! The frame's thread only reads `OnceLock`s and pushes to a queue, so it never waits for a job.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use cellstream::Cause;
use cellstream::pack::GroupId;
use cellstream::pack::write::SegmentWriter;
use crossbeam_queue::ArrayQueue;
use foldhash::HashMap;

use super::spool::{Spool, Spooled};
use crate::BuildError;
use crate::package::Plan;
use crate::store::{Inputs, Key, out_of_scratch};

/// The most groups that wait for a job. A short queue soon follows a change in what is urgent.
const QUEUE: usize = 16;

#[derive(Debug)]
pub(super) struct Group {
    pub key: Key,
    pub needs: Vec<GroupId>,
    pub estimate: usize,
    /// Versions in which it has the same key share this.
    pub spooled: Arc<OnceLock<Spooled>>,
    /// The hash of its key and of those of all that it needs.
    pub deep_key: Key,
    /// How the making of it, and of all that it needs, has ended. Versions in which it has the same deep key
    /// share this, unless it has failed by then.
    pub outcome: Arc<OnceLock<Result<(), Cause>>>,
    /// Relaxed: it guards no data, and only keeps the group from being queued twice.
    is_queued: AtomicBool,
}

impl Group {
    pub(super) fn has_failed(&self) -> bool {
        self.outcome.get().is_some_and(Result::is_err)
    }
}

#[derive(Debug)]
pub(super) struct Maker {
    pub plan: Plan,
    pub groups: Vec<Group>,
    pub spool: Arc<Spool>,
    queue: ArrayQueue<GroupId>,
}

impl Maker {
    /// Takes over what an `earlier` version has made. `keys` is by group.
    pub(super) fn new(plan: Plan, keys: Vec<Key>, spool: Arc<Spool>, earlier: &[Group]) -> Self {
        let made: HashMap<_, _> = earlier.iter().map(|group| (&group.key, group)).collect();
        let mut groups = Vec::<Group>::with_capacity(keys.len());
        for (id, key) in plan.groups().zip(keys) {
            let (needs, twin) = (plan.needs(id), made.get(&key));
            let mut below = Vec::from_iter(needs.iter().map(|need| groups[need.index()].deep_key));
            below.sort_unstable();
            let deep_key = Inputs::of("deep key", 1).value(key).list(&below).key();
            let spooled = twin.map_or_else(Arc::default, |twin| twin.spooled.clone());
            let twin = twin.filter(|twin| twin.deep_key == deep_key && !twin.has_failed());
            let outcome = twin.map_or_else(Arc::default, |twin| twin.outcome.clone());
            let estimate = plan.weight(id) as usize;
            groups.push(Group { key, deep_key, needs, estimate, spooled, outcome, is_queued: false.into() });
        }
        Self { plan, groups, spool, queue: ArrayQueue::new(QUEUE) }
    }

    /// Returns whether the queue has it.
    pub(super) fn enqueue(&self, group: GroupId) -> bool {
        let is_queued = &self.groups[group.index()].is_queued;
        let has_it = is_queued.load(Relaxed) || self.queue.push(group).is_ok();
        is_queued.store(has_it, Relaxed);
        has_it
    }

    /// One turn of a job. It ends after a builder has run, so that loads are decoded in between.
    pub(super) fn work(&self) {
        for group in std::iter::from_fn(|| self.queue.pop()).take(QUEUE) {
            self.unmade(group).into_iter().for_each(|group| self.finish(group));
            if !self.plan.tasks(group).is_empty() {
                break;
            }
        }
    }

    /// `group` and all that it needs, but for what has an outcome. Each comes after what it needs.
    fn unmade(&self, group: GroupId) -> BTreeSet<GroupId> {
        let (mut found, mut open) = (BTreeSet::new(), vec![group]);
        while let Some(id) = open.pop() {
            let group = &self.groups[id.index()];
            if group.outcome.get().is_none() && found.insert(id) {
                open.extend(&group.needs);
            }
        }
        found
    }

    fn finish(&self, id: GroupId) {
        let group = &self.groups[id.index()];
        group.outcome.get_or_init(|| {
            group.needs.iter().try_for_each(|need| self.groups[need.index()].outcome.wait().clone())?;
            // A panic would otherwise leave the group pending for ever.
            let made = catch_unwind(AssertUnwindSafe(|| self.make(id)));
            made.unwrap_or_else(|_| Err("a builder panicked".into())).map_err(|it| Cause::Provider(it.into()))
        });
    }

    fn make(&self, id: GroupId) -> Result<(), BuildError> {
        let spooled = &self.groups[id.index()].spooled;
        if spooled.get().is_none() {
            let mut segment = SegmentWriter::default();
            self.plan.push(id, &mut segment)?;
            let placed = self.spool.append(&segment).map_err(out_of_scratch)?;
            spooled.get_or_init(|| placed);
        }
        Ok(())
    }
}
