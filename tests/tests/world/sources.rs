//! What the settings of a source do.

use cellstream::glam::DVec3;
use cellstream::{ActorId, Event, Shape, Source, State};
use cellstream_tests::{Host, Site, disk};

use crate::site;

/// An actor 100 m out along each axis of the ground, and one in a cellar at the origin.
fn crossroads() -> Site {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'main', cell_size = 8, loading_range = 120 },
                 { name = 'inside', cell_size = 8, loading_range = 10 }]
         preset = [{ name = 'interior', grids = ['inside'] }, { name = 'exterior', exclude_grids = ['inside'] },
                   { name = 'scope', range = 40, shapes = [{ sector = 10, range_scale = 3 }] }]",
    );
    for (id, x, z) in [("east", 100, 0), ("west", -100, 0), ("north", 0, -100), ("south", 0, 100)] {
        site.write(
            &format!("actors/{id}.toml"),
            format!("id = '{id}'\nposition = [{x}, 0, {z}]\nrotation = [0, 180, 0]"),
        );
    }
    site.actor("cellar", 0.0, "grid = 'inside'");
    site.cook();
    site
}

#[test]
fn each_setting_changes_what_is_reached() {
    let site = crossroads();
    let mut host = Host::plain(&site);
    let (settings, plain) = (host.world.settings().clone(), || Source::at([0.0; 3]));
    let preset = |name| plain().preset(settings.find_preset(name).unwrap());
    let probe = Shape::SPHERE.range(5.0);
    let cases = [
        (plain(), "cellar east north south west"),
        (plain().enabled(false), ""),
        (plain().range_scale(0.5), "cellar"),
        (plain().exclude_grids(settings.find_grid("main")), "cellar"),
        (preset("interior"), "cellar"),
        (preset("exterior"), "east north south west"),
        (preset("scope"), "cellar north"),
        (preset("scope").facing(DVec3::X), "cellar east"),
        (preset("exterior").facing(DVec3::X).shapes([Shape::sector(10.0).yaw(90.0)]), "north"),
        (
            plain()
                .facing(DVec3::X)
                .shapes([probe.offset([100.0, 0.0, 0.0]), probe.offset([0.0, 0.0, 100.0])]),
            "south west",
        ),
    ];
    for (source, expected) in cases {
        let id = host.add(source.clone());
        host.settle();
        assert_eq!(host.actors(State::Activated).join(" "), expected, "{source:?}");
        host.world.remove_source(id);
        host.settle();
    }
}

#[test]
fn what_is_ahead_or_sooner_reached_arrives_first() {
    let site = crossroads();
    let outside =
        || Source::at([0.0; 3]).exclude_grids([cellstream::pack::GridId(1)]).lookahead(Default::default());
    let cases = [
        (outside().position([0.0, 0.0, 10.0]), "south", "north"),
        (outside().facing(DVec3::X), "east", "west"),
        (outside().facing(DVec3::NEG_X), "west", "east"),
        // Backing away fast matters more than facing, or than being a little nearer.
        (
            outside().position([5.0, 0.0, 0.0]).facing(DVec3::NEG_Z).velocity([-30.0, 0.0, 0.0]),
            "west",
            "south",
        ),
    ];
    for (source, first, last) in cases {
        let mut host = Host::simulated(&site, disk(0), |world| world);
        host.add(source);
        let mut order = Vec::new();
        host.settle_with(|world, event| {
            if let Event::Arrived(batch) = event {
                order.extend(world.actors(batch).iter().map(|actor| actor.name().to_owned()));
            }
        });
        assert_eq!((&*order[0], &*order[3]), (first, last), "{order:?}");
    }
}

#[test]
fn a_source_takes_the_place_of_its_actor_once_that_is_loaded() {
    let site = crossroads();
    let mut host = Host::plain(&site);
    let follower = host.add(
        Source::at([500.0, 0.0, 0.0])
            .follow(ActorId::named("south"))
            .shapes([Shape::sector(10.0)])
            .range(250.0),
    );
    host.settle();
    assert_eq!(host.actors(State::Activated), [""; 0]);

    let visitor = host.add(Source::at([0.0, 0.0, 100.0]).range(1.0));
    host.settle();
    host.world.remove_source(visitor);
    host.settle();
    assert_eq!(host.world.source(follower).unwrap().position, DVec3::new(0.0, 0.0, 100.0));
    assert_eq!(host.actors(State::Activated), ["cellar", "north", "south"]);
    host.unload();
}
