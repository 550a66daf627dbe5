//! The open list of a best-first search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Nodes by key, and then in the order of their numbers. A key is never negative.
///
/// The best is kept out of the heap, since a search mostly goes on from a node that it has just added.
#[derive(Debug, Default)]
pub(super) struct Queue {
    best: Option<u64>,
    rest: BinaryHeap<Reverse<u64>>,
}

impl Queue {
    pub(super) fn clear(&mut self) {
        self.best = None;
        self.rest.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, key: f32, node: usize) {
        let entry = u64::from(key.to_bits()) << 32 | node as u64;
        if let Some(other) = self.best {
            self.rest.push(Reverse(entry.max(other)));
        }
        self.best = Some(self.best.map_or(entry, |other| entry.min(other)));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<usize> {
        let entry = match self.best.take() {
            Some(best) => match self.rest.peek_mut() {
                Some(mut top) if top.0 < best => std::mem::replace(&mut top.0, best),
                _ => best,
            },
            None => self.rest.pop()?.0,
        };
        Some(entry as u32 as usize)
    }
}
