//! `cellstream cook`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use cellstream::pack::{AssetId, Pack};
use cellstream_cook::{BuildCount, Cooker};
use serde::Serialize;

use super::Extend;
use super::inspect::Summary;
use crate::console::{Format, Outcome, counted, row, tell};
use crate::error::{Error, Result};
use crate::options::{AddOn, Threads};
use crate::progress;

/// The cache, in the world folder. Nothing there is read as a part of the world.
const CACHE: &str = ".cellstream-cache";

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
    /// Keep only this root asset or spawnable prefab; repeat it to keep several
    #[arg(long = "root", value_name = "ID")]
    roots: Vec<String>,
    /// Where builders keep their results, to skip unchanged cells [default: WORLD/.cellstream-cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Build every cell, and keep nothing
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// Also write the pack's minimap to this PNG file
    #[arg(long, value_name = "FILE")]
    minimap: Option<PathBuf>,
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
        let cooker = self.cache().into_iter().fold(cooker, Cooker::cache);
        let cooked = cooker.on_progress(progress::of_cook()).cook(&self.world, &self.out)?;
        tell::diagnostics(&cooked.warnings);
        let pack = Pack::open(&self.out)?;
        if let Some(path) = &self.minimap {
            write_minimap(&pack, path)?;
        }
        format.print(&Receipt { summary: Summary::of(&pack), builds: cooked.builds })
    }

    /// A lone model has no folder of its own to keep one in.
    fn cache(&self) -> Option<PathBuf> {
        self.cache.clone().or_else(|| (!self.no_cache && self.world.is_dir()).then(|| self.world.join(CACHE)))
    }
}

fn write_minimap(pack: &Pack, path: &Path) -> Result {
    let missing = || {
        let cause =
            "the pack has no minimap; add `[minimap]` to world.toml, and name it if you give `--root`";
        Error::file(path)(io::Error::other(cause))
    };
    let root = pack.root(pack.find_root(AssetId::named("minimap")).ok_or_else(missing)?);
    let png = pack.read(root.group, |objects| {
        let find = |id| objects.iter().find(|object| object.id == id);
        Some(find(find(root.id)?.links[0])?.bytes.to_vec())
    })?;
    fs::write(path, png.ok_or_else(missing)?).map_err(Error::file(path))
}

/// What `inspect` would say of the pack, and what the builders did.
#[derive(Debug, Serialize)]
struct Receipt {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    builds: Vec<BuildCount>,
}

impl Outcome for Receipt {
    fn lines(&self) -> Vec<String> {
        let build = |BuildCount { name, built, skipped, .. }: &BuildCount| {
            row("built", format_args!("{name}: {}, and skipped {skipped}", counted(*built, "cell")))
        };
        self.summary.lines().into_iter().chain(self.builds.iter().map(build)).collect()
    }
}
