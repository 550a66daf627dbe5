//! A server's end of its connections, which several sessions can share.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::ticket::{MAX_SESSION, NETCODE, claims, wall_clock};
use super::transport::{Udp, drain};
use super::{Key, Transport};
use crate::framework::Error;

/// The most that `renetcode` allows.
const CONNECTIONS: usize = 1024;
/// The most packets of one connection that wait for its session's tick. Any more are lost.
const QUEUE: usize = 2048;

/// Names a connection of a listener.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConnectionId(u64);

/// What has happened on a connection.
#[derive(Debug)]
pub(super) enum Arrival {
    /// With the session that it asks for, and its account if a ticket proves one.
    Opened(String, Option<u64>),
    Packet(Vec<u8>),
    Left,
    TimedOut,
}

/// One session's share of a listener.
#[derive(Default)]
struct Desk {
    name: String,
    arrivals: Vec<(ConnectionId, Arrival)>,
}

struct Route {
    desk: u64,
    queued: usize,
}

struct Hub {
    transport: Box<dyn Transport>,
    netcode: Box<NetcodeServer>,
    is_secure: bool,
    /// The oldest first.
    desks: BTreeMap<u64, Desk>,
    routes: BTreeMap<ConnectionId, Route>,
    issued: u64,
}

/// Takes up to 1,024 clients on one address, for any number of sessions. A clone is the same listener.
///
/// It works only while an instance that [listens](crate::framework::Instance::listen) on it ticks.
#[derive(Clone)]
pub struct Listener(Arc<Mutex<Hub>>);

impl Listener {
    /// An open one on UDP: anybody can connect, and whoever sees a connection begin can read it. With port 0, the system chooses.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        Udp::bind(address).map(Self::over)
    }

    /// An open one on any transport.
    pub fn over(transport: impl Transport) -> Self {
        let (transport, netcode) = (Box::new(transport), netcode(ServerAuthentication::Unsecure, Vec::new()));
        let (desks, routes, issued) = Default::default();
        Self(Arc::new(Mutex::new(Hub { transport, netcode, is_secure: false, desks, routes, issued })))
    }

    /// Has it take only clients with a [`Ticket`](super::Ticket) that was issued with `key` for one of its `public` addresses.
    ///
    /// # Panics
    /// If an instance listens on it already.
    #[must_use]
    pub fn secure(self, key: &Key, public: &[SocketAddr]) -> Self {
        let mut hub = self.hub();
        assert!(hub.desks.is_empty(), "a listener is made secure before it is used");
        (hub.netcode, hub.is_secure) =
            (netcode(ServerAuthentication::Secure { private_key: key.0 }, public.into()), true);
        drop(hub);
        self
    }

    /// Where it receives.
    pub fn address(&self) -> SocketAddr {
        self.hub().transport.address()
    }

    pub(super) fn open_port(&self, session: &str) -> Result<Port, Error> {
        let mut hub = self.hub();
        if session.len() > MAX_SESSION {
            return Err(Error::TooLong { what: "a session's name", limit: MAX_SESSION });
        } else if hub.desks.values().any(|desk| desk.name == session) {
            return Err(Error::SessionTaken { name: session.into() });
        }
        hub.issued += 1;
        let desk = hub.issued;
        hub.desks.insert(desk, Desk { name: session.into(), arrivals: Vec::new() });
        Ok(Port { listener: self.clone(), desk, seen: hub.netcode.current_time() })
    }

    fn hub(&self) -> MutexGuard<'_, Hub> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn netcode(authentication: ServerAuthentication, public_addresses: Vec<SocketAddr>) -> Box<NetcodeServer> {
    let (current_time, max_clients) = (wall_clock(), CONNECTIONS);
    NetcodeServer::new(ServerConfig {
        current_time,
        max_clients,
        protocol_id: NETCODE,
        public_addresses,
        authentication,
    })
    .into()
}

