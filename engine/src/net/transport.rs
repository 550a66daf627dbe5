//! What carries datagrams.

use std::io;
use std::net::{SocketAddr, UdpSocket};

/// The most bytes in a datagram.
pub(super) const DATAGRAM: usize = renetcode::NETCODE_MAX_PACKET_BYTES;
/// The most datagrams that one tick takes, so that no flood holds it up.
const BATCH: usize = 8192;

/// Sends and receives datagrams of up to 1,400 bytes, without blocking. It may lose, repeat or reorder them.
///
/// UDP and a [`Network`](super::Network) are built in. A platform's relay can be another.
pub trait Transport: Send + 'static {
    /// Sends a datagram, or loses it.
    fn send(&mut self, to: SocketAddr, datagram: &[u8]);

    /// Puts the next datagram into `buffer`, and returns its length and its sender.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;

    /// Where it receives.
    fn address(&self) -> SocketAddr;
}

pub(super) struct Udp(UdpSocket, SocketAddr);

impl Udp {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        socket.local_addr().map(|address| Self(socket, address))
    }
}

impl Transport for Udp {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let _ = self.0.send_to(datagram, to);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        match self.0.recv_from(buffer) {
            Ok(received) => Some(received),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            // Windows tells here of a datagram that was too long, or of one that was not delivered. Others may follow.
            Err(_) => Some((0, self.1)),
        }
    }

    fn address(&self) -> SocketAddr {
        self.1
    }
}

/// Shows `take` each datagram that waits, and that `renetcode` can be given.
pub(super) fn drain(
    transport: &mut dyn Transport,
    mut take: impl FnMut(&mut dyn Transport, SocketAddr, &mut [u8]),
) {
    let mut buffer = [0; DATAGRAM];
    for _ in 0..BATCH {
        let Some((len, from)) = transport.receive(&mut buffer) else { break };
        if let Some(datagram) = buffer.get_mut(..len).filter(|datagram| is_framed(datagram)) {
            take(transport, from, datagram);
        }
    }
}

/// `renetcode` trusts the length that a datagram gives for its sequence number, and adds to that number unchecked.
fn is_framed(datagram: &[u8]) -> bool {
    const TAG: usize = 16;
    datagram
        .first()
        .map(|prefix| usize::from(prefix >> 4))
        .is_some_and(|sequence| sequence < 8 && datagram.len() > sequence + TAG)
}
