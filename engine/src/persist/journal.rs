//! The change log that a server reads, and what a client may not change.
#![cfg_attr(not(feature = "net"), allow(dead_code, reason = "only `net` opens a log or makes a replica"))]

use foldhash::HashSet;

use super::{ActorName, Persistence, StateError};
use crate::pack::{ActorId, ComponentSchema};

/// The actors whose fate or replicated fields may have changed. It costs a branch until it is opened.
#[derive(Debug, Default)]
pub(super) struct Journal {
    pub is_open: bool,
    /// Any actor may have.
    pub is_void: bool,
    pub noted: Vec<ActorId>,
}

impl Journal {
    pub(super) fn note(&mut self, id: ActorId) {
        if self.is_open {
            self.noted.push(id);
        }
    }
}

/// What a world that follows a server has beside its records.
#[derive(Debug, Default)]
pub(super) struct Replica {
    /// The actors that it has spawned itself.
    pub own: HashSet<ActorId>,
    /// An actor that was masked out of its cell no longer is.
    pub has_unmasked: bool,
}

impl Persistence {
    /// Comes after a commit.
    pub(super) fn note_writes(&mut self) {
        if self.journal.is_open {
            self.journal
                .noted
                .extend(self.entities.changed_for_clients().filter_map(|entity| self.entities.id(entity)));
        }
    }

    /// Whether records hold a component. A client's hold all that its server has told it.
    pub(super) fn keeps(&self, schema: &ComponentSchema) -> bool {
        schema.persist || schema.replicate && self.replica.is_some()
    }

    pub(crate) fn is_replica(&self) -> bool {
        self.replica.is_some()
    }

    /// Refuses an actor whose authority is a server.
    pub(crate) fn require_authority(&self, actor: ActorName<'_>) -> Result<(), StateError> {
        let Some(Replica { own, .. }) = &self.replica else { return Ok(()) };
        let name = self.origin_of(actor.owner, actor.name).parent(actor.name).unwrap_or(actor.name);
        let is_own = own.contains(&ActorId::owned(actor.owner, name));
        if is_own { Ok(()) } else { Err(StateError::NotAuthority { actor: actor.to_string() }) }
    }
}
