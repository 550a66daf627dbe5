//! Heightmaps, and the tiles that they are cut into.

use cellstream::pack::{GridId, Heightfield, LayerId};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{Folder, Outcome};
use crate::source::{Authored, ProxyChoice};

const WORLD: (&str, &str) = (
    "world.toml",
    "grid = [{ name = 'main', cell_size = 8, loading_range = 8 }, { name = 'fine', cell_size = 0.01, loading_range = 8 }]
     layer = [{ name = 'winter' }]",
);

fn rough(x: u32, z: u32) -> u16 {
    fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(z)).u16(..)
}

fn read_terrain(folder: &Folder, keys: &str) -> Outcome {
    folder.write("actors/land.toml", format!("[[terrain]]\nid = 'land'\n{keys}"));
    folder.read()
}

/// A metre for each unit of a sample.
fn land(name: &str, size: [u32; 2], keys: &str) -> Authored {
    let folder = Folder::with(&[WORLD]);
    folder.write_map(name, size, rough);
    read_terrain(&folder, &format!("heightmap = '{name}'\nheight_range = [0, 65535]\n{keys}")).says(&[])
}

fn tiles(world: &Authored) -> Vec<Heightfield<'_>> {
    world.actors.iter().map(|actor| actor.terrain.as_ref().unwrap().heightfield()).collect()
}

#[test]
fn tiles_give_every_sample_whatever_the_size_and_format() {
    for size @ [columns, rows] in [[2, 2], [9, 9], [10, 17], [16, 16], [25, 2], [33, 26]] {
        for name in ["map.png", "map.R16"] {
            let world = land(name, size, &format!("size = {size:?}\nposition = [-5, 100, 3]"));
            let tiles = tiles(&world);
            assert_eq!(tiles.len() as u32, (columns - 1).div_ceil(8) * (rows - 1).div_ceil(8));
            for (x, z) in (0..columns).flat_map(|x| (0..rows).map(move |z| (x, z))) {
                let at = DVec2::new(f64::from(x) - 5.0, f64::from(z) + 3.0);
                let heights: Vec<_> = tiles.iter().filter_map(|tile| tile.height_at(at)).collect();
                let sharing = |nth, count| 1 + usize::from(nth % 8 == 0 && nth > 0 && nth < count - 1);
                let expected = vec![100.0 + f64::from(rough(x, z)); sharing(x, columns) * sharing(z, rows)];
                assert_eq!(heights, expected, "{name} of {size:?} at {at}");
            }
            let outside = [DVec2::new(-5.01, 3.0), DVec2::new(-5.0, f64::from(rows) + 2.01), DVec2::NAN];
            assert!(outside.iter().all(|&at| tiles.iter().all(|tile| tile.height_at(at).is_none())));
        }
    }
}

#[test]
fn a_square_is_two_triangles_cut_from_its_least_corner() {
    let world = land("map.raw", [2, 2], "spacing = [2, 4]");
    let height = |x, z| tiles(&world)[0].height_at(DVec2::new(x, z)).unwrap();
    let [first, right, below, last] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| f64::from(rough(x, z)));
    assert_eq!(height(1.0, 2.0), (first + last) / 2.0);
    assert_eq!(height(1.5, 1.0), (first + 2.0 * right + last) / 4.0);
    assert_eq!(height(0.5, 3.0), (first + 2.0 * below + last) / 4.0);
}

#[test]
fn edges_match_to_the_bit_and_leave_no_gap_at_any_distance() {
    for x in [0.0, -0.1, 12_345.678, 1e7 + 0.3, -9e8] {
        let world = land("map.r16", [60, 60], &format!("position = [{x:?}, 0.7, {x:?}]\nspacing = 0.3"));
        let tile = |column, row| {
            world.actor(&format!("land/{column},{row}")).terrain.as_ref().unwrap().heightfield()
        };
        assert!(tiles(&world).iter().all(|tile| tile.bounds().size().xz().max_element() <= 8.0));
        for nth in 0..27 {
            let seam = tile(2, 1).vertex(UVec2::new(0, nth));
            assert_eq!(tile(1, 1).vertex(UVec2::new(26, nth)), seam, "{x}");
            assert_eq!(tile(1, 1).vertex(UVec2::new(nth, 26)), tile(1, 2).vertex(UVec2::new(nth, 0)), "{x}");
            let between = seam.xz() - DVec2::Y * if nth > 0 { 0.11 } else { 0.0 };
            let [left, right] = [1, 2].map(|column| tile(column, 1).height_at(between).unwrap());
            assert!((left - right).abs() < 1e-6, "{x}: {left} against {right}");
        }
        assert!((tile(2, 0).lattice().origin.x - (x + 52.0 * 0.3)).abs() < 1e-4);
    }
}

