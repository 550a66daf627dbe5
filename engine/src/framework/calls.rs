//! Remote procedure calls.

use super::{ControllerId, Error, Event, NetMode, Play};
use crate::ActorId;

/// What a procedure is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// An actor, which may have an [owner](Play::owner).
    Actor(ActorId),
    /// A controller, which owns itself.
    Controller(ControllerId),
    /// The match, which nobody owns.
    Game,
}

/// Where a procedure runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// On the authority.
    Server,
    /// On the machine of the player who owns the subject, or else on the authority.
    Owner,
    /// On the authority and on every client.
    Everyone,
}

/// A call of a procedure, which is heard as [`Event::Called`].
///
/// ```
/// # fn fire(play: &mut cellstream::framework::Play, gun: cellstream::ActorId) -> Result<(), cellstream::framework::Error> {
/// use cellstream::framework::{Audience, Call, Subject};
///
/// play.call(Audience::Server, Call::new(Subject::Actor(gun), "fire").bytes(0.5_f32.to_le_bytes()))
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Call {
    /// What it is called on.
    pub subject: Subject,
    /// The game's name for the procedure.
    pub name: String,
    /// Its arguments, in the game's own encoding.
    pub bytes: Vec<u8>,
    /// Whether it arrives for sure, once, and in order with other such calls.
    pub is_reliable: bool,
}

impl Call {
    /// The most bytes in the name and the arguments of a reliable call.
    pub const MAX_BYTES: usize = 8000;
    /// The same for another.
    pub const MAX_UNRELIABLE_BYTES: usize = 900;

    /// A reliable call with no arguments.
    pub fn new(subject: Subject, name: impl Into<String>) -> Self {
        Self { subject, name: name.into(), bytes: Vec::new(), is_reliable: true }
    }

    /// Sets its arguments.
    pub fn bytes(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), ..self }
    }

    /// Lets it be lost, or overtaken.
    pub fn unreliable(self) -> Self {
        Self { is_reliable: false, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let bytes = self.name.len() + self.bytes.len();
        let limit = if self.is_reliable { Self::MAX_BYTES } else { Self::MAX_UNRELIABLE_BYTES };
        if bytes <= limit { Ok(()) } else { Err(Error::CallTooLarge { bytes }) }
    }
}

/// Calls.
impl Play {
    /// Calls a procedure. A client may call only the server, and only on what one of its players owns.
    pub fn call(&mut self, audience: Audience, call: Call) -> Result<(), Error> {
        call.check()?;
        let owner = self.owner_of(call.subject);
        let is_remote =
            |id| self.controller(id).is_some_and(|it| it.player.is_some() && it.local_seat().is_none());
        match (self.net_mode, audience) {
            (NetMode::Client, Audience::Server) if owner.is_some() => self.calls.push((call, None)),
            (NetMode::Client, _) => return Err(Error::NotOwner),
            (_, Audience::Owner) if owner.is_some_and(is_remote) => self.calls.push((call, owner)),
            (_, Audience::Server | Audience::Owner) => {
                let player = owner.filter(|_| audience == Audience::Server).filter(|&id| !is_remote(id));
                self.events
                    .push_back(Event::Called(call, player.and_then(|id| self.controllers[&id].player)));
            }
            (_, Audience::Everyone) => {
                self.calls.push((call.clone(), None));
                self.events.push_back(Event::Called(call, None));
            }
        }
        Ok(())
    }

    pub(crate) fn owner_of(&self, subject: Subject) -> Option<ControllerId> {
        match subject {
            Subject::Actor(actor) => self.owner(actor),
            Subject::Controller(id) => Some(id).filter(|id| self.controllers.contains_key(id)),
            Subject::Game => None,
        }
    }
}
