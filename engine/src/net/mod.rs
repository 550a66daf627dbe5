//! Replication, over `renet`. `docs/networking.md` is the manual.
//!
//! An [`Instance`](crate::framework::Instance) becomes a server by [listening](crate::framework::Instance::listen) on a
//! [`Listener`], and a client by [connecting](crate::framework::Instance::connect) with a [`Dial`]. A [`Playtest`] has both in
//! one process.
//!
//! | Module | Holds |
//! |---|---|
//! | `transport`, `network` | datagrams: UDP, or in memory |
//! | `listener`, `dial`, `ticket` | encrypted connections |
//! | `channel`, `wire` | messages, reliable or not, within a budget |
//! | `server`, `client` | what they say to each other |

mod channel;
mod client;
mod dial;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod instance;
mod limits;
mod listener;
mod network;
mod playtest;
mod server;
#[cfg(test)]
mod tests;
mod ticket;
mod transport;
mod wire;

pub use channel::Traffic;
pub use dial::{Dial, Identity};
pub use limits::Limits;
pub use listener::Listener;
pub use network::{Conditions, Network, Socket};
pub use playtest::Playtest;
pub use ticket::{Key, Ticket, TicketError};
pub use transport::Transport;
pub use wire::PROTOCOL;
