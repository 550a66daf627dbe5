//! A population's frame.
//!
//! ```text
//! under the budget:  arrivals of a minute, in order -> its plans, as jobs -> the next minute ... -> pages' turns
//! always:            who is near -> their step, as jobs
//! ```

use std::ops::Range;

use arrayvec::ArrayVec;
use cellstream_jobs::Scheduler;
use cellstream_jobs::memory::prefetch;
use glam::DVec3;

use super::budget::Meter;
use super::course::Fate;
use super::page::{Agenda, Page, Scene};
use super::plan::NOTICE;
use super::venues::{Venues, Visit};
use super::{AgentError, Agents, Approach, Budget, GameTime, Life};
use crate::ActorId;

/// The most pages in one call of the job system.
const BATCH: usize = 512;

/// How much a page has to do. Those with little are taken several to a job, so that their waits for memory overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Load {
    /// Many of its agents.
    Full = 1,
    /// Often nothing.
    Light = 4,
    /// A plan or two.
    Plans = 16,
}

/// What pages have told the population.
#[derive(Debug, Default)]
pub(super) struct Post {
    pub venues: Venues,
    pub approaches: Vec<Approach>,
    pub fault: Option<ActorId>,
}

impl Post {
    #[inline]
    pub(super) fn collect<S>(&mut self, page: &mut Page<S>) {
        for row in std::mem::take(&mut page.notes.unannounced).iter() {
            Visit::of(page, row).into_iter().for_each(|visit| self.venues.expect(visit));
        }
        let (near, courses) = (page.notes.near, &page.rows.courses);
        for row in std::mem::replace(&mut page.notes.told, near).unlike(&near).iter() {
            self.approaches.push(Approach { id: courses[row].id, is_near: near.has(row) });
        }
        self.fault = self.fault.or(page.notes.fault.take());
    }
}

/// The frame.
impl<L: Life> Agents<L> {
    /// Moves the clock to `now`, advances the near agents to it, and does what the budget allows for the rest.
    ///
    /// The outcome does not depend on the number of workers. It allocates only when a list passes its peak, or to
    /// copy a page that a [`Census`](super::Census) still shares.
    pub fn update(&mut self, jobs: &Scheduler, viewers: &[DVec3], now: GameTime) -> Result<(), AgentError> {
        if let Some(&viewer) = viewers.iter().find(|viewer| !viewer.is_finite()) {
            return Err(AgentError::Position(viewer));
        }
        if !(self.now..=GameTime::LATEST).contains(&now) {
            return Err(AgentError::Clock { from: self.now, to: now });
        }
        let _update = jobs.profiler().scope("Agents::update");
        self.now = now;
        self.post.approaches.clear();
        let all = 0..self.pages.len();
        if self.sight.follow(viewers) {
            let unlimited = &mut Meter::start(Budget::UNLIMITED);
            self.each_page(
                (jobs, unlimited),
                all.clone(),
                |_| true,
                (Load::Light, |page, scene| page.survey(scene.sight)),
            );
        }
        let mut meter = Meter::start(self.rules.budget);
        if self.keep_appointments(jobs, &mut meter) {
            self.take_turns(jobs, &mut meter);
        }
        let unlimited = &mut Meter::start(Budget::UNLIMITED);
        self.each_page((jobs, unlimited), all, |agenda| agenda.is_watched, (Load::Full, Page::watch));
        Ok(())
    }

    /// Advances every agent to the present, whatever its tier and whatever that takes.
    pub fn catch_up(&mut self, jobs: &Scheduler) {
        let unlimited = &mut Meter::start(Budget::UNLIMITED);
        self.keep_appointments(jobs, unlimited);
        self.each_page((jobs, unlimited), 0..self.pages.len(), |_| true, (Load::Full, Page::advance_all));
    }

    /// How far plans and meetings are behind the clock, for want of budget. Near agents at a public place wait for
    /// them.
    pub fn lag(&self) -> GameTime {
        self.now - self.settled.min(self.soonest_plan())
    }

    /// Who came near or went far in the last update.
    pub fn approaches(&self) -> &[Approach] {
        &self.post.approaches
    }

    /// The first impossible plan since the last call. Its agent stays put for an hour, and is then asked again.
    pub fn take_fault(&mut self) -> Option<AgentError> {
        self.post.fault.take().map(AgentError::Plan)
    }

