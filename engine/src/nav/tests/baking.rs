//! What becomes a floor.

use glam::{DMat3, UVec2};

use super::*;
use crate::pack::{Collider, ColliderShape, Heightfield, Lattice};

fn connects(yard: &Yard, from: [f64; 3], to: [f64; 3]) -> bool {
    path(&yard.mesh(), from, to).status() == Status::Complete
}

#[test]
fn an_agent_takes_slopes_steps_and_gaps_up_to_its_limits_and_no_further() {
    for (degrees, is_taken) in [(0.0_f32, true), (30.0, true), (45.0, true), (47.0, false)] {
        let top = 6.0 * degrees.to_radians().tan();
        let yard =
            Yard::default().floor([-6.0, -4.0], [0.0, 4.0], 0.0).ramp([0.0, -4.0], [6.0, 4.0], [0.0, top]);
        let yard = yard.floor([6.0, -4.0], [12.0, 4.0], top);
        assert_eq!(connects(&yard, [-3.0, 0.0, 0.0], [9.0, top.into(), 0.0]), is_taken, "{degrees}°");
    }
    for (step, is_taken) in [(0.8, true), (0.9, false)] {
        let yard = Yard::flat(8.0).floor([0.0, -8.0], [8.0, 8.0], step);
        assert_eq!(connects(&yard, [-4.0, 0.0, 0.0], [4.0, step.into(), 0.0]), is_taken, "a step of {step}");
    }
    for (headroom, is_taken) in [(2.0, true), (1.9, false)] {
        let yard = Yard::flat(8.0).floor([-1.0, -8.0], [1.0, 8.0], headroom);
        assert_eq!(connects(&yard, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]), is_taken, "headroom of {headroom}");
    }
    for (half, is_taken) in [(0.8, true), (0.6, false)] {
        let yard = Yard::flat(8.0).wall([0.0, -8.0], [0.0, -half]).wall([0.0, half], [0.0, 8.0]);
        assert_eq!(connects(&yard, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]), is_taken, "a door of twice {half}");
    }
}

#[test]
fn each_size_has_a_mesh_of_its_own() {
    let mut yard = Yard::flat(12.0).wall([0.0, -12.0], [0.0, -1.0]).wall([0.0, 1.0], [0.0, 12.0]);
    yard.settings.sizes.push(AgentSize {
        name: "troll".into(),
        radius: 1.5,
        height: 4.0,
        ..AgentSize::default()
    });
    let statuses = [0, 1].map(SizeId).map(|size| {
        let mut editor = Editor::new(&yard.settings, size).unwrap();
        let tiles = Baker::new(&yard.settings, size).unwrap().bake(&yard.geometry, &JOBS).unwrap();
        tiles.into_iter().for_each(|tile| editor.insert(tile).unwrap());
        path(&editor.commit(), [-6.0, 0.0, 0.0], [6.0, 0.0, 0.0]).status()
    });
    assert_eq!(statuses, [Status::Complete, Status::Unreachable]);
    assert_eq!(Baker::new(&yard.settings, SizeId(2)).unwrap_err(), NavError::UnknownSize(SizeId(2)));
}

fn hills() -> (Lattice, Vec<u16>) {
    let lattice = Lattice {
        origin: DVec3::new(-20.0, -4.0, -20.0),
        step: DVec3::new(1.0, 0.001, 1.0),
        size: UVec2::splat(41),
    };
    let height = |at: u32| {
        4000.0 + 1500.0 * (f64::from(at % 41) / 4.0).sin() + 1000.0 * (f64::from(at / 41) / 3.0).cos()
    };
    (lattice, (0..41 * 41).map(|at| height(at) as u16).collect())
}

#[test]
fn heights_follow_terrain_whether_it_is_sampled_directly_or_as_triangles() {
    let (lattice, samples) = hills();
    let ground = Heightfield::new(&lattice, &samples).unwrap();
    let areas = [DMat3::IDENTITY, DMat3::from_rotation_y(1e-12)].map(|turn| {
        let (yard, mut geometry) = (Yard::default(), Geometry::default());
        geometry.add_heightfield(ground, &DAffine3::from_mat3(turn), Surface::default()).unwrap();
        let mesh = yard.editor(yard.baker().bake(&geometry, &JOBS).unwrap()).commit();
        for at in (0..900)
            .map(|nth| DVec3::new(f64::from(nth % 30) * 1.23 - 18.0, 0.0, f64::from(nth / 30) * 1.23 - 18.0))
        {
            let error = mesh.height(at).unwrap() - ground.height_at(at.xz()).unwrap();
            assert!(error.abs() < 0.2, "{error} at {at}");
        }
        mesh.tiles().map(Tile::walkable_area).sum::<f64>()
    });
    assert!(areas.iter().all(|area| (1470.0..1500.0).contains(area)), "{areas:?}");
}

#[test]
fn a_stray_triangle_far_below_and_a_degenerate_one_change_nothing_above() {
    let plain = Yard::default().ramp([-9.0, -9.0], [9.0, 9.0], [0.0, 5.0]);
    let spoiled = plain.clone().face(
        [[1.0, -2000.0, 1.0], [1.0, -2000.0, 2.0], [2.0, -2000.0, 2.0], [2.0, -2000.0, 1.0]],
        Surface::default(),
    );
    let spoiled = spoiled.face([[3.0, 4.0, 3.0]; 4], Surface::default());
    let spoiled = spoiled.face([0.0, 1.0, 2.0, 3.0].map(|x| [x, 3.5, x]), Surface::Blocking);
    assert_eq!(spoiled.tiles(), plain.tiles());
    assert!((spoiled.mesh().height([0.0; 3]).unwrap() - 2.5).abs() < 0.15);
}

