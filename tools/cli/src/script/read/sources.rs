//! Reads the steps that add, change and move sources.

use std::time::Duration;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::pack::Coverage;
use cellstream::{ActorId, Source};
use cellstream_cook::table::{Item, Table, read_coverage, read_sector};

use super::queries::absence;
use super::{COORDINATES, Reader};
use crate::host::FRAMES_PER_SECOND;
use crate::script::Step;

/// The furthest that a source may look ahead, in seconds.
const MAX_LOOKAHEAD: f64 = 3600.0;

/// A source, as the steps so far leave it. One that was at fault is `None`.
#[derive(Debug, Default)]
pub(super) struct Tracked {
    now: Option<Source>,
    destination: Option<Option<Source>>,
}

impl Reader<'_> {
    pub(super) fn source(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = step.required("name").and_then(Item::name);
        if step.optional("follow").is_none() {
            step.required("at");
        }
        let source = self.changed(Source::at(DVec3::ZERO), step);
        self.sources.entry(name?.into()).or_default().now.clone_from(&source);
        Some(Step::Source { name: name?.into(), source: source? })
    }

    pub(super) fn travel(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = step.required("name").and_then(|item| Some((item, self.known_source(item)?)));
        let to = step.required("to").and_then(|to| to.vector_in(COORDINATES));
        let speed = step.required("speed").and_then(|item| Some((item, speed(item)?)));
        let (item, name) = name?;
        let now = &mut self.sources.get_mut(name)?.now;
        if now.as_ref()?.follow.is_some() {
            item.error(format!("`{name}` follows an actor, so it cannot be moved"))
                .help("replace it with a `source` step that has no `follow`");
            return None;
        }
        let before = now.take()?;
        let (from, to) = (before.position, to?);
        *now = Some(before.position(to));

        let (item, speed) = speed?;
        let frames = (from.distance(to) * f64::from(FRAMES_PER_SECOND) / speed).ceil();
        let frames =
            self.spend(frames as u64, item, "raise the speed, or jump there with a `source` step")?;
        Some(Step::Move { name: name.into(), from, to, frames })
    }

    pub(super) fn remove_source(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = self.known_source(step.required("name")?)?;
        self.sources.remove(name);
        Some(Step::RemoveSource { name: name.into() })
    }

    pub(super) fn prepare(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (name, destination) = self.destination(step)?;
        self.sources.get_mut(name)?.destination = Some(destination.clone());
        Some(Step::Prepare { name: name.into(), destination: destination? })
    }

    pub(super) fn teleport(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (name, destination) = self.destination(step)?;
        *self.sources.get_mut(name)? = Tracked { now: destination.clone(), destination: None };
        Some(Step::Teleport { name: name.into(), destination: destination? })
    }

    pub(super) fn commit(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = self.prepared_source(step.required("name")?)?;
        let source = self.sources.get_mut(name)?;
        source.now = source.destination.take()?;
        Some(Step::Commit { name: name.into() })
    }

    pub(super) fn cancel(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = self.prepared_source(step.required("name")?)?;
        self.sources.get_mut(name)?.destination = None;
        Some(Step::Cancel { name: name.into() })
    }

    pub(super) fn prepared_source<'t>(&self, item: Item<'t>) -> Option<&'t str> {
        let name = self.known_source(item)?;
        if self.sources[name].destination.is_none() {
            item.error(format!("at this step `{name}` has no destination")).help("`prepare` one first");
            return None;
        }
        Some(name)
    }

    /// A source's name, and what it is to become: itself at rest, but for the keys that are written.
    fn destination<'t>(&self, step: &mut Table<'t>) -> Option<(&'t str, Option<Source>)> {
        let name = step.required("name").and_then(|name| self.known_source(name));
        let now = name.and_then(|name| self.sources[name].now.as_ref());
        let start = now.cloned().unwrap_or(Source::at(DVec3::ZERO)).velocity(DVec3::ZERO);
        let destination = self.changed(start, step);
        Some((name?, now.and(destination)))
    }

    /// `source` with each key that is written. `None` if its position is at fault.
    fn changed(&self, mut source: Source, step: &mut Table<'_>) -> Option<Source> {
        let vector = |item: Item<'_>| item.vector_in(COORDINATES);
        let [at, follow, velocity, goal] = ["at", "follow", "velocity", "goal"].map(|key| step.optional(key));
        let lookahead = step.optional("lookahead").and_then(|item| item.number_in(0.0..=MAX_LOOKAHEAD));
        source.velocity = velocity.and_then(vector).unwrap_or(source.velocity);
        source.goal = goal.and_then(vector).or(source.goal);
        source.lookahead = lookahead.map_or(source.lookahead, Duration::from_secs_f64);
        source.haunts = step.optional("haunts").and_then(Item::integer).unwrap_or(source.haunts);
        let resolution = step.optional("resolution").and_then(|item| item.number_in(0.0..=1e9));
        source.resolution = resolution.unwrap_or(source.resolution);
        source.enabled = step.optional("enabled").and_then(Item::boolean).unwrap_or(source.enabled);
        source.coverage = self.coverage(source.coverage, step);
        turn(&mut source, step);

        let (at, followed) = (at.map(vector), follow.map(|actor| self.followed(actor)));
        if at.is_some() || followed.is_some() {
            source.follow = followed.flatten().map(|(actor, _)| actor);
            source.position = at.unwrap_or(followed.flatten().map(|(_, position)| position))?;
        }
        Some(source)
    }

    fn coverage(&self, before: Coverage, step: &mut Table<'_>) -> Coverage {
        let preset = step.optional("preset").and_then(|name| self.known_preset(name));
        let defaults = preset.map_or(before, |preset| preset.coverage.clone());
        read_coverage(
            step,
            defaults,
            |grid| self.known_grid(grid, false),
            |layer| self.known_grid(layer, true),
        )
    }

    /// An actor, and where the first pack to have it puts it.
    fn followed(&self, item: Item<'_>) -> Option<(ActorId, DVec3)> {
        let actor = item.name()?;
        let position = self.mounts.iter().find_map(|mount| {
            let id = ActorId::owned(mount.name().unwrap_or(""), actor);
            Some((id, mount.at.transform_point3(mount.actors.position_of(actor)?)))
        });
        if position.is_none() && !self.has_failed_mount {
            item.error(format!("there is no actor `{actor}` to follow")).help(absence(actor, &self.mounts));
        }
        position
    }
}

