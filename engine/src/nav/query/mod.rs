//! Questions about a mesh: paths, rays, moves and random points.
//!
//! ```text
//! ends -> labels: is there a way at all? -> if far: a route over gates, as aims -> A* over faces -> funnel
//! ```

mod batch;
mod funnel;
mod path;
mod random;
mod search;
mod straighten;
mod surface;

pub use batch::Searchers;
use glam::{DVec2, DVec3, Vec3Swizzles};
pub use path::{Path, Request, Status};
use search::{Aim, End, Goal, Search};
pub use surface::Hit;

use super::Mesh;
use super::convex::nearest_on;
use super::mesh::{FaceId, Filter, Foot, Snapshot};
use super::routes::{Charts, Router, Stop};

/// A goal further than this many patches away is aimed at by way of a route.
const FAR: f64 = 1.5;
/// So is one that this many faces have not led to.
const DETOUR: usize = 600;
/// The haste of a search that has no route, and of one that has.
const HASTE: [f32; 2] = [0.01, 0.1];
/// A route's turn is aimed at if it is this share of a patch off the straight line, and until it is this share away.
const TURN: f32 = 0.1;
const PASSING: f32 = 0.25;

/// The memory for one query at a time. It allocates only when a query needs more than any before.
#[derive(Debug, Default)]
pub struct Searcher {
    search: Search,
    corridor: Vec<u32>,
    turns: Vec<straighten::Turn>,
    router: Router,
    aims: Vec<Stop>,
    faces: Vec<FaceId>,
}

/// One request on one mesh, once its start has been found.
struct Errand<'a> {
    mesh: &'a Snapshot,
    request: &'a Request<'a>,
    filter: &'a Filter,
    start: Foot,
    goal: Option<Foot>,
}

impl<'a> Errand<'a> {
    /// Fails with the answer, if the mesh's labels give it.
    fn new(mesh: &'a Snapshot, request: &'a Request<'a>) -> Result<Self, Status> {
        let reach = request.reach.unwrap_or(mesh.terms.reach);
        let [start, goal] = [request.from, request.to].map(|end| mesh.alight(end, reach));
        if !(request.from.is_finite() && request.to.is_finite()) {
            return Err(Status::Unreachable);
        }
        let start = start.ok_or_else(|| {
            if mesh.has_tile_at(request.from) { Status::Unreachable } else { Status::NotLoaded }
        })?;
        Ok(Self { mesh, request, filter: request.filter.unwrap_or(&mesh.terms.filter), start, goal })
    }

    /// What the labels say. They take no account of filters, or of which way a link goes.
    fn outlook(&self) -> Status {
        let (mesh, start) = (self.mesh, self.start.face);
        match self.goal {
            Some(goal) if mesh.label(goal.face) == mesh.label(start) => Status::Complete,
            Some(goal) if mesh.is_unfinished(goal.face) && mesh.is_unfinished(start) => Status::NotLoaded,
            None if mesh.is_unfinished(start) && !mesh.has_tile_at(self.request.to) => Status::NotLoaded,
            _ => Status::Unreachable,
        }
    }

    /// The goal, in cells from the corner of the start's patch.
    fn target(&self) -> DVec2 {
        let on_mesh =
            |goal: Foot| self.mesh.origin(goal.face) - self.mesh.origin(self.start.face) + goal.point;
        self.goal.map_or_else(|| self.mesh.local(self.start.face, self.request.to), on_mesh)
    }

    fn aim(&self, goal: Goal, haste: f32) -> Aim {
        Aim { point: self.target().clamp(DVec2::splat(-1e12), DVec2::splat(1e12)).as_vec2(), goal, haste }
    }
}

impl Searcher {
    /// Finds a path, and returns its status.
    pub fn find(&mut self, mesh: &Mesh, request: &Request<'_>, path: &mut Path) -> Status {
        path.clear(mesh.0.stamp);
        path.status =
            Errand::new(&mesh.0, request).map_or_else(|status| status, |errand| self.answer(&errand, path));
        path.status
    }

    /// The status that a path would have. It needs no search unless the request has a filter or the mesh a one-way link.
    pub fn reachability(&mut self, mesh: &Mesh, request: &Request<'_>) -> Status {
        let errand = match Errand::new(&mesh.0, request) {
            Ok(errand) => errand,
            Err(status) => return status,
        };
        match (errand.outlook(), errand.goal) {
            (Status::Complete, Some(goal)) if request.filter.is_some() || mesh.0.has_one_way => {
                match self.connect(&errand, goal) {
                    End::Found(_) => Status::Complete,
                    End::OutOfSteps => Status::Partial,
                    End::Exhausted if self.search.has_met_frontier => Status::NotLoaded,
                    End::Exhausted => Status::Unreachable,
                }
            }
            (status, _) => status,
        }
    }

