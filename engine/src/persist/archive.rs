//! Looks up actors that are not loaded, in a background job, and remembers what it finds.
//!
//! The job takes all the queries that are waiting, so those of one cell or one prefab share a read.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use cellstream_jobs::{BackgroundJob, Scheduler};
use foldhash::HashMap;

use super::Origin;
use super::dossier::Dossier;
use crate::pack::ActorId;
use crate::stream::{Miss, Owner};

/// How many findings that nobody uses are kept, so that a second visit to a place reads and allocates nothing.
const SPARE: usize = 4096;

/// [`Miss::NotYet`] stands for any query that is under way.
pub(super) type Finding = Result<Arc<Dossier>, Miss>;

#[derive(Debug)]
struct Query {
    id: ActorId,
    /// An answer counts only if the actor's entry still has this.
    ticket: u64,
    owner: Owner,
    name: String,
    origin: Origin,
}

#[derive(Debug)]
pub(super) struct Archive {
    entries: HashMap<ActorId, (u64, Finding)>,
    /// How many of them there may be before the unused ones are dropped.
    limit: usize,
    /// The actors that have been found not to exist.
    unknown: Vec<ActorId>,
    tickets: u64,
    unsent: Vec<Query>,
    /// How many queries the job has.
    sent: usize,
    queries: Sender<Vec<Query>>,
    /// The lock is never taken. It lets a world be shared between threads.
    answers: Mutex<Receiver<(Query, Finding)>>,
    job: BackgroundJob,
}

impl Archive {
    pub(super) fn new(jobs: &Scheduler) -> Self {
        let ((queries, inbox), (outbox, answers)) = (channel::<Vec<Query>>(), channel());
        let job = jobs.background_job(move |_| {
            let mut by_owner = Vec::from_iter(inbox.try_iter().flatten());
            by_owner.sort_by(|one, other| one.owner.name.cmp(&other.owner.name));
            let findings = by_owner.chunk_by(|one, other| one.owner.is(&other.owner)).flat_map(look_up);
            // The world may be gone.
            Vec::from_iter(findings)
                .into_iter()
                .zip(by_owner)
                .for_each(|(it, query)| _ = outbox.send((query, it)));
        });
        let (entries, answers) = (HashMap::default(), Mutex::new(answers));
        Self {
            entries,
            limit: SPARE,
            unknown: Vec::new(),
            tickets: 0,
            unsent: Vec::new(),
            sent: 0,
            queries,
            answers,
            job,
        }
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

    pub(super) fn ask(&mut self, id: ActorId, owner: Owner, name: &str, origin: Origin) {
        self.put(id, Err(Miss::NotYet));
        self.unsent.push(Query { id, ticket: self.tickets, owner, name: name.into(), origin });
    }

    pub(super) fn forget(&mut self, id: ActorId) {
        self.entries.remove(&id);
    }

    pub(super) fn forget_unknown(&mut self) {
        for id in self.unknown.drain(..) {
            if matches!(self.entries.get(&id), Some((_, Err(Miss::Unknown)))) {
                self.entries.remove(&id);
            }
        }
    }

    pub(super) fn forget_all(&mut self) {
        self.unknown.clear();
        self.entries.clear();
        self.unsent.clear();
    }

    pub(super) fn is_busy(&self) -> bool {
        self.sent + self.unsent.len() > 0
    }

    /// Hands the job the queries that have been made since the last call.
    pub(super) fn send(&mut self) {
        if !self.unsent.is_empty() {
            self.sent += self.unsent.len();
            self.queries.send(std::mem::take(&mut self.unsent)).expect("the job lives as long as this");
            self.job.release();
        }
    }

    /// Takes in an answer, and returns whose it is.
    ///
    /// # Panics
    /// Resumes the panic of a provider.
    pub(super) fn receive(&mut self) -> Option<ActorId> {
        while self.sent > 0 {
            let Ok((query, finding)) = self.answers.get_mut().expect("it is never locked").try_recv() else {
                if let Some(panic) = self.job.take_panic() {
                    std::panic::resume_unwind(panic);
                }
                break;
            };
            self.sent -= 1;
            match (self.entries.get_mut(&query.id).filter(|(ticket, _)| *ticket == query.ticket), finding) {
                (None, _) => {}
                (Some(_), Err(Miss::NotYet)) => self.unsent.push(query),
                (Some((_, entry)), finding) => {
                    self.unknown.extend(matches!(finding, Err(Miss::Unknown)).then_some(query.id));
                    *entry = finding;
                    return Some(query.id);
                }
            }
        }
        None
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

/// A finding for each of the queries to one owner.
fn look_up(queries: &[Query]) -> Vec<Finding> {
    let mut findings = vec![Err(Miss::Unknown); queries.len()];
    let (mut listed, mut by_prefab) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    for (at, Query { owner, name, origin, .. }) in queries.iter().enumerate() {
        match origin {
            Origin::Listed => listed.push(at),
            Origin::Spawned { prefab: None } => {
                findings[at] = Ok(Dossier::spawned(name, None, &Arc::default(), owner.nowhere()).into());
            }
            Origin::Spawned { prefab: Some(prefab) } | Origin::Child { prefab, .. } => {
                by_prefab.entry(prefab).or_default().push(at);
            }
        }
    }
    let mut record = |group: &[usize], found: Result<Vec<Option<Dossier>>, Miss>| match found {
        Ok(found) => {
            group
                .iter()
                .zip(found)
                .for_each(|(&at, it)| findings[at] = it.map(Arc::new).ok_or(Miss::Unknown));
        }
        Err(miss) => group.iter().for_each(|&at| findings[at] = Err(miss.clone())),
    };

    let (owner, mut by_place) = (&queries[0].owner, HashMap::<_, Vec<_>>::default());
    match owner.locate(&Vec::from_iter(listed.iter().map(|&at| queries[at].name.as_str()))) {
        Ok(places) => {
            let located = places.into_iter().zip(&listed).filter_map(|(place, &at)| Some((place?, at)));
            located.for_each(|(place, at)| by_place.entry(place).or_default().push(at));
        }
        Err(cause) => record(&listed, Err(Miss::Failed(cause))),
    }
    for (place, group) in by_place {
        let found = owner.read(place, |actors, settings, home| {
            let find = |&at: &usize| actors.find(ActorId::named(&queries[at].name));
            group.iter().map(|at| Some(Dossier::of(find(at)?, settings, home.clone()))).collect()
        });
        record(&group, found);
    }
    for (prefab, group) in by_prefab {
        let found = owner.read_prefab(prefab, |actors, settings| {
            let spawned = |name| Dossier::spawned(name, Some(actors), settings, owner.nowhere());
            let make = |&at: &usize| match (&queries[at].origin, queries[at].name.as_str()) {
                (Origin::Child { child, .. }, name) => {
                    spawned(name.strip_suffix(child.as_str())?.strip_suffix('/')?).child(name)
                }
                (_, name) => Some(spawned(name)),
            };
            group.iter().map(make).collect()
        });
        record(&group, found);
    }
    findings
}
