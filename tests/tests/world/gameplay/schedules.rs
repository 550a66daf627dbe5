//! A change of schedules is one swap, and the calendar makes such changes.

use std::time::Duration;

use cellstream::gameplay::GameplayError;
use cellstream::pack::LayerLogic;
use cellstream::{CellId, LoadError, Pace};
use cellstream_tests::{FRAME, Town, disk, noise};

use super::*;

/// Each of three layers has cells along the x axis, and `night` has a spawner.
fn street() -> Site {
    let site = town("");
    let both = "layers = ['day', 'both'] }, { name = 'night', layers = ['night', 'both'] }, \
                { name = 'dusk', inherits = ['day'], preload = ['night'] }";
    let settings = SETTINGS.replace("layers = ['day'] }, { name = 'night', layers = ['night'] }", both);
    site.write("world.toml", settings.replace("'open', initial = 'activated'", "'both'"));
    for (nth, layer) in ["day", "night", "both"].into_iter().cycle().take(12).enumerate() {
        let name = format!("{layer}{nth}");
        site.asset(&name, noise(nth as u64, 40_000), "");
        site.actor(&name, nth as f64 * 25.0 - 150.0, &format!("layers = ['{layer}']\nassets = ['{name}']"));
    }
    site.actor(
        "night_post",
        0.0,
        "layers = ['night']\nspawner = { prefab = 'guard', actor = 'night_guard' }",
    );
    site.cook();
    site
}

/// How many actors of each layer are on show.
fn shown(host: &Host) -> [usize; 3] {
    ["day", "night", "both"]
        .map(|it| host.actors(State::Activated).iter().filter(|name| name.starts_with(it)).count())
}

#[test]
fn a_change_is_one_swap_after_its_layers_have_loaded_on_any_disk_at_any_pace() {
    let site = street();
    for (latency, pace) in [(0, 1), (30, 2), (200, 100)] {
        let mut host = Host::simulated(&site, disk(latency), |it| it.pace(Pace::Events(pace))).changing();
        host.add(Source::at([0.0; 3]));
        standard(&mut host, "day");
        let is_of_both = |host: &Host, cell: CellId| host.world.cell_name(cell).contains("both");

        host.world.schedule("night", Policy::Standard).unwrap();
        let mut seen = vec![shown(&host)];
        while !host.world.is_settled() {
            host.update();
            assert_eq!(host.world.is_changing_schedules(), host.world.schedules().eq(["day"]));
            while let Some(event) = host.next_event() {
                match event {
                    Event::Swap(swap) => {
                        let cells = [host.world.shown(swap), host.world.hidden(swap)].concat();
                        assert!(!cells.into_iter().any(|cell| is_of_both(&host, cell)));
                    }
                    Event::Left(batch) | Event::EndPlay(batch, _) => {
                        assert!(!is_of_both(&host, batch.cell()));
                    }
                    _ => {}
                }
                seen.push(shown(&host));
            }
        }
        seen.dedup();
        assert_eq!(seen, [[4, 0, 4], [0, 7, 4]], "with reads of {latency} ms");
    }
}

#[test]
fn a_swap_takes_the_proxies_of_its_layers_with_it() {
    let site = site();
    Town { seed: 2, side: 8 }.cook_in_full(&site, "town", LayerLogic::Or);
    let settings = std::fs::read_to_string(site.world().join("world.toml")).unwrap();
    site.write(
        "world.toml",
        settings + "\n[[schedule]]\nname = 'fair'\nlayers = ['market']\n[[schedule]]\nname = 'quiet'",
    );
    site.cook();
    let mut host = Host::simulated(&site, disk(50), |it| it.pace(Pace::Events(3)));
    host.add(Source::at([0.0; 3]));
    host.settle();
    for name in ["fair", "quiet"] {
        host.world.schedule(name, Policy::Standard).unwrap();
        let mut swaps = Vec::new();
        host.settle_with(|world, event| {
            if let Event::Swap(swap) = event {
                let cells = world.shown(swap).iter().chain(world.hidden(swap));
                swaps.push(Vec::from_iter(cells.map(|&cell| world.is_proxy(cell))));
            }
        });
        assert!(
            matches!(&swaps[..], [only] if only.contains(&true) && only.contains(&false)),
            "{name}: {swaps:?}"
        );
    }
}

