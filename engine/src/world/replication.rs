//! What replication reads of a server's [`World`], and writes to a client's.

use std::time::Duration;

use glam::DVec3;

use super::World;
use crate::gameplay::Agenda;
use crate::pack::{ActorId, GridId, LayerId, State};
use crate::persist::{Difference, Zone};

/// Both ends. Each is that of its name in `persist` or `stream`.
impl World {
    pub(crate) fn pack_hash(&self) -> [u8; 32] {
        self.streamer.catalog.hash(self.seed())
    }

    pub(crate) fn for_each_reach(&self, visit: impl FnMut(GridId, DVec3, f64)) {
        self.streamer.for_each_reach(visit);
    }
}

/// A server.
impl World {
    pub(crate) fn log_changes(&mut self, is_open: bool) {
        self.state.log_changes(is_open);
    }

    pub(crate) fn take_changes(&mut self, noted: &mut Vec<ActorId>) -> bool {
        self.state.take_changes(noted)
    }

    pub(crate) fn difference(&self, id: ActorId) -> Option<Difference<'_>> {
        let difference = self.state.difference(id, &self.streamer)?;
        Some(Difference {
            posting: self.director.posting(id, &self.state).filter(|_| difference.fate.position().is_some()),
            ..difference
        })
    }

    pub(crate) fn locate(&self, ids: &[ActorId]) -> Vec<(ActorId, Zone)> {
        self.state.locate(ids, &self.streamer)
    }

    pub(crate) fn own_layers(&self) -> impl Iterator<Item = State> {
        (0..self.settings().layers.len() as u32).map(|layer| self.streamer.layers.own(LayerId(layer)))
    }

    pub(crate) fn agenda(&self) -> &Agenda {
        self.director.agenda()
    }
}

/// A client.
impl World {
    /// From now on a server decides for its actors, and for what the calendar plays.
    pub(crate) fn become_replica(&mut self) {
        self.state.become_replica();
    }

    pub(crate) fn conform(&mut self, difference: Difference<'_>) {
        let (id, posting) = (difference.name.id(), difference.posting);
        self.state.conform(difference, &mut self.streamer);
        self.director.follow_posting(id, posting);
        self.follow(id);
    }

    pub(crate) fn finish_conforming(&mut self) {
        self.state.finish_conforming(&self.streamer);
    }

    pub(crate) fn follow_layers(&mut self, states: Vec<State>) {
        let changed =
            (0..).map(LayerId).zip(self.own_layers().zip(states)).filter(|(_, (own, told))| own != told);
        Vec::from_iter(changed).into_iter().for_each(|(layer, (_, state))| self.set_layer(layer, state));
    }

    pub(crate) fn follow_agenda(&mut self, agenda: Agenda) {
        self.director.follow_agenda(agenda);
    }

    pub(crate) fn follow_clock(&mut self, clock: Duration) {
        self.kept.clock = clock;
        self.advance_clock(Duration::ZERO);
    }
}
