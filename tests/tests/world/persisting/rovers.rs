//! Actors that have moved or were spawned.

use cellstream::glam::{DVec3, Mat3, Quat, Vec3};
use cellstream::io::Backend;
use cellstream::persist::StateError;
use cellstream::{Event, Pace, Watch};
use cellstream_tests::{disk, in_own_process, threaded_jobs};

use super::*;
use crate::counting::measure;

#[test]
fn a_moved_actor_is_neither_lost_nor_doubled_whichever_cell_loads_first() {
    let site = village();
    let (mut host, _) = play(&site);
    host.world.place("cart", at(FAR)).unwrap();
    host.world.place("vault", at(5.0)).unwrap();
    let save = saved(&mut host);
    for order in [[0.0, FAR], [FAR, 0.0]] {
        let mut host = Host::plain(&site).changing();
        host.world.load(save.clone()).unwrap();
        for (nth, x) in order.into_iter().enumerate() {
            host.add(Source::at([x, 0.0, 0.0]));
            host.settle();
            let first: &[&str] = if x == 0.0 { &["gate", "vault"] } else { &["cart"] };
            assert_eq!(
                host.actors(State::Activated),
                if nth == 0 { first } else { &["cart", "gate", "vault"] }
            );
        }
        assert_eq!(host.world.entities().all().len(), 3);
        host.unload();
    }
}

#[test]
fn an_actor_walks_out_of_its_cell_with_its_assets_and_plays_all_the_way() {
    let site = village();
    site.cook();
    let mut host = Host::simulated(&site, disk(5), |world| world.pace(Pace::Events(1))).changing();
    host.add(Source::at([0.0; 3]).follow(ActorId::named("cart")));
    host.settle();
    let cart = entity(&host, "cart");
    for step in 0..300 {
        host.world.entities_mut().placement_mut(cart).unwrap().position.x -= 4.0;
        host.frame();
        let cell = host.world.cell_with(cart).unwrap();
        assert!(
            host.world.entities().is_playing(cart) && host.world.cell_state(cell) == State::Activated,
            "{step}"
        );
        assert_eq!(
            host.world.actor(cart).unwrap().position(),
            host.world.placement("cart").unwrap().position
        );
    }
    host.settle();
    assert_eq!((host.actors(State::Activated), entries(&host)), (vec!["cart".into()], vec!["cart"]));
    host.unload();
}

#[test]
fn a_dropped_item_is_never_in_play_without_the_ground_under_it() {
    let site = village();
    site.asset("soil", cellstream_tests::noise(1, 100_000), "");
    site.actor("ground", 2000.0, "extent = [30, 1, 30]\nassets = ['soil']");
    site.cook();
    let mut host = Host::simulated(&site, disk(200), |world| world.pace(Pace::Events(1))).changing();
    host.world.spawn("coin", None, at(1980.0)).unwrap();
    let (player, mut frames_in_play) = (host.add(Source::at([0.0; 3])), [0; 6]);
    for (x, frames) in [2000.0, 0.0, 1800.0, 1700.0, 2000.0, FAR].into_iter().zip(&mut frames_in_play) {
        host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
        for _ in 0..100 {
            host.frame();
            let entities = host.world.entities();
            let plays = |name| entities.find(ActorId::named(name)).is_some_and(|it| entities.is_playing(it));
            assert!(plays("ground") || !plays("coin"), "the coin falls, at {x}");
            *frames = usize::from(plays("coin"));
        }
    }
    assert_eq!(frames_in_play, [1, 0, 1, 0, 1, 0]);
}

#[test]
fn a_spawned_prefab_carries_its_children_until_they_are_moved() {
    let site = village();
    let (mut host, player) = play(&site);
    host.world.spawn("w", Some("wagon"), at(-FAR)).unwrap();
    set_hp(&mut host, "w/wheel", 3.0);
    assert_eq!(visit(&mut host, player, 0.0), ["cart", "gate"]);
    host.world.move_source(player, [-FAR, 0.0, 0.0]).unwrap();
    assert!(host.wait_for(Watch::Source(player)).is_complete());
    assert_eq!(host.actors(State::Activated), ["w", "w/seat", "w/wheel"]);
    assert_eq!(hp(&host, "w/wheel"), 3.0);

    host.world.place("w/seat", at(-FAR - 9.0)).unwrap();
    host.world.place("w", at(7.0 - FAR).turned(Quat::from_rotation_y(std::f32::consts::PI))).unwrap();
    host.frame();
    assert!(host.world.entities().moved().contains(&entity(&host, "w/wheel")));
    for _ in 0..2 {
        let x =
            ["w/wheel", "w/seat"].map(|name| (host.world.placement(name).unwrap().position.x + FAR).round());
        assert_eq!(x, [6.0, -9.0]);
        let save = saved(&mut host);
        host.world.load(save).unwrap();
        host.settle();
    }
    host.world.destroy("w").unwrap();
    assert_eq!((visit(&mut host, player, -FAR), entries(&host)), (vec!["w/seat".into()], vec![]));
    host.world.spawn("w", Some("wagon"), at(-FAR)).unwrap();
    assert_eq!(visit(&mut host, player, -FAR), ["w", "w/seat", "w/wheel"]);
    assert_eq!(hp(&host, "w/wheel"), 100.0);
    host.unload();
}

