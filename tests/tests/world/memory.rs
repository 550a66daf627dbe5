//! What a world reports of its memory.

use cellstream::Source;
use cellstream::jobs::memory::Usage;
use cellstream::jobs::profile::Event;
use cellstream_tests::{FRAME, Host, inline_jobs, noise};

use crate::site;

fn usage(host: &Host) -> [Usage; 2] {
    ["cells", "assets"].map(|name| host.world.memory_usage().find(|usage| usage.tag.name() == name).unwrap())
}

#[test]
fn cells_and_assets_are_counted_apart_and_add_up_to_what_is_resident() {
    const LEN: usize = 100_000;
    let site = site();
    site.asset("bell", noise(1, LEN), "root = true");
    site.actor("tower", 0.0, "assets = ['bell']");
    site.cook();
    let mut host = Host::plain(&site);
    let camera = host.add(Source::at([0.0; 3]));
    host.settle();
    let [cells, assets] = usage(&host);
    assert!((1..LEN / 10).contains(&cells.used) && assets.used >= LEN, "{cells:?} {assets:?}");
    assert_eq!(cells.used + assets.used, host.world.stats().resident_bytes);

    // The cell was placed first, so it leaves a hole before its asset.
    host.request("bell");
    host.world.move_source(camera, [1e4, 0.0, 0.0]).unwrap();
    host.settle();
    assert_eq!(usage(&host), [Usage { used: 0, ..cells }, Usage { fragmented: cells.used, ..assets }]);
    host.unload();
}

#[test]
fn an_update_is_profiled_with_the_heaps_use_and_the_shortfall() {
    let (site, jobs) = (site(), inline_jobs());
    for (nth, name) in ["bell", "horn"].into_iter().enumerate() {
        site.asset(name, noise(nth as u64, 100_000), "");
        site.actor(name, nth as f64 * 300.0, &format!("assets = ['{name}']"));
    }
    site.cook();
    let mut host = Host::mount(&site, &jobs, |world| world.memory_budget(150_000));
    host.add(Source::at([0.0; 3]).range(1000.0));
    host.settle();
    jobs.profiler().set_enabled(true);
    host.world.update(FRAME);

    let (mut counters, mut updates) = (Vec::new(), 0);
    for event in jobs.profiler().capture().threads.into_iter().flat_map(|thread| thread.events) {
        match event {
            Event::Counter { name, value, .. } => counters.push((name.into_owned(), value as usize)),
            Event::Span { name, .. } => updates += usize::from(name == "World::update"),
            _ => {}
        }
    }
    let ([cells, assets], shortfall) = (usage(&host), host.world.stats().shortfall_bytes);
    let expected = [("cells", cells.used), ("assets", assets.used), ("shortfall", shortfall)];
    assert!(updates == 1 && shortfall > 0);
    for (name, value) in expected {
        assert!(counters.contains(&(format!("heap: {name}"), value)), "{name} is not in {counters:?}");
    }
}
