//! The plain model: what a plot comes to, worked out afresh each time, and an hour at a time.

use std::cmp::Reverse;

use cellstream::State;
use cellstream::gameplay::Policy;

use super::plot::{CHARACTERS, LAYERS, Plot, SCHEDULES, WEEK, When};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Person {
    pub hp: Option<u32>,
    pub killed_at: Option<u64>,
    pub is_detached: bool,
}

/// All of it is in a save.
#[derive(Clone, Debug, Default)]
pub(super) struct Story {
    /// From a week before the game began.
    hour: u64,
    standard: Option<usize>,
    solo: Option<usize>,
    additives: Vec<usize>,
    temporaries: Vec<usize>,
    /// By schedule, while its hours last: when they began.
    opened: [Option<u64>; SCHEDULES],
    pub own: [State; LAYERS],
    pub stage: u32,
    pub people: [Person; CHARACTERS],
    pub wrecked: Vec<usize>,
}

impl Story {
    pub(super) fn new(plot: &Plot) -> Self {
        let mut story = Self::default();
        story.pass(WEEK, plot);
        story
    }

    pub(super) fn play(&mut self, schedule: usize, policy: Policy) {
        match policy {
            Policy::Standard => {
                (self.standard, self.solo, self.temporaries) = (Some(schedule), None, Vec::new());
            }
            Policy::Solo => (self.solo, self.temporaries) = (Some(schedule), Vec::new()),
            Policy::Additive if !self.additives.contains(&schedule) => self.additives.push(schedule),
            Policy::Temporary if !self.temporaries.contains(&schedule) => self.temporaries.push(schedule),
            _ => {}
        }
    }

    pub(super) fn end(&mut self, schedule: usize) {
        if self.solo.or(self.standard) == Some(schedule) {
            self.temporaries.clear();
        }
        [&mut self.additives, &mut self.temporaries]
            .into_iter()
            .for_each(|list| list.retain(|&it| it != schedule));
        [&mut self.solo, &mut self.standard]
            .into_iter()
            .for_each(|one| _ = one.take_if(|it| *it == schedule));
    }

    pub(super) fn kill(&mut self, character: usize) {
        self.people[character] = Person { killed_at: Some(self.hour), ..Person::default() };
    }

    pub(super) fn pass(&mut self, hours: u64, plot: &Plot) {
        let timed = || plot.schedules.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.hours?)));
        for _ in 0..hours {
            self.hour += 1;
            let changed = Vec::from_iter(
                timed().filter(|(nth, (hours, _))| hours.has(self.hour) != self.opened[*nth].is_some()),
            );
            changed.iter().for_each(|&(nth, _)| self.opened[nth] = self.opened[nth].xor(Some(self.hour)));
            for (nth, (_, is_additive)) in changed {
                if is_additive {
                    self.additives.retain(|&it| it != nth);
                    self.additives.extend(self.opened[nth].map(|_| nth));
                } else {
                    let open = timed()
                        .filter(|(_, (_, is_additive))| !is_additive)
                        .filter_map(|(nth, _)| Some((self.opened[nth]?, nth)));
                    self.standard = open.max().map(|(_, nth)| nth);
                    self.temporaries.retain(|_| self.solo.is_some());
                }
            }
        }
        for (person, delay) in self.people.iter_mut().zip(&plot.respawns) {
            person.killed_at.take_if(|killed| delay.is_some_and(|delay| *killed + delay <= self.hour));
        }
    }

    pub(super) fn in_force(&self, plot: &Plot) -> Vec<usize> {
        fn add(schedule: usize, plot: &Plot, list: &mut Vec<usize>) {
            if !list.contains(&schedule) {
                plot.schedules[schedule].inherits.iter().for_each(|&parent| add(parent, plot, list));
                list.push(schedule);
            }
        }
        let (mut list, current) = (Vec::new(), self.solo.or(self.standard));
        let additives =
            self.additives.iter().filter(|&&it| self.solo.is_none() || plot.schedules[it].is_persistent);
        for &schedule in current.iter().chain(additives).chain(&self.temporaries) {
            list.retain(|&listed| listed != schedule);
            add(schedule, plot, &mut list);
        }
        list
    }

    pub(super) fn state(&self, layer: Option<usize>, plot: &Plot) -> State {
        let Some(layer) = layer else { return State::Activated };
        let asked = self.in_force(plot).into_iter().map(|nth| match &plot.schedules[nth] {
            it if it.layers.contains(&layer) => State::Activated,
            it if it.preload.contains(&layer) => State::Loaded,
            _ => State::Unloaded,
        });
        asked.fold(self.own[layer], State::max)
    }

    /// With the state of its layer.
    pub(super) fn spawner_of(
        &self,
        character: usize,
        is_wanted: bool,
        plot: &Plot,
    ) -> Option<(usize, State)> {
        let Person { killed_at: None, is_detached: false, .. } = self.people[character] else { return None };
        let own = plot
            .spawners
            .iter()
            .enumerate()
            .filter(|(nth, it)| it.character == character && !self.wrecked.contains(nth));
        let holding =
            own.filter(|(_, it)| it.when.as_ref().is_none_or(|when| self.holds(when, is_wanted, plot)));
        let ranked = holding.map(|(nth, it)| {
            (self.state(it.layer, plot), it.priority, it.when.is_some(), it.layer.is_some(), Reverse(nth))
        });
        ranked
            .max()
            .map(|(state, .., Reverse(nth))| (nth, state))
            .filter(|&(_, state)| state > State::Unloaded)
    }

    fn holds(&self, when: &When, is_wanted: bool, plot: &Plot) -> bool {
        match when {
            When::Schedule(nth) => self.in_force(plot).contains(nth),
            When::Fact { at_least } => self.stage >= *at_least,
            When::Hours(hours) => hours.has(self.hour),
            When::Game => is_wanted,
            When::Not(inner) => !self.holds(inner, is_wanted, plot),
            When::All(parts) => parts.iter().all(|part| self.holds(part, is_wanted, plot)),
            When::Any(parts) => parts.iter().any(|part| self.holds(part, is_wanted, plot)),
        }
    }
}
