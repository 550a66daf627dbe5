//! Navigation meshes: baking tiles from geometry, joining them into a mesh, and finding ways over it.
//!
//! It knows nothing of streaming. A [`World`](crate::World) whose `world.toml` has a `[nav]` table does all of this
//! but the asking.
//!
//! ```
//! use cellstream::glam::{DAffine3, Vec3};
//! use cellstream::jobs::Scheduler;
//! use cellstream::nav::*;
//!
//! let mut geometry = Geometry::default();
//! let yard = [[-20.0, 0.0, -20.0], [-20.0, 0.0, 20.0], [20.0, 0.0, 20.0], [20.0, 0.0, -20.0]].map(Vec3::from);
//! geometry.add_triangles(&yard, &[[0, 1, 2], [0, 2, 3]], &DAffine3::IDENTITY, Surface::default())?;
//! geometry.add_obstacle(&Obstacle::cylinder([0.0; 3], 3.0, 2.0)?);
//!
//! let (settings, jobs) = (NavSettings::default(), Scheduler::builder().build()?);
//! let mut editor = Editor::new(&settings, SizeId(0))?;
//! for tile in Baker::new(&settings, SizeId(0))?.bake(&geometry, &jobs)? {
//!     editor.insert(tile)?;
//! }
//! let mesh = editor.commit();
//!
//! let mut path = Path::default();
//! Searcher::default().find(&mesh, &Request::new([-10.0, 0.0, 0.0], [10.0, 0.0, 0.0]), &mut path);
//! assert_eq!(path.status(), Status::Complete);
//! assert!(path.length() > 21.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bake;
mod convex;
mod crowd;
mod error;
mod geometry;
mod mesh;
mod obstacle;
mod query;
mod queue;
mod routes;
mod scale;
mod seam;
mod sets;
mod swatch;
#[cfg(test)]
mod tests;
mod tile;

pub use bake::{Baker, Plot, Verdict};
pub use crowd::{Crowd, Gait, Progress, Walker, WalkerId};
pub use error::NavError;
pub(crate) use error::check_point;
pub use geometry::Geometry;
pub use mesh::{Editor, Filter, Link, LinkId, Mesh, MeshReader, PolygonView, Spot};
pub use obstacle::Obstacle;
pub use query::{Hit, Path, Request, Searcher, Searchers, Status};
pub use routes::Roads;
pub use scale::{PatchKey, Scale, TileKey};
pub use swatch::Swatch;
pub use tile::Tile;

pub use crate::pack::{AgentSize, Area, AreaId, NavSettings, NavSettingsError, SizeId, Surface};
