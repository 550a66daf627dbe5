//! `cellstream demo`.

use std::path::PathBuf;
use std::time::Instant;

use cellstream::pack::Pack;
use cellstream_cook::Cooker;
use clap::value_parser;
use serde::Serialize;

use super::inspect::Summary;
use crate::console::{Format, Outcome, counted, row, size, tell};
use crate::demo::{self, Flight, Folder, Route};
use crate::error::Result;
use crate::host::Host;
use crate::minimap::Minimap;
use crate::options::{Streaming, Threads};
use crate::trace::Recording;
use crate::{os, progress};

/// Generate a world, cook it, fly through it and print what that cost
///
/// The flight runs in real time at 60 frames a second. A frame's time is the world's update and the taking
/// of its events; nothing is drawn. Then villagers walk, on the cooked navmesh and on generated land.
#[derive(Debug, clap::Args)]
pub(crate) struct Demo {
    /// Keep DIR/world and DIR/pack, and write DIR/report.html and DIR/trace.json [default: keep nothing]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The same seed gives the same world
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many actors the world has; it grows to keep their density
    #[arg(long, value_name = "N", default_value_t = 120_000)]
    #[arg(value_parser = value_parser!(u32).range(i64::from(demo::ACTORS_PER_TILE)..=4_000_000))]
    actors: u32,
    /// How long the flight lasts
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=3600))]
    seconds: u32,
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

impl Demo {
    pub(super) fn run(self, format: Format) -> Result {
        let jobs = self.threads.for_streaming()?;
        let folder = self.out.map_or_else(Folder::temporary, Folder::kept)?;
        let [trace, report] = folder.records();
        let recording = Recording::start(trace.as_deref(), report.as_deref(), &jobs)?;
        let cook_seconds = folder.fill(|world, pack| {
            demo::generate(world, self.seed, self.actors)?;
            let _cook = jobs.profiler().scope("cook");
            let began = Instant::now();
            let warnings = Cooker::new(&jobs).on_progress(progress::of_cook()).cook(world, pack)?.warnings;
            tell::diagnostics(&warnings);
            Ok(began.elapsed().as_secs_f64())
        })?;

        let pack = Pack::open(folder.pack())?;
        let (summary, route) = (Summary::of(&pack), Route::over(&pack));
        let minimap = Minimap::of(&pack)?;
        let mut host = Host::new(self.streaming.world(&jobs).build(pack)?, jobs);
        recording.watch(&mut host);
        let flight = route.fly(&mut host, self.seconds)?;
        let figures = Figures { pack: summary, cook_seconds, flight, process_peak_bytes: os::peak_memory() };
        recording.finish(&mut host, || minimap)?;
        folder.own_records()?;
        format.print(&figures)?;
        host.finish()
    }
}

#[derive(Debug, Serialize)]
struct Figures {
    #[serde(flatten)]
    pack: Summary,
    cook_seconds: f64,
    #[serde(flatten)]
    flight: Flight,
    process_peak_bytes: Option<u64>,
}

impl Outcome for Figures {
    fn lines(&self) -> Vec<String> {
        let Self { pack, cook_seconds, flight, process_peak_bytes } = self;
        let Flight { first_load_ms, metres, frame_ms, late_frames, proxies, cellar_ms, io, .. } = flight;
        let (actors, cells) = (counted(pack.actors, "actor"), counted(pack.cells, "cell"));
        let (loads, arrivals) = (counted(flight.cell_loads, "cell"), counted(flight.arrived_actors, "actor"));
        let (frames, reads) = (counted(flight.frames, "frame"), counted(flight.reads, "read"));
        let process =
            process_peak_bytes.map(|peak| format!("; {} in the process, cook included", size(peak)));
        vec![
            row("world", format_args!("{actors} in {cells}, {}", counted(pack.triangles, "triangle"))),
            row("cook", format_args!("{cook_seconds:.2} s, to a pack of {}", size(pack.bytes))),
            row("first load", format_args!("{first_load_ms:.1} ms")),
            row("flight", format_args!("{metres:.0} m in {frames}")),
            row("frame time", frame_ms),
            row("late frames", format_args!("{late_frames} with a cell close to the camera not activated")),
            row("horizon", format_args!("{proxies} proxies shown")),
            row("into cellar", format_args!("{cellar_ms:.1} ms")),
            row("villagers", &flight.strolls),
            row("streamed in", format_args!("{loads}, {arrivals}")),
            row("bytes read", format_args!("{} in {reads} through {io}", size(flight.bytes_read))),
            row(
                "peak memory",
                format_args!("{} streamed{}", size(flight.peak_bytes), process.unwrap_or_default()),
            ),
        ]
    }
}
