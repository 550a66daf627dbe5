//! Random levels, against a search of every point of a fine grid that knows nothing of meshes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use glam::{DVec2, IVec2};

use super::*;
use crate::nav::convex::nearest_along;
use crate::nav::scale::squares;

const HALF: f64 = 14.0;
const STEP: f64 = 0.125;
const POINTS: i32 = (2.0 * HALF / STEP) as i32;

/// Walls on a level floor.
struct Maze {
    yard: Yard,
    walls: Vec<[DVec2; 2]>,
}

impl Maze {
    fn new(rng: &mut Rng) -> Self {
        let settings = NavSettings {
            tile_size: [1.6, 6.4, 12.8, 32.0][rng.usize(..4)],
            min_island: 0.0,
            ..NavSettings::default()
        };
        let mut maze = Self { yard: Yard { settings, ..Yard::flat(HALF as f32) }, walls: Vec::new() };
        for _ in 0..rng.usize(4..24) {
            let from = somewhere(rng);
            let way = if rng.bool() {
                DVec2::from_angle(rng.f64() * 6.3)
            } else {
                [DVec2::X, DVec2::Y][rng.usize(..2)]
            };
            let ends = [from, from + way * rng.f64() * 16.0].map(|end| end.as_vec2());
            maze.yard = maze.yard.wall(ends[0].into(), ends[1].into());
            maze.walls.push(ends.map(DVec2::from));
        }
        maze
    }

    fn clearance(&self, point: DVec2) -> f64 {
        let walls = self.walls.iter().map(|&wall| nearest_along(wall, point).distance(point));
        walls.fold(HALF - point.abs().max_element(), f64::min)
    }

    /// The length of the shortest way to each point of the grid, for an agent of this radius.
    fn distances(&self, from: IVec2, radius: f64) -> Vec<f64> {
        let is_free = Vec::from_iter(
            squares(IVec2::ZERO, IVec2::splat(POINTS)).map(|it| self.clearance(at(it)) >= radius),
        );
        let moves = Vec::from_iter(
            squares(IVec2::splat(-2), IVec2::splat(2)).filter(|it| it.x % 2 != 0 || it.y % 2 != 0),
        );
        let (mut distances, mut queue) =
            (vec![f64::INFINITY; is_free.len()], BinaryHeap::from([Reverse((0, from.to_array()))]));
        while let Some(Reverse((bits, point))) = queue.pop() {
            let (point, distance) = (IVec2::from(point), f64::from_bits(bits));
            if is_free[index(point)] && distance < distances[index(point)] {
                distances[index(point)] = distance;
                let fresh = moves.iter().filter(|&&it| distances[index(point + it)].is_infinite());
                queue.extend(fresh.map(|&it| {
                    Reverse(((distance + it.as_dvec2().length() * STEP).to_bits(), (point + it).to_array()))
                }));
            }
        }
        distances
    }
}

fn somewhere(rng: &mut Rng) -> DVec2 {
    DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 2.0 * HALF
}

fn at(point: IVec2) -> DVec2 {
    point.as_dvec2() * STEP - HALF
}

fn index(point: IVec2) -> usize {
    (point.y * (POINTS + 1) + point.x) as usize
}

