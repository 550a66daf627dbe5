//! What a spawner makes, and what outlives that.

use std::time::Duration;

use cellstream::gameplay::GameplayError;
use cellstream::glam::DVec3;
use cellstream::persist::{EndReason, Reset, StateError};
use cellstream::{AssetId, Watch};
use cellstream_tests::{disk, in_own_process};

use super::*;
use crate::counting::measure;

/// Ann works at the forge by day, and is at home otherwise.
fn village() -> Site {
    let site = town("");
    let spawner = "[spawner]\nprefab = 'guard'\nactor = 'ann'\n";
    site.actor("a_home", 0.0, &format!("{spawner}components.person.task = 'sleep'"));
    site.actor("forge", 20.0, &format!("{spawner}when.schedule = 'day'\ncomponents.person.hp = 50"));
    site
}

fn ends(events: Vec<Event>) -> Vec<EndReason> {
    let mut reasons = Vec::from_iter(
        events.into_iter().filter_map(|it| if let Event::EndPlay(_, why) = it { Some(why) } else { None }),
    );
    reasons.dedup();
    reasons
}

#[test]
fn a_spawner_makes_its_prefab_at_its_offset_with_its_values() {
    let site = town("");
    site.asset("key", "key", "");
    let spawner = "rotation = [0, 90, 0]\n[spawner]\nprefab = 'guard'\noffset = [0, 0, 3]\nwhen.game = 'wanted'\n\
                   components = { person.task = 'watch', loot = { item = 'key', keeper = 'gate/actor' } }";
    site.actor("gate", 10.0, spawner);
    let (mut host, _) = play(&site);
    let has_armour = |host: &Host| host.world.asset(AssetId::named("armour")).is_some();
    assert_eq!((cast(&mut host), has_armour(&host)), (vec!["gate".into()], false));

    host.world
        .supply_condition("wanted", |it| it.subject == "gate" && it.position.is_some_and(|at| at.x == 10.0))
        .unwrap();
    assert_eq!(cast(&mut host), ["gate", "gate/actor", "gate/actor/hat"]);
    let position = |name| host.world.placement(name).unwrap().position;
    assert!(position("gate/actor").abs_diff_eq(DVec3::new(13.0, 0.0, 0.0), 1e-5) && has_armour(&host));
    assert!(position("gate/actor/hat").abs_diff_eq(DVec3::new(13.0, 2.0, 0.0), 1e-5));
    let fields = [("person", "hp"), ("person", "task"), ("loot", "item"), ("loot", "keeper")];
    let (key, keeper) =
        (Value::Asset(Some(AssetId::named("key"))), Value::Actor(Some(ActorId::named("gate/actor"))));
    assert_eq!(
        fields.map(|(component, field)| host.world.field("gate/actor", component, field).unwrap()),
        [Value::U32(100), Value::String("watch".into()), key, keeper]
    );
    assert_eq!(saved(&mut host).actor_count(), 0, "nothing has changed");
    assert!(matches!(host.world.spawn("gate/actor", None, at(0.0)), Err(StateError::Taken { .. })));
    assert!(matches!(
        host.world.supply_condition("hunted", |_| true),
        Err(GameplayError::UnknownCondition { .. })
    ));

    host.world.supply_condition("wanted", |_| false).unwrap();
    assert_eq!((ends(host.settle()), has_armour(&host)), (vec![EndReason::Despawned], false));
    host.unload();
}

