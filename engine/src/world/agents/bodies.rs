//! Bodies: the spawned actors that stand for a population's near agents.
//!
//! A body's name derives from its agent's id, so there is never a second. Bodies are saved like any spawned actor, and
//! found again by those names.

use std::collections::BTreeMap;

use glam::{DVec3, Mat3, Vec3Swizzles};

use crate::entity::{Entities, Placement};
use crate::lod::{Agents, Life};
use crate::nav::{Gait, Progress, SizeId};
use crate::pack::{ActorId, CellId};
use crate::persist::{EndReason, Fate, Persistence, StateError};
use crate::stream::Streamer;
use crate::world::walkers::Walkers;

/// The most that one update spawns for a population.
const BIRTHS: usize = 64;
/// A body that is not loaded is moved only once it is this many metres out, since each move rewrites its record.
const SLACK: f64 = 4.0;
/// One that walks finds its own way, and is put where its agent is only once it is this many metres out.
const LEASH: f64 = 48.0;
/// The speed of one whose agent has not been seen to go anywhere, in metres a second.
const STROLL: f64 = 1.3;

#[derive(Debug)]
struct Body {
    name: String,
    actor: ActorId,
    /// Where its agent is, and the way that it goes.
    spot: DVec3,
    heading: DVec3,
    /// Where its agent is bound, and the speed that it last had.
    goal: DVec3,
    speed: f64,
    /// It has a navmesh under it.
    walks: bool,
    /// Where it was last put.
    put: DVec3,
    /// Its entity has been put on the ground at `spot`.
    stands: bool,
    /// The last update found its agent near.
    is_near: bool,
}

impl Body {
    fn new(name: String) -> Self {
        let (actor, nowhere) = (ActorId::named(&name), DVec3::INFINITY);
        Self {
            name,
            actor,
            spot: nowhere,
            heading: DVec3::ZERO,
            goal: nowhere,
            speed: STROLL,
            walks: false,
            put: nowhere,
            stands: false,
            is_near: false,
        }
    }

    /// Where it should be, and whether there is ground there.
    fn target(&self, streamer: &Streamer) -> (Placement, bool) {
        let (ground, DVec3 { x, z, .. }) = (streamer.terrain_height(self.spot), self.heading);
        let basis = Mat3::from_rotation_y(libm::atan2(x, z) as f32);
        (Placement::new(self.spot.with_y(ground.unwrap_or(self.spot.y)), basis), ground.is_some())
    }

    /// Puts it where its agent is, unless it has been put there already: the host may have moved it since.
    fn stand(&mut self, state: &mut Persistence, streamer: &mut Streamer) -> Result<(), StateError> {
        if self.stands || !self.spot.is_finite() || self.is_destroyed(state) {
            return Ok(());
        }
        let entity = state.entities.find(self.actor);
        let walking = entity.filter(|_| self.walks).and_then(|entity| state.entities.placement(entity));
        if walking.is_some_and(|it| it.position.xz().distance(self.spot.xz()) < LEASH) {
            return Ok(());
        }
        let (target, is_grounded) = self.target(streamer);
        if target.position.distance(self.put) > if entity.is_some() { 0.0 } else { SLACK } {
            match entity.and_then(|entity| state.entities.placement_mut(entity)) {
                Some(placement) => *placement = target,
                None => state.place(self.name.as_str().into(), target, streamer)?,
            }
            self.put = target.position;
        }
        self.stands = is_grounded && entity.is_some();
        Ok(())
    }

    /// A spawned actor has a record for as long as it exists.
    fn is_destroyed(&self, state: &Persistence) -> bool {
        !matches!(state.fate(self.actor), Fate::Moved(_))
    }
}

#[derive(Debug)]
pub(super) struct Bodies {
    /// What each name starts with.
    prefix: String,
    /// By agent, in an order that replays.
    all: BTreeMap<ActorId, Body>,
    /// The last update may have left some near agents without one.
    pub is_behind: bool,
}

impl Bodies {
    /// Takes on those of a population that the store has.
    pub(super) fn adopt(population: &str, state: &Persistence) -> Self {
        let mut bodies = Self { prefix: format!("{population}#"), all: BTreeMap::new(), is_behind: false };
        let found =
            state.spawned().filter_map(|name| Some((bodies.agent_named(name)?, Body::new(name.into()))));
        bodies.all = found.collect();
        bodies
    }

