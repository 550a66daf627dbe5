//! Hard and seamless travel.

use cellstream::ActorId;
use cellstream::framework::{Event, Input, Owner, Travel};
use cellstream::pack::Value;
use cellstream_tests::Site;

use crate::game::{Diary, FAR, Party, at, bad, cast, controller, first_seat, village};

/// A party in `village` that can go to `castle`, whose players start far out.
fn party() -> (Party, [Site; 2]) {
    let sites = [village(), village()];
    sites[1].actor("throne", FAR, "marker.tags = ['player_start']");
    let mut diary = Diary::of(&sites[0]);
    diary.packs.insert("castle", Diary::of(&sites[1]).packs["village"].clone());
    (Party::dedicated(diary, bad()), sites)
}

#[test]
fn hard_travel_reconnects_and_gives_players_their_states_back() {
    let (mut party, _sites) = party();
    let client = party.join("ann");
    let before = party.server().controllers().next().unwrap().0;
    let ann = controller(&party.test.engine[client]).player().unwrap();
    party.server().player_mut(ann).unwrap().values.set("score", Value::U32(7)).unwrap();
    party.server().state_mut().values.set("round", Value::U32(1)).unwrap();
    party.server().travel(Travel::hard("castle")).unwrap();
    party.settle();
    party.settle();
    let server = party.test.server;
    assert!(party.kinds(server).iter().filter(|kind| *kind == "Admitted").count() == 2);
    let play = party.play(client);
    assert_eq!(cast(play.world()), ["far", "pawn-0", "pawn-0/wheel", "throne", "vault"]);
    assert_eq!(
        (play.player(ann).unwrap().values.get("score"), play.state().values.get("round")),
        (Some(&Value::U32(7)), None)
    );
    assert!(play.controller(before).is_none() && play.world_name() == "castle");
}

#[test]
fn seamless_travel_keeps_connections_controllers_and_chosen_actors_and_reads_ahead() {
    let (mut party, _sites) = party();
    let (server, ann, bob, cat) =
        (party.test.server, party.join("ann"), party.join("bob"), party.join("cat"));
    party.settle();
    let controllers = Vec::from_iter(party.server().controllers().map(|(id, _)| id));
    let [pawn, gate] = ["pawn-0", "gate"].map(ActorId::named);
    let chest = party.server().world_mut().spawn("chest", Some("cart"), at(FAR + 3.0)).unwrap();
    party.server().set_owner(chest, Some(Owner::Actor(pawn))).unwrap();
    party.server().world_mut().set_field("pawn-0/wheel", "door", "hp", &Value::U32(4)).unwrap();
    party.server().travel(Travel::seamless("castle", [pawn, chest, gate])).unwrap();
    [server, ann].into_iter().for_each(|it| _ = party.kinds(it));

    for id in [server, ann] {
        let has_landed = (0..900).any(|_| {
            party.run(1);
            party.play(id).world_name() == "castle"
        });
        assert!(has_landed);
        assert!(party.world(id).stats().reads > 0);
        party.test.engine[cat].disconnect();
    }
    party.settle();
    party.settle();
    assert!(
        party.test.engine[server]
            .game()
            .events
            .iter()
            .any(|event| matches!(event, Event::LeftBehind(actor) if *actor == gate))
    );
    assert!(!party.kinds(server).contains(&"Admitted".into()));
    assert!(
        !party.kinds(ann).iter().any(|kind| ["HudEnded", "Unpossessed", "ViewTrimmed"].contains(&&**kind))
    );
    assert_eq!(Vec::from_iter(party.server().controllers().map(|(id, _)| id)), controllers[..2]);
    let all = [
        "chest",
        "chest/wheel",
        "far",
        "pawn-0",
        "pawn-0/wheel",
        "pawn-1",
        "pawn-1/wheel",
        "throne",
        "vault",
    ];
    for id in [server, ann, bob] {
        assert_eq!(
            (cast(party.world(id)), party.play(id).players().count()),
            (all.map(String::from).into(), 2)
        );
        assert_eq!(party.world(id).field("pawn-0/wheel", "door", "hp").unwrap(), Value::U32(4));
    }
    assert_eq!(party.play(ann).owner(chest), Some(controllers[0]));

    let seat = first_seat(&party.test.engine[ann]);
    party.test.engine[ann].seats_mut().steer(seat, Input::walking([1.0, 0.0, 0.0]));
    party.run(120);
    assert!(party.world(bob).placement("pawn-0").unwrap().position.x > FAR + 3.0);
}

#[test]
fn a_travel_to_a_world_that_cannot_be_opened_is_an_error_and_play_goes_on() {
    let (mut party, _sites) = party();
    let client = party.join("ann");
    for travel in [Travel::hard("moon"), Travel::seamless("moon", [])] {
        assert!(party.play(client).travel(travel.clone()).is_err());
        party.server().travel(travel).unwrap();
        party.settle();
        assert_eq!(Vec::from_iter(party.failures.drain(..).map(|(id, _)| id)), [party.test.server]);
        assert_eq!(party.play(client).players().count(), 1);
    }
}
