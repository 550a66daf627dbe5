//! What `schedules`, `characters`, `markers` and `slots` print. Each list is sorted by name.

use std::collections::BTreeMap;

use cellstream::gameplay::{Marker, Policy, Sighting, SlotStatus, SmartObject, SpaceId};
use cellstream::persist::ActorName;
use cellstream::{ActorId, World};
use serde::Serialize;

use super::{POLICIES, Search};
use crate::console::{Outcome, Plain, full_name, row, sample};

#[derive(Debug, Serialize)]
pub(super) struct Schedules<'a> {
    /// By policy.
    played: BTreeMap<&'static str, Vec<&'a str>>,
    in_force: Vec<&'a str>,
    changing: bool,
    environment: BTreeMap<&'a str, Plain>,
    calendar: String,
    time_of_day: f64,
}

impl<'a> Schedules<'a> {
    pub(super) fn of(world: &'a World) -> Self {
        let with =
            |policy: Policy| world.played_schedules().filter(|it| it.1 == policy).map(|it| it.0).collect();
        Self {
            played: POLICIES.iter().map(|&(word, policy)| (word, with(policy))).collect(),
            in_force: world.schedules().collect(),
            changing: world.is_changing_schedules(),
            environment: Plain::each(world.environment()),
            calendar: world.calendar().to_string(),
            time_of_day: world.time_of_day(),
        }
    }
}

impl Outcome for Schedules<'_> {
    fn lines(&self) -> Vec<String> {
        vec![
            row(
                "schedules",
                sample(&self.in_force) + if self.changing { ", and a change is loading" } else { "" },
            ),
            row("environment", Plain::sample(&self.environment)),
            row("calendar", &self.calendar),
        ]
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Characters {
    characters: BTreeMap<String, Whereabouts>,
}

#[derive(Debug, Serialize)]
struct Whereabouts {
    spawner: Option<String>,
    position: Option<[f64; 3]>,
    detached: bool,
    killed: bool,
}

impl Characters {
    pub(super) fn of(world: &World) -> Self {
        let characters = world.characters().map(|it| {
            let (spawner, position) = (it.spawner.map(full_name), it.position.map(Into::into));
            (
                full_name(it.actor),
                Whereabouts { spawner, position, detached: it.is_detached, killed: it.is_killed },
            )
        });
        Self { characters: characters.collect() }
    }
}

impl Outcome for Characters {
    fn lines(&self) -> Vec<String> {
        let each = self.characters.iter().map(|(name, it)| match &it.spawner {
            Some(spawner) => format!("{name} at {spawner}"),
            None if it.killed => format!("{name} killed"),
            None if it.detached => format!("{name} detached"),
            None => format!("{name} away"),
        });
        vec![row("characters", sample(each))]
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Markers<'a> {
    markers: Vec<Shown<'a>>,
}

#[derive(Debug, Serialize)]
struct Shown<'a> {
    actor: String,
    label: &'a str,
    tags: &'a [String],
    data: BTreeMap<&'a str, Plain>,
    space: &'a str,
    position: [f64; 3],
    shown_at: [f64; 3],
    door: Option<String>,
    doors: u32,
    distance: Option<f64>,
}

impl<'a> Markers<'a> {
    pub(super) fn of(search: &Search, world: &'a World) -> Self {
        let shown = |marker: Marker<'a>, sighting: Option<Sighting<'_>>| Shown {
            actor: full_name(marker.actor()),
            label: &marker.definition().label,
            tags: marker.tags(),
            data: Plain::each(&marker.definition().data),
            space: world.settings().space_name(marker.space()),
            position: marker.position().into(),
            shown_at: sighting.map_or(marker.position(), |it| it.position).into(),
            door: sighting.and_then(|it| it.door).map(full_name),
            doors: sighting.map_or(0, |it| it.doors),
            distance: sighting.map(|it| it.distance),
        };
        let guide = search.at.map(|at| world.markers().guide(search.space.unwrap_or(SpaceId(0)), at));
        let mut markers: Vec<_> = search.ask(|query| match &guide {
            Some(guide) => guide.find(query).map(|sighting| shown(sighting.marker, Some(sighting))).collect(),
            None => world.markers().find(query).map(|marker| shown(marker, None)).collect(),
        });
        markers.sort_unstable_by(|one, other| one.actor.cmp(&other.actor));
        Self { markers }
    }
}

impl Outcome for Markers<'_> {
    fn lines(&self) -> Vec<String> {
        let each = self.markers.iter().map(|Shown { actor, door, shown_at, .. }| match door {
            Some(door) => format!("{actor} through {door}"),
            None => format!("{actor} at {shown_at:.1?}"),
        });
        vec![row("markers", sample(each))]
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Objects<'a> {
    objects: Vec<Object<'a>>,
}

#[derive(Debug, Serialize)]
struct Object<'a> {
    actor: String,
    definition: &'a str,
    position: [f64; 3],
    in_play: bool,
    free: u8,
    slots: Vec<Place<'a>>,
}

#[derive(Debug, Serialize)]
struct Place<'a> {
    name: &'a str,
    position: [f64; 3],
    status: &'static str,
    /// Its name is known only while it is loaded.
    agent: Option<String>,
}

impl<'a> Objects<'a> {
    pub(super) fn of(search: &Search, world: &'a World) -> Self {
        let mut objects: Vec<_> =
            search.ask(|query| world.smart_objects().find(query).map(|it| Object::of(it, world)).collect());
        objects.sort_unstable_by(|one, other| one.actor.cmp(&other.actor));
        Self { objects }
    }
}

impl<'a> Object<'a> {
    fn of(object: SmartObject<'a>, world: &World) -> Self {
        let name_of = |id: ActorId| {
            let entity = world.entities().find(id)?;
            Some(full_name(ActorName::owned(
                world.owner_of(world.cell_with(entity)?),
                world.actor(entity)?.name(),
            )))
        };
        let slots = object.slots().map(|slot| {
            let (status, agent) = match slot.status() {
                SlotStatus::Free => ("free", None),
                SlotStatus::Claimed(agent) => ("claimed", name_of(agent)),
                SlotStatus::InUse(agent) => ("in_use", name_of(agent)),
                _ => ("closed", None),
            };
            Place { name: &slot.definition().name, position: slot.placement().position.into(), status, agent }
        });
        Self {
            actor: full_name(object.actor()),
            definition: &object.definition().name,
            position: object.position().into(),
            in_play: object.is_in_play(),
            free: object.summary().free,
            slots: slots.collect(),
        }
    }
}

impl Outcome for Objects<'_> {
    fn lines(&self) -> Vec<String> {
        vec![row(
            "slots",
            sample(
                self.objects.iter().map(|it| format!("{} {} of {} free", it.actor, it.free, it.slots.len())),
            ),
        )]
    }
}
