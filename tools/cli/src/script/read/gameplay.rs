//! Reads the steps for schedules, the calendar, characters, markers and smart objects.

use std::time::Duration;

use cellstream::gameplay::Policy;
use cellstream::pack::gameplay::{Fixture, Gameplay, ObjectDefinition};
use cellstream_cook::table::{Item, Table, read_day_and_time};

use super::packs::Mount;
use super::queries::region;
use super::{COORDINATES, Reader};
use crate::options::MAX_METRES;
use crate::script::Step;
use crate::script::gameplay::{Cue, POLICIES, Request, Search};
use crate::script::state::Named;

/// The most that one step advances the clock by, in seconds: over thirty years.
const MAX_ADVANCE: f64 = 1e9;

impl Reader<'_> {
    pub(super) fn schedule(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (name, policy) = (self.known_schedule(step), step.optional("policy"));
        let policy = policy.map_or(Some(Policy::Standard), |it| it.choice(POLICIES));
        Some(Cue::Schedule(name?, policy?).into())
    }

    pub(super) fn known_schedule(&self, step: &mut Table<'_>) -> Option<String> {
        let known = self.gameplays().flat_map(|it| &it.schedules).map(|it| &*it.name);
        self.one_of(step.required("name")?, "the world has no schedule", known)
    }

    pub(super) fn time(&mut self, step: &mut Table<'_>) -> Option<Step> {
        match (step.optional("advance"), step.optional("to")) {
            (Some(by), None) => {
                by.number_in(0.0..=MAX_ADVANCE).map(Duration::from_secs_f64).map(Cue::Advance)
            }
            (None, Some(to)) => read_day_and_time(to).map(|(day, minutes)| Cue::Until(day, minutes)),
            _ => {
                self.diagnostics
                    .error(step.location(), "`time` takes one of `advance` and `to`")
                    .help("to print the time, use `schedules`");
                None
            }
        }
        .map(Step::from)
    }

    pub(super) fn condition(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let known = self.gameplays().flat_map(|it| &it.conditions).map(String::as_str);
        let name =
            step.required("name").and_then(|name| self.one_of(name, "the world has no condition", known));
        step.required("value")
            .and_then(Item::boolean)
            .zip(name)
            .map(|(holds, name)| Cue::Condition(name, holds).into())
    }

    pub(super) fn character(&self, step: &mut Table<'_>) -> Option<Named> {
        let (item, actor) = (step.optional("actor"), self.named(step)?);
        let known = self.fixtures_of(&actor.owner).filter_map(|it| Some(&*it.spawner.as_ref()?.character));
        self.one_of(item?, "no spawner has the actor", known).map(|_| actor)
    }

    pub(super) fn claim(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let agent = self.named(step);
        if step.optional("object").is_none() {
            let search = self.search(step, true);
            return Some(Cue::Claim(agent?, Request::Nearest(search)).into());
        }
        let (slot, (object, definition)) = (step.optional("slot"), self.object(step)?);
        let known = definition.slots.iter().map(|slot| &*slot.name);
        let slot =
            slot.map_or(Some(None), |slot| self.one_of(slot, "the object has no slot", known).map(Some));
        Some(Cue::Claim(agent?, Request::Of(object, slot?)).into())
    }

    /// An agent and an object.
    pub(super) fn tenancy(&self, step: &mut Table<'_>) -> Option<(Named, Named)> {
        self.named(step).zip(self.object(step).map(|(object, _)| object))
    }

    pub(super) fn search(&self, step: &mut Table<'_>, has_agent: bool) -> Search {
        let [at, range, area, space, tags] =
            ["at", "range", "region", "space", "tags"].map(|key| step.optional(key));
        if let Some(range) = range.filter(|_| area.is_some() || at.is_none() && !has_agent) {
            range.error("`range` goes with `at`, and not with `region`");
        }
        let settings = self.scratch.settings();
        let known = settings.grids.iter().map(|grid| &*grid.space);
        Search {
            at: at.and_then(|at| at.vector_in(COORDINATES)),
            range: range.and_then(|range| range.number_in(0.0..=MAX_METRES)),
            region: area.and_then(region),
            space: space.and_then(|it| {
                self.resolve(it, "the world has no space", |name| settings.find_space(name), known)
            }),
            tags: tags.map(|list| list.list(|tag| tag.name().map(String::from))).unwrap_or_default(),
        }
    }

    fn object(&self, step: &mut Table<'_>) -> Option<(Named, &ObjectDefinition)> {
        let (item, owner) =
            (step.required("object"), step.optional("object_owner").map_or(Some(""), Item::name)?);
        let objects =
            || self.fixtures_of(owner).filter_map(|it| Some((&*it.actor, it.smart_object.as_ref()?)));
        let find = |name: &str| {
            let (_, kind) = objects().find(|it| it.0 == name)?;
            let mut definitions =
                self.gameplay_of(owner).chain(self.gameplay_of("")).flat_map(|it| &it.smart_objects);
            Some((Named { owner: owner.into(), name: name.into() }, definitions.find(|it| it.name == *kind)?))
        };
        self.resolve(item?, "there is no smart object", find, objects().map(|it| it.0))
    }

    fn one_of<'k>(&self, item: Item<'_>, lack: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
        let known = Vec::from_iter(known);
        self.resolve(item, lack, |name| known.contains(&name).then(|| name.into()), known.iter().copied())
    }

    fn gameplays(&self) -> impl Iterator<Item = &Gameplay> {
        self.mounts.iter().map(Mount::gameplay)
    }

    fn gameplay_of(&self, owner: &str) -> impl Iterator<Item = &Gameplay> + use<'_> {
        self.mounts.iter().find(|mount| mount.name().unwrap_or("") == owner).map(Mount::gameplay).into_iter()
    }

    fn fixtures_of(&self, owner: &str) -> impl Iterator<Item = &Fixture> + use<'_> {
        self.gameplay_of(owner).flat_map(|gameplay| &gameplay.fixtures)
    }
}
