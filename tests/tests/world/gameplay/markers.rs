//! A map shows markers with no cell loaded, and leads to them through doors.

use cellstream::gameplay::{Query, SpaceId};
use cellstream::glam::DVec3;
use cellstream::pack::Bounds;
use cellstream::persist::Reset;

use super::*;

/// Each as `name@x`.
fn found(host: &Host, query: Query<'_>) -> Vec<String> {
    let mut names = Vec::from_iter(
        host.world.markers().find(query).map(|it| format!("{}@{}", it.actor().name, it.position().x)),
    );
    names.sort_unstable();
    names
}

fn all(host: &Host) -> Vec<String> {
    found(host, Query::all())
}

#[test]
fn markers_are_found_by_tag_region_and_distance_with_no_read() {
    let site = town("");
    site.actor(
        "inn",
        0.0,
        "tags = ['shop']\nmarker = { label = 'The Inn', tags = ['bed'], offset = [1, 0, 0], data.icon = 3 }",
    );
    site.actor("smithy", 300.0, "tags = ['shop']\nmarker = true");
    site.actor("peak", 1e7, "marker = 'Peak'");
    site.actor("rock", 2.0, "tags = ['shop']");
    site.cook();
    let host = Host::plain(&site);
    assert_eq!(all(&host), ["inn@1", "peak@10000000", "smithy@300"]);
    assert_eq!(found(&host, Query::all().tags(&["shop"])), ["inn@1", "smithy@300"]);
    assert_eq!(found(&host, Query::all().tags(&["shop", "bed"])), ["inn@1"]);
    assert_eq!(found(&host, Query::within([100.0, 0.0, 0.0], 200.0)), ["inn@1", "smithy@300"]);
    assert_eq!(found(&host, Query::within([100.0, 1.0, 0.0], 200.0)), ["inn@1"]);
    let east = Bounds { min: DVec3::NEG_INFINITY.with_x(300.0), max: DVec3::INFINITY };
    assert_eq!(found(&host, Query::inside(east)), ["peak@10000000", "smithy@300"]);
    let inn = host.world.markers().get("inn").unwrap().definition();
    assert_eq!((&*inn.label, &inn.data["icon"]), ("The Inn", &Value::I64(3)));
    assert_eq!((host.world.markers().get("rock").is_none(), host.world.stats().reads), (true, 0));
}

#[test]
fn markers_follow_layers_conditions_moves_and_destruction() {
    let site = town("");
    site.actor("cart", 0.0, "tags = ['all']\nmarker = true");
    site.actor("ship", FAR, "tags = ['all']\nmarker = true");
    site.actor("lamp", 1.0, "layers = ['night']\nmarker.when.fact = 'lit'");
    let (mut host, player) = play(&site);
    host.world.facts_mut().set("lit", Value::Bool(true)).unwrap();
    host.set_layer("night", State::Loaded);
    assert_eq!(all(&host), ["cart@0", "ship@5000"]);
    host.set_layer("night", State::Activated);
    assert_eq!(all(&host), ["cart@0", "lamp@1", "ship@5000"]);
    host.world.facts_mut().remove("lit");
    let untouched = saved(&mut host);

    for x in [50.0, 150.0] {
        push(&mut host, "cart", x);
        host.frame();
        assert_eq!(found(&host, Query::within([x, 0.0, 0.0], 1.0)), [format!("cart@{x}")]);
    }
    host.world.place("ship", at(-FAR)).unwrap();
    assert_eq!(all(&host), ["cart@150", "ship@-5000"]);
    visit(&mut host, player, 2.0 * FAR);
    host.world.destroy("ship").unwrap();
    assert_eq!(all(&host), ["cart@150"]);

    let (mut again, _) = resumed(&mut host, &site, 0.0);
    assert_eq!(all(&again), ["cart@150"]);
    again.world.reset("all", Reset::Place);
    host.world.load(untouched).unwrap();
    assert_eq!([all(&again), all(&host)], [["cart@0", "ship@5000"]; 2]);
}

