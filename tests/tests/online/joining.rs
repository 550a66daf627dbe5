//! Sessions, handshakes, leaving, and the modes of an instance.

use std::net::SocketAddr;
use std::time::Duration;

use cellstream::framework::{
    Account, Body, Disconnection, Engine, Error, Event, Instance, LocalPlayer, NetMode, Session,
};
use cellstream::net::{
    Conditions, Dial, Identity, Key, Limits, Listener, Network, Playtest, Ticket, TicketError,
};
use cellstream::pack::Value;
use cellstream_tests::{inline_jobs, threaded_jobs};

use crate::game::{Diary, Party, bad, cast, controller, first_seat, village};

#[test]
fn a_join_and_a_leave_have_their_orders_at_both_ends() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let (server, watcher) = (party.test.server, party.join("ann"));
    assert!(party.kinds(server).join(" ").starts_with(
        "WorldOpened ModeCreated SessionOpened GameStateCreated BeganPlay PhaseChanged Listening"
    ));
    party.kinds(watcher);

    let client = party.join("bob");
    party.settle();
    assert_eq!(
        party.kinds(server).join(" "),
        "Admitted ClientLoaded ControllerCreated PlayerJoined Linked Replicated Ready Possessed"
    );
    let order = "WorldOpened PhaseChanged PlayerJoined ControllerCreated PlayerJoined Linked HudBegan Replicated Ready Possessed";
    let mut heard = party.kinds(client);
    heard[1..3].sort();
    assert_eq!(heard.join(" "), order);
    assert_eq!(
        [watcher, client].map(|it| (party.play(it).players().count(), party.play(it).controllers().count())),
        [(2, 1); 2]
    );

    party.test.engine[client].disconnect();
    party.settle();
    assert_eq!(party.kinds(client), ["Unpossessed", "HudEnded", "ControllerDestroyed"]);
    assert_eq!(party.kinds(server), ["Unpossessed", "ControllerDestroyed", "PlayerLeft", "ClientDropped"]);
    assert_eq!(party.kinds(watcher), ["PlayerJoined", "PlayerLeft"]);
    assert!(!cast(party.world(watcher)).contains(&"pawn-1".into()));
}

#[test]
fn a_player_who_comes_back_has_the_same_state_and_nobody_else_does() {
    let (site, identity) = (village(), Identity::generate());
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let first = party.dial(&["ann"], |dial| dial.identity(identity.clone()));
    party.settle();
    let ann = controller(&party.test.engine[first]).player().unwrap();
    party.server().player_mut(ann).unwrap().values.set("score", Value::U32(7)).unwrap();
    party.test.engine[first].disconnect();
    let impostor = party.join("ann");
    assert_ne!(controller(&party.test.engine[impostor]).player(), Some(ann));

    // The second time, the server still has the old connection.
    let [second, third] = [(); 2].map(|()| {
        let client = party.dial(&["ann"], |dial| dial.identity(identity.clone()));
        party.settle();
        assert_eq!(controller(&party.test.engine[client]).player(), Some(ann));
        client
    });
    assert_eq!(party.farewell(second), Some(Disconnection::Replaced));
    assert_eq!(party.play(third).player(ann).unwrap().values.get("score"), Some(&Value::U32(7)));
}

#[test]
fn a_refusal_says_why() {
    let (site, other) = (village(), village());
    other.actor("extra", 9.0, "");
    let gate = |it: cellstream::framework::Applicant<'_>| {
        if it.credentials == b"key" { Ok(()) } else { Err("no key".into()) }
    };
    let server =
        Diary::of(&site).seating(&["host"]).with_session(Session::named("friday").capacity(2).gate(gate));
    let mut party = Party::around(server, Limits::default(), Network::new(1, bad()));
    let refusals = [
        (party.dial(&["a"], |dial| dial), Disconnection::Refused("no key".into())),
        (party.dial(&["b"], |dial| dial.session("monday")), Disconnection::NoSession("monday".into())),
    ];
    refusals.into_iter().for_each(|(client, reason)| assert_eq!(party.farewell(client), Some(reason)));
    let patched =
        party.test.connect(Diary::of(&other).seating(&["c"]), |dial| dial.credentials("key")).unwrap();
    assert_eq!(party.farewell(patched), Some(Disconnection::PackMismatch));
    let [guest, late] =
        [None, Some(Disconnection::Refused("it is full, with 2 players".into()))].map(|reason| {
            let client = party.dial(&["d"], |dial| dial.credentials("key").session("friday"));
            assert_eq!(party.farewell(client), reason);
            client
        });
    assert!(!party.test.engine[late].is_online());

    let seat = party.test.engine[guest].seats_mut().add(LocalPlayer::named("e")).unwrap();
    party.settle();
    assert!(
        party.test.engine[guest].seats().get(seat).is_none()
            && party.kinds(guest).contains(&"Unseated".into())
    );
    let player = controller(&party.test.engine[guest]).player().unwrap();
    party.server().kick(player, "é".repeat(999)).unwrap();
    assert_eq!(party.farewell(guest), Some(Disconnection::Kicked("é".repeat(250))));
}

