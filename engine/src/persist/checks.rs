//! Completes the records that were written without a sight of their actors, and those that a patch has outdated.

use std::collections::BTreeSet;

use super::archive::Errand;
use super::{ActorName, Changes, Fate, FieldChange, OriginRef, Persistence};
use crate::pack::{ActorId, Scope};
use crate::stream::{Batch, Miss, Streamer};

/// The most answers that one update takes in.
const CHECKS: usize = 512;

#[derive(Debug, Default)]
pub(super) struct Checks {
    /// The actors whose records wait for the archive.
    pub pending: BTreeSet<ActorId>,
    /// The owner and name of each of those that had no record before, and so may be nobody.
    pub hearsay: BTreeSet<[String; 2]>,
}

impl Persistence {
    /// Changes the record of an actor that is not live. Whatever can only be known from its dossier follows.
    pub(super) fn amend(&mut self, changes: Changes, streamer: &mut Streamer) {
        let id = changes.id();
        if self.store.get(id).is_none() {
            self.checks.hearsay.insert([changes.owner.clone(), changes.name.clone()]);
        }
        self.rewrite(&Changes { tags: None, ..changes });
        self.checks.pending.insert(id);
        self.inquire_after(Errand::Check, id, streamer);
        self.verify(id, streamer);
    }

    /// Asks after every pending record, even one whose last lookup failed.
    pub(crate) fn ask_for_checks(&mut self, streamer: &Streamer) {
        for id in self.checks.pending.clone() {
            self.inquire_after(Errand::Check, id, streamer);
        }
    }

    pub(super) fn take_checks(&mut self, streamer: &mut Streamer) {
        for _ in 0..CHECKS {
            let Some(id) = self.archive.receive(Errand::Check) else { break };
            self.verify(id, streamer);
            self.deliver(id, streamer);
            if self.archive.is_crowded() && !self.rovers.awake.contains_key(&id) && !self.recalls.holds(id) {
                self.archive.forget(id);
            }
        }
    }

    /// Completes a pending record, if the archive has answered.
    pub(super) fn verify(&mut self, id: ActorId, streamer: &mut Streamer) {
        let dossier = match self.archive.get(id) {
            Some(Ok(dossier)) => Some(dossier.clone()),
            Some(Err(Miss::Unknown)) => None,
            _ => return,
        };
        let record = self.checks.pending.remove(&id).then(|| self.store.get(id)).flatten();
        let Some(mut changes) = record.map(|record| record.to_changes()) else { return };
        let is_hearsay = self.checks.hearsay.remove(&[changes.owner.clone(), changes.name.clone()]);
        match dossier {
            // Its entity has been captured since.
            _ if changes.tags.is_some() => {}
            Some(dossier) => {
                changes.tags = Some(dossier.actor().tags().map(String::from).collect());
                // Another of a character's spawners may give it other values.
                let differs = |it: &FieldChange| {
                    self.listed_field(id, &it.component, &it.field).as_ref() != Some(&it.value)
                };
                changes.fields.retain(|it| self.role(id).is_some() || differs(it));
                if dossier.is_terrain && std::mem::take(&mut changes.fate) != Fate::InPlace {
                    self.sleep(id, streamer);
                    self.call_back_all(streamer);
                }
                self.rewrite(&changes);
            }
            None if is_hearsay => {
                self.sleep(id, streamer);
                self.erase(id);
                self.ownerless.push_back(id);
            }
            None => {}
        }
    }

    /// Whether all that is known of an actor is that the host has written to it.
    pub(super) fn is_hearsay(&self, actor: ActorName<'_>) -> bool {
        self.store.get(actor.id()).is_some_and(|it| it.tags().is_none() && it.origin() == OriginRef::Listed)
            && self.checks.hearsay.contains(&[actor.owner, actor.name].map(String::from))
    }

    /// Drops what was written to an earlier actor of this name, and to its children, after it was gone.
    pub(super) fn drop_hearsay(&mut self, actor: ActorName<'_>, streamer: &mut Streamer) {
        // `0` follows `/`.
        let [own, first, end] = ["", "/", "0"].map(|it| [actor.owner.into(), format!("{}{it}", actor.name)]);
        for key in Vec::from_iter(self.checks.hearsay.range(first..end).cloned().chain([own])) {
            let late = ActorName::owned(&key[0], &key[1]);
            if self.is_hearsay(late) {
                self.checks.hearsay.remove(&key);
                self.checks.pending.remove(&late.id());
                self.sleep(late.id(), streamer);
                self.erase(late.id());
                self.forget(late.id());
            }
        }
    }

    /// Gives the records of a batch the tags that their actors have in this version of their owner.
    pub(super) fn retag(&mut self, batch: Batch, streamer: &Streamer) {
        if self.store.is_empty() {
            return;
        }
        let scope = Scope::of_owner(streamer.catalog.owner_of(batch.cell).1);
        for actor in streamer.actors(batch.cell, batch.rows()).iter() {
            if let Some(record) = self.store.get(actor.id().within(scope))
                && !matches!(record.origin(), OriginRef::Spawned { .. })
                && record.tags().is_some_and(|tags| tags.ne(actor.tags()))
            {
                let tags = Some(actor.tags().map(String::from).collect());
                self.rewrite(&Changes { tags, ..record.to_changes() });
            }
        }
    }
}
