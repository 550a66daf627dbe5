//! Where the moved and spawned actors are, so that those near a source are found without walking the others.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::pack::{ActorId, GridId};

/// The side of a square, in metres.
const SIDE: f64 = 64.0;

/// A grid, if it is known; a row; a column.
type Key = (Option<GridId>, i64, i64, ActorId);

#[derive(Debug, Default)]
pub(super) struct Register {
    filed: BTreeSet<Key>,
    /// A bound on the ids of the grids in it.
    grids: u32,
}

fn square(at: DVec2) -> I64Vec2 {
    (at / SIDE).floor().as_i64vec2()
}

fn key(grid: Option<GridId>, id: ActorId, at: DVec3) -> Key {
    let square = square(at.xz());
    (grid, square.y, square.x, id)
}

/// Whether a search of this circle finds an actor at `at`.
pub(super) fn is_found(at: DVec3, centre: DVec3, radius: f64) -> bool {
    let [low, at, high] = [centre.xz() - radius, at.xz(), centre.xz() + radius].map(square);
    low.cmple(at).all() && at.cmple(high).all()
}

impl Register {
    pub(super) fn is_empty(&self) -> bool {
        self.filed.is_empty()
    }

    /// Follows an actor from one position to another. `None` is nowhere.
    pub(super) fn refile(&mut self, id: ActorId, from: Option<DVec3>, to: Option<DVec3>) {
        if from.map(|at| key(None, id, at)) != to.map(|at| key(None, id, at)) {
            let grid = from.and_then(|from| self.take(id, from));
            self.filed.extend(to.map(|to| key(grid, id, to)));
        }
    }

    /// Has only the searches of its own grid find an actor from now on.
    pub(super) fn classify(&mut self, id: ActorId, at: DVec3, grid: Option<GridId>) {
        if !self.filed.contains(&key(grid, id, at)) {
            self.take(id, at);
            self.filed.insert(key(grid, id, at));
            self.grids = self.grids.max(grid.map_or(0, |grid| grid.0 + 1));
        }
    }

    /// Forgets every actor's grid, which another version of its pack may have changed.
    pub(super) fn declassify(&mut self) {
        if std::mem::take(&mut self.grids) > 0 {
            self.filed = self.filed.iter().map(|&(_, z, x, id)| (None, z, x, id)).collect();
        }
    }

    /// Returns the grid that it was filed under.
    fn take(&mut self, id: ActorId, at: DVec3) -> Option<GridId> {
        let mut grids = [None].into_iter().chain((0..self.grids).map(|grid| Some(GridId(grid))));
        grids.find(|&grid| self.filed.remove(&key(grid, id, at))).flatten()
    }

    /// Visits at least those in a circle that are on `grid`, or may be. It skips empty rows, however many.
    pub(super) fn search(&self, grid: GridId, centre: DVec3, radius: f64, mut visit: impl FnMut(ActorId)) {
        let ([low, high], [first, last]) =
            ([-radius, radius].map(|it| square(centre.xz() + it)), [0, u64::MAX].map(bytemuck::cast));
        for grid in [None, Some(grid)] {
            let mut next = Some(low.y);
            while let Some(&(_, z, ..)) = next
                .filter(|&z| z <= high.y)
                .and_then(|z| self.filed.range((grid, z, low.x, first)..=(grid, high.y, high.x, last)).next())
            {
                self.filed
                    .range((grid, z, low.x, first)..=(grid, z, high.x, last))
                    .for_each(|it| visit(it.3));
                next = z.checked_add(1);
            }
        }
    }
}

impl FromIterator<(ActorId, DVec3)> for Register {
    fn from_iter<I: IntoIterator<Item = (ActorId, DVec3)>>(actors: I) -> Self {
        Self { filed: actors.into_iter().map(|(id, at)| key(None, id, at)).collect(), grids: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_what_a_scan_would() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut place = || DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 3000.0;
        let mut actors = Vec::from_iter((0..500_u64).map(|id| (bytemuck::cast(id), place())));
        let mut register = Register::from_iter(actors.iter().copied());
        for (nth, (id, at)) in actors.iter_mut().enumerate() {
            register.classify(*id, *at, (nth % 3 > 0).then_some(GridId(nth as u32 % 3)));
            let to = place();
            register.refile(*id, Some(std::mem::replace(at, to)), Some(to));
        }
        for radius in [0.0, 100.0, 700.0, 1e300] {
            let (centre, mut found) = (actors[1].1, Vec::new());
            register.search(GridId(1), centre, radius, |id| found.push(id));
            found.sort_unstable();
            let scanned =
                actors.iter().enumerate().filter(|(nth, it)| nth % 3 < 2 && is_found(it.1, centre, radius));
            assert_eq!(found, Vec::from_iter(scanned.map(|(_, &(id, _))| id)), "radius {radius}");
        }
    }
}
