//! Reads `[check]`: how much of each cost a world may have before it draws a warning.

use super::table::{Item, Table};

/// Each is infinite where its warning is turned off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thresholds {
    /// The distance between the actors of a cluster, in loading ranges.
    pub cluster_span: f64,
    pub cluster_actors: f64,
    /// The size of a spatial actor, in loading ranges.
    pub actor_size: f64,
    /// The size of a cell with all that it needs, in MiB.
    pub cell_mib: f64,
    pub cell_actors: f64,
    /// The combinations of layers in one square of a grid.
    pub layer_combinations: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            cluster_span: 4.0,
            cluster_actors: 1000.0,
            actor_size: 8.0,
            cell_mib: 256.0,
            cell_actors: 50_000.0,
            layer_combinations: 32.0,
        }
    }
}

impl Thresholds {
    pub(super) fn read(table: &mut Table<'_>) -> Self {
        let (defaults, mut read) =
            (Self::default(), |key, default| table.optional(key).and_then(read_threshold).unwrap_or(default));
        Self {
            cluster_span: read("cluster_span", defaults.cluster_span),
            cluster_actors: read("cluster_actors", defaults.cluster_actors),
            actor_size: read("actor_size", defaults.actor_size),
            cell_mib: read("cell_mib", defaults.cell_mib),
            cell_actors: read("cell_actors", defaults.cell_actors),
            layer_combinations: read("layer_combinations", defaults.layer_combinations),
        }
    }
}

/// Reads a number, `false` for no warning, or `true` for the default.
fn read_threshold(item: Item<'_>) -> Option<f64> {
    if item.is_boolean() { (!item.boolean()?).then_some(f64::INFINITY) } else { item.number_in(0.0..=1e12) }
}
