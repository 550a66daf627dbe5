//! Reads a script, and follows it on paper so that every mistake shows before anything plays.

mod directory;
mod gameplay;
mod generation;
mod names;
mod navigation;
mod packs;
mod queries;
mod sources;
mod state;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use cellstream::io::{Backend, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::{AssetId, World};
use cellstream_cook::Diagnostics;
use cellstream_cook::table::{self, Item, STATES, Table};
use indicatif::HumanCount;

use super::gameplay::Cue;
use super::state::Change;
use super::{Stage, Step};
use crate::console::tell;
use crate::error::{Error, Result};
use crate::host::FRAMES_PER_SECOND;
use crate::options::MAX_METRES;
use packs::Mount;
use sources::Tracked;

/// The most frames that a script's `frames` and `move` steps may take together: a day of game time.
const MAX_FRAMES: u32 = 24 * 60 * 60 * FRAMES_PER_SECOND;
const COORDINATES: RangeInclusive<f64> = -MAX_METRES..=MAX_METRES;

/// The steps of the script at `path`, or all its mistakes. With no script, they are only the world's own mounts.
pub(crate) fn read(path: Option<&Path>, stage: &Stage) -> Result<Vec<Step>> {
    let (mut diagnostics, scratch) = (Diagnostics::new(), scratch_world(stage)?);
    let Ok(text) = path.map(|path| diagnostics.open(path).ok_or(())).transpose() else {
        return Err(Error::Mistakes(diagnostics));
    };
    let mut reader = Reader {
        folder: path.and_then(Path::parent).unwrap_or(Path::new("")),
        diagnostics: &diagnostics,
        scratch,
        mounts: vec![Mount::base(stage.clone())],
        has_failed_mount: false,
        sources: HashMap::new(),
        requested: HashMap::new(),
        frames_left: MAX_FRAMES,
    };
    let declared = reader.mount_declared()?;
    let Some(text) = text else { return Ok(declared) };
    let steps = table::read(&diagnostics, text, |script| {
        let Some(steps) = script.optional("step") else {
            diagnostics
                .warning(script.location(), "the script has no steps")
                .help("head each with `[[step]]`");
            return Vec::new();
        };
        steps.tables(|step| reader.step(step))
    });
    let Some(steps) = steps.filter(|_| !diagnostics.has_errors()) else {
        return Err(Error::Mistakes(diagnostics));
    };
    tell::diagnostics(&diagnostics);
    Ok(declared.into_iter().chain(steps).collect())
}

/// A world with no threads and no room, which gives names the ids that the real one will.
fn scratch_world(stage: &Stage) -> Result<World> {
    let jobs = Scheduler::builder().workers(0).background_workers(0).build().map_err(Error::Threads)?;
    let disk = Backend::Simulated(SimulatedDisk::new(Duration::ZERO, 1));
    Ok(World::builder(&jobs).memory_budget(4 << 10).io(disk).build(stage.provider())?)
}

/// What the steps read so far leave behind.
struct Reader<'a> {
    /// What the paths of packs and saves are relative to.
    folder: &'a Path,
    diagnostics: &'a Diagnostics,
    /// It takes the mounts, unmounts and generators, and no other step.
    scratch: World,
    /// The base pack, then the others in the order of their steps.
    mounts: Vec<Mount>,
    /// Any unknown name may be one that it was to bring.
    has_failed_mount: bool,
    sources: HashMap<String, Tracked>,
    /// Each root, with the name of its pack unless that is the base.
    requested: HashMap<AssetId, Option<String>>,
    frames_left: u32,
}

/// Gives nothing for a step that is at fault, or that changes nothing.
type ReadStep<R> = fn(&mut R, &mut Table<'_>) -> Option<Step>;

impl Reader<'_> {
    fn step(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let readers: [(&str, ReadStep<Self>); _] = [
            ("source", Self::source),
            ("move", Self::travel),
            ("remove_source", Self::remove_source),
            ("prepare", Self::prepare),
            ("commit", Self::commit),
            ("cancel", Self::cancel),
            ("teleport", Self::teleport),
            ("request", Self::request),
            ("release", Self::release),
            ("layer", Self::layer),
            ("mount", Self::mount),
            ("unmount", Self::unmount),
            ("generate", Self::generate),
            ("frames", Self::frames),
            ("settle", |_, _| Some(Step::Settle)),
            ("catch_up", |_, _| Some(Step::CatchUp)),
            ("progress", |reader, step| reader.watched(step).map(Step::Progress)),
            ("wait", |reader, step| reader.watched(step).map(Step::Wait)),
            ("explain", Self::explain),
            ("height", |_, step| step.required("at")?.vector_in(COORDINATES).map(Step::Height)),
            ("get", Self::get),
            ("set", Self::set),
            ("spawn", Self::spawn),
            ("destroy", Self::destroy),
            ("reset", Self::reset),
            ("fact", Self::fact),
            ("save", |reader, step| reader.file(step).map(Change::Save).map(Step::State)),
            ("load", |reader, step| reader.file(step).map(Change::Load).map(Step::State)),
            ("path", Self::path),
            ("obstacle", Self::obstacle),
            ("link", Self::link),
            ("walk", Self::walk),
            ("schedule", Self::schedule),
            ("end_schedule", |reader, step| {
                reader.known_schedule(step).map(Cue::EndSchedule).map(Step::from)
            }),
            ("time", Self::time),
            ("condition", Self::condition),
            ("detach", |reader, step| reader.character(step).map(Cue::Detach).map(Step::from)),
            ("attach", |reader, step| reader.character(step).map(Cue::Attach).map(Step::from)),
            ("respawn", |reader, step| reader.character(step).map(Cue::Respawn).map(Step::from)),
            ("claim", Self::claim),
            ("use", |reader, step| reader.tenancy(step).map(|(agent, it)| Cue::Use(agent, it).into())),
            ("unclaim", |reader, step| {
                reader.tenancy(step).map(|(agent, it)| Cue::Unclaim(agent, it).into())
            }),
            ("schedules", |_, _| Some(Cue::Schedules.into())),
            ("characters", |_, _| Some(Cue::Characters.into())),
            ("markers", |reader, step| Some(Cue::Markers(reader.search(step, false)).into())),
            ("slots", |reader, step| Some(Cue::Slots(reader.search(step, false)).into())),
            ("report", |_, _| Some(Step::Report)),
        ];
        let Some(read) = step.required("do").and_then(|kind| kind.choice(&readers)) else {
            step.ignore_other_keys();
            return None;
        };
        read(self, step)
    }

    fn layer(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let layer = step.required("name").and_then(|name| self.known_layer(name));
        let state = step.required("state").and_then(|state| state.choice(STATES));
        Some(Step::Layer(layer?, state?))
    }

    fn frames(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let count = step.required("count")?;
        self.spend(count.integer()?, count, "use `settle` to wait until loading ends").map(Step::Frames)
    }

    fn spend(&mut self, frames: u64, cause: Item<'_>, remedy: &str) -> Option<u32> {
        let allowed = u32::try_from(frames).ok().filter(|&frames| frames <= self.frames_left);
        match allowed {
            Some(frames) => self.frames_left -= frames,
            None => {
                let limit = HumanCount(MAX_FRAMES.into());
                cause.error(format!("this takes the script past its limit of {limit} frames")).help(remedy);
            }
        }
        allowed
    }
}