#[test]
fn tiles_take_the_terrains_keys_and_keep_their_ids_when_it_grows() {
    let keys = "layers = ['winter']\ntags = ['ground']\nproxy = false";
    let (small, large) = (land("map.png", [17, 9], keys), land("map.png", [30, 30], keys));
    assert_eq!(small.ids(), ["land/0,0", "land/1,0"]);
    let [before, after] = [&small, &large].map(|world| world.actor("land/1,0"));
    assert_eq!(before.terrain.as_ref().unwrap().samples, after.terrain.as_ref().unwrap().samples);
    assert_eq!(
        (&after.layers[..], &*after.tags[0], after.proxy),
        (&[LayerId(0)][..], "ground", ProxyChoice::None)
    );
    assert_eq!(after.transform.translation, DVec3::X * 8.0);

    let fine = land("map.png", [3, 2], "grid = 'fine'");
    assert_eq!((fine.ids(), fine.actors[1].grid), (vec!["land/0,0", "land/1,0"], GridId(1)));
}

#[test]
fn grey_is_read_however_it_is_stored_and_eight_bits_draw_a_warning() {
    let (folder, keys) = (Folder::with(&[]), "heightmap = 'map.png'\nheight_range = [-10, 245]");
    image::GrayImage::from_pixel(2, 2, [255].into()).save(folder.path("map.png")).unwrap();
    let world = read_terrain(&folder, keys)
        .says(&["Warning land.toml:3: `map.png` has 8 bits a sample, so the ground has steps of 1.00 m"]);
    assert!((tiles(&world)[0].height_at(DVec2::ZERO).unwrap() - 245.0).abs() < 1e-9);

    let save = |pixel: [u16; 4]| {
        image::ImageBuffer::from_pixel(2, 2, image::Rgba(pixel)).save(folder.path("map.png"))
    };
    save([777, 777, 777, 65_535]).unwrap();
    assert_eq!(tiles(&read_terrain(&folder, keys).says(&[]))[0].samples(), [777; 4]);
    save([777, 0, 777, 65_535]).unwrap();
    read_terrain(&folder, keys).says(&["the file `map.png` is in colour (export it as greyscale)"]);
}

#[test]
fn each_mistake_is_one_error_and_its_tiles_can_still_be_named() {
    let folder = Folder::with(&[WORLD, ("map.tif", ""), ("empty.raw", ""), ("a.obj", "")]);
    folder.write("actors/a.toml", "id = 'a'\nsoft_references = ['land/0,0']\n[[scatter]]\nid = 's'\nmesh = 'a.obj'\nterrain = 'land'\ndensity = 1");
    folder.write_map("map.png", [9, 9], rough);
    folder.write_map("oblong.raw", [3, 2], rough);
    folder.write_map("long.png", [16_386, 2], rough);
    folder.write_map("vast.raw", [4100, 4100], |_, _| 0);
    folder.write("cut.png", &std::fs::read(folder.path("map.png")).unwrap()[..90]);
    let cases = [
        ("'mpa.png'", "land.toml:4: the file `mpa.png` does not exist (did you mean `map.png`?)"),
        ("'map.tif'", "is of an unknown format"),
        ("'cut.png'", "the file `cut.png` cannot be read"),
        ("'empty.raw'", "has 0 by 0 samples (export at least 2 by 2)"),
        ("'oblong.raw'", "has 12 bytes, which is not a square of 16-bit samples (set `size"),
        ("'oblong.raw'\nsize = [4294967295, 4294967295]", "which is not 4294967295 by 4294967295"),
        ("'map.png'\nsize = [9, 8]", "has 9 by 9 samples, which is not its `size`"),
        ("'map.png'\nsize = 9", "`size` takes `[columns, rows]`, not `9`"),
        ("'long.png'", "over the limit of 16385 a side"),
        ("'map.png'\nspacing = 0", "`spacing` takes a number from 0.01"),
        ("'map.png'\nspacing = 1e9", "`land` reaches past the limit of 1e9 m"),
        ("'vast.raw'\ngrid = 'fine'", "`land` takes the world over the limit of 16000000 actors"),
    ];
    for (keys, expected) in cases {
        read_terrain(&folder, &format!("height_range = [0, 1]\nheightmap = {keys}")).says(&[expected]);
    }
    read_terrain(&folder, "heightmap = 'map.png'").says(&["the key `height_range` is missing"]);
    read_terrain(&folder, "heightmap = 'map.png'\nheight_range = [9, 1]")
        .says(&["takes the lower number first"]);
}

#[test]
fn a_terrain_under_the_wrong_header_or_in_the_settings_is_explained() {
    super::read(&[("actors/a.toml", "[[terrains]]")])
        .says(&["unknown key `terrains` (did you mean `terrain`?)"]);
    super::read(&[("world.toml", "[[terrain]]")]).says(&["(move it to a file in `actors/`)"]);
}
