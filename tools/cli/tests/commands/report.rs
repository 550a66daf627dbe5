//! A game's dumps, and what `report` makes of them. `tests/page` tries the page itself, in a browser.

use std::fs;
use std::time::Duration;

use cellstream::io::{Backend, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::record::{Dump, Recorder};
use cellstream::{Source, World};
use serde_json::Value;

use crate::sandbox::Sandbox;

const FRAME: Duration = Duration::from_millis(16);

/// Forty frames of the starter world on a disk that takes ten, of which frames 30 and 35 are slow.
fn play(sandbox: &Sandbox, keep: Duration) -> (Vec<Dump>, Dump) {
    sandbox.run("new w").exits(0);
    sandbox.run("cook w -o w.pack").exits(0);
    let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
    let disk = Backend::Simulated(SimulatedDisk::new(FRAME * 10, 16));
    let mut world = World::builder(&jobs).io(disk).mount(sandbox.path("w.pack")).unwrap();
    let mut recorder = Recorder::new(&jobs).keep(keep).slow_frame(Duration::from_secs(3600));
    world.add_source(Source::at([0.0; 3])).unwrap();
    let slow = (0..40).filter_map(|frame| {
        while jobs.pump() {}
        world.update(FRAME);
        while world.next_event().is_some() {}
        let physics = jobs.profiler().scope("physics");
        std::thread::sleep(FRAME * u32::from(frame == 30));
        drop(physics);
        recorder
            .record(&world, Duration::from_secs(if frame % 5 == 0 && frame >= 30 { 4000 - frame } else { 0 }))
    });
    (slow.collect(), recorder.dump())
}

fn page(sandbox: &Sandbox, dump: &Dump) -> Value {
    dump.write(sandbox.path("dump.json")).unwrap();
    sandbox.run("report dump.json --pack w.pack").exits(0);
    let page = fs::read_to_string(sandbox.path("dump.html")).unwrap();
    serde_json::from_str(page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap())
        .unwrap()
}

#[test]
fn a_slow_frame_is_dumped_once_and_its_page_has_the_causes() {
    let sandbox = Sandbox::new();
    let (slow, _) = play(&sandbox, Duration::MAX);
    let [data] = <[_; 1]>::try_from(Vec::from_iter(slow.iter().map(|dump| page(&sandbox, dump)))).unwrap();
    let (hitch, late) = (&data["hitches"][0], &data["lates"][0]);
    assert!(
        hitch["frame"] == 30
            && hitch["causes"].as_array().unwrap().iter().any(|cause| cause["name"] == "physics"),
        "{hitch}"
    );
    assert!(
        late["frame"] == 0
            && late["frames"].as_u64() >= Some(10)
            && late["why"].as_str().unwrap().ends_with("it is loading"),
        "{late}"
    );
    assert!(data["minimap"]["url"].is_string() && data["markers"].to_string().contains("The Inn"));
    sandbox.run("profile dump.json").exits(0);
}

#[test]
fn what_has_been_dropped_from_a_recording_still_counts_for_its_first_frame() {
    let sandbox = Sandbox::new();
    let data = page(&sandbox, &play(&sandbox, Duration::ZERO).1);
    assert_eq!(data["frames"].as_array().unwrap().len(), 1);
    assert!(data["before"].as_array().unwrap().iter().any(|change| change["state"] == "activated"));
    assert!(data["cells"].to_string().contains("inn/door"));
}

#[test]
fn a_dump_that_is_damaged_or_newer_is_refused_and_leaves_no_page() {
    let sandbox = Sandbox::new();
    let json = String::from_utf8(play(&sandbox, Duration::MAX).1.to_json()).unwrap();
    for (text, words) in [
        (json[..json.len() / 2].to_owned(), "is cut short"),
        (json.replace("\"version\":1", "\"version\":2"), "update cellstream"),
        (json.replace("\"cellstream\":", "\"other\":"), "no recording"),
        (json.replace("\"cell\":0", "\"cell\":9999"), "out of range"),
    ] {
        sandbox.write("bad.json", text);
        sandbox.run("report bad.json").exits(1).says(words);
        assert!(!sandbox.path("bad.html").exists());
    }
}