    fn answer(&mut self, errand: &Errand<'_>, path: &mut Path) -> Status {
        let Errand { mesh, start, filter, request, .. } = *errand;
        let mut status = errand.outlook();
        if let Some(goal) = errand.goal.filter(|_| status == Status::Complete) {
            status = match self.connect(errand, goal) {
                End::Found(last) => {
                    self.straighten((mesh, errand.filter), last, [start, goal], path);
                    return Status::Complete;
                }
                End::OutOfSteps => return self.stop_nearest(errand, path, Status::Partial),
                End::Exhausted if self.search.has_met_frontier => Status::NotLoaded,
                End::Exhausted => Status::Unreachable,
            };
        }
        if status == Status::NotLoaded {
            self.set_out(errand, path);
            return Status::NotLoaded;
        }
        if !request.approaches {
            return Status::Unreachable;
        }
        self.search.begin(mesh, start, filter, request.limit);
        self.search.run(mesh, 0, &errand.aim(Goal::None, HASTE[1]), filter);
        self.stop_nearest(errand, path, Status::Partial)
    }

    /// Searches for a goal that has the start's label.
    fn connect(&mut self, errand: &Errand<'_>, goal: Foot) -> End {
        let Errand { mesh, start, filter, request, .. } = *errand;
        let direct = |search: &mut Search, steps| {
            search.begin(mesh, start, filter, steps);
            search.run(mesh, 0, &errand.aim(Goal::Face(goal.face), HASTE[0]), filter)
        };
        if request.filter.is_none_or(|own| *own == mesh.terms.filter) {
            let is_near =
                errand.target().distance(start.point) < FAR * f64::from(mesh.terms.scale.patch_cells());
            let end =
                if is_near { direct(&mut self.search, DETOUR.min(request.limit)) } else { End::OutOfSteps };
            if end != End::OutOfSteps || is_near && request.limit <= DETOUR {
                return end;
            }
            let charts = Charts::loaded(mesh);
            if self.router.find(&charts, [start, goal].map(|foot| Stop::on(mesh, foot)))
                && let end @ (End::Found(_) | End::OutOfSteps) =
                    self.follow(errand, usize::MAX, errand.aim(Goal::Face(goal.face), HASTE[1]))
            {
                return end;
            }
        }
        direct(&mut self.search, request.limit)
    }

    /// Searches from turn to turn of the first `stops` of the route, and then for `last`.
    fn follow(&mut self, errand: &Errand<'_>, stops: usize, last: Aim) -> End {
        let Errand { mesh, start, filter, request, .. } = *errand;
        let (side, mut at) = (mesh.terms.scale.patch_cells() as f32, 0);
        self.router.turns(stops, f64::from(side * TURN), &mut self.aims);
        self.search.begin(mesh, start, filter, request.limit);
        for stop in &self.aims {
            let goal =
                Goal::Near { site: mesh.index[&stop.patch], island: stop.island, radius: side * PASSING };
            let aim =
                Aim { point: (stop.point.xz() - self.search.origin).as_vec2(), goal, haste: last.haste };
            match self.search.run(mesh, at, &aim, filter) {
                End::Found(node) => at = node,
                end => return end,
            }
        }
        self.search.run(mesh, at, &last, filter)
    }

    /// Writes the way to the edge of what is loaded. That the roads know of no route proves nothing: a layer,
    /// a link or a change may have made one.
    fn set_out(&mut self, errand: &Errand<'_>, path: &mut Path) {
        let Errand { mesh, start, filter, request, .. } = *errand;
        let charts = Charts::all(mesh);
        let ends = [(Some(start), request.from), (errand.goal, request.to)]
            .map(|(foot, point)| charts.stop(foot, point));
        let has_route = mesh.roads.is_some()
            && request.filter.is_none()
            && ends[0].zip(ends[1]).is_some_and(|ends| self.router.find(&charts, ends.into()));
        let mut aim = errand.aim(Goal::Frontier, HASTE[1]);
        let end = if has_route {
            let stops = self.router.stops();
            let loaded =
                stops.iter().take_while(|stop| charts.is_loaded(stop.patch)).count().min(stops.len() - 1);
            let onward = &stops[loaded.max(1)..];
            path.onward.extend(onward.iter().map(|stop| mesh.terms.scale.to_metres(stop.point)));
            aim.point = (onward[0].point.xz() - mesh.origin(start.face)).as_vec2();
            self.follow(errand, loaded, aim)
        } else {
            self.search.begin(mesh, start, filter, request.limit);
            self.search.run(mesh, 0, &aim, filter)
        };
        match end {
            End::Found(last) => {
                let face = self.search.nodes[last].face;
                let aim = aim.point.as_dvec2() + self.search.origin - mesh.origin(face);
                let end = Foot { face, point: nearest_on(&mesh.patch(face).outline(face.nth), aim) };
                self.straighten((mesh, errand.filter), last, [start, end], path);
            }
            _ => _ = self.stop_nearest(errand, path, Status::NotLoaded),
        }
    }

    /// Writes the way to the point nearest to the goal that the search has come to.
    fn stop_nearest(&mut self, errand: &Errand<'_>, path: &mut Path, status: Status) -> Status {
        let (mesh, goal) = (errand.mesh, errand.request.to);
        let ends = self.search.nodes.iter().enumerate().map(|(at, node)| {
            let point =
                nearest_on(&mesh.patch(node.face).outline(node.face.nth), mesh.local(node.face, goal));
            let end = Foot { face: node.face, point };
            (DVec3::distance_squared(mesh.position(end), goal), at, end)
        });
        let (_, last, end) =
            ends.min_by(|one, other| one.0.total_cmp(&other.0)).expect("a search has its start");
        self.straighten((mesh, errand.filter), last, [errand.start, end], path);
        status
    }
}