impl Hub {
    fn poll(&mut self, elapsed: Duration) {
        let Self { transport, netcode, is_secure, desks, routes, .. } = self;
        // Tickets expire by the wall's clock, whatever the game says has passed.
        netcode.update(if *is_secure {
            wall_clock().saturating_sub(netcode.current_time())
        } else {
            elapsed
        });
        drain(&mut **transport, |transport, from, datagram| {
            let (id, arrival) = match netcode.process_packet(from, datagram) {
                ServerResult::None => return,
                ServerResult::PacketToSend { addr, payload } => return transport.send(addr, payload),
                ServerResult::Payload { client_id, payload } => (client_id, Arrival::Packet(payload.into())),
                ServerResult::ClientDisconnected { client_id, .. } => (client_id, Arrival::Left),
                ServerResult::ClientConnected { client_id, addr, user_data, payload } => {
                    transport.send(addr, payload);
                    let (account, session) = claims(&user_data[..]);
                    // The oldest session takes a client that names none, and refuses one that names an unknown one.
                    let desk =
                        desks.iter().find(|(_, desk)| desk.name == session).or(desks.first_key_value());
                    routes
                        .extend(desk.map(|(&desk, _)| (ConnectionId(client_id), Route { desk, queued: 0 })));
                    (client_id, Arrival::Opened(session.into(), is_secure.then_some(account)))
                }
            };
            let is_packet = matches!(arrival, Arrival::Packet(_));
            if let Some(route) =
                routes.get_mut(&ConnectionId(id)).filter(|it| it.queued < QUEUE || !is_packet)
            {
                route.queued += 1;
                desks.entry(route.desk).or_default().arrivals.push((ConnectionId(id), arrival));
            }
        });
        routes.retain(|id, _| netcode.is_client_connected(id.0));
    }
}

/// One session's use of a listener.
pub(super) struct Port {
    listener: Listener,
    desk: u64,
    /// The listener's time as this last looked.
    seen: Duration,
}

impl Port {
    /// Replaces `arrivals` by what has happened to the session's connections, and keeps those alive.
    pub(super) fn receive(
        &mut self,
        elapsed: Duration,
        timeout: impl Fn(ConnectionId) -> Duration,
        arrivals: &mut Vec<(ConnectionId, Arrival)>,
    ) {
        let hub = &mut *self.listener.hub();
        // Of the sessions that tick in one frame, only the first moves the clock.
        hub.poll(if hub.netcode.current_time() == self.seen { elapsed } else { Duration::ZERO });
        self.seen = hub.netcode.current_time();
        arrivals.clear();
        std::mem::swap(arrivals, &mut hub.desks.entry(self.desk).or_default().arrivals);
        for (&id, route) in hub.routes.iter_mut().filter(|(_, route)| route.desk == self.desk) {
            route.queued = 0;
            let is_silent =
                hub.netcode.time_since_last_received_packet(id.0).is_none_or(|silence| silence > timeout(id));
            match hub.netcode.update_client(id.0) {
                ServerResult::PacketToSend { addr, payload } if !is_silent => {
                    hub.transport.send(addr, payload);
                }
                ServerResult::None if !is_silent => {}
                _ => arrivals.push((id, Arrival::TimedOut)),
            }
        }
    }

    pub(super) fn send(&self, to: ConnectionId, packet: &[u8]) {
        let hub = &mut *self.listener.hub();
        if let Ok((address, datagram)) = hub.netcode.generate_payload_packet(to.0, packet) {
            hub.transport.send(address, datagram);
        }
    }

    /// Forgets a connection. Its client is not told, lest that overtake the reason that it has been sent.
    pub(super) fn hang_up(&self, id: ConnectionId) {
        let mut hub = self.listener.hub();
        hub.netcode.disconnect(id.0);
        hub.routes.remove(&id);
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        let Hub { netcode, desks, routes, .. } = &mut *self.listener.hub();
        desks.remove(&self.desk);
        routes
            .extract_if(.., |_, route| route.desk == self.desk)
            .for_each(|(id, _)| _ = netcode.disconnect(id.0));
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Listener").field(&self.address()).finish()
    }
}
