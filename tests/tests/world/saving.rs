//! Saves that are written in the background.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cellstream::entity::Placement;
use cellstream::pack::Value;
use cellstream::persist::{Checkpoints, Fate, Save, SaveError, SaveId};
use cellstream::{ActorId, Event, Source, World};
use cellstream_tests::{FRAME, Host, Site, threaded_jobs};

use crate::site;

/// One door nearby, and one far away.
fn doors() -> Site {
    let site = site();
    site.write("world.toml", "[component.door]\npersist = true\nfields = { uses = 'u32' }");
    site.actor("near", 1.0, "components.door.uses = 0");
    site.actor("far", 5000.0, "components.door.uses = 0");
    site.cook();
    site
}

fn slot(site: &Site, name: &str) -> PathBuf {
    site.pack().with_file_name("saves").join(name)
}

fn settled(host: Host) -> Host {
    let mut host = host.changing();
    host.add(Source::at([0.0; 3]));
    host.settle();
    host
}

/// Writes one number to every kind of state.
fn mark(world: &mut World, number: u8) {
    let value = Value::U32(number.into());
    ["near", "far"].iter().for_each(|door| world.set_field(door, "door", "uses", &value).unwrap());
    world.facts_mut().set("mark", value).unwrap();
    world.blocks_mut().insert("mark".into(), [number].into());
}

/// The number that a save has, which must be the same throughout.
fn mark_of(save: &Save) -> u8 {
    let number = save.blocks["mark"][0];
    let fields = save.actors().flat_map(|changes| changes.fields).map(|field| field.value);
    assert_eq!(
        Vec::from_iter(fields.chain(save.facts.get("mark").cloned())),
        vec![Value::U32(number.into()); 3]
    );
    number
}

fn mark_in(path: impl AsRef<Path>) -> u8 {
    mark_of(&Save::read(path).unwrap())
}

/// Each save that has ended, and whether it was written.
fn results(events: Vec<Event>) -> Vec<(SaveId, bool)> {
    let result = |event| match event {
        Event::Saved(id) => Some((id, true)),
        Event::SaveFailed(id, _) => Some((id, false)),
        _ => None,
    };
    events.into_iter().filter_map(result).collect()
}

#[test]
fn a_save_holds_the_end_of_its_frame_while_the_game_goes_on() {
    let site = doors();
    let mut host = settled(Host::mount(&site, &threaded_jobs(), |builder| builder));
    let (mut asked, mut told) = (Vec::new(), Vec::new());
    for frame in 1..=20 {
        asked.push((host.world.save(slot(&site, &frame.to_string())), true));
        mark(&mut host.world, frame);
        let entities = host.world.entities_mut();
        let door = entities.find(ActorId::named("near")).unwrap();
        *entities.placement_mut(door).unwrap() = Placement::at([f64::from(frame), 9.0, 0.0]);
        told.extend(results(host.frame()));
    }
    told.extend(results(host.settle()));
    assert_eq!(told, asked);
    for frame in 1..=20 {
        let save = Save::read(slot(&site, &frame.to_string())).unwrap();
        assert_eq!((mark_of(&save), save.clock), (frame, FRAME * u32::from(frame - 1)));
        let place = Fate::Moved(Placement::at([f64::from(frame), 9.0, 0.0]));
        assert_eq!(save.actor(ActorId::named("near")).unwrap().fate, place);
    }
}

#[test]
fn a_save_waits_until_every_hold_has_ended() {
    let site = doors();
    let (mut host, path) = (settled(Host::plain(&site)), slot(&site, "slot"));
    ["trade", "fall", "trade"].into_iter().for_each(|reason| host.world.hold_saves(reason));
    let id = host.world.save(&path);
    let refusal = host.world.save_now(&path).unwrap_err().to_string();
    assert!(refusal.ends_with("slot`: the game holds saves back for `trade`"), "{refusal}");
    for (number, reason) in (1..).zip(["trade", "trade", "fall"]) {
        assert!(results(host.settle()).is_empty() && !host.world.is_save_due() && !path.exists());
        mark(&mut host.world, number);
        assert!(host.world.allow_saves(reason));
    }
    assert!(host.world.is_save_due() && !host.world.allow_saves("trade"));
    assert_eq!((results(host.frame()), mark_in(path)), (vec![(id, true)], 3));
}

