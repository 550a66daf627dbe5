//! The owned pawn.

use cellstream::framework::{Body, Input, InstanceId};
use cellstream::net::Conditions;
use fastrand::Rng;

use crate::game::{Diary, FAR, Party, at, bad, cast, controller, first_seat, village};

fn steer(party: &mut Party, client: InstanceId, input: Input) {
    let seat = first_seat(&party.test.engine[client]);
    party.test.engine[client].seats_mut().steer(seat, input);
}

/// On the client, and on the server.
fn bodies(party: &mut Party, client: InstanceId) -> [Body; 2] {
    let own = *controller(&party.test.engine[client]).body().unwrap();
    [own, *party.server().controllers().next().unwrap().1.body().unwrap()]
}

#[test]
fn a_pawn_moves_at_once_and_just_as_it_would_alone() {
    let site = village();
    site.write(
        "actors/wall.toml",
        "id = 'wall'\nposition = [4, 0, 0]\nextent = [1, 3, 30]\ncollider = 'box'",
    );
    let (mut party, mut rng) = (Party::dedicated(Diary::of(&site), bad()), Rng::with_seed(4));
    let (client, mut alone) = (party.join("ann"), party.diary.seating(&["ann"]));
    alone.open("village").unwrap();
    crate::game::tick(&mut alone, 60);
    party.settle();
    for round in 0..60 {
        let mut input =
            Input::walking([rng.f32() * 2.0 - 0.7, 0.0, rng.f32() * 2.0 - 1.0]).heading(rng.f32() * 6.0);
        (input.jump, input.crouch) = (rng.u8(..4) == 0, rng.u8(..4) == 0);
        let (input, seat) = (if round < 50 { input } else { Input::default() }, first_seat(&alone));
        steer(&mut party, client, input);
        alone.seats_mut().steer(seat, input);
        party.run(10);
        crate::game::tick(&mut alone, 10);
        assert_eq!(Some(&bodies(&mut party, client)[0]), controller(&alone).body(), "round {round}");
    }
    party.settle();
    let [own, served] = bodies(&mut party, client);
    assert!(own == served && own.position.length() > 1.0, "{own:?} {served:?}");
    assert_eq!(party.world(client).placement("pawn-0").unwrap().position, own.position);
}

#[test]
fn a_pawn_is_corrected_for_what_only_the_server_knew() {
    let site = village();
    site.write(
        "actors/wall.toml",
        "id = 'wall'\nposition = [0, 0, 40]\nextent = [1, 3, 3]\ncollider = 'box'",
    );
    let mut party = Party::dedicated(Diary::of(&site), bad());
    let client = party.join("ann");
    party.settle();
    steer(&mut party, client, Input::walking([1.0, 0.0, 0.0]));
    party.run(30);
    party.server().world_mut().place("wall", at(3.0)).unwrap();
    assert!(bodies(&mut party, client)[0].position.x > 2.0);
    party.run(120);
    assert!(bodies(&mut party, client).iter().all(|body| (body.position.x - 1.65).abs() < 0.01));

    steer(&mut party, client, Input::default());
    party.settle();
    party.server().world_mut().place("pawn-0", at(FAR)).unwrap();
    party.settle();
    party.settle();
    assert!(bodies(&mut party, client).iter().all(|body| body.position.abs_diff_eq(at(FAR).position, 1e-9)));
    assert_eq!(cast(party.world(client)), ["far", "pawn-0", "pawn-0/wheel", "vault"]);
}

#[test]
fn a_client_whose_clock_runs_fast_gains_half_a_second_at_most() {
    let site = village();
    let mut party = Party::dedicated(Diary::of(&site), Conditions::default());
    let client = party.join("ann");
    steer(&mut party, client, Input::walking([1.0, 0.0, 0.0]));
    for _ in 0..240 {
        party.test.engine[client].tick(Body::STEP * 2).unwrap();
        party.run(1);
    }
    assert!((19.0..22.6).contains(&bodies(&mut party, client)[1].position.x));
}
