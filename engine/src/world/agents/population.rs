//! The populations of a world, and their part in its frames and saves.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellstream_jobs::Scheduler;
use glam::DVec3;

use super::bodies::Bodies;
use super::crowd::Crowd;
use crate::lod::{AgentError, GameTime};
use crate::persist::{Ownerless, Persistence, Save, Section, StateError};
use crate::procgen::Landmark;
use crate::stream::Streamer;

/// What is wrong with a population.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum PopulationError {
    #[error("there is a population `{name}` already; choose another name")]
    NameTaken { name: String },
    #[error("the population `{name}`: {cause}")]
    Agents { name: String, cause: AgentError },
    #[error("an agent of the population `{name}` cannot appear: {cause}")]
    Body { name: String, cause: StateError },
}

#[derive(Debug)]
pub(super) struct Population {
    name: String,
    pub crowd: Box<dyn Crowd>,
    pub bodies: Bodies,
    /// It has yet to be shown the landmarks that the host already knows of.
    pub is_recruiting: bool,
    /// What the host has yet to be told.
    fault: Option<PopulationError>,
    /// Whether the last update failed in its agents' lives, and in their bodies.
    are_failing: [bool; 2],
}

impl Population {
    fn new(name: String, mut crowd: Box<dyn Crowd>, state: &Persistence) -> Self {
        let bodies = Bodies::adopt(&name, state);
        crowd.resume(&bodies);
        Self { name, crowd, bodies, is_recruiting: true, fault: None, are_failing: [false; 2] }
    }

    fn recruit(&mut self, landmark: &Landmark) {
        if let Err(cause) = self.crowd.recruit(landmark) {
            self.fault.get_or_insert(PopulationError::Agents { name: self.name.clone(), cause });
        }
    }
}

fn section_of(population: &str) -> String {
    format!("agents/{population}")
}

#[derive(Debug, Default)]
pub(in crate::world) struct Populations {
    pub(super) all: Vec<Population>,
    /// The sections of the last save that no population has taken.
    unclaimed: BTreeMap<String, Arc<dyn Section>>,
}

/// The populations as a save has them, read and not yet in use.
pub(in crate::world) struct Reborn(Vec<Box<dyn Crowd>>, BTreeMap<String, Arc<dyn Section>>);

impl Populations {
    /// Adds one that has what the last save had for it, or else no agents.
    pub(super) fn add(
        &mut self,
        name: String,
        empty: &dyn Crowd,
        (seed, now): (u64, GameTime),
        state: &Persistence,
    ) -> Result<usize, PopulationError> {
        if self.all.iter().any(|population| population.name == name) {
            return Err(PopulationError::NameTaken { name });
        }
        let crowd = empty.reborn(self.unclaimed.get(&section_of(&name)), seed, now);
        let crowd = crowd.map_err(|cause| PopulationError::Agents { name: name.clone(), cause })?;
        self.unclaimed.remove(&section_of(&name));
        self.all.push(Population::new(name, crowd, state));
        Ok(self.all.len() - 1)
    }

    pub(in crate::world) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Comes before the commit. Of failures in one update after another, only the first is told.
    pub(super) fn update(
        &mut self,
        (jobs, viewers, now): (&Scheduler, &[DVec3], GameTime),
        state: &mut Persistence,
        streamer: &mut Streamer,
    ) {
        for Population { name, crowd, bodies, fault, are_failing, .. } in &mut self.all {
            crowd.mourn(bodies, state);
            let lived = crowd.update(jobs, viewers, now);
            let embodied = crowd.embody(bodies, state, streamer);
            let failures = [
                lived.err().map(|cause| PopulationError::Agents { name: name.clone(), cause }),
                embodied.err().map(|cause| PopulationError::Body { name: name.clone(), cause }),
            ];
            for (failure, is_failing) in failures.into_iter().zip(&mut *are_failing) {
                if fault.is_none() && !std::mem::replace(is_failing, failure.is_some()) {
                    *fault = failure;
                }
            }
        }
    }

    /// Shows every population some landmarks.
    pub(super) fn recruit(&mut self, landmarks: &[Landmark]) {
        for population in &mut self.all {
            landmarks.iter().for_each(|landmark| population.recruit(landmark));
        }
    }

    /// Shows those that are new every landmark, and then gives a failure. Comes when no survey has news.
    pub(in crate::world) fn next_fault<'a, I: Iterator<Item = &'a Landmark>>(
        &mut self,
        landmarks: impl Fn() -> I,
    ) -> Option<PopulationError> {
        self.all.iter_mut().find_map(|population| {
            if std::mem::take(&mut population.is_recruiting) {
                landmarks().for_each(|landmark| population.recruit(landmark));
            }
            population.fault.take()
        })
    }

    pub(in crate::world) fn is_settled(&self) -> bool {
        self.all.iter().all(|it| !it.is_recruiting && !it.bodies.is_behind && it.fault.is_none())
    }
}

/// Saves.
impl Populations {
    pub(in crate::world) fn snapshot(&mut self, state: &Persistence) -> BTreeMap<String, Arc<dyn Section>> {
        let mut sections = self.unclaimed.clone();
        for Population { name, crowd, bodies, .. } in &mut self.all {
            crowd.mourn(bodies, state);
            sections.insert(section_of(name), crowd.census());
        }
        sections
    }

    /// The part of a load that can fail. It changes nothing.
    pub(in crate::world) fn read(&self, save: &Save) -> Result<Reborn, PopulationError> {
        let mut sections = save.sections.clone();
        let crowds = self.all.iter().map(|Population { name, crowd, .. }| {
            let reborn =
                crowd.reborn(sections.remove(&section_of(name)).as_ref(), save.seed, save.clock.into());
            reborn.map_err(|cause| PopulationError::Agents { name: name.clone(), cause })
        });
        Ok(Reborn(crowds.collect::<Result<_, _>>()?, sections))
    }

    /// Comes after the save's actors have been loaded.
    pub(in crate::world) fn load(&mut self, Reborn(crowds, unclaimed): Reborn, state: &Persistence) {
        for (population, crowd) in self.all.iter_mut().zip(crowds) {
            *population = Population::new(std::mem::take(&mut population.name), crowd, state);
        }
        self.unclaimed = unclaimed;
    }

    pub(in crate::world) fn ownerless(&self) -> impl Iterator<Item = Ownerless> {
        self.unclaimed.keys().map(|name| Ownerless::Section { name: name.clone() })
    }
}
