//! The geometry of the navigation rows, with their settings and their pairs of points.

use std::fs;

use anyhow::{Context, Result};
use cellstream::glam::{DAffine3, DVec3, Quat, Vec3};
use cellstream::jobs::Scheduler;
use cellstream::nav::{Baker, Editor, Geometry, Mesh, NavSettings, Scale, SizeId, Surface, Tile, TileKey};
use cellstream::pack::Bounds;
use fastrand::Rng;

use crate::inputs;

/// The side of the countryside, in metres.
const COUNTRYSIDE: u32 = 512;

#[derive(Default)]
pub(super) struct Level {
    pub name: &'static str,
    pub settings: NavSettings,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub pairs: Vec<[DVec3; 2]>,
    /// The one tile to bake, if not all.
    pub only: Option<TileKey>,
}

impl Level {
    /// Recast's own three.
    pub(super) fn samples(settings: &NavSettings) -> Result<Vec<Self>> {
        let read = |name| {
            let table = fs::read_to_string(inputs::shared(&format!("data/nav/{name}.paths.csv"))?)?;
            let pair = |row: &str| {
                let numbers = row.split(',').take(6).map(str::parse).collect::<Result<Vec<f64>, _>>()?;
                Ok([DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..])])
            };
            Ok(Self {
                pairs: table.lines().skip(1).map(pair).collect::<Result<_>>()?,
                ..Self::read(name, settings)?
            })
        };
        ["nav_test", "dungeon", "undulating"].into_iter().map(read).collect()
    }

    pub(super) fn read(name: &'static str, settings: &NavSettings) -> Result<Self> {
        let mut level = Self { name, settings: settings.clone(), ..Self::default() };
        for line in fs::read_to_string(inputs::shared(&format!("data/nav/{name}.obj"))?)?.lines() {
            let mut words = line.split_whitespace();
            match words.next() {
                Some("v") => level
                    .positions
                    .push(Vec3::from_slice(&words.map(str::parse).collect::<Result<Vec<_>, _>>()?)),
                Some("f") => {
                    let index =
                        |word: &str| Ok(word.split('/').next().context("no index")?.parse::<u32>()? - 1);
                    level.add_face(&words.map(index).collect::<Result<Vec<_>>>()?);
                }
                _ => {}
            }
        }
        Ok(level)
    }

    /// Hills on a 1 m grid, with 100 props to every 64 m square and 40 walls of up to 120 m.
    pub(super) fn countryside() -> Self {
        let (mut level, mut rng) = (Self { name: "countryside", ..Self::default() }, Rng::with_seed(1));
        let ground = |x: f32, z: f32| {
            Vec3::new(x, 6.0 * (x / 47.0).sin() * (z / 61.0).cos() + (x / 9.0 + z / 13.0).sin(), z)
        };
        for (z, x) in (0..=COUNTRYSIDE).flat_map(|z| (0..=COUNTRYSIDE).map(move |x| (z, x))) {
            let at = level.positions.len() as u32;
            level.positions.push(ground(x as f32, z as f32));
            if x < COUNTRYSIDE && z < COUNTRYSIDE {
                level.add_face(&[at, at + COUNTRYSIDE + 1, at + COUNTRYSIDE + 2, at + 1]);
            }
        }
        let somewhere =
            |rng: &mut Rng| ground(rng.f32() * COUNTRYSIDE as f32, rng.f32() * COUNTRYSIDE as f32);
        for nth in 0..40 + 100 * (COUNTRYSIDE / 64).pow(2) {
            let [long, wide] = [(); 2].map(|()| rng.f32());
            let half = if nth < 40 {
                Vec3::new(20.0 + 40.0 * long, 16.0, 0.4)
            } else {
                Vec3::new(0.3 + long, 2.0, 0.3 + wide)
            };
            level.add_box(somewhere(&mut rng), half, Quat::from_rotation_y(rng.f32() * 3.2));
        }
        let pairs = std::iter::repeat_with(|| [(); 2].map(|()| somewhere(&mut rng).as_dvec3()));
        level.pairs = pairs.filter(|[from, to]| from.distance(*to) > 128.0).take(500).collect();
        level
    }

    fn add_box(&mut self, centre: Vec3, half: Vec3, turn: Quat) {
        let first = self.positions.len() as u32;
        let corner = |bits: u32| {
            centre + turn * Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), half, -half)
        };
        self.positions.extend((0..8).map(corner));
        for face in [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]] {
            self.add_face(&face.map(|corner| first + corner));
        }
    }

    fn add_face(&mut self, corners: &[u32]) {
        self.triangles.extend(corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]));
    }

    /// The first and the last to bake.
    pub(super) fn tiles(&self) -> [TileKey; 2] {
        let bounds = || self.positions.iter().map(|&position| Bounds::point(position.into())).collect();
        self.only.map_or_else(|| Scale::of(&self.settings).tiles_near(bounds()), |tile| [tile; 2])
    }

    pub(super) fn bake(&self, baker: &Baker, jobs: &Scheduler) -> Result<Vec<Tile>> {
        let scale = Scale::of(&self.settings);
        let mut geometry = self.only.map_or_else(Geometry::default, |tile| {
            Geometry::within(scale.with_margin(scale.tile_bounds(tile)))
        });
        geometry.add_triangles(&self.positions, &self.triangles, &DAffine3::IDENTITY, Surface::default())?;
        Ok(baker.bake(&geometry, jobs)?)
    }

    pub(super) fn mesh(&self) -> Result<Mesh> {
        let mut editor = Editor::new(&self.settings, SizeId(0))?;
        let tiles = self.bake(&Baker::new(&self.settings, SizeId(0))?, &Scheduler::builder().build()?)?;
        tiles.into_iter().try_for_each(|tile| editor.insert(tile))?;
        Ok(editor.commit())
    }
}
