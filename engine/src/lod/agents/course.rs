//! One agent: what is kept of it, and how it is brought up to a moment.

use super::dice::Occasion;
use super::plan::Leg;
use super::{Dice, Exempt, GameTime, Life, Moment, Plan, Span};
use crate::ActorId;
use crate::nav::Roads;

/// What a step in which nothing happens touches.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Pulse<S> {
    /// How far it has lived.
    pub time: GameTime,
    /// When it next arrives, draws an event or makes a plan. That is always after `time`.
    next: GameTime,
    pub stage: Stage,
    is_travelling: bool,
    pub state: S,
}

/// Who else an agent's life depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// No one: its plan ends at a private place.
    Alone,
    /// It has yet to meet those at the venue that it is heading for.
    Expected,
    /// It is at a venue, where others may come.
    Present,
    Retired,
}

/// The rest of an agent.
#[derive(Clone, Debug)]
pub(super) struct Course {
    pub id: ActorId,
    pub leg: Leg,
    /// When it draws its next event.
    event: GameTime,
    pub exempt: Exempt,
}

/// What every agent of a population lives by.
#[derive(Debug)]
pub(super) struct Fate<'a, L> {
    pub life: &'a L,
    pub roads: Option<&'a Roads>,
    pub seed: u64,
    /// Everyone who arrives at a venue at this moment or before has been met.
    pub settled: GameTime,
}

/// What has come of living, besides a new state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum News {
    None,
    Planned,
    /// And the plan was impossible.
    Faulted,
}

/// Both parts of an agent.
#[derive(Debug)]
pub(super) struct Walker<'a, S> {
    pub pulse: &'a mut Pulse<S>,
    pub course: &'a mut Course,
}

/// The parts of an agent that has lived until `time`. Call [`Walker::rewind`] on them.
pub(super) fn parts<S>(id: ActorId, state: S, time: GameTime, leg: Leg, stage: Stage) -> (Pulse<S>, Course) {
    let pulse = Pulse { time, next: GameTime::FOREVER, stage, is_travelling: false, state };
    (pulse, Course { id, leg, event: GameTime::FOREVER, exempt: Exempt::default() })
}

impl<S> Pulse<S> {
    /// Lives until `target` if nothing happens on the way, and returns whether that was so.
    #[inline]
    pub(super) fn coast<L: Life<State = S>>(&mut self, fate: &Fate<'_, L>, target: GameTime) -> bool {
        let is_free = target < self.next && (self.stage == Stage::Alone || target <= fate.settled);
        if is_free && self.stage != Stage::Retired {
            self.pass(fate.life, target);
        }
        is_free
    }

    #[inline]
    fn pass<L: Life<State = S>>(&mut self, life: &L, to: GameTime) {
        if to > self.time {
            life.advance(&mut self.state, Span { from: self.time, to, is_travelling: self.is_travelling });
            self.time = to;
        }
    }
}

impl<S> Walker<'_, S> {
    /// Lives until `target`, but never past a moment at which it may yet have to meet someone.
    #[inline]
    pub(super) fn live<L: Life<State = S>>(&mut self, fate: &Fate<'_, L>, target: GameTime) -> News {
        let mut news = News::None;
        loop {
            let end = match self.pulse.stage {
                Stage::Alone => target,
                Stage::Expected => target.min(self.course.leg.arrive),
                Stage::Present => target.min(fate.settled),
                Stage::Retired => return news,
            };
            let next = self.pulse.next;
            self.pulse.pass(fate.life, end.min(next));
            if end < next {
                return news;
            }
            if next == self.course.event {
                let mut moment = self.moment(fate.seed, Occasion::Event);
                fate.life.happen(&mut self.pulse.state, &mut moment);
                self.course.event = next_event::<L>(fate.seed, self.course.id, next);
            }
            if next == self.course.leg.until {
                news = news.max(self.plan(fate));
            }
            self.look_ahead();
        }
    }

    /// Asks the game for a plan, and sets out on it.
    #[inline]
    pub(super) fn plan<L: Life<State = S>>(&mut self, fate: &Fate<'_, L>) -> News {
        let plan = if self.course.exempt.travel {
            Plan::stay(GameTime::FOREVER)
        } else {
            let mut moment = self.moment(fate.seed, Occasion::Plan);
            fate.life.plan(&mut self.pulse.state, &mut moment)
        };
        self.follow(if plan.is_possible() { plan } else { Plan::stay(GameTime::HOUR) }, fate.roads);
        if plan.is_possible() { News::Planned } else { News::Faulted }
    }

    #[inline]
    pub(super) fn follow(&mut self, plan: Plan, roads: Option<&Roads>) {
        let leg = &mut self.course.leg;
        *leg = leg.then(plan, self.pulse.time, roads);
        self.pulse.stage = match leg.venue() {
            _ if plan.is_end => Stage::Retired,
            Some(_) => Stage::Expected,
            None => Stage::Alone,
        };
        self.look_ahead();
    }

    /// Works out again all that derives from its time, its leg and its exemptions.
    pub(super) fn rewind<L: Life>(&mut self, seed: u64) {
        let Course { id, exempt, .. } = *self.course;
        self.course.event =
            if exempt.events { GameTime::FOREVER } else { next_event::<L>(seed, id, self.pulse.time) };
        self.look_ahead();
    }

    #[inline]
    pub(super) fn moment(&self, seed: u64, occasion: Occasion) -> Moment {
        let (id, time) = (self.course.id, self.pulse.time);
        Moment {
            id,
            time,
            position: self.course.leg.position(time),
            dice: Dice::new(seed, id, time, occasion),
        }
    }

    #[inline]
    fn look_ahead(&mut self) {
        let (Course { leg, event, .. }, time) = (&*self.course, self.pulse.time);
        self.pulse.next = (*event).min(if time < leg.arrive { leg.arrive } else { leg.until });
        self.pulse.is_travelling = leg.is_under_way(time);
    }
}

/// The first of an agent's events that comes after a moment. It does not depend on those before.
#[inline]
fn next_event<L: Life>(seed: u64, id: ActorId, after: GameTime) -> GameTime {
    let interval = L::EVENT_INTERVAL;
    if interval == GameTime::ZERO {
        return GameTime::FOREVER;
    }
    let event_from = |start| start + Dice::new(seed, id, start, Occasion::Timing).time(interval);
    let start = after - after % interval;
    Some(event_from(start)).filter(|&event| event > after).unwrap_or_else(|| event_from(start + interval))
}