#[test]
fn paths_keep_clear_of_walls_and_are_between_those_of_a_thinner_agent_and_a_fatter_one() {
    // The mesh's 0.6 m, give or take what voxels and simplifying may do.
    const THIN: f64 = 0.25;
    const FAT: f64 = 1.1;
    let mut counts = [0; 2];
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let maze = Maze::new(&mut rng);
        let mesh = maze.yard.mesh();
        let points = std::iter::repeat_with(|| ((somewhere(&mut rng) + HALF) / STEP).as_ivec2());
        let points = Vec::from_iter(points.filter(|&it| maze.clearance(at(it)) >= FAT).take(40));
        let [shortest, longest] = [THIN + STEP / 2.0, FAT].map(|radius| maze.distances(points[0], radius));
        for &to in &points {
            let path = path(&mesh, at(points[0]).extend(0.0).xzy(), at(to).extend(0.0).xzy());
            let is_complete = path.status() == Status::Complete;
            let length = if is_complete { path.length() } else { f64::INFINITY };
            let (least, most) = (shortest[index(to)] * 0.97 - 0.1, longest[index(to)] * 1.03 + 0.1);
            assert!((least..=most).contains(&length), "seed {seed}: {length} is outside {least} to {most}");
            assert_on_mesh(&mesh, &path);
            for turn in path.points().windows(3).map(|it| it[1]) {
                let mut walls =
                    mesh.polygons().flat_map(|it| it.edges()).filter(|it| it.1).flat_map(|it| it.0);
                assert!(
                    walls.any(|end| end.distance(turn) < 1e-6),
                    "seed {seed}: a turn in the open at {turn}"
                );
            }
            for ends in path.points().windows(2) {
                let along = (0..=400).map(|nth| ends[0].lerp(ends[1], f64::from(nth) / 400.0).xz());
                assert!(along.map(|it| maze.clearance(it)).all(|it| it >= THIN), "seed {seed}: {ends:?}");
            }
            counts[usize::from(is_complete)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
}

/// The faces of a heap of ramps, walls and patches of other areas, at any heights.
fn jumble(rng: &mut Rng) -> Vec<([[f32; 3]; 4], Surface)> {
    let mut faces = vec![(
        [[-14.0, 0.0, -14.0], [-14.0, 0.0, 14.0], [14.0, 0.0, 14.0], [14.0, 0.0, -14.0]],
        Surface::default(),
    )];
    for _ in 0..rng.usize(..60) {
        let (first, height) = (somewhere(rng).as_vec2(), if rng.bool() { 0.0 } else { rng.f32() * 7.0 });
        let along = DVec2::from_angle(rng.f64() * 6.3).as_vec2();
        let [long, wide] = [along, -along.perp()]
            .map(|way| (way * (0.2 + rng.f32() * 9.0)).extend(rng.f32().powi(3) * 5.0).xzy());
        let first = first.extend(height).xzy();
        let surface =
            if rng.u8(..8) == 0 { Surface::Blocking } else { Surface::Walkable(AreaId(rng.u8(..3))) };
        faces.push(([first, first + long, first + long + wide, first + wide].map(Vec3::into), surface));
    }
    faces
}

#[test]
fn any_jumble_bakes_to_sound_tiles_in_any_order_on_any_workers_and_its_paths_ignore_the_order_of_loading() {
    let (threads, mut complete) = (Scheduler::builder().workers(2).build().unwrap(), 0);
    for seed in (0..60).chain([846]) {
        let mut rng = Rng::with_seed(seed);
        let size = AgentSize { radius: [0.0, 0.3, 0.6][rng.usize(..3)], ..AgentSize::default() };
        let (tile_size, min_island) = ([3.2, 12.8, 25.6][rng.usize(..3)], [0.0, 5.0][rng.usize(..2)]);
        let settings = NavSettings { tile_size, min_island, sizes: vec![size], ..NavSettings::default() };
        let build = |faces: &[_]| {
            let empty = Yard { settings: settings.clone(), ..Yard::default() };
            faces.iter().fold(empty, |yard, &(corners, surface)| yard.face(corners, surface))
        };
        let mut faces = jumble(&mut rng);
        let (yard, hashes) = (build(&faces), |yard: &Yard| {
            Vec::from_iter(yard.baker().plots(&yard.geometry).unwrap().iter().map(Plot::hash))
        });
        let mut tiles = yard.tiles();
        rng.shuffle(&mut faces);
        assert_eq!(yard.baker().bake(&build(&faces).geometry, &threads).unwrap(), tiles, "seed {seed}");
        assert_eq!(hashes(&build(&faces)), hashes(&yard), "seed {seed}");
        assert_ne!(hashes(&build(&faces[1..])), hashes(&yard), "seed {seed}");
        tiles
            .iter()
            .for_each(|tile| assert_eq!(&Tile::from_bytes(&tile.to_bytes()).unwrap(), tile, "seed {seed}"));

        let (mesh, mut editor) = (yard.editor(tiles.clone()).commit(), yard.editor([]));
        rng.shuffle(&mut tiles);
        for some in tiles.chunks(tiles.len().div_ceil(5)) {
            some.iter().for_each(|tile| editor.insert(tile.clone()).unwrap());
            editor.commit();
        }
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| somewhere(&mut rng).extend(rng.f64().powi(2) * 7.0).xzy());
            let (found, again) = (path(&mesh, from, to), path(&editor.commit(), from, to));
            assert_eq!((found.status(), found.points()), (again.status(), again.points()), "seed {seed}");
            assert_eq!(
                Searcher::default().reachability(&mesh, &Request::new(from, to)),
                found.status(),
                "seed {seed}"
            );
            assert_eq!(path(&mesh, to, from).status(), found.status(), "seed {seed}");
            assert_on_mesh(&mesh, &found);
            complete += usize::from(found.status() == Status::Complete);
        }
    }
    assert!(complete > 300, "{complete}");
}
