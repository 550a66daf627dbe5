//! What an [`Instance`] can do with other machines.

use std::any::Any;

use super::client::Client;
use super::server::Server;
use super::ticket::MAX_SESSION;
use super::{Dial, Limits, Listener, Traffic};
use crate::framework::{Error, Game, House, Instance, NetMode, PlayerId};

/// Networking, with the feature `net`.
impl<G: Game> Instance<G> {
    /// Takes clients from now on, or once it has a world: as a listen server while it has local players, and else as a dedicated
    /// one. Any clients that it had are dropped.
    pub fn listen(&mut self, listener: &Listener, limits: Limits) -> Result<(), Error> {
        if self.net_mode() == NetMode::Client {
            return Err(Error::NotAuthority);
        }
        self.disconnect();
        self.link = Some(Box::new(Server::new(listener.open_port(self.session().name())?, limits)));
        self.follow_link();
        Ok(())
    }

    /// Becomes a client, with all its local players. Any current world stays, with no players, until the server has named another.
    /// [`Self::tick`] tells if that fails.
    pub fn connect(&mut self, dial: Dial) -> Result<(), Error> {
        if self.seats().iter().next().is_none() {
            return Err(Error::NoPlayer);
        } else if dial.session.len() > MAX_SESSION {
            return Err(Error::TooLong { what: "a session's name", limit: MAX_SESSION });
        } else if dial.credentials.len() > Dial::MAX_CREDENTIALS {
            return Err(Error::TooLong { what: "a client's credentials", limit: Dial::MAX_CREDENTIALS });
        }
        let client = Client::new(dial)?;
        self.disconnect();
        self.link = Some(Box::new(client));
        self.follow_link();
        (&mut self.house as &mut House).vacate();
        Ok(())
    }

    /// A server drops its clients, and plays on alone. A client leaves its server, and keeps the world as it was until it
    /// [opens](Self::open) another.
    pub fn disconnect(&mut self) {
        self.link.take().into_iter().for_each(|mut link| link.close(&mut self.house));
        self.follow_link();
    }

    /// Whether it is a server, or a client that has not lost its own.
    pub fn is_online(&self) -> bool {
        self.link.is_some()
    }

    /// Has a client ask whether it has all the state of what it streams. It does so by itself when its sources have moved.
    pub fn synchronize(&mut self) {
        self.link
            .as_deref_mut()
            .and_then(|link| (link as &mut dyn Any).downcast_mut())
            .into_iter()
            .for_each(Client::synchronize);
    }

    /// Whether a client has all the state that the server had for its sources when it last asked. The authority always has.
    pub fn is_synchronized(&self) -> bool {
        self.end::<Client>()
            .map_or(self.net_mode() != NetMode::Client, |client| client.is_synchronized(&self.house))
    }

    /// On a server, that of the connection of a remote player. On a client, that of its own.
    pub fn traffic(&self, player: PlayerId) -> Option<Traffic> {
        self.end::<Client>()
            .map(Client::traffic)
            .or_else(|| self.end::<Server>()?.traffic(player, self.play()?))
    }

    fn end<T: Any>(&self) -> Option<&T> {
        (self.link.as_deref()? as &dyn Any).downcast_ref()
    }
}
