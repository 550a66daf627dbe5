//! `cellstream cook`.

use std::io;
use std::path::{Path, PathBuf};

use cellstream::pack::Pack;
use cellstream_cook::{BuildCount, Cooked, Cooker, Shard};
use serde::Serialize;

use super::Extend;
use super::inspect::Summary;
use crate::console::{Format, Outcome, counted, row, tell};
use crate::error::{Error, Result};
use crate::minimap::Minimap;
use crate::options::{AddOn, Caching, Threads};
use crate::output;
use crate::{order, progress};

/// Cook a world, or one model, into a pack
///
/// A world with mistakes gets all of them reported, and no pack. A cook that fails or is killed leaves the
/// old pack whole, and a game may keep that pack mounted meanwhile.
#[derive(Debug, clap::Args)]
pub(crate) struct Cook {
    /// A folder with a world.toml, or a .gltf, .glb or .obj file
    world: PathBuf,
    /// The pack's folder, new or to update
    #[arg(short, long, value_name = "PACK", required_unless_present = "shard")]
    out: Option<PathBuf>,
    /// Fill the cache with the Ith of N shares of the work, counted from 1, and write no pack
    #[arg(long, value_name = "I/N", conflicts_with_all = ["no_cache", "minimap"])]
    shard: Option<Shard>,
    /// Follow `debug_links` too
    #[arg(long)]
    debug: bool,
    /// Keep only this root asset or spawnable prefab; repeat it to keep several
    #[arg(long = "root", value_name = "ID")]
    roots: Vec<String>,
    /// Build and store only this set of world.toml, and any --root; repeat it for several
    #[arg(long = "set", value_name = "NAME")]
    sets: Vec<String>,
    /// Leave out this class of assets, such as render or audio; repeat it for several
    #[arg(long, value_name = "CLASS")]
    without: Vec<String>,
    /// Store assets in the order that `run --record` wrote to this file; repeat it for several runs
    #[arg(long = "order", value_name = "FILE")]
    orders: Vec<PathBuf>,
    /// Also write the pack's minimap to this PNG file
    #[arg(long, value_name = "FILE")]
    minimap: Option<PathBuf>,
    #[command(flatten)]
    caching: Caching,
    #[command(flatten)]
    add_on: AddOn,
    #[command(flatten)]
    threads: Threads,
}

impl Cook {
    pub(super) fn run(self, format: Format, extend: Extend<'_>) -> Result {
        let jobs = self.threads.for_batch()?;
        let cooker = self
            .roots
            .iter()
            .fold(self.add_on.apply(extend(Cooker::new(&jobs))), Cooker::root)
            .debug(self.debug);
        let cooker = self.sets.iter().fold(cooker, Cooker::set);
        let orders = self.orders.iter().map(|path| order::read(path)).collect::<Result<Vec<_>>>()?;
        let cooker = cooker.order(orders.concat());
        let cooker = self.without.iter().fold(cooker, Cooker::without);
        let cooker = self.caching.apply(cooker, &self.world).on_progress(progress::of_cook());
        let (cooked, out) = match (self.shard, &self.out) {
            (Some(shard), _) => (cooker.cook_shard(&self.world, shard)?, None),
            (None, Some(out)) => (cooker.cook(&self.world, out)?, Some(out)),
            (None, None) => unreachable!("the command line has one of them"),
        };
        let Cooked { warnings, builds, models, segments, .. } = cooked;
        tell::diagnostics(&warnings);
        let pack = out.map(Pack::open).transpose()?;
        if let Some((pack, path)) = pack.as_ref().zip(self.minimap) {
            write_minimap(pack, &path)?;
        }
        format.print(&Receipt { summary: pack.as_ref().map(Summary::of), builds, work: [models, segments] })
    }
}

fn write_minimap(pack: &Pack, path: &Path) -> Result {
    let missing = || {
        let cause =
            "the pack has no minimap; add `[minimap]` to world.toml, and name it if you give `--root`";
        Error::file(path)(io::Error::other(cause))
    };
    output::write(path, Minimap::of(pack)?.ok_or_else(missing)?.png)
}

/// What `inspect` would say of the pack, and what work it took.
#[derive(Debug, Serialize)]
struct Receipt {
    #[serde(flatten)]
    summary: Option<Summary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    builds: Vec<BuildCount>,
    /// The models and the segments.
    #[serde(skip)]
    work: [BuildCount; 2],
}

impl Outcome for Receipt {
    fn lines(&self) -> Vec<String> {
        let build = |BuildCount { name, built, skipped, .. }: &BuildCount| {
            row("built", format_args!("{name}: {}, and skipped {skipped}", counted(*built, "cell")))
        };
        let work = self.work.iter().filter(|it| it.built + it.skipped > 0);
        let work = work.map(|it| row(&it.name, format_args!("{} new, {} unchanged", it.built, it.skipped)));
        self.summary
            .iter()
            .flat_map(Summary::lines)
            .chain(self.builds.iter().map(build))
            .chain(work)
            .collect()
    }
}
