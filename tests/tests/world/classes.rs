//! Leaving classes of assets out of a cook or of a world.

use std::collections::BTreeSet;

use cellstream::pack::{ClassId, LayerLogic, Pack};
use cellstream::{AssetId, MountError, Source, State, World, WorldBuilder};
use cellstream_cook::Cooker;
use cellstream_tests::{Site, Town, inline_jobs, noise};

use crate::site;

/// The world's own class is `speech`. `chime` is both a sound and a file of no class.
fn tavern() -> Site {
    let site = site();
    site.write("world.toml", "classes = ['speech']");
    site.write("sign.png", [&b"\x89PNG\r\n\x1a\n"[..], &noise(1, 50_000)].concat());
    site.write("sign.mtl", "newmtl paint\nmap_Kd sign.png\n");
    site.write(
        "sign.obj",
        "mtllib sign.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n",
    );
    site.asset("song", noise(2, 50_000), "class = 'audio'\nlinks = ['rules']");
    site.asset("rules", "pay first", "links = ['greeting', 'chime', 'song']");
    site.asset("greeting", "welcome", "class = 'speech'");
    site.asset("chime", "ding", "class = 'audio'\nlinks = ['timing']");
    site.write("assets/timing.toml", "[[asset]]\nid = 'timing'\nfile = 'files/chime'");
    site.actor("door", 0.0, "mesh = 'sign.obj'\nassets = ['song']");
    site
}

fn settled(pack: Pack, configure: impl FnOnce(WorldBuilder) -> WorldBuilder) -> World {
    let mut world = configure(World::builder(&inline_jobs())).build(pack).unwrap();
    world.add_source(Source::at([0.0; 3]).range(1000.0)).unwrap();
    world.settle(|_, _| {});
    assert_eq!(world.failures().count(), 0);
    world
}

fn names(world: &World) -> BTreeSet<&str> {
    world.assets().map(|asset| asset.name()).collect()
}

#[test]
fn a_cook_and_a_world_leave_out_the_same_and_nothing_else() {
    let (site, jobs) = (tavern(), inline_jobs());
    let whole = settled(site.cook(), |world| world);
    let drawn = Vec::from_iter(names(&whole).into_iter().filter(|name| name.starts_with("sign.")));
    assert!(drawn.len() >= 4, "{drawn:?}");
    for (class, missing) in
        [("audio", &["files/song"][..]), ("speech", &["files/greeting"]), ("render", &drawn)]
    {
        let mounted = settled(site.cook(), |world| world.without(class));
        assert_eq!(Vec::from_iter(&names(&whole) - &names(&mounted)), missing, "{class}");

        let folder = site.pack().with_extension(class);
        Cooker::new(&jobs).without(class).cook(site.world(), &folder).unwrap();
        let pack = Pack::open(folder).unwrap();
        pack.verify(&jobs, drop).unwrap();
        let size = |pack: &Pack| pack.segments().map(|(_, len)| len).sum::<u64>();
        assert!(size(&pack) < size(&site.cook()));
        let cooked = settled(pack, |world| world);
        assert_eq!((names(&cooked), cooked.cells().count()), (names(&mounted), 1), "{class}");
    }
    let silent = settled(site.cook(), |world| world.without("audio"));
    assert!(silent.asset(AssetId::named("song")).unwrap().bytes().is_empty());
}

#[test]
fn a_server_reads_nothing_that_is_drawn() {
    let site = site();
    let pack = Town { seed: 2, side: 4 }.cook_in_full(&site, "town", LayerLogic::Or);
    let drawn =
        Vec::from_iter(pack.groups().map(|group| pack.group(group)).filter(|it| it.class == ClassId::RENDER));
    assert!(drawn.len() > 4);
    // Any read of one of them would now fail its checksum.
    let segments = Vec::from_iter(pack.segments());
    for group in drawn {
        let path = &segments[group.file.0 as usize].0;
        let mut bytes = std::fs::read(path).unwrap();
        bytes[group.offset as usize] ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    let server = settled(pack, |world| world.server(true));
    let actors = server.cells().filter(|it| it.1 == State::Activated).map(|(cell, _)| server.actors_in(cell));
    assert!(
        actors
            .flat_map(|it| it.iter())
            .any(|actor| actor.model().is_some_and(|it| server.asset(it).is_none()))
    );
}

#[test]
fn an_unknown_class_is_an_error_wherever_it_is_named() {
    let (site, jobs) = (tavern(), inline_jobs());
    let refusal = World::builder(&jobs).without("speach").build(site.cook()).unwrap_err();
    assert!(
        matches!(refusal, MountError::UnknownClass { .. }) && refusal.to_string().contains("audio, speech")
    );
    site.asset("greeting", "welcome", "class = 'speach'");
    let said = Cooker::new(&jobs).without("rendre").check(site.world()).unwrap_err().to_string();
    assert!(
        ["greeting.toml:4", "did you mean `speech`", "did you mean `render`"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );
}