    pub(super) fn agents(&self) -> impl Iterator<Item = ActorId> {
        self.all.keys().copied()
    }

    pub(super) fn actor_of(&self, agent: ActorId) -> Option<ActorId> {
        self.all.get(&agent).map(|body| body.actor)
    }

    /// The agent whose body has this name.
    pub(super) fn agent_named(&self, name: &str) -> Option<ActorId> {
        let digits = name.strip_prefix(&self.prefix)?;
        let is_canonical =
            digits.len() == 16 && digits.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        u64::from_str_radix(digits, 16).ok().filter(|_| is_canonical).map(bytemuck::cast)
    }

    /// Retires the agents whose bodies the host has destroyed.
    pub(super) fn mourn<L: Life>(&mut self, agents: &mut Agents<L>, state: &Persistence) {
        for (agent, _) in self.all.extract_if(.., |_, body| body.is_destroyed(state)) {
            // It may have retired already.
            agents.retire(agent).ok();
        }
    }

    /// Gives each near agent a body where it is, and takes those of the rest. Returns the first failure.
    pub(super) fn follow<L: Life>(
        &mut self,
        agents: &Agents<L>,
        state: &mut Persistence,
        streamer: &mut Streamer,
    ) -> Result<(), StateError> {
        let (mut outcome, mut births) = (Ok(()), 0);
        for agent in agents.near() {
            let way = agent.destination.position - agent.position;
            if let Some(body) = self.all.get_mut(&agent.id) {
                body.stands &= body.spot == agent.position;
                (body.spot, body.is_near) = (agent.position, true);
                (body.goal, body.speed) =
                    (agent.destination.position, if agent.speed > 0.0 { agent.speed } else { body.speed });
                body.heading = if way == DVec3::ZERO { body.heading } else { way };
            } else if let Some(prefab) = agents.life().prefab(agent.state)
                && births < BIRTHS
            {
                let name = format!("{}{:016x}", self.prefix, u64::from(agent.id));
                let (spot, goal) = (agent.position, agent.destination.position);
                let body = Body { spot, goal, heading: way, is_near: true, ..Body::new(name) };
                let (target, _) = body.target(streamer);
                let spawned = state.spawn(body.name.as_str().into(), Some(prefab), target, streamer);
                births += usize::from(spawned.is_ok());
                outcome = outcome.and(
                    spawned.map(|_| _ = self.all.insert(agent.id, Body { put: target.position, ..body })),
                );
            }
        }
        self.is_behind = births == BIRTHS;
        for (_, body) in self.all.extract_if(.., |_, body| !std::mem::take(&mut body.is_near)) {
            state.unspawn(body.name.as_str().into(), EndReason::Disembodied, streamer);
        }
        outcome.and(self.stand(state, streamer))
    }

    /// Has each that is in play walk to where its agent is bound.
    pub(super) fn walk(&mut self, walkers: &mut Walkers, entities: &Entities) {
        for body in self.all.values_mut() {
            let goal = Some(body.goal).filter(|goal| goal.is_finite());
            let send = |entity| walkers.send(entity, (SizeId(0), Gait::new(body.speed)), goal, entities).ok();
            let walker = entities.find(body.actor).and_then(send).and(walkers.get(body.actor));
            body.walks =
                walker.is_some_and(|it| it.is_on_mesh() || matches!(it.progress(), Progress::OnLink(_)));
        }
    }

    /// Puts on the ground those that a cell may be about to show, or to show the ground for.
    pub(super) fn stand_for(&mut self, cell: CellId, state: &mut Persistence, streamer: &mut Streamer) {
        // The next update reports any failure.
        if let Some(agent) = state.rover_in(cell).map(|name| self.agent_named(name)) {
            if let Some(body) = agent.and_then(|agent| self.all.get_mut(&agent)) {
                body.stand(state, streamer).ok();
            }
        } else {
            self.stand(state, streamer).ok();
        }
    }

    /// Puts each on the ground, as far as that has loaded.
    fn stand(&mut self, state: &mut Persistence, streamer: &mut Streamer) -> Result<(), StateError> {
        self.all.values_mut().map(|body| body.stand(state, streamer)).fold(Ok(()), Result::and)
    }
}
