//! The kinematic character, on a course of boxes, ramps, terrain and water.

use cellstream::entity::Placement;
use cellstream::framework::{Body, Input, Instance, Stance};
use cellstream_tests::Site;

use crate::game::{Diary, controller, first_seat, tick, village};

const EAST: [f32; 3] = [1.0, 0.0, 0.0];

fn block(site: &Site, name: &str, [x, y]: [f64; 2], [half_x, half_y]: [f64; 2], keys: &str) {
    let actor = format!(
        "id = '{name}'\nposition = [{x}, {y}, 0]\nextent = [{half_x}, {half_y}, 5]\ncollider = 'box'\n{keys}"
    );
    site.write(&format!("actors/{name}.toml"), actor);
}

fn start(site: &Site) -> Instance<Diary> {
    let mut game = Diary::of(site).seating(&["ann"]);
    game.open("village").unwrap();
    tick(&mut game, 30);
    game
}

fn hold(game: &mut Instance<Diary>, input: Input, ticks: usize) -> Body {
    let seat = first_seat(game);
    game.seats_mut().steer(seat, input);
    tick(game, ticks);
    *controller(game).body().unwrap()
}

#[track_caller]
fn assert_at(body: Body, [x, y]: [f64; 2], stance: Stance) {
    assert!(
        (body.position.x - x).abs() < 0.05 && (body.position.y - y).abs() < 0.01 && body.stance == stance,
        "{body:?}"
    );
}

#[test]
fn it_walks_up_a_step_is_stopped_by_a_ledge_jumps_that_and_slides_along_a_wall() {
    let site = village();
    block(&site, "step", [12.0, 0.0], [10.0, 0.3], "");
    block(&site, "ledge", [16.0, 0.0], [10.0, 1.2], "");
    block(&site, "wall", [12.0, 0.0], [0.01, 9.0], "");
    let mut game = start(&site);
    assert_at(hold(&mut game, Input::walking(EAST), 120), [5.65, 0.3], Stance::Walking);
    hold(&mut game, Input::walking(EAST).jumping(), 1);
    assert_at(hold(&mut game, Input::walking(EAST), 180), [11.64, 1.2], Stance::Walking);
    let slid = hold(&mut game, Input::walking([1.0, 0.0, 1.0]), 60);
    assert_at(slid, [11.64, 1.2], Stance::Walking);
    assert!(slid.position.z > 3.0, "{slid:?}");
    let rest = hold(&mut game, Input::default(), 30);
    assert_eq!(hold(&mut game, Input::default(), 30), rest);
}

#[test]
fn a_jump_is_as_high_as_it_is_set_and_counts_if_it_is_pressed_between_two_steps() {
    let site = village();
    let (mut game, mut peak) = (start(&site), 0.0_f64);
    let seat = first_seat(&game);
    game.seats_mut().steer(seat, Input::default().jumping());
    game.tick(Body::STEP / 10).unwrap();
    (0..60).for_each(|_| peak = peak.max(hold(&mut game, Input::default(), 1).position.y));
    assert!((1.0..1.1).contains(&peak), "{peak}");
    assert_at(hold(&mut game, Input::default(), 1), [0.0, 0.0], Stance::Walking);
}

#[test]
fn it_crouches_through_a_tunnel_and_stands_only_beyond_it() {
    let site = village();
    block(&site, "roof", [6.0, 2.3], [3.0, 1.0], "");
    let mut game = start(&site);
    assert!(hold(&mut game, Input::walking(EAST), 90).position.x < 2.75);
    assert!(hold(&mut game, Input::walking(EAST).crouching(), 60).position.x > 4.5);
    assert!(hold(&mut game, Input::default(), 30).is_crouched);
    let out = hold(&mut game, Input::walking(EAST), 180);
    assert!(!out.is_crouched && out.position.x > 10.0 && out.position.y.abs() < 1e-9, "{out:?}");
}

