//! What a `report` step prints.

use std::collections::BTreeMap;

use cellstream::pack::{Kind, LayerId};
use cellstream::persist::ActorName;
use cellstream::{Asset, AssetId, Lag, State, World};
use serde::Serialize;

use crate::console::{Outcome, counted, full_name, row, sample, size, sorted, state_name};

/// What is resident, with every list sorted.
#[derive(Debug, Serialize)]
pub(super) struct Report<'a> {
    activated: Vec<String>,
    loaded: Vec<String>,
    /// The cells of those that are shown.
    proxies: Vec<String>,
    /// The CRC-32 of each entry's bytes, as they lie in memory.
    assets: BTreeMap<String, u32>,
    /// The actors of each spawnable prefab.
    prefabs: BTreeMap<String, Vec<&'a str>>,
    layers: BTreeMap<&'a str, &'static str>,
    failed: Vec<String>,
    /// The cells that are wanted and not installed.
    absent: Vec<String>,
    lag: &'static str,
    io: String,
    resident_bytes: usize,
    cached_bytes: usize,
    shortfall_bytes: usize,
    cell_loads: u64,
    reads: u64,
}

impl<'a> Report<'a> {
    pub(super) fn of(world: &'a World, packs: &[String]) -> Self {
        let cells = |wanted, is_proxy| {
            let cells = world.cells().filter(move |&(_, state)| state == wanted).map(|(cell, _)| cell);
            cells.filter(move |&cell| world.is_proxy(cell) == is_proxy)
        };
        let actors = |wanted| {
            sorted(cells(wanted, false).flat_map(|cell| {
                let actors = world.entities_in(cell).filter_map(|entity| world.actor(entity));
                actors.map(move |actor| full_name(ActorName::owned(world.owner_of(cell), actor.name())))
            }))
        };
        let name = |asset: Asset<'a>| {
            let own = AssetId::of(asset.kind(), asset.name());
            let pack = packs.iter().map(String::as_str).find(|pack| own.in_pack(pack) == asset.id());
            full_name(ActorName::owned(pack.unwrap_or(""), asset.name()))
        };
        let entries = world.assets().filter(|asset| asset.kind() == Kind::Entry);
        let prefabs = world.assets().filter_map(|asset| {
            let actors = world.prefab(asset.id())?;
            Some((name(asset), sorted(actors.iter().map(|actor| actor.name()))))
        });
        let layers = (0..).map(LayerId).zip(&world.settings().layers);
        let stats = world.stats();
        Self {
            activated: actors(State::Activated),
            loaded: actors(State::Loaded),
            proxies: sorted(cells(State::Activated, true).map(|cell| world.cell_name(cell))),
            assets: entries.map(|entry| (name(entry), crc32fast::hash(entry.bytes()))).collect(),
            prefabs: prefabs.collect(),
            layers: layers.map(|(id, layer)| (&*layer.name, state_name(world.layer_state(id)))).collect(),
            failed: sorted(world.failures().map(ToString::to_string)),
            absent: sorted(world.absent_cells().map(|cell| world.cell_name(cell))),
            lag: match world.lag() {
                Lag::None => "none",
                Lag::Blocking => "blocking",
                _ => "slow",
            },
            io: world.backend().to_string(),
            resident_bytes: stats.resident_bytes,
            cached_bytes: stats.cached_bytes,
            shortfall_bytes: stats.shortfall_bytes,
            cell_loads: stats.cell_loads,
            reads: stats.reads,
        }
    }
}

impl Outcome for Report<'_> {
    fn lines(&self) -> Vec<String> {
        let [resident, cached, short] =
            [self.resident_bytes, self.cached_bytes, self.shortfall_bytes].map(size);
        let (loads, reads) = (counted(self.cell_loads, "cell load"), counted(self.reads, "read"));
        vec![
            row("activated", sample(&self.activated)),
            row("loaded", sample(&self.loaded)),
            row("proxies", sample(&self.proxies)),
            row("assets", sample(self.assets.keys())),
            row("prefabs", sample(self.prefabs.keys())),
            row("layers", sample(self.layers.iter().map(|(name, state)| format!("{name} {state}")))),
            row("failed", self.failed.len()),
            row("absent", sample(&self.absent)),
            row("lag", self.lag),
            row("memory", format_args!("{resident} resident, {cached} cached, {short} short")),
            row("so far", format_args!("{loads}, {reads} through {}", self.io)),
            String::new(),
        ]
    }
}
