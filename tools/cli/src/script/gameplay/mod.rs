//! The steps for schedules, the calendar, characters, markers and smart objects.

mod claims;
mod listings;

use std::time::Duration;

use cellstream::World;
use cellstream::gameplay::{Policy, Query, SpaceId, WeekTime, Weekday};
use cellstream::glam::DVec3;
use cellstream::pack::Bounds;
pub(crate) use claims::Request;
use listings::{Characters, Markers, Objects, Schedules};

use super::state::Named;
use crate::console::Format;
use crate::error::Result;

/// The words for policies.
pub(super) const POLICIES: &[(&str, Policy)] = &[
    ("standard", Policy::Standard),
    ("additive", Policy::Additive),
    ("solo", Policy::Solo),
    ("temporary", Policy::Temporary),
];

#[derive(Debug)]
pub(crate) enum Cue {
    Schedule(String, Policy),
    EndSchedule(String),
    Advance(Duration),
    /// To the next time that it is this minute of this day, or of any.
    Until(Option<Weekday>, u16),
    Condition(String, bool),
    Detach(Named),
    Attach(Named),
    Respawn(Named),
    Claim(Named, Request),
    /// With the agent, and the object whose slots it has.
    Use(Named, Named),
    Unclaim(Named, Named),
    Schedules,
    Characters,
    Markers(Search),
    Slots(Search),
}

/// A [`Query`] that owns its tags.
#[derive(Debug)]
pub(crate) struct Search {
    /// Where the viewer is.
    pub at: Option<DVec3>,
    pub range: Option<f64>,
    pub region: Option<Bounds>,
    pub space: Option<SpaceId>,
    pub tags: Vec<String>,
}

impl Search {
    fn ask<R>(&self, search: impl FnOnce(Query<'_>) -> R) -> R {
        let query = match (self.at.zip(self.range), self.region) {
            (Some((at, range)), _) => Query::within(at, range),
            (_, Some(region)) => Query::inside(region),
            _ => Query::all(),
        };
        let space = self.space.or(self.at.map(|_| SpaceId(0)));
        search(
            space
                .map_or(query, |space| query.space(space))
                .tags(&Vec::from_iter(self.tags.iter().map(String::as_str))),
        )
    }
}

impl Cue {
    pub(super) fn play(self, world: &mut World, format: Format) -> Result {
        match self {
            Self::Schedule(name, policy) => world.schedule(&name, policy)?,
            Self::EndSchedule(name) => _ = world.end_schedule(&name)?,
            Self::Advance(by) => world.advance_clock(by),
            Self::Until(day, minutes) => {
                let days = Weekday::ALL.into_iter().filter(|&each| day.is_none_or(|day| day == each));
                let waits = days.map(|day| WeekTime::new(day, minutes).after(world.clock()));
                world.advance_clock(waits.min().unwrap_or_default());
            }
            Self::Condition(name, holds) => world.supply_condition(&name, move |_| holds)?,
            Self::Detach(actor) => world.detach(actor.borrowed())?,
            Self::Attach(actor) => world.attach(actor.borrowed())?,
            Self::Respawn(actor) => _ = world.respawn(actor.borrowed())?,
            Self::Claim(agent, request) => format.print(&request.claim(&agent, world)?)?,
            Self::Use(agent, object) => claims::start_using(&agent, &object, world)?,
            Self::Unclaim(agent, object) => claims::release(&agent, &object, world),
            Self::Schedules => format.print(&Schedules::of(world))?,
            Self::Characters => format.print(&Characters::of(world))?,
            Self::Markers(search) => format.print(&Markers::of(&search, world))?,
            Self::Slots(search) => format.print(&Objects::of(&search, world))?,
        }
        Ok(())
    }
}
