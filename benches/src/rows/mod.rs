//! Every row of the scoreboard.

mod agents;
mod fixtures;
mod heap;
mod jobs;
mod label;
mod layout;
mod load_map;
mod lod;
mod nav;
mod net;
mod open_cell;
mod read;
mod read_small;
mod recook;
mod save;
mod world_size;

pub use lod::print_moving as print_moving_tiers;
pub use nav::path::print_reachable as print_reachable_paths;
pub use net::print_idle as print_idle_client;

use crate::contest::{Row, Unit};

/// In the order that they are printed.
pub const ROWS: &[Row] = &[
    Row { name: "spawn", unit: Unit::Nanoseconds, target: 3.0, prepare: jobs::spawn::prepare },
    Row { name: "graph", unit: Unit::Nanoseconds, target: 1.5, prepare: jobs::graph::prepare_empty },
    Row { name: "graph-work", unit: Unit::Nanoseconds, target: 1.0, prepare: jobs::graph::prepare_working },
    Row { name: "join", unit: Unit::Nanoseconds, target: 2.0, prepare: jobs::join::prepare },
    Row { name: "for", unit: Unit::Microseconds, target: 1.0, prepare: jobs::light_loop::prepare },
    Row {
        name: "frame-under-load",
        unit: Unit::Milliseconds,
        target: 4.0,
        prepare: jobs::under_load::prepare,
    },
    Row { name: "heap", unit: Unit::PercentHeld, target: 1.12, prepare: heap::prepare },
    Row { name: "read", unit: Unit::GigabytesPerSecond, target: 0.85, prepare: read::prepare },
    Row { name: "read-small", unit: Unit::GigabytesPerSecond, target: 1.8, prepare: read_small::prepare },
    Row { name: "load-map", unit: Unit::GigabytesPerSecond, target: 2.5, prepare: load_map::prepare },
    Row { name: "open-cell", unit: Unit::Nanoseconds, target: 1.0, prepare: open_cell::prepare },
    Row { name: "world-size", unit: Unit::Nanoseconds, target: 0.85, prepare: world_size::prepare },
    Row { name: "label", unit: Unit::Milliseconds, target: 8.0, prepare: label::prepare },
    Row { name: "layout", unit: Unit::Reads, target: 1.7, prepare: layout::prepare },
    Row { name: "recook", unit: Unit::Milliseconds, target: 20.0, prepare: recook::prepare },
    Row { name: "save", unit: Unit::Milliseconds, target: 10.0, prepare: save::prepare },
    Row { name: "lod", unit: Unit::Nanoseconds, target: 2.5, prepare: lod::prepare::<0> },
    Row { name: "agents", unit: Unit::Milliseconds, target: 50.0, prepare: agents::prepare },
    Row { name: "bake", unit: Unit::Milliseconds, target: 2.0, prepare: nav::bake::prepare_samples },
    Row { name: "bake-terrain", unit: Unit::Milliseconds, target: 3.0, prepare: nav::bake::prepare_terrain },
    Row { name: "path", unit: Unit::Microseconds, target: 1.5, prepare: nav::path::prepare_samples::<false> },
    Row { name: "path-long", unit: Unit::Microseconds, target: 10.0, prepare: nav::path::prepare_long },
    Row { name: "markers", unit: Unit::Nanoseconds, target: 0.5, prepare: fixtures::prepare_markers },
    Row { name: "slots", unit: Unit::Nanoseconds, target: 0.5, prepare: fixtures::prepare_slots },
    Row { name: "net-tick", unit: Unit::Microseconds, target: 0.85, prepare: net::prepare::<false> },
    Row { name: "net-bytes", unit: Unit::BytesPerSecond, target: 0.95, prepare: net::prepare::<true> },
];
