//! The link of a server.
//!
//! | File | Holds |
//! |---|---|
//! | `mirror`, `zones` | how actors differ from their cooked state, and where they are |
//! | `bulletin` | the state that has no place |
//! | `peer` | what one client says |
//! | `replicate`, `interest` | what it is sent |

mod bulletin;
mod interest;
mod mirror;
mod peer;
mod replicate;
mod zones;

use std::collections::BTreeMap;
use std::time::Duration;

use bulletin::Bulletin;
use glam::DVec3;
use mirror::Mirror;
use peer::{Context, Peer, Stage};

use super::channel::FAREWELLS;
use super::limits::Beat;
use super::listener::{Arrival, ConnectionId, Port};
use super::wire::{MAX_TO_CLIENT, PackHash, Stamp, ToClient, ToServer, reachable};
use super::{Limits, Traffic};
use crate::framework::{Account, Crew, Disconnection, Error, Event, House, Link, Play, PlayerId};
use crate::{Source, SourceId};

/// How often clients are told the time, unless the clock jumps.
const CHIME: Duration = Duration::from_secs(1);
/// The most bytes of a game's text in a farewell.
const REASON: usize = 500;

pub(super) struct Server {
    port: Port,
    limits: Limits,
    peers: BTreeMap<ConnectionId, Peer>,
    /// The number of the world that clients are told to open, and the hash of its packs.
    world: Option<(u32, PackHash)>,
    /// The source that keeps all of it loaded.
    everything: Option<SourceId>,
    mirror: Mirror,
    bulletin: Bulletin,
    now: Duration,
    beat: Beat,
    /// When clients were last told the time, and what it was.
    chimed: (Duration, Duration),
    /// How long the seamless travel of this number has waited for clients.
    held: (u32, Duration),
    arrivals: Vec<(ConnectionId, Arrival)>,
}

impl Link for Server {
    fn is_client(&self) -> bool {
        false
    }

    fn receive(&mut self, house: &mut House, elapsed: Duration) -> Result<(), Error> {
        self.follow_world(house);
        let (Some(world), Some(mut crew)) = (self.world, house.crew()) else { return Ok(()) };
        self.now += elapsed;
        self.peers.values_mut().for_each(|peer| peer.pass(elapsed));
        let mut arrivals = std::mem::take(&mut self.arrivals);
        let Limits { timeout, loading, .. } = self.limits;
        // A client does not tick while it opens a world.
        let is_loading = |id| self.peers.get(&id).is_some_and(|peer| peer.stage == Stage::Loading);
        self.port.receive(elapsed, |id| if is_loading(id) { loading } else { timeout }, &mut arrivals);
        for (id, arrival) in arrivals.drain(..) {
            if let Err(reason) = self.take(id, arrival, world, &mut crew) {
                self.dismiss(id, reason, Some(&mut crew));
            }
        }
        self.arrivals = arrivals;
        self.dismiss_each(&mut crew, |peer| match peer.stage {
            _ if peer.channel.backlog() > 2 * MAX_TO_CLIENT => Some(Disconnection::TooSlow),
            Stage::Connected | Stage::Greeted => (peer.waited > timeout).then_some(Disconnection::TimedOut),
            Stage::Loading => (peer.waited > loading).then_some(Disconnection::TooSlow),
            Stage::Playing => None,
        });
        Ok(())
    }

    fn send(&mut self, house: &mut House, elapsed: Duration) {
        self.follow_world(house);
        self.follow_voyage(house, elapsed);
        let Some(mut crew) = house.crew() else { return };
        for (player, reason) in std::mem::take(&mut crew.play.kicks) {
            let controller = crew.play.controller_of(player);
            self.dismiss_each(&mut crew, |peer| {
                controller.filter(|&id| peer.has(id)).map(|_| Disconnection::Kicked(reason.clone()))
            });
        }
        let is_round = self.beat.is_due(elapsed, self.limits.interval);
        if is_round {
            self.round(&mut crew);
        }
        self.forward_calls(crew.play);
        for (&id, peer) in self.peers.iter_mut().filter(|_| is_round) {
            peer.channel.flush(|packet| self.port.send(id, packet));
        }
    }

