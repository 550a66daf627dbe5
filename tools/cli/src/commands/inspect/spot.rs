//! `inspect --at`: settles a world around one source, and adds up what is resident.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::pack::{Kind, Pack};
use cellstream::{Source, State, World};
use cellstream_cook::table::STATES;
use serde::Serialize;

use super::preview::{self, prefab_of};
use crate::console::{Format, Outcome, counted, kind_name, row, size};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::options::{Streaming, coordinates};

/// How many assets are listed.
const HEAVIEST: usize = 10;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "At a place")]
pub(super) struct Spot {
    /// Say what a source here keeps resident, and what that costs. Y is 0 if it is left out
    #[arg(long, value_name = "X,[Y,]Z", allow_hyphen_values = true, value_parser = point)]
    pub at: Option<DVec3>,
    /// Give the source this preset
    #[arg(long, value_name = "NAME", requires = "at")]
    preset: Option<String>,
    /// Set a layer to unloaded, loaded or activated; repeat it to set several
    #[arg(long = "layer", value_name = "NAME=STATE", requires = "at", value_parser = layer_state)]
    layers: Vec<(String, State)>,
    /// Stream as a dedicated server does, without client-only grids and proxies
    #[arg(long, requires = "at")]
    server: bool,
    #[command(flatten)]
    streaming: Streaming,
}

impl Spot {
    pub(super) fn visit(
        &self,
        (at, schedules): (DVec3, &[String]),
        pack: &Arc<Pack>,
        jobs: Scheduler,
        format: Format,
    ) -> Result {
        let (settings, mut source) = (pack.settings(), Source::at(at).haunts(0));
        if let Some(name) = &self.preset {
            let known = settings.presets.iter().map(|preset| &*preset.name);
            let unknown = || Error::unknown("the pack has no preset", name, known);
            source = source.preset(settings.find_preset(name).ok_or_else(unknown)?);
        }
        let mut world = self.streaming.world(&jobs).server(self.server).build(pack.clone())?;
        for (name, state) in &self.layers {
            let known = settings.layers.iter().map(|layer| &*layer.name);
            let unknown = || Error::unknown("the pack has no runtime layer", name, known);
            world.set_layer(settings.find_layer(name).ok_or_else(unknown)?, *state);
        }
        preview::play(schedules, &mut world)?;
        world.add_source(source).expect("the point is finite, and a pack's presets are valid");
        let mut host = Host::new(world, jobs);
        host.settle();
        format.print(&Cost::of(at, &host.world, pack))?;
        host.finish()
    }
}

/// What is resident at a place.
#[derive(Debug, Serialize)]
struct Cost<'a> {
    at: [f64; 3],
    /// All but the proxies.
    #[serde(flatten)]
    total: Share,
    grids: BTreeMap<&'a str, Share>,
    /// The cells that are not spatial.
    always: Share,
    proxies: BTreeMap<&'a str, Proxies>,
    resident_bytes: usize,
    disk_bytes: u64,
    shortfall_bytes: usize,
    heaviest: Vec<Weight<'a>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
struct Share {
    cells: usize,
    actors: usize,
}

#[derive(Debug, Default, Serialize)]
struct Proxies {
    cells: usize,
    shown: usize,
}

#[derive(Debug, Serialize)]
struct Weight<'a> {
    name: &'a str,
    kind: String,
    bytes: usize,
}

impl<'a> Cost<'a> {
    fn of(at: DVec3, world: &'a World, pack: &Pack) -> Self {
        let (mut total, mut always) = (Share::default(), Share::default());
        let (mut grids, mut proxies) = (BTreeMap::<_, Share>::new(), BTreeMap::<_, Proxies>::new());
        for (cell, state) in world.cells() {
            let grid = world.cell(cell).place.map(|place| &world.settings().grids[place.grid.index()]);
            let share = match grid {
                Some(layer) if layer.is_proxy() => {
                    let layer = proxies.entry(&*layer.name).or_default();
                    layer.cells += 1;
                    layer.shown += usize::from(state == State::Activated);
                    continue;
                }
                Some(grid) => grids.entry(&*grid.name).or_default(),
                None => &mut always,
            };
            for share in [share, &mut total] {
                share.cells += 1;
                share.actors += world.actors_in(cell).len();
            }
        }
        let stats = world.stats();
        Self {
            at: at.into(),
            total,
            grids,
            always,
            proxies,
            resident_bytes: stats.resident_bytes,
            disk_bytes: stored_bytes(world, pack),
            shortfall_bytes: stats.shortfall_bytes,
            heaviest: heaviest(world),
        }
    }
}

