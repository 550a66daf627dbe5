//! The secure mode: a game's own service signs tickets, and its servers take no client without one.

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use renetcode::{ConnectToken, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use crate::pack::codec::{Put, Reader};

/// Tells cellstream's datagrams from those of other users of netcode. It never changes, so that an older client can be told of
/// its [version](super::PROTOCOL).
pub(super) const NETCODE: u64 = u64::from_le_bytes(*b"cellstrm");
/// The most bytes in the name of a session.
pub(super) const MAX_SESSION: usize = 200;
/// How long either end may be silent, at most.
const SILENCE: i32 = 600;

/// The secret that a secure server shares with the service that issues its tickets. No client may have it.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(pub [u8; 32]);

/// Lets one client into one session of a secure server, for a while, as one account. It holds the keys of that connection, so it
/// must reach the client over a private channel, such as HTTPS.
#[derive(Clone)]
pub struct Ticket(pub(super) Box<ConnectToken>);

/// Why there is no ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum TicketError {
    #[error("a ticket is for 1 to 32 addresses")]
    Addresses,
    #[error("a session's name has at most {MAX_SESSION} bytes")]
    Session,
    #[error("the bytes are not a ticket")]
    Malformed,
}

impl Key {
    /// That of every open server.
    pub(super) const OPEN: Self = Self([0; 32]);

    /// A random one.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }
}

impl Ticket {
    /// One for the [account](crate::framework::Account::Signed) of this number. The client tries the `servers` in turn.
    pub fn issue(
        key: &Key,
        account: u64,
        session: &str,
        servers: &[SocketAddr],
        valid_for: Duration,
    ) -> Result<Self, TicketError> {
        if session.len() > MAX_SESSION {
            return Err(TicketError::Session);
        }
        let mut claims = Vec::new();
        claims.plain(&account);
        claims.text(session);
        claims.resize(NETCODE_USER_DATA_BYTES, 0);
        // A new id lets a player come back while the server still waits for its old connection.
        let (id, seconds) =
            (u64::from_le_bytes(generate_random_bytes()), valid_for.as_secs().min(u32::MAX.into()));
        let token = ConnectToken::generate(
            wall_clock(),
            NETCODE,
            seconds,
            id,
            SILENCE,
            servers.into(),
            claims.first_chunk(),
            &key.0,
        );
        token.map(|token| Self(token.into())).map_err(|_| TicketError::Addresses)
    }

    /// What to send to the client.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes).expect("a vector takes any bytes");
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, TicketError> {
        let is_usable = |token: &ConnectToken| {
            token.server_addresses[0].is_some() && token.create_timestamp <= token.expire_timestamp
        };
        ConnectToken::read(&mut bytes)
            .ok()
            .filter(is_usable)
            .map(|token| Self(token.into()))
            .ok_or(TicketError::Malformed)
    }
}

/// The account and the session that a connection's ticket names.
pub(super) fn claims(user_data: &[u8]) -> (u64, &str) {
    let mut claims = Reader(user_data);
    (claims.plain().unwrap_or_default(), claims.text().unwrap_or_default())
}

pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Key").finish_non_exhaustive()
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ticket").finish_non_exhaustive()
    }
}