#[test]
fn an_actor_that_is_moved_as_it_leaves_is_found_where_it_was_put() {
    for (name, stays) in [("dog", true), ("dog", false), ("cart", true), ("cart", false)] {
        let site = village();
        let (mut host, player) = play(&site);
        host.world.spawn("dog", None, at(0.0)).unwrap();
        host.settle();
        host.world.move_source(player, [FAR, 0.0, 0.0]).unwrap();
        host.update();
        host.world.place(name, at(FAR)).unwrap();
        while host.next_event().is_some() {}
        if !stays {
            assert!(!visit(&mut host, player, 0.0).contains(&name.into()), "{name}");
        }
        assert_eq!(visit(&mut host, player, FAR), [name, "vault"]);
    }
}

#[test]
fn a_child_that_is_dropped_as_its_parent_is_destroyed_plays_on() {
    let site = village();
    let (mut host, player) = play(&site);
    host.world.spawn("w", Some("wagon"), at(-FAR)).unwrap();
    visit(&mut host, player, -FAR);
    let wheel = entity(&host, "w/wheel");
    host.world.place("w/wheel", at(5.0 - FAR)).unwrap();
    host.world.destroy("w").unwrap();
    assert_eq!((visit(&mut host, player, -FAR), entity(&host, "w/wheel")), (vec!["w/wheel".into()], wheel));
    let save = saved(&mut host);
    assert_eq!(host.world.load(save).unwrap(), []);
    assert_eq!(visit(&mut host, player, -FAR), ["w/wheel"]);
}

#[test]
fn touching_a_spawned_actor_that_is_gone_leaves_no_trace() {
    for waits in [false, true] {
        let site = village();
        let (mut host, player) = play(&site);
        host.world.spawn("w", Some("wagon"), at(-FAR)).unwrap();
        ["w", "w", "w/seat"].into_iter().for_each(|name| host.world.destroy(name).unwrap());
        set_hp(&mut host, "w/wheel", 1.0);
        if waits {
            host.settle();
            assert_eq!(saved(&mut host).actor_count(), 0);
        }
        host.world.spawn("w", Some("wagon"), at(-FAR)).unwrap();
        assert_eq!(visit(&mut host, player, -FAR), ["w", "w/seat", "w/wheel"]);
        assert_eq!((hp(&host, "w/wheel"), saved(&mut host).actor_count()), (100.0, 1));
    }
}

#[test]
fn a_child_that_is_reset_is_back_beside_its_parent() {
    let site = village();
    let (mut host, player) = play(&site);
    host.world.spawn("w", Some("wagon"), at(1000.0)).unwrap();
    visit(&mut host, player, 1000.0);
    host.world.place("w/wheel", at(1020.0)).unwrap();
    host.world.recall(["w/wheel"]);
    host.frame();
    host.world.reset("all", cellstream::persist::Reset::Place);
    for x in [1000.0, 0.0] {
        visit(&mut host, player, x);
        assert_eq!(host.world.placement("w/wheel").unwrap(), at(1001.0));
    }
}

#[test]
fn a_whole_transform_keeps_every_bit_10_000_km_out() {
    let site = village();
    let (mut host, player) = play(&site);
    let basis = Mat3::from_rotation_z(0.3) * Mat3::from_diagonal(Vec3::new(1.0, -2.0, 0.5));
    let placement = Placement::new(DVec3::new(1e7 + 0.001, 3.0, 0.002), basis);
    host.world.place("cart", placement).unwrap();
    host.settle();
    let save = saved(&mut host);
    host.world.load(save).unwrap();
    assert_eq!(visit(&mut host, player, 1e7), ["cart"]);
    assert_eq!(host.world.placement("cart").unwrap(), placement);
}

