//! Every row of the scoreboard.

mod load_map;
mod world_size;

use crate::contest::{Row, Unit};

/// In the order that they are printed.
pub const ROWS: &[Row] = &[
    Row { name: "load-map", unit: Unit::GigabytesPerSecond, target: 2.5, prepare: load_map::prepare },
    Row { name: "world-size", unit: Unit::Nanoseconds, target: 0.85, prepare: world_size::prepare },
];
