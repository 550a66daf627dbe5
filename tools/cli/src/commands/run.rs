//! `cellstream run`.

use std::path::PathBuf;
use std::sync::Arc;

use cellstream::Pace;
use cellstream::pack::Pack;

use crate::console::Format;
use crate::error::Result;
use crate::host::Host;
use crate::options::{Streaming, Threads};
use crate::script;
use crate::trace::Recording;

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
  frames             count
  settle, catch_up
  progress, wait     [source, destination, or region with state]
  explain            actor, [mount]
  height             at
  report

The keys of a source:
  preset, enabled, facing, sector, velocity, goal, lookahead, haunts, and those of a preset:
  state, priority, grids, exclude_grids, proxies, range, range_scale, blocking, shapes";

/// Stream a pack as a script directs
///
/// The whole script is checked before any of it plays. A cell or a root that cannot load is reported at
/// once, the script plays on, and the status is 1 at its end.
#[derive(Debug, clap::Args)]
#[command(after_long_help = STEPS)]
pub(crate) struct Run {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// A TOML file of [[step]] tables; `--help` lists the steps
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    /// Record every thread's work to this file, for Perfetto or `cellstream profile`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Stream as a dedicated server does, without client-only grids and proxies
    #[arg(long)]
    server: bool,
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

impl Run {
    pub(super) fn run(self, format: Format) -> Result {
        let pack = Arc::new(Pack::open(&self.pack)?);
        let steps = script::read(&self.script, &pack)?;
        let jobs = self.threads.for_streaming()?;
        // A script's time is simulated, so no clock may cut a frame's events short.
        let world =
            self.streaming.world(&jobs).server(self.server).pace(Pace::Events(usize::MAX)).build(pack)?;
        let recording = self.trace.map(|path| Recording::start(path, &jobs)).transpose()?;
        let mut host = Host::new(world, jobs);
        let played = script::play(steps, &mut host, format);
        recording.map(Recording::finish).transpose()?;
        played.and_then(|()| host.finish())
    }
}