    fn close(&mut self, house: &mut House) {
        house.voyage.iter_mut().for_each(|voyage| voyage.is_held = false);
        let Some(mut crew) = house.crew() else { return };
        self.dismiss_each(&mut crew, |_| Some(Disconnection::Closed));
        self.everything.take().into_iter().for_each(|source| _ = crew.play.world.remove_source(source));
        crew.play.world.log_changes(false);
    }
}

impl Server {
    pub(super) fn new(port: Port, limits: Limits) -> Self {
        let (peers, world, everything, mirror, bulletin, now, beat, chimed, held, arrivals) =
            Default::default();
        Self { port, limits, peers, world, everything, mirror, bulletin, now, beat, chimed, held, arrivals }
    }

    pub(super) fn traffic(&self, player: PlayerId, play: &Play) -> Option<Traffic> {
        let controller = play.controller_of(player)?;
        self.peers.values().find(|peer| peer.has(controller)).map(|peer| peer.channel.traffic)
    }

    /// Starts on a world that has become the current one.
    fn follow_world(&mut self, house: &mut House) {
        let (number, landed, last) = (house.worlds, house.landed, self.world.map(|(number, _)| number));
        let Some(mut crew) = house.crew().filter(|_| last != Some(number)) else { return };
        let world = &mut crew.play.world;
        world.log_changes(true);
        (self.world, self.bulletin) = (Some((number, world.pack_hash())), Bulletin::default());
        self.mirror.clear();
        let all = Source::at(DVec3::ZERO).range(f64::MAX).haunts(0).resolution(0.0);
        self.everything = self.limits.loads_everything.then(|| world.add_source(all).ok()).flatten();
        if last < Some(landed) {
            self.dismiss_each(&mut crew, |_| Some(Disconnection::Travelling));
            crew.tell(Event::Listening);
        }
        let admitted =
            self.peers.values_mut().filter(|peer| matches!(peer.stage, Stage::Loading | Stage::Playing));
        admitted.for_each(|peer| peer.open(number, &crew));
    }

    /// Has clients read the next world of a seamless travel, and holds that up until they have, or have had their time.
    fn follow_voyage(&mut self, house: &mut House, elapsed: Duration) {
        let Some((voyage, play)) = house.voyage.as_mut().zip(house.play.as_ref()) else {
            return self.held = Default::default();
        };
        self.held = (
            voyage.number,
            elapsed + if self.held.0 == voyage.number { self.held.1 } else { Duration::ZERO },
        );
        voyage.is_held = false;
        for peer in self.peers.values_mut().filter(|peer| peer.stage == Stage::Playing) {
            if peer.voyage.is_none_or(|(told, _)| told != voyage.number) {
                let starts = voyage.starts.iter().filter_map(|(player, start)| {
                    Some((play.controller_of(*player)?, reachable(start.position)))
                });
                let around = starts.filter(|&(id, _)| peer.has(id)).collect();
                let (world, seed) = (voyage.next.name.clone(), voyage.next.world.seed());
                peer.channel.send(&ToClient::Preload { voyage: voyage.number, world, seed, around });
                peer.voyage = Some((voyage.number, false));
            }
            voyage.is_held |=
                peer.voyage == Some((voyage.number, false)) && self.held.1 < self.limits.timeout;
        }
    }

