//! What a world folder declares for [`gameplay`](crate::gameplay), as a pack carries it.
//!
//! Declarations name each other by text, so those of an add-on can name its base's, and a name that is not there is
//! never an error in a running game.

mod condition;
mod fixture;
mod week;

use std::collections::BTreeMap;

pub use condition::{Comparison, Condition, Test};
use derive_setters::Setters;
pub use fixture::{Fixture, MarkerDefinition, Portal, SpawnValue, SpawnerDefinition};
use glam::DAffine3;
pub use week::{Times, WeekTime, Weekday};

use super::sections::require;
use super::stored::stored;
use super::{Malformed, Settings, Value};

/// The game's own values, by name.
pub type Data = BTreeMap<String, Value>;

/// All of one pack's gameplay. It is in the index, so none of it waits for a cell.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Gameplay {
    /// That of the base pack is the world's.
    pub calendar: Calendar,
    /// Each `[[schedule]]`, as written.
    pub schedules: Vec<Schedule>,
    /// The names of the conditions that the game supplies.
    pub conditions: Vec<String>,
    /// Each `[[smart_object]]`, as written.
    pub smart_objects: Vec<ObjectDefinition>,
    /// Sorted by actor.
    pub fixtures: Vec<Fixture>,
}

/// How the world's clock runs.
#[derive(Clone, Copy, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Calendar {
    /// What it shows when a world starts.
    pub start: WeekTime,
    /// How many of its seconds pass in each second of frames.
    pub speed: f64,
}

impl Calendar {
    /// The highest speed.
    pub const MAX_SPEED: f64 = 1e6;
}

impl Default for Calendar {
    fn default() -> Self {
        Self { start: WeekTime::default(), speed: 1.0 }
    }
}

/// A named state of the world's layers and environment.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Schedule {
    /// Unique among schedules.
    pub name: String,
    /// The layers that it activates.
    pub layers: Vec<String>,
    /// Those that it only loads.
    pub preload: Vec<String>,
    /// The schedules that are in force whenever it is.
    pub inherits: Vec<String>,
    /// Whether it applies under a solo schedule too, when it is played as an additive.
    pub persistent: bool,
    /// The values that it forces. That of `time_of_day` is in hours.
    pub environment: Data,
    /// When the calendar plays it, if ever.
    pub times: Option<Times>,
    /// Whether the calendar plays it as an additive, and not as the standard schedule.
    pub is_additive: bool,
}

impl Schedule {
    /// The one value of the environment that conditions read.
    pub const TIME_OF_DAY: &str = "time_of_day";
}

/// A kind of smart object.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct ObjectDefinition {
    /// Unique among them.
    pub name: String,
    /// What each of its slots is found by.
    pub tags: Vec<String>,
    /// For the game.
    pub data: Data,
    /// At most [`Self::MAX_SLOTS`].
    pub slots: Vec<SlotDefinition>,
}

impl ObjectDefinition {
    /// The most slots of one object.
    pub const MAX_SLOTS: usize = 64;
}

/// A place for one user of a smart object.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct SlotDefinition {
    /// Unique in its object. Saves use it.
    pub name: String,
    /// From the user's space to the object's.
    pub offset: DAffine3,
    /// What it is found by, beside its object's.
    pub tags: Vec<String>,
    /// The tags that a user must have, all of them.
    pub requires: Vec<String>,
    /// Those of which it must have none.
    pub forbids: Vec<String>,
    /// It is closed unless this holds.
    pub when: Option<Condition>,
    /// The [behaviour](crate::gameplay::Behaviour) that takes its user over.
    pub behaviour: Option<String>,
    /// For the game.
    pub data: Data,
}

stored! {
    Gameplay { calendar, schedules, conditions, smart_objects, fixtures }
    Calendar { start, speed }
    Schedule { name, layers, preload, inherits, persistent, environment, times, is_additive }
    ObjectDefinition { name, tags, data, slots }
    SlotDefinition { name, offset, tags, requires, forbids, when, behaviour, data }
}

impl Gameplay {
    pub(super) fn validate(&self, settings: &Settings) -> Result<(), Malformed> {
        require(
            (0.0..=Calendar::MAX_SPEED).contains(&self.calendar.speed),
            "the calendar's speed is out of range",
        )?;
        let is_small = |object: &ObjectDefinition| object.slots.len() <= ObjectDefinition::MAX_SLOTS;
        require(self.smart_objects.iter().all(is_small), "a smart object has too many slots")?;
        require(self.fixtures.len() <= Fixture::MAX, "there are too many fixtures")?;
        require(
            self.fixtures.is_sorted_by(|before, after| before.actor < after.actor),
            "fixtures are out of order",
        )?;
        let portals = self.fixtures.iter().filter(|fixture| fixture.portal.is_some());
        require(portals.count() <= Portal::MAX, "there are too many portals")?;
        let is_placed = |fixture: &Fixture| {
            fixture.grid.index() < settings.grids.len()
                && fixture.layers.iter().all(|layer| layer.index() < settings.layers.len())
        };
        require(self.fixtures.iter().all(is_placed), "a fixture has an unknown grid or layer")
    }
}
