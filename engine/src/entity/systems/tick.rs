//! What a system is told of the frame, and what it can ask of the world.

use std::any::Any;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cellstream_jobs::Scheduler;

use crate::entity::Entity;
use crate::entity::live::Roster;
use crate::pack::ActorId;

/// A system's view of the current frame. The jobs of a parallel loop can share it.
#[derive(Clone, Copy, Debug)]
pub struct Tick<'a> {
    /// The game time since the last frame.
    pub elapsed: Duration,
    /// For [`ColumnMut::for_each`](crate::entity::ColumnMut::for_each) and other loops.
    pub jobs: &'a Scheduler,
    pub(super) roster: &'a Roster,
    /// What the world lends every system, which is of a layer above this one.
    pub(crate) lent: &'a (dyn Any + Send + Sync),
    pub(super) doomed: &'a Mutex<Vec<Entity>>,
}

impl Tick<'_> {
    /// The entity of a loaded actor.
    pub fn find(&self, id: ActorId) -> Option<Entity> {
        self.roster.find(id)
    }

    /// The id of an entity's actor.
    pub fn id(&self, entity: Entity) -> Option<ActorId> {
        self.roster.id(entity)
    }

    /// Destroys an entity's actor once every system has run. Until then they all still see it.
    /// A tile of terrain cannot be destroyed, and stays.
    pub fn destroy(&self, entity: Entity) {
        self.doomed.lock().unwrap_or_else(PoisonError::into_inner).push(entity);
    }
}
