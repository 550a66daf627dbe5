//! A client's end of its connection.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;
use std::{fmt, io};

use renetcode::{ClientAuthentication, NetcodeClient, generate_random_bytes};

use super::channel::FAREWELLS;
use super::transport::{Udp, drain};
use super::{Key, Ticket, Transport};
use crate::framework::Disconnection;

/// The secret by which an open server knows a client that comes back. Keep one for each server, and show it to no other.
#[derive(Clone, PartialEq, Eq)]
pub struct Identity(pub [u8; 32]);

impl Identity {
    /// A random one.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }
}

type Tickets = Box<dyn FnMut() -> Option<Ticket> + Send>;

/// The way to a server, for [`Instance::connect`](crate::framework::Instance::connect).
#[must_use]
pub struct Dial {
    pub(super) transport: Box<dyn Transport>,
    server: SocketAddr,
    pub(super) session: String,
    tickets: Option<Tickets>,
    pub(super) identity: Identity,
    pub(super) credentials: Vec<u8>,
    timeout: Duration,
    pub(super) delay: Duration,
}

impl Dial {
    /// The most bytes of credentials.
    pub const MAX_CREDENTIALS: usize = 4096;

    /// Over UDP. For a server on loopback, the client's own socket is there too.
    pub fn udp(server: SocketAddr) -> io::Result<Self> {
        let own: IpAddr = match server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self::over(Udp::bind((own, 0).into())?, server))
    }

    /// Over any transport.
    pub fn over(transport: impl Transport, server: SocketAddr) -> Self {
        Self {
            transport: Box::new(transport),
            server,
            session: String::new(),
            tickets: None,
            identity: Identity::generate(),
            credentials: Vec::new(),
            timeout: Duration::from_secs(10),
            delay: Duration::from_millis(100),
        }
    }

    /// Asks an open server for the session of this name, and not for its oldest.
    pub fn session(self, session: impl Into<String>) -> Self {
        Self { session: session.into(), ..self }
    }

    /// Sets who the client is to an open server. By default it is somebody new.
    pub fn identity(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// Connects to a secure server. Each connection takes a new ticket, so hard travel asks for one too.
    pub fn tickets(self, next: impl FnMut() -> Option<Ticket> + Send + 'static) -> Self {
        Self { tickets: Some(Box::new(next)), ..self }
    }

    /// Sets what the session's [gate](crate::framework::Session::gate) is shown.
    pub fn credentials(self, credentials: impl Into<Vec<u8>>) -> Self {
        Self { credentials: credentials.into(), ..self }
    }

    /// Sets how long the server may be silent. The default is 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how far behind simulated proxies are shown. The default of 100 ms hides the loss of two updates in a row.
    pub fn interpolation(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Starts a connection.
    pub(super) fn call(&mut self) -> Result<Line, Disconnection> {
        let ticket = match &mut self.tickets {
            Some(next) => next(),
            None => Ticket::issue(&Key::OPEN, 0, &self.session, &[self.server], Duration::MAX).ok(),
        };
        let mut connect_token = *ticket.ok_or(Disconnection::Unreachable)?.0;
        connect_token.timeout_seconds = self.timeout.as_secs_f64().ceil().max(1.0) as i32;
        let netcode = NetcodeClient::new(Duration::ZERO, ClientAuthentication::Secure { connect_token });
        netcode.map(|netcode| Line(netcode.into())).map_err(|_| Disconnection::Unreachable)
    }
}

/// One connection of a dial.
pub(super) struct Line(Box<NetcodeClient>);

impl Line {
    pub(super) fn is_open(&self) -> bool {
        self.0.is_connected()
    }

    /// Shows `take` each packet that has come, and keeps the connection alive.
    pub(super) fn receive(
        &mut self,
        dial: &mut Dial,
        elapsed: Duration,
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), Disconnection> {
        drain(&mut *dial.transport, |_, _, datagram| {
            self.0.process_packet(datagram).into_iter().for_each(&mut take);
        });
        // A long frame of the client's own is no silence of the server's.
        if let Some((datagram, to)) = self.0.update(elapsed.min(dial.timeout / 2)) {
            dial.transport.send(to, datagram);
        }
        match self.0.disconnect_reason() {
            None => Ok(()),
            Some(renetcode::DisconnectReason::ConnectionTimedOut) => Err(Disconnection::TimedOut),
            Some(renetcode::DisconnectReason::DisconnectedByServer) => Err(Disconnection::Closed),
            Some(renetcode::DisconnectReason::ConnectionDenied) => {
                Err(Disconnection::Refused("the server is full".into()))
            }
            Some(_) => Err(Disconnection::Unreachable),
        }
    }

    pub(super) fn send(&mut self, dial: &mut Dial, packet: &[u8]) {
        if let Ok((to, datagram)) = self.0.generate_payload_packet(packet) {
            dial.transport.send(to, datagram);
        }
    }

    pub(super) fn hang_up(&mut self, dial: &mut Dial) {
        if let Ok((to, datagram)) = self.0.disconnect() {
            (0..FAREWELLS).for_each(|_| dial.transport.send(to, datagram));
        }
    }
}

impl fmt::Debug for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dial")
            .field("server", &self.server)
            .field("session", &self.session)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").finish_non_exhaustive()
    }
}
