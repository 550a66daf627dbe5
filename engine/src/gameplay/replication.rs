//! What a client is told of gameplay. It works out the rest as its server does.

use super::{Agenda, Director};
use crate::pack::ActorId;
use crate::persist::{Persistence, Posting, Presence};

impl Director {
    pub(crate) fn agenda(&self) -> &Agenda {
        self.story.schedules.agenda()
    }

    pub(crate) fn follow_agenda(&mut self, agenda: Agenda) {
        *self.story.schedules.agenda_mut() = agenda;
    }

    /// That of a character that is present.
    pub(crate) fn posting(&self, id: ActorId, state: &Persistence) -> Option<Posting> {
        let part = self.characters.around(id).filter(|_| state.presence(id) != Presence::Away)?;
        let spawner = self.gazetteer[part.origin(&self.gazetteer).unwrap_or(part.spawners[0])].id;
        Some(Posting { spawner, is_detached: part.memory.is_detached })
    }

    pub(crate) fn follow_posting(&mut self, id: ActorId, posting: Option<Posting>) {
        if let Some(part) = self.characters.part_mut(id) {
            part.is_posted = posting.is_some();
            part.memory.is_detached = posting.is_some_and(|it| it.is_detached);
            part.memory.spawner = posting.map(|it| it.spawner).or(part.memory.spawner);
        }
    }
}
