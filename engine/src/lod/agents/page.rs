//! Up to 256 agents: the unit of a job, of staggering, and of copying on write.

use std::sync::Arc;

use cellstream_jobs::memory::prefetch;

use super::alarms::Alarms;
use super::course::{Course, Fate, News, Pulse, Stage, Walker};
use super::sight::{Area, Sight};
use super::{GameTime, Life, Stride};
use crate::ActorId;
use crate::bits::Bits;

pub(super) const ROWS: usize = 256;
const HOURS_IN_DAY: u64 = 24;
const HOURS_IN_WEEK: u64 = 7 * HOURS_IN_DAY;

/// Where an agent is kept, for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot(pub u32);

impl Slot {
    #[inline]
    pub(super) fn page(self) -> usize {
        self.0 as usize / ROWS
    }

    #[inline]
    pub(super) fn row(self) -> usize {
        self.0 as usize % ROWS
    }
}

/// The columns that a save holds, and shares until they change.
#[derive(Clone, Debug)]
pub(super) struct Rows<S> {
    pub pulses: Vec<Pulse<S>>,
    pub courses: Vec<Course>,
}

impl<S> Rows<S> {
    #[inline]
    pub(super) fn walker(&mut self, row: usize) -> Walker<'_, S> {
        Walker { pulse: &mut self.pulses[row], course: &mut self.courses[row] }
    }

    #[inline]
    pub(super) fn prefetch(&self, row: usize) {
        prefetch(&self.pulses[row]);
        prefetch(&self.courses[row]);
    }
}

/// What an update must know of a page to pass it by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Agenda {
    /// When one of its agents next makes a plan.
    pub plan: GameTime,
    /// When the hour, the day or the week of one of them next ends, while the viewers stay where they are.
    pub turn: GameTime,
    /// Whether any of its agents is near, or may be.
    pub is_watched: bool,
}

/// What a page works with in one update.
#[derive(Debug)]
pub(super) struct Scene<'a, L> {
    pub fate: Fate<'a, L>,
    pub sight: &'a Sight,
    pub now: GameTime,
}

/// What derives from a page's rows, and what it has to tell the population.
#[derive(Debug)]
pub(super) struct Notes {
    /// Holds every area, and perhaps more.
    pub bounds: Area,
    /// That of each agent's leg.
    pub areas: Vec<Area>,
    pub near: Bits,
    /// Those that the host knows to be near.
    pub told: Bits,
    /// Those that may come near or go far while the viewers stay where they are.
    restless: Bits,
    /// Those that have set out for a venue that has yet to hear of it.
    pub unannounced: Bits,
    /// One that has made an impossible plan.
    pub fault: Option<ActorId>,
    alarms: Alarms,
}

impl Notes {
    pub(super) fn assume_near(&mut self, row: usize) {
        self.near.set(row, true);
        self.restless.set(row, true);
    }

    /// Whether it has anything to tell the population.
    #[inline]
    pub(super) fn has_news(&self) -> bool {
        !self.unannounced.is_empty() || self.near != self.told || self.fault.is_some()
    }

    /// Takes in what has come of an agent's living.
    #[inline]
    pub(super) fn take<S>(&mut self, news: News, row: usize, agent: &Walker<'_, S>, sight: &Sight) {
        if news == News::None {
            return;
        }
        let (Course { id, leg, .. }, stage) = (&*agent.course, agent.pulse.stage);
        let area = Area::of(leg);
        (self.areas[row], self.bounds) = (area, self.bounds.union(area));
        self.alarms.set(row, leg.until);
        self.restless.set(row, self.near.has(row) || sight.glimpses(area));
        self.unannounced.set(row, stage == Stage::Expected);
        self.fault = self.fault.or((news == News::Faulted).then_some(*id));
    }
}

#[derive(Debug)]
pub(super) struct Page<S> {
    /// The slot of its first row.
    pub first: Slot,
    pub rows: Arc<Rows<S>>,
    /// How far its own clock is ahead of the game's, so that pages have their hours, days and weeks at different times.
    phase: GameTime,
    /// The hour by that clock in which it had its last turn.
    hour: u64,
    pub notes: Notes,
}

impl<S: Clone> Page<S> {
    pub(super) fn new(number: usize, now: GameTime) -> Self {
        // Multiples of the golden ratio spread evenly, however many there are.
        let past_the_hour = (number as f64 * 0.618_033_988_749_895).fract() * GameTime::HOUR.millis() as f64;
        let phase =
            GameTime::HOUR * (number as u64 % HOURS_IN_WEEK) + GameTime::from_millis(past_the_hour as u64);
        let notes = Notes {
            bounds: Area::EMPTY,
            areas: Vec::with_capacity(ROWS),
            near: Bits::default(),
            told: Bits::default(),
            restless: Bits::default(),
            unannounced: Bits::default(),
            fault: None,
            alarms: Alarms::none(),
        };
        let rows = Arc::new(Rows { pulses: Vec::with_capacity(ROWS), courses: Vec::with_capacity(ROWS) });
        Self { first: Slot((number * ROWS) as u32), rows, phase, hour: (now + phase) / GameTime::HOUR, notes }
    }

