//! The steps that use or change a navmesh.

use cellstream::glam::DVec3;
use cellstream::nav::{AreaId, Gait, Link, LinkId, Mesh, Obstacle, Path, Request, Searcher, SizeId, Status};
use cellstream::{ActorId, ObstacleId, World};
use serde::Serialize;

use crate::console::{Format, Outcome, counted, row};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) enum Errand {
    Path {
        size: SizeId,
        ends: [DVec3; 2],
        approaches: bool,
        avoids: Vec<AreaId>,
    },
    Obstacle(ObstacleId, Option<Obstacle>),
    Link(LinkId, Option<Link>),
    /// With the actor's name and its id. With no target, it stops.
    Walk {
        actor: (String, ActorId),
        size: SizeId,
        speed: f64,
        target: Option<DVec3>,
    },
}

impl Errand {
    pub(super) fn play(self, world: &mut World, format: Format) -> Result {
        match self {
            Self::Path { size, ends: [from, to], approaches, avoids } => {
                let (mesh, request) = (world.navmesh(size)?, Request::new(from, to));
                let filter = avoids.iter().fold(mesh.filter().clone(), |filter, &area| filter.exclude(area));
                let request = if avoids.is_empty() { request } else { request.filter(&filter) };
                format.print(&Way::find(mesh, &if approaches { request.or_approach() } else { request }))?;
            }
            Self::Obstacle(id, obstacle) => world.set_obstacle(id, obstacle)?,
            Self::Link(id, link) => world.set_link(id, link)?,
            Self::Walk { actor: (name, id), size, speed, target } => {
                let walks = world
                    .entities()
                    .find(id)
                    .map(|entity| world.walk(entity, (size, Gait::new(speed)), target));
                if walks.transpose()? != Some(true) {
                    return Err(Error::OutOfPlay(name));
                }
            }
        }
        Ok(())
    }
}

/// A path, as it is printed.
#[derive(Debug, Serialize)]
pub(crate) struct Way {
    reachable: bool,
    status: &'static str,
    length: f64,
    pub points: Vec<[f64; 3]>,
    onward: Vec<[f64; 3]>,
}

impl Way {
    pub(crate) fn find(mesh: &Mesh, request: &Request<'_>) -> Self {
        let mut path = Path::default();
        let status = match Searcher::default().find(mesh, request, &mut path) {
            Status::Complete => "complete",
            Status::Partial => "partial",
            Status::NotLoaded => "not_loaded",
            _ => "unreachable",
        };
        let [points, onward] =
            [path.points(), path.onward()].map(|it| it.iter().map(DVec3::to_array).collect());
        Self {
            reachable: path.status() == Status::Complete,
            status,
            length: path.length() + 0.0,
            points,
            onward,
        }
    }
}

impl Outcome for Way {
    fn lines(&self) -> Vec<String> {
        let way = self.points.last().map(|end| {
            format!(": {:.1} m through {}, to {end:.1?}", self.length, counted(self.points.len(), "point"))
        });
        vec![row("path", self.status.replace('_', " ") + &way.unwrap_or_default())]
    }
}
