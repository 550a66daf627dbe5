//! Plays checked steps on a world.

use std::collections::HashMap;
use std::time::Duration;

use cellstream::glam::DVec3;
use cellstream::persist::{ActorName, Fate};
use cellstream::{CellId, Motion, MountId, SourceId, Watch};

use super::answers::{Explanation, Height, Tally};
use super::report::Report;
use super::state::Change;
use super::{Home, Step, Watched};
use crate::console::{Format, tell};
use crate::error::Result;
use crate::host::{FRAMES_PER_SECOND, Host};
use crate::venue::Venue;

/// The real time that the disk gets in a frame with loading under way.
const DISK_TIME: Duration = Duration::from_millis(1);
const CHECKED: &str = "the step was checked when it was read";

pub(crate) struct Player {
    pub host: Host,
    format: Format,
    sources: HashMap<String, SourceId>,
    mounts: HashMap<String, MountId>,
    /// The pack of every mount so far. One that is unmounted is in reports until it has left.
    mounted: Vec<String>,
    leaving: Vec<MountId>,
}

impl Player {
    pub(crate) fn new(host: Host, format: Format) -> Self {
        let (sources, mounts, mounted, leaving) = Default::default();
        Self { host, format, sources, mounts, mounted, leaving }
    }

    pub(crate) fn play(&mut self, steps: Vec<Step>) -> Result {
        steps.into_iter().try_for_each(|step| self.step(step).and(self.host.check_link()))
    }

    fn step(&mut self, step: Step) -> Result {
        if let (Venue::Joined(_), Step::State(Change::Get(actor, _))) = (&self.host.world, &step)
            && self.host.world.entities().find(actor.borrowed().id()).is_none()
        {
            tell::note(format_args!(
                "{} is not loaded, so the server may not have told of it",
                actor.borrowed()
            ));
        }
        let world = &mut *self.host.world;
        match step {
            Step::Source { name, source } => match self.sources.get(&name) {
                Some(&id) => world.set_source(id, source).expect(CHECKED),
                None => _ = self.sources.insert(name, world.add_source(source).expect(CHECKED)),
            },
            Step::Move { name, from, to, frames } => self.travel(self.sources[&name], from, to, frames),
            Step::RemoveSource { name } => {
                world.remove_source(self.sources.remove(&name).expect(CHECKED));
            }
            Step::Prepare { name, destination } => {
                world.prepare_source(self.sources[&name], destination).expect(CHECKED);
            }
            Step::Commit { name } => world.commit_source(self.sources[&name]).expect(CHECKED),
            Step::Cancel { name } => _ = world.cancel_destination(self.sources[&name]).expect(CHECKED),
            Step::Teleport { name, destination } => {
                let id = self.sources[&name];
                world.prepare_source(id, destination).expect(CHECKED);
                self.host.wait_for(Watch::Destination(id)).expect(CHECKED);
                self.host.world.commit_source(id).expect(CHECKED);
                self.host.wait_for(Watch::Source(id)).expect(CHECKED);
            }
            Step::Request(root) => world.request(root).expect(CHECKED),
            Step::Release(root) => _ = world.release(root),
            Step::Layer(layer, state) => world.set_layer(layer, state),
            Step::Mount { name, pack, at } => {
                self.finish_unmounting();
                self.mounted.push(pack.settings().name.clone());
                let id = self.host.world.mount_as(&name, pack, at)?;
                self.mounts.insert(name, id);
            }
            Step::Unmount { name } => {
                let id = self.mounts.remove(&name).expect(CHECKED);
                world.unmount(id);
                self.leaving.push(id);
            }
            Step::Generate(landscape) => _ = world.add_generator(*landscape)?,
            Step::Frames(count) => (0..count).for_each(|_| self.frame()),
            Step::Settle => self.host.settle(),
            Step::CatchUp => self.host.catch_up(),
            Step::Progress(watched) => {
                let progress = self.host.world.progress(self.watch(&watched)).expect(CHECKED);
                self.format.print(&Tally::of(&watched, progress))?;
            }
            Step::Wait(watched) => {
                let progress = self.host.wait_for(self.watch(&watched)).expect(CHECKED);
                self.format.print(&Tally::of(&watched, progress))?;
            }
            Step::Explain { actor, home } => {
                let cell = self.whereabouts(&actor, home);
                self.format.print(&Explanation::of(actor, cell, &self.host.world))?;
            }
            Step::Height(at) => self.format.print(&Height::of(at, world))?,
            Step::State(change) => change.play(world, self.format)?,
            Step::Nav(errand) => errand.play(world, self.format)?,
            Step::Gameplay(cue) => cue.play(world, self.format)?,
            Step::Report => self.format.print(&Report::of(world, &self.mounted))?,
        }
        Ok(())
    }

    fn travel(&mut self, source: SourceId, from: DVec3, to: DVec3, frames: u32) {
        // Counted from the end, so that the last frame is exactly there.
        for left in (0..frames).rev() {
            let stride = (to - from) / f64::from(frames);
            let motion =
                Motion::to(to - stride * f64::from(left)).velocity(stride * f64::from(FRAMES_PER_SECOND));
            self.host.world.move_source(source, motion).expect(CHECKED);
            self.frame();
        }
        self.host.world.move_source(source, to).expect(CHECKED);
    }

    /// A pack's name is taken until it has left, which must not depend on how fast the disk is.
    fn finish_unmounting(&mut self) {
        while let Some(id) = self.leaving.pop() {
            while !self.host.seen.unmounted.contains(&id) {
                self.frame();
            }
        }
    }

    /// Frames take no real time of their own, so without a pause a minute of them would pass during one read.
    fn frame(&mut self) {
        self.host.frame();
        if !self.host.world.is_settled() {
            std::thread::sleep(DISK_TIME);
        }
    }

    fn watch(&self, watched: &Watched) -> Watch {
        match *watched {
            Watched::Source(ref name) => Watch::Source(self.sources[name]),
            Watched::Destination(ref name) => Watch::Destination(self.sources[name]),
            Watched::Region(region, state) => Watch::Region(region, state),
            Watched::World => Watch::World,
        }
    }

    /// The cell that an actor is in, or would be in; or why it has none.
    fn whereabouts(
        &self,
        name: &str,
        home: std::result::Result<Home, String>,
    ) -> std::result::Result<CellId, String> {
        let world = &self.host.world;
        let actor =
            ActorName::owned(home.as_ref().ok().and_then(|it| it.mount.as_deref()).unwrap_or(""), name);
        let live = world.entities().find(actor.id()).and_then(|entity| world.cell_with(entity));
        match (live, world.fate(actor)) {
            (Some(cell), _) => Ok(cell),
            (_, Fate::Destroyed) => Err("it has been destroyed".into()),
            (_, Fate::Moved(to)) => {
                Err(format!("it was moved or spawned, and is not loaded at {}", to.position))
            }
            (_, Fate::InPlace) => home.map(|home| self.cell(&home)),
        }
    }

    fn cell(&self, Home { mount, cell }: &Home) -> CellId {
        mount.as_ref().map_or(*cell, |name| self.host.world.cell_in(self.mounts[name], *cell).expect(CHECKED))
    }
}
