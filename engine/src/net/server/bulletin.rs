//! The state that belongs to no place, as a list that is kept in the order of its changes. Each client reads on from where it was,
//! so one that is late or slow gets only the last version of each notice.

use std::collections::{BTreeMap, VecDeque};

use crate::framework::{ControllerId, Play, PlayerId};
use crate::net::wire::{Notice, Remit, ToClient, reachable};
use crate::pack::Malformed;
use crate::pack::codec::Reader;
use crate::pack::stored::Stored;
use crate::persist::Facts;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Controller(ControllerId),
    Player(PlayerId),
    Layers,
    Agenda,
    Game,
    Fact(String),
}

/// A place in the bulletin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cursor(u64);

/// A message that has been encoded once for all clients.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Encoded(Vec<u8>);

impl Stored for Encoded {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend(&self.0);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self(std::mem::take(&mut from.0).into()))
    }
}

#[derive(Debug)]
struct Post {
    key: Key,
    message: Encoded,
}

#[derive(Debug, Default)]
pub(super) struct Bulletin {
    posts: BTreeMap<Cursor, Post>,
    places: BTreeMap<Key, Cursor>,
    /// Where the removals were posted, in order.
    removals: VecDeque<Cursor>,
    end: Cursor,
    /// As they were last posted.
    facts: Facts,
}

impl Bulletin {
    /// Posts what has changed. `read` is how far the slowest client is.
    pub(super) fn refresh(&mut self, play: &Play, read: Option<Cursor>) {
        self.post(Key::Layers, Notice::Layers(play.world.own_layers().collect()));
        self.post(Key::Agenda, Notice::Agenda(play.world.agenda().clone()));
        let posted = std::mem::replace(&mut self.facts, play.world.facts().snapshot());
        for (name, value) in play.world.facts().changes_since(&posted) {
            self.post(Key::Fact(name.into()), Notice::Fact(name.into(), value.cloned()));
        }
        self.post(Key::Game, Notice::Game(play.state.clone()));

        let gone = self.places.keys().map_while(|key| match *key {
            Key::Controller(id) => {
                Some(play.controller(id).is_none().then_some((key.clone(), Notice::Controller(id, None))))
            }
            Key::Player(id) => {
                Some(play.player(id).is_none().then_some((key.clone(), Notice::Player(id, None))))
            }
            _ => None,
        });
        Vec::from_iter(gone.flatten()).into_iter().for_each(|(key, notice)| self.post(key, notice));
        for (id, controller) in play.controllers().filter(|(_, it)| it.local_seat().is_none()) {
            let (Some(seat), Some(player), pawn) = (controller.seat, controller.player, controller.pawn)
            else {
                continue;
            };
            let viewpoint = pawn.is_none().then(|| reachable(controller.viewpoint));
            let remit = Remit {
                seat,
                player,
                pawn,
                viewpoint,
                owned: play.owners.of(id),
                values: controller.values.snapshot(),
            };
            self.post(Key::Controller(id), Notice::Controller(id, Some(remit)));
        }
        play.players().for_each(|state| {
            self.post(Key::Player(state.id), Notice::Player(state.id, Some(state.clone())));
        });

        while let Some(place) = self.removals.pop_front_if(|place| read.is_none_or(|read| *place < read)) {
            self.posts.remove(&place).into_iter().for_each(|post| _ = self.places.remove(&post.key));
        }
    }

    /// Moves `cursor` to the end, and gives the messages on the way for a client that `has` some controllers.
    pub(super) fn read(
        &self,
        cursor: &mut Cursor,
        has: impl Fn(ControllerId) -> bool,
    ) -> impl Iterator<Item = &Encoded> {
        let is_meant = move |post: &&Post| !matches!(post.key, Key::Controller(id) if !has(id));
        self.posts
            .range(std::mem::replace(cursor, self.end)..)
            .map(|(_, post)| post)
            .filter(is_meant)
            .map(|post| &post.message)
    }

    fn post(&mut self, key: Key, notice: Notice) {
        let is_removal =
            matches!(notice, Notice::Fact(_, None) | Notice::Controller(_, None) | Notice::Player(_, None));
        let message = Encoded(ToClient::Notice(notice).to_bytes());
        if self.places.get(&key).is_some_and(|place| self.posts[place].message == message) {
            return;
        }
        self.places.insert(key.clone(), self.end).into_iter().for_each(|old| _ = self.posts.remove(&old));
        self.removals.extend(is_removal.then_some(self.end));
        self.posts.insert(self.end, Post { key, message });
        self.end.0 += 1;
    }
}
