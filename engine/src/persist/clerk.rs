//! Looks up actors that are not loaded, in a background job.
//!
//! The job takes all the queries that are waiting, so those of one cell or one prefab share a read.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use cellstream_jobs::{BackgroundJob, Scheduler};
use foldhash::HashMap;

use super::dossier::Dossier;
use super::{Origin, Role};
use crate::pack::ActorId;
use crate::stream::{Miss, Owner};

/// [`Miss::NotYet`] stands for any query that is under way.
pub(super) type Finding = Result<Arc<Dossier>, Miss>;

#[derive(Debug)]
pub(super) struct Query {
    pub id: ActorId,
    /// An answer counts only if the actor's entry in the archive still has this.
    pub ticket: u64,
    pub owner: Owner,
    pub name: String,
    pub origin: Origin,
    /// If it is a character or the child of one.
    pub role: Option<Role>,
}

#[derive(Debug)]
pub(super) struct Clerk {
    pub unsent: Vec<Query>,
    /// How many queries the job has.
    sent: usize,
    queries: Sender<Vec<Query>>,
    /// The lock is never taken. It lets a world be shared between threads.
    answers: Mutex<Receiver<(Query, Finding)>>,
    job: BackgroundJob,
}

impl Clerk {
    pub(super) fn new(jobs: &Scheduler) -> Self {
        let ((queries, inbox), (outbox, answers)) = (channel::<Vec<Query>>(), channel());
        let job = jobs.background_job(move |_| {
            let mut by_owner = Vec::from_iter(inbox.try_iter().flatten());
            by_owner.sort_by(|one, other| one.owner.name.cmp(&other.owner.name));
            let findings =
                Vec::from_iter(by_owner.chunk_by(|one, other| one.owner.is(&other.owner)).flat_map(look_up));
            // The world may be gone.
            by_owner.into_iter().zip(findings).for_each(|answer| _ = outbox.send(answer));
        });
        Self { unsent: Vec::new(), sent: 0, queries, answers: Mutex::new(answers), job }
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

    /// # Panics
    /// Resumes the panic of a provider.
    pub(super) fn receive(&mut self) -> Option<(Query, Finding)> {
        if self.sent == 0 {
            return None;
        }
        if let Some(panic) = self.job.take_panic() {
            std::panic::resume_unwind(panic);
        }
        self.answers.get_mut().expect("it is never locked").try_recv().ok().inspect(|_| self.sent -= 1)
    }
}

/// A finding for each of the queries to one owner.
fn look_up(queries: &[Query]) -> Vec<Finding> {
    let mut findings = vec![Err(Miss::Unknown); queries.len()];
    let (mut listed, mut by_prefab) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    for (at, Query { owner, name, origin, role, .. }) in queries.iter().enumerate() {
        match (origin, role) {
            (_, Some(role)) => by_prefab.entry(&role.spawner.prefab).or_default().push(at),
            (Origin::Listed, _) => listed.push(at),
            (Origin::Spawned { prefab: None }, _) => {
                findings[at] = Ok(Dossier::spawned(name, None, &Arc::default(), owner.nowhere()).into());
            }
            (Origin::Spawned { prefab: Some(prefab) } | Origin::Child { prefab, .. }, _) => {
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
            let make = |&at: &usize| {
                let Query { name, origin, role, .. } = &queries[at];
                let parent = origin.borrowed().parent(name);
                let whole = match role {
                    Some(role) => Dossier::character(role, actors, settings, owner)?,
                    None => Dossier::spawned(parent.unwrap_or(name), Some(actors), settings, owner.nowhere()),
                };
                if let Origin::Child { .. } = origin { whole.child(name) } else { Some(whole) }
            };
            group.iter().map(make).collect()
        });
        record(&group, found);
    }
    findings
}
