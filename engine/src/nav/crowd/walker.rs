//! One member of a crowd, and its step.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::avoid::{Limit, choose};
use super::neighbours::{Figure, MAX_NEIGHBOURS, Neighbours};
use crate::nav::{Filter, LinkId, Mesh, Path, Request, Searcher, Spot, Status};

/// A walker that has come no nearer to its next corner for this many seconds looks for another way.
const PATIENCE: f64 = 1.0;
/// The tangent of how far one who is brought to a halt turns aside. All turn the same way, so a jam becomes a roundabout.
const LEAN: f64 = 2.0;

/// Names a walker. The host chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WalkerId(pub u64);

/// How a walker moves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// In metres a second.
    pub speed: f64,
    /// How far it keeps others from its middle, in metres. The mesh's own radius keeps it from walls.
    pub radius: f64,
    /// Its own costs of areas, if it has any.
    pub filter: Option<Box<Filter>>,
}

impl Gait {
    /// That of a person at this speed, with a radius of 0.35 m.
    pub fn new(speed: f64) -> Self {
        Self { speed, radius: 0.35, filter: None }
    }
}

/// What a walker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has no target, and only steps aside for others.
    Idle,
    /// It is following its path.
    Walking,
    /// It is crossing a link, in a straight line.
    OnLink(LinkId),
    /// It is at its target, or beside others who are.
    Arrived,
    /// It is waiting for its turn to search, or for tiles to load.
    Waiting,
    /// Its target is unreachable. It tries again when the mesh changes.
    Blocked,
}

/// One member of a [`Crowd`](super::Crowd).
#[derive(Clone, Debug)]
pub struct Walker {
    pub(super) id: WalkerId,
    pub(super) gait: Gait,
    pub(super) position: DVec3,
    pub(super) spot: Option<Spot>,
    velocity: DVec2,
    target: Option<DVec3>,
    /// Where it was when it arrived.
    stand: DVec3,
    progress: Progress,
    path: Path,
    /// The point that it is heading for.
    next: usize,
    /// The nearest that it has been to that, and for how long it has got no nearer.
    nearest: f64,
    stalled: f64,
    pub(super) needs_path: bool,
}

impl Walker {
    pub(super) fn new(id: WalkerId, position: DVec3, gait: Gait) -> Self {
        let (velocity, path, progress) = (DVec2::ZERO, Path::default(), Progress::Idle);
        Self {
            id,
            gait,
            position,
            spot: None,
            velocity,
            target: None,
            stand: position,
            progress,
            path,
            next: 0,
            nearest: 0.0,
            stalled: 0.0,
            needs_path: false,
        }
    }

    /// What it was added as.
    pub fn id(&self) -> WalkerId {
        self.id
    }

    /// How it moves.
    pub fn gait(&self) -> &Gait {
        &self.gait
    }

    /// Where it is.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// That of its last step, in x and z.
    pub fn velocity(&self) -> DVec3 {
        self.velocity.extend(0.0).xzy()
    }

    /// Where it has been sent.
    pub fn target(&self) -> Option<DVec3> {
        self.target
    }

    /// What it is doing.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Whether its last step found the mesh under it. If not, it stays where it is.
    pub fn is_on_mesh(&self) -> bool {
        self.spot.is_some()
    }

    /// The points of its path that are still ahead.
    pub fn ahead(&self) -> &[DVec3] {
        let is_under_way = matches!(self.progress, Progress::Walking | Progress::OnLink(_));
        if is_under_way { &self.path.points()[self.next..] } else { &[] }
    }

    /// One that is under way keeps to its old path until it has a new one.
    pub(super) fn send(&mut self, target: Option<DVec3>) {
        (self.target, self.needs_path) = (target, target.is_some());
        self.progress = match self.progress {
            Progress::OnLink(_) => self.progress,
            _ if target.is_none() => Progress::Idle,
            Progress::Walking => Progress::Walking,
            _ => Progress::Waiting,
        };
    }

    pub(super) fn place(&mut self, position: DVec3) {
        (self.position, self.spot, self.velocity, self.progress) =
            (position, None, DVec2::ZERO, Progress::Idle);
        self.send(self.target);
    }

    pub(super) fn figure(&self) -> Figure {
        let (&Gait { radius, speed, .. }, rests_at) =
            (&self.gait, self.target.filter(|_| self.progress == Progress::Arrived));
        Figure { id: self.id, position: self.position, velocity: self.velocity, radius, speed, rests_at }
    }

    /// Whether it should search now.
    pub(super) fn is_lost(&mut self, mesh: &Mesh) -> bool {
        let is_heading = matches!(self.progress, Progress::Walking | Progress::Waiting | Progress::Blocked);
        self.needs_path |= is_heading && self.path.refresh(mesh);
        self.needs_path && is_heading
    }

    pub(super) fn search(&mut self, searcher: &mut Searcher, mesh: &Mesh) {
        let request = Request::new(self.position, self.target.unwrap_or(self.position));
        let request = self.gait.filter.as_deref().map_or(request, |filter| request.filter(filter));
        self.progress = match searcher.find(mesh, &request, &mut self.path) {
            Status::Unreachable => Progress::Blocked,
            _ if self.path.points().is_empty() => Progress::Waiting,
            _ => Progress::Walking,
        };
        (self.next, self.nearest, self.stalled, self.needs_path) = (1, f64::INFINITY, 0.0, false);
    }

