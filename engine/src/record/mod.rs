//! Keeps the last seconds of a world's streaming, for `cellstream report`. `docs/report.md` is the manual.

mod dump;
mod frame;
mod watcher;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cellstream_jobs::{Profiler, Scheduler};
pub use dump::Dump;
use frame::{Change, Frame, Scenery};
use watcher::Watcher;

use crate::{CellId, World};

/// The counter that marks the end of each frame in the trace, with its number.
const MARK: &str = "recorded frame";
/// The most frames that are kept, however short.
const FRAMES: usize = 36_000;
/// The most looks at the navmesh and the markers that are kept.
const SCENERIES: usize = 64;
/// The frames between two of those.
const STRIDE: u64 = 10;

/// Records each frame's cells, sources and memory, and switches the scheduler's profiler on.
///
/// It allocates as cells come, and keeps old versions of the navmesh alive.
///
/// ```
/// # use std::time::{Duration, Instant};
/// # fn play(jobs: &cellstream::jobs::Scheduler, world: &mut cellstream::World) {
/// let mut recorder = cellstream::record::Recorder::new(jobs).slow_frame(Duration::from_millis(50));
/// loop {
///     let began = Instant::now();
///     // The whole frame, with the world's update and its events.
///     if let Some(dump) = recorder.record(world, began.elapsed()) {
///         std::thread::spawn(move || dump.write("slow-frame.json"));
///     }
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Recorder {
    profiler: Profiler,
    started: Instant,
    keep: Duration,
    slow: Duration,
    /// When a slow frame was last dumped.
    dumped: Option<Duration>,
    watcher: Watcher,
    /// The cells as they were before the first of the frames.
    before: BTreeMap<CellId, Change>,
    frames: VecDeque<Arc<Frame>>,
    sceneries: Vec<Arc<Scenery>>,
    count: u64,
}

impl Recorder {
    /// One that keeps 10 s, and finds no frame slow.
    pub fn new(jobs: &Scheduler) -> Self {
        let (profiler, keep) = (jobs.profiler().clone(), Duration::from_secs(10));
        profiler.set_enabled(true);
        let (dumped, watcher, before, frames, sceneries, count) = Default::default();
        Self {
            profiler,
            started: Instant::now(),
            keep,
            slow: Duration::MAX,
            dumped,
            watcher,
            before,
            frames,
            sceneries,
            count,
        }
    }

    /// Sets how much real time it keeps, up to 36,000 frames. The profiler's rings may hold less.
    #[must_use]
    pub fn keep(self, keep: Duration) -> Self {
        Self { keep, ..self }
    }

    /// Sets how long a frame has to take for [`Self::record`] to return a dump.
    #[must_use]
    pub fn slow_frame(self, slow: Duration) -> Self {
        Self { slow, ..self }
    }

    /// Comes at the end of each frame, which `took` so long. Returns a dump if that is slow, unless the last one is still
    /// within the time that is kept.
    pub fn record(&mut self, world: &World, took: Duration) -> Option<Dump> {
        let now = self.push(world, took, false);
        let is_due = took >= self.slow && self.dumped.is_none_or(|dumped| now - dumped >= self.keep);
        is_due.then(|| {
            self.dumped = Some(now);
            self.dump()
        })
    }

    /// Comes after a loading screen or another wait, which is shown and is no hitch.
    pub fn record_wait(&mut self, world: &World, took: Duration) {
        self.push(world, took, true);
    }

    /// What it has now. This copies the profiler's rings, and leaves the rest of the work to [`Dump::write`].
    pub fn dump(&self) -> Dump {
        Dump {
            names: self.watcher.names.clone(),
            before: self.before.values().cloned().collect(),
            frames: self.frames.iter().cloned().collect(),
            sceneries: self.sceneries.clone(),
            capture: self.profiler.capture(),
        }
    }

    fn push(&mut self, world: &World, took: Duration, is_wait: bool) -> Duration {
        let (number, end) = (self.count, self.started.elapsed());
        self.profiler.counter(MARK, number);
        let _recording = self.profiler.scope("Recorder::record");
        self.count += 1;
        let (changes, lobes) = self.watcher.look(world);
        if is_wait || self.sceneries.last().is_none_or(|last| number - last.number >= STRIDE) {
            self.sceneries.push(Scenery::of(world, (number, end), &lobes).into());
        }
        self.frames
            .push_back(Frame { number, end, took, is_wait, stats: world.stats(), lobes, changes }.into());

        while let Some(old) =
            self.frames.pop_front_if(|old| end - old.end > self.keep || number - old.number >= FRAMES as u64)
        {
            for change in &old.changes {
                self.before.insert(change.id, change.clone());
                self.before.extract_if(change.id..=change.id, |_, it| it.standing.is_none()).count();
            }
            // The last one before the first frame still counts for that.
            if self.sceneries.get(1).is_some_and(|next| next.number <= old.number) {
                self.sceneries.remove(0);
            }
        }
        if self.sceneries.len() > SCENERIES {
            // The one whose loss leaves the shortest gap.
            let gap = |&at: &usize| self.sceneries[at + 1].time - self.sceneries[at - 1].time;
            (1..SCENERIES).min_by_key(gap).into_iter().for_each(|at| _ = self.sceneries.remove(at));
        }
        end
    }
}