#[test]
fn a_save_that_was_asked_for_never_gets_the_state_of_a_later_load() {
    let site = doors();
    let (mut host, path) = (settled(Host::plain(&site)), slot(&site, "slot"));
    mark(&mut host.world, 1);
    let earlier = host.world.snapshot();
    mark(&mut host.world, 2);
    let free = host.world.save(&path);
    host.world.load(earlier.clone()).unwrap();
    assert_eq!((results(host.settle()), mark_in(&path)), (vec![(free, true)], 2));

    host.world.hold_saves("death");
    let held = host.world.save(&path);
    host.world.load(earlier).unwrap();
    host.world.allow_saves("death");
    assert_eq!((results(host.settle()), mark_in(&path)), (vec![(held, false)], 2));
}

#[test]
fn saves_and_loads_of_one_file_keep_their_order_up_to_the_drop() {
    let site = doors();
    let mut host = settled(Host::mount(&site, &threaded_jobs(), |builder| builder));
    let checkpoints = Checkpoints::at(slot(&site, ""));
    let path = checkpoints.path("The mill").unwrap();
    mark(&mut host.world, 1);
    host.world.save_checkpoint(&checkpoints, "The mill").unwrap();
    host.frame();
    mark(&mut host.world, 2);
    assert!(host.world.load_checkpoint(&checkpoints, "The mill").unwrap().is_empty());
    host.settle();
    assert_eq!(mark_of(&host.world.snapshot()), 1);

    host.world.save(&path);
    host.frame();
    mark(&mut host.world, 3);
    host.world.save_now(&path).unwrap();
    host.settle();
    assert_eq!(mark_in(&path), 3);

    mark(&mut host.world, 4);
    host.world.save(&path);
    drop(host);
    assert_eq!(mark_in(&path), 4);
}

#[test]
fn a_file_that_cannot_be_written_or_loaded_leaves_the_world_untouched() {
    let site = doors();
    let (mut host, path) = (settled(Host::plain(&site)), slot(&site, "slot"));
    host.world.save_now(&path).unwrap();
    mark(&mut host.world, 1);
    host.world.advance_clock(Duration::from_secs(5));
    let id = host.world.save(path.join("within a file"));
    assert_eq!(results(host.settle()), [(id, false)]);

    let (good, before) = (fs::read(&path).unwrap(), host.world.snapshot().to_bytes());
    for bad in [good[..good.len() - 1].to_vec(), [&good[..8], &[2], &good[9..]].concat()] {
        fs::write(&path, bad).unwrap();
        assert!(matches!(host.world.load_file(&path), Err(SaveError::Refused { .. })));
        assert!(host.world.is_settled() && host.world.snapshot().to_bytes() == before);
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_save_that_stops_at_any_step_leaves_the_last_good_one_or_the_new() {
    use cellstream::persist::Saver;
    use cellstream_tests::{Fate, interrupt, noise};

    let versions = [1, 2].map(|seed| {
        let mut save = Save::default();
        save.blocks.insert("bag".into(), noise(seed, 100_000).into());
        save
    });
    let folder = tempfile::tempdir().unwrap();
    let (path, files) = (folder.path().join("slot.sav"), || fs::read_dir(&folder).unwrap().count());
    for fate in [Fate::Killed, Fate::FullDisk] {
        let mut seen = Vec::new();
        for steps in 0.. {
            versions[0].write(&path).unwrap();
            assert_eq!(files(), 1, "a good save left what a killed one wrote");
            let (is_met, result) = interrupt(steps, fate, || {
                let mut saver = Saver::default();
                saver.write(versions[1].clone(), &path);
                saver.wait();
                saver.poll().unwrap().1
            });
            assert_eq!(result.is_err(), is_met, "{fate:?} after {steps}");
            assert!(fate == Fate::Killed || files() == 1, "a failed save left a file after {steps}");
            let found = Save::read(&path).unwrap();
            seen.push(versions.iter().position(|it| it.blocks == found.blocks).unwrap());
            if !is_met {
                break;
            }
        }
        // Create, write, flush, rename and flush the folder, of which the rename takes no room.
        let before = if fate == Fate::Killed { 4 } else { 3 };
        assert_eq!(seen, [vec![0; before], vec![1; 2]].concat(), "{fate:?}");
    }
}
