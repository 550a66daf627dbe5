//! One client of a server: from its greeting to its players' moves.

use std::collections::BTreeMap;
use std::time::Duration;

use super::bulletin::Cursor;
use super::interest::Interest;
use crate::framework::{
    Account, Applicant, Call, ControllerId, Crew, Disconnection, Driver, Event, LocalPlayer, Readiness,
    SeatId, Seats, View,
};
use crate::net::channel::Channel;
use crate::net::limits::Meter;
use crate::net::wire::{Correction, MAX_TO_SERVER, MAX_VIEWS, Notice, PackHash, ToClient, ToServer};
use crate::net::{Dial, Limits, PROTOCOL};

/// How much of its rates a client may save up.
const BURST: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Connected,
    Greeted,
    /// It has been told which world to open.
    Loading,
    Playing,
}

/// What a server knows beyond one client.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    /// The number of the current world, and the hash of its packs.
    pub world: (u32, PackHash),
    /// The players who are here or on their way, but for those of this client's account.
    pub others: usize,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub channel: Channel,
    pub stage: Stage,
    /// For how long it has been at that stage.
    pub waited: Duration,
    /// A ticket proves it, or else the client's hello.
    pub account: Option<Account>,
    credentials: Vec<u8>,
    /// The session that it has asked for, if there is no such one. It can be told only once it has spoken.
    unknown: Option<String>,
    /// The players who have been admitted, and have no controllers yet.
    pub waiting: BTreeMap<SeatId, String>,
    pub seats: BTreeMap<SeatId, ControllerId>,
    /// The last views that it has asked for, until they have been judged.
    pub asked: Option<(u64, Vec<View>)>,
    /// The last seamless travel that it has been told of, and whether it has read that world.
    pub voyage: Option<(u32, bool)>,
    pub interest: Interest,
    pub cursor: Cursor,
    /// The bytes that actors may take before it is sent more notices.
    pub owed: usize,
    /// For each controller, the last correction, and whether that has been sent reliably.
    pub corrections: BTreeMap<ControllerId, (Correction, bool)>,
    /// For bytes, packets and messages.
    meters: [Meter; 3],
}

fn malformed(fault: &str) -> Disconnection {
    Disconnection::Malformed(fault.into())
}

impl Peer {
    pub(super) fn new(limits: &Limits, account: Option<Account>, unknown: Option<String>) -> Self {
        let (waited, credentials, waiting, seats, asked, voyage, interest, cursor, corrections) =
            Default::default();
        let (channel, stage) = (Channel::new(limits.bandwidth, MAX_TO_SERVER), Stage::Connected);
        let meters = [limits.bytes, limits.packets, limits.messages].map(|rate| Meter::new(rate, BURST));
        Self {
            channel,
            stage,
            waited,
            account,
            credentials,
            unknown,
            waiting,
            seats,
            asked,
            voyage,
            interest,
            cursor,
            owed: 0,
            corrections,
            meters,
        }
    }

    pub(super) fn has(&self, controller: ControllerId) -> bool {
        self.seats.values().any(|&own| own == controller)
    }

    pub(super) fn players(&self) -> usize {
        self.waiting.len() + self.seats.len()
    }

    pub(super) fn pass(&mut self, elapsed: Duration) {
        self.channel.pass(elapsed);
        self.meters.iter_mut().for_each(|meter| meter.fill(elapsed));
        self.waited = self.waited.saturating_add(elapsed);
    }

    pub(super) fn accept(&mut self, packet: &[u8]) -> Result<(), Disconnection> {
        let [bytes, packets, _] = &mut self.meters;
        if bytes.spend(packet.len()) && packets.spend(1) {
            self.channel.accept(packet)
        } else {
            Err(Disconnection::Flooding)
        }
    }

    /// The next message. Its hello gives it an account.
    pub(super) fn next(&mut self) -> Result<Option<ToServer>, Disconnection> {
        let Some((message, is_reliable)) = self.channel.next::<ToServer>()? else { return Ok(None) };
        match &message {
            _ if !self.meters[2].spend(1) => return Err(Disconnection::Flooding),
            ToServer::Moves { .. } | ToServer::Call(_) => {}
            _ if !is_reliable => return Err(malformed("only moves and calls may be unreliable")),
            ToServer::Hello { secret, .. } => {
                _ = self.account.get_or_insert(Account::Guest(blake3::hash(secret).into()));
            }
            _ => {}
        }
        Ok(Some(message))
    }

    /// Tells it to open the current world, and forgets all that it has had of another.
    pub(super) fn open(&mut self, number: u32, crew: &Crew<'_>) {
        self.channel.send(&ToClient::Open {
            number,
            world: crew.play.name.clone(),
            seed: crew.play.world.seed(),
        });
        (self.stage, self.waited) = (Stage::Loading, Duration::ZERO);
        (self.interest, self.cursor, self.asked, self.voyage, self.corrections) = Default::default();
    }

