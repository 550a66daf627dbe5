//! The schedules, the calendar and the environment of a [`World`].

use super::World;
use crate::gameplay::{GameplayError, Occasion, Policy, WeekTime};
use crate::pack::gameplay::Data;

/// Schedules. `docs/schedules.md` is the manual.
///
/// ```
/// # fn quest(world: &mut cellstream::World) -> Result<(), cellstream::gameplay::GameplayError> {
/// use cellstream::gameplay::Policy;
///
/// world.schedule("siege", Policy::Solo)?;
/// // After `Event::SchedulesChanged`:
/// let weather = world.environment().get("weather");
/// # Ok(()) }
/// ```
impl World {
    /// Plays a schedule. Its layers load, hidden, while the old ones stay. Then one update puts all of the change in force:
    /// [`Event::SchedulesChanged`](crate::Event::SchedulesChanged) comes, and one swap shows and hides all its cells.
    pub fn schedule(&mut self, name: &str, policy: Policy) -> Result<(), GameplayError> {
        self.director.play(name, policy)
    }

    /// Ends a schedule, however it was played, and returns whether it was. The end of a solo one brings back the last
    /// standard one, and the additives.
    pub fn end_schedule(&mut self, name: &str) -> Result<bool, GameplayError> {
        self.director.end(name)
    }

    /// The schedules that the game or the calendar has played and not ended, even if they are suspended or still loading.
    pub fn played_schedules(&self) -> impl Iterator<Item = (&str, Policy)> {
        self.director.played()
    }

    /// The schedules that are in force, with those that they inherit. Each comes after those that it overrides.
    pub fn schedules(&self) -> impl Iterator<Item = &str> {
        self.director.in_force()
    }

    /// Whether a change of schedules has yet to come into force.
    pub fn is_changing_schedules(&self) -> bool {
        self.director.is_changing()
    }

    /// The values that the schedules in force set.
    pub fn environment(&self) -> &Data {
        self.director.environment()
    }

    /// The day and the minute that the [clock](Self::clock) shows.
    pub fn calendar(&self) -> WeekTime {
        WeekTime::of(self.clock())
    }

    /// The hours since midnight, with their fraction: those that a schedule forces, or else the clock's.
    pub fn time_of_day(&self) -> f64 {
        let seconds =
            (self.clock().as_secs() % (24 * 3600)) as f64 + f64::from(self.clock().subsec_nanos()) * 1e-9;
        self.director.forced_time().unwrap_or(seconds / 3600.0)
    }

    /// Supplies one of the `conditions` that `world.toml` lists, in place of any before. Until then it does not hold.
    ///
    /// It is asked in each update for the loaded spawners and the slots that name it, and in each search for markers.
    pub fn supply_condition(
        &mut self,
        name: &str,
        condition: impl Fn(Occasion<'_>) -> bool + Send + Sync + 'static,
    ) -> Result<(), GameplayError> {
        self.director.supply(name, condition)
    }
}
