//! Gameplay with one of everything, and a world that runs whatever an index has made of it.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use cellstream::gameplay::{Policy, Query, SpaceId, User, WeekTime, Weekday};
use cellstream::glam::{DAffine3, DVec3};
use cellstream::io::{Backend, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::pack::gameplay::{
    Comparison, Condition, Fixture, Gameplay, MarkerDefinition, ObjectDefinition, Portal, Schedule,
    SlotDefinition, SpawnValue, SpawnerDefinition, Test, Times,
};
use cellstream::pack::{GridId, LayerId, Settings, Value};
use cellstream::{ActorId, World};

pub(crate) fn sample() -> Gameplay {
    let (names, times) =
        (|name: &str| vec![name.to_owned()], Times::new([(WeekTime::new(Weekday::Sunday, 600), 1440)]));
    let tests = [
        Test::Schedule("day".into()),
        Test::Time(times.clone()),
        Test::Game("g".into()),
        Test::Fact("f".into(), Comparison::AtMost(1.0)),
    ];
    let when = Some(Condition::Not(Condition::All(tests.map(Condition::Test).into()).into()));
    let marker = Some(Arc::new(MarkerDefinition::default().when(when.clone())));
    let spawner = SpawnerDefinition::default()
        .character("c".into())
        .prefab("p".into())
        .lead("l".into())
        .offset(DAffine3::from_rotation_y(1.0))
        .values(vec![SpawnValue { component: "door".into(), fields: vec![("hp".into(), Value::F32(1.0))] }])
        .when(None)
        .priority(1)
        .respawn(Some(Duration::from_secs(1)))
        .marker(marker.clone());
    let door = Fixture::default()
        .actor("a".into())
        .transform(DAffine3::IDENTITY)
        .grid(GridId(0))
        .is_spatial(true)
        .layers(vec![LayerId(0)])
        .tags(names("t"))
        .marker(marker)
        .spawner(Some(spawner.into()))
        .smart_object(Some("o".into()))
        .portal(Some(Portal::default().to("b".into()).is_one_way(false)));
    let environment = [(Schedule::TIME_OF_DAY.into(), Value::F64(3.0))].into();
    let day = Schedule::default()
        .name("day".into())
        .layers(names("town"))
        .inherits(names("day"))
        .environment(environment)
        .times(Some(times));
    let slots = vec![SlotDefinition::default().when(when)];
    Gameplay::default()
        .schedules(vec![day])
        .conditions(names("g"))
        .smart_objects(vec![ObjectDefinition::default().name("o".into()).slots(slots)])
        .fixtures(vec![door.clone(), door.actor("b".into()).grid(GridId(1)).spawner(None).portal(None)])
}

pub(crate) fn walk(settings: &Settings) {
    // Most mutations leave it as it was, and a world takes far longer than a pack to open.
    if *settings.gameplay == sample() {
        return;
    }
    let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
    let builder =
        World::builder(&jobs).memory_budget(0).io(Backend::Simulated(SimulatedDisk::new(Duration::ZERO, 1)));
    let mut world = builder.empty(settings.clone()).unwrap();
    settings.gameplay.schedules.iter().for_each(|it| world.schedule(&it.name, Policy::Additive).unwrap());
    world.update(Duration::from_secs(1));
    black_box(world.markers().guide(SpaceId(0), DVec3::ZERO).find(Query::all()).count());
    black_box(world.smart_objects().claim_nearest(DVec3::ZERO, Query::all(), User::new(ActorId::named("u"))));
    for name in Vec::from_iter(world.characters().map(|it| it.actor.name.to_owned())) {
        world.detach(&name).unwrap();
    }
    let save = world.snapshot();
    world.load(save).unwrap();
    world.settle(|_, _| {});
}
