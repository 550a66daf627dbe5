//! Links each floor to those that an agent can step to, and keeps the ones that are far enough from any edge.
//!
//! Open ground is found with SIMD, and one pass over the rest finds links, drops and walls. Erosion spreads from those alone.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use multiversion::multiversion;

use super::Rules;
use super::field::{Field, NONE, Span};

/// Clearances are in half cells, with a diagonal as three (Borgefors, 1986). This is that of what is no floor.
const NO_FLOOR: u8 = 0;
/// That of a floor beside a drop, or on too steep a stair. Only a part of it may be there.
const BRINK: u8 = 1;
/// That of a floor beside a wall or a brink.
const RIM: u8 = 2;
const OPEN: u8 = u8::MAX;
/// In place of the top of a column that is anything but one floor. It is below every height.
const BUSY: i32 = -1;

/// The tops of a field's spans, by the same indices.
#[derive(Debug)]
pub(super) struct Floors<'a> {
    pub field: &'a Field<'a>,
    /// By side: the floor that is a step away, or none.
    pub links: &'a [[u32; 4]],
    clearances: &'a [u8],
    /// The least clearance of a floor that is kept.
    needed: u8,
}

impl<'a> Floors<'a> {
    pub(super) fn new(field: &'a Field<'a>, rules: &Rules, arena: &'a Bump) -> Self {
        let (side, count) = (field.side, field.spans.len());
        let links = arena.alloc_slice_fill_copy(count, [NONE; 4]);
        let clearances = arena.alloc_slice_fill_copy(count, NO_FLOOR);
        let mut queue = ArenaVec::with_capacity_in(count, arena);
        let tops = &*arena.alloc_slice_fill_iter(
            field.spans[..side * side]
                .iter()
                .map(|span| if (span.next == NONE) & span.is_floor(rules.climb) { span.high } else { BUSY }),
        );
        for row in (1..side - 1).map(|row| row * side + 1..(row + 1) * side - 1) {
            find_open_ground(tops, (row.clone(), side), rules.climb, &mut clearances[row.clone()]);
            for column in row {
                let around = [column - side, column + 1, column + side, column - 1];
                if clearances[column] == OPEN {
                    links[column] = around.map(|it| it as u32);
                    continue;
                }
                for floor in field.column(column).filter(|&it| field.spans[it].is_floor(rules.climb)) {
                    (links[floor], clearances[floor]) = survey(field, &field.spans[floor], around, rules);
                    if clearances[floor] != OPEN {
                        queue.push(floor as u32);
                    }
                }
            }
        }
        let needed = RIM + 2 * rules.radius;
        erode(links, clearances, queue, needed);
        Self { field, links, clearances, needed }
    }

    /// Whether an agent's middle may be on a floor.
    #[inline]
    pub(super) fn is_kept(&self, floor: usize) -> bool {
        self.clearances[floor] >= self.needed
    }

    pub(super) fn is_brink(&self, floor: usize) -> bool {
        self.clearances[floor] == BRINK
    }

    /// The kept floor that is a step from a floor.
    #[inline]
    pub(super) fn step(&self, floor: usize, side: usize) -> Option<usize> {
        Some(self.links[floor][side] as usize).filter(|&next| self.is_kept(next))
    }

    #[inline]
    pub(super) fn height(&self, floor: usize) -> i32 {
        self.field.spans[floor].high
    }
}

/// Marks each column of a row that is one floor under the sky, with four such around it, all within a step of each other.
#[multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
fn find_open_ground(tops: &[i32], place: (Range<usize>, usize), climb: i32, clearances: &mut [u8]) {
    let ((row, side), len) = (place, clearances.len());
    let [own, a, b, c, d] = [row.start, row.start - side, row.start + 1, row.start + side, row.start - 1]
        .map(|it| &tops[it..][..len]);
    for x in 0..len {
        let lowest = own[x].min(a[x]).min(b[x]).min(c[x]).min(d[x]);
        let highest = own[x].max(a[x]).max(b[x]).max(c[x]).max(d[x]);
        clearances[x] = if (lowest != BUSY) & (highest - lowest <= climb) { OPEN } else { NO_FLOOR };
    }
}

/// A floor's links, and its clearance as far as the four columns around it tell.
#[inline]
fn survey(field: &Field<'_>, span: &Span, around: [usize; 4], rules: &Rules) -> ([u32; 4], u8) {
    let (floor, ceiling) = (span.high, field.ceiling(span));
    let (mut links, mut has_drop, mut lowest, mut highest) = ([NONE; 4], false, floor, floor);
    for (link, column) in links.iter_mut().zip(around) {
        has_drop |= field.spans[column].low - floor >= rules.height;
        for at in field.column(column) {
            let other = &field.spans[at];
            if ceiling.min(field.ceiling(other)) - floor.max(other.high) < rules.height {
                continue;
            }
            has_drop |= other.high < floor - rules.climb;
            if (other.high - floor).abs() <= rules.climb {
                (lowest, highest) = (lowest.min(other.high), highest.max(other.high));
                *link = if other.is_floor(rules.climb) { at as u32 } else { NONE };
            }
        }
    }
    let is_brink = has_drop || highest - lowest > rules.climb.max(rules.rise);
    (
        links,
        if is_brink {
            BRINK
        } else if links.contains(&NONE) {
            RIM
        } else {
            OPEN
        },
    )
}

/// Lowers the clearance of each floor that is nearer than `needed` to one in the queue.
fn erode(links: &[[u32; 4]], clearances: &mut [u8], mut queue: ArenaVec<'_, u32>, needed: u8) {
    let mut next = 0;
    while let Some(&floor) = queue.get(next) {
        next += 1;
        let (own, around) = (clearances[floor as usize], links[floor as usize]);
        let mut lower = |floor: u32, clearance: u8| {
            if clearance < clearances[floor as usize] {
                clearances[floor as usize] = clearance;
                if clearance + 2 < needed {
                    queue.push(floor);
                }
            }
        };
        for (side, beside) in around.into_iter().enumerate() {
            if own == BRINK {
                lower(beside, RIM);
            } else {
                lower(beside, own + 2);
                lower(links[beside as usize][(side + 1) % 4], own + 3);
            }
        }
    }
}
