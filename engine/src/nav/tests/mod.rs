//! Whole meshes, from geometry to answers.

mod baking;
mod bytes;
mod changes;
mod crowds;
mod queries;
mod routes;
mod seams;
mod seeded;

use std::sync::LazyLock;

use cellstream_jobs::Scheduler;
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use super::*;

static JOBS: LazyLock<Scheduler> =
    LazyLock::new(|| Scheduler::builder().workers(0).background_workers(0).build().unwrap());

/// A level under construction, which may be far from the origin.
#[derive(Clone, Default)]
struct Yard {
    settings: NavSettings,
    geometry: Geometry<'static>,
    origin: DVec3,
}

impl Yard {
    /// A level floor that reaches this far to each side.
    fn flat(half: f32) -> Self {
        Self::default().floor([-half, -half], [half, half], 0.0)
    }

    fn face(mut self, corners: [[f32; 3]; 4], surface: Surface) -> Self {
        let (corners, at) = (corners.map(Vec3::from), DAffine3::from_translation(self.origin));
        self.geometry.add_triangles(&corners, &[[0, 1, 2], [0, 2, 3]], &at, surface).unwrap();
        self
    }

    fn floor(self, min: [f32; 2], max: [f32; 2], y: f32) -> Self {
        self.ramp(min, max, [y; 2])
    }

    /// It rises along x.
    fn ramp(self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], [y0, y1]: [f32; 2]) -> Self {
        self.face([[x0, y0, z0], [x0, y0, z1], [x1, y1, z1], [x1, y1, z0]], Surface::default())
    }

    fn paint(self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], area: u8) -> Self {
        self.face(
            [[x0, 0.0, z0], [x0, 0.0, z1], [x1, 0.0, z1], [x1, 0.0, z0]],
            Surface::Walkable(AreaId(area)),
        )
    }

    /// It has no thickness.
    fn wall(self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2]) -> Self {
        self.face([[x0, 0.0, z0], [x1, 0.0, z1], [x1, 4.0, z1], [x0, 4.0, z0]], Surface::default())
    }

    fn with(mut self, obstacle: Result<Obstacle, NavError>) -> Self {
        self.geometry.add_obstacle(&obstacle.unwrap());
        self
    }

    fn baker(&self) -> Baker {
        Baker::new(&self.settings, SizeId(0)).unwrap()
    }

    fn tiles(&self) -> Vec<Tile> {
        self.baker().bake(&self.geometry, &JOBS).unwrap()
    }

    fn editor(&self, tiles: impl IntoIterator<Item = Tile>) -> Editor {
        let mut editor = Editor::new(&self.settings, SizeId(0)).unwrap();
        tiles.into_iter().for_each(|tile| editor.insert(tile).unwrap());
        editor
    }

    fn mesh(&self) -> Mesh {
        self.editor(self.tiles()).commit()
    }
}

fn ask(mesh: &Mesh, request: Request<'_>) -> Path {
    let mut path = Path::default();
    Searcher::default().find(mesh, &request, &mut path);
    path
}

fn path(mesh: &Mesh, from: impl Into<DVec3>, to: impl Into<DVec3>) -> Path {
    ask(mesh, Request::new(from, to))
}

/// Holds that each stretch of a path but its links runs over the mesh, and ends on the floor that it says.
#[track_caller]
fn assert_on_mesh(mesh: &Mesh, path: &Path) {
    let Some(&start) = path.points().first() else { return };
    let mut spot = mesh.nearest(start, [1e-3, 0.5, 1e-3]).expect("a path starts on the mesh");
    for (nth, &to) in path.points()[1..].iter().enumerate() {
        spot = match path.link_from(nth) {
            Some(_) => mesh.nearest(to, [1e-3, 0.5, 1e-3]).unwrap(),
            None => mesh.raycast(&spot, to, mesh.filter()).unwrap().spot,
        };
        let miss = spot.position() - to;
        assert!(
            miss.xz().length() < 1e-3 && miss.y.abs() < 1.4,
            "point {nth} of {:?} misses by {miss}",
            path.points()
        );
    }
}
