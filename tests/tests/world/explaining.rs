//! Why an actor is not activated, and the lines that show streaming at work.

use cellstream::glam::DVec3;
use cellstream::{ActorId, Colouring, Line, Shape, Source, State};
use cellstream_tests::{Host, disk, noise};

use crate::site;

#[test]
fn each_obstacle_is_named() {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'main', cell_size = 8, loading_range = 100 }, { name = 'inside', cell_size = 8, loading_range = 9 },
                 { name = 'decor', cell_size = 8, loading_range = 9, client_only = true }]
         layer = [{ name = 'town' }, { name = 'market', parent = 'town', initial = 'activated' }]",
    );
    let cases = [
        ("well", 0.0, "assets = ['small']", ""),
        ("stall", 0.0, "layers = ['market']", "the layer `town` is unloaded"),
        ("bed", 0.0, "grid = 'inside'", "no enabled source streams its grid"),
        ("flag", 0.0, "grid = 'decor'", "client-only"),
        ("castle", 10.0, "assets = ['huge']", "raise the memory budget"),
        ("door", 20.0, "", "the host holds its activation"),
        ("barn", 90.0, "assets = ['other']", "fill the memory budget"),
        ("mill", 350.0, "", "350 m from the nearest source, which reaches 100 m"),
        ("ferry", -900.0, "", "ask only that it be loaded"),
    ];
    for (seed, (id, len)) in (0..).zip([("small", 60_000), ("other", 60_000), ("huge", 200_000)]) {
        site.asset(id, noise(seed, len), "");
    }
    cases.iter().for_each(|&(id, x, keys, _)| site.actor(id, x, keys));
    let pack = site.cook();
    let cell = |id| pack.find_actor(ActorId::named(id)).unwrap().unwrap();
    assert_eq!(pack.find_actor(ActorId::named("nobody")).unwrap(), None);

    let mut host = Host::simulated(&site, disk(100), |world| world.server(true).memory_budget(100_000));
    let source = Source::at([0.0; 3]).exclude_grids(pack.settings().find_grid("inside"));
    host.add(source.clone());
    host.add(source.position([-900.0, 0.0, 0.0]).state(State::Loaded));
    host.frame();
    assert_eq!(host.world.explain(cell("well")).unwrap().to_string(), "it is loading");
    let door = cell("door");
    host.settle_with(|world, _| world.hold_activation(door));
    for (id, .., words) in cases {
        let said = host.world.explain(cell(id)).map(|reason| reason.to_string()).unwrap_or_default();
        assert!(said.contains(words) && said.is_empty() == words.is_empty(), "{id}: {said}");
    }
}

#[test]
fn debug_lines_outline_cells_and_shapes() {
    let site = site();
    site.write("world.toml", "layer = [{ name = 'later', initial = 'loaded' }]");
    site.actor("tower", 100.0, "extent = [1, 2, 3]");
    site.actor("ruin", 100.0, "extent = [4, 4, 4]\nlayers = ['later']");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]).facing(DVec3::X).shapes([Shape::sector(90.0)]));
    host.settle();
    let lines = |colouring| {
        let mut lines = Vec::<Line>::new();
        host.world.debug_lines(colouring, |line| lines.push(line));
        Vec::from_iter(lines.chunk_by(|one, other| one.colour == other.colour).map(<[Line]>::to_vec))
    };
    let length = |lines: &[Line]| lines.iter().map(|line| line.ends[0].distance(line.ends[1])).sum::<f64>();
    let [tower, ruin, sector] = &lines(Colouring::State)[..] else { panic!("two states and a source") };
    assert_eq!([length(tower), length(ruin)], [48.0, 96.0]);
    assert!((length(sector) / 192.0 - 2.0 - 90_f64.to_radians()).abs() < 0.01);
    assert!(sector.iter().flat_map(|line| line.ends).all(|end| end.x >= end.z.abs() - 1e-6));
    assert_eq!(lines(Colouring::Grid).len(), 1);
}
