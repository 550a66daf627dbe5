//! Gathers a tile's floors into *sheets*: connected pieces of one area that lie flat without overlapping.
//!
//! A sheet stays within a block of 64 by 64 cells, so each of its rows is one word, and what follows is bounded. It
//! never touches itself but through a link, not even at a corner, so its outlines are simple and apart.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::Rules;
use super::floors::Floors;
use crate::nav::sets::Sets;
use crate::pack::AreaId;

const BLOCK: usize = u64::BITS as usize;
const NO_RUN: u32 = u32::MAX;
const NO_SHEET: u32 = u32::MAX;
/// The sides, as [`SIDES`](crate::nav::scale::SIDES) numbers them.
const BEFORE: usize = 0;
const EAST: usize = 1;
const AFTER: usize = 2;
pub(super) const WEST: usize = 3;

/// Floors of one area in a row of a block, each linked to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub first: u32,
    last: u32,
    /// Those of its first floor, within the tile.
    pub x: u16,
    pub z: u16,
    len: u8,
    pub area: AreaId,
    pub sheet: u32,
}

impl Run {
    fn mask(&self) -> u64 {
        u64::MAX >> (BLOCK - usize::from(self.len)) << (usize::from(self.x) % BLOCK)
    }

    fn suits(&self, other: &Self) -> bool {
        let block = |run: &Self| [run.x, run.z].map(|it| usize::from(it) / BLOCK);
        self.area == other.area && block(self) == block(other)
    }
}

#[derive(Debug)]
pub(super) struct Sheets<'a> {
    pub runs: &'a [Run],
    /// By floor. One in the halo has none.
    run_of: &'a [u32],
    /// The runs of each sheet that is on an island large enough to keep.
    pub members: ArenaVec<'a, &'a [u32]>,
}

impl<'a> Sheets<'a> {
    pub(super) fn new(floors: &Floors<'_>, rules: &Rules, arena: &'a Bump) -> Self {
        let (runs, run_of) = find_runs(floors, rules, arena);
        let mut flood = Flood {
            floors,
            run_of,
            islands: Sets::new(arena.alloc_slice_fill_copy(runs.len(), 0)),
            weights: arena.alloc_slice_fill_with(runs.len(), |run| runs[run].len.into()),
            runs,
            stack: ArenaVec::new_in(arena),
            joins: ArenaVec::new_in(arena),
        };
        let mut members = ArenaVec::new_in(arena);
        for seed in 0..flood.runs.len() {
            if flood.runs[seed].sheet == NO_SHEET {
                members.push(flood.fill(seed as u32, members.len() as u32, arena));
            }
        }
        let Flood { runs, mut islands, weights, .. } = flood;
        let totals = arena.alloc_slice_fill_copy(runs.len(), 0_u32);
        for (run, weight) in (0..).zip(&*weights) {
            let total = &mut totals[islands.find(run) as usize];
            *total = total.saturating_add(*weight);
        }
        members.retain(|sheet| totals[islands.find(sheet[0]) as usize] >= rules.min_island);
        Self { runs, run_of, members }
    }

    /// The sheet of a kept floor, unless it is in the halo.
    #[inline]
    pub(super) fn sheet_of(&self, floor: usize) -> Option<u32> {
        self.runs.get(self.run_of[floor] as usize).map(|run| run.sheet)
    }
}

fn find_runs<'a>(floors: &Floors<'_>, rules: &Rules, arena: &'a Bump) -> (&'a mut [Run], &'a [u32]) {
    let (field, cells) = (floors.field, rules.cells);
    let run_of = arena.alloc_slice_fill_copy(field.spans.len(), NO_RUN);
    let mut runs = ArenaVec::with_capacity_in(4 * cells, arena);
    for (z, x) in (0..cells).flat_map(|z| (0..cells).map(move |x| (z, x))) {
        for first in field.column(rules.column(x, z)) {
            if run_of[first] != NO_RUN || !floors.is_kept(first) {
                continue;
            }
            let (area, most) = (field.spans[first].cover.area(), (cells - x).min(BLOCK - x % BLOCK));
            let (mut last, mut len) = (first, 1);
            run_of[first] = runs.len() as u32;
            while len < most
                && let Some(next) = floors.step(last, EAST).filter(|&it| field.spans[it].cover.area() == area)
            {
                (run_of[next], last, len) = (runs.len() as u32, next, len + 1);
            }
            let (first, last, len) = (first as u32, last as u32, len as u8);
            runs.push(Run { first, last, x: x as u16, z: z as u16, len, area, sheet: NO_SHEET });
        }
    }
    (runs.into_bump_slice_mut(), run_of)
}

