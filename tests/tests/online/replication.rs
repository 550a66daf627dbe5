//! What a client is sent of the world, and when.

use std::time::Duration;

use cellstream::framework::{Body, InstanceId};
use cellstream::gameplay::Policy;
use cellstream::net::{Conditions, Limits, Network};
use cellstream::pack::Value;
use cellstream::persist::Fate;
use cellstream::{Source, State};

use crate::game::{DOOR, Diary, FAR, Party, at, bad, cast, controller, village};

fn received(party: &Party, client: InstanceId) -> u64 {
    let game = &party.test.engine[client];
    game.traffic(controller(game).player().unwrap()).unwrap().received
}

#[test]
fn only_replicated_differences_travel_and_only_where_a_client_looks() {
    let site = village();
    let mut party = Party::dedicated(Diary::spectating(&site), bad());
    let client = party.join("ann");
    let world = party.server().world_mut();
    for (actor, component, field) in [
        ("gate", "door", "hp"),
        ("gate", "glow", "level"),
        ("gate", "secret", "code"),
        ("vault", "door", "hp"),
    ] {
        world.set_field(actor, component, field, &Value::U32(5)).unwrap();
    }
    world.place("vase", at(FAR)).unwrap();
    party.settle();
    let fields = |party: &mut Party| {
        [("door", "hp"), ("glow", "level"), ("secret", "code")]
            .map(|(it, field)| party.world(client).field("gate", it, field).unwrap())
    };
    assert_eq!(fields(&mut party), [5, 5, 0].map(Value::U32));
    assert_eq!(cast(party.world(client)), ["gate", "mote", "near", "post"]);
    assert!(party.world(client).field("vault", "door", "hp").is_err());

    party.look(client, FAR);
    party.settle();
    assert_eq!(cast(party.world(client)), ["far", "vase", "vault"]);
    assert_eq!(party.world(client).field("vault", "door", "hp").unwrap(), Value::U32(5));
    // The server has unloaded the gate, which does not keep its glow.
    party.look(client, 0.0);
    party.settle();
    assert_eq!(fields(&mut party), [5, 0, 0].map(Value::U32));
}

#[test]
fn a_change_costs_only_its_own_field_and_an_idle_client_next_to_nothing() {
    let site = village();
    let mut party =
        Party::dedicated(Diary::of(&site), Conditions::default().delay(Duration::from_millis(200)));
    party.server().world_mut().set_field("gate", "door", "label", &Value::String("x".repeat(5000))).unwrap();
    let client = party.join("ann");
    party.settle();
    let before = received(&party, client);
    party.server().world_mut().set_field("gate", "door", "hp", &Value::U32(1)).unwrap();
    for tick in 0..600 {
        party.server().world_mut().set_field("vault", "door", "hp", &Value::U32(tick)).unwrap();
        party.run(1);
    }
    assert!(received(&party, client) - before < 2000, "{} bytes in 10 s", received(&party, client) - before);
    assert_eq!(party.world(client).field("gate", "door", "hp").unwrap(), Value::U32(1));
}

#[test]
fn layers_schedules_facts_the_clock_and_characters_follow_the_server() {
    let site = village();
    let mut party = Party::dedicated(Diary::spectating(&site), bad());
    let early = party.join("ann");
    let world = party.server().world_mut();
    world.set_layer(world.settings().find_layer("fair").unwrap(), State::Activated);
    world.schedule("night", Policy::Standard).unwrap();
    world.facts_mut().set("alarm", Value::Bool(true)).unwrap();
    world.advance_clock(Duration::from_secs(90_000));
    party.settle();
    party.server().world_mut().place("guard", at(30.0)).unwrap();
    party.server().world_mut().set_field("guard", "door", "hp", &Value::U32(9)).unwrap();
    let late = party.join("bob");
    for client in [early, late] {
        let (clock, world) = (party.server().world().clock(), party.world(client));
        assert_eq!(cast(world), ["gate", "guard", "lamp", "mote", "near", "post", "stall", "vase"]);
        assert_eq!(
            (world.placement("guard").unwrap(), world.field("guard", "door", "hp").unwrap()),
            (at(30.0), Value::U32(9))
        );
        assert!(
            world.environment().contains_key("weather")
                && world.clock().abs_diff(clock) < Duration::from_secs(2)
        );
    }

    party.server().world_mut().detach("guard").unwrap();
    party.server().world_mut().facts_mut().remove("alarm");
    party.look(late, FAR);
    party.settle();
    assert_eq!(cast(party.world(late)), ["far", "guard", "vault"]);
    party.server().world_mut().attach("guard").unwrap();
    party.settle();
    assert!([early, late].iter().all(|&client| !cast(party.world(client)).contains(&"guard".into())));
}

