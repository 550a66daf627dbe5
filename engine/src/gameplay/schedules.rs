//! Turns the agenda into the states of layers and the environment, and has the calendar add to it.
//!
//! A change has two steps. First its layers load, hidden, while the old ones stay. Then all of it comes into force at once.

use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;

use super::agenda::{Agenda, Policy};
use super::gazetteer::Book;
use crate::pack::gameplay::{Data, Schedule, Times, WeekTime};
use crate::pack::{LayerId, Settings, State, Value};
use crate::stream::Layers;

/// A schedule with its names looked up.
#[derive(Debug)]
struct Known {
    schedule: Schedule,
    asks: Vec<(LayerId, State)>,
    inherits: Vec<usize>,
}

/// What some schedules come to.
#[derive(Debug, Default)]
struct Outcome {
    /// Each after those that it inherits or overlays.
    order: Vec<usize>,
    /// By schedule.
    is_in_force: Vec<bool>,
    layers: HashMap<LayerId, State>,
    environment: Data,
}

impl Outcome {
    fn asks(&self, layer: LayerId) -> State {
        self.layers.get(&layer).copied().unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub(super) struct Schedules {
    known: Vec<Known>,
    by_name: HashMap<String, usize>,
    agenda: Agenda,
    /// It has changed since its layers were last asked for.
    is_outdated: bool,
    present: Outcome,
    /// What is loading.
    next: Option<Outcome>,
    /// The minutes in which no schedule's times have an edge.
    lull: Range<u64>,
    /// The host has yet to hear that the present has changed.
    pub is_untold: bool,
}

impl Schedules {
    /// Replaces the schedules by those of `books`. Of two with one name, the first counts.
    pub(super) fn declare(&mut self, books: &[Book], settings: &Settings) {
        let in_force = Vec::from_iter(self.in_force().map(String::from));
        let mut all = Vec::from_iter(books.iter().flat_map(|book| &book.gameplay.schedules));
        self.by_name.clear();
        all.retain(|schedule| {
            let place = self.by_name.len();
            *self.by_name.entry(schedule.name.clone()).or_insert(place) == place
        });
        let layers: HashMap<_, _> =
            settings.layers.iter().map(|it| &it.name).zip((0..).map(LayerId)).collect();
        let look_up = |schedule: &Schedule| {
            let ask = |names: &[String], state| {
                Vec::from_iter(names.iter().filter_map(|it| Some((*layers.get(it)?, state))))
            };
            Known {
                asks: [ask(&schedule.preload, State::Loaded), ask(&schedule.layers, State::Activated)]
                    .concat(),
                inherits: schedule
                    .inherits
                    .iter()
                    .filter_map(|name| self.by_name.get(name).copied())
                    .collect(),
                schedule: schedule.clone(),
            }
        };
        self.known = all.into_iter().map(look_up).collect();
        // What is in force stays so, as far as it can, until the next swap.
        let Outcome { order, is_in_force, .. } = self.outcome_of(in_force.iter().map(String::as_str));
        self.is_untold |= order.len() != in_force.len();
        (self.present.order, self.present.is_in_force) = (order, is_in_force);
        (self.next, self.is_outdated, self.lull) = (None, true, 0..0);
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(super) fn agenda(&self) -> &Agenda {
        &self.agenda
    }

    pub(super) fn agenda_mut(&mut self) -> &mut Agenda {
        self.is_outdated = true;
        &mut self.agenda
    }

    /// Puts a saved agenda in force at once.
    pub(super) fn load(&mut self, agenda: Agenda, clock: Duration, layers: &mut Layers) {
        (self.agenda, self.lull) = (agenda, 0..0);
        self.keep_time(clock);
        (self.next, self.is_outdated) = (Some(self.outcome_of(self.applying())), false);
        self.swap(layers);
    }

    pub(super) fn is_in_force(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|&at| self.present.is_in_force[at])
    }

    pub(super) fn in_force(&self) -> impl Iterator<Item = &str> {
        self.present.order.iter().map(|&at| self.known[at].schedule.name.as_str())
    }

    pub(super) fn environment(&self) -> &Data {
        &self.present.environment
    }

    /// In hours, if a schedule forces it.
    pub(super) fn forced_time(&self) -> Option<f64> {
        match self.environment().get(Schedule::TIME_OF_DAY) {
            Some(&Value::F64(hours)) if (0.0..24.0).contains(&hours) => Some(hours),
            _ => None,
        }
    }

    pub(super) fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub(super) fn is_loading(&self) -> bool {
        self.next.is_some()
    }

    /// Acts on the last edge of each schedule's times. So one long step of the clock ends as many short ones would.
    pub(super) fn keep_time(&mut self, clock: Duration) {
        if self.lull.contains(&Times::minute_of(clock)) {
            return;
        }
        self.lull = 0..u64::MAX;
        let mut timed = Vec::from_iter(self.known.iter().filter_map(|Known { schedule, .. }| {
            let times = schedule.times.as_ref()?;
            let stretch = times.stretch(clock);
            self.lull = self.lull.start.max(stretch.start)..self.lull.end.min(stretch.end);
            Some((stretch.start, schedule, times.contains(WeekTime::of(clock))))
        }));
        timed.sort_by_key(|&(edge, ..)| edge);
        let due = timed
            .iter()
            .rfind(|(_, it, is_open)| *is_open && !it.is_additive)
            .map(|(_, it, _)| it.name.as_str());
        for &(edge, Schedule { name, is_additive, .. }, is_open) in &timed {
            // Times that are closed when they are first seen have nothing to end.
            if self.agenda.edges.insert(name.clone(), edge).map_or(!is_open, |seen| seen == edge) {
                continue;
            }
            self.is_outdated = true;
            if !is_additive {
                self.agenda.pass_to(due);
                continue;
            }
            self.agenda.end_additive(name);
            if is_open {
                self.agenda.play(name, Policy::Additive);
            }
        }
    }

    /// Starts to load what the agenda has come to. What it only preloads waits, so that the swap need not wait for that.
    pub(super) fn stage(&mut self, layers: &mut Layers) {
        if std::mem::take(&mut self.is_outdated) {
            let next = self.outcome_of(self.applying());
            layers.schedule(|layer, now| match next.asks(layer) {
                _ if now == State::Activated => now,
                State::Activated => State::Loaded,
                asked => asked.min(now),
            });
            self.next = Some(next);
        }
    }

    /// Puts what was loading in force. Returns whether that may show or hide a cell.
    pub(super) fn swap(&mut self, layers: &mut Layers) -> bool {
        let Some(next) = self.next.take() else { return false };
        layers.schedule(|layer, _| next.asks(layer));
        let (old, new) = (std::mem::replace(&mut self.present, next), &self.present);
        self.is_untold |= old.order != new.order || old.environment != new.environment;
        old.layers != new.layers
    }

    /// The schedules of the agenda that are declared and not suspended.
    fn applying(&self) -> impl Iterator<Item = &str> {
        let known = || {
            self.agenda
                .played()
                .filter_map(|(name, how)| Some((&self.known[*self.by_name.get(name)?].schedule, how)))
        };
        let is_solo = known().any(|(_, policy)| policy == Policy::Solo);
        let applies = move |&(schedule, policy): &(&Schedule, Policy)| match policy {
            Policy::Standard => !is_solo,
            Policy::Additive => !is_solo || schedule.persistent,
            Policy::Solo | Policy::Temporary => true,
        };
        known().filter(applies).map(|(schedule, _)| schedule.name.as_str())
    }

    fn outcome_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> Outcome {
        let mut outcome = Outcome { is_in_force: vec![false; self.known.len()], ..Outcome::default() };
        for &played in names.filter_map(|name| self.by_name.get(name)) {
            // One that is in force already is played again to override what has come since.
            if std::mem::take(&mut outcome.is_in_force[played]) {
                outcome.order.retain(|&at| at != played);
            }
            // Each with whether what it inherits has been listed.
            let mut stack = vec![(played, false)];
            while let Some((at, is_ready)) = stack.pop() {
                if is_ready {
                    outcome.order.push(at);
                } else if !std::mem::replace(&mut outcome.is_in_force[at], true) {
                    stack.push((at, true));
                    stack.extend(self.known[at].inherits.iter().rev().map(|&parent| (parent, false)));
                }
            }
        }
        for Known { schedule, asks, .. } in outcome.order.iter().map(|&at| &self.known[at]) {
            outcome.environment.extend(schedule.environment.clone());
            for &(layer, state) in asks {
                outcome.layers.entry(layer).and_modify(|asked| *asked = state.max(*asked)).or_insert(state);
            }
        }
        outcome
    }
}