/// Where a run is linked to one in the row before or after it, or to the halo.
#[derive(Clone, Copy, Debug)]
struct Join {
    run: u32,
    is_after: bool,
    mask: u64,
}

struct Flood<'f, 'a> {
    floors: &'f Floors<'f>,
    runs: &'a mut [Run],
    run_of: &'a [u32],
    /// Of runs.
    islands: Sets<'a>,
    /// By run: its cells, or as much as any island needs if it goes on into another tile.
    weights: &'a mut [u32],
    stack: ArenaVec<'a, u32>,
    joins: ArenaVec<'a, Join>,
}

impl<'a> Flood<'_, 'a> {
    /// Grows a sheet as far as it can go, and returns its runs.
    fn fill(&mut self, seed: u32, sheet: u32, arena: &'a Bump) -> &'a [u32] {
        let (mut rows, mut members) = ([0; BLOCK + 2], ArenaVec::new_in(arena));
        self.stack.push(seed);
        while let Some(at) = self.stack.pop() {
            let run = self.runs[at as usize];
            if run.sheet != NO_SHEET {
                continue;
            }
            self.find_joins(&run);
            let row = usize::from(run.z) % BLOCK;
            if !self.fits(&run, sheet, &rows[row..row + 3]) {
                continue;
            }
            rows[row + 1] |= run.mask();
            self.runs[at as usize].sheet = sheet;
            members.push(at);
            for join in &self.joins {
                let Some(other) = self.runs.get(join.run as usize) else {
                    self.weights[at as usize] = u32::MAX;
                    continue;
                };
                self.islands.unite(at, join.run);
                if other.sheet == NO_SHEET && other.suits(&run) {
                    self.stack.push(join.run);
                }
            }
        }
        members.into_bump_slice()
    }

    fn find_joins(&mut self, run: &Run) {
        self.joins.clear();
        for side in [BEFORE, AFTER] {
            let (mut floor, start) = (run.first as usize, self.joins.len());
            for bit in (0..run.len).map(|nth| 1 << ((usize::from(run.x) + usize::from(nth)) % BLOCK)) {
                if let Some(other) = self.floors.step(floor, side).map(|it| self.run_of[it]) {
                    match self.joins[start..].last_mut() {
                        Some(join) if join.run == other => join.mask |= bit,
                        _ => self.joins.push(Join { run: other, is_after: side == AFTER, mask: bit }),
                    }
                }
                floor = self.floors.links[floor][EAST] as usize;
            }
        }
        for (floor, side) in [(run.first, WEST), (run.last, EAST)] {
            let other = self.floors.step(floor as usize, side).map(|it| self.run_of[it]);
            self.joins.extend(other.map(|run| Join { run, is_after: false, mask: 0 }));
        }
    }

    /// `rows` are the sheet's, before the run's, at it and after it.
    fn fits(&self, run: &Run, sheet: u32, rows: &[u64]) -> bool {
        let (mask, widen) = (run.mask(), |mask: u64| mask | mask << 1 | mask >> 1);
        let mut linked = [0; 2];
        for join in
            self.joins.iter().filter(|it| self.runs.get(it.run as usize).is_some_and(|it| it.sheet == sheet))
        {
            linked[usize::from(join.is_after)] |= join.mask;
        }
        let touches_by_links =
            |(row, linked): (u64, u64)| row & mask == linked && row & widen(mask) & !widen(linked) == 0;
        rows[1] & widen(mask) == 0 && [rows[0], rows[2]].into_iter().zip(linked).all(touches_by_links)
    }
}
