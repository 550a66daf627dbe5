//! A server with one honest client, and one that says whatever a test likes.

use std::time::Duration;

use cellstream_io::{Backend, SimulatedDisk};
use cellstream_jobs::Scheduler;
use fastrand::Rng;

use super::channel::Channel;
use super::dial::Line;
use super::wire::{MAX_TO_CLIENT, ToClient, ToServer};
use super::{Conditions, Dial, PROTOCOL, Playtest, Transport, fuzzing};
use crate::framework::{Body, Call, Disconnection, Event, Game, OpenError, Play, SeatId, Subject};
use crate::pack::stored::Stored;
use crate::pack::{Settings, Value};
use crate::{World, WorldBuilder};

#[derive(Debug, Default)]
struct Void(Vec<Disconnection>);

impl Game for Void {
    fn open(&mut self, _: &str, builder: WorldBuilder) -> Result<World, OpenError> {
        let disk = Backend::Simulated(SimulatedDisk::new(Duration::ZERO, 1));
        Ok(builder.memory_budget(1 << 20).io(disk).empty(Settings::default())?)
    }

    fn event(&mut self, _: &mut Play, event: Event) {
        if let Event::ClientDropped(reason) = event {
            self.0.push(reason);
        }
    }
}

struct Rogue {
    test: Playtest<Void>,
    dial: Dial,
    line: Line,
    channel: Channel,
    farewell: Option<Disconnection>,
}

impl Rogue {
    /// One that has said nothing yet.
    fn connected() -> Self {
        let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
        let test = Playtest::start(&jobs, Void::default, "void", 1, Conditions::default()).unwrap();
        let mut dial = test.dial();
        let line = dial.call().unwrap();
        let mut rogue =
            Self { test, dial, line, channel: Channel::new(u32::MAX, MAX_TO_CLIENT), farewell: None };
        rogue.run(30);
        assert!(rogue.line.is_open());
        rogue
    }

    fn joined() -> Self {
        let mut rogue = Self::connected();
        let hash = rogue.test.engine[rogue.test.server].play().unwrap().world.pack_hash();
        let hello = ToServer::Hello {
            secret: [1; 32],
            credentials: Vec::new(),
            players: vec![(SeatId(0), "rogue".into())],
        };
        [ToServer::Greet(PROTOCOL), hello, ToServer::Loaded(1, hash)]
            .iter()
            .for_each(|it| rogue.channel.send(it));
        rogue.run(10);
        assert_eq!(rogue.test.engine[rogue.test.server].play().unwrap().players().count(), 2);
        rogue
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.channel.pass(Body::STEP);
            self.channel.flush(|packet| self.line.send(&mut self.dial, packet));
            assert!(self.test.tick(Body::STEP).is_empty());
            let _ =
                self.line.receive(&mut self.dial, Body::STEP, |packet| self.channel.accept(packet).unwrap());
            while let Some((message, _)) = self.channel.next().unwrap() {
                if let ToClient::Farewell(reason) = message {
                    self.farewell = Some(reason);
                }
            }
        }
    }

    /// Why it has been dropped, if it has. Both ends know that, and the honest client plays on.
    fn verdict(mut self) -> Option<Disconnection> {
        self.run(10);
        let Playtest { engine, server, .. } = &mut self.test;
        engine[*server].play_mut().unwrap().world_mut().facts_mut().set("alive", Value::Bool(true)).unwrap();
        self.run(10);
        let Playtest { engine, server, clients, .. } = &self.test;
        let honest = engine[clients[0]].play().unwrap();
        assert!(honest.world().facts().get("alive").is_some());
        assert_eq!(engine[*server].game().0, self.farewell.as_slice());
        assert!(self.farewell.is_none() || honest.players().count() == 1);
        self.farewell
    }
}

fn mutated(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.u8(..3) {
        let at = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => bytes[at] = [0, 0x7f, 0xff][rng.usize(..3)],
            2 => bytes.insert(at, rng.u8(..)),
            _ => bytes.truncate(at + 1),
        }
    }
    bytes
}

#[test]
fn a_client_of_another_protocol_is_told_both_versions() {
    let mut rogue = Rogue::connected();
    rogue.channel.send(&ToServer::Greet(PROTOCOL + 1));
    assert_eq!(rogue.verdict(), Some(Disconnection::Protocol { server: PROTOCOL, client: PROTOCOL + 1 }));
}

