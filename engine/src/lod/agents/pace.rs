//! A test for a game's model: whether its pace depends on its tier.

use std::fmt;
use std::sync::Arc;

use cellstream_jobs::Scheduler;
use derive_setters::Setters;
use glam::DVec3;

use super::{AgentError, AgentRules, Agents, Budget, GameTime, Life};

/// Lives the same days several times over, and compares each with a run in which every agent is near.
///
/// The others have every agent advance by the hour, by the day and by the week, and then the player stand at each
/// of the given places.
///
/// ```
/// use cellstream::lod::farming::{Farmer, Farming};
/// use cellstream::lod::{Agents, PaceCheck, Place};
/// use cellstream::{ActorId, glam::DVec3, jobs::Scheduler};
///
/// let populate = |farmers: &mut Agents<Farming>| {
///     let market = Place::public(ActorId::named("market"), [900.0, 0.0, 0.0]);
///     farmers.add(ActorId::named("ada"), DVec3::ZERO, Farmer::new(DVec3::ZERO, market)).map(drop)
/// };
/// let check = PaceCheck::default().days(10).stands(vec![DVec3::ZERO]);
/// let drifts = check.run(&Scheduler::builder().build()?, Farming, populate, Farmer::quantities)?;
/// assert!(drifts[0].share < 0.02, "{}", drifts[0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct PaceCheck {
    /// How long each run is. The default is 100.
    pub days: u32,
    /// The game time between updates. The default is a minute; a model that rounds needs the game's own.
    pub frame: GameTime,
    /// The seed of every run.
    pub seed: u64,
    /// Where the player stands, in one run each.
    pub stands: Vec<DVec3>,
    /// The distances of those runs. No run has a budget.
    pub rules: AgentRules,
}

impl Default for PaceCheck {
    fn default() -> Self {
        Self { days: 100, frame: GameTime::MINUTE, seed: 0, stands: Vec::new(), rules: AgentRules::default() }
    }
}

/// How far one quantity ends, in one run, from where it does when every agent is near.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// The quantity's name.
    pub quantity: &'static str,
    /// Which run it is, in words.
    pub run: String,
    /// The sum of each agent's difference, over the sum of their values when near, so that errors do not cancel.
    /// It is infinite if a value is not a number.
    pub share: f64,
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is out by {:.2}% {}", self.quantity, self.share * 100.0, self.run)
    }
}

impl PaceCheck {
    /// Gives the drift of every quantity in every run, the greatest first.
    ///
    /// `populate` must add the same agents each time. `measure` names and reads an agent's quantities.
    pub fn run<L: Life, const N: usize>(
        &self,
        jobs: &Scheduler,
        life: L,
        populate: impl Fn(&mut Agents<L>) -> Result<(), AgentError>,
        measure: impl Fn(&L::State) -> [(&'static str, f64); N],
    ) -> Result<Vec<Drift>, AgentError> {
        let (life, end) = (Arc::new(life), GameTime::DAY * self.days.into());
        if self.frame == GameTime::ZERO || end > GameTime::LATEST {
            return Err(AgentError::Clock {
                from: GameTime::ZERO,
                to: if end > GameTime::LATEST { end } else { self.frame },
            });
        }
        let live = |rules: AgentRules, viewers: &[DVec3]| {
            let mut agents =
                Agents::sharing(life.clone(), AgentRules { budget: Budget::UNLIMITED, ..rules }, self.seed)?;
            populate(&mut agents)?;
            while agents.now() < end {
                agents.update(jobs, viewers, end.min(agents.now() + self.frame))?;
            }
            agents.catch_up(jobs);
            agents
                .take_fault()
                .map_or_else(|| Ok(Vec::from_iter(agents.iter().map(|it| measure(it.state)))), Err)
        };
        // With no viewer, an agent is within only the ranges that are infinite.
        let alike = |finite: usize| {
            let [near, hourly, daily] = [0, 1, 2].map(|nth| if nth < finite { 0.0 } else { f64::INFINITY });
            live(AgentRules { near, hourly, daily, ..self.rules }, &[])
        };
        let (expected, mut drifts) = (alike(0)?, Vec::new());
        let uniform =
            (1..).zip(["hour", "day", "week"]).map(|(nth, name)| (format!("by the {name}"), alike(nth)));
        let mixed =
            self.stands.iter().map(|&at| (format!("with the player at {at}"), live(self.rules, &[at])));
        for (run, found) in uniform.chain(mixed) {
            let found = found?;
            for (nth, &(quantity, _)) in expected.first().into_iter().flatten().enumerate() {
                let share = share(expected.iter().zip(&found).map(|(a, b)| (a[nth].1, b[nth].1)));
                drifts.push(Drift { quantity, run: run.clone(), share });
            }
        }
        drifts.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(drifts)
    }
}

fn share(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let add = |(error, size): (f64, f64), (expected, found): (f64, f64)| {
        (error + (found - expected).abs(), size + expected.abs())
    };
    match pairs.fold((0.0, 0.0), add) {
        (0.0, _) => 0.0,
        (error, size) if (error / size).is_nan() => f64::INFINITY,
        (error, size) => error / size,
    }
}
