//! Keeps unloaded actors at hand for the host to read.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::archive::Errand;
use super::{ActorName, Origin, Persistence};
use crate::pack::ActorId;
use crate::stream::{Miss, Streamer};

/// Names one [recall](crate::World::recall) of a world. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecallId(u64);

#[derive(Debug)]
struct Recall {
    /// Each id with its owner and name.
    actors: Vec<(ActorId, [String; 2])>,
    /// How many of them, from the first, have been looked up.
    done: usize,
}

#[derive(Debug, Default)]
pub(super) struct Recalls {
    open: BTreeMap<RecallId, Recall>,
    /// Those that the host has yet to hear of.
    untold: BTreeSet<RecallId>,
    /// The archive has forgotten one of their actors.
    pub are_stale: bool,
    /// How many times each actor is in them.
    counts: HashMap<ActorId, usize>,
    issued: u64,
}

impl Recalls {
    pub(super) fn holds(&self, id: ActorId) -> bool {
        self.counts.contains_key(&id)
    }

    pub(super) fn are_told(&self) -> bool {
        self.untold.is_empty()
    }
}

impl Persistence {
    pub(crate) fn recall<'a>(
        &mut self,
        actors: impl Iterator<Item = ActorName<'a>>,
        streamer: &Streamer,
    ) -> RecallId {
        let actors = Vec::from_iter(actors.map(|actor| {
            *self.recalls.counts.entry(actor.id()).or_default() += 1;
            self.inquire(Errand::Fetch, actor, streamer);
            (actor.id(), [actor.owner, actor.name].map(String::from))
        }));
        self.recalls.issued += 1;
        let id = RecallId(self.recalls.issued);
        self.recalls.open.insert(id, Recall { actors, done: 0 });
        self.recalls.untold.insert(id);
        id
    }

    pub(crate) fn end_recall(&mut self, id: RecallId) -> bool {
        let Some(recall) = self.recalls.open.remove(&id) else { return false };
        self.recalls.untold.remove(&id);
        for (id, _) in recall.actors {
            let left = self.recalls.counts.remove(&id).unwrap_or(1) - 1;
            self.recalls.counts.extend((left > 0).then_some((id, left)));
        }
        true
    }

    /// A recall whose actors have all been looked up, and that the host has not heard of.
    pub(crate) fn take_recalled(&mut self) -> Option<RecallId> {
        let Recalls { open, untold, .. } = &mut self.recalls;
        let is_done = |id: &RecallId| {
            let Recall { actors, done } = open.get_mut(id).expect("it has not ended");
            let is_known = |it: &&(ActorId, _)| !matches!(self.archive.get(it.0), Some(Err(Miss::NotYet)));
            *done += actors[*done..].iter().take_while(is_known).count();
            *done == actors.len()
        };
        untold.extract_if(.., is_done).next()
    }

    /// Asks the archive after an actor, unless it knows already or has been asked.
    pub(super) fn inquire(&mut self, errand: Errand, actor: ActorName<'_>, streamer: &Streamer) {
        let id = actor.id();
        if matches!(self.archive.get(id), None | Some(Err(Miss::Failed(_)))) {
            let origin = Origin::from(self.origin_of(actor.owner, actor.name));
            self.children
                .extend(origin.borrowed().parent(actor.name).map(|it| (ActorId::owned(actor.owner, it), id)));
            match streamer.owner(actor.owner) {
                Some(owner) => {
                    let role = self.role_around(actor).cloned();
                    self.archive.ask(errand, id, (owner, actor.name), (origin, role));
                }
                None => self.archive.put(id, Err(Miss::Unknown)),
            }
        }
    }

    /// The same, for an actor that has a record or a role.
    pub(super) fn inquire_after(&mut self, errand: Errand, id: ActorId, streamer: &Streamer) {
        if let Some([owner, name]) = self.name_of(id).map(|it| [it.owner, it.name].map(String::from)) {
            self.inquire(errand, ActorName::owned(&owner, &name), streamer);
        }
    }

    /// Has the archive forget an actor. [`Self::renew_recalls`] must follow.
    pub(super) fn forget(&mut self, id: ActorId) {
        self.archive.forget(id);
        self.recalls.are_stale |= self.recalls.holds(id);
    }

    /// Asks again after each recalled actor that the archive has forgotten. Its recall is told of once more.
    pub(super) fn renew_recalls(&mut self, streamer: &Streamer) {
        if !std::mem::take(&mut self.recalls.are_stale) {
            return;
        }
        let mut open = std::mem::take(&mut self.recalls.open);
        for (&recall, Recall { actors, done }) in &mut open {
            for (id, [owner, name]) in &*actors {
                if self.archive.get(*id).is_none() {
                    self.inquire(Errand::Fetch, ActorName::owned(owner, name), streamer);
                }
                if matches!(self.archive.get(*id), Some(Err(Miss::NotYet))) {
                    *done = 0;
                    self.recalls.untold.insert(recall);
                }
            }
        }
        self.recalls.open = open;
    }
}