#[test]
fn a_preloaded_layer_swaps_in_the_next_frame_with_no_read() {
    let site = street();
    let (mut host, _) = play(&site);
    standard(&mut host, "dusk");
    assert_eq!((shown(&host), host.actors(State::Loaded).len()), ([4, 0, 4], 7));
    let reads = host.world.stats().reads;
    host.world.schedule("night", Policy::Standard).unwrap();
    host.frame();
    assert_eq!((shown(&host), host.world.stats().reads), ([0, 7, 4], reads));
}

#[test]
fn a_swap_waits_for_the_hosts_holds_and_not_for_what_cannot_fit() {
    let site = street();
    let (mut host, _) = play(&site);
    standard(&mut host, "day");
    host.world.schedule("night", Policy::Standard).unwrap();
    let mut held = None;
    host.settle_with(|world, event| {
        if let (Event::Arrived(batch), None) = (event, held) {
            world.hold_activation(*held.insert(batch.cell()));
        }
    });
    assert_eq!((shown(&host), host.world.is_changing_schedules()), ([4, 0, 4], true));
    host.world.allow_activation(held.unwrap());
    host.settle();
    assert_eq!(shown(&host), [0, 7, 4]);

    let mut host = Host::simulated(&site, disk(5), |it| it.memory_budget(400_000)).changing();
    host.add(Source::at([0.0; 3]));
    standard(&mut host, "day");
    standard(&mut host, "night");
    assert_eq!(shown(&host), [0, 7, 4]);
}

#[test]
fn a_layer_has_the_higher_of_its_own_state_and_its_schedules() {
    let site = street();
    let (mut host, _) = play(&site);
    host.set_layer("night", State::Activated);
    standard(&mut host, "day");
    host.set_layer("day", State::Unloaded);
    host.settle();
    assert_eq!(shown(&host), [4, 7, 4]);
    assert_eq!(host.world.end_schedule("day"), Ok(true));
    assert_eq!(host.world.end_schedule("day"), Ok(false));
    host.settle();
    assert_eq!(shown(&host), [0, 7, 0]);
    let unknown = GameplayError::UnknownSchedule { name: "dawn".into() };
    assert_eq!(host.world.schedule("dawn", Policy::Solo), Err(unknown.clone()));
    assert_eq!(host.world.end_schedule("dawn"), Err(unknown));
}

#[test]
fn the_calendar_runs_at_its_speed_and_leaves_a_solo_schedule_alone() {
    let site = site();
    site.write(
        "world.toml",
        "calendar = { start = 'Sun 21:59', speed = 3750 }
         schedule = [
             { name = 'day', times = { from = '06:00', to = '22:00' }, environment.weather = 'fair' },
             { name = 'night', times = { from = 22:00:00, to = 6 } },
             { name = 'siege', environment = { weather = 'storm', time_of_day = '04:30' } },
         ]",
    );
    let (mut host, _) = play(&site);
    let now = |host: &Host| {
        let world = &host.world;
        (world.calendar().to_string(), Vec::from_iter(world.schedules()).join(" "), world.environment().len())
    };
    assert_eq!(now(&host), ("sunday 21:59".into(), "day".into(), 1));
    assert_eq!(FRAME * 3750, Duration::from_mins(1));
    assert!(matches!(host.frame()[..], [Event::SchedulesChanged]));
    assert_eq!((now(&host), host.world.time_of_day()), (("sunday 22:00".into(), "night".into(), 0), 22.0));

    host.world.schedule("siege", Policy::Solo).unwrap();
    host.world.advance_clock(Duration::from_hours(10));
    host.settle();
    assert_eq!((now(&host), host.world.time_of_day()), (("monday 08:00".into(), "siege".into(), 2), 4.5));
    host.world.end_schedule("siege").unwrap();
    host.settle();
    assert_eq!(host.world.environment()["weather"], Value::String("fair".into()));
}

#[test]
fn a_damaged_or_newer_section_is_refused_and_changes_nothing() {
    let site = street();
    let (mut host, _) = play(&site);
    standard(&mut host, "night");
    let (save, section) = (saved(&mut host), saved(&mut host).section("gameplay").unwrap().into_owned());
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
    standard(&mut host, "day");
    let flipped =
        (0..section.len()).map(|at| [&section[..at], &[section[at] ^ 2], &section[at + 1..]].concat());
    for damaged in flipped.chain((0..section.len()).map(|len| section[..len].to_vec())) {
        let json = save.to_json().replace(&hex(&section), &hex(&damaged));
        let refusal = host.world.load(Save::from_bytes(json.as_bytes()).unwrap());
        assert!(matches!(refusal, Err(LoadError::Gameplay(_))), "{damaged:?}: {refusal:?}");
        assert!(host.frame().is_empty());
    }
}
