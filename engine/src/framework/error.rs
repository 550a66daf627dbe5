//! Why the framework refuses, and why a connection ends.

use super::{Call, OpenError, Seats};
use crate::persist::StateError;

/// Why a call has changed nothing, or what has gone wrong in a tick.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum Error {
    #[error("cannot open the world `{world}`: {cause}")]
    Open { world: String, cause: OpenError },
    #[error("only the authority may do that, and this is a client")]
    NotAuthority,
    #[error("a client may call only the server, and only on what it owns")]
    NotOwner,
    #[error("there is no such controller")]
    NoController,
    #[error("there is no such player")]
    NoPlayer,
    #[error("the actor is neither loaded, nor moved or spawned")]
    NoActor,
    #[error("an actor cannot own itself, nor what owns it")]
    OwnershipCycle,
    #[error(
        "the call has {bytes} bytes; a reliable one may have {}, and another {}",
        Call::MAX_BYTES,
        Call::MAX_UNRELIABLE_BYTES
    )]
    CallTooLarge { bytes: usize },
    #[error("an instance has at most {} local players", Seats::MAX)]
    NoSeat,
    #[error("another session is called `{name}` on this listener")]
    SessionTaken { name: String },
    #[error("{what} has over {limit} bytes")]
    TooLong { what: &'static str, limit: usize },
    #[error("the game mode cannot spawn a pawn: {0}")]
    Pawn(#[from] StateError),
    #[error("no connection to the server: {0}")]
    Disconnected(#[from] Disconnection),
}

/// Why a connection has ended. Both ends are told the same, if the network allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum Disconnection {
    #[error("the server speaks protocol {server}, and the client {client}; update the older one")]
    Protocol { server: u32, client: u32 },
    #[error("the client's packs or seed are not the server's; both need the same")]
    PackMismatch,
    #[error("the server has no session `{0}`")]
    NoSession(String),
    #[error("the session has refused: {0}")]
    Refused(String),
    #[error("the client has been sent away: {0}")]
    Kicked(String),
    #[error("the same player has connected again")]
    Replaced,
    #[error("the client has left")]
    Left,
    #[error("the server has closed")]
    Closed,
    #[error("the server is changing worlds")]
    Travelling,
    #[error("nothing answers; check the address, and the ticket if the server is a secure one")]
    Unreachable,
    #[error("the other end has been silent for too long")]
    TimedOut,
    #[error("a message is malformed: {0}")]
    Malformed(String),
    #[error("a message is too large")]
    Oversized,
    #[error("the client sends more than its limits allow")]
    Flooding,
    #[error("the client does not keep up with what it is sent")]
    TooSlow,
}
