//! Warns of what will stream badly. `docs/world-folder.md` lists the warnings and their thresholds.
//!
//! Each kind is reported for its worst few cases, so a mistake that a whole world repeats stays readable.

mod clusters;
mod weight;

use cellstream::jobs::Scheduler;
use cellstream::pack::{Bounds, CellInfo, GroupId};

use super::Cell;
use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::source::{Actor, ActorIndex};

/// The most warnings of one kind.
const MAX_SHOWN: usize = 10;

/// A partitioned world.
pub(super) struct Survey<'a> {
    pub world: &'a Imported,
    /// By actor.
    pub bounds: &'a [Bounds],
    /// By actor: the first of its cluster.
    pub leaders: &'a [ActorIndex],
    pub cells: &'a [Cell],
    pub diagnostics: &'a Diagnostics,
}

impl Survey<'_> {
    pub(super) fn warn(&self, jobs: &Scheduler) {
        self.warn_of_huge_clusters();
        self.warn_of_oversized_actors();
        self.warn_of_heavy_cells(jobs);
        self.warn_of_layer_combinations();
    }

    fn warn_of_oversized_actors(&self) {
        let spatial = self.world.actors.iter().zip(self.bounds).filter(|(actor, _)| actor.spatial);
        let cases = spatial.filter_map(|(actor, bounds)| {
            let grid = &self.world.settings.grids[actor.grid.index()];
            let size = grid.flatten(bounds.size()).max_element();
            // What fits a cell is as small as the grid asks, however short its range.
            let excess = size / (grid.loading_range * self.world.thresholds.actor_size);
            (size > 2.0 * grid.cell_size).then_some((excess, (actor, grid, size)))
        });
        for ((actor, grid, size), others) in worst(cases) {
            let (id, name, range) = (quoted(&actor.id), quoted(&grid.name), grid.loading_range);
            self.diagnostics
                .warning(
                    actor.origin,
                    format!("{id} is {size:.0} m across, and the grid {name} loads {range} m{others}"),
                )
                .help(
                    "check its scale and its model's units; split it, move it to a coarser grid, set \
                     `spatial = false`, or raise `actor_size` in `[check]`",
                );
        }
    }

    fn warn_of_layer_combinations(&self) {
        let squares = self.cells.chunk_by(|one, other| one.place == other.place);
        let squares = squares.filter(|cells| cells[0].place.is_some());
        let cases =
            squares.map(|cells| (cells.len() as f64 / self.world.thresholds.layer_combinations, cells));
        for (cells, others) in worst(cases) {
            let rarest = cells.iter().min_by_key(|cell| (cell.actors.len(), usize::MAX - cell.layers.len()));
            let actor = self.actor(rarest.expect("a square has a cell").actors[0]);
            let (square, count) = (self.name(&cells[0], false), cells.len());
            self.diagnostics
                .warning(
                    actor.origin,
                    format!(
                        "{square} has {count} combinations of layers, each a cell of its own; that of {} \
                         is the rarest{others}",
                        quoted(&actor.id)
                    ),
                )
                .help(
                    "put these actors on fewer runtime layers, make layers that the game never \
                     switches `kind = \"editor\"`, or raise `layer_combinations` in `[check]`",
                );
        }
    }

    fn actor(&self, index: ActorIndex) -> &Actor {
        &self.world.actors[index.index()]
    }

    fn name(&self, cell: &Cell, with_layers: bool) -> String {
        let Cell { place, bounds, client_only, .. } = *cell;
        let layers = if with_layers { &cell.layers[..] } else { &[] };
        let info = CellInfo { place, layers, bounds, client_only, group: GroupId(0) };
        quoted(&info.name(&self.world.settings).to_string())
    }
}

/// Of cases that each come with their cost over its threshold, the worst few of those above 1. The last comes
/// with words for how many are left out.
fn worst<T>(cases: impl Iterator<Item = (f64, T)>) -> Vec<(T, String)> {
    let mut cases: Vec<_> = cases.filter(|&(excess, _)| excess > 1.0).collect();
    cases.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let hidden = cases.len().saturating_sub(MAX_SHOWN);
    let others = |nth| {
        if nth == MAX_SHOWN && hidden > 0 { format!(" ({hidden} more like it)") } else { String::new() }
    };
    cases.into_iter().zip(1..=MAX_SHOWN).map(|((_, case), nth)| (case, others(nth))).collect()
}