    fn soonest_plan(&self) -> GameTime {
        self.agendas.iter().map(|agenda| agenda.plan).fold(GameTime::FOREVER, GameTime::min)
    }

    /// Holds the meetings and makes the plans that are due, and returns whether that was all of them.
    fn keep_appointments(&mut self, jobs: &Scheduler, meter: &mut Meter) -> bool {
        loop {
            // No plan that has yet to be made can bring anyone to a venue by then.
            let is_short = self.now <= self.planned + NOTICE;
            let horizon = if is_short {
                self.now
            } else {
                self.now.min(self.soonest_plan() + NOTICE - GameTime::MILLISECOND)
            };
            while let arrival = self.post.venues.next_arrival(horizon, &self.pages)
                && arrival <= horizon
            {
                self.settled = self.settled.max(arrival - GameTime::MILLISECOND);
                if meter.allowance() == 0 {
                    return false;
                }
                meter.spend(1);
                self.post.venues.receive(&mut self.pages, &*self.life, self.seed);
            }
            self.settled = self.settled.max(horizon);
            let is_due = |agenda: &Agenda| agenda.plan <= horizon;
            let left =
                self.each_page((jobs, meter), 0..self.pages.len(), is_due, (Load::Plans, Page::make_plans));
            self.planned = if left.is_none() { horizon } else { self.planned };
            if left.is_some() || horizon == self.now {
                return left.is_none();
            }
        }
    }

    /// Gives pages their turns, going on from where the budget last ran out.
    fn take_turns(&mut self, jobs: &Scheduler, meter: &mut Meter) {
        let now = self.now;
        for pages in [self.cursor..self.pages.len(), 0..self.cursor] {
            let is_due = |agenda: &Agenda| agenda.turn <= now;
            if let Some(left) = self.each_page((jobs, meter), pages, is_due, (Load::Full, Page::take_turn)) {
                self.cursor = left;
                return;
            }
        }
    }

    /// Does `work` on the pages that are due, as jobs. Returns the first that the budget has left out.
    fn each_page(
        &mut self,
        (jobs, meter): (&Scheduler, &mut Meter),
        among: Range<usize>,
        is_due: impl Fn(&Agenda) -> bool,
        (load, work): (Load, impl Fn(&mut Page<L::State>, &Scene<'_, L>) + Sync),
    ) -> Option<usize> {
        let fate =
            Fate { life: &*self.life, seed: self.seed, settled: self.settled, roads: self.roads.as_ref() };
        let scene = Scene { fate, sight: &self.sight, now: self.now };
        let pages = self.agendas[among.clone()].iter_mut().zip(&mut self.pages[among]);
        let mut due = pages.filter(|(agenda, _)| is_due(agenda)).peekable();
        while let Some((_, next)) = due.peek() {
            let (first, allowance) = (next.first, meter.allowance());
            if allowance == 0 {
                return Some(first.page());
            }
            let mut batch = ArrayVec::<_, BATCH>::new();
            batch.extend(due.by_ref().take(allowance.min(BATCH)).map(|(agenda, page)| (agenda, page, None)));
            jobs.for_each_mut(
                &mut ArrayVec::<_, BATCH>::from_iter(batch.chunks_mut(load as usize)),
                |pages| {
                    pages.iter().for_each(|(_, page, _)| prefetch::<Page<_>>(page));
                    if load == Load::Plans {
                        pages.iter().for_each(|(_, page, _)| prefetch(&*page.rows));
                        pages.iter().for_each(|(_, page, _)| page.prefetch_plan());
                    }
                    for (_, page, done) in pages.iter_mut() {
                        if page.first == first || !meter.is_late() {
                            work(page, &scene);
                            *done = Some((page.agenda(scene.sight), page.notes.has_news()));
                        }
                    }
                },
            );
            meter.spend(batch.len());
            let (mut left, mut telling) = (None, ArrayVec::<_, BATCH>::new());
            for (agenda, page, done) in batch {
                match done {
                    Some((done, has_news)) => {
                        *agenda = done;
                        telling.extend(has_news.then_some(page));
                    }
                    None => left = left.or(Some(page.first.page())),
                }
            }
            telling.iter().for_each(|page| prefetch::<Page<_>>(page));
            for page in &telling {
                page.notes.unannounced.iter().for_each(|row| prefetch(&page.rows.courses[row]));
            }
            telling.into_iter().for_each(|page| self.post.collect(page));
            if left.is_some() {
                return left;
            }
        }
        None
    }
}