    fn take(
        &mut self,
        id: ConnectionId,
        arrival: Arrival,
        world: (u32, PackHash),
        crew: &mut Crew<'_>,
    ) -> Result<(), Disconnection> {
        match arrival {
            Arrival::Opened(session, account) => {
                let unknown = Some(session).filter(|it| !it.is_empty() && it != crew.session.name());
                self.peers.insert(id, Peer::new(&self.limits, account.map(Account::Signed), unknown));
                return Ok(());
            }
            Arrival::Left => return Err(Disconnection::Left),
            Arrival::TimedOut => return Err(Disconnection::TimedOut),
            Arrival::Packet(packet) => self.peers.get_mut(&id).map_or(Ok(()), |peer| peer.accept(&packet))?,
        }
        while let Some(mut peer) = self.peers.remove(&id) {
            let heard = peer
                .next()
                .and_then(|message| message.map(|it| self.hear(&mut peer, it, world, crew)).transpose());
            self.peers.insert(id, peer);
            if heard?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// `peer` is not among the peers.
    fn hear(
        &mut self,
        peer: &mut Peer,
        message: ToServer,
        world: (u32, PackHash),
        crew: &mut Crew<'_>,
    ) -> Result<(), Disconnection> {
        let (is_hello, account) = (matches!(message, ToServer::Hello { .. }), peer.account);
        let is_twin = |other: &Peer| other.account == account && other.players() > 0;
        let others = match message {
            ToServer::Hello { .. } | ToServer::Sit(..) => {
                crew.seats.iter().count()
                    + self.peers.values().filter(|it| !is_twin(it)).map(Peer::players).sum::<usize>()
            }
            _ => 0,
        };
        peer.hear(message, Context { world, others }, crew)?;
        if is_hello {
            self.dismiss_each(crew, |other| is_twin(other).then_some(Disconnection::Replaced));
        }
        Ok(())
    }

    fn round(&mut self, crew: &mut Crew<'_>) {
        self.mirror.refresh(&mut crew.play.world);
        let playing = || self.peers.values().filter(|peer| peer.stage == Stage::Playing);
        self.bulletin.refresh(crew.play, playing().map(|peer| peer.cursor).min());
        let (clock, since) = (crew.play.world.clock(), self.now - self.chimed.0);
        let drift = clock.abs_diff(self.chimed.1.saturating_add(crew.play.world.in_game_time(since)));
        let is_chiming = since >= CHIME || drift > crew.play.world.in_game_time(CHIME / 4);
        if is_chiming {
            self.chimed = (self.now, clock);
        }
        for peer in self.peers.values_mut().filter(|peer| peer.stage == Stage::Playing) {
            if is_chiming || peer.cursor == Default::default() {
                peer.channel.send(&ToClient::Clock(clock));
            }
            peer.judge_views(&self.mirror, crew);
            peer.replicate((&self.mirror, &self.bulletin), Stamp(self.now.as_millis() as u64), crew);
        }
    }

    fn forward_calls(&mut self, play: &mut Play) {
        for (call, owner) in play.calls.drain(..) {
            let (is_reliable, message) = (call.is_reliable, ToClient::Call(call));
            for peer in
                self.peers.values_mut().filter(|it| !it.seats.is_empty() && owner.is_none_or(|id| it.has(id)))
            {
                peer.channel.call(&message, is_reliable);
            }
        }
    }

    fn dismiss_each(&mut self, crew: &mut Crew<'_>, reason: impl Fn(&Peer) -> Option<Disconnection>) {
        let doomed = Vec::from_iter(self.peers.iter().filter_map(|(&id, peer)| Some((id, reason(peer)?))));
        doomed.into_iter().for_each(|(id, reason)| self.dismiss(id, reason, Some(crew)));
    }

    /// Tells a client why, hangs up, and has its players leave.
    fn dismiss(&mut self, id: ConnectionId, mut reason: Disconnection, crew: Option<&mut Crew<'_>>) {
        let Some(mut peer) = self.peers.remove(&id) else { return };
        if let Disconnection::Refused(text) | Disconnection::Kicked(text) = &mut reason {
            text.truncate(text.floor_char_boundary(REASON));
        }
        peer.channel.part(&ToClient::Farewell(reason.clone()), |packet| {
            (0..FAREWELLS).for_each(|_| self.port.send(id, packet));
        });
        self.port.hang_up(id);
        if let Some(crew) = crew {
            peer.seats.values().for_each(|&controller| crew.leave(controller));
            crew.tell(Event::ClientDropped(reason));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        while let Some(&id) = self.peers.keys().next() {
            self.dismiss(id, Disconnection::Closed, None);
        }
    }
}
