//! A population of any [`Life`], behind one trait.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::sync::Arc;

use cellstream_jobs::Scheduler;
use glam::DVec3;

use super::bodies::Bodies;
use crate::lod::{AgentError, Agents, Census, GameTime, Life};
use crate::nav::Roads;
use crate::persist::{Persistence, Section, StateError};
use crate::procgen::Landmark;
use crate::stream::Streamer;

pub(super) trait Crowd: Any + Debug + Send + Sync {
    fn update(&mut self, jobs: &Scheduler, viewers: &[DVec3], now: GameTime) -> Result<(), AgentError>;

    fn set_roads(&mut self, roads: Option<Roads>);

    /// Has the agents whose bodies were in a save start out near.
    fn resume(&mut self, bodies: &Bodies);

    fn mourn(&mut self, bodies: &mut Bodies, state: &Persistence);

    fn embody(
        &self,
        bodies: &mut Bodies,
        state: &mut Persistence,
        streamer: &mut Streamer,
    ) -> Result<(), StateError>;

    fn recruit(&mut self, landmark: &Landmark) -> Result<(), AgentError>;

    fn census(&self) -> Arc<dyn Section>;

    /// The same population as a save has it. One that the save lacks has no agents.
    fn reborn(
        &self,
        saved: Option<&Arc<dyn Section>>,
        seed: u64,
        now: GameTime,
    ) -> Result<Box<dyn Crowd>, AgentError>;
}

/// Gives the first state of the agent that a landmark is, if it is one.
type Recruiter<S> = Arc<dyn Fn(&Landmark) -> Option<S> + Send + Sync>;

pub(super) struct Typed<L: Life> {
    pub agents: Agents<L>,
    pub recruiter: Option<Recruiter<L::State>>,
}

impl<L: Life> Crowd for Typed<L> {
    fn update(&mut self, jobs: &Scheduler, viewers: &[DVec3], now: GameTime) -> Result<(), AgentError> {
        // Agents that an edited save has put ahead of the clock wait for it.
        self.agents.update(jobs, viewers, now.max(self.agents.now()))?;
        self.agents.take_fault().map_or(Ok(()), Err)
    }

    fn set_roads(&mut self, roads: Option<Roads>) {
        self.agents.set_roads(roads);
    }

    fn resume(&mut self, bodies: &Bodies) {
        bodies.agents().for_each(|agent| self.agents.assume_near(agent));
    }

    fn mourn(&mut self, bodies: &mut Bodies, state: &Persistence) {
        bodies.mourn(&mut self.agents, state);
    }

    fn embody(
        &self,
        bodies: &mut Bodies,
        state: &mut Persistence,
        streamer: &mut Streamer,
    ) -> Result<(), StateError> {
        bodies.follow(&self.agents, state, streamer)
    }

    fn recruit(&mut self, landmark: &Landmark) -> Result<(), AgentError> {
        let recruiter = self.recruiter.as_ref().filter(|_| self.agents.get(landmark.id).is_none());
        let state = recruiter.and_then(|recruiter| recruiter(landmark));
        state.map_or(Ok(()), |state| self.agents.add(landmark.id, landmark.position, state).map(drop))
    }

    fn census(&self) -> Arc<dyn Section> {
        Arc::new(self.agents.census())
    }

    fn reborn(
        &self,
        saved: Option<&Arc<dyn Section>>,
        seed: u64,
        now: GameTime,
    ) -> Result<Box<dyn Crowd>, AgentError> {
        let agents = match saved {
            Some(section) => self.agents.restore(&section.bytes())?,
            None => self.agents.emptied(seed, now.min(GameTime::LATEST)),
        };
        Ok(Box::new(Self { agents, recruiter: self.recruiter.clone() }))
    }
}

impl<L: Life> Debug for Typed<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.agents.fmt(f)
    }
}

impl<L: Life> Section for Census<L> {
    fn bytes(&self) -> Cow<'_, [u8]> {
        self.encode().into()
    }
}