    pub(super) fn step(&mut self, mesh: &Mesh, neighbours: &Neighbours, seconds: f64) {
        if let Progress::OnLink(_) = self.progress {
            return self.cross(seconds);
        }
        let Some(spot) = self.spot.or_else(|| Some(mesh.0.spot(mesh.0.alight(self.position, mesh.reach())?)))
        else {
            self.velocity = DVec2::ZERO;
            return;
        };
        let others = neighbours.of(self.id, self.position, mesh.reach().y / 2.0);
        let wanted = match self.progress {
            Progress::Walking => self.head(mesh, &spot, &others, seconds),
            // One that has been jostled drifts back.
            Progress::Arrived if self.stand.distance(self.position) > 0.05 => {
                (self.stand - self.position).xz().clamp_length_max(self.gait.speed / 2.0)
            }
            _ => DVec2::ZERO,
        };
        if let Progress::OnLink(_) = self.progress {
            return self.cross(seconds);
        }
        let limits = ArrayVec::<_, MAX_NEIGHBOURS>::from_iter(others.iter().map(|(_, other)| {
            let apart = if self.id < other.id { DVec2::X } else { DVec2::NEG_X } * 1e-6;
            let offset =
                Some((other.position - self.position).xz()).filter(|&it| it != DVec2::ZERO).unwrap_or(apart);
            Limit::new(offset, self.gait.radius + other.radius, [self.velocity, other.velocity], seconds)
        }));
        let mut velocity = choose(wanted, self.gait.speed, &limits);
        if velocity != wanted && wanted != DVec2::ZERO {
            let hindrance = (1.0 - velocity.dot(wanted) / wanted.length_squared()).clamp(0.0, 1.0);
            let lean = DVec2::new(1.0, LEAN * (0.05 + hindrance * hindrance)).normalize();
            velocity = choose(wanted.rotate(lean), self.gait.speed, &limits);
        }
        let to = spot.position() + (velocity * seconds).extend(0.0).xzy();
        self.spot = mesh.slide(&spot, to, self.filter(mesh));
        let moved = self.spot.map_or(self.position, |it| it.position());
        self.velocity = ((moved - spot.position()).xz() / seconds).clamp_length_max(self.gait.speed);
        self.position = moved;
    }

    /// Passes the points that it has reached, and returns the velocity that takes it to the next.
    fn head(&mut self, mesh: &Mesh, spot: &Spot, others: &[(f64, &Figure)], seconds: f64) -> DVec2 {
        let stride = self.gait.speed * seconds;
        loop {
            let (points, link) = (self.path.points(), self.path.link_from(self.next));
            let way = (points[self.next] - spot.position()).xz();
            let (distance, after) = (way.length(), points.get(self.next + 1));
            let sees = |to: DVec3| {
                let hit = mesh.raycast(spot, to, self.filter(mesh));
                hit.is_some_and(|hit| {
                    hit.normal.is_none() && (hit.spot.position().y - to.y).abs() < mesh.reach().y / 4.0
                })
            };
            let is_taken = |(apart, other): &(f64, &Figure)| {
                other.rests_at == self.target && apart.sqrt() < 1.2 * (self.gait.radius + other.radius)
            };
            match (after, link) {
                (Some(_), Some(link)) if distance <= self.gait.radius => self.pass(Progress::OnLink(link)),
                (Some(&after), None)
                    if distance < 1e-3 || distance < 4.0 * self.gait.radius && sees(after) =>
                {
                    self.pass(Progress::Walking);
                    continue;
                }
                (None, _)
                    if distance < 0.02
                        || others.iter().any(is_taken)
                        || distance < self.gait.radius && self.stalled > 0.2 =>
                {
                    let is_there = self.path.status() == Status::Complete && !self.needs_path;
                    (self.progress, self.stand) =
                        (if is_there { Progress::Arrived } else { Progress::Waiting }, self.position);
                }
                _ => {
                    let is_nearer = distance < self.nearest - stride / 8.0;
                    (self.nearest, self.stalled) =
                        if is_nearer { (distance, 0.0) } else { (self.nearest, self.stalled + seconds) };
                    self.needs_path |= self.stalled > PATIENCE;
                    return (way / seconds).clamp_length_max(self.gait.speed);
                }
            }
            return DVec2::ZERO;
        }
    }

    fn pass(&mut self, progress: Progress) {
        (self.next, self.nearest, self.progress) = (self.next + 1, f64::INFINITY, progress);
    }

    /// A link that has been entered is crossed, whatever becomes of it.
    fn cross(&mut self, seconds: f64) {
        let (end, start) = (self.path.points()[self.next], self.position);
        self.position = start.move_towards(end, self.gait.speed * seconds);
        (self.velocity, self.spot) = ((self.position - start).xz() / seconds, None);
        if self.position == end {
            self.pass(if self.target.is_some() { Progress::Walking } else { Progress::Idle });
        }
    }

    fn filter<'a>(&'a self, mesh: &'a Mesh) -> &'a Filter {
        self.gait.filter.as_deref().unwrap_or(mesh.filter())
    }
}