    pub(super) fn hear(
        &mut self,
        message: ToServer,
        context: Context,
        crew: &mut Crew<'_>,
    ) -> Result<(), Disconnection> {
        match (message, self.stage) {
            _ if let Some(session) = self.unknown.take() => return Err(Disconnection::NoSession(session)),
            (ToServer::Greet(PROTOCOL), Stage::Connected) => self.stage = Stage::Greeted,
            (ToServer::Greet(client), Stage::Connected) => {
                return Err(Disconnection::Protocol { server: PROTOCOL, client });
            }
            (ToServer::Hello { credentials, players, .. }, Stage::Greeted) => {
                if players.is_empty() || credentials.len() > Dial::MAX_CREDENTIALS {
                    return Err(malformed("a hello needs a player, and short credentials"));
                }
                self.credentials = credentials;
                for (seat, name) in players {
                    self.admit(seat, name, context, crew)?.map_err(Disconnection::Refused)?;
                }
                self.open(context.world.0, crew);
            }
            (_, Stage::Connected | Stage::Greeted) | (ToServer::Greet(_) | ToServer::Hello { .. }, _) => {
                return Err(malformed("it is out of order"));
            }
            (ToServer::Loaded(number, hash), Stage::Loading) if number == context.world.0 => {
                if hash != context.world.1 {
                    return Err(Disconnection::PackMismatch);
                }
                self.stage = Stage::Playing;
                crew.tell(Event::ClientLoaded);
            }
            (ToServer::Preloaded(number), _) => {
                self.voyage.iter_mut().for_each(|voyage| voyage.1 |= voyage.0 == number);
            }
            (ToServer::Sit(seat, number, name), _) => {
                self.unseat(seat, crew);
                match self.admit(seat, name, context, crew)? {
                    Ok(()) => {}
                    Err(reason) if self.players() == 0 => return Err(Disconnection::Refused(reason)),
                    Err(reason) => self.channel.send(&ToClient::Unseated(seat, number, reason)),
                }
            }
            (ToServer::Stand(seat), _) => {
                self.unseat(seat, crew);
                if self.players() == 0 {
                    return Err(Disconnection::Left);
                }
            }
            (ToServer::Call(call), _) => self.call(call, crew)?,
            (ToServer::Views(number, views), Stage::Playing) => {
                let is_sound = |view: &View| {
                    view.grid.index() < crew.play.world.settings().grids.len() && view.range >= 0.0
                };
                if views.len() > MAX_VIEWS || !views.iter().all(is_sound) {
                    return Err(malformed("there are over 64 views, or one has no grid or no range"));
                }
                self.asked = Some((number, views));
            }
            (ToServer::Ready(id), Stage::Playing) if self.has(id) => crew.reach(id, Readiness::Ready),
            (ToServer::Moves { controller, first, runs }, _) if self.has(controller) => {
                let moves =
                    runs.into_iter().flat_map(|(count, made)| std::iter::repeat_n(made, count.into()));
                crew.play.controllers.entry(controller).and_modify(|it| it.steering.receive(first, moves));
            }
            // It was sent before the client had heard of a travel, or of a player's leaving.
            _ => {}
        }
        while let Some((account, (seat, name))) =
            (self.stage == Stage::Playing).then(|| self.account.zip(self.waiting.pop_first())).flatten()
        {
            let id = crew.seat(Driver::Remote, seat);
            self.seats.insert(seat, id);
            crew.enrol(id, (account, seat), &name);
        }
        Ok(())
    }

    /// The inner error is the session's refusal.
    fn admit(
        &mut self,
        seat: SeatId,
        name: String,
        context: Context,
        crew: &mut Crew<'_>,
    ) -> Result<Result<(), String>, Disconnection> {
        let is_free = usize::from(seat.0) < Seats::MAX
            && !self.seats.contains_key(&seat)
            && !self.waiting.contains_key(&seat);
        let account = self.account.filter(|_| is_free && name.len() <= LocalPlayer::MAX_NAME);
        let account =
            account.ok_or_else(|| malformed("a player's seat is taken, or its name is too long"))?;
        let applicant = Applicant { name: &name, account, credentials: &self.credentials };
        Ok(crew.session.admit(applicant, context.others + self.players()).map(|()| {
            self.waiting.insert(seat, name.clone());
            crew.tell(Event::Admitted(name));
        }))
    }

    fn unseat(&mut self, seat: SeatId, crew: &mut Crew<'_>) {
        self.waiting.remove(&seat);
        if let Some(id) = self.seats.remove(&seat) {
            crew.leave(id);
            self.channel.send(&ToClient::Notice(Notice::Controller(id, None)));
        }
    }

    fn call(&self, call: Call, crew: &mut Crew<'_>) -> Result<(), Disconnection> {
        call.check().map_err(|_| Disconnection::Oversized)?;
        let owner = crew.play.owner_of(call.subject).filter(|&id| self.has(id));
        crew.tell(match owner.and_then(|id| crew.play.controller(id)?.player) {
            Some(player) => Event::Called(call, Some(player)),
            None => Event::CallRefused(call),
        });
        Ok(())
    }
}