#[test]
fn blocking_and_ignored_surfaces_and_solids() {
    let slab = [[-1.0, 0.1, -9.0], [-1.0, 0.1, 9.0], [1.0, 0.1, 9.0], [1.0, 0.1, -9.0]];
    let crosses = |surface| connects(&Yard::flat(8.0).face(slab, surface), [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    assert_eq!([Surface::default(), Surface::Blocking, Surface::Ignored].map(crosses), [true, false, true]);

    let corners = Vec::from_iter((0..8).map(|bits| {
        Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), Vec3::splat(4.0), Vec3::splat(-4.0))
    }));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat();
    let floors = [ColliderShape::Mesh, ColliderShape::Box].map(|shape| {
        let (mut yard, bytes) = (Yard::flat(9.0), Collider::encode(shape, &corners, &triangles));
        let bytes = crate::pack::sections::AlignedBytes::from(&bytes[..]);
        let mirrored = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        yard.geometry.add_collider(Collider::open(&bytes).unwrap(), &mirrored, Surface::default()).unwrap();
        [0.0, 4.0].map(|y| yard.mesh().nearest([0.0, y, 0.0], [0.1; 3]).is_some())
    });
    assert_eq!(floors, [[true, true], [false, true]], "only a hollow shape has a floor inside");
}

#[test]
fn a_place_with_no_mesh_is_explained() {
    let yard = Yard::flat(12.0)
        .ramp([-10.0, -10.0], [-8.0, -6.0], [0.0, 6.0])
        .floor([-10.0, 4.0], [-4.0, 10.0], 1.5)
        .floor([4.0, 4.0], [6.4, 6.4], 5.0)
        .wall([0.0, -10.0], [0.0, -4.0])
        .with(Obstacle::cylinder([6.0, 0.0, -6.0], 1.0, 0.2));
    let cases = [
        ([0.0, 0.0, 0.0], Verdict::Walkable),
        ([0.0, 9.0, 0.0], Verdict::NoGround),
        ([90.0, 0.0, 0.0], Verdict::NoGround),
        ([-8.4, 4.8, -8.0], Verdict::TooSteep),
        ([6.0, 0.0, -6.0], Verdict::Blocked),
        ([-7.0, 0.0, 7.0], Verdict::NoHeadroom),
        ([12.0, 0.0, 0.0], Verdict::Brink),
        ([0.4, 0.0, -7.0], Verdict::NearEdge),
        ([5.2, 5.0, 5.2], Verdict::SmallIsland),
    ];
    for (point, verdict) in cases {
        assert_eq!(yard.baker().explain(&yard.geometry, point.into()), Ok(verdict), "{point:?}");
        assert_eq!(
            yard.mesh().nearest(point, [1e-3, 0.3, 1e-3]).is_some(),
            verdict == Verdict::Walkable,
            "{point:?}"
        );
    }
}

#[test]
fn bad_geometry_and_settings_are_refused_by_name() {
    let (mut geometry, surface) = (Geometry::default(), Surface::default());
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X];
    let error = geometry.add_triangles(&corners, &[[0, 1, 3]], &DAffine3::IDENTITY, surface);
    assert_eq!(error, Err(NavError::Index { index: 3, positions: 3 }));
    let error = geometry.add_triangles(&[Vec3::NAN; 3], &[[0, 1, 2]], &DAffine3::IDENTITY, surface);
    assert!(
        matches!(error, Err(NavError::Astray(_))) && Obstacle::cylinder([0.0; 3], f64::NAN, 1.0).is_err()
    );

    geometry
        .add_triangles(&corners, &[[0, 1, 2]], &DAffine3::from_scale(DVec3::splat(1e9)), surface)
        .unwrap();
    assert!(matches!(Yard::default().baker().bake(&geometry, &JOBS), Err(NavError::TooLarge(_))));

    let error =
        Baker::new(&NavSettings { tile_size: 200.0, ..NavSettings::default() }, SizeId(0)).unwrap_err();
    assert_eq!(error.to_string(), "`tile_size` is 200, and must be from 1.6 to 102.4");
    let other =
        Yard { settings: NavSettings { cell_size: 0.25, ..NavSettings::default() }, ..Yard::flat(4.0) };
    assert!(matches!(Yard::default().editor([]).insert(other.tiles().remove(0)), Err(NavError::Foreign(_))));
}

#[test]
fn one_tile_of_a_vast_floor_is_baked_from_its_own_share() {
    let scale = Scale::of(&NavSettings::default());
    let key = scale.tile_at(DVec3::splat(5e5));
    let yard =
        Yard { geometry: Geometry::within(scale.with_margin(scale.tile_bounds(key))), ..Yard::default() };
    let tiles = yard.floor([-1e6; 2], [1e6; 2], 0.0).tiles();
    assert_eq!(Vec::from_iter(tiles.iter().map(|tile| (tile.key(), tile.len()))), [(key, 1)]);
}
