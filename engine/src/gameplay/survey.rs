//! What a game reads of markers and characters, loaded or not.

use glam::DVec3;

use super::characters::{Part, definition};
use super::chart::Pin;
use super::gazetteer::{EntryId, Gazetteer};
use super::judge::Judge;
use super::markers::{Badge, Look, MarkerId};
use super::{Director, Query};
use crate::pack::gameplay::MarkerDefinition;
use crate::pack::{ActorId, SpaceId, State};
use crate::persist::{ActorName, Fate, Persistence};

/// The markers that a map would show now: those whose layers are activated, whose actors have not been destroyed, and whose
/// conditions hold. Nothing here reads the disk or allocates, but for a [guide](Self::guide).
#[derive(Clone, Copy, Debug)]
pub struct Markers<'w> {
    pub(super) director: &'w Director,
    pub(super) state: &'w Persistence,
    pub(super) judge: Judge<'w>,
}

/// One of [`Markers`].
#[derive(Clone, Copy, Debug)]
pub struct Marker<'w> {
    gazetteer: &'w Gazetteer,
    pin: &'w Pin<Badge>,
    look: &'w Look,
}

/// An actor that spawners make.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character<'w> {
    /// Its name, which is the same at each of its spawners.
    pub actor: ActorName<'w>,
    /// The spawner where it is, or would be if a source were near. One that is detached or killed has none.
    pub spawner: Option<ActorName<'w>>,
    /// Where it is or would be, if it has a spawner or is detached.
    pub position: Option<DVec3>,
    /// Whether it has been [detached](crate::World::detach).
    pub is_detached: bool,
    /// Whether it has been destroyed, and has not respawned.
    pub is_killed: bool,
}

impl<'w> Markers<'w> {
    /// Those that a query asks for, each in its own place, in no set order.
    #[inline]
    pub fn find<'q>(self, query: Query<'q>) -> impl Iterator<Item = Marker<'w>> + use<'w, 'q> {
        let pins =
            self.director.atlas.chart.search(query.bounds).filter(move |pin| query.contains(pin.position));
        pins.map(move |pin| self.marker(pin)).filter(move |it| {
            query.covers(it.look.space) && query.is_met_by(&[&it.look.tags]) && self.shows(it)
        })
    }

    /// That of an actor or a character, if it is shown.
    pub fn get<'a>(self, actor: impl Into<ActorName<'a>>) -> Option<Marker<'w>> {
        let Director { gazetteer, characters, atlas, .. } = self.director;
        let id = actor.into().id();
        let of_character = || self.spawner_of(characters.around(id).filter(|part| part.id == id)?);
        let marker = match gazetteer.find(id) {
            Some(entry) => MarkerId::new(entry, false),
            None => MarkerId::new(of_character()?, true),
        };
        Some(self.marker(atlas.chart.get(marker.0)?)).filter(|marker| self.shows(marker))
    }

    #[inline]
    fn marker(self, pin: &'w Pin<Badge>) -> Marker<'w> {
        Marker {
            gazetteer: &self.director.gazetteer,
            pin,
            look: &self.director.atlas.looks[pin.with.look as usize],
        }
    }

    #[inline]
    fn shows(self, marker: &Marker<'w>) -> bool {
        let (id, Director { gazetteer, characters, .. }) = (MarkerId(marker.pin.item), self.director);
        let is_appointed =
            || characters.around(marker.id()).and_then(|it| self.spawner_of(it)) == Some(id.entry());
        let holds = || {
            self.judge.allows(marker.definition().when.as_ref(), marker.actor().name, Some(marker.position()))
        };
        gazetteer.state(marker.look.terms) == State::Activated
            && (!id.is_of_character() || is_appointed())
            && (!marker.look.has_condition || holds())
    }

    fn spawner_of(self, part: &Part) -> Option<EntryId> {
        let (gazetteer, is_killed) = (&self.director.gazetteer, self.state.fate(part.id) == Fate::Destroyed);
        let spawner =
            (!part.memory.is_detached && !is_killed).then(|| part.appointment(gazetteer, self.judge));
        spawner.flatten().filter(|&spawner| gazetteer.is_live(spawner))
    }

    pub(crate) fn characters(self) -> impl Iterator<Item = Character<'w>> {
        self.director.characters.all().iter().map(move |part| self.describe(part))
    }

    pub(crate) fn character(self, id: ActorId) -> Option<Character<'w>> {
        self.director.characters.around(id).filter(|part| part.id == id).map(|part| self.describe(part))
    }

    fn describe(self, part: &Part) -> Character<'w> {
        let (gazetteer, first, spawner) = (&self.director.gazetteer, part.spawners[0], self.spawner_of(part));
        let actor = ActorName { name: &definition(gazetteer, first).character, ..gazetteer.name(first) };
        let position = match spawner {
            Some(spawner) => Some(part.placement(spawner, gazetteer, self.state)),
            None => part.memory.is_detached.then(|| self.state.placement(actor).ok()).flatten(),
        };
        Character {
            actor,
            spawner: spawner.map(|spawner| gazetteer.name(spawner)),
            position: position.map(|placement| placement.position),
            is_detached: part.memory.is_detached,
            is_killed: self.state.fate(part.id) == Fate::Destroyed,
        }
    }
}

impl<'w> Marker<'w> {
    /// The id of its actor, or of the character that it follows.
    pub fn id(&self) -> ActorId {
        self.pin.with.actor
    }

    /// The name of that.
    pub fn actor(&self) -> ActorName<'w> {
        let id = MarkerId(self.pin.item);
        let own = self.gazetteer.name(id.entry());
        if id.is_of_character() {
            ActorName { name: &definition(self.gazetteer, id.entry()).character, ..own }
        } else {
            own
        }
    }

    /// Where it is in its space: with its actor's entity as of the last commit, or else where that actor was left or cooked.
    pub fn position(&self) -> DVec3 {
        self.pin.position
    }

    /// That of its actor's grid.
    pub fn space(&self) -> SpaceId {
        self.look.space
    }

    /// Its own and its actor's, sorted.
    pub fn tags(&self) -> &'w [String] {
        &self.look.tags
    }

    /// Its label and data.
    pub fn definition(&self) -> &'w MarkerDefinition {
        MarkerId(self.pin.item).definition(self.gazetteer).expect("only markers are on the chart")
    }
}
