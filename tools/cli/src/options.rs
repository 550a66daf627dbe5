//! Flags that several commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use cellstream::io::Backend;
use cellstream::jobs::{Scheduler, SchedulerBuilder};
use cellstream::{World, WorldBuilder};
use cellstream_cook::Cooker;
use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};

use crate::error::{Error, Result};
use crate::trace;

/// The most in a coordinate.
pub(crate) const MAX_METRES: f64 = 1e9;
/// The cache, in the world folder. Nothing there is read as a part of the world.
const CACHE: &str = ".cellstream-cache";
const MAX_JOBS: usize = SchedulerBuilder::MAX_WORKERS;

#[derive(Debug, Args)]
pub(crate) struct Threads {
    /// How many threads share the work, the main one included [default: one for each core]
    #[arg(short, long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_JOBS as u64))]
    jobs: Option<usize>,
}

impl Threads {
    /// For work that the command waits for.
    pub(crate) fn for_batch(&self) -> Result<Scheduler> {
        self.start(0)
    }

    /// With low-priority threads besides, which decode loads while frames go on. One job gets none.
    pub(crate) fn for_streaming(&self) -> Result<Scheduler> {
        self.start(self.count() / 2)
    }

    fn start(&self, background: usize) -> Result<Scheduler> {
        Scheduler::builder()
            .workers(self.count() - 1)
            .background_workers(background)
            .profiler(trace::profiler())
            .build()
            .map_err(Error::Threads)
    }

    fn count(&self) -> usize {
        self.jobs
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_JOBS))
    }
}

#[derive(Debug, Args)]
pub(crate) struct AddOn {
    /// Treat the world as an add-on to this pack, whatever `base` its world.toml names
    #[arg(long, value_name = "PACK")]
    base: Option<PathBuf>,
}

impl AddOn {
    pub(crate) fn apply<'a>(&self, cooker: Cooker<'a>) -> Cooker<'a> {
        self.base.iter().fold(cooker, Cooker::base)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Caching {
    /// Where cooks keep their work, to skip what is unchanged [default: WORLD/.cellstream-cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Do all the work, and keep none
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

impl Caching {
    /// A lone model has no folder of its own to keep one in.
    pub(crate) fn apply<'a>(&self, cooker: Cooker<'a>, world: &Path) -> Cooker<'a> {
        let default = || (!self.no_cache && world.is_dir()).then(|| world.join(CACHE));
        self.cache.clone().or_else(default).into_iter().fold(cooker, Cooker::cache)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Streaming {
    /// How the pack is read
    #[arg(long, value_enum, default_value_t = Io::Auto)]
    io: Io,
    /// The most that cells and assets may take, such as 64MiB or 2GB
    #[arg(long, value_name = "SIZE", default_value = "512MiB", value_parser = budget)]
    memory: usize,
    /// Never read this class of assets, such as render or audio; repeat it for several
    #[arg(long, value_name = "CLASS")]
    without: Vec<String>,
}

impl Streaming {
    pub(crate) fn world(&self, jobs: &Scheduler) -> WorldBuilder {
        self.without.iter().fold(World::builder(jobs), WorldBuilder::without).memory_budget(self.memory).io(
            match self.io {
                Io::Auto => Backend::Auto,
                Io::Uring => Backend::Uring,
                Io::Threads => Backend::Threads,
            },
        )
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Io {
    /// io_uring where it works, and the thread pool elsewhere
    Auto,
    /// io_uring with direct reads, or an error
    Uring,
    /// A pool of threads that read through the system's cache
    Threads,
}

/// Reads numbers with commas between them.
pub(crate) fn coordinates(text: &str) -> Option<Vec<f64>> {
    let number = |part: &str| part.trim().parse().ok().filter(|it: &f64| it.abs() <= MAX_METRES);
    text.split(',').map(number).collect()
}

fn budget(text: &str) -> std::result::Result<usize, &'static str> {
    let ByteSize(bytes) = text.parse().map_err(|_| "write a number and a unit, such as `512MiB`")?;
    if !(ByteSize::kib(4)..=ByteSize::tib(1)).contains(&ByteSize(bytes)) {
        return Err("a budget is from 4KiB to 1TiB, and a number with no unit is bytes");
    }
    bytes.try_into().map_err(|_| "this machine cannot address that much")
}