#[test]
fn a_moved_actor_keeps_its_layers_its_grid_and_its_being_everywhere() {
    let site = village();
    let grids = "grid = [
        { name = 'main', cell_size = 64, loading_range = 192 },
        { name = 'sky', cell_size = 64, loading_range = 1000 },
    ]";
    site.write("world.toml", format!("{grids}{SETTINGS}"));
    for (name, keys) in
        [("lamp", "layers = ['night']"), ("blimp", "grid = 'sky'"), ("sun", "spatial = false")]
    {
        site.actor(name, 0.0, keys);
    }
    let (mut host, player) = play(&site);
    ["lamp", "blimp", "sun"].into_iter().for_each(|name| host.world.place(name, at(-FAR)).unwrap());
    for _ in 0..2 {
        assert_eq!(visit(&mut host, player, 0.0), ["cart", "gate", "sun"]);
        assert_eq!(visit(&mut host, player, 900.0 - FAR), ["blimp", "sun"]);
        assert_eq!(visit(&mut host, player, -FAR), ["blimp", "sun"]);
        let save = saved(&mut host);
        host.world.load(save).unwrap();
    }
    host.set_layer("night", State::Activated);
    assert_eq!(visit(&mut host, player, -FAR), ["blimp", "lamp", "sun"]);
}

#[test]
fn what_cannot_be_done_is_refused_and_changes_nothing() {
    let site = village();
    let (mut host, _) = play(&site);
    let world = &mut host.world;
    assert!(matches!(world.spawn("gate", None, at(0.0)), Err(StateError::Taken { .. })));
    assert!(matches!(world.spawn("", None, at(0.0)), Err(StateError::Nameless)));
    assert!(matches!(world.spawn("new", Some("gate"), at(0.0)), Err(StateError::NoPrefab { .. })));
    assert!(matches!(world.spawn("new", None, at(f64::NAN)), Err(StateError::NotFinite)));
    assert!(matches!(world.place("gate", at(f64::INFINITY)), Err(StateError::NotFinite)));
    assert!(matches!(
        world.set_field("vault", "mood", "anger", &Value::U32(1)),
        Err(StateError::NotPersistent { .. })
    ));
    assert!(matches!(world.set_field("vault", "door", "hp", &Value::Bool(true)), Err(StateError::Field(_))));
    host.settle();
    assert_eq!(saved(&mut host).actors().count(), 0);
}

#[test]
fn many_spawned_actors_arrive_over_several_frames_and_before_their_watch_ends() {
    let site = village();
    let (mut host, player) = play(&site);
    (0..1000).for_each(|nth| {
        _ = host.world.spawn(&format!("coin{nth}"), None, at(f64::from(nth) / 10.0)).unwrap();
    });
    host.frame();
    assert!(host.wait_for(Watch::Source(player)).is_complete());
    assert_eq!(host.actors(State::Activated).len(), 1002);
    host.unload();
}

#[test]
fn a_second_lap_past_changed_and_moving_actors_allocates_nothing() {
    in_own_process(
        "persisting::rovers::a_second_lap_past_changed_and_moving_actors_allocates_nothing",
        || {
            let site = village();
            site.cook();
            let mut host =
                Host::mount(&site, &threaded_jobs(), |world| world.io(Backend::Threads)).changing();
            let (player, door) = (host.add(Source::at([0.0; 3])), host.world.bind::<Door>().unwrap());
            host.world.spawn("w", Some("wagon"), at(FAR)).unwrap();
            let lap = |host: &mut Host| {
                let mut arrivals = 0;
                for step in 0..200 {
                    host.world.move_source(player, [f64::from(step / 10 % 2) * FAR, 0.0, 0.0]).unwrap();
                    let entities = host.world.entities_mut();
                    entities.column_mut(door).rows_mut().iter_mut().for_each(|door| door.hp += 1.0);
                    entities.placements_mut().rows_mut().iter_mut().for_each(|it| it.position.y += 0.01);
                    host.update();
                    host.settle_with(|_, event| arrivals += usize::from(matches!(event, Event::Arrived(_))));
                }
                arrivals
            };
            lap(&mut host);
            let (arrivals, usage) = measure(|| lap(&mut host));
            assert_eq!((arrivals, hp(&host, "vault")), (40, 299.0));
            assert_eq!(usage.calls, 0);
        },
    );
}
