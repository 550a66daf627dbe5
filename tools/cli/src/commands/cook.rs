//! `cellstream cook`.

use std::path::PathBuf;

use cellstream::pack::Pack;
use cellstream_cook::Cooker;

use super::inspect::Summary;
use crate::console::{Format, tell};
use crate::error::Result;
use crate::options::Threads;
use crate::progress;

/// Cook a world, or one model, into a pack
///
/// A world with mistakes gets all of them reported, and no pack. A cook that fails or is killed leaves the
/// old pack whole, and a game may keep that pack mounted meanwhile.
#[derive(Debug, clap::Args)]
pub(crate) struct Cook {
    /// A folder with a world.toml, or a .gltf, .glb or .obj file
    world: PathBuf,
    /// The pack's folder, new or to update
    #[arg(short, long, value_name = "PACK")]
    out: PathBuf,
    /// Follow `debug_links` too
    #[arg(long)]
    debug: bool,
    /// Keep only this root asset; repeat it to keep several
    #[arg(long = "root", value_name = "ID")]
    roots: Vec<String>,
    #[command(flatten)]
    threads: Threads,
}

impl Cook {
    pub(super) fn run(self, format: Format) -> Result {
        let jobs = self.threads.for_batch()?;
        let cooker = self.roots.iter().fold(Cooker::new(&jobs), Cooker::root).debug(self.debug);
        let warnings = cooker.on_progress(progress::of_cook()).cook(&self.world, &self.out)?;
        tell::diagnostics(&warnings);
        format.print(&Summary::of(&Pack::open(&self.out)?))
    }
}
