//! Scatters by rule.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::{Folder, Outcome};

/// A terrain of 64 m a side: flat at height 0 up to x = 32, and then rising at 45 degrees.
pub(super) fn hillside() -> Folder {
    let folder = Folder::with(&[
        (
            "world.toml",
            "grid = [{ name = 'main', cell_size = 16, loading_range = 32 },
            { name = 'cubes', cell_size = 16, loading_range = 32, kind = '3d', origin = [8, 0, 0] }]",
        ),
        ("actors/land.toml", "[[terrain]]\nid = 'land'\nheightmap = 'map.r16'\nheight_range = [0, 65535]"),
        ("pine.obj", ""),
    ]);
    folder.write_map("map.r16", [65, 65], |x, _| x.saturating_sub(32) as u16);
    folder
}

pub(super) fn scatter(folder: &Folder, keys: &str) -> Outcome {
    folder.write("actors/pines.toml", format!("[[scatter]]\nid = 'pines'\nmesh = 'pine.obj'\n{keys}"));
    folder.read()
}

fn copies(keys: &str) -> Vec<DAffine3> {
    scatter(&hillside(), keys).says(&[]).copies()
}

#[test]
fn a_rule_fills_its_region_evenly_with_one_batch_a_cell() {
    let world =
        scatter(&hillside(), "region = [[16, -16], [-16, 32]]\ndensity = 4\ntags = ['tree']\noffset = 2")
            .says(&[]);
    let batches = Vec::from_iter(world.actors.iter().filter(|actor| actor.model.is_some()));
    assert_eq!(batches.len(), 6);
    for batch in batches {
        assert_eq!((batch.instances.len(), &*batch.tags[0]), (1024, "tree"));
        for at in batch.placements().map(|copy| copy.translation) {
            let cell = (at.xz() / 16.0).floor().as_ivec2();
            assert_eq!((&batch.id, at.y), (&format!("pines/{},{}", cell.x, cell.y), 2.0));
        }
    }
}

#[test]
fn a_3d_grid_splits_by_height_too() {
    let world =
        scatter(&hillside(), "terrain = 'land'\nregion = [[40, 0], [56, 16]]\ndensity = 1\ngrid = 'cubes'")
            .says(&[]);
    assert_eq!(world.ids()[16..], ["pines/2,0,0", "pines/2,1,0"]);
}

#[test]
fn changing_the_region_or_a_limit_leaves_the_other_copies_where_they_were() {
    let rule = "terrain = 'land'\ndensity = 0.3\nscale = [0.5, 2]\nseed = -7\n";
    let all = copies(rule);
    let kept =
        |keep: fn(DVec3) -> bool| Vec::from_iter(all.iter().copied().filter(|it| keep(it.translation)));
    let inside = kept(|at| (3.3..50.0).contains(&at.x) && at.z >= 20.1);
    assert!(inside.len() > 500 && inside.len() < all.len());
    assert_eq!(copies(&format!("{rule}region = [[3.3, 20.1], [50, 1e9]]")), inside);
    assert_eq!(copies(&format!("{rule}slope = [0, 44]")), kept(|at| at.x < 32.0));
    assert_eq!(copies(&format!("{rule}slope = [44, 46]")), kept(|at| at.x > 32.0));
    assert_eq!(copies(&format!("{rule}height = [5, 10]")), kept(|at| (37.0..42.0).contains(&at.x)));
    assert!(copies(&rule.replace("-7", "8")).iter().all(|copy| !all.contains(copy)));
}

