//! Points by the squares of the ground that they are in. A search costs what it covers, whatever else there is.

use foldhash::HashMap;
use glam::DVec3;

use crate::pack::Bounds;

/// The side of a square, in metres.
const SIDE: f64 = 128.0;

/// A row and a column. Those of points too far out are the last.
type Square = [i32; 2];

pub(super) fn square_of(at: DVec3) -> Square {
    [at.z, at.x].map(|metres| (metres / SIDE).floor() as i32)
}

/// It has all that a search needs to accept or refuse its item, so that one reads nothing else.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pin<T> {
    pub position: DVec3,
    pub item: u32,
    pub with: T,
}

#[derive(Debug)]
pub(super) struct Chart<T> {
    /// A square that is emptied keeps its memory.
    squares: Vec<Vec<Pin<T>>>,
    by_square: HashMap<Square, u32>,
    /// By item: its square, and its place there.
    places: Vec<Option<(u32, u32)>>,
}

impl<T> Default for Chart<T> {
    fn default() -> Self {
        Self { squares: Vec::new(), by_square: HashMap::default(), places: Vec::new() }
    }
}

impl<T> Chart<T> {
    pub(super) fn get(&self, item: u32) -> Option<&Pin<T>> {
        let (square, nth) = (*self.places.get(item as usize)?)?;
        Some(&self.squares[square as usize][nth as usize])
    }

    /// Adds, moves or removes an item.
    pub(super) fn put(&mut self, item: u32, pin: Option<(DVec3, T)>) {
        self.places.resize(self.places.len().max(item as usize + 1), None);
        let pin = pin.map(|(position, with)| {
            let square = *self.by_square.entry(square_of(position)).or_insert_with(|| {
                self.squares.push(Vec::new());
                self.squares.len() as u32 - 1
            });
            (square, Pin { position, item, with })
        });
        match (self.places[item as usize], pin) {
            (Some((from, nth)), Some((to, pin))) if from == to => {
                self.squares[to as usize][nth as usize] = pin;
            }
            (old, new) => {
                if let Some((from, nth)) = old {
                    let pins = &mut self.squares[from as usize];
                    self.places[pins[pins.len() - 1].item as usize] = old;
                    pins.swap_remove(nth as usize);
                }
                self.places[item as usize] = new.map(|(to, pin)| {
                    self.squares[to as usize].push(pin);
                    (to, self.squares[to as usize].len() as u32 - 1)
                });
            }
        }
    }

    /// At least those above or below `bounds`. It looks up the squares of those, or walks all squares if they are fewer.
    #[inline]
    pub(super) fn search(&self, bounds: Bounds) -> impl Iterator<Item = &Pin<T>> {
        let ([top, left], [bottom, right]) = (square_of(bounds.min), square_of(bounds.max));
        let span = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1).max(0) as u64;
        let (rows, columns) = (span(top, bottom), span(left, right));
        let is_wide = rows.saturating_mul(columns) > self.squares.len() as u64;
        let covered = (top..=bottom).take(if is_wide || columns == 0 { 0 } else { usize::MAX });
        let covered = covered
            .flat_map(move |row| (left..=right).filter_map(move |column| self.by_square.get(&[row, column])));
        let all = if is_wide { &self.squares[..] } else { &[] };
        covered.map(|&square| &self.squares[square as usize]).chain(all).flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gameplay::Query;

    #[test]
    fn a_search_finds_what_a_scan_would() {
        let (mut rng, mut chart, mut items) = (fastrand::Rng::with_seed(3), Chart::default(), [None; 300]);
        let mut place = || {
            DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * [1500.0, 1e300][usize::from(rng.u8(..) < 9)]
        };
        for step in 0..3000 {
            let item = step * 7 % items.len();
            items[item] = (step % 11 > 0).then(&mut place);
            chart.put(item as u32, items[item].map(|at| (at, ())));
            let query =
                Query::within(place(), [0.0, 90.0, 400.0, 1e150, f64::INFINITY, -1.0, f64::NAN][step % 7]);
            let found = chart.search(query.bounds).filter(|pin| query.contains(pin.position));
            let mut found = Vec::from_iter(found.map(|pin| pin.item as usize));
            found.sort_unstable();
            let scanned = (0..items.len()).filter(|&item| items[item].is_some_and(|at| query.contains(at)));
            assert_eq!(found, Vec::from_iter(scanned), "step {step}");
            assert_eq!(chart.get(item as u32).map(|pin| pin.position), items[item]);
        }
    }
}
