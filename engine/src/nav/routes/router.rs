//! A* over gates and links.

use foldhash::HashMap;
use glam::{DVec2, Vec2, Vec3Swizzles};

use super::{Chart, Charts, Stop};
use crate::nav::PatchKey;
use crate::nav::convex::nearest_along;
use crate::nav::queue::Queue;
use crate::nav::scale::opposite;

/// How much the estimate of what is left is overstated. Gates lie off the best line by about this much anyway.
const HASTE: f32 = 1.05;
/// How much longer than a straight line a route over open ground can be, for going by way of gates.
const WANDER: f64 = 1.05;
const START: u32 = 0;
const GOAL: u32 = 1;

/// The start, the goal, or one of a patch's gates and then of its jumps.
#[derive(Clone, Copy, Debug)]
struct Node {
    cost: f32,
    parent: u32,
    patch: PatchKey,
    nth: u32,
    is_closed: bool,
}

#[derive(Debug, Default)]
pub(in crate::nav) struct Router {
    nodes: Vec<Node>,
    /// The first node of each patch that has been reached.
    firsts: HashMap<PatchKey, u32>,
    queue: Queue,
    stops: Vec<Stop>,
}

/// One search.
struct Trip<'a> {
    router: &'a mut Router,
    charts: &'a Charts<'a>,
    goal: Stop,
}

impl Router {
    /// Returns whether the charts have a route.
    pub(in crate::nav) fn find(&mut self, charts: &Charts<'_>, [start, goal]: [Stop; 2]) -> bool {
        self.firsts.clear();
        self.queue.clear();
        self.nodes.clear();
        self.nodes.extend([start, goal].map(|stop| Node::at(stop.patch, 0)));
        let mut trip = Trip { router: self, charts, goal };
        trip.land(start, START, 0.0);
        while let Some(at) = trip.router.queue.pop() {
            if at == GOAL as usize {
                self.trace_back(charts, [start, goal]);
                return true;
            }
            trip.leave(at as u32);
        }
        false
    }

    /// Those of the route that was last found: its start, where it bends in and leaves each patch, the ends of its links, and its goal.
    pub(in crate::nav) fn stops(&self) -> &[Stop] {
        &self.stops
    }

    /// Lists those of the first `count` stops at which the route turns by more than `slack` cells, and the last of
    /// them unless that is an end of the route.
    pub(in crate::nav) fn turns(&self, count: usize, slack: f64, turns: &mut Vec<Stop>) {
        fn between(stops: &[Stop], slack: f64, turns: &mut Vec<Stop>) {
            let [first, inner @ .., last] = stops else { return };
            let aside = |stop: &Stop| {
                nearest_along([first.point.xz(), last.point.xz()], stop.point.xz())
                    .distance_squared(stop.point.xz())
            };
            let farthest = (1..).zip(inner.iter().map(aside)).max_by(|one, other| one.1.total_cmp(&other.1));
            let length = |stops: &[Stop]| {
                stops
                    .windows(2)
                    .map(|it| it[0].point.xz().distance_squared(it[1].point.xz()).sqrt())
                    .sum::<f64>()
            };
            let is_real = || {
                inner.iter().any(|stop| !stop.is_gate) || length(stops) > WANDER * length(&[*first, *last])
            };
            if let Some((at, _)) = farthest.filter(|&(_, aside)| aside > slack * slack && is_real()) {
                between(&stops[..=at], slack, turns);
                turns.push(stops[at]);
                between(&stops[at..], slack, turns);
            }
        }
        turns.clear();
        let stops = &self.stops[..self.stops.len().min(count)];
        between(stops, slack, turns);
        turns.extend(stops.last().filter(|_| (2..self.stops.len()).contains(&count)));
    }

    fn trace_back(&mut self, charts: &Charts<'_>, [start, goal]: [Stop; 2]) {
        self.stops.clear();
        self.stops.push(goal);
        let (mut at, mut after) = (self.nodes[GOAL as usize].parent, goal.patch);
        while at != START {
            let Node { patch, nth, parent, .. } = self.nodes[at as usize];
            let chart = charts.get(patch).expect("a node is of a chart");
            match chart.summary.gates.get(nth as usize) {
                Some(gate) if patch != after => {
                    let point =
                        (charts.scale.origin(patch) + gate.point.as_dvec2()).extend(gate.height.into()).xzy();
                    self.stops.push(Stop { patch, island: gate.island, point, face: None, is_gate: true });
                    let entry =
                        Some(self.nodes[parent as usize]).filter(|it| parent != START && it.patch == patch);
                    let entry = entry
                        .and_then(|it| chart.summary.gates.get(it.nth as usize))
                        .filter(|it| it.island == gate.island);
                    let within = nth as usize - chart.summary.gates_of(gate.island).start;
                    self.stops.extend(entry.and_then(|entry| {
                        let bend = charts.scale.origin(patch)
                            + chart.summary.passages[entry.row as usize + within].bend()?;
                        let point = bend.extend(entry.height.midpoint(gate.height).into()).xzy();
                        Some(Stop { patch, island: gate.island, point, face: None, is_gate: false })
                    }));
                }
                Some(_) => {}
                None => {
                    let (mesh, jumps) = charts.mesh.zip(chart.jumps).expect("only a mesh has jumps");
                    let jump = &jumps[nth as usize - chart.summary.gates.len()];
                    self.stops.extend([jump.to, jump.from].map(|end| Stop::on(mesh, end)));
                }
            }
            (at, after) = (parent, patch);
        }
        self.stops.push(start);
        self.stops.reverse();
    }

