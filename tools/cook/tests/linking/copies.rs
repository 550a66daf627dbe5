//! Content that is stored once, though a world has it under several names.

use std::collections::HashSet;

use cellstream::pack::{Kind, Pack};
use cellstream::{AssetId, Source, World};

use crate::game::{Game, SETTINGS, settle};

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Adds the model `NAME/rug.obj` and an actor to draw it. Its texture is noise of this seed.
fn write_rug(game: &Game, (world, name): (&str, &str), seed: u64) {
    let corner = |nth: u32| format!("v {} {} {}\n", nth / 2, nth % 3, nth % 2 * 8);
    let face = |nth: u32| format!("f {nth}/1 {}/1 {}/1\n", nth + 1, nth + 2);
    let body = String::from_iter((0..400).map(corner).chain((1..399).map(face)));
    game.write(&format!("{world}/{name}/rug.obj"), format!("mtllib rug.mtl\nusemtl wool\nvt 0 0\n{body}"));
    game.write(&format!("{world}/{name}/rug.mtl"), "newmtl wool\nmap_Kd wool.png");
    let image = image::RgbImage::from_raw(48, 48, noise(seed, 48 * 48 * 3)).unwrap();
    image.save(game.path(&format!("{world}/{name}/wool.png"))).unwrap();
    game.write(
        &format!("{world}/actors/{name}.toml"),
        format!("id = '{name}'\nmesh = '{name}/rug.obj'\nscale = 0.1"),
    );
}

/// The ids of a rug's mesh, material and image, each found by name.
fn parts(game: &Game, pack: &Pack, name: &str) -> [AssetId; 3] {
    let stored = game.stored(pack);
    [(Kind::Mesh, "rug.obj#mesh/"), (Kind::Material, "rug.obj#material/"), (Kind::Image, "wool.png")].map(
        |(kind, part)| {
            AssetId::of(kind, stored.iter().find(|it| it.starts_with(&format!("{name}/{part}"))).unwrap())
        },
    )
}

/// Requires that every link of every resident asset names its target by the id that events use.
fn assert_links_are_rewritten(world: &World) {
    let resident = Vec::from_iter(world.assets().map(|asset| asset.id()));
    assert_eq!(resident.len(), HashSet::<_>::from_iter(&resident).len());
    world
        .assets()
        .for_each(|asset| assert!(asset.links().iter().all(|it| resident.contains(it)), "{asset:?}"));
}

#[test]
fn the_parts_of_copied_models_load_once_and_every_id_resolves_even_in_a_mounted_pack() {
    let game = Game::new();
    [("a", 1), ("b", 1), ("other", 2)]
        .iter()
        .for_each(|&(name, seed)| write_rug(&game, ("winter", name), seed));
    game.write("winter/wool.bin", std::fs::read(game.path("winter/a/wool.png")).unwrap());
    game.write("winter/assets/all.toml", "asset = [{ id = 'wool', file = 'wool.bin', root = true }]");
    let pack = game.cook("winter");
    let mut world = game.world(0.0);
    let mount = game.mount(&mut world).unwrap();
    let ready = settle(&mut world);
    let count = |part| ready.iter().filter(|name| name.contains(part)).count();
    assert_eq!([count("#mesh/"), count("#material/"), count("wool.")], [2; 3], "{ready:?}");
    assert_eq!(ready.iter().filter(|name| name.ends_with("rug.obj")).count(), 3);
    assert_links_are_rewritten(&world);

    let shared = world.shared_assets();
    let [a, b, other] =
        ["a", "b", "other"].map(|name| parts(&game, &pack, name).map(|id| id.in_pack("winter")));
    let file = AssetId::of(Kind::File, "wool.bin").in_pack("winter");
    for (copies, other) in
        [(vec![a[0], b[0]], other[0]), (vec![a[1], b[1]], other[1]), (vec![a[2], b[2], file], other[2])]
    {
        let original = world.asset(copies[0]).unwrap();
        assert!(copies.contains(&original.id()) && world.asset(other).unwrap().id() == other);
        for id in copies {
            assert_eq!(world.asset(id).unwrap().id(), original.id());
            assert!(std::ptr::eq(&*shared.pin(id).unwrap(), original.bytes()));
        }
    }
    assert_eq!(world.asset(file).unwrap().kind(), Kind::Image);

    world.unmount(mount);
    settle(&mut world);
    assert!(a.iter().chain(&b).all(|&id| world.asset(id).is_none() && shared.pin(id).is_err()));
}

#[test]
fn a_proxy_links_to_the_material_that_was_kept() {
    let game = Game::new();
    let proxies = "proxy_layer = [{ name = 'far', style = 'merged', cell_size = 64, loading_range = 900, min_size = 0 }]";
    game.write("base/world.toml", format!("{}\n{proxies}", SETTINGS.replace("50 }", "50, proxy = 'far' }")));
    game.write("base/actors/all.toml", "");
    ["a", "b"].iter().for_each(|name| write_rug(&game, ("base", name), 1));
    let pack = game.cook("base");
    let mut world = game.world(500.0);
    let [a, b] = ["a", "b"].map(|name| world.asset(parts(&game, &pack, name)[1]).unwrap().id());
    assert!(a == b && world.cells().all(|(cell, _)| world.is_proxy(cell)));
    assert_links_are_rewritten(&world);
    world.add_source(Source::at([0.0; 3])).unwrap();
    assert!(settle(&mut world).iter().all(|name| !name.contains("wool")));
}

#[test]
fn small_copies_stay_apart() {
    let game = Game::new();
    for (len, saved) in [(4095, 0), (4096, 4096)] {
        ["creak.ogg", "boss.bin"].iter().for_each(|file| game.write(&format!("base/{file}"), noise(1, len)));
        assert_eq!(game.cook("base").totals().savings.deduplicated, saved);
    }
}

#[test]
fn editing_one_of_many_copies_changes_few_groups() {
    const COPIES: usize = 12;
    let game = Game::new();
    let entry = |nth| format!("[[asset]]\nid = 'copy{nth}'\nfile = 'copy{nth}'\nroot = true\n");
    game.write("base/assets/copies.toml", String::from_iter((0..COPIES).map(entry)));
    let cook = |edited| {
        (0..COPIES)
            .for_each(|nth| game.write(&format!("base/copy{nth}"), noise((nth == edited).into(), 9000)));
        let pack = game.cook("base");
        HashSet::<_>::from_iter(pack.groups().map(|group| pack.group_hash(group)))
    };
    let before = cook(COPIES);
    let mut changed = Vec::from_iter((0..COPIES).map(|edited| cook(edited).difference(&before).count()));
    changed.sort_unstable();
    // Its own group and the original's; and for the one that was the original, those that linked to it.
    assert_eq!(changed, [&[2; COPIES - 1][..], &[COPIES + 1]].concat());
}
