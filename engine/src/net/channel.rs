//! Messages over packets, within a budget. Each message is its length and then its bytes.
//!
//! Reliable ones are one stream, which is cut into pieces that each fit a packet. So `renet` never slices, and its receiving of
//! slices, which trusts their indices, is never used.

use std::collections::VecDeque;
use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::limits::Meter;
use crate::framework::Disconnection;
use crate::pack::codec::{Put, Reader};
use crate::pack::stored::Stored;

/// How many times the last word of a connection is sent.
pub(super) const FAREWELLS: usize = 8;
/// The most bytes that `renet` is given at once.
const PIECE: usize = 1000;
/// What netcode, UDP and IPv4 add to a packet.
const HEADERS: usize = 48;
/// The most reliable bytes that are on their way.
const WINDOW: usize = 256 << 10;
const RESEND: Duration = Duration::from_millis(250);

/// The ids of `renet`'s channels, which are also the first bytes of its packets for them.
const RELIABLE: u8 = 0;
const LOOSE: u8 = 1;
const ACK: u8 = 4;

/// The bytes of a connection so far, headers included. About 200 a second that keep an idle one alive are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is what it is named for")]
pub struct Traffic {
    pub sent: u64,
    pub received: u64,
}

#[derive(Debug)]
pub(super) struct Channel {
    renet: RenetClient,
    budget: Meter,
    outbox: VecDeque<u8>,
    /// Unreliable messages that are to share a piece.
    loose: Vec<u8>,
    /// The bytes of those since the last flush.
    unflushed: usize,
    /// What has come of the stream and of a loose piece, each with how much has been read.
    inboxes: [(Vec<u8>, usize); 2],
    largest: usize,
    owes_ack: bool,
    scratch: Vec<u8>,
    pub traffic: Traffic,
}

impl Channel {
    /// It sends `bandwidth` bytes a second, and takes messages of up to `largest`.
    pub(super) fn new(bandwidth: u32, largest: usize) -> Self {
        let channels = |max_memory_usage_bytes| {
            let kinds = [
                (RELIABLE, SendType::ReliableOrdered { resend_time: RESEND }),
                (LOOSE, SendType::Unreliable),
            ];
            kinds
                .map(|(channel_id, send_type)| ChannelConfig {
                    channel_id,
                    max_memory_usage_bytes,
                    send_type,
                })
                .into()
        };
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: 2 * WINDOW as u64,
            client_channels_config: channels(WINDOW),
            server_channels_config: channels(largest.max(WINDOW)),
        });
        renet.set_connected();
        let (outbox, loose, unflushed, inboxes, owes_ack, scratch, traffic) = Default::default();
        let budget = Meter::new(bandwidth, Duration::from_millis(100));
        Self { renet, budget, outbox, loose, unflushed, inboxes, largest, owes_ack, scratch, traffic }
    }

    /// Queues a message that arrives once, in order. It waits if the budget is spent.
    pub(super) fn send(&mut self, message: &impl Stored) {
        self.frame(message);
        self.outbox.extend(&self.scratch);
    }

    /// Queues a small message that may be lost. It goes with the next flush, whatever the budget.
    pub(super) fn send_loose(&mut self, message: &impl Stored) {
        self.frame(message);
        debug_assert!(self.scratch.len() <= PIECE);
        if self.loose.len() + self.scratch.len() > PIECE {
            self.renet.send_message(LOOSE, std::mem::take(&mut self.loose));
        }
        self.loose.extend(&self.scratch);
        self.unflushed += self.scratch.len();
    }

    /// Queues a game's call. One that may be lost is, if the budget is spent.
    pub(super) fn call(&mut self, message: &impl Stored, is_reliable: bool) {
        if is_reliable {
            self.send(message);
        } else if self.budget.left() > self.unflushed {
            self.send_loose(message);
        }
    }

    /// Gives `post` a packet with a last small message, whatever state the channel is in.
    pub(super) fn part(&mut self, message: &impl Stored, post: impl FnMut(&[u8])) {
        *self = Self::new(0, 0);
        self.send_loose(message);
        self.flush(post);
    }

    /// How many more bytes would go with the next flush.
    pub(super) fn room(&self) -> usize {
        let window = self.renet.channel_available_memory(RELIABLE).saturating_sub(PIECE);
        self.budget.left().min(window).saturating_sub(self.backlog() + self.unflushed)
    }

    /// The reliable bytes that wait for the budget.
    pub(super) fn backlog(&self) -> usize {
        self.outbox.len()
    }

    pub(super) fn pass(&mut self, elapsed: Duration) {
        self.renet.update(elapsed);
        self.budget.fill(elapsed);
    }

    /// Gives `post` the packets that are due.
    pub(super) fn flush(&mut self, mut post: impl FnMut(&[u8])) {
        let mut allowed = self.budget.left().saturating_sub(std::mem::take(&mut self.unflushed));
        while allowed > 0 && !self.outbox.is_empty() && self.renet.can_send_message(RELIABLE, PIECE) {
            let piece = Vec::from_iter(self.outbox.drain(..self.outbox.len().min(PIECE)));
            allowed = allowed.saturating_sub(piece.len());
            self.renet.send_message(RELIABLE, piece);
        }
        if !self.loose.is_empty() {
            self.renet.send_message(LOOSE, std::mem::take(&mut self.loose));
        }
        // `renet` would acknowledge acknowledgements for ever, and an idle connection is to be quiet.
        let owes_ack = std::mem::take(&mut self.owes_ack);
        for packet in self.renet.get_packets_to_send().iter().filter(|packet| packet[0] != ACK || owes_ack) {
            self.budget.spend(packet.len() + HEADERS);
            self.traffic.sent += (packet.len() + HEADERS) as u64;
            post(packet);
        }
    }

    /// Takes a packet from the other end.
    pub(super) fn accept(&mut self, packet: &[u8]) -> Result<(), Disconnection> {
        self.traffic.received += (packet.len() + HEADERS) as u64;
        match packet.first() {
            Some(&RELIABLE) if has_no_empty_piece(packet) => self.owes_ack = true,
            Some(&(LOOSE | ACK)) => {}
            _ => return Err(Disconnection::Malformed("a packet is of no known kind".into())),
        }
        self.renet.process_packet(packet);
        self.renet
            .disconnect_reason()
            .map_or(Ok(()), |reason| Err(Disconnection::Malformed(reason.to_string())))
    }

    /// The next message that has come, and whether it came reliably.
    pub(super) fn next<T: Stored>(&mut self) -> Result<Option<(T, bool)>, Disconnection> {
        for (lane, (inbox, read)) in [RELIABLE, LOOSE].into_iter().zip(&mut self.inboxes) {
            loop {
                let mut rest = Reader(&inbox[*read..]);
                match ({ rest }.number::<usize>(), rest.bytes()) {
                    (Ok(len), _) if len > self.largest => return Err(Disconnection::Oversized),
                    (Err(_), _) if inbox.len() - *read >= 10 => return Err(Disconnection::Oversized),
                    (_, Ok(bytes)) => {
                        *read = inbox.len() - rest.0.len();
                        let message = T::from_bytes(bytes)
                            .map_err(|fault| Disconnection::Malformed(fault.to_string()))?;
                        return Ok(Some((message, lane == RELIABLE)));
                    }
                    _ if lane == LOOSE && *read < inbox.len() => {
                        return Err(Disconnection::Malformed("it is cut short".into()));
                    }
                    _ => {}
                }
                let Some(piece) = self.renet.receive_message(lane) else { break };
                inbox.drain(..std::mem::take(read));
                inbox.extend(&piece);
            }
        }
        Ok(None)
    }

    fn frame(&mut self, message: &impl Stored) {
        self.scratch.clear();
        self.scratch.counted(|out| message.put(out));
    }
}

