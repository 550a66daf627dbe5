//! The actors of a [`World`], loaded or not.

use super::{NAP, World};
use crate::entity::{Actor, Entities, Entity, Placement};
use crate::gameplay::Director;
use crate::pack::{ActorId, CellId, Value};
use crate::persist::{ActorName, Fate, RecallId, Reset, StateError, StateUsage};
use crate::stream::Batch;

/// Loaded actors.
impl World {
    /// The state of every loaded actor but those of proxies, in packed columns.
    pub fn entities(&self) -> &Entities {
        &self.state.entities
    }

    /// The same, to change. The next update finds what has changed.
    pub fn entities_mut(&mut self) -> &mut Entities {
        &mut self.state.entities
    }

    /// The entity of each actor of the batch that an event has just given, in order. A proxy's actors have none.
    pub fn entities_of(&self, batch: Batch) -> impl Iterator<Item = Entity> {
        self.state.entities_of(batch)
    }

    /// Those of the actors that have arrived in a cell and have not left it.
    pub fn entities_in(&self, cell: CellId) -> impl Iterator<Item = Entity> {
        self.state.entities_of(self.streamer.arrived(cell))
    }

    /// An entity's name, model, tags and the like, as they were cooked or generated.
    pub fn actor(&self, entity: Entity) -> Option<Actor<'_>> {
        self.state.cooked(entity, &self.streamer)
    }

    /// The cell that an entity is in.
    pub fn cell_with(&self, entity: Entity) -> Option<CellId> {
        self.state.entities.seat(entity).map(|seat| seat.cell)
    }

    /// The memory that actors' state takes. This walks the shards of their changes.
    pub fn state_usage(&self) -> StateUsage {
        self.state.usage()
    }

    /// The owner of a cell's actors: empty for the base pack, or else the name of a mount or of a generator.
    ///
    /// # Panics
    /// If this world has no such cell.
    pub fn owner_of(&self, cell: CellId) -> &str {
        self.streamer.catalog.owner_of(cell).1
    }
}

