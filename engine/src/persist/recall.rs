//! Keeps unloaded actors at hand for the host to read.

use std::collections::BTreeMap;

use foldhash::HashMap;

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
    /// How many of them, from the first, have been looked up; or `None` once the host has heard that all have.
    done: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Recalls {
    open: BTreeMap<RecallId, Recall>,
    /// How many times each actor is in them.
    counts: HashMap<ActorId, usize>,
    issued: u64,
}

impl Recalls {
    pub(super) fn holds(&self, id: ActorId) -> bool {
        self.counts.contains_key(&id)
    }

    pub(super) fn are_told(&self) -> bool {
        self.open.values().all(|recall| recall.done.is_none())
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
            self.inquire(actor, streamer);
            (actor.id(), [actor.owner, actor.name].map(String::from))
        }));
        self.recalls.issued += 1;
        self.recalls.open.insert(RecallId(self.recalls.issued), Recall { actors, done: Some(0) });
        RecallId(self.recalls.issued)
    }

    pub(crate) fn end_recall(&mut self, id: RecallId) -> bool {
        let Some(recall) = self.recalls.open.remove(&id) else { return false };
        for (id, _) in recall.actors {
            let left = self.recalls.counts.remove(&id).unwrap_or(1) - 1;
            self.recalls.counts.extend((left > 0).then_some((id, left)));
        }
        true
    }

    /// A recall whose actors have all been looked up, and that the host has not heard of.
    pub(crate) fn take_recalled(&mut self) -> Option<RecallId> {
        self.recalls.open.iter_mut().find_map(|(&id, Recall { actors, done })| {
            let is_known = |it: &&(ActorId, _)| !matches!(self.archive.get(it.0), Some(Err(Miss::NotYet)));
            let known = done.map(|done| done + actors[done..].iter().take_while(is_known).count())?;
            *done = (known < actors.len()).then_some(known);
            done.is_none().then_some(id)
        })
    }

    /// Asks the archive after an actor, unless it knows already or has been asked.
    pub(super) fn inquire(&mut self, actor: ActorName<'_>, streamer: &Streamer) {
        let id = actor.id();
        if matches!(self.archive.get(id), None | Some(Err(Miss::Failed(_)))) {
            let origin = Origin::from(self.origin_of(actor.owner, actor.name));
            self.children
                .extend(origin.borrowed().parent(actor.name).map(|it| (ActorId::owned(actor.owner, it), id)));
            match streamer.owner(actor.owner) {
                Some(owner) => self.archive.ask(id, owner, actor.name, origin),
                None => self.archive.put(id, Err(Miss::Unknown)),
            }
        }
    }

    /// The same, for an actor that has a record.
    pub(super) fn inquire_after(&mut self, id: ActorId, streamer: &Streamer) {
        if let Some([owner, name]) = self.store.get(id).map(|it| [it.owner(), it.name()].map(String::from)) {
            self.inquire(ActorName::owned(&owner, &name), streamer);
        }
    }

    /// Asks again after each recalled actor that the archive has forgotten. Its recall is told of once more.
    pub(super) fn renew_recalls(&mut self, streamer: &Streamer) {
        let mut open = std::mem::take(&mut self.recalls.open);
        for Recall { actors, done } in open.values_mut() {
            for (id, [owner, name]) in &*actors {
                if self.archive.get(*id).is_none() {
                    self.inquire(ActorName::owned(owner, name), streamer);
                }
                if matches!(self.archive.get(*id), Some(Err(Miss::NotYet))) {
                    *done = Some(0);
                }
            }
        }
        self.recalls.open = open;
    }
}
