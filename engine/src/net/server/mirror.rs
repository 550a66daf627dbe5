//! How each actor differs from its cooked state, with the round in which each part last changed. All clients share it, so a
//! delta is the parts that are newer than what a client has.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::zones::Zones;
use crate::World;
use crate::net::wire::{NetId, Stamp, Update};
use crate::pack::codec::identical;
use crate::pack::{ActorId, Bounds, Value};
use crate::persist::{Difference, Fate, FieldId, Listing, Origin, Posting, Zone};

/// Counts the times that a server has looked for changes. Zero is before all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Round(pub u64);

#[derive(Debug)]
pub(super) struct Entry {
    pub actor: ActorId,
    pub owner: String,
    pub name: String,
    pub origin: Origin,
    pub fate: Fate,
    /// Where it is listed, and where it has moved to.
    pub zones: [Option<Zone>; 2],
    /// One with no value is as it was cooked again.
    fields: Vec<(FieldId, Option<Value>, Round)>,
    posting: Option<Posting>,
    /// When it last met another kind of fate, or came to rest.
    fated: Round,
    /// When anything but its motion last changed.
    pub revised: Round,
    /// When it last moved.
    pub moved: Round,
}

impl Entry {
    /// What a client lacks that has had the entry as it was in a round.
    pub(super) fn update(&self, id: NetId, since: Round, now: Stamp) -> Update {
        let is_news = |(_, value, round): &&(_, Option<Value>, Round)| {
            *round > since && (value.is_some() || since > Round(0))
        };
        let fields =
            self.fields.iter().filter(is_news).map(|(field, value, _)| (*field, value.clone())).collect();
        Update { id, fate: (self.fated > since).then_some((now, self.fate)), fields, posting: self.posting }
    }

    fn revise(&mut self, fields: Vec<(FieldId, Value)>, round: Round) {
        for (field, value, changed) in &mut self.fields {
            if value.is_some() && !fields.iter().any(|(kept, _)| kept == field) {
                (*value, *changed, self.revised) = (None, round, round);
            }
        }
        for (field, value) in fields {
            match self.fields.iter_mut().find(|known| known.0 == field) {
                Some((_, Some(known), _)) if identical(known, &value) => continue,
                Some(known) => *known = (field, Some(value), round),
                None => self.fields.push((field, Some(value), round)),
            }
            self.revised = round;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Mirror {
    pub round: Round,
    pub entries: HashMap<NetId, Entry>,
    pub zones: Zones,
    /// Those that have changed or gone in this round.
    pub changed: Vec<NetId>,
    ids: HashMap<ActorId, NetId>,
    issued: u64,
    /// Those that moved in the last round.
    moving: Vec<NetId>,
    /// The actors whose cells are being looked up, each with the round that first found it changed.
    homeless: BTreeMap<ActorId, Round>,
    noted: Vec<ActorId>,
}

impl Mirror {
    /// An empty one for another world. Ids and rounds count on.
    pub(super) fn clear(&mut self) {
        *self = Self { round: self.round, issued: self.issued, ..Self::default() };
    }

    pub(super) fn find(&self, actor: ActorId) -> Option<NetId> {
        self.ids.get(&actor).copied()
    }

    /// Whether it has every change that was made up to a round.
    pub(super) fn is_complete(&self, round: Round) -> bool {
        self.homeless.values().all(|&since| since > round)
    }

    /// Starts a round, and takes in the world's change log.
    pub(super) fn refresh(&mut self, world: &mut World) {
        self.round.0 += 1;
        self.changed.clear();
        let (mut noted, was_moving) = (std::mem::take(&mut self.noted), std::mem::take(&mut self.moving));
        if world.take_changes(&mut noted) {
            noted.extend(self.ids.keys());
        }
        let homeless = std::mem::take(&mut self.homeless);
        noted.extend(homeless.keys());
        // The order of a hash map must not reach the ids.
        noted.sort_unstable();
        noted.dedup();

        let mut unplaced = Vec::new();
        for actor in noted.drain(..) {
            let Some(difference) = world.difference(actor) else {
                self.remove(actor);
                continue;
            };
            if self.find(actor).is_some_and(|id| self.entries[&id].origin.borrowed() != difference.origin) {
                self.remove(actor);
            }
            let known = self.find(actor).and_then(|id| self.entries[&id].zones[0]);
            match (difference.listing, known) {
                (Listing::At(zone), _) | (_, Some(zone)) => self.put(actor, difference, zone),
                (Listing::Sought, None) => {
                    _ = self.homeless.insert(actor, *homeless.get(&actor).unwrap_or(&self.round));
                }
                (Listing::Unknown, None) => unplaced.push(actor),
            }
        }
        for (actor, zone) in world.locate(&unplaced) {
            world.difference(actor).into_iter().for_each(|difference| self.put(actor, difference, zone));
        }
        for id in was_moving {
            if let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.moved < self.round) {
                (entry.fated, entry.revised) = (self.round, self.round);
                self.changed.push(id);
            }
        }
        self.noted = noted;
    }

    fn put(&mut self, actor: ActorId, difference: Difference<'_>, home: Zone) {
        let (Difference { name, origin, fate, fields, posting, .. }, round) = (difference, self.round);
        let id = *self.ids.entry(actor).or_insert_with(|| {
            self.issued += 1;
            NetId(self.issued)
        });
        let entry = self.entries.entry(id).or_insert_with(|| Entry {
            actor,
            owner: name.owner.into(),
            name: name.name.into(),
            origin: origin.into(),
            fate,
            zones: [None; 2],
            fields: Vec::new(),
            posting,
            fated: round,
            revised: round,
            moved: Round(0),
        });
        match (std::mem::replace(&mut entry.fate, fate), fate) {
            (before, now) if before == now => {}
            (Fate::Moved(_), Fate::Moved(_)) => {
                entry.moved = round;
                self.moving.push(id);
            }
            _ => (entry.fated, entry.revised) = (round, round),
        }
        if std::mem::replace(&mut entry.posting, posting) != posting {
            entry.revised = round;
        }
        entry.revise(fields, round);

        let zones = [Some(home), fate.position().map(|at| Zone { bounds: Bounds::point(at), ..home })];
        let before = std::mem::replace(&mut entry.zones, zones);
        self.zones.refile(id, before, zones);
        self.changed.extend((entry.revised.max(entry.moved) == round || before != zones).then_some(id));
    }

    fn remove(&mut self, actor: ActorId) {
        if let Some((id, entry)) = self.ids.remove(&actor).and_then(|id| self.entries.remove_entry(&id)) {
            self.zones.refile(id, entry.zones, [None; 2]);
            self.changed.push(id);
        }
    }
}