#[test]
fn each_end_notices_when_the_other_is_lost() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    let client = party.join("ann");
    party.test.network.set_conditions(Conditions::default().loss(1.0));
    let stranger = party.dial(&["bob"], |dial| dial);
    party.run(570);
    assert!(party.failures.is_empty());
    party.run(60);
    assert_eq!(
        party.failures[0].1.to_string(),
        "no connection to the server: the other end has been silent for too long"
    );
    assert_eq!(
        [client, stranger].map(|it| party.farewell(it)),
        [Disconnection::TimedOut, Disconnection::Unreachable].map(Some)
    );
    assert_eq!(party.server().players().count(), 0);
    assert!(
        party.test.engine[client].net_mode() == NetMode::Client
            && cast(party.world(client)).contains(&"gate".into())
    );
}

#[test]
fn one_connection_carries_several_players_and_gets_the_world_once() {
    let site = village();
    let mut party = Party::dedicated(Diary::spectating(&site), Conditions::default());
    party
        .server()
        .world_mut()
        .set_field("gate", "door", "label", &Value::String("x".repeat(50_000)))
        .unwrap();
    let client = party.dial(&["ann", "bob"], |dial| dial);
    party.settle();
    party.test.engine[client].seats_mut().add(LocalPlayer::named("cat")).unwrap();
    let first = first_seat(&party.test.engine[client]);
    party.test.engine[client].seats_mut().remove(first);
    party.settle();
    assert_eq!(Vec::from_iter(party.play(client).players().map(|it| it.name.clone())), ["bob", "cat"]);
    assert_eq!(party.play(client).controllers().count(), 2);
    let bob = controller(&party.test.engine[client]).player().unwrap();
    assert!((50_000..60_000).contains(&party.test.engine[client].traffic(bob).unwrap().received));
}

#[test]
fn an_instance_goes_through_every_mode_while_it_runs() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    let (server, client) = (party.test.server, party.join("ann"));
    party.server().world_mut().destroy("vase").unwrap();
    assert_eq!(
        [server, client].map(|it| party.test.engine[it].net_mode()),
        [NetMode::DedicatedServer, NetMode::Client]
    );
    assert_eq!([server, client].map(|it| cast(party.world(it)).contains(&"mote".into())), [false, true]);

    party.test.engine[server].seats_mut().add(LocalPlayer::named("host")).unwrap();
    party.settle();
    assert_eq!(party.server().net_mode(), NetMode::ListenServer);
    let all = ["gate", "mote", "near", "pawn-0", "pawn-0/wheel", "pawn-1", "pawn-1/wheel", "post"];
    assert_eq!([server, client].map(|it| cast(party.world(it))), [all; 2]);

    party.test.engine[server].disconnect();
    assert_eq!(
        (party.farewell(client), party.server().net_mode()),
        (Some(Disconnection::Closed), NetMode::Standalone)
    );
    let listener = Listener::over(party.test.network.socket());
    assert!(matches!(
        party.test.engine[client].listen(&listener, Limits::default()),
        Err(Error::NotAuthority)
    ));
    party.test.engine[client].open("village").unwrap();
    party.test.engine[client].listen(&listener, Limits::default()).unwrap();
    party.test.engine[server].connect(Dial::over(party.test.network.socket(), listener.address())).unwrap();
    party.test.clients = vec![server];
    party.settle();
    assert_eq!(
        [server, client].map(|it| party.play(it).net_mode()),
        [NetMode::Client, NetMode::ListenServer]
    );
    assert!(cast(party.world(server)).contains(&"vase".into()) && party.play(server).players().count() == 2);
}