/// Any actor, by name. A change to one that is not loaded takes effect at once, with no read; if the actor turns out not
/// to exist, [`Event::Ownerless`](crate::Event::Ownerless) says so. To read one, [recall](Self::recall) it first.
/// A client may change only the actors that it has spawned itself.
///
/// ```
/// # fn quest(world: &mut cellstream::World) -> Result<(), cellstream::persist::StateError> {
/// use cellstream::entity::Placement;
/// use cellstream::pack::Value;
///
/// world.set_field("vault", "door", "open", &Value::Bool(true))?;
/// world.spawn("reward", Some("chest"), Placement::at([9000.0, 0.0, 3.0]))?;
/// world.destroy("guard")?;
/// # Ok(()) }
/// ```
impl World {
    /// A field of one of an actor's components.
    pub fn field<'a>(
        &self,
        actor: impl Into<ActorName<'a>>,
        component: &str,
        field: &str,
    ) -> Result<Value, StateError> {
        self.state.field(actor.into(), (component, field), &self.streamer)
    }

    /// Sets a field to any value that [converts](Value::convert) to its type.
    pub fn set_field<'a>(
        &mut self,
        actor: impl Into<ActorName<'a>>,
        component: &str,
        field: &str,
        value: &Value,
    ) -> Result<(), StateError> {
        let actor = self.own(actor)?;
        self.state.set_field(actor, (component, field), value, &mut self.streamer)
    }

    /// The name of an actor that is loaded, has been changed, or is a character.
    pub fn name_of(&self, id: ActorId) -> Option<ActorName<'_>> {
        self.state.name_of_any(id, &self.streamer)
    }

    /// Where an actor is.
    pub fn placement<'a>(&self, actor: impl Into<ActorName<'a>>) -> Result<Placement, StateError> {
        self.state.placement(actor.into())
    }

    /// Whether an actor that is not loaded has been moved, spawned or destroyed. This needs no recall.
    pub fn fate<'a>(&self, actor: impl Into<ActorName<'a>>) -> Fate {
        self.state.fate(actor.into().id())
    }

    /// Moves an actor, near or far. From then on it loads and unloads with the place where it is.
    pub fn place<'a>(
        &mut self,
        actor: impl Into<ActorName<'a>>,
        placement: Placement,
    ) -> Result<(), StateError> {
        let actor = self.own(actor)?;
        self.state.place(actor, placement, &mut self.streamer).map(|()| self.follow(actor.id()))
    }

    /// Adds an actor, which arrives like any other once a source is near and its assets are loaded. The actors of a
    /// spawnable `prefab` of its owner's become its children, `NAME/CHILD`, and go where it goes until they are moved.
    ///
    /// The name must be new. That of an actor that has not been loaded or looked up cannot be checked, and
    /// that actor is away for as long as this one lives.
    pub fn spawn<'a>(
        &mut self,
        actor: impl Into<ActorName<'a>>,
        prefab: Option<&str>,
        placement: Placement,
    ) -> Result<ActorId, StateError> {
        self.state.spawn(actor.into(), prefab, placement, &mut self.streamer)
    }

    /// Removes an actor for good. A spawned one takes the children that are still with it, and frees its name.
    pub fn destroy<'a>(&mut self, actor: impl Into<ActorName<'a>>) -> Result<(), StateError> {
        let actor = self.own(actor)?;
        self.state.destroy(actor, &mut self.streamer).map(|()| self.follow(actor.id()))
    }

    /// [Destroys](Self::destroy) a loaded actor, and returns whether it was still there.
    pub fn destroy_entity(&mut self, entity: Entity) -> Result<bool, StateError> {
        let is_live = self.entities().id(entity).and_then(|id| self.entities().find(id)) == Some(entity);
        let Some((cell, actor)) = self.cell_with(entity).zip(self.actor(entity)).filter(|_| is_live) else {
            return Ok(false);
        };
        let [owner, name] = [self.owner_of(cell), actor.name()].map(String::from);
        self.destroy(ActorName::owned(&owner, &name)).map(|()| true)
    }

    /// Looks some actors up in the background, without their cells or assets. From
    /// [`Event::Recalled`](crate::Event::Recalled) until [`Self::end_recall`] they can be read, loaded or not, and a
    /// change to one that does not exist is refused.
    pub fn recall<'a>(&mut self, actors: impl IntoIterator<Item: Into<ActorName<'a>>>) -> RecallId {
        let actors = Vec::from_iter(actors.into_iter().map(Into::into));
        self.direct(|director, scene| actors.iter().for_each(|actor| director.appoint(actor.id(), scene)));
        self.state.recall(actors.into_iter(), &self.streamer)
    }

    /// Blocks until every recall has been looked up. It runs no frame.
    pub fn wait_for_recalls(&mut self) {
        while self.state.take_findings(&mut self.streamer) {
            if !self.jobs.pump() {
                std::thread::sleep(NAP);
            }
        }
    }

    /// Returns whether it had not ended yet.
    pub fn end_recall(&mut self, id: RecallId) -> bool {
        self.state.end_recall(id)
    }

    /// Takes some state of every actor that has `tag` back to what was cooked or generated, loaded or not.
    ///
    /// This takes time in proportion to the changed and the loaded actors. It waits for the disk if some were changed
    /// while unloaded so lately that their tags are not known yet.
    pub fn reset(&mut self, tag: &str, what: Reset<'_>) {
        self.state.ask_for_checks(&self.streamer);
        self.wait_for_recalls();
        self.state.reset(tag, what, &mut self.streamer);
        self.direct(Director::follow_all);
    }

    fn own<'a>(&self, actor: impl Into<ActorName<'a>>) -> Result<ActorName<'a>, StateError> {
        let actor = actor.into();
        self.state.require_authority(actor).map(|()| actor)
    }
}