#[test]
fn fields_outlive_each_appointment_and_can_be_set_while_it_is_away() {
    let site = village();
    let (mut host, player) = play(&site);
    host.world.schedule("day", Policy::Standard).unwrap();
    host.settle_with(|world, event| {
        if let Event::EndPlay(_, EndReason::Despawned) = event {
            world.set_field("ann/hat", "person", "hp", &Value::U32(2)).unwrap();
        }
    });
    assert_eq!(
        (x_of(&host, "ann"), hp(&mut host, "ann"), hp(&mut host, "ann/hat")),
        (20.0, Value::U32(50), Value::U32(2))
    );

    assert_eq!(visit(&mut host, player, FAR), [""; 0]);
    // It is what the forge gives anyway, and must hold at home too.
    set_hp(&mut host, "ann", 50);
    set_hp(&mut host, "ann/hat", 3);
    standard(&mut host, "night");
    let (mut again, player) = resumed(&mut host, &site, FAR);
    assert_eq!(again.world.character("ann").unwrap().spawner, Some("a_home".into()));
    for (schedule, x) in [("night", 0.0), ("day", 20.0), ("night", 0.0)] {
        standard(&mut again, schedule);
        assert_eq!(visit(&mut again, player, 0.0), ["a_home", "ann", "ann/hat", "forge"]);
        assert_eq!(
            (x_of(&again, "ann"), hp(&mut again, "ann"), hp(&mut again, "ann/hat")),
            (x, Value::U32(50), Value::U32(3))
        );
        again.world.set_field("ann", "person", "task", &Value::String(schedule.into())).unwrap();
    }
}

#[test]
fn it_resumes_where_it_had_walked_to_and_otherwise_comes_at_its_spawner() {
    let site = village();
    let (mut host, player) = play(&site);
    push(&mut host, "ann", 7.0);
    host.frame();
    let (mut again, _) = resumed(&mut host, &site, 0.0);
    again.settle();
    assert_eq!([x_of(&again, "ann"), x_of(&again, "ann/hat")], [7.0; 2]);
    let save = saved(&mut host);
    host.world.load(save).unwrap();
    host.settle();
    assert_eq!(x_of(&host, "ann"), 7.0);

    visit(&mut host, player, FAR);
    assert_eq!(saved(&mut host).actor_count(), 0);
    host.world.place("a_home", at(FAR + 1.0)).unwrap();
    assert_eq!(
        (cast(&mut host), x_of(&host, "ann")),
        (vec!["a_home".into(), "ann".into(), "ann/hat".into()], FAR + 1.0)
    );
    host.world.destroy("a_home").unwrap();
    assert_eq!(cast(&mut host), [""; 0]);
}

#[test]
fn a_kill_is_remembered_until_a_respawn_a_reset_or_its_time() {
    let site = town("");
    for (name, respawn) in [("never", "false"), ("now", "true"), ("later", "600")] {
        site.actor(
            &format!("{name}_post"),
            0.0,
            &format!("spawner = {{ prefab = 'guard', actor = '{name}', respawn = {respawn} }}"),
        );
    }
    let alive =
        |host: &mut Host| Vec::from_iter(cast(host).into_iter().filter(|name| !name.contains(['/', '_'])));
    let (mut host, _) = play(&site);
    for name in ["never", "now", "later"] {
        set_hp(&mut host, name, 0);
        set_hp(&mut host, &format!("{name}/hat"), 0);
        host.world.destroy(name).unwrap();
    }
    assert_eq!((ends(host.settle()), alive(&mut host)), (vec![EndReason::Destroyed], vec!["now".into()]));
    assert!(matches!(host.world.detach("never"), Err(GameplayError::Killed { .. })));

    host.world.advance_clock(Duration::from_secs(599));
    let (mut host, _) = resumed(&mut host, &site, 0.0);
    assert_eq!(alive(&mut host), ["now"]);
    host.world.advance_clock(Duration::from_secs(1));
    assert_eq!(alive(&mut host), ["later", "now"]);
    assert_eq!([host.world.respawn("never"), host.world.respawn("never")], [Ok(true), Ok(false)]);
    assert_eq!(alive(&mut host), ["later", "never", "now"]);
    assert_eq!((hp(&mut host, "never"), hp(&mut host, "later/hat")), (Value::U32(100), Value::U32(1)));

    host.world.destroy("never").unwrap();
    host.settle();
    host.world.reset("person", Reset::All);
    assert_eq!(alive(&mut host), ["later", "never", "now"]);
    assert!(matches!(host.world.respawn("now_post"), Err(GameplayError::NotACharacter { .. })));
}

