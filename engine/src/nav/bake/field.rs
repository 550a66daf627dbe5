//! The solid parts of each column of a tile and of its halo.
//!
//! Two solids with less than an agent's height between them become one. That leaves few spans, each with room to stand
//! on it; and since merging only takes least and greatest values, the order of the triangles cannot matter.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use crate::pack::{AreaId, Surface};

/// Heights are counted from this far below zero, so that none is negative. They end as far above it.
pub(super) const DEPTH: i32 = 1 << 22;
/// No span. The first column is in the halo's rim, and is no one's neighbour or successor.
pub(super) const NONE: u32 = 0;

/// The highest face in a span that is a floor or is blocking: its height, and then the code of its [`Surface`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cover(u32);

impl Cover {
    /// What a face that is too steep gives.
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn new(height: i32, code: u8) -> Self {
        Self((height as u32) << 8 | u32::from(code))
    }

    #[inline]
    pub(super) fn height(self) -> i32 {
        (self.0 >> 8) as i32
    }

    #[inline]
    pub(super) fn surface(self) -> Surface {
        Surface::from_code(self.0 as u8)
    }

    #[inline]
    pub(super) fn area(self) -> AreaId {
        AreaId(self.0 as u8)
    }
}

/// A run of solid voxels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub low: i32,
    pub high: i32,
    pub cover: Cover,
    /// The one above it.
    pub next: u32,
}

impl Span {
    pub(super) const EMPTY: Self = Self { low: 4 * DEPTH, high: -2 * DEPTH, cover: Cover::NONE, next: NONE };

    /// `code` is that of a face that is a floor or is blocking.
    #[inline]
    pub(super) fn new(low: i32, high: i32, code: Option<u8>) -> Self {
        Self { low, high, cover: code.map_or(Cover::NONE, |code| Cover::new(high, code)), next: NONE }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.high < self.low
    }

    #[inline]
    pub(super) fn absorb(&mut self, other: Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.cover = self.cover.max(other.cover);
    }

    /// Whether its top is a floor, or is within a step of one.
    #[inline]
    pub(super) fn is_floor(&self, climb: i32) -> bool {
        (self.cover != Cover::NONE)
            & (self.cover.surface() != Surface::Blocking)
            & (self.high - self.cover.height() <= climb)
    }
}

/// A square of columns. The lowest span of each is at the column's own index, and the others follow them all.
#[derive(Debug)]
pub(super) struct Field<'a> {
    pub side: usize,
    pub spans: ArenaVec<'a, Span>,
    headroom: i32,
}

impl<'a> Field<'a> {
    pub(super) fn new(side: usize, headroom: i32, arena: &'a Bump) -> Self {
        let mut spans = ArenaVec::with_capacity_in(2 * side * side, arena);
        spans.resize(side * side, Span::EMPTY);
        Self { side, spans, headroom }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, column: usize, new: Span) {
        let span = &mut self.spans[column];
        // An empty span is neither above nor below any other.
        let is_apart = (new.low >= span.high + self.headroom) != (span.low >= new.high + self.headroom);
        if is_apart | (span.next != NONE) { self.stack(column, new) } else { span.absorb(new) }
    }

    fn stack(&mut self, mut at: usize, new: Span) {
        let free = self.spans.len() as u32;
        while new.low >= self.spans[at].high + self.headroom {
            if self.spans[at].next == NONE {
                self.spans[at].next = free;
                return self.spans.push(new);
            }
            at = self.spans[at].next as usize;
        }
        let mut span = self.spans[at];
        if span.low >= new.high + self.headroom {
            self.spans[at] = Span { next: free, ..new };
            return self.spans.push(span);
        }
        span.absorb(new);
        while span.next != NONE
            && let above = self.spans[span.next as usize]
            && above.low < span.high + self.headroom
        {
            span.absorb(above);
            span.next = above.next;
        }
        self.spans[at] = span;
    }

    /// The spans of a column, from the bottom up.
    #[inline]
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = usize> {
        let first = Some(column).filter(|&it| !self.spans[it].is_empty());
        std::iter::successors(first, |&at| {
            Some(self.spans[at].next).filter(|&it| it != NONE).map(|it| it as usize)
        })
    }

    /// The bottom of what is over a span.
    #[inline]
    pub(super) fn ceiling(&self, span: &Span) -> i32 {
        if span.next == NONE { Span::EMPTY.low } else { self.spans[span.next as usize].low }
    }
}
