//! The characters, markers and smart objects of a [`World`], and their part in its frames.

use std::time::Duration;

use super::{Event, World};
use crate::entity::Entity;
use crate::gameplay::{Behaviour, Character, Director, GameplayError, Markers, Scene, SmartObjects, User};
use crate::pack::ActorId;
use crate::persist::ActorName;

/// Characters: the actors that spawners make. `docs/spawners.md` is the manual. Each is read, changed and destroyed by name like
/// any actor, whether or not it is there.
impl World {
    /// The character of this name.
    pub fn character<'a>(&self, actor: impl Into<ActorName<'a>>) -> Option<Character<'_>> {
        self.markers().character(actor.into().id())
    }

    /// Every character of every mounted pack.
    pub fn characters(&self) -> impl Iterator<Item = Character<'_>> {
        self.markers().characters()
    }

    /// Frees a character of its spawners, as when it joins the party. It plays on where it is, or comes if it is away, and is
    /// loaded from then on wherever it goes.
    pub fn detach<'a>(&mut self, actor: impl Into<ActorName<'a>>) -> Result<(), GameplayError> {
        self.direct(|director, scene| director.set_detached(actor.into(), true, scene))
    }

    /// Gives a character back to its spawners. It stays where it is for as long as the one that it came from would have kept it.
    pub fn attach<'a>(&mut self, actor: impl Into<ActorName<'a>>) -> Result<(), GameplayError> {
        self.direct(|director, scene| director.set_detached(actor.into(), false, scene))
    }

    /// Forgets that a character was destroyed, and returns whether it was. It comes again as its spawner makes it.
    pub fn respawn<'a>(&mut self, actor: impl Into<ActorName<'a>>) -> Result<bool, GameplayError> {
        self.direct(|director, scene| director.respawn(actor.into(), scene))
    }
}

/// Markers and smart objects. `docs/markers.md` and `docs/smart-objects.md` are the manuals.
impl World {
    /// The markers that a map would show now, loaded or not.
    pub fn markers(&self) -> Markers<'_> {
        self.director.markers(&self.state, &self.kept.facts, self.kept.clock)
    }

    /// The smart objects, loaded or not. A system gets them from [its tick](crate::entity::Tick::smart_objects).
    pub fn smart_objects(&self) -> SmartObjects<'_> {
        SmartObjects(&self.director)
    }

    /// An entity as a user of slots, with the tags that it was cooked with; `None` unless it is in play.
    pub fn user(&self, entity: Entity) -> Option<User<'_>> {
        let id = self.entities().id(entity).filter(|_| self.entities().is_playing(entity))?;
        Some(User::of(id, self.actor(entity)?))
    }

    /// Gives the slots that name this behaviour their code, in place of any before. Without that, their users are only held
    /// in place until they are released.
    pub fn add_behaviour(&mut self, name: impl Into<String>, behaviour: impl Behaviour) {
        self.director.add_behaviour(name.into(), behaviour);
    }

    pub(super) fn direct<R>(&mut self, act: impl FnOnce(&mut Director, &mut Scene<'_>) -> R) -> R {
        let Self { director, state, streamer, kept, .. } = self;
        act(director, &mut Scene { state, streamer, facts: &kept.facts, clock: kept.clock })
    }

    /// Comes after the host has moved or destroyed an actor by name.
    pub(super) fn follow(&mut self, actor: ActorId) {
        self.director.follow(actor, &self.state);
        self.direct(Director::catch_up);
    }

    pub(super) fn update_behaviours(&mut self, elapsed: Duration) {
        self.direct(Director::catch_up);
        let take_over = |agent| self.navigation.iter_mut().for_each(|it| _ = it.walkers.remove(agent));
        self.director.behave(elapsed, &mut self.state, take_over);
    }

    pub(super) fn director_hears(&mut self, event: &Event) {
        self.direct(|director, scene| match *event {
            Event::Arrived(batch) | Event::BeginPlay(batch) | Event::Left(batch) => {
                director.follow_batch(batch, None, scene);
            }
            Event::EndPlay(batch, reason) => director.follow_batch(batch, Some(reason), scene),
            Event::FactChanged(_) => director.doubt(),
            Event::Reloaded => director.open_books(scene),
            _ => {}
        });
    }
}
