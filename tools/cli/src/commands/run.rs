//! `cellstream run`.

use std::path::PathBuf;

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

The steps, with their keys:
  source            name, at; optional range, state, grids, priority, and facing with sector
  move              name, to, speed
  remove_source     name
  request, release  asset
  layer             name, state
  frames            count
  settle
  report";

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
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

impl Run {
    pub(super) fn run(self, format: Format) -> Result {
        let pack = Pack::open(&self.pack)?;
        let steps = script::read(&self.script, &pack)?;
        let jobs = self.threads.for_streaming()?;
        // A script's time is simulated, so no clock may cut a frame's events short.
        let world = self.streaming.world(&jobs).pace(Pace::Events(usize::MAX)).build(pack)?;
        let recording = self.trace.map(|path| Recording::start(path, &jobs)).transpose()?;
        let mut host = Host::new(world, jobs);
        let played = script::play(steps, &mut host, format);
        recording.map(Recording::finish).transpose()?;
        played.and_then(|()| host.finish())
    }
}
