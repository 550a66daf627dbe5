//! Populations of agents in a [`World`]: on its clock, in its saves, and among its actors when near.

mod bodies;
mod crowd;
mod population;

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crowd::Typed;
pub use population::PopulationError;
pub(super) use population::Populations;

use super::{Event, World};
use crate::entity::Entity;
use crate::lod::{AgentRules, Agents, Life};
use crate::nav::{Mesh, SizeId};
use crate::pack::ActorId;
use crate::procgen::Landmark;

const FOREIGN: &str = "the population was added to another world";

/// Names a population of one world, whose agents live as `L` says. The methods that take one panic if it is another
/// world's, and does not suit this one.
pub struct PopulationId<L>(usize, PhantomData<fn() -> L>);

impl<L> Clone for PopulationId<L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for PopulationId<L> {}

impl<L> fmt::Debug for PopulationId<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PopulationId").field(&self.0).finish()
    }
}

/// Agents. [`lod`](crate::lod) is about their lives.
impl World {
    /// Adds a population, which each [update](Self::update) advances to the [clock](Self::clock). Saves keep it under
    /// `name`, and it starts with what the last loaded save had there.
    ///
    /// While an agent is near a [viewer](Self::set_viewers) it has a *body*: its [prefab](Life::prefab), spawned on the
    /// ground where the agent is. Destroying the body retires the agent. Where there is a navmesh, the body walks on that
    /// of the first size; and once the world has [roads](Self::request_roads), trips follow them.
    ///
    /// ```
    /// # fn game(world: &mut cellstream::World) -> Result<(), Box<dyn std::error::Error>> {
    /// use cellstream::ActorId;
    /// use cellstream::lod::farming::{Farmer, Farming};
    /// use cellstream::lod::{AgentRules, Place};
    ///
    /// let farmers = world.add_population("farmers", Farming, AgentRules::default())?;
    /// let (farm, market) = ([900.0, 0.0, 0.0], Place::public(ActorId::named("market"), [0.0; 3]));
    /// world.agents_mut(farmers).add(ActorId::named("ada"), farm, Farmer::new(farm, market))?;
    /// # Ok(()) }
    /// ```
    pub fn add_population<L: Life>(
        &mut self,
        name: impl Into<String>,
        life: L,
        rules: AgentRules,
    ) -> Result<PopulationId<L>, PopulationError> {
        let (name, start) = (name.into(), (self.seed(), self.clock().into()));
        let agents = Agents::new(life, rules, 0)
            .map_err(|cause| PopulationError::Agents { name: name.clone(), cause })?;
        let index = self.populations.add(name, &Typed { agents, recruiter: None }, start, &self.state)?;
        Ok(PopulationId(index, PhantomData))
    }

    /// A population's agents.
    pub fn agents<L: Life>(&self, id: PopulationId<L>) -> &Agents<L> {
        let crowd: &dyn Any = &*self.populations.all.get(id.0).expect(FOREIGN).crowd;
        &crowd.downcast_ref::<Typed<L>>().expect(FOREIGN).agents
    }

    /// The same, to add to and to direct. Updating them is the world's job.
    pub fn agents_mut<L: Life>(&mut self, id: PopulationId<L>) -> &mut Agents<L> {
        &mut self.typed(id).agents
    }

    /// Has [landmarks](Self::landmarks) become agents, with the same ids, long before their tiles are built.
    /// A landmark's own actor stays where it was generated, as the agent's home.
    ///
    /// `rule` gives a landmark's first state, or `None` if it is not one of this population. As events are taken, it is
    /// shown the landmarks of each survey, and all of them now and after a load, but never one that is an agent already.
    pub fn recruit<L: Life>(
        &mut self,
        id: PopulationId<L>,
        rule: impl Fn(&Landmark) -> Option<L::State> + Send + Sync + 'static,
    ) {
        self.typed(id).recruiter = Some(Arc::new(rule));
        self.populations.all[id.0].is_recruiting = true;
    }

    /// An agent's body, once that has arrived.
    pub fn body_of<L>(&self, id: PopulationId<L>, agent: ActorId) -> Option<Entity> {
        self.entities().find(self.populations.all.get(id.0).expect(FOREIGN).bodies.actor_of(agent)?)
    }

    /// The agent of a population whose body an entity is, from its arrival until it has left.
    pub fn agent_of<L>(&self, id: PopulationId<L>, entity: Entity) -> Option<ActorId> {
        self.populations.all.get(id.0).expect(FOREIGN).bodies.agent_named(self.actor(entity)?.name())
    }

    fn typed<L: Life>(&mut self, id: PopulationId<L>) -> &mut Typed<L> {
        let crowd: &mut dyn Any = &mut *self.populations.all.get_mut(id.0).expect(FOREIGN).crowd;
        crowd.downcast_mut().expect(FOREIGN)
    }

    pub(super) fn update_agents(&mut self) {
        if !self.populations.is_empty() {
            let roads = self.navmesh(SizeId(0)).ok().and_then(Mesh::roads).cloned();
            self.populations.all.iter_mut().for_each(|population| population.crowd.set_roads(roads.clone()));
            let frame = (&self.jobs, self.viewers.locate(&self.streamer), self.kept.clock.into());
            self.populations.update(frame, &mut self.state, &mut self.streamer);
            if let Some(navigation) = &mut self.navigation {
                self.populations
                    .all
                    .iter_mut()
                    .for_each(|it| it.bodies.walk(&mut navigation.walkers, &self.state.entities));
            }
        }
    }

    pub(super) fn agents_hear(&mut self, event: &Event) {
        match *event {
            Event::Surveyed(tract) => self.populations.recruit(self.generation.landmarks_in(tract)),
            Event::Swap(swap) => {
                for population in &mut self.populations.all {
                    for nth in 0..self.streamer.cells_of(swap).0.len() {
                        let cell = self.streamer.cells_of(swap).0[nth];
                        population.bodies.stand_for(cell, &mut self.state, &mut self.streamer);
                    }
                }
            }
            _ => {}
        }
    }
}
