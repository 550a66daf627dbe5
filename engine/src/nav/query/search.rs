//! A* over faces, with each path measured as it will be once it is pulled taut.
//!
//! So the estimate is exact in the open, where the search walks straight to its goal, and how the ground happens to be
//! cut into polygons has little say in which way is taken.

use cellstream_jobs::memory::prefetch;
use glam::{DVec2, Vec2};

use crate::nav::mesh::{Cone, FaceId, Filter, Foot, Snapshot};
use crate::nav::queue::Queue;

/// The cost of a face that has been expanded, which no other way to it beats.
const CLOSED: f32 = -1.0;

/// One way into a face. Its points are in cells from the corner of the patch that the search starts in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    cone: Cone,
    /// Its left and right ends; or twice the point at which the way starts or lands.
    pub portal: [Vec2; 2],
    /// Of those ends, if it is a portal.
    pub heights: [f32; 2],
    pub face: FaceId,
    /// The first is its own.
    pub parent: u32,
    /// The jump that leads to it, counted from one.
    pub jump: u32,
    /// The least that a way to the aim through it can cost.
    bound: f32,
    /// What haste adds to that.
    delay: f32,
    rate: f32,
}

impl Node {
    /// One for a corridor that is mended after the search. Its costs mean nothing.
    pub(super) fn entering(self, face: FaceId, portal: [Vec2; 2], heights: [f32; 2]) -> Self {
        Self { face, portal, heights, ..self }
    }
}

/// Where a search ends.
#[derive(Clone, Copy, Debug)]
pub(super) enum Goal {
    Face(FaceId),
    /// At any face of a site's island that is within this many cells of the aim.
    Near {
        site: u32,
        island: u32,
        radius: f32,
    },
    /// At the edge of what is loaded.
    Frontier,
    /// Only when there is nowhere left to go.
    None,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub point: Vec2,
    pub goal: Goal,
    /// How much longer a way may be, as a share, for being found sooner.
    pub haste: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Found(usize),
    Exhausted,
    OutOfSteps,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    pub nodes: Vec<Node>,
    pub marks: Marks,
    queue: Queue,
    /// Of the frame that nodes are in, in cells.
    pub origin: DVec2,
    /// How many more faces may be expanded.
    pub steps: usize,
    /// It has come to a face whose floor goes on into a tile that is not there.
    pub has_met_frontier: bool,
}

/// A number for each face, forgotten all at once.
#[derive(Debug, Default)]
pub(super) struct Marks {
    marks: Vec<(u32, f32)>,
    round: u32,
}

impl Marks {
    pub(super) fn clear(&mut self, faces: usize) {
        if self.round == u32::MAX {
            (self.marks, self.round) = Default::default();
        }
        self.marks.resize(faces.max(self.marks.len()), (0, 0.0));
        self.round += 1;
    }

    /// Infinite, until it is set.
    #[inline]
    pub(super) fn get(&self, face: usize) -> f32 {
        let (round, value) = self.marks[face];
        if round == self.round { value } else { f32::INFINITY }
    }

    #[inline]
    pub(super) fn set(&mut self, face: usize, value: f32) {
        self.marks[face] = (self.round, value);
    }
}

impl Search {
    /// Leaves one node, at the start.
    pub(super) fn begin(&mut self, mesh: &Snapshot, start: Foot, filter: &Filter, steps: usize) {
        let (point, rate) = (start.point.as_vec2(), filter.rate(mesh.face(start.face).area));
        let rate = if rate.is_finite() { rate } else { 1.0 };
        self.nodes.clear();
        self.nodes.push(Node {
            cone: Cone::at(point, 0.0),
            portal: [point; 2],
            heights: [0.0; 2],
            face: start.face,
            parent: 0,
            jump: 0,
            bound: 0.0,
            delay: 0.0,
            rate,
        });
        (self.origin, self.steps, self.has_met_frontier) = (mesh.origin(start.face), steps, false);
    }

    /// A point of a face's patch, in the frame of the nodes.
    #[inline]
    pub(super) fn framed(&self, mesh: &Snapshot, foot: Foot) -> DVec2 {
        mesh.origin(foot.face) - self.origin + foot.point
    }

