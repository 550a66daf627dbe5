//! `cellstream run`.

use std::path::PathBuf;
use std::time::Duration;

use cellstream::jobs::Scheduler;
use cellstream::pack::Pack;
use cellstream::{MountError, Pace};
use cellstream_cook::{Cooker, LiveWorld};
use serde::Serialize;

use super::Extend;
use crate::console::{Format, Outcome, counted, row, tell};
use crate::error::Result;
use crate::host::Host;
use crate::options::{Caching, Streaming, Threads};
use crate::order::Order;
use crate::script::{self, Player, Stage, Step};
use crate::trace::Recording;

/// The time between two looks at a watched world's files.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

const STEPS: &str = "\
A script is a TOML file of steps:

  [[step]]
  do = \"source\"
  name = \"player\"
  at = [0, 0, 0]

  [[step]]
  do = \"settle\"

  [[step]]
  do = \"report\"

The steps, with their keys; those in [ ] are optional:
  source             name, at or follow, [the keys of a source]
  move               name, to, speed
  remove_source      name
  prepare, teleport  name, [at, follow, the keys of a source]
  commit, cancel     name
  request, release   asset or prefab, [mount]
  layer              name, state
  mount              name, pack, [position, rotation]
  unmount            name
  generate           name, [tile_size, grid, layers, heights, wavelength, octaves, roughness, squares,
                     reserve, scatter]
  frames             count
  settle, catch_up
  progress, wait     [source, destination, or region with state]
  explain            actor, [mount]
  height             at
  get, destroy       actor, field (get only), [owner]
  set                actor, field, value, [owner]
  spawn              actor, at, [prefab, rotation, owner]
  reset              tag, [only]
  fact               name, [value]
  save, load         file
  path               from, to, [size, avoid, approach]
  obstacle           name, [at, and box with rotation, or radius or outline with height]
  link               name, [from, to, one_way, area, open]
  walk               actor, [to, speed, size, owner]
  schedule           name, [policy]
  end_schedule       name
  time               advance or to
  condition          name, value
  detach, attach, respawn
                     actor, [owner]
  claim              actor, object with [slot] or the keys of a search, [owner, object_owner]
  use, unclaim       actor, object, [owner, object_owner]
  markers, slots     [the keys of a search: at, range, region, space, tags]
  schedules, characters
  report

The keys of a source:
  preset, enabled, facing, sector, velocity, goal, lookahead, haunts, resolution, and those of a preset:
  state, priority, grids, exclude_grids, proxies, range, range_scale, blocking, shapes";

/// Stream a pack, or a world unpacked, as a script directs
///
/// The whole script is checked before any of it plays. A cell or a root that cannot load is reported at
/// once, the script plays on, and the status is 1 at its end.
#[derive(Debug, clap::Args)]
#[command(after_long_help = STEPS)]
pub(crate) struct Run {
    /// A folder that `cook` has written; or one with a world.toml, whose cells are built as they are wanted
    #[arg(value_name = "PACK_OR_WORLD")]
    pack: PathBuf,
    /// A TOML file of [[step]] tables; `--help` lists the steps
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    /// Record every thread's work to this file, for Perfetto or `cellstream profile`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a page with a map of the run, its frame times, its memory and its worst hitches to this file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the order in which assets were first used to this file, for `cook --order`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Stream as a dedicated server does, without client-only grids and proxies
    #[arg(long)]
    server: bool,
    /// What generated land follows from
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,
    /// After the script, reload and report whenever the world's files change, until stopped
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    caching: Caching,
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

impl Run {
    pub(super) fn run(self, format: Format, extend: Extend<'_>) -> Result {
        let jobs = self.threads.for_streaming()?;
        let is_world = self.watch || self.pack.join("world.toml").exists();
        let open = || self.caching.apply(extend(Cooker::new(&jobs)), &self.pack).live(&self.pack);
        let live = is_world.then(open).transpose()?;
        let stage = match &live {
            Some(live) => {
                tell::diagnostics(live.current().warnings());
                Stage::Unpacked(live.current())
            }
            None => Stage::Packed(Pack::open(&self.pack)?.into()),
        };
        let (mut player, steps) = self.start(&stage, &jobs, format)?;
        let recording = Recording::start(self.trace.as_deref(), self.report.as_deref(), &jobs)?;
        recording.watch(&mut player.host);
        player.host.seen.order = self.record.is_some().then(Order::default);
        let played = player.play(steps);
        recording.finish(&mut player.host, || stage.minimap())?;
        player
            .host
            .seen
            .order
            .take()
            .zip(self.record.as_ref())
            .map(|(order, path)| order.save(path))
            .transpose()?;
        played?;
        let Some(mut live) = live.filter(|_| self.watch) else { return player.host.finish() };
        tell::note(format_args!("watching `{}`; stop with Ctrl-C", self.pack.display()));
        loop {
            std::thread::sleep(WATCH_INTERVAL);
            if let Err(error) = self.follow_edits(&mut live, &mut player, (&jobs, format)) {
                tell::failure(&error);
                tell::note("the last good version stays");
            }
        }
    }

    fn start(&self, stage: &Stage, jobs: &Scheduler, format: Format) -> Result<(Player, Vec<Step>)> {
        let steps = script::read(Some(&self.script), stage)?;
        // A script's time is simulated, so no clock may cut a frame's events short.
        let world =
            self.streaming.world(jobs).server(self.server).seed(self.seed).pace(Pace::Events(usize::MAX));
        Ok((Player::new(Host::new(world.build(stage.provider())?, jobs.clone()), format), steps))
    }

    fn follow_edits(
        &self,
        live: &mut LiveWorld<'_>,
        player: &mut Player,
        (jobs, format): (&Scheduler, Format),
    ) -> Result {
        let Some(edited) = live.refresh()? else { return Ok(()) };
        tell::diagnostics(edited.warnings());
        player.host.settle();
        match player.host.world.reload(edited.clone()) {
            Err(MountError::Redeclared { what }) => {
                tell::note(format_args!("the {what} have changed, so the script starts again"));
                let steps;
                (*player, steps) = self.start(&Stage::Unpacked(edited), jobs, format)?;
                player.play(steps)
            }
            reloading => {
                reloading?;
                (player.host.seen.arrived_actors, player.host.seen.departed_actors) = (0, 0);
                player.host.settle();
                let seen = &player.host.seen;
                format.print(&Reloaded { left: seen.departed_actors, arrived: seen.arrived_actors })?;
                player.play(vec![Step::Report])
            }
        }
    }
}

/// How many actors an edit has exchanged.
#[derive(Debug, Serialize)]
struct Reloaded {
    left: usize,
    arrived: usize,
}

impl Outcome for Reloaded {
    fn lines(&self) -> Vec<String> {
        vec![row(
            "reloaded",
            format_args!("{} left, and {} arrived", counted(self.left, "actor"), self.arrived),
        )]
    }
}
