//! Remote calls, ownership and roles.

use cellstream::ActorId;
use cellstream::framework::{Audience, Call, Error, Event, InstanceId, Owner, PlayerId, Role, Subject};
use cellstream::pack::Value;
use cellstream::persist::StateError;

use crate::game::{Diary, Party, at, bad, cast, controller, village};

fn calls(party: &mut Party, id: InstanceId) -> Vec<(String, Option<PlayerId>)> {
    let events = party.test.engine[id].game_mut().events.drain(..);
    events
        .filter_map(
            |event| if let Event::Called(call, from) = event { Some((call.name, from)) } else { None },
        )
        .collect()
}

#[test]
fn a_call_reaches_its_audience_and_a_client_calls_only_on_what_it_owns() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let (server, ann, bob) = (party.test.server, party.join("ann"), party.join("bob"));
    party.settle();
    let (own, vault) = (controller(&party.test.engine[ann]), ActorId::named("vault"));
    let (player, pawn) = (own.player(), own.pawn().unwrap());
    let call = |name: &str| Call::new(Subject::Actor(vault), name);
    assert!(matches!(party.play(ann).call(Audience::Server, call("early")), Err(Error::NotOwner)));

    party.server().set_owner(vault, Some(Owner::Actor(pawn))).unwrap();
    party.server().world_mut().set_field("vault", "door", "hp", &Value::U32(3)).unwrap();
    party.server().call(Audience::Owner, call("yours")).unwrap();
    party.server().call(Audience::Everyone, call("all").bytes(vec![7; 7000])).unwrap();
    party.settle();
    assert_eq!(party.world(ann).field("vault", "door", "hp").ok(), Some(Value::U32(3)));
    assert!(party.world(bob).field("vault", "door", "hp").is_err());
    assert!(matches!(party.play(ann).call(Audience::Everyone, call("loud")), Err(Error::NotOwner)));
    assert!(matches!(party.play(bob).call(Audience::Server, call("theirs")), Err(Error::NotOwner)));
    assert!(matches!(
        party.play(ann).call(Audience::Server, call("long").bytes([0; 900]).unreliable()),
        Err(Error::CallTooLarge { .. })
    ));
    (0..50).for_each(|nth| party.play(ann).call(Audience::Server, call(&nth.to_string())).unwrap());
    party.settle();
    let told = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| (name.to_owned(), None)));
    assert_eq!([ann, bob].map(|it| calls(&mut party, it)), [told(&["yours", "all"]), told(&["all"])]);
    assert_eq!(
        calls(&mut party, server),
        [told(&["all"]), (0..50).map(|nth| (nth.to_string(), player)).collect()].concat()
    );

    for _ in 0..200 {
        party.play(ann).call(Audience::Server, call("maybe").unreliable()).unwrap();
        party.run(2);
    }
    party.run(30);
    assert!((130..190).contains(&calls(&mut party, server).len()));

    // The client has not heard of this yet.
    party.server().set_owner(vault, None).unwrap();
    party.play(ann).call(Audience::Server, call("late")).unwrap();
    party.settle();
    assert_eq!((party.kinds(server), party.play(ann).owner(vault)), (vec!["CallRefused".into()], None));
}

#[test]
fn a_client_is_the_authority_of_what_it_spawns_and_of_nothing_else() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let (ann, _) = (party.join("ann"), party.join("bob"));
    let world = party.world(ann);
    for name in ["gate", "vault", "pawn-0", "pawn-0/wheel"] {
        let refusals = [
            world.set_field(name, "door", "hp", &Value::U32(1)),
            world.place(name, at(1.0)),
            world.destroy(name),
        ];
        assert!(
            refusals.iter().all(|it| matches!(it, Err(StateError::NotAuthority { .. }))),
            "{name}: {refusals:?}"
        );
    }
    world.spawn("spark", Some("cart"), at(2.0)).unwrap();
    world.set_field("spark/wheel", "door", "hp", &Value::U32(1)).unwrap();
    party.settle();
    assert!(
        cast(party.world(ann)).contains(&"spark/wheel".into())
            && !cast(party.server().world()).contains(&"spark".into())
    );
    let roles = ["spark", "spark/wheel", "pawn-0", "pawn-1", "gate"]
        .map(|name| party.play(ann).role(ActorId::named(name)));
    assert_eq!(
        roles,
        [Role::Authority, Role::Authority, Role::AutonomousProxy, Role::SimulatedProxy, Role::SimulatedProxy]
    );
    assert!(matches!(party.play(ann).add_ai(), Err(Error::NotAuthority)));

    party.server().world_mut().spawn("spark", None, at(9.0)).unwrap();
    party.settle();
    assert_eq!(
        (party.world(ann).placement("spark").unwrap(), party.play(ann).role(ActorId::named("spark"))),
        (at(9.0), Role::SimulatedProxy)
    );
    assert!(!cast(party.world(ann)).contains(&"spark/wheel".into()));
}

#[test]
fn a_controller_replicates_only_to_its_owner_and_the_states_to_all() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let clients = [party.join("ann"), party.join("bob")];
    let (id, player) =
        party.server().controllers().next().map(|(id, it)| (id, it.player().unwrap())).unwrap();
    party.server().controller_mut(id).unwrap().values.set("gold", Value::U32(1)).unwrap();
    party.server().player_mut(player).unwrap().values.set("score", Value::U32(2)).unwrap();
    party.server().state_mut().values.set("round", Value::U32(3)).unwrap();
    party.settle();
    let seen = clients.map(|client| {
        let play = &*party.play(client);
        let gold = play.controller(id).and_then(|it| it.values.get("gold"));
        [gold, play.player(player).unwrap().values.get("score"), play.state().values.get("round")]
            .map(|it| it.is_some())
    });
    assert_eq!(seen, [[true; 3], [false, true, true]]);
}

#[test]
fn a_burst_of_calls_is_paced_and_what_is_destroyed_has_no_owner() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let (server, ann) = (party.test.server, party.join("ann"));
    party.settle();
    let pawn = controller(&party.test.engine[ann]).pawn().unwrap();
    (0..5000)
        .for_each(|_| party.play(ann).call(Audience::Server, Call::new(Subject::Actor(pawn), "")).unwrap());
    party.run(900);
    assert_eq!(calls(&mut party, server).len(), 5000);

    let owned = [party.server().world_mut().spawn("arrow", None, at(1.0)).unwrap(), ActorId::named("vault")];
    owned.into_iter().for_each(|actor| party.server().set_owner(actor, Some(Owner::Actor(pawn))).unwrap());
    party.settle();
    assert!(owned.iter().all(|&actor| party.play(ann).owner(actor).is_some()));
    ["arrow", "vault"].into_iter().for_each(|name| party.server().world_mut().destroy(name).unwrap());
    party.settle();
    assert_eq!(owned.map(|actor| [server, ann].map(|it| party.play(it).owner(actor))), [[None; 2]; 2]);
}
