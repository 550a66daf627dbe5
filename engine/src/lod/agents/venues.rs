//! Meetings: who is on the way to each public place, and who is there.
//!
//! Arrivals are taken one by one, in order of time and then of id. Both sides are first advanced to the moment, so
//! whom an agent meets, and in what state, does not depend on anyone's tier.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use arrayvec::ArrayVec;
use cellstream_jobs::memory::prefetch;
use foldhash::HashMap;

use super::course::{Fate, Stage, Walker};
use super::dice::Occasion;
use super::page::{Page, Rows, Slot};
use super::{GameTime, Life, Party};
use crate::ActorId;

/// The most arrivals that are looked ahead to.
const AT_HAND: usize = 32;

/// An agent's stay at a venue. Nothing is told when it is called off: it is checked against the agent when used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Visit {
    arrive: GameTime,
    id: ActorId,
    until: GameTime,
    slot: Slot,
    venue: ActorId,
}

impl Visit {
    #[inline]
    pub(super) fn of<S>(page: &Page<S>, row: usize) -> Option<Self> {
        let (course, slot) = (&page.rows.courses[row], Slot(page.first.0 + row as u32));
        let (leg, id) = (&course.leg, course.id);
        Some(Self { arrive: leg.arrive, id, until: leg.until, slot, venue: leg.venue()? })
    }

    #[inline]
    fn is_at<S>(&self, stage: Stage, pages: &[Page<S>]) -> bool {
        let (page, row) = (&pages[self.slot.page()], self.slot.row());
        page.rows.pulses[row].stage == stage && Self::of(page, row) == Some(*self)
    }

    #[inline]
    fn is_on<S>(&self, time: GameTime, pages: &[Page<S>]) -> bool {
        time < self.until && self.is_at(Stage::Present, pages)
    }
}

#[derive(Debug, Default)]
pub(super) struct Venues {
    expected: BinaryHeap<Reverse<Visit>>,
    /// Those that are next, the first last.
    at_hand: Vec<Visit>,
    /// At most this many of them have been called off.
    called_off: usize,
    /// Who has come to each, in order. Some have left since.
    guests: HashMap<ActorId, Vec<Visit>>,
    /// Those whom the newcomer in hand meets.
    company: Vec<Visit>,
}

impl Venues {
    #[inline]
    pub(super) fn expect(&mut self, visit: Visit) {
        // It may come before some that a spent budget has left at hand.
        self.expected.extend(self.at_hand.drain(..).chain([visit]).map(Reverse));
    }

    /// Takes in visits that had begun before a save.
    pub(super) fn resume(&mut self, mut visits: Vec<Visit>) {
        visits.sort_unstable();
        visits.into_iter().for_each(|visit| self.guests.entry(visit.venue).or_default().push(visit));
    }

    /// Takes in that an agent may not come after all.
    pub(super) fn call_off<S>(&mut self, pages: &[Page<S>]) {
        self.called_off += 1;
        if self.called_off > self.expected.len() / 2 {
            self.expected.retain(|Reverse(visit)| visit.is_at(Stage::Expected, pages));
            self.called_off = 0;
        }
    }

    /// When the next arrives, if that is by `horizon`; or else some later time.
    #[inline]
    pub(super) fn next_arrival<S>(&mut self, horizon: GameTime, pages: &[Page<S>]) -> GameTime {
        if self.at_hand.is_empty() {
            self.look_ahead(horizon, pages);
        }
        self.at_hand.last().map_or(GameTime::FOREVER, |visit| visit.arrive)
    }

