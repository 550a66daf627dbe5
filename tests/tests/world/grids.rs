//! What the settings of a grid do to streaming.

use cellstream::{Source, State};
use cellstream_tests::{Host, disk, noise};

use crate::site;

#[test]
fn only_a_3d_grid_measures_height() {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'flat', cell_size = 16, loading_range = 40 },
                 { name = 'tower', cell_size = 16, loading_range = 40, kind = '3d', origin = [3, 1, -7] }]",
    );
    let actor = |(grid, floor): (&str, i32)| {
        format!("[[actor]]\nid = '{grid}{floor}'\ngrid = '{grid}'\nposition = [0, {}, 0]\n", floor * 100)
    };
    let floors = ["flat", "tower"].into_iter().flat_map(|grid| (-1..=1).map(move |floor| (grid, floor)));
    site.write("actors/floors.toml", String::from_iter(floors.map(actor)));
    assert_eq!(site.cook().cells().len(), 4);
    let mut host = Host::plain(&site);
    let lift = host.add(Source::at([0.0; 3]));
    for floor in -1..=1 {
        host.world.move_source(lift, [0.0, f64::from(floor) * 100.0 + 30.0, 20.0]).unwrap();
        host.settle();
        assert_eq!(host.actors(State::Activated), ["flat-1", "flat0", "flat1", &format!("tower{floor}")]);
    }
    host.unload();
}

#[test]
fn priorities_of_grids_and_layers_outrank_distance_and_that_of_a_source_outranks_them() {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'main', cell_size = 16, loading_range = 200 },
                 { name = 'ground', cell_size = 16, loading_range = 200, priority = 2 }]
         layer = [{ name = 'quest', initial = 'activated', priority = 3 }]",
    );
    let actors = [("near", ""), ("ground", "grid = 'ground'"), ("quest", "layers = ['quest']")];
    for (nth, (id, keys)) in (0..).zip(actors) {
        site.asset(id, noise(nth, 100_000), "");
        site.actor(id, nth as f64 * 50.0, &format!("assets = ['{id}']\n{keys}"));
    }
    site.cook();
    for (room, expected) in [(1, &["quest"][..]), (2, &["ground", "quest"])] {
        let mut host = Host::simulated(&site, disk(0), |world| world.memory_budget(room * 120_000));
        host.add(Source::at([-1.0, 0.0, 0.0]));
        host.settle();
        assert_eq!(host.actors(State::Activated), expected);
        host.add(Source::at([-1.0, 0.0, 0.0]).range(2.0).priority(1));
        host.settle();
        assert!(host.actors(State::Activated).contains(&"near".into()));
        host.unload();
    }
}

#[test]
fn a_server_reads_nothing_of_a_client_only_grid() {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'main', cell_size = 16, loading_range = 50 },
                 { name = 'decor', cell_size = 16, loading_range = 50, client_only = true }]",
    );
    site.asset("bunting", noise(1, 500_000), "");
    site.actor("guard", 0.0, "");
    site.actor("flag", 0.0, "grid = 'decor'\nassets = ['bunting']");
    site.actor("sky", 0.0, "grid = 'decor'\nassets = ['bunting']\nspatial = false");
    site.cook();
    for (is_server, expected) in [(false, &["flag", "guard", "sky"][..]), (true, &["guard"])] {
        let mut host = Host::simulated(&site, disk(0), |world| world.server(is_server));
        let player = host.add(Source::at([0.0; 3]));
        assert!(host.wait_for(cellstream::Watch::Source(player)).is_complete());
        assert_eq!(host.actors(State::Activated), expected);
        assert_eq!(host.world.stats().bytes_read < 100_000, is_server);
    }
}
