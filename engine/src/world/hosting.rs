//! What the framework asks of a [`World`].

use std::time::Duration;

use super::World;
use crate::entity::Placement;
use crate::pack::{ActorId, CellId};
use crate::persist::Fate;

impl World {
    /// Where an actor is that is loaded, or has been moved or spawned.
    pub(crate) fn whereabouts(&self, id: ActorId) -> Option<Placement> {
        self.state.whereabouts(id)
    }

    pub(crate) fn children_of(&self, id: ActorId) -> impl Iterator<Item = ActorId> {
        self.state.children_of(id)
    }

    pub(crate) fn is_authority_of(&self, id: ActorId) -> bool {
        !self.state.is_replica()
            || self.name_of(id).is_some_and(|name| self.state.require_authority(name).is_ok())
    }

    /// Streams for a frame that takes no game time. Returns whether all that is wanted has been read.
    pub(crate) fn read_ahead(&mut self, elapsed: Duration) -> bool {
        self.stream(elapsed);
        !self.is_reading()
    }

    pub(crate) fn is_spawned(&self, id: ActorId) -> bool {
        self.state.is_spawned(id)
    }

    pub(crate) fn is_destroyed(&self, id: ActorId) -> bool {
        self.state.fate(id) == Fate::Destroyed
    }

    pub(crate) fn is_loose(&self, cell: CellId) -> bool {
        self.streamer.is_loose(cell)
    }

    pub(crate) fn is_server(&self) -> bool {
        self.streamer.catalog.is_server
    }
}
