//! Who may join, and who has been here.

use std::collections::VecDeque;
use std::fmt;

use super::{PlayerId, PlayerState, SeatId};
use crate::persist::Facts;

/// The machine that some players sit at. No client can take on another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Account {
    /// The authority's own.
    Local,
    /// A client of an open server: the hash of the secret that it has shown.
    Guest([u8; 32]),
    /// A client of a secure server: the number that the game's own service has put in its ticket.
    Signed(u64),
}

/// A remote player who asks to join. All but the account is untrusted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applicant<'a> {
    /// As the player has typed it.
    pub name: &'a str,
    /// That of its client.
    pub account: Account,
    /// Whatever its client has sent, such as a password.
    pub credentials: &'a [u8],
}

type Gate = Box<dyn FnMut(Applicant<'_>) -> Result<(), String> + Send>;

/// Outlives worlds, decides who may join, and keeps the states of players who have left.
///
/// ```
/// use cellstream::framework::Session;
///
/// let session = Session::named("friday").capacity(8).gate(|applicant| match applicant.credentials {
///     b"swordfish" => Ok(()),
///     _ => Err("that is not the password".into()),
/// });
/// ```
#[must_use]
pub struct Session {
    name: String,
    capacity: usize,
    memory: usize,
    gate: Gate,
    /// The oldest first.
    parked: VecDeque<PlayerState>,
    issued: u32,
}

impl Session {
    /// One for 64 players, which lets in anybody. Clients ask for it by its name where several share a port.
    pub fn named(name: impl Into<String>) -> Self {
        let gate: Gate = Box::new(|_| Ok(()));
        Self { name: name.into(), capacity: 64, memory: 1024, gate, parked: VecDeque::new(), issued: 0 }
    }

    /// Sets how many players there may be before remote ones are refused.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }
    }

    /// Sets how many states stay parked. The default is 1,024, and the oldest is dropped first.
    pub fn memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Has each remote player that there is room for pass `gate`. A refusal's text is shown to the player.
    pub fn gate(self, gate: impl FnMut(Applicant<'_>) -> Result<(), String> + Send + 'static) -> Self {
        Self { gate: Box::new(gate), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The states of the players who have left and may come back, the oldest first.
    pub fn parked(&self) -> impl Iterator<Item = &PlayerState> {
        self.parked.iter()
    }

    /// `present` counts the players who are here or on their way.
    pub(crate) fn admit(&mut self, applicant: Applicant<'_>, present: usize) -> Result<(), String> {
        if present >= self.capacity {
            return Err(format!("it is full, with {present} players"));
        }
        (self.gate)(applicant)
    }

    /// The state that a player left with, or a new one.
    pub(super) fn unpark(&mut self, key: (Account, SeatId), name: &str) -> PlayerState {
        let parked = self.parked.iter().position(|state| state.key == Some(key));
        let state = parked.and_then(|at| self.parked.remove(at)).unwrap_or_else(|| {
            let id = PlayerId(self.issued);
            self.issued += 1;
            PlayerState { id, name: String::new(), values: Facts::default(), pawn: None, key: Some(key) }
        });
        PlayerState { name: name.into(), ..state }
    }

    pub(super) fn park(&mut self, state: PlayerState) {
        self.parked.push_back(state);
        if self.parked.len() > self.memory {
            self.parked.pop_front();
        }
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::named("")
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("name", &self.name)
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}
