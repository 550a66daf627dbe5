//! What is still to happen to the actors of cells, in order.

use std::collections::VecDeque;

use super::EndReason;
use crate::entity::Entity;
use crate::stream::Batch;

const EXPECTED: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) enum Act {
    Arrive,
    Begin,
    /// For a cell that has been hidden. An actor that is retired has an `End` of its own, with the better reason.
    Hide(EndReason),
    End(EndReason),
    Leave,
    /// The three steps by which an actor that has moved goes to a cell of its own, and plays on.
    Depart(Entity),
    Enter,
    Show,
}

pub(super) type Cue = (Act, Batch);

/// Exits come before all else, so that an actor has left one seat before it arrives in another.
#[derive(Debug)]
pub(super) struct Cues {
    exits: VecDeque<Cue>,
    others: VecDeque<Cue>,
}

impl Cues {
    pub(super) fn new() -> Self {
        Self { exits: VecDeque::with_capacity(EXPECTED), others: VecDeque::with_capacity(EXPECTED) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.exits.is_empty() && self.others.is_empty()
    }

    pub(super) fn has_exits(&self) -> bool {
        !self.exits.is_empty()
    }

    /// Whether an actor is between two cells, which nothing may interrupt.
    pub(super) fn is_mid_step(&self) -> bool {
        matches!(self.others.front(), Some((Act::Enter | Act::Show, _)))
    }

    pub(super) fn push_back(&mut self, cue: Cue) {
        self.queue(cue.0).push_back(cue);
    }

    pub(super) fn push_front(&mut self, cue: Cue) {
        self.queue(cue.0).push_front(cue);
    }

    pub(super) fn pop_front(&mut self) -> Option<Cue> {
        if self.exits.is_empty() || self.is_mid_step() { &mut self.others } else { &mut self.exits }
            .pop_front()
    }

    fn queue(&mut self, act: Act) -> &mut VecDeque<Cue> {
        if let Act::End(_) | Act::Leave = act { &mut self.exits } else { &mut self.others }
    }
}

impl Extend<Cue> for Cues {
    fn extend<I: IntoIterator<Item = Cue>>(&mut self, cues: I) {
        cues.into_iter().for_each(|cue| self.push_back(cue));
    }
}