    /// Searches on from a node, as if no other had been reached.
    pub(super) fn run(&mut self, mesh: &Snapshot, first: usize, aim: &Aim, filter: &Filter) -> End {
        self.marks.clear(mesh.faces);
        self.queue.clear();
        self.queue.push(0.0, first);
        self.nodes[first].delay = f32::MAX;
        while let Some(at) = self.queue.pop() {
            let node = self.nodes[at];
            let (number, face) = (mesh.number(node.face), mesh.face(node.face));
            if node.bound > self.marks.get(number) {
                continue;
            }
            self.marks.set(number, CLOSED);
            self.has_met_frontier |= face.is_frontier;
            let left = node.portal[0].midpoint(node.portal[1]).distance_squared(aim.point).sqrt();
            let is_goal = match aim.goal {
                Goal::Face(goal) => goal == node.face,
                Goal::Near { site, island, radius } => {
                    (site, island) == (node.face.site, face.island) && left <= radius
                }
                Goal::Frontier => face.is_frontier,
                Goal::None => false,
            };
            if is_goal {
                return End::Found(at);
            }
            let Some(steps) = self.steps.checked_sub(1) else { return End::OutOfSteps };
            self.steps = steps;
            // The same for all its children and no more than its own, so that haste never bends a straight path.
            self.expand(mesh, (at, &node), aim, node.delay.min(left * aim.haste), filter);
        }
        End::Exhausted
    }

    #[inline]
    fn expand(
        &mut self,
        mesh: &Snapshot,
        (at, node): (usize, &Node),
        aim: &Aim,
        delay: f32,
        filter: &Filter,
    ) {
        let (offset, parent) = ((mesh.origin(node.face) - self.origin).as_vec2(), at as u32);
        for (portal, face) in mesh.portals(node.face) {
            let (rate, number) = (filter.rate(portal.area), mesh.number(face));
            let best = self.marks.get(number);
            if best == CLOSED || rate == f32::INFINITY {
                continue;
            }
            mesh.patch(face).portals_of(face.nth).iter().step_by(2).take(2).for_each(prefetch);
            let (portal, heights) = ([portal.left + offset, portal.right + offset], portal.heights);
            let mut cone = node.cone.through(portal, node.rate);
            let bound = if node.rate + rate == 2.0 {
                cone.bound(portal, aim.point)
            } else {
                // Where the cost changes, the path is pinned.
                let crossing = cone.crossing(portal, aim.point);
                let cost = cone.cost_to(portal, crossing, node.rate);
                cone = if rate == node.rate { cone } else { Cone::at(crossing, cost) };
                cost + remainder(crossing, (face, rate), aim)
            };
            if bound < best {
                self.add(Node { cone, portal, heights, face, parent, jump: 0, bound, delay, rate }, number);
            }
        }
        for nth in mesh.jumps_from(node.face) {
            let jump = &mesh.jumps[nth];
            let (face, [from, to]) =
                (jump.to.face, [jump.from, jump.to].map(|end| self.framed(mesh, end).as_vec2()));
            let cost = node.cone.cost_to(node.portal, from, node.rate) + jump.length * filter.rate(jump.area);
            let (rate, number) = (filter.rate(mesh.face(face).area), mesh.number(face));
            let bound = cost + remainder(to, (face, rate), aim);
            if rate.is_finite() && bound < self.marks.get(number) {
                let (cone, jump) = (Cone::at(to, cost), nth as u32 + 1);
                self.add(
                    Node { cone, portal: [to; 2], heights: [0.0; 2], face, parent, jump, bound, delay, rate },
                    number,
                );
            }
        }
    }

    #[inline]
    fn add(&mut self, node: Node, number: usize) {
        self.marks.set(number, node.bound);
        self.queue.push(node.bound + node.delay, self.nodes.len());
        self.nodes.push(node);
    }
}

/// The least cost from a point of a face to the aim.
#[inline]
fn remainder(point: Vec2, (face, rate): (FaceId, f32), aim: &Aim) -> f32 {
    let is_last = matches!(aim.goal, Goal::Face(goal) if goal == face);
    point.distance_squared(aim.point).sqrt() * if is_last { rate } else { 1.0 }
}