#[test]
fn it_climbs_a_slope_up_to_its_limit_and_no_steeper_one() {
    for (degrees, is_climbed) in [(20, true), (43, true), (48, false), (60, false), (80, false)] {
        let site = village();
        block(&site, "ramp", [5.0, 0.0], [30.0, 0.01], &format!("rotation = [0, 0, {degrees}]"));
        let body = hold(&mut start(&site), Input::walking(EAST), 200);
        assert!(
            if is_climbed {
                body.position.y > 3.0 && body.stance == Stance::Walking
            } else {
                body.position.y < 0.5
            },
            "{degrees}: {body:?}"
        );
    }
}

#[test]
fn the_fastest_fall_ends_on_the_thinnest_floor_even_one_that_has_moved() {
    let site = village();
    block(&site, "sheet", [30.0, 10.0], [3.0, 0.001], "");
    let mut game = start(&site);
    let world = game.play_mut().unwrap().world_mut();
    world.place("sheet", Placement::at([20.0, 10.0, 0.0])).unwrap();
    world.place("pawn-0", Placement::at([20.0, 400.0, 0.0])).unwrap();
    assert_at(hold(&mut game, Input::default(), 600), [20.0, 10.0], Stance::Walking);
    game.play_mut().unwrap().world_mut().destroy("sheet").unwrap();
    assert_at(hold(&mut game, Input::default(), 90), [20.0, 0.0], Stance::Walking);
}

#[test]
fn it_swims_in_a_pool_dives_and_leaps_out() {
    let site = village();
    block(&site, "pool", [20.0, 3.0], [5.0, 3.0], "tags = ['water']");
    block(&site, "bank", [30.0, 3.0], [5.0, 2.8], "");
    let mut game = start(&site);
    game.play_mut().unwrap().world_mut().place("pawn-0", Placement::at([20.0, 9.0, 0.0])).unwrap();
    let afloat = hold(&mut game, Input::default(), 120);
    assert!(afloat.stance == Stance::Swimming && afloat.position.y > 2.0, "{afloat:?}");
    assert_at(hold(&mut game, Input::walking([0.0, -1.0, 0.0]), 180), [20.0, 0.0], Stance::Swimming);
    assert_at(hold(&mut game, Input::walking([0.0, 1.0, 0.0]), 240), [20.0, 6.0 - 1.26], Stance::Swimming);
    hold(&mut game, Input::walking(EAST), 150);
    hold(&mut game, Input::walking(EAST).jumping(), 5);
    let out = hold(&mut game, Input::walking(EAST), 60);
    assert!(out.stance == Stance::Walking && (out.position.y - 5.8).abs() < 0.01, "{out:?}");
}

#[test]
fn it_starts_on_top_of_terrain_and_follows_it_across_tiles() {
    let site = crate::site();
    let height =
        |x: u32, z: u32| 30_000.0 + 1500.0 * (f64::from(x) * 0.2).sin() * (f64::from(z) * 0.15).cos();
    site.write(
        "hills.r16",
        Vec::from_iter((0..129 * 129).flat_map(|at| (height(at % 129, at / 129) as u16).to_le_bytes())),
    );
    site.write("actors/hills.toml", "[[terrain]]\nid = 'hills'\nheightmap = 'hills.r16'\nposition = [-64, 0, -64]\nspacing = 2\nheight_range = [0, 100]");
    site.write(
        "prefabs/cart.toml",
        "spawnable = true\nactor = [{ id = 'hull', extent = [1, 1, 1], collider = 'box' }]",
    );
    let mut game = start(&site);
    for _ in 0..130 {
        let body = hold(&mut game, Input::walking([1.0, 0.0, 0.7]), 10);
        let ground = game.play().unwrap().world().terrain_height(body.position).unwrap();
        assert_at(body, [body.position.x, ground], Stance::Walking);
    }
    assert!(controller(&game).viewpoint.x > 80.0);
}