/// Reads `facing`, and `sector`, which is short for one shape.
fn turn(source: &mut Source, step: &mut Table<'_>) {
    let [facing, sector, shapes, follow] =
        ["facing", "sector", "shapes", "follow"].map(|key| step.optional(key));
    if let Some(sector) = sector {
        if shapes.is_some() {
            sector
                .error("`sector` is short for one shape, so it cannot go with `shapes`")
                .help("move it into `shapes`");
        } else if facing.or(follow).is_none() && source.facing.is_none() && source.follow.is_none() {
            sector.error("`sector` needs a direction").help("give the source a `facing`");
        }
        source.coverage.shapes = Vec::from_iter(read_sector(sector));
    }
    let Some((item, facing)) = facing.and_then(|item| Some((item, item.vector_in(COORDINATES)?))) else {
        return;
    };
    if facing.try_normalize().is_none() {
        item.error("`facing` has no direction");
    } else if !source.coverage.shapes.is_empty() && facing.xz().try_normalize().is_none() {
        item.error("`facing` has no direction along the ground").help("y is up, so give it an x or a z");
    }
    source.facing = Some(facing);
}

fn speed(item: Item<'_>) -> Option<f64> {
    let speed = item.number()?;
    if speed <= 0.0 {
        item.error(format!("`speed` takes a number above 0, not `{speed}`"));
        return None;
    }
    Some(speed)
}