#[test]
fn a_small_budget_is_kept_and_spent_on_the_nearest_cell_first() {
    let (site, limits) = (village(), Limits::default().bandwidth(6000));
    (0..90).for_each(|nth| site.actor(&format!("d{nth}"), f64::from(nth) * 2.0, DOOR));
    let mut party =
        Party::around(Diary::spectating(&site).seating(&[]), limits, Network::new(1, Conditions::default()));
    let (client, label) = (party.join("ann"), Value::String("x".repeat(300)));
    let before = received(&party, client);
    (0..90).for_each(|nth| {
        party.server().world_mut().set_field(&format!("d{nth}"), "door", "label", &label).unwrap();
    });
    let has = |party: &mut Party| {
        Vec::from_iter(
            (0..90)
                .map(|nth| party.world(client).field(&format!("d{nth}"), "door", "label").unwrap() == label),
        )
    };
    party.run(120);
    let (early, bytes) = (has(&mut party), received(&party, client) - before);
    assert!(
        (11_000..14_000).contains(&bytes) && early[..32] == [true; 32] && early[64..] == [false; 26],
        "{bytes} {early:?}"
    );
    party.settle();
    assert_eq!(has(&mut party), [true; 90]);
}

#[test]
fn the_default_mode_shows_a_client_nothing_far_from_its_pawn() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    party.server().world_mut().destroy("vault").unwrap();
    let client = party.join("ann");
    party.kinds(client);
    for source in [Source::at([FAR, 0.0, 0.0]), Source::at([0.0; 3]).range(2.0 * FAR)] {
        party.world(client).add_source(source).unwrap();
        party.settle();
        assert_eq!(party.world(client).fate("vault"), Fate::InPlace);
    }
    assert_eq!(party.kinds(client), ["ViewTrimmed"]);
}

#[test]
fn a_server_streams_around_its_players_or_keeps_everything() {
    for (loads_everything, count) in [(false, 0), (true, 6)] {
        let (site, limits) = (village(), Limits::default().loads_everything(loads_everything));
        let mut party = Party::around(
            Diary::spectating(&site).seating(&[]),
            limits,
            Network::new(1, Conditions::default()),
        );
        party.settle();
        assert_eq!(cast(party.server().world()).len(), count);
        let (_, far) = (party.join("ann"), party.join("bob"));
        party.look(far, FAR);
        party.settle();
        assert_eq!(cast(party.server().world()), ["far", "gate", "near", "post", "vase", "vault"]);
    }
}

#[test]
fn a_simulated_proxy_moves_evenly_through_loss_and_ends_exactly_where_it_rests() {
    let site = village();
    let mut party = Party::dedicated(Diary::spectating(&site), bad().loss(0.1));
    let client = party.dial(&["ann"], |dial| dial.interpolation(Duration::from_millis(200)));
    party.server().world_mut().spawn("cart", Some("cart"), at(0.0)).unwrap();
    party.settle();
    let (stride, mut shown) = (6.0 * Body::STEP.as_secs_f64(), Vec::new());
    for tick in 1..=400 {
        party.server().world_mut().place("cart", at(f64::from(tick) * stride)).unwrap();
        party.run(1);
        shown.push(party.world(client).placement("cart/wheel").unwrap().position.x);
    }
    let strides = Vec::from_iter(shown[60..].windows(2).map(|pair| (pair[1] - pair[0]) / stride));
    assert!(strides.iter().all(|share| (0.7..1.5).contains(share)), "{strides:?}");
    party.settle();
    assert_eq!(party.world(client).placement("cart").unwrap(), at(400.0 * stride));
}

#[test]
fn a_state_that_outruns_the_budget_leaves_actors_their_share() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    party.server().world_mut().destroy("vase").unwrap();
    let client = party.dial(&["ann"], |dial| dial);
    for tick in 0..300 {
        party.server().state_mut().values.set("log", Value::String(format!("{tick:9000}"))).unwrap();
        party.run(1);
    }
    assert!(controller(&party.test.engine[client]).body().is_some());
    assert_eq!(cast(party.world(client)), ["gate", "mote", "near", "pawn-0", "pawn-0/wheel", "post"]);
}