#[test]
fn one_call_starts_a_server_and_its_clients() {
    let site = village();
    let diary = Diary::of(&site);
    let mut test = Playtest::start(&inline_jobs(), || diary.clone(), "village", 3, bad()).unwrap();
    (0..900).for_each(|_| assert!(test.tick(Body::STEP).is_empty()));
    let pawns =
        |game: &Instance<Diary>| game.play().unwrap().players().filter_map(|player| player.pawn()).count();
    assert_eq!(Vec::from_iter(test.engine.iter().map(|(_, game)| pawns(game))), [3; 4]);
}

#[test]
fn sessions_share_a_udp_port_or_have_one_each() {
    let (site, jobs, loopback) = (village(), threaded_jobs(), SocketAddr::from(([127, 0, 0, 1], 0)));
    let (diary, mut engine) = (Diary::of(&site), Engine::new(&jobs));
    let [shared, own] = [(); 2].map(|()| Listener::bind(loopback).unwrap());
    let clients = [("one", &shared), ("two", &shared), ("three", &own)].map(|(name, listener)| {
        let mut server = diary.seating(&[]).with_session(Session::named(name));
        server.listen(listener, Limits::default()).unwrap();
        server.open("village").unwrap();
        server.play_mut().unwrap().state_mut().values.set("session", Value::String(name.into())).unwrap();
        engine.add(server);
        let mut client = diary.seating(&["ann"]);
        client.connect(Dial::udp(listener.address()).unwrap().session(name)).unwrap();
        (name, engine.add(client))
    });
    let twin = diary.seating(&[]).with_session(Session::named("two")).listen(&shared, Limits::default());
    assert!(matches!(twin, Err(Error::SessionTaken { .. })));
    while !engine.iter().all(|(_, game)| game.is_synchronized()) {
        assert!(engine.tick(Body::STEP).is_empty());
        std::thread::sleep(Duration::from_millis(1));
    }
    for (name, client) in clients {
        let play = engine[client].play().unwrap();
        assert_eq!(
            (play.state().values.get("session"), play.players().count()),
            (Some(&Value::String(name.into())), 1)
        );
    }
}

#[test]
fn a_secure_server_takes_only_its_own_tickets_and_knows_their_accounts() {
    let (site, key, network) = (village(), Key::generate(), Network::new(1, Conditions::default()));
    let listener = Listener::over(network.socket());
    let (address, diary, mut engine) = (listener.address(), Diary::of(&site), Engine::new(&inline_jobs()));
    let mut server = diary.seating(&[]);
    server.listen(&listener.secure(&key, &[address]), Limits::default()).unwrap();
    server.open("village").unwrap();
    let server = engine.add(server);
    let minute = Duration::from_secs(60);
    let [_, rest @ ..] =
        [Some((key.clone(), minute)), Some((key, Duration::ZERO)), Some((Key::generate(), minute)), None]
            .map(|ticket| {
                let (mut client, mut dial) = (diary.seating(&["ann"]), Dial::over(network.socket(), address));
                if let Some((key, valid_for)) = ticket {
                    let bytes = Ticket::issue(&key, 42, "", &[address], valid_for).unwrap().to_bytes();
                    assert_eq!(
                        Ticket::from_bytes(&bytes[..bytes.len() - 1]).err(),
                        Some(TicketError::Malformed)
                    );
                    dial = dial.tickets(move || Ticket::from_bytes(&bytes).ok());
                }
                client.connect(dial).unwrap();
                engine.add(client)
            });
    let failures = (0..700).flat_map(|_| {
        network.advance(Body::STEP);
        engine.tick(Body::STEP)
    });
    assert_eq!(Vec::from_iter(failures.map(|(id, _)| id)), rest);
    let accounts = engine[server].play().unwrap().players().map(|player| player.account());
    assert_eq!(Vec::from_iter(accounts), [Some(Account::Signed(42))]);
    assert_eq!(
        engine[server].game().events.iter().filter(|event| matches!(event, Event::Admitted(_))).count(),
        1
    );
}

#[test]
fn a_client_may_take_longer_to_open_a_world_than_it_may_be_silent() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    let (server, client) = (party.test.server, party.dial(&["ann"], |dial| dial));
    assert!((0..100).any(|_| {
        party.run(1);
        party.kinds(server).contains(&"Admitted".into())
    }));
    for _ in 0..1800 {
        party.test.network.advance(Body::STEP);
        party.test.engine[server].tick(Body::STEP).unwrap();
    }
    assert_eq!((party.farewell(client), party.server().players().count()), (None, 1));
}