#[test]
fn a_detached_character_plays_on_wherever_the_player_goes() {
    let site = village();
    let (mut host, player) = play(&site);
    let ann = entity(&host, "ann");
    host.world.detach("ann").unwrap();
    standard(&mut host, "day");
    host.world.place("ann", at(FAR)).unwrap();
    assert_eq!(
        (visit(&mut host, player, FAR), entity(&host, "ann")),
        (vec!["ann".into(), "ann/hat".into()], ann)
    );
    assert_eq!(visit(&mut host, player, 0.0), ["a_home", "ann", "ann/hat", "forge"]);
    assert_eq!((x_of(&host, "ann"), entity(&host, "ann")), (FAR, ann));

    let (mut again, player) = resumed(&mut host, &site, -FAR);
    assert_eq!(
        (cast(&mut again).len(), x_of(&again, "ann"), hp(&mut again, "ann")),
        (2, FAR, Value::U32(100))
    );
    again.world.attach("ann").unwrap();
    assert_eq!(cast(&mut again), [""; 0]);
    visit(&mut again, player, 0.0);
    assert_eq!(x_of(&again, "ann"), 20.0);

    let ann = entity(&again, "ann");
    again.world.detach("ann").unwrap();
    again.world.place("ann", at(25.0)).unwrap();
    again.settle();
    again.world.attach("ann").unwrap();
    assert_eq!((ends(again.settle()), x_of(&again, "ann"), entity(&again, "ann")), (vec![], 25.0, ann));
    again.unload();
}

#[test]
fn a_teleport_waits_for_the_characters_of_its_destination() {
    let site = village();
    site.cook();
    let mut host = Host::simulated(&site, disk(200), |it| it).changing();
    let player = host.add(Source::at([FAR, 0.0, 0.0]));
    host.world.prepare_source(player, Source::at([0.0; 3])).unwrap();
    assert!(host.wait_for(Watch::Destination(player)).is_complete());
    assert_eq!(host.actors(State::Loaded), ["a_home", "ann", "ann/hat", "forge"]);
}

#[test]
fn a_second_lap_past_spawners_markers_and_slots_allocates_nothing() {
    in_own_process(
        "gameplay::spawners::a_second_lap_past_spawners_markers_and_slots_allocates_nothing",
        || {
            let site =
                town("smart_object = [{ name = 'stool', behaviour = 'sit', when.not.fact = 'curfew' }]");
            for nth in 0..20 {
                let keys = "layers = ['open']\nsmart_object = 'stool'\nspawner = { prefab = 'guard', marker = true, when.not.schedule = 'day' }";
                site.actor(&format!("post{nth}"), f64::from(nth) * 100.0, keys);
            }
            let (mut host, player) = play(&site);
            let lap = |host: &mut Host| {
                let mut found = 0;
                for x in (0..400).map(|step| f64::from(step) * 5.0) {
                    host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
                    host.update();
                    while host.next_event().is_some() {}
                    let query = cellstream::gameplay::Query::within([x, 0.0, 0.0], 150.0);
                    found += host.world.markers().find(query).count()
                        + host.world.smart_objects().find(query).count();
                }
                (found, host.world.entities().len())
            };
            let (_, second) = (lap(&mut host), lap(&mut host));
            let (third, usage) = measure(|| lap(&mut host));
            assert_eq!((third, usage.calls), (second, 0));
            assert!(third.0 > 2000 && third.1 > 3, "{third:?}");
        },
    );
}

#[test]
fn a_kill_lasts_as_long_as_the_appointed_spawner_says_loaded_or_not() {
    for (x, home, forge, returns) in
        [0.0, FAR].into_iter().flat_map(|x| [(x, "false", "60", false), (x, "60", "false", true)])
    {
        let site = town("");
        site.actor(
            "home",
            x,
            &format!("spawner = {{ prefab = 'guard', actor = 'smith', respawn = {home} }}"),
        );
        site.actor(
            "forge",
            x,
            &format!(
                "spawner = {{ prefab = 'guard', actor = 'smith', respawn = {forge}, when.fact = 'war' }}"
            ),
        );
        let (mut host, player) = play(&site);
        host.world.destroy("smith").unwrap();
        (0..3).for_each(|_| _ = host.frame());
        host.world.advance_clock(std::time::Duration::from_secs(100));
        assert_eq!(visit(&mut host, player, x).contains(&"smith".into()), returns, "at {x}, with {home}");
    }
}
