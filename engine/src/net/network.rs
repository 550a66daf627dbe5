//! A network in memory, with loss, delay and reordering.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use derive_setters::Setters;

use super::Transport;
use crate::procgen::Random;

/// How a [`Network`] treats each datagram. The default delivers all, at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Conditions {
    /// The share that is lost, from 0 to 1.
    pub loss: f64,
    /// The least time that one takes, each way.
    pub delay: Duration,
    /// The most time that it takes beyond that. This reorders them.
    pub jitter: Duration,
}

/// Datagrams by the time that they arrive, their sender, and their number among its.
type Mailbox = BTreeMap<(Duration, SocketAddr, u64), Vec<u8>>;

#[derive(Debug)]
struct Wires {
    conditions: Conditions,
    now: Duration,
    random: Random,
    sockets: u32,
    mailboxes: BTreeMap<SocketAddr, Mailbox>,
}

/// A network in memory, whose time passes only in [`Self::advance`]. A clone is the same network.
///
/// What each socket loses follows from the seed, whatever the order in which threads use their sockets.
#[derive(Clone, Debug)]
pub struct Network(Arc<Mutex<Wires>>);

/// One end of a [`Network`]. Its address means nothing outside that.
#[derive(Debug)]
pub struct Socket {
    network: Network,
    address: SocketAddr,
    random: Random,
    sent: u64,
}

impl Network {
    /// One with no socket.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let (now, sockets, mailboxes) = Default::default();
        Self(Arc::new(Mutex::new(Wires {
            conditions,
            now,
            random: Random::seeded(seed),
            sockets,
            mailboxes,
        })))
    }

    /// A socket with a new address.
    pub fn socket(&self) -> Socket {
        let mut wires = self.wires();
        wires.sockets += 1;
        let address =
            SocketAddr::from((Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + wires.sockets), 1));
        wires.mailboxes.insert(address, Mailbox::new());
        Socket { network: self.clone(), address, random: Random::seeded(wires.random.bits()), sent: 0 }
    }

    /// Changes how it treats the datagrams that are sent from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.wires().conditions = conditions;
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        self.wires().now += by;
    }

    fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Socket {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let Wires { conditions, now, mailboxes, .. } = &mut *self.network.wires();
        let arrival = *now + conditions.delay + conditions.jitter.mul_f64(self.random.unit());
        self.sent += 1;
        if let Some(mailbox) = mailboxes.get_mut(&to).filter(|_| !self.random.chance(conditions.loss)) {
            mailbox.insert((arrival, self.address, self.sent), datagram.into());
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let Wires { now, mailboxes, .. } = &mut *self.network.wires();
        // Nothing arrives in the tick that has sent it, or the order of threads would matter.
        let first = mailboxes.get_mut(&self.address)?.first_entry().filter(|first| first.key().0 < *now)?;
        let ((_, from, _), datagram) = first.remove_entry();
        let len = datagram.len().min(buffer.len());
        buffer[..len].copy_from_slice(&datagram[..len]);
        Some((len, from))
    }

    fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.network.wires().mailboxes.remove(&self.address);
    }
}
