//! What a `report` step prints.

use std::collections::BTreeMap;

use cellstream::pack::Kind;
use cellstream::{State, World};
use serde::Serialize;

use crate::console::{Outcome, counted, row, sample, size};

/// What is resident, with every list sorted.
#[derive(Debug, Serialize)]
pub(super) struct Report<'a> {
    activated: Vec<&'a str>,
    loaded: Vec<&'a str>,
    /// The CRC-32 of each entry's bytes, as they lie in memory.
    assets: BTreeMap<&'a str, u32>,
    failed: Vec<String>,
    io: String,
    resident_bytes: usize,
    shortfall_bytes: usize,
    cell_loads: u64,
    reads: u64,
}

impl<'a> Report<'a> {
    pub(super) fn of(world: &'a World) -> Self {
        let actors = |wanted| {
            let cells = world.cells().filter(move |&(_, state)| state == wanted);
            sorted(cells.flat_map(|(cell, _)| world.actors_in(cell).iter()).map(|actor| actor.name()))
        };
        let entries = world.assets().filter(|asset| asset.kind() == Kind::Entry);
        let stats = world.stats();
        Self {
            activated: actors(State::Activated),
            loaded: actors(State::Loaded),
            assets: entries.map(|entry| (entry.name(), crc32fast::hash(entry.bytes()))).collect(),
            failed: sorted(world.failures().map(ToString::to_string)),
            io: world.backend().to_string(),
            resident_bytes: stats.resident_bytes,
            shortfall_bytes: stats.shortfall_bytes,
            cell_loads: stats.cell_loads,
            reads: stats.reads,
        }
    }
}

impl Outcome for Report<'_> {
    fn lines(&self) -> Vec<String> {
        let (resident, short) = (size(self.resident_bytes), size(self.shortfall_bytes));
        let (loads, reads) = (counted(self.cell_loads, "cell load"), counted(self.reads, "read"));
        vec![
            row("activated", sample(&self.activated)),
            row("loaded", sample(&self.loaded)),
            row("assets", sample(self.assets.keys())),
            row("failed", self.failed.len()),
            row("memory", format_args!("{resident} resident, {short} short")),
            row("so far", format_args!("{loads}, {reads} through {}", self.io)),
            String::new(),
        ]
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items
}