    /// The first node of a patch.
    #[inline]
    fn first(&mut self, patch: PatchKey, chart: &Chart<'_>) -> u32 {
        *self.firsts.entry(patch).or_insert_with(|| {
            let (first, count) =
                (self.nodes.len(), chart.summary.gates.len() + chart.jumps.map_or(0, <[_]>::len));
            self.nodes.extend((0..count as u32).map(|nth| Node::at(patch, nth)));
            first as u32
        })
    }

    /// Returns whether that is the cheapest way to the node so far.
    #[inline]
    fn improve(&mut self, at: u32, parent: u32, cost: f32) -> bool {
        let node = &mut self.nodes[at as usize];
        let is_better = cost < node.cost && !node.is_closed;
        if is_better {
            (node.cost, node.parent) = (cost, parent);
        }
        is_better
    }
}

impl Node {
    fn at(patch: PatchKey, nth: u32) -> Self {
        Self { cost: f32::INFINITY, parent: START, patch, nth, is_closed: false }
    }
}

#[inline]
fn distance(from: Vec2, to: Vec2) -> f32 {
    from.distance_squared(to).sqrt()
}

impl Trip<'_> {
    /// Goes through a gate into the patches beyond it, or takes a jump.
    fn leave(&mut self, at: u32) {
        let node = &mut self.router.nodes[at as usize];
        if std::mem::replace(&mut node.is_closed, true) {
            return;
        }
        let Node { cost, patch, nth, .. } = *node;
        let chart = self.charts.get(patch).expect("a node is of a chart");
        let Some(gate) = chart.summary.gates.get(nth as usize) else {
            let (mesh, jumps) = self.charts.mesh.zip(chart.jumps).expect("only a mesh has jumps");
            let jump = &jumps[nth as usize - chart.summary.gates.len()];
            return self.land(
                Stop::on(mesh, jump.to),
                at,
                cost + jump.length * mesh.terms.filter.rate(jump.area),
            );
        };
        let beyond = patch.beside(gate.side as usize);
        let Some(next) = self.charts.get(beyond) else { return };
        let (first, facing) =
            (self.router.first(beyond, &next), next.summary.seams_on(opposite(gate.side as usize) as u32));
        for seam in chart.summary.seams_on(gate.side).iter().filter(|seam| seam.owner == nth) {
            for other in facing.iter().filter(|other| seam.meets(other, self.charts.headroom).is_some()) {
                let (entry, axis) = (&next.summary.gates[other.owner as usize], gate.side as usize % 2);
                let cost = cost + (entry.point[axis] - gate.point[axis]).abs();
                if self.router.improve(first + other.owner, at, cost) {
                    let passages = &next.summary.passages[entry.row as usize..];
                    self.spread(
                        (beyond, &next),
                        (entry.island, entry.point),
                        (first + other.owner, cost),
                        |nth, _| passages[nth].cost,
                    );
                }
            }
        }
    }

    fn land(&mut self, stop: Stop, parent: u32, cost: f32) {
        let Some(chart) = self.charts.get(stop.patch) else { return };
        let point = self.local(stop.patch, stop.point.xz());
        self.spread((stop.patch, &chart), (stop.island, point), (parent, cost), |_, gate| {
            chart.summary.cost_from((stop.face, point), gate)
        });
    }

    /// Offers all that can be reached from a point of an island. `to_gate` gets a gate's position among
    /// those of the island and of the patch. Jumps are taken to be in a straight line.
    #[inline]
    fn spread(
        &mut self,
        (patch, chart): (PatchKey, &Chart<'_>),
        (island, point): (u32, Vec2),
        (parent, cost): (u32, f32),
        to_gate: impl Fn(usize, usize) -> f32,
    ) {
        let (goal, first) = (self.local(patch, self.goal.point.xz()), self.router.first(patch, chart));
        let mut offer = |at: u32, cost: f32, point: Vec2| {
            if self.router.improve(at, parent, cost) {
                self.router.queue.push(cost + distance(point, goal) * HASTE, at as usize);
            }
        };
        for (nth, at) in chart.summary.gates_of(island).enumerate() {
            let gate = chart.summary.gates[at].point;
            offer(first + at as u32, cost + to_gate(nth, at), gate);
        }
        if let Some((mesh, jumps)) = self.charts.mesh.zip(chart.jumps) {
            for (at, jump) in (first + chart.summary.gates.len() as u32..).zip(jumps) {
                if mesh.face(jump.from.face).island == island {
                    offer(at, cost + distance(point, jump.from.point.as_vec2()), jump.from.point.as_vec2());
                }
            }
        }
        if (patch, island) == (self.goal.patch, self.goal.island) {
            let gate =
                parent.checked_sub(first).map(|it| it as usize).filter(|&it| it < chart.summary.gates.len());
            let rest = gate
                .map_or(distance(point, goal), |gate| chart.summary.cost_from((self.goal.face, goal), gate));
            offer(GOAL, cost + rest, goal);
        }
    }

    #[inline]
    fn local(&self, patch: PatchKey, point: DVec2) -> Vec2 {
        (point - self.charts.scale.origin(patch)).as_vec2()
    }
}