#[test]
fn a_client_that_never_says_who_it_is_is_dropped() {
    let mut rogue = Rogue::connected();
    rogue.run(600);
    assert_eq!(rogue.verdict(), Some(Disconnection::TimedOut));
}

#[test]
fn a_malformed_or_oversized_message_drops_its_client_alone() {
    let verdict = |say: fn(&mut Channel)| {
        let mut rogue = Rogue::joined();
        say(&mut rogue.channel);
        rogue.verdict()
    };
    let malformed: [fn(&mut Channel); 4] = [
        |channel| channel.send(&200_u8),
        |channel| channel.send(&ToServer::Greet(PROTOCOL)),
        |channel| channel.send(&ToServer::Sit(SeatId(8), 2, "ninth".into())),
        |channel| channel.send_loose(&ToServer::Stand(SeatId(0))),
    ];
    malformed.into_iter().for_each(|say| assert!(matches!(verdict(say), Some(Disconnection::Malformed(_)))));
    fn call(bytes: usize) -> ToServer {
        ToServer::Call(Call::new(Subject::Game, "").bytes(vec![0; bytes]))
    }
    assert_eq!(verdict(|channel| channel.send(&call(Call::MAX_BYTES))), None);
    assert_eq!(verdict(|channel| channel.send(&call(Call::MAX_BYTES + 1))), Some(Disconnection::Oversized));
    assert_eq!(verdict(|channel| channel.send(&call(100_000))), Some(Disconnection::Oversized));
}

#[test]
fn a_flood_of_bytes_packets_or_messages_drops_its_client_alone() {
    for (bytes, messages, packets, is_flood) in
        [(10, 10, 2, false), (900, 8, 1, true), (1, 1, 15, true), (1, 40, 1, true)]
    {
        let mut rogue = Rogue::joined();
        for _ in 0..360 {
            for _ in 0..packets {
                let call = ToServer::Call(Call::new(Subject::Game, "").bytes(vec![0; bytes]).unreliable());
                (0..messages / packets.min(messages)).for_each(|_| rogue.channel.send_loose(&call));
                rogue.channel.flush(|packet| rogue.line.send(&mut rogue.dial, packet));
            }
            rogue.run(1);
        }
        assert_eq!(
            rogue.verdict(),
            is_flood.then_some(Disconnection::Flooding),
            "{bytes}, {messages}, {packets}"
        );
    }
}

#[test]
fn datagrams_of_noise_change_nothing() {
    let (mut rogue, mut rng) = (Rogue::joined(), Rng::with_seed(2));
    // The server has the network's first socket.
    let (mut socket, server) = (rogue.test.network.socket(), "127.0.0.2:1".parse().unwrap());
    for _ in 0..20_000 {
        let len = if rng.bool() { rng.usize(..40) } else { rng.usize(..1500) };
        let noise = Vec::from_iter(std::iter::repeat_with(|| rng.u8(..)).take(len));
        socket.send(server, &noise);
        rogue.dial.transport.send(server, &noise);
    }
    assert_eq!(rogue.verdict(), None);
}

#[test]
fn no_run_of_readable_requests_upsets_a_server() {
    let (samples, mut dropped) = (Vec::from_iter(fuzzing::requests().iter().map(Stored::to_bytes)), 0);
    for seed in 0..60 {
        let (mut rogue, mut rng) = (Rogue::joined(), Rng::with_seed(seed));
        for _ in 0..30 {
            let bytes = mutated(&samples[rng.usize(..samples.len())], &mut rng);
            ToServer::from_bytes(&bytes).into_iter().for_each(|request| rogue.channel.send(&request));
            rogue.run(2);
        }
        dropped += usize::from(rogue.verdict().is_some());
    }
    assert!((3..57).contains(&dropped), "{dropped} were dropped");
}

#[test]
fn a_message_with_a_few_bytes_changed_is_refused_or_read_back_the_same() {
    let (mut rng, mut read) = (Rng::with_seed(1), [0, 0]);
    for sample in fuzzing::samples() {
        assert!(fuzzing::run(&sample));
        (0..3000).for_each(|_| read[usize::from(fuzzing::run(&mutated(&sample, &mut rng)))] += 1);
    }
    assert!(read.iter().all(|&count| count > 5000), "{read:?}");
}