    /// Takes some arrivals at once, so that the waits for their memory overlap.
    fn look_ahead<S>(&mut self, horizon: GameTime, pages: &[Page<S>]) {
        while self.at_hand.len() < AT_HAND
            && let Some(next) = self.expected.peek_mut().filter(|next| next.0.arrive <= horizon)
        {
            self.at_hand.push(PeekMut::pop(next).0);
        }
        self.at_hand.reverse();
        let guests = ArrayVec::<_, AT_HAND>::from_iter(
            self.at_hand.iter().filter_map(|it| self.guests.get(&it.venue).map(|guests| (it.arrive, guests))),
        );
        guests.iter().flat_map(|(_, guests)| guests.iter().rev().take(3)).for_each(prefetch);
        let present = guests
            .iter()
            .flat_map(|&(time, guests)| guests.iter().rev().take(3).filter(move |it| time < it.until));
        let slots =
            ArrayVec::<_, { 4 * AT_HAND }>::from_iter(self.at_hand.iter().chain(present).map(|it| it.slot));
        slots.iter().for_each(|slot| prefetch(&*pages[slot.page()].rows));
        slots.iter().for_each(|slot| pages[slot.page()].rows.prefetch(slot.row()));
    }

    /// Has the next to arrive meet those who are there.
    pub(super) fn receive<L: Life>(&mut self, pages: &mut [Page<L::State>], life: &L, seed: u64) {
        let Some(visit) = self.at_hand.pop() else { return };
        if !visit.is_at(Stage::Expected, pages) {
            return;
        }
        let (time, fate) = (visit.arrive, Fate { life, seed, settled: visit.arrive, roads: None });
        self.forget_deserted(pages, time);
        let guests = self.guests.entry(visit.venue).or_default();
        self.company.clear();
        let is_sociable = |slot: Slot| !pages[slot.page()].rows.courses[slot.row()].exempt.meetings;
        let mut room = if is_sociable(visit.slot) { L::COMPANY } else { 0 };
        while room > 0
            && let Some(guest) = guests.pop()
        {
            if guest.is_on(time, pages) {
                self.company.push(guest);
                room -= usize::from(is_sociable(guest.slot));
            }
        }
        if guests.len() + self.company.len() == guests.capacity() {
            guests.retain(|guest| guest.is_on(time, pages));
            guests.reserve(2 * (guests.len() + self.company.len()));
        }
        guests.extend(self.company.iter().rev().chain([&visit]));

        // No one's plan runs out by then, so living has no news.
        let mut newcomer = Arc::make_mut(&mut pages[visit.slot.page()].rows).walker(visit.slot.row());
        newcomer.live(&fate, time);
        newcomer.pulse.stage = Stage::Present;
        for guest in self.company.iter().rev() {
            let [newcomer, mut other] = both(pages, [visit.slot, guest.slot]);
            if !other.course.exempt.meetings {
                other.live(&fate, time);
                let mut moment = newcomer.moment(seed, Occasion::Meeting(guest.id));
                let [newcomer, other] =
                    [newcomer, other].map(|it| Party { id: it.course.id, state: &mut it.pulse.state });
                life.meet(newcomer, other, &mut moment);
            }
        }
    }

    /// Bounds what a game that keeps making up venues can leave behind.
    fn forget_deserted<S>(&mut self, pages: &[Page<S>], time: GameTime) {
        if self.guests.len() > 2 * super::page::ROWS * pages.len() {
            self.guests.retain(|_, guests| guests.iter().any(|guest| guest.is_on(time, pages)));
        }
    }
}

#[inline]
fn both<S: Clone>(pages: &mut [Page<S>], slots: [Slot; 2]) -> [Walker<'_, S>; 2] {
    const DIFFER: &str = "a newcomer is not yet present";
    let [(a, row_a), (b, row_b)] = slots.map(|slot| (slot.page(), slot.row()));
    if a == b {
        let Rows { pulses, courses } = Arc::make_mut(&mut pages[a].rows);
        let [pulse_a, pulse_b] = pulses.get_disjoint_mut([row_a, row_b]).expect(DIFFER);
        let [course_a, course_b] = courses.get_disjoint_mut([row_a, row_b]).expect(DIFFER);
        [Walker { pulse: pulse_a, course: course_a }, Walker { pulse: pulse_b, course: course_b }]
    } else {
        let [a, b] = pages.get_disjoint_mut([a, b]).expect(DIFFER);
        [Arc::make_mut(&mut a.rows).walker(row_a), Arc::make_mut(&mut b.rows).walker(row_b)]
    }
}
