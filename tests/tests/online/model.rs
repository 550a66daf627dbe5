//! Over a bad network, clients that join late, look around, leave and come back all end with the server's state.

use std::collections::BTreeMap;

use cellstream::entity::Placement;
use cellstream::gameplay::Policy;
use cellstream::glam::Quat;
use cellstream::net::{Identity, Limits, Network};
use cellstream::pack::Value;
use cellstream::persist::{Reset, Save};
use cellstream::{State, World};
use cellstream_tests::{chosen_seeds, with_seed};
use fastrand::Rng;

use crate::game::{DOOR, Diary, Party, at, bad, cast, village};

const PLACES: [f64; 4] = [0.0, 150.0, 700.0, 5000.0];
const DOORS: usize = 12;

fn somebody(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0..4 => format!("d{}", rng.usize(..DOORS)),
        4 | 5 => format!("s{}", rng.u8(..3)),
        6 => format!("s{}/wheel", rng.u8(..3)),
        _ => "guard".into(),
    }
}

fn somewhere(rng: &mut Rng) -> Placement {
    at(PLACES[rng.usize(..4)] + rng.f64() * 20.0).turned(Quat::from_rotation_y(f32::from(rng.u8(..2))))
}

/// Does one thing, which the world may refuse.
fn act(world: &mut World, saves: &mut Vec<Save>, rng: &mut Rng) {
    let actor = somebody(rng);
    match rng.u8(..40) {
        0..8 => _ = world.set_field(&actor, "door", "hp", &Value::U32(rng.u32(98..102))),
        8..10 => {
            _ = world.set_field(&actor, "door", "label", &Value::String("x".repeat(rng.usize(..3) * 900)));
        }
        10..13 => _ = world.set_field(&actor, "glow", "level", &Value::U32(rng.u32(..3))),
        13..21 => _ = world.place(&actor, somewhere(rng)),
        21..23 => _ = world.destroy(&actor),
        23..28 => {
            _ = world.spawn(
                &format!("s{}", rng.u8(..3)),
                (rng.u8(..4) > 0).then_some("cart"),
                somewhere(rng),
            );
        }
        28 | 29 => world.reset("loose", [Reset::All, Reset::Place, Reset::Component("door")][rng.usize(..3)]),
        30 => world.set_layer(
            world.settings().find_layer("fair").unwrap(),
            [State::Unloaded, State::Activated][rng.usize(..2)],
        ),
        31 => world.schedule("night", Policy::Standard).unwrap(),
        32 => _ = world.end_schedule("night").unwrap(),
        33 | 34 => _ = world.facts_mut().set("alarm", Value::Bool(rng.u8(..4) > 0)).unwrap(),
        35 => _ = world.detach("guard"),
        36 => _ = (world.attach("guard"), world.respawn("guard")),
        37 | 38 => saves.push(world.snapshot()),
        _ => _ = rng.choice(&*saves).map(|save| world.load(save.clone()).unwrap()),
    }
}

/// The placement and the replicated fields of each actor in play within 100 m.
fn state(world: &World, x: f64) -> BTreeMap<String, (Placement, [Option<Value>; 3])> {
    let all = cast(world).into_iter().filter(|name| name != "mote").map(|name| {
        let fields = [("door", "hp"), ("door", "label"), ("glow", "level")]
            .map(|(it, field)| world.field(&name, it, field).ok());
        (name.clone(), (world.placement(&name).unwrap(), fields))
    });
    all.filter(|(_, (placement, _))| (placement.position.x - x).abs() < 100.0).collect()
}

#[test]
fn every_client_ends_with_the_servers_state() {
    let (site, mut compared) = (village(), 0);
    for nth in 0..DOORS {
        let layers = ["[]", "[]", "['fair']"][nth % 3];
        site.actor(
            &format!("d{nth}"),
            PLACES[nth % 4] + nth as f64,
            &format!("tags = ['loose']\nlayers = {layers}\n{DOOR}"),
        );
    }
    let diary = Diary::spectating(&site);
    // In the last, a load turns the record of a child into one of nobody.
    for seed in chosen_seeds().unwrap_or(0..100).chain([686]) {
        with_seed(seed, || {
            let (mut rng, mut saves) = (Rng::with_seed(seed), Vec::new());
            let limits = Limits::default().bandwidth([8000, 64_000][rng.usize(..2)]);
            let mut party = Party::around(diary.seating(&[]), limits, Network::new(seed, bad()));
            let clients =
                [(); 3].map(|()| (party.test.engine.add(diary.seating(&["ann"])), Identity::generate()));
            party.test.clients = clients.iter().map(|client| client.0).collect();
            let connect = |party: &mut Party, (id, identity): &(_, Identity)| {
                let dial = party.test.dial().identity(identity.clone());
                party.test.engine[*id].connect(dial).unwrap();
            };
            for _ in 0..3 {
                for _ in 0..100 {
                    let client = &clients[rng.usize(..3)];
                    match rng.u8(..30) {
                        0..3 if !party.test.engine[client.0].is_online() => connect(&mut party, client),
                        3 => party.test.engine[client.0].disconnect(),
                        4..8 => party.look(client.0, PLACES[rng.usize(..4)]),
                        _ => act(party.server().world_mut(), &mut saves, &mut rng),
                    }
                    party.run([0, 1, 2, 20][rng.usize(..4)]);
                }
                for client in &clients {
                    (!party.test.engine[client.0].is_online()).then(|| connect(&mut party, client));
                }
                party.settle();
                let places = clients.each_ref().map(|client| (client.0, PLACES[rng.usize(..4)]));
                places.iter().for_each(|&(client, x)| party.look(client, x));
                party.settle();
                for (client, x) in places {
                    let (served, own) = (state(party.server().world(), x), state(party.world(client), x));
                    for name in served.keys().chain(own.keys()) {
                        assert_eq!(own.get(name), served.get(name), "`{name}` at {x}");
                    }
                    assert_eq!(party.play(client).players().count(), 3);
                    compared += served.len();
                }
            }
        });
    }
    assert!(chosen_seeds().is_some() || compared > 1000, "only {compared} actors were compared");
}