#[test]
fn a_characters_marker_is_where_it_is_or_would_be() {
    let site = town("");
    let spawner = "[spawner]\nprefab = 'guard'\nactor = 'ann'\nmarker = 'Ann'\n";
    site.actor("home", 0.0, spawner);
    site.actor("forge", FAR, &format!("{spawner}offset = [2, 0, 0]\nwhen.schedule = 'day'"));
    let (mut host, _) = play(&site);
    host.world.place("ann", at(9.0)).unwrap();
    assert_eq!(all(&host), ["ann@9"]);
    standard(&mut host, "day");
    assert_eq!(
        (all(&host), host.world.markers().get("ann").unwrap().position().x),
        (vec!["ann@5002".into()], 5002.0)
    );
    standard(&mut host, "night");
    assert_eq!(all(&host), ["ann@0"]);
    host.world.destroy("ann").unwrap();
    assert_eq!(all(&host), [""; 0]);
}

#[test]
fn a_marker_indoors_is_shown_at_the_door_of_the_shortest_way() {
    let grid = |name| format!("{{ name = '{name}', space = '{name}', cell_size = 32, loading_range = 50 }}");
    let site = town(&format!("grid = [{}]", ["out", "hall", "crypt"].map(grid).join(", ")));
    for (name, x, keys) in [
        ("front", 0.0, "portal = 'porch'"),
        ("porch", 0.0, "grid = 'hall'"),
        ("back", 100.0, "portal = 'kitchen'\nlayers = ['open']"),
        ("kitchen", 40.0, "grid = 'hall'"),
        ("chute", 30.0, "grid = 'hall'\nportal = { to = 'heap', one_way = true }"),
        ("heap", 0.0, "grid = 'crypt'"),
        ("tomb", 5.0, "grid = 'crypt'\nmarker = true"),
        ("well", -20.0, "marker = true"),
    ] {
        site.actor(name, x, keys);
    }
    let (mut host, _) = play(&site);
    let seen = |host: &Host, space: &str, x: f64, query: Query<'_>| {
        let guide =
            host.world.markers().guide(host.world.settings().find_space(space).unwrap(), [x, 0.0, 0.0]);
        let mut seen = Vec::from_iter(guide.find(query).map(|it| {
            let door = it.door.map_or("", |door| door.name);
            format!("{} {door}@{} {} {}", it.marker.actor().name, it.position.x, it.doors, it.distance)
        }));
        seen.sort_unstable();
        seen
    };
    assert_eq!(seen(&host, "out", 10.0, Query::all()), ["tomb front@0 2 45", "well @-20 0 30"]);
    assert_eq!(seen(&host, "out", 90.0, Query::all()), ["tomb back@100 2 25", "well @-20 0 110"]);
    assert_eq!(seen(&host, "out", 90.0, Query::within([90.0, 0.0, 0.0], 15.0)), ["tomb back@100 2 25"]);
    assert_eq!(seen(&host, "out", 90.0, Query::within([0.0; 3], 30.0)), ["well @-20 0 110"]);
    assert_eq!(seen(&host, "hall", 35.0, Query::all()), ["tomb chute@30 1 10", "well porch@0 1 55"]);
    assert_eq!(seen(&host, "crypt", 0.0, Query::all()), ["tomb @5 0 5"]);
    assert_eq!(found(&host, Query::within([0.0; 3], 30.0)), ["well@-20"]);
    assert_eq!(found(&host, Query::within([0.0; 3], 30.0).space(SpaceId(2))), ["tomb@5"]);

    host.set_layer("open", State::Unloaded);
    assert_eq!(seen(&host, "out", 90.0, Query::all())[0], "tomb front@0 2 125");
    host.world.destroy("porch").unwrap();
    assert_eq!(seen(&host, "out", 90.0, Query::all()), ["well @-20 0 110"]);
}
