//! Which actors one client has, which it is due, and in what order.
//!
//! A client keeps what it has been sent when it moves away, and is told to forget an actor only if that changes out of its sight.
//! So what it has is never out of date for long, and coming back costs nothing.

use foldhash::HashMap;

use super::mirror::{Entry, Mirror, Round};
use super::zones::sees;
use crate::framework::View;
use crate::net::channel::Channel;
use crate::net::wire::{NetId, Pose, Stamp, ToClient};
use crate::pack::{ActorId, Settings};
use crate::persist::{Fate, Zone};

/// So many fit one piece.
const MOTIONS: usize = 980 / (Pose::MAX_BYTES + 10);
/// At this many metres from a view's centre, an actor gains priority half as fast.
const NEAR: f32 = 32.0;
/// How much faster what the client owns does; and what is more than motion.
const OWNED: f32 = 16.0;
const REVISED: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Due {
    since: Round,
    /// It grows in each round, so nothing waits for ever.
    priority: f32,
}

/// A client's question whether it has all the state of its views.
#[derive(Clone, Copy, Debug)]
struct Question {
    caught: (u64, bool),
    asked: Round,
    /// The first round in which the mirror had all that it has to be sent.
    barrier: Option<Round>,
}

#[derive(Debug, Default)]
pub(super) struct Interest {
    views: Vec<View>,
    /// Sorted.
    owned: Vec<ActorId>,
    is_search_due: bool,
    /// The round as of which the client has each actor.
    known: HashMap<NetId, Round>,
    due: HashMap<NetId, Due>,
    question: Option<Question>,
    ranked: Vec<(f32, NetId)>,
}

impl Interest {
    pub(super) fn look(&mut self, views: Vec<View>, caught: (u64, bool), round: Round) {
        (self.views, self.is_search_due) = (views, true);
        self.question = Some(Question { caught, asked: round, barrier: None });
    }

    pub(super) fn own(&mut self, mut owned: Vec<ActorId>) {
        owned.sort_unstable();
        self.is_search_due |= self.owned != owned;
        self.owned = owned;
    }

    fn concerns(&self, entry: &Entry, settings: &Settings) -> bool {
        let is_seen =
            |zone: &Zone| zone.is_everywhere() || self.views.iter().any(|view| sees(view, zone, settings));
        entry.zones.iter().flatten().any(is_seen) || self.owned.binary_search(&entry.actor).is_ok()
    }

    /// Takes note of a round's changes, and of what has come into view.
    pub(super) fn follow(&mut self, mirror: &Mirror, settings: &Settings, channel: &mut Channel) {
        mirror.changed.iter().for_each(|&id| self.consider(id, mirror, settings, channel));
        if std::mem::take(&mut self.is_search_due) {
            let mut near = Vec::from_iter(
                mirror.zones.everywhere().chain(self.owned.iter().filter_map(|&it| mirror.find(it))),
            );
            self.views.iter().for_each(|view| mirror.zones.search(view, |id| near.push(id)));
            near.retain(|id| !self.known.contains_key(id));
            near.into_iter().for_each(|id| self.consider(id, mirror, settings, channel));
        }
    }

    fn consider(&mut self, id: NetId, mirror: &Mirror, settings: &Settings, channel: &mut Channel) {
        if mirror.entries.get(&id).is_some_and(|entry| self.concerns(entry, settings)) {
            self.due.entry(id).or_insert(Due { since: mirror.round, priority: 0.0 });
        } else {
            self.due.remove(&id);
            self.known.remove(&id).into_iter().for_each(|_| channel.send(&ToClient::Forget(id)));
        }
    }

    /// Sends as much of what is due as there is room for.
    pub(super) fn send(&mut self, mirror: &Mirror, now: Stamp, channel: &mut Channel) {
        if channel.room() == 0 {
            return;
        }
        self.rank(mirror);
        let mut motions = Vec::new();
        while channel.room() > motions.len() * 20
            && let Some((_, id)) = self.ranked.pop()
        {
            let (entry, known) = (&mirror.entries[&id], self.known.insert(id, mirror.round));
            self.due.remove(&id);
            if known.is_none() {
                let (owner, name, origin) = (entry.owner.clone(), entry.name.clone(), entry.origin.clone());
                channel.send(&ToClient::Enter { id, owner, name, origin });
            }
            let since = known.unwrap_or_default();
            let update = (entry.revised > since).then(|| entry.update(id, since, now));
            if let Fate::Moved(placement) = entry.fate
                && entry.moved > since
                && update.as_ref().is_none_or(|update| update.fate.is_none())
            {
                motions.push((id, placement.into()));
            }
            update.into_iter().for_each(|update| channel.send(&ToClient::Update(update)));
            if motions.len() == MOTIONS {
                channel.send_loose(&ToClient::Motions(now, std::mem::take(&mut motions)));
            }
        }
        if !motions.is_empty() {
            channel.send_loose(&ToClient::Motions(now, motions));
        }
    }

    pub(super) fn has_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Sorts what is due, the most urgent last.
    fn rank(&mut self, mirror: &Mirror) {
        self.ranked.clear();
        for (&id, due) in &mut self.due {
            let entry = &mirror.entries[&id];
            let at =
                entry.zones.iter().flatten().next_back().map(|zone| zone.bounds.centre()).unwrap_or_default();
            let distance = self.views.iter().map(|view| view.centre.distance(at) as f32).fold(1e4, f32::min);
            let owned = if self.owned.binary_search(&entry.actor).is_ok() { OWNED } else { 1.0 };
            let revised =
                if self.known.get(&id).is_none_or(|&known| entry.revised > known) { REVISED } else { 1.0 };
            due.priority += owned * revised / (1.0 + distance / NEAR);
            self.ranked.push((due.priority, id));
        }
        self.ranked.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(other.1.cmp(&one.1)));
    }

    /// Answers the client's question, if all has been sent for it. Returns whether it has.
    pub(super) fn answer(&mut self, mirror: &Mirror, channel: &mut Channel) -> bool {
        let is_answered = |question: &mut Question| {
            question.barrier =
                question.barrier.or(mirror.is_complete(question.asked).then_some(mirror.round));
            question.barrier.is_some_and(|barrier| self.due.values().all(|due| due.since > barrier))
        };
        let Some(Question { caught: (views, is_trimmed), .. }) = self.question.take_if(is_answered) else {
            return false;
        };
        channel.send(&ToClient::Caught { views, is_trimmed });
        true
    }
}
