//! Reads schedules, the calendar, conditions and smart objects, and the keys that make an actor a fixture.

mod conditions;
mod keys;
mod objects;
mod portals;
mod possible;
mod resolve;
mod schedules;
mod spawners;
mod times;

use cellstream::pack::gameplay::{Calendar, Data, Gameplay, WeekTime, Weekday};
pub(super) use keys::FixtureKeys;
pub(crate) use resolve::Fitting;
pub(super) use resolve::{Pending, Resolver, rename_characters};
pub use times::read_day_and_time;

use super::base::Base;
use super::layers::Layers;
use super::limits::MAX_DEFINITIONS;
use super::names::{Lost, Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::Diagnostics;

/// What `world.toml` declares for gameplay, and the names of an add-on's base.
#[derive(Debug)]
pub(super) struct Rules<'d> {
    /// The world's own, with no fixtures.
    pub own: Gameplay,
    schedules: Names<'d, usize>,
    /// By schedule: those that it inherits.
    inherits: Vec<Vec<usize>>,
    conditions: Names<'d, ()>,
    objects: Names<'d, ()>,
    diagnostics: &'d Diagnostics,
}

impl<'d> Rules<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        Self {
            own: Gameplay::default(),
            schedules: Names::new("schedule", diagnostics),
            inherits: Vec::new(),
            conditions: Names::new("condition", diagnostics),
            objects: Names::new("smart object", diagnostics),
            diagnostics,
        }
    }

    pub(super) fn declare(&mut self, top: &mut Table<'_>, layers: &Layers<'_>, base: Option<&Base>) {
        match (top.optional("calendar"), base) {
            (Some(item), Some(_)) => {
                _ = item.error("the calendar is the base pack's").help("remove `[calendar]`");
            }
            (item, _) => {
                self.own.calendar = item.and_then(|item| item.table(read_calendar)).unwrap_or_default();
            }
        }
        let own = Name::list(top.optional("conditions")).into_iter().map(|name| (name, ()));
        let own =
            declare(&mut self.conditions, inherited(base, |it| &it.conditions, |name| name), own.collect());
        self.own.conditions = own.into_iter().map(|(name, ())| name.text).collect();
        self.declare_schedules(top.optional("schedule"), layers, base);
        self.declare_objects(top.optional("smart_object"), base);
    }

    /// Learns of the names that a mistake in `world.toml` may have hidden.
    pub(super) fn lose(&mut self, lost: &Lost) {
        [&mut self.schedules.lost, &mut self.objects.lost]
            .into_iter()
            .for_each(|own| own.merge(lost.clone()));
        if !lost.is_empty() && self.own.conditions.is_empty() {
            self.conditions.lost = Lost::everything();
        }
    }
}

/// The names of one kind that an add-on's base declares.
fn inherited<T>(base: Option<&Base>, list: fn(&Gameplay) -> &Vec<T>, name: fn(&T) -> &String) -> Vec<Name> {
    let names = base
        .into_iter()
        .flat_map(|base| list(&base.settings().gameplay).iter().map(move |it| base.name(name(it))));
    names.collect()
}

/// Declares those of the base and then the world's own, and returns the own ones that are distinct.
fn declare<E>(names: &mut Names<'_, ()>, inherited: Vec<Name>, own: Vec<(Name, E)>) -> Vec<(Name, E)> {
    inherited.iter().for_each(|name| _ = names.declare(&name.text, name.at, ()));
    names.declare_all(own, MAX_DEFINITIONS, drop)
}

fn read_calendar(table: &mut Table<'_>) -> Calendar {
    let defaults = Calendar::default();
    let start = table.optional("start").and_then(read_day_and_time);
    Calendar::default()
        .start(
            start.map_or(defaults.start, |(day, minutes)| {
                WeekTime::new(day.unwrap_or(Weekday::Monday), minutes)
            }),
        )
        .speed(
            table
                .optional("speed")
                .and_then(|it| it.number_in(0.0..=Calendar::MAX_SPEED))
                .unwrap_or(defaults.speed),
        )
}

/// Reads a table of the game's own values.
fn read_data(table: Option<Item<'_>>) -> Data {
    let entries = table.and_then(|table| table.table(Table::entries)).into_iter().flatten();
    entries.filter_map(|item| Some((item.key().into(), item.flat_value()?))).collect()
}

fn read_names(list: Option<Item<'_>>) -> Vec<String> {
    Name::list(list).into_iter().map(|name| name.text).collect()
}
