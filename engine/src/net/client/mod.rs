//! The link of a client.

mod notices;
mod replicas;
mod requests;
mod trail;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use glam::DVec3;
use replicas::Replicas;
use requests::Requests;

use super::channel::Channel;
use super::dial::Line;
use super::limits::{Beat, Meter};
use super::wire::{Correction, MAX_TO_CLIENT, Stamp, ToClient, ToServer};
use super::{Dial, PROTOCOL, Traffic};
use crate::framework::{Call, ControllerId, Crew, Disconnection, Error, Event, House, Link, Preload};

/// The time between two sendings.
const INTERVAL: Duration = Duration::from_millis(33);
/// The bytes a second that calls may take: well within what a server allows.
const BANDWIDTH: u32 = 32_000;
/// The same for their number.
const CALLS: u32 = 500;
/// The most that wait for those budgets.
const WAITING_CALLS: usize = 10_000;
/// The clock is set if it is out by more than this much of real time.
const DRIFT: Duration = Duration::from_millis(250);

/// The next world of a seamless travel.
struct Next {
    voyage: u32,
    preload: Preload,
    /// Where each controller is to start.
    around: Vec<(ControllerId, DVec3)>,
    /// The server knows that it has been read.
    is_told: bool,
}

pub(super) struct Client {
    dial: Dial,
    line: Line,
    channel: Channel,
    beat: Beat,
    calls: VecDeque<Call>,
    pace: Meter,
    requests: Requests,
    /// `None` until the server has named a world on this line.
    replicas: Option<Replicas>,
    next: Option<Next>,
    /// When each pawn's last correction was sent.
    corrected: BTreeMap<ControllerId, Stamp>,
}

impl Link for Client {
    fn is_client(&self) -> bool {
        true
    }

    fn receive(&mut self, house: &mut House, elapsed: Duration) -> Result<(), Error> {
        if self.calls.len() > WAITING_CALLS {
            return Err(Disconnection::Flooding.into());
        }
        self.channel.pass(elapsed);
        self.pace.fill(elapsed);
        self.replicas.iter_mut().for_each(|replicas| replicas.pass(elapsed));
        let mut accepted = Ok(());
        let carried = self.line.receive(&mut self.dial, elapsed, |packet| {
            accepted = accepted.clone().and_then(|()| self.channel.accept(packet));
        });
        while let Some((message, _)) = self.channel.next()? {
            match message {
                ToClient::Farewell(Disconnection::Travelling) => return self.redial(house),
                ToClient::Farewell(reason) => return Err(reason.into()),
                ToClient::Open { number, world, seed } => self.open(number, &world, seed, house)?,
                ToClient::Preload { voyage, world, seed, around } => {
                    let next = house.build(&world, Some(seed))?;
                    let preload = Preload::new(world, next, around.iter().map(|&(_, at)| at));
                    self.next = Some(Next { voyage, preload, around, is_told: false });
                }
                message => house.crew().map_or(Ok(()), |mut crew| self.hear(message, &mut crew))?,
            }
        }
        accepted.and(carried)?;
        if let Some((replicas, mut crew)) = self.replicas.as_mut().zip(house.crew()) {
            replicas.interpolate(self.dial.delay, &mut crew.play.world);
            crew.play.world.finish_conforming();
            self.requests.link_seats(&mut crew);
        }
        Ok(())
    }

    fn send(&mut self, house: &mut House, elapsed: Duration) {
        if !self.line.is_open() {
            return;
        }
        self.requests.introduce(&self.dial, &house.seats, &mut self.channel);
        if let Some(Next { voyage, preload, is_told: is_told @ false, .. }) = &mut self.next
            && preload.world.read_ahead(elapsed)
        {
            *is_told = true;
            self.channel.send(&ToServer::Preloaded(*voyage));
        }
        let is_due = self.beat.is_due(elapsed, INTERVAL);
        if let Some(mut crew) = house.crew().filter(|_| self.replicas.is_some()) {
            self.calls.extend(crew.play.calls.drain(..).map(|(call, _)| call));
            if is_due {
                self.requests.send(&mut crew, &mut self.channel);
            }
        }
        if is_due {
            while self.pace.left() > 0
                && self.channel.room() > 0
                && let Some(call) = self.calls.pop_front()
            {
                let is_reliable = call.is_reliable;
                self.pace.spend(1);
                self.channel.call(&ToServer::Call(call), is_reliable);
            }
            self.calls.retain(|call| call.is_reliable);
            self.channel.flush(|packet| self.line.send(&mut self.dial, packet));
        }
    }