    pub(super) fn push(&mut self, (pulse, course): (Pulse<S>, Course)) {
        let rows = Arc::make_mut(&mut self.rows);
        rows.pulses.push(pulse);
        rows.courses.push(course);
        self.notes.areas.push(Area::EMPTY);
    }

    #[inline]
    pub(super) fn agenda(&self, sight: &Sight) -> Agenda {
        let Notes { near, restless, alarms, bounds, .. } = &self.notes;
        let next_turn = |hours: u64| GameTime::HOUR * ((self.hour / hours + 1) * hours) - self.phase;
        let turn = match sight.stride(*bounds) {
            Stride::Week => next_turn(HOURS_IN_WEEK),
            Stride::Day => next_turn(HOURS_IN_DAY),
            _ => next_turn(1),
        };
        Agenda { plan: alarms.soonest.1, turn, is_watched: !(near.is_empty() && restless.is_empty()) }
    }

    /// Asks for what [`Self::make_plans`] will start with.
    #[inline]
    pub(super) fn prefetch_plan(&self) {
        let (row, _) = self.notes.alarms.soonest;
        self.notes.alarms.prefetch(row);
        prefetch(&self.notes.areas[row]);
        self.rows.prefetch(row);
    }

    /// Makes every plan that is due by the time up to which meetings are settled.
    pub(super) fn make_plans<L: Life<State = S>>(&mut self, scene: &Scene<'_, L>) {
        let rows = Arc::make_mut(&mut self.rows);
        while let (row, time) = self.notes.alarms.soonest
            && time <= scene.fate.settled
        {
            let mut agent = rows.walker(row);
            let news = agent.live(&scene.fate, time);
            if news == News::None {
                // Only a save that we did not write leads here: it is late for a venue, and must be met first.
                return;
            }
            self.notes.take(news, row, &agent, scene.sight);
        }
    }

    /// Advances the agents whose hour, day or week has ended since the last turn.
    pub(super) fn take_turn<L: Life<State = S>>(&mut self, scene: &Scene<'_, L>) {
        let hour = (scene.now + self.phase) / GameTime::HOUR;
        let last = std::mem::replace(&mut self.hour, hour);
        let longest = match [HOURS_IN_WEEK, HOURS_IN_DAY].map(|hours| last / hours < hour / hours) {
            [true, _] => Stride::Week,
            [_, true] => Stride::Day,
            _ => Stride::Hour,
        };
        if scene.sight.stride(self.notes.bounds) <= longest {
            self.advance(scene, 0..self.notes.areas.len(), |area| scene.sight.stride(*area) <= longest);
            self.notes.bounds = self.notes.areas.iter().copied().fold(Area::EMPTY, Area::union);
        }
    }

    pub(super) fn advance_all<L: Life<State = S>>(&mut self, scene: &Scene<'_, L>) {
        self.advance(scene, 0..self.notes.areas.len(), |_| true);
    }

    /// Finds who may have come near or gone far, now that the viewers have moved.
    pub(super) fn survey(&mut self, sight: &Sight) {
        let Notes { areas, near, restless, bounds, .. } = &mut self.notes;
        if near.is_empty() && restless.is_empty() && !sight.glimpses(*bounds) {
            return;
        }
        for (row, &area) in areas.iter().enumerate() {
            restless.set(row, near.has(row) || sight.glimpses(area));
        }
    }

    /// Settles who is near, and advances them.
    pub(super) fn watch<L: Life<State = S>>(&mut self, scene: &Scene<'_, L>) {
        let Notes { near, restless, .. } = &mut self.notes;
        for row in { *restless }.iter() {
            let (leg, is_alive) =
                (&self.rows.courses[row].leg, self.rows.pulses[row].stage != Stage::Retired);
            near.set(row, is_alive && scene.sight.is_near(leg.position(scene.now), near.has(row)));
            restless.set(row, leg.is_under_way(scene.now));
        }
        let near = *near;
        if !near.is_empty() {
            self.advance(scene, near.iter(), |_| true);
            // After a long skip, the plans that one has just made may have taken it away.
            for row in { self.notes.restless }.iter().filter(|&row| near.has(row)) {
                let leg = &self.rows.courses[row].leg;
                self.notes.near.set(row, scene.sight.is_near(leg.position(scene.now), true));
            }
        }
    }

    #[inline]
    fn advance<L: Life<State = S>>(
        &mut self,
        scene: &Scene<'_, L>,
        among: impl Iterator<Item = usize>,
        is_due: impl Fn(&Area) -> bool,
    ) {
        let rows = Arc::make_mut(&mut self.rows);
        for row in among {
            if is_due(&self.notes.areas[row]) && !rows.pulses[row].coast(&scene.fate, scene.now) {
                let mut agent = rows.walker(row);
                let news = agent.live(&scene.fate, scene.now);
                self.notes.take(news, row, &agent, scene.sight);
            }
        }
    }
}