/// What the resident cells and characters take on the disk, with all that they need.
fn stored_bytes(world: &World, pack: &Pack) -> u64 {
    let prefabs =
        world.characters().filter(|it| world.entities().find(it.actor.id()).is_some()).filter_map(|it| {
            let (fixtures, spawner) = (&pack.settings().gameplay.fixtures, it.spawner?.name);
            let fixture =
                &fixtures[fixtures.binary_search_by_key(&spawner, |fixture| &fixture.actor).ok()?];
            prefab_of(fixture, pack)
        });
    // Those of characters are numbered after the pack's.
    let cells = world.cells().filter(|(cell, _)| cell.index() < pack.cells().len());
    let groups = pack.closure(cells.map(|(cell, _)| pack.cell(cell).group).chain(prefabs));
    groups.into_iter().map(|group| pack.group(group).stored_len()).sum()
}

fn heaviest(world: &World) -> Vec<Weight<'_>> {
    // An entry's bytes are its file's.
    let mut assets: Vec<_> = world.assets().filter(|asset| asset.kind() != Kind::Entry).collect();
    assets.sort_unstable_by_key(|asset| (Reverse(asset.bytes().len()), asset.name(), asset.kind()));
    let weights = assets.iter().take(HEAVIEST).map(|asset| Weight {
        name: asset.name(),
        kind: kind_name(asset.kind()),
        bytes: asset.bytes().len(),
    });
    weights.collect()
}

impl Outcome for Cost<'_> {
    fn lines(&self) -> Vec<String> {
        let share =
            |share: &Share| format!("{} in {}", counted(share.actors, "actor"), counted(share.cells, "cell"));
        let mut lines = vec![row("at", format_args!("{:?}", self.at)), row("resident", share(&self.total))];
        lines.extend(self.grids.iter().map(|(name, it)| row("grid", format_args!("{name}: {}", share(it)))));
        lines.extend((self.always.cells > 0).then(|| row("not spatial", share(&self.always))));
        lines.extend(self.proxies.iter().map(|(name, Proxies { cells, shown })| {
            row("proxies", format_args!("{name}: {}, {shown} shown", counted(*cells, "cell")))
        }));
        lines.push(row("in memory", size(self.resident_bytes)));
        lines.push(row("on disk", size(self.disk_bytes)));
        if self.shortfall_bytes > 0 {
            let short = size(self.shortfall_bytes);
            lines.push(row("left out", format_args!("{short}; raise `--memory` to count it")));
        }
        lines.extend(self.heaviest.iter().enumerate().map(|(nth, Weight { name, kind, bytes })| {
            row(if nth == 0 { "heaviest" } else { "" }, format_args!("{:<11}{kind} {name}", size(*bytes)))
        }));
        lines
    }
}

fn point(text: &str) -> std::result::Result<DVec3, &'static str> {
    match coordinates(text).as_deref() {
        Some(&[x, z]) => Ok(DVec3::new(x, 0.0, z)),
        Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err("write X,Z or X,Y,Z in metres, such as `120,-40`, each at most 1e9"),
    }
}

fn layer_state(text: &str) -> std::result::Result<(String, State), &'static str> {
    let read = |(name, word): (&str, &str)| {
        STATES.iter().find(|(known, _)| *known == word).map(|&(_, state)| (name.into(), state))
    };
    text.rsplit_once('=').and_then(read).ok_or("write NAME=unloaded, NAME=loaded or NAME=activated")
}