/// `renet` limits what it holds by the bytes of the pieces, so empty ones could pile up without end.
fn has_no_empty_piece(packet: &[u8]) -> bool {
    let mut packet = octets::Octets::with_slice(packet);
    let mut scan = || {
        let (_kind, _sequence, _channel) = (packet.get_u8()?, packet.get_varint()?, packet.get_u8()?);
        (0..packet.get_u16()?).try_fold(true, |is_sound, _| {
            packet.get_varint()?;
            packet.get_bytes_with_varint_length().map(|piece| is_sound && !piece.is_empty())
        })
    };
    scan().unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_of_any_size_arrive_once_and_in_order_within_the_budget() {
        let mut rng = fastrand::Rng::with_seed(3);
        let sent = Vec::from_iter(
            (0..200).map(|nth| "x".repeat(rng.usize(..if nth % 20 == 0 { 9000 } else { 200 }))),
        );
        let ([mut one, mut other], mut received) =
            ([(); 2].map(|()| Channel::new(20_000, 10_000)), Vec::<String>::new());
        sent.iter().for_each(|text| one.send(text));
        let mut ticks = 0;
        while received.len() < sent.len() {
            ticks += 1;
            [&mut one, &mut other].into_iter().for_each(|end| end.pass(Duration::from_millis(50)));
            one.flush(|packet| _ = (rng.u8(..5) > 0).then(|| other.accept(packet).unwrap()));
            other.flush(|packet| _ = (rng.u8(..5) > 0).then(|| one.accept(packet).unwrap()));
            received.extend(std::iter::from_fn(|| other.next().unwrap()).map(|(text, _)| text));
            assert!(one.traffic.sent < 1000 * ticks + 8000, "{:?} after {ticks} ticks", one.traffic);
        }
        assert_eq!(received, sent);
    }

    #[test]
    fn a_message_that_is_too_large_is_refused_by_its_first_piece() {
        let [mut one, mut other] = [(); 2].map(|()| Channel::new(1000, 5000));
        one.send(&"x".repeat(5000));
        one.flush(|packet| other.accept(packet).unwrap());
        assert_eq!(other.next::<String>(), Err(Disconnection::Oversized));
    }

    #[test]
    fn slices_and_empty_pieces_never_reach_renet() {
        // A slice whose index is past its count; and piece 9, with no bytes.
        for packet in [&[2, 0, 0, 0, 9, 1, 1, 7][..], &[0, 0, 0, 0, 1, 9, 0], &[]] {
            assert!(
                matches!(Channel::new(1000, 5000).accept(packet), Err(Disconnection::Malformed(_))),
                "{packet:?}"
            );
        }
    }
}
