//! The play of loaded actors, and what is kept of it.

use std::time::Duration;

use cellstream::Event;
use cellstream::persist::{EndReason, Reset};

use super::*;

fn endings(events: &[Event]) -> Vec<EndReason> {
    events
        .iter()
        .filter_map(|it| if let Event::EndPlay(_, reason) = it { Some(*reason) } else { None })
        .collect()
}

#[test]
fn what_the_host_writes_as_play_ends_is_there_before_play_begins_again() {
    let site = village();
    let (mut host, player) = play(&site);
    let door = host.world.bind::<Door>().unwrap();
    host.world.set_field("gate", "mood", "anger", &Value::U32(9)).unwrap();
    host.world.move_source(player, [FAR, 0.0, 0.0]).unwrap();
    host.settle_with(|world, event| {
        let Event::EndPlay(batch, EndReason::Unloaded) = event else { return };
        for entity in Vec::from_iter(world.entities_of(batch)) {
            let label = world.entities_mut().pool_mut().new_text("farewell").unwrap();
            *world.entities_mut().get_mut(entity, door).unwrap() = Door { hp: 1.0, label, ..Door::zeroed() };
        }
    });
    host.world.move_source(player, [0.0; 3]).unwrap();
    let mut seen = Vec::new();
    host.settle_with(|world, event| {
        let Event::Arrived(batch) = event else { return };
        let doors = world.entities_of(batch).map(|entity| world.entities().get(entity, door).unwrap());
        seen.extend(doors.map(|door| (door.hp, world.entities().pool().text(door.label).to_owned())));
    });
    assert_eq!(seen, [(1.0, "farewell".into()), (1.0, "farewell".into())]);
    assert_eq!(host.world.field("gate", "mood", "anger").unwrap(), Value::U32(0), "it is not persistent");
}

#[test]
fn play_ends_with_its_reason() {
    let site = village();
    let (mut host, player) = play(&site);
    let save = saved(&mut host);
    host.world.destroy("gate").unwrap();
    assert_eq!(endings(&host.settle()), [EndReason::Destroyed]);
    host.world.place("cart", at(30.0)).unwrap();
    assert_eq!(endings(&host.settle()), []);
    host.world.reset("cart", Reset::Place);
    assert_eq!(endings(&host.settle()), [EndReason::Reset]);
    let reads = host.world.stats().reads;
    host.world.load(save).unwrap();
    assert_eq!((endings(&host.settle()), host.world.stats().reads), (vec![EndReason::SaveLoaded], reads));
    host.world.set_source(player, Source::at([0.0; 3]).state(State::Loaded)).unwrap();
    assert_eq!(endings(&host.settle()), [EndReason::Deactivated]);
    assert_eq!(host.actors(State::Loaded), ["cart", "gate"]);
}

#[test]
fn only_what_differs_is_kept() {
    let site = village();
    let (mut host, player) = play(&site);
    for name in ["gate", "cart", "vault"] {
        set_hp(&mut host, name, 5.0);
    }
    assert_eq!(saved(&mut host).actors().count(), 3);
    set_hp(&mut host, "gate", 100.0);
    set_hp(&mut host, "vault", 100.0);
    host.settle();
    visit(&mut host, player, -FAR);
    let kept = Vec::from_iter(saved(&mut host).actors().map(|it| (it.name, it.fields.len())));
    assert_eq!(kept, [("cart".into(), 1)]);
}

#[test]
fn a_tag_resets_the_chosen_state_of_its_actors_loaded_or_not() {
    let site = village();
    let (mut host, player) = play(&site);
    let change = |host: &mut Host| {
        ["gate", "vault"].into_iter().for_each(|name| set_hp(host, name, 5.0));
        host.world.destroy("cart").unwrap();
        host.world.place("vault", at(20.0)).unwrap();
    };
    change(&mut host);
    host.world.reset("vault", Reset::Component("door"));
    assert_eq!(visit(&mut host, player, 0.0), ["gate", "vault"]);
    assert_eq!((hp(&host, "gate"), hp(&host, "vault")), (5.0, 100.0));
    host.world.reset("all", Reset::Place);
    assert_eq!((visit(&mut host, player, 0.0), hp(&host, "gate")), (vec!["cart".into(), "gate".into()], 5.0));
    change(&mut host);
    host.world.reset("all", Reset::All);
    assert_eq!(visit(&mut host, player, 0.0), ["cart", "gate"]);
    assert_eq!((hp(&host, "gate"), saved(&mut host).actors().count()), (100.0, 0));
}

#[test]
fn facts_layers_and_the_clock_come_back_and_each_changed_fact_has_an_event() {
    let site = village();
    let (mut host, _) = play(&site);
    let changed = |host: &mut Host| {
        let ids = host
            .settle()
            .into_iter()
            .filter_map(|it| if let Event::FactChanged(id) = it { Some(id) } else { None });
        Vec::from_iter(Vec::from_iter(ids).into_iter().map(|id| host.world.facts().name(id).to_owned()))
    };
    host.world.facts_mut().set("stage", Value::U32(1)).unwrap();
    host.world.facts_mut().set("met", Value::Bool(true)).unwrap();
    host.set_layer("night", State::Activated);
    host.world.advance_clock(Duration::from_secs(60));
    assert_eq!(changed(&mut host), ["stage", "met"]);
    let save = saved(&mut host);
    assert_eq!(save.clock, Duration::from_secs(60), "settling takes no game time");

    host.world.facts_mut().set("stage", Value::U32(2)).unwrap();
    host.set_layer("night", State::Unloaded);
    host.frame();
    assert_eq!(host.world.load(save).unwrap(), []);
    assert_eq!((changed(&mut host), host.world.clock()), (vec!["stage".into()], Duration::from_secs(60)));
    assert_eq!(host.world.layer_state(host.world.settings().find_layer("night").unwrap()), State::Activated);
}
