//! What has been found out about actors that are not loaded, and what has been asked.

use std::sync::Arc;

use cellstream_jobs::Scheduler;
use foldhash::HashMap;

use super::clerk::{Clerk, Finding, Query};
use super::dossier::Dossier;
use super::{Origin, Role};
use crate::pack::ActorId;
use crate::stream::{Miss, Owner};

/// How many findings that nobody uses are kept, so that a second visit to a place reads and allocates nothing.
const SPARE: usize = 4096;

/// Each has a clerk of its own, so that a batch of writes holds up nobody.
#[derive(Clone, Copy, Debug)]
pub(super) enum Errand {
    /// A rover or a recall waits for it.
    Fetch,
    /// It only completes a record.
    Check,
}

#[derive(Debug)]
pub(super) struct Archive {
    /// Each with its ticket.
    entries: HashMap<ActorId, (u64, Finding)>,
    /// How many of them there may be before the unused ones are dropped.
    limit: usize,
    /// The actors that have been found not to exist.
    unknown: Vec<ActorId>,
    tickets: u64,
    /// By errand.
    clerks: [Clerk; 2],
}

impl Archive {
    pub(super) fn new(jobs: &Scheduler) -> Self {
        let clerks = [(); 2].map(|()| Clerk::new(jobs));
        Self { entries: HashMap::default(), limit: SPARE, unknown: Vec::new(), tickets: 0, clerks }
    }

    pub(super) fn get(&self, id: ActorId) -> Option<&Finding> {
        self.entries.get(&id).map(|(_, finding)| finding)
    }

    pub(super) fn found(&self, id: ActorId) -> Option<&Arc<Dossier>> {
        self.get(id)?.as_ref().ok()
    }

    /// In place of any finding or query.
    pub(super) fn put(&mut self, id: ActorId, finding: Finding) {
        self.tickets += 1;
        self.entries.insert(id, (self.tickets, finding));
    }

    pub(super) fn ask(
        &mut self,
        errand: Errand,
        id: ActorId,
        (owner, name): (Owner, &str),
        (origin, role): (Origin, Option<Role>),
    ) {
        self.put(id, Err(Miss::NotYet));
        let query = Query { id, ticket: self.tickets, owner, name: name.into(), origin, role };
        self.clerks[errand as usize].unsent.push(query);
    }

    pub(super) fn forget(&mut self, id: ActorId) {
        self.entries.remove(&id);
    }

    /// Takes one of the actors that have been found not to exist.
    pub(super) fn next_unknown(&mut self) -> Option<ActorId> {
        std::iter::from_fn(|| self.unknown.pop())
            .find(|id| matches!(self.entries.get(id), Some((_, Err(Miss::Unknown)))))
    }

    pub(super) fn forget_all(&mut self) {
        self.unknown.clear();
        self.entries.clear();
        self.clerks.iter_mut().for_each(|clerk| clerk.unsent.clear());
    }

    pub(super) fn is_busy(&self) -> bool {
        self.clerks.iter().any(Clerk::is_busy)
    }

    /// Whether it has more than it keeps to spare.
    pub(super) fn is_crowded(&self) -> bool {
        self.entries.len() > SPARE
    }

    pub(super) fn send(&mut self) {
        self.clerks.iter_mut().for_each(Clerk::send);
    }

    /// Takes in an answer, and returns whose it is.
    pub(super) fn receive(&mut self, errand: Errand) -> Option<ActorId> {
        let clerk = &mut self.clerks[errand as usize];
        loop {
            let (query, finding) = clerk.receive()?;
            match (self.entries.get_mut(&query.id).filter(|(ticket, _)| *ticket == query.ticket), finding) {
                (None, _) => {}
                (Some(_), Err(Miss::NotYet)) => clerk.unsent.push(query),
                (Some((_, entry)), finding) => {
                    self.unknown.extend(matches!(finding, Err(Miss::Unknown)).then_some(query.id));
                    *entry = finding;
                    return Some(query.id);
                }
            }
        }
    }

    /// Drops the findings that are not in use, if there are many.
    pub(super) fn tidy(&mut self, is_in_use: impl Fn(ActorId) -> bool) {
        if self.entries.len() > self.limit {
            self.entries.retain(|&id, (_, finding)| matches!(finding, Err(Miss::NotYet)) || is_in_use(id));
            self.unknown.retain(|id| self.entries.contains_key(id));
            self.limit = 2 * self.entries.len() + SPARE;
        }
    }
}
