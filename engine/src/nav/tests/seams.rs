//! Where tiles meet.

use super::*;

/// The x of the first seam east of the origin, which is also that of a patch.
fn seam() -> f32 {
    Scale::of(&NavSettings::default()).tile_bounds(TileKey { x: 5, z: 0 }).min.x as f32
}

fn across(mesh: &Mesh) -> Path {
    path(mesh, [f64::from(seam()) - 5.0, 0.0, 0.0], [f64::from(seam()) + 5.0, 0.0, 0.0])
}

fn strip() -> Yard {
    Yard::default().floor([seam() - 10.0, -10.0], [seam() + 10.0, 10.0], 0.0)
}

#[test]
fn a_seam_is_passable_in_any_load_order_round_an_obstacle_on_it_and_between_coarse_and_fine_tiles() {
    let yard = strip().with(Obstacle::cylinder([seam().into(), 0.0, 0.0], 1.0, 2.0));
    let (tiles, expected) = (yard.tiles(), across(&yard.mesh()));
    assert_eq!(expected.status(), Status::Complete);
    for seed in 0..8 {
        let (mut shuffled, mut editor) = (tiles.clone(), yard.editor([]));
        fastrand::Rng::with_seed(seed).shuffle(&mut shuffled);
        for tile in shuffled {
            editor.insert(tile).unwrap();
            editor.commit();
        }
        assert_eq!(across(&editor.commit()).points(), expected.points());
    }
    let coarse = Baker::coarse(&yard.settings, SizeId(0)).unwrap().bake(&yard.geometry, &JOBS).unwrap();
    let mesh =
        yard.editor(tiles.into_iter().chain(coarse.into_iter().filter(|tile| tile.key().x == 5))).commit();
    assert!(mesh.tiles().any(Tile::is_coarse) && (across(&mesh).length() - expected.length()).abs() < 0.5);
    assert_on_mesh(&mesh, &across(&mesh));
}

#[test]
fn a_wall_exactly_on_a_seam_blocks() {
    for nudge in [0.0, 1e-5, -1e-5, 0.1, -0.1] {
        let mesh = strip().wall([seam() + nudge, -10.0], [seam() + nudge, 10.0]).mesh();
        assert_eq!(across(&mesh).status(), Status::Unreachable, "{nudge}");
    }
}

#[test]
fn stacked_floors_on_a_slope_stay_apart_across_a_seam() {
    let storey = |yard: Yard, y: f32| yard.ramp([seam() - 12.0, -12.0], [seam() + 12.0, 12.0], [y, y + 18.0]);
    let sideways = |yard: Yard, y: f32| {
        let [west, east] = [seam() - 12.0, seam() + 12.0];
        yard.face(
            [[west, y, -12.0], [west, y + 18.0, 12.0], [east, y + 18.0, 12.0], [east, y, -12.0]],
            Surface::default(),
        )
    };
    for (build, rise) in [(&storey as &dyn Fn(_, _) -> _, 3.75), (&sideways, 0.0)] {
        let mesh = [0.0, 2.5, 5.0].into_iter().fold(Yard::default(), build).mesh();
        for (from, to) in (0..9).map(|pair| (pair / 3, pair % 3)) {
            let end = |side: f64, storey: i32| {
                [f64::from(seam()) + 5.0 * side, 9.0 + rise * side + 2.5 * f64::from(storey), 0.0]
            };
            assert_eq!(
                path(&mesh, end(-1.0, from), end(1.0, to)).status() == Status::Complete,
                from == to,
                "{from} to {to}"
            );
        }
    }
}

#[test]
fn tile_corners_do_not_kink_a_straight_path_however_long_it_is() {
    let mesh = Yard { origin: DVec3::new(5050.0, 0.0, 5050.0), ..Yard::default() }
        .floor([-150.0; 2], [150.0; 2], 0.0)
        .mesh();
    let corner = |x, z| mesh.scale().tile_bounds(TileKey { x, z }).min;
    let mut pairs = vec![[[5050.0, 0.0, 5088.0], [5042.0, 0.0, 5071.0]].map(DVec3::from)];
    pairs.extend([
        [corner(385, 385), corner(404, 404)],
        [corner(404, 390), corner(386, 390)],
        [corner(390, 404), corner(399, 386)],
    ]);
    pairs
        .iter()
        .for_each(|&[from, to]| assert_eq!(path(&mesh, from, to).points().len(), 2, "{from} to {to}"));

    // A search in `f32` cannot tell which side of a corner a long line passes, if that is by a few centimetres.
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [from, to] =
            [(); 2].map(|()| DVec3::new(4910.0 + 280.0 * rng.f64(), 0.0, 4910.0 + 280.0 * rng.f64()));
        let path = path(&mesh, from, to);
        assert!((path.length() - from.distance(to)).abs() < 1e-3, "{:?}", path.points());
    }
}

#[test]
fn a_small_obstacle_far_from_the_origin_makes_the_hole_that_it_makes_at_it() {
    let lengths = [0.0, 51_200.0, 1e7].map(|x| {
        let origin = DVec3::new(x, 0.0, -x);
        let yard = Yard { origin, ..Yard::default() }.floor([-9.0; 2], [9.0; 2], 0.0);
        let mesh = yard.with(Obstacle::cuboid(DAffine3::from_translation(origin), [0.2, 1.0, 0.2])).mesh();
        let area = mesh.tiles().map(Tile::walkable_area).sum::<f64>();
        assert!((270.0..276.0).contains(&area) && mesh.height(origin).is_none(), "{area} m² at {x}");
        path(&mesh, origin - DVec3::X * 3.0, origin + DVec3::X * 3.0).length()
    });
    assert!(
        lengths.iter().all(|length| (length - lengths[0]).abs() < 1e-6 && (6.1..6.6).contains(length)),
        "{lengths:?}"
    );
}
