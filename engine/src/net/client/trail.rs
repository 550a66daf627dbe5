//! Shows an actor that is on the move a little behind the server, between two of the places that it was heard to be at.

use std::collections::VecDeque;

use glam::Mat3;

use crate::entity::Placement;

/// An actor that was heard of longer ago has been at rest since. In seconds.
const REST: f64 = 0.25;
/// How long its first stride after a rest takes.
const START: f64 = 1.0 / 30.0;
/// What is faster, in metres a second, is a teleport.
const TELEPORT: f64 = 1000.0;
/// The most places that wait, whatever a server claims for their times.
const LENGTH: usize = 64;

/// Places with the server's time of each, in order. The first is the last that has been reached.
#[derive(Debug)]
pub(super) struct Trail(VecDeque<(f64, Placement)>);

impl Trail {
    /// One for an actor that was last heard to be where it is shown.
    pub(super) fn new(heard: f64, shown: Placement) -> Self {
        Self([(heard, shown)].into())
    }

    pub(super) fn push(&mut self, time: f64, placement: Placement) {
        if let Some(&(_, rested)) = self.0.back().filter(|last| time - last.0 > REST) {
            self.0.push_back((time - START, rested));
        }
        self.0.push_back((time, placement));
        self.0.drain(..self.0.len().saturating_sub(LENGTH));
    }

    /// Where the actor is at a time, and whether that is the end.
    pub(super) fn at(&mut self, time: f64) -> (Placement, bool) {
        while self.0.get(1).is_some_and(|next| next.0 <= time) {
            self.0.pop_front();
        }
        let ((left, from), Some(&(reached, to))) = (self.0[0], self.0.get(1)) else {
            return (self.0[0].1, true);
        };
        let is_gradual = time > left && from.position.distance(to.position) <= TELEPORT * (reached - left);
        (if is_gradual { between(from, to, (time - left) / (reached - left)) } else { from }, false)
    }
}

/// Each axis turns, and changes its length, evenly.
fn between(from: Placement, to: Placement, share: f64) -> Placement {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let (from, to, share) = (from.basis.col(axis), to.basis.col(axis), share as f32);
        from.lerp(to, share).normalize_or_zero() * (from.length() + (to.length() - from.length()) * share)
    });
    Some(Placement::new(from.position.lerp(to.position, share), Mat3::from_cols(x, y, z)))
        .filter(Placement::is_finite)
        .unwrap_or(from)
}