#[test]
fn copies_stand_on_the_ground_turned_scaled_and_leaning_as_asked() {
    let rule = "terrain = 'land'\ndensity = 1\nregion = [[33, 0], [64, 64]]\n";
    let upright = copies(&format!("{rule}scale = [1, 3]"));
    assert!(upright.iter().all(|it| (it.translation.y - (it.translation.x - 32.0)).abs() < 1e-9));
    assert!(upright.iter().all(|it| it.y_axis.xz() == DVec2::ZERO && (1.0..3.0).contains(&it.y_axis.y)));
    let mean = |of: fn(&DAffine3) -> DVec3| upright.iter().map(of).sum::<DVec3>() / upright.len() as f64;
    assert!(mean(|it| it.x_axis).length() < 0.15 && (mean(|it| it.y_axis).y - 2.0).abs() < 0.05);

    let leaning = copies(&format!("{rule}align = true\nrandom_yaw = false\nscale = 2"));
    let normal = DVec3::new(-1.0, 1.0, 0.0).normalize();
    assert_eq!(leaning.len(), 31 * 64);
    assert!(
        leaning.iter().all(
            |it| it.y_axis.abs_diff_eq(normal * 2.0, 1e-9) && it.z_axis.abs_diff_eq(DVec3::Z * 2.0, 1e-9)
        )
    );
}

#[test]
fn a_mask_thins_copies_by_its_shade() {
    let folder = hillside();
    image::GrayImage::from_raw(2, 2, vec![255, 0, 64, 255]).unwrap().save(folder.path("mask.png")).unwrap();
    let counts = |keys: &str| {
        let world =
            scatter(&folder, &format!("terrain = 'land'\ndensity = 4\nmask = 'mask.png'\n{keys}")).says(&[]);
        let mut counts = [0_i32; 4];
        world
            .copies()
            .iter()
            .map(|it| it.translation / 32.0)
            .for_each(|at| counts[at.z as usize * 2 + at.x as usize] += 1);
        counts
    };
    let [white, black, grey, _] = counts("");
    assert!((white, black) == (4096, 0) && (grey - 1028).abs() < 100, "{white}, {black}, {grey}");
    assert_eq!(counts("region = [[0, 32], [32, 64]]"), [0, 0, grey, 0]);
    assert_eq!(counts("mask_region = [[32, 0], [96, 64]]")[..3], [0, 4096, 0]);
}

#[test]
fn a_rule_gives_the_same_bits_on_any_machine_and_any_number_of_workers() {
    let folder = hillside();
    let alone =
        scatter(&folder, "terrain = 'land'\ndensity = 5\nalign = true\nscale = [1, 2]").says(&[]).copies();
    assert_eq!(alone, folder.read_on(3).says(&[]).copies());
    let bits = alone
        .iter()
        .flat_map(DAffine3::to_cols_array)
        .fold(0_u64, |sum, it| sum.rotate_left(7) ^ it.to_bits());
    assert_eq!((alone.len(), bits), (20_478, 16_063_216_680_803_426_758));
}

#[test]
fn each_mistake_is_one_message() {
    let cases = [
        ("density = 1", "Error pines.toml:1: the key `region` is missing"),
        ("terrain = 'land'", "the key `density` is missing"),
        ("terrain = 'lnad'\ndensity = 1", "pines.toml:4: unknown terrain `lnad` (did you mean `land`?)"),
        ("terrain = 'land'\ndensity = 0", "`density` takes a number from"),
        ("terrain = 'land'\ndensity = 1\nslope = [0, 100]", "`slope` takes a number from 0 to 90"),
        ("terrain = 'land'\ndensity = 1\nmask = 'gone.png'", "the file `gone.png` does not exist"),
        ("region = [0, 64]\ndensity = 1", "`region` takes two corners, `[[x, z], [x, z]]`"),
        ("region = [[0, 0], [9, 9]]\ndensity = 1\nslope = [0, 9]", "this scatter has no `terrain`"),
        ("region = [[-1e9, -1e9], [1e9, 1e9]]\ndensity = 1e4", "takes the world over the limit of 32000000"),
        ("list = [[0, 0, 0]]\ndensity = 1", "`density` belongs to a rule, and this scatter has a `list`"),
        (
            "terrain = 'land'\ndensity = 1\nregion = [[70, 0], [80, 9]]",
            "Warning pines.toml:2: the scatter `pines` places nothing",
        ),
        (
            "list = [[0, 0, 0]]\n[[scatter]]\nid = 'land'\nmesh = 'pine.obj'\nlist = []",
            "the terrain or scatter `land` is declared twice",
        ),
    ];
    let folder = hillside();
    for (keys, expected) in cases {
        scatter(&folder, keys).says(&[expected]);
    }
}