    fn close(&mut self, house: &mut House) {
        house.vacate();
    }
}

impl Client {
    pub(super) fn new(mut dial: Dial) -> Result<Self, Disconnection> {
        let pace = Meter::new(CALLS, Duration::from_millis(100));
        let (beat, calls, requests, replicas, next, corrected) = Default::default();
        Ok(Self {
            line: dial.call()?,
            dial,
            channel: greeting(),
            beat,
            calls,
            pace,
            requests,
            replicas,
            next,
            corrected,
        })
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.channel.traffic
    }

    pub(super) fn synchronize(&mut self) {
        self.requests.ask_again();
    }

    pub(super) fn is_synchronized(&self, house: &House) -> bool {
        self.replicas.is_some()
            && house.play.as_ref().is_some_and(|play| self.requests.is_answered(&play.world))
    }

    fn redial(&mut self, house: &mut House) -> Result<(), Error> {
        self.close(house);
        (self.line, self.channel) = (self.dial.call()?, greeting());
        (self.calls, self.requests, self.replicas, self.next, self.corrected) = Default::default();
        Ok(())
    }

    fn open(&mut self, number: u32, name: &str, seed: u64, house: &mut House) -> Result<(), Error> {
        let (mut world, around) = match self
            .next
            .take()
            .filter(|next| next.preload.name == name && next.preload.world.seed() == seed)
        {
            Some(Next { preload, around, .. }) => (preload.finish(), around),
            None => (house.build(name, Some(seed))?, Vec::new()),
        };
        world.become_replica();
        self.channel.send(&ToServer::Loaded(number, world.pack_hash()));
        self.requests.start_over();
        if self.replicas.replace(Replicas::default()).is_none() {
            house.enter(name, world);
        } else {
            let mut crew = house.replace_world(name, world);
            crew.play.state = Default::default();
            around
                .into_iter()
                .for_each(|(id, at)| _ = crew.play.controllers.entry(id).and_modify(|it| it.viewpoint = at));
            // The server tells anew of all who are still there.
            self.requests.doubted = crew.play.players.keys().copied().collect();
            crew.tell(Event::WorldOpened);
        }
        Ok(())
    }

    fn hear(&mut self, message: ToClient, crew: &mut Crew<'_>) -> Result<(), Disconnection> {
        // What is unreliable may overtake the name of the world.
        let (Some(replicas), world) = (&mut self.replicas, &mut crew.play.world) else { return Ok(()) };
        match message {
            ToClient::Clock(clock) if clock.abs_diff(world.clock()) > world.in_game_time(DRIFT) => {
                world.follow_clock(clock);
            }
            ToClient::Notice(notice) => {
                self.requests.confirm(&notice);
                notices::take(notice, replicas, crew);
                self.requests.link_seats(crew);
            }
            ToClient::Enter { id, owner, name, origin } => replicas.enter(id, owner, name, origin),
            ToClient::Update(update) => replicas.update(update, world)?,
            ToClient::Forget(id) => replicas.forget(id, world),
            ToClient::Motions(stamp, motions) => {
                motions.into_iter().for_each(|(id, pose)| replicas.motion(id, stamp, pose.into(), world));
            }
            ToClient::Correction(stamp, Correction { controller, pawn, made, body }) => {
                let is_possessed = crew.play.controller(controller).is_some_and(|it| it.pawn == Some(pawn));
                if is_possessed
                    && body.is_sound()
                    && self.corrected.get(&controller).is_none_or(|&last| last <= stamp)
                {
                    self.corrected.insert(controller, stamp);
                    crew.play.correct(controller, pawn, made, body);
                }
            }
            ToClient::Caught { views, is_trimmed } => self.requests.hear_caught(views, is_trimmed, crew),
            ToClient::Unseated(seat, number, reason) => {
                self.requests.hear_unseated((seat, number), reason, crew);
            }
            ToClient::Call(call) => crew.tell(Event::Called(call, None)),
            _ => {}
        }
        Ok(())
    }
}

fn greeting() -> Channel {
    let mut channel = Channel::new(BANDWIDTH, MAX_TO_CLIENT);
    channel.send(&ToServer::Greet(PROTOCOL));
    channel
}

impl Drop for Client {
    fn drop(&mut self) {
        self.line.hang_up(&mut self.dial);
    }
}
