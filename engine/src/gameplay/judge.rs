//! Decides conditions.

use std::fmt;
use std::time::Duration;

use foldhash::HashMap;
use glam::DVec3;

use super::schedules::Schedules;
use crate::entity::Entities;
use crate::pack::gameplay::{Condition, Test, WeekTime};
use crate::persist::Facts;

/// What one of the game's own conditions is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Occasion<'a> {
    /// The id of the spawner or of the marker's actor, or the name of the smart object's definition.
    pub subject: &'a str,
    /// Where that is, unless it is a definition.
    pub position: Option<DVec3>,
    /// The world's clock.
    pub clock: Duration,
    /// Its facts.
    pub facts: &'a Facts,
    /// Its loaded actors.
    pub entities: &'a Entities,
}

pub(super) struct Supplied(pub Box<dyn Fn(Occasion<'_>) -> bool + Send + Sync>);

impl fmt::Debug for Supplied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Supplied")
    }
}

/// What conditions ask after, beside facts and the clock.
#[derive(Debug, Default)]
pub(super) struct Story {
    pub schedules: Schedules,
    pub conditions: HashMap<String, Supplied>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Judge<'a> {
    pub story: &'a Story,
    pub facts: &'a Facts,
    pub entities: &'a Entities,
    pub clock: Duration,
}

impl Judge<'_> {
    pub(super) fn allows(self, when: Option<&Condition>, subject: &str, position: Option<DVec3>) -> bool {
        let Self { story, facts, entities, clock } = self;
        let occasion = Occasion { subject, position, clock, facts, entities };
        let mut answer = |test: &Test| {
            Some(match test {
                Test::Schedule(name) => story.schedules.is_in_force(name),
                Test::Fact(name, comparison) => comparison.holds(facts.get(name)),
                Test::Time(times) => times.contains(self.time()),
                Test::Game(name) => story.conditions.get(name).is_some_and(|supplied| supplied.0(occasion)),
            })
        };
        when.is_none_or(|when| when.decide(&mut answer) == Some(true))
    }

    /// The calendar's day, at the time of day that the player sees.
    fn time(self) -> WeekTime {
        let now = WeekTime::of(self.clock);
        // The hours were worked out from minutes, and may be a hair short of those.
        let minutes = |hours: f64| (hours * 60.0 + 1e-6).min(1439.0) as u16;
        self.story.schedules.forced_time().map_or(now, |hours| WeekTime::new(now.day(), minutes(hours)))
    }
}
