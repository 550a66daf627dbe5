//! What a game changes in generated land stays changed, and nothing else is remembered.

use std::collections::BTreeMap;

use cellstream::entity::Placement;
use cellstream::glam::{DVec3, Quat};
use cellstream::pack::Value;
use cellstream::persist::{ActorName, Save};
use cellstream::{Source, SourceId, World};
use cellstream_tests::{FRAME, in_own_process, inline_jobs, threaded_jobs};

use super::{endless, wilds};
use crate::counting::measure;

const HOME: DVec3 = DVec3::new(32.0, 0.0, 32.0);

fn oak(name: &str) -> ActorName<'_> {
    ActorName::owned("wilds", name)
}

/// Each loaded actor's placement and age, by name.
fn census(world: &World) -> BTreeMap<String, (Placement, Option<Value>)> {
    let mut found = BTreeMap::new();
    for entity in world.cells().flat_map(|(cell, _)| world.entities_in(cell)) {
        let name = world.actor(entity).unwrap().name();
        let state = (world.placement(oak(name)).unwrap(), world.field(oak(name), "tree", "age").ok());
        assert!(found.insert(name.into(), state).is_none(), "`{name}` is there twice");
    }
    found
}

/// Ages one oak, fells one, and moves one to another tile. Returns the census that should follow.
fn garden(world: &mut World) -> BTreeMap<String, (Placement, Option<Value>)> {
    let mut expected = census(world);
    let placement = Placement::at([-70.001, 3.0, 90.0]).turned(Quat::from_rotation_x(1.0));
    world.set_field(oak("0,0/oak#0"), "tree", "age", &Value::U32(300)).unwrap();
    world.destroy(oak("0,0/oak#1")).unwrap();
    world.place(oak("0,0/oak#2"), placement).unwrap();
    expected.get_mut("0,0/oak#0").unwrap().1 = Some(Value::U32(300));
    expected.remove("0,0/oak#1").unwrap();
    expected.get_mut("0,0/oak#2").unwrap().0 = placement;
    expected
}

/// Leaves nothing to the margin, which depends on the route.
fn land(world: &mut World, player: SourceId, at: DVec3) {
    for range in [0.0, 130.0] {
        world.set_source(player, Source::at(at).range(range)).unwrap();
        world.settle(|_, _| {});
    }
}

#[test]
fn a_flight_of_100_km_takes_flat_memory_and_finds_its_changes() {
    in_own_process("generating::changes::a_flight_of_100_km_takes_flat_memory_and_finds_its_changes", || {
        // The model host remembers every asset, so this drives the world itself.
        let (jobs, heading) = (inline_jobs(), DVec3::new(0.8, 0.0, -0.6));
        let mut world = endless(&jobs, wilds(), |world| world.memory_budget(256 << 10)).world;
        let player = world.add_source(Source::at(HOME)).unwrap();
        land(&mut world, player, HOME);
        let expected = garden(&mut world);

        let fly = |world: &mut World, metres: &mut dyn Iterator<Item = u32>| {
            for at in metres.map(|metres| HOME + heading * f64::from(metres)) {
                world.move_source(player, at).unwrap();
                world.update(FRAME);
                while jobs.pump() || world.next_event().is_some() {}
                assert!(world.terrain_height(at).is_some() && world.stats().shortfall_bytes == 0, "at {at}");
            }
            (world.stats(), world.landmarks().count())
        };
        let (early, _) = fly(&mut world, &mut (0..10_000).step_by(32));
        let ((late, landmarks), usage) = measure(|| fly(&mut world, &mut (10_000..=100_000).step_by(32)));
        assert!(late.cell_loads > 8000 && landmarks < 50, "{late:?}");
        assert!(late.peak_bytes <= early.peak_bytes * 5 / 4, "{early:?} {late:?}");
        // Eight bytes kept for each tile on the way would be more.
        assert!(usage.peak_bytes < 48 << 10, "{usage:?}");
        let mut pace = || measure(|| fly(&mut world, &mut (0..40).map(|nth| 100_000 + nth % 10))).1.calls;
        assert_eq!([pace(), pace()][1], 0, "frames that need no new tile allocate");

        let save = world.snapshot().to_bytes();
        land(&mut world, player, HOME);
        assert!(census(&world) == expected && world.snapshot().actor_count() == 3);

        let mut later = endless(&threaded_jobs(), wilds(), |world| world.seed(99)).world;
        assert!(later.load(Save::from_bytes(&save).unwrap()).unwrap().is_empty());
        let player = later.add_source(Source::at(HOME)).unwrap();
        land(&mut later, player, HOME);
        assert!(census(&later) == expected);
    });
}

#[test]
fn loading_a_save_of_another_seed_replaces_the_land_and_its_landmarks() {
    let start = |seed| {
        let mut host = endless(&threaded_jobs(), wilds(), |world| world.seed(seed)).changing();
        host.add(Source::at(HOME).range(130.0));
        host.settle();
        host
    };
    let look = |world: &World| {
        (census(world), world.terrain_height(HOME), Vec::from_iter(world.landmarks().cloned()))
    };
    let mut games = [1, 2].map(start);
    garden(&mut games[0].world);
    games[0].settle();
    let saved = games.each_mut().map(|host| (host.world.snapshot(), look(&host.world)));
    assert!(saved[0].1.1 != saved[1].1.1 && saved[0].1.2 != saved[1].1.2);

    let [_, mut host] = games;
    for (nth, frames) in [(0, 0), (1, 1), (0, 2), (1, 3), (0, 0)] {
        // The last load is overtaken while its tiles are being built.
        host.world.load(saved[1 - nth].0.clone()).unwrap();
        (0..frames).for_each(|_| drop(host.frame()));
        host.world.load(saved[nth].0.clone()).unwrap();
        host.settle();
        assert!(
            look(&host.world) == saved[nth].1 && host.world.seed() == nth as u64 + 1,
            "{nth} after {frames}"
        );
    }
}

#[test]
fn an_actor_is_read_and_changed_before_its_tile_has_ever_loaded() {
    let (name, far) = ("9000,-4/oak#0", DVec3::new(9000.5, 0.0, -3.5) * 64.0);
    let mut host = endless(&inline_jobs(), wilds(), |world| world);
    host.world.recall([oak(name), oak("9000,-4/oak#99"), oak("oak#0")]);
    host.world.wait_for_recalls();
    let placement = host.world.placement(oak(name)).unwrap();
    assert!(["9000,-4/oak#99", "oak#0"].iter().all(|name| host.world.placement(oak(name)).is_err()));
    host.world.set_field(oak(name), "tree", "age", &Value::U32(7)).unwrap();
    assert_eq!(host.world.stats().cell_loads, 0);

    host.add(Source::at(far));
    host.settle();
    assert_eq!(census(&host.world)[name], (placement, Some(Value::U32(7))));
}
