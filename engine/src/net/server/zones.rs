//! Finds the changed actors around a view, without walking the others.
//!
//! A zone's size picks a level, and its centre a square of that level, as for the cells of a pack.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::framework::View;
use crate::net::wire::NetId;
use crate::pack::{GridId, Settings};
use crate::persist::Zone;

/// The side of a square of level zero, in metres.
const SIDE: f64 = 64.0;

/// A grid, or `None` for everywhere; a level; a row; a column.
type Square = (Option<GridId>, u8, i64, i64);

#[derive(Debug, Default)]
pub(super) struct Zones(BTreeSet<(Square, NetId)>);

fn side(level: u8) -> f64 {
    SIDE * f64::from(level).exp2()
}

fn place(at: DVec2, level: u8) -> I64Vec2 {
    (at / side(level)).floor().as_i64vec2()
}

fn square(zone: Zone) -> Square {
    let Some(grid) = zone.grid.filter(|_| !zone.bounds.is_empty()) else { return (None, 0, 0, 0) };
    let bounds = zone.bounds.clamped(1e18);
    let level = (bounds.size().xz().max_element() / SIDE).log2().ceil() as u8;
    let at = place(bounds.centre().xz(), level);
    (Some(grid), level, at.y, at.x)
}

/// Whether a client with this view may have the actors of a zone.
pub(super) fn sees(view: &View, zone: &Zone, settings: &Settings) -> bool {
    let gap = (zone.bounds.min - view.centre).max(view.centre - zone.bounds.max).max(DVec3::ZERO);
    zone.grid == Some(view.grid)
        && settings.grids[view.grid.index()].flatten(gap).length_squared() <= view.range * view.range
}

impl Zones {
    /// Follows an actor from some zones to others.
    pub(super) fn refile(&mut self, id: NetId, from: [Option<Zone>; 2], to: [Option<Zone>; 2]) {
        let [from, to] = [from, to].map(|zones| zones.map(|zone| zone.map(square)));
        if from != to {
            from.into_iter().flatten().for_each(|square| _ = self.0.remove(&(square, id)));
            self.0.extend(to.into_iter().flatten().map(|square| (square, id)));
        }
    }

    /// The actors that are everywhere.
    pub(super) fn everywhere(&self) -> impl Iterator<Item = NetId> {
        self.0.iter().take_while(|((grid, ..), _)| grid.is_none()).map(|&(_, id)| id)
    }

    /// Visits at least the others that a view sees. It skips empty levels and rows, however many.
    pub(super) fn search(&self, view: &View, mut visit: impl FnMut(NetId)) {
        let grid = Some(view.grid);
        let mut from = (grid, 0, i64::MIN, i64::MIN);
        while let Some(&((_, level, z, x), _)) =
            self.0.range((from, NetId(0))..).next().filter(|next| next.0.0 == grid)
        {
            let reach = view.range + side(level) / 2.0;
            let [low, high] = [-reach, reach].map(|reach| place(view.centre.xz() + reach, level));
            from = if z > high.y {
                (grid, level + 1, i64::MIN, i64::MIN)
            } else if z < low.y || x < low.x {
                (grid, level, z.max(low.y), low.x)
            } else {
                let row = ((grid, level, z, low.x), NetId(0))..=((grid, level, z, high.x), NetId(u64::MAX));
                self.0.range(row).for_each(|&(_, id)| visit(id));
                (grid, level, z + 1, low.x)
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::Bounds;

    #[test]
    fn a_search_finds_all_that_a_view_sees_and_little_else() {
        let (mut rng, settings, mut index) =
            (fastrand::Rng::with_seed(11), Settings::default(), Zones::default());
        let mut zone = |size: f64| {
            let centre = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 20_000.0;
            Zone {
                grid: Some(GridId(0)),
                bounds: Bounds::around(centre, DVec3::splat(rng.f64().powi(8) * size)),
            }
        };
        let zones = Vec::from_iter((0..5000).map(|id| {
            let [first, last] = [zone(0.0), zone(1000.0)];
            index.refile(NetId(id), [None; 2], [Some(first), None]);
            index.refile(NetId(id), [Some(first), None], [None, Some(last)]);
            last
        }));
        for range in [0.0, 200.0, 900.0, 1e18] {
            let (view, mut found) =
                (View { grid: GridId(0), centre: zones[0].bounds.max, range }, BTreeSet::new());
            index.search(&view, |id| assert!(found.insert(id)));
            let seen = BTreeSet::from_iter(
                (0..).map(NetId).zip(&zones).filter(|it| sees(&view, it.1, &settings)).map(|it| it.0),
            );
            assert!(
                !seen.is_empty() && found.is_superset(&seen) && found.len() < 3 * seen.len() + 30,
                "range {range}"
            );
        }
    }
}
