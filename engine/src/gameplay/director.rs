//! All of a world's gameplay, and its part in a frame.

use std::time::Duration;

use super::characters::{Characters, casting};
use super::gazetteer::{Book, EntryId, Gazetteer};
use super::judge::{Judge, Story, Supplied};
use super::markers::{Atlas, MarkerId};
use super::objects::{Claims, Stock};
use super::{Behaviour, Claim, ClaimEnd, GameplayError, Markers, Occasion, Policy, saving};
use crate::pack::ActorId;
use crate::pack::gameplay::Data;
use crate::persist::{ActorName, EndReason, Facts, Fate, Persistence, Presence};
use crate::stream::{Batch, Streamer};

/// What the host is told of. Each is the [`Event`](crate::Event) of its name.
#[derive(Debug)]
pub(crate) enum News {
    SchedulesChanged,
    UseBegan(Claim),
    ClaimEnded(Claim, ClaimEnd),
}

/// The rest of the world.
#[derive(Debug)]
pub(crate) struct Scene<'a> {
    pub state: &'a mut Persistence,
    pub streamer: &'a mut Streamer,
    pub facts: &'a Facts,
    pub clock: Duration,
}

impl Scene<'_> {
    pub(super) fn judge<'a>(&'a self, story: &'a Story) -> Judge<'a> {
        Judge { story, facts: self.facts, entities: &self.state.entities, clock: self.clock }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Director {
    pub(super) story: Story,
    pub(super) gazetteer: Gazetteer,
    pub(super) characters: Characters,
    pub(super) atlas: Atlas,
    pub(super) stock: Stock,
    pub(super) claims: Claims,
    /// Something that conditions ask after has changed since the last update.
    is_outdated: bool,
}

/// The frame.
impl Director {
    /// Follows the coming, going or change of a pack. If that has any gameplay, this takes time for every fixture.
    pub(crate) fn open_books(&mut self, scene: &mut Scene<'_>) {
        let books = Book::all(scene.streamer);
        if books == self.gazetteer.books {
            return;
        }
        self.story.schedules.declare(&books, &scene.streamer.catalog.settings);
        self.story.schedules.keep_time(scene.clock);
        let gazetteer = Gazetteer::new(books, scene.streamer);
        let (stock, memories) = (Stock::new(&gazetteer), saving::renamed(self.characters.memories(), scene));
        self.claims.gather(&self.gazetteer, &mut self.stock, scene.state);
        self.claims.carry(&mut (&self.gazetteer, &self.stock, scene.state), (&gazetteer, &stock));
        self.characters = Characters::new(&gazetteer, scene.state, scene.streamer);
        self.characters.remember(memories);
        (self.atlas, self.stock, self.gazetteer) = (Atlas::new(&gazetteer), stock, gazetteer);
        self.follow_all(scene);
    }

    /// Comes before the streamer's update.
    pub(crate) fn prepare(&mut self, scene: &mut Scene<'_>) {
        self.story.schedules.stage(&mut scene.streamer.layers);
        self.characters.stir_due(scene);
        self.review_characters(scene);
        self.is_outdated = false;
    }

    /// Comes after that. Returns whether it has put other schedules in force, which the streamer must see before any event.
    pub(crate) fn swap(&mut self, scene: &mut Scene<'_>) -> bool {
        let is_ready =
            self.story.schedules.is_loading() && !scene.streamer.is_preloading() && scene.state.is_mustered();
        if is_ready {
            if self.story.schedules.swap(&mut scene.streamer.layers) {
                scene.streamer.swap_together();
            }
            self.prepare(scene);
        }
        is_ready
    }

    /// Comes last in an update.
    pub(crate) fn conclude(&mut self, scene: &mut Scene<'_>) {
        self.stock.keep_hours(scene.judge(&self.story));
        let is_calm = self.claims.are_waiting()
            && scene.streamer.is_settled()
            && scene.state.is_settled(scene.streamer);
        self.review_claims((EndReason::Unloaded, is_calm), scene);
    }

    /// Lets a frame pass for the slots that are in use, and shows `take_over` each agent that a behaviour has.
    pub(crate) fn behave(
        &mut self,
        elapsed: Duration,
        state: &mut Persistence,
        take_over: impl FnMut(ActorId),
    ) {
        self.claims.behave(elapsed, &mut (&self.gazetteer, &self.stock, state), take_over);
    }

    /// Acts on what has happened since the last call. It comes before each event, and costs nothing if nothing has.
    pub(crate) fn catch_up(&mut self, scene: &mut Scene<'_>) {
        self.review_characters(scene);
        if self.stock.has_changed() {
            self.review_claims((EndReason::Unloaded, false), scene);
        }
    }

    fn review_characters(&mut self, scene: &mut Scene<'_>) {
        self.gazetteer.refresh(&scene.streamer.layers);
        self.characters.review((&self.gazetteer, &self.story), &mut self.atlas, scene);
    }

    fn review_claims(&mut self, moment: (EndReason, bool), scene: &mut Scene<'_>) {
        // Ending a claim changes the board again.
        self.claims.gather(&self.gazetteer, &mut self.stock, scene.state);
        self.claims.review(moment, &mut (&self.gazetteer, &self.stock, scene.state));
        self.claims.gather(&self.gazetteer, &mut self.stock, scene.state);
    }

    pub(crate) fn take_news(&mut self) -> Option<News> {
        let changed = std::mem::take(&mut self.story.schedules.is_untold).then_some(News::SchedulesChanged);
        changed.or_else(|| self.claims.news.pop_front())
    }

    /// A change of schedules that waits for the host's holds does not count.
    pub(crate) fn is_settled(&self, clock: Duration) -> bool {
        let Self { story: Story { schedules, .. }, characters, .. } = self;
        let is_told = !schedules.is_untold && self.claims.news.is_empty();
        let is_due = schedules.is_outdated() || characters.are_stirred() || characters.are_due(clock);
        is_told && !(is_due || self.is_outdated || self.stock.has_changed())
    }

    /// Notes that something that conditions ask after has changed.
    pub(crate) fn doubt(&mut self) {
        self.is_outdated |= !self.gazetteer.books.is_empty();
    }

    /// A client leaves the calendar to its server.
    pub(crate) fn keep_time(&mut self, clock: Duration, is_replica: bool) {
        if !is_replica {
            self.story.schedules.keep_time(clock);
        }
        self.doubt();
    }
}

/// Following actors.
impl Director {
    /// Brings a fixture or a character up to date, if the actor is one.
    pub(crate) fn follow(&mut self, actor: ActorId, state: &Persistence) {
        self.gazetteer.find(actor).into_iter().for_each(|entry| self.follow_entry(entry, state));
        self.characters.stir(actor);
    }

    /// Comes after a commit. A character that can have moved is near, so the update looks at it anyway.
    pub(crate) fn follow_moves(&mut self, state: &Persistence) {
        let moved = if self.gazetteer.books.is_empty() { &[] } else { state.entities.moved() };
        for actor in moved.iter().filter_map(|&entity| state.entities.id(entity)) {
            self.gazetteer.find(actor).into_iter().for_each(|entry| self.follow_entry(entry, state));
        }
    }

    /// Comes as some actors arrive, begin play or leave; or as they end play for a `reason`.
    pub(crate) fn follow_batch(&mut self, batch: Batch, reason: Option<EndReason>, scene: &mut Scene<'_>) {
        if self.gazetteer.books.is_empty() {
            return;
        }
        let state = &*scene.state;
        state.entities_of(batch).filter_map(|it| state.entities.id(it)).for_each(|id| self.follow(id, state));
        reason.into_iter().for_each(|reason| self.review_claims((reason, false), scene));
    }

    pub(crate) fn follow_all(&mut self, scene: &mut Scene<'_>) {
        self.gazetteer.ids().for_each(|entry| self.follow_entry(entry, scene.state));
        self.characters.stir_all();
        self.review_characters(scene);
        self.stock.keep_hours(scene.judge(&self.story));
        self.doubt();
    }

    fn follow_entry(&mut self, id: EntryId, state: &Persistence) {
        self.gazetteer.follow(id, state);
        let entry = &self.gazetteer[id];
        self.atlas.file(
            MarkerId::new(id, false),
            (!entry.is_destroyed).then_some(entry.placement),
            &self.gazetteer,
        );
        self.stock.file(id, &self.gazetteer);
    }
}

/// What the host asks.
impl Director {
    pub(crate) fn markers<'w>(
        &'w self,
        state: &'w Persistence,
        facts: &'w Facts,
        clock: Duration,
    ) -> Markers<'w> {
        Markers {
            director: self,
            state,
            judge: Judge { story: &self.story, facts, entities: &state.entities, clock },
        }
    }

    pub(crate) fn play(&mut self, name: &str, policy: Policy) -> Result<(), GameplayError> {
        if !self.story.schedules.is_declared(name) {
            return Err(GameplayError::UnknownSchedule { name: name.into() });
        }
        self.story.schedules.agenda_mut().play(name, policy);
        Ok(())
    }

    pub(crate) fn end(&mut self, name: &str) -> Result<bool, GameplayError> {
        match self.story.schedules.agenda_mut().end(name) {
            false if !self.story.schedules.is_declared(name) => {
                Err(GameplayError::UnknownSchedule { name: name.into() })
            }
            was_played => Ok(was_played),
        }
    }

    pub(crate) fn played(&self) -> impl Iterator<Item = (&str, Policy)> {
        self.story.schedules.agenda().played()
    }

    pub(crate) fn in_force(&self) -> impl Iterator<Item = &str> {
        self.story.schedules.in_force()
    }

    pub(crate) fn is_changing(&self) -> bool {
        self.story.schedules.is_outdated() || self.story.schedules.is_loading()
    }

    pub(crate) fn environment(&self) -> &Data {
        self.story.schedules.environment()
    }

    pub(crate) fn forced_time(&self) -> Option<f64> {
        self.story.schedules.forced_time()
    }

    pub(crate) fn supply(
        &mut self,
        name: &str,
        condition: impl Fn(Occasion<'_>) -> bool + Send + Sync + 'static,
    ) -> Result<(), GameplayError> {
        if !self.gazetteer.books.iter().flat_map(|book| &book.gameplay.conditions).any(|known| known == name)
        {
            return Err(GameplayError::UnknownCondition { name: name.into() });
        }
        self.story.conditions.insert(name.into(), Supplied(Box::new(condition)));
        self.doubt();
        Ok(())
    }

    pub(crate) fn add_behaviour(&mut self, name: String, behaviour: impl Behaviour) {
        self.claims.behaviours.insert(name, Box::new(behaviour));
    }

    /// Has a character that is away read as it would be at the spawner that it is appointed to.
    pub(crate) fn appoint(&self, id: ActorId, scene: &mut Scene<'_>) {
        let part =
            self.characters.around(id).filter(|it| it.id == id && scene.state.presence(id) == Presence::Away);
        if let Some(spawner) =
            part.and_then(|part| part.appointment(&self.gazetteer, scene.judge(&self.story)))
        {
            scene.state.assign(id, casting(&self.gazetteer, spawner), scene.streamer);
        }
    }

    pub(crate) fn set_detached(
        &mut self,
        actor: ActorName<'_>,
        is_detached: bool,
        scene: &mut Scene<'_>,
    ) -> Result<(), GameplayError> {
        let id = self.character(actor)?;
        if is_detached && scene.state.fate(id) == Fate::Destroyed {
            return Err(GameplayError::Killed { actor: actor.to_string() });
        }
        self.characters.set_detached(id, is_detached, &self.gazetteer, scene.judge(&self.story));
        self.review_characters(scene);
        Ok(())
    }

    pub(crate) fn respawn(
        &mut self,
        actor: ActorName<'_>,
        scene: &mut Scene<'_>,
    ) -> Result<bool, GameplayError> {
        let id = self.character(actor)?;
        let was_killed = scene.state.fate(id) == Fate::Destroyed;
        scene.state.revive(id);
        self.characters.stir(id);
        self.review_characters(scene);
        Ok(was_killed)
    }

    fn character(&self, actor: ActorName<'_>) -> Result<ActorId, GameplayError> {
        let id = self.characters.around(actor.id()).map(|part| part.id).filter(|&id| id == actor.id());
        id.ok_or_else(|| GameplayError::NotACharacter { actor: actor.to_string() })
    }
}
