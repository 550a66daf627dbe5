//! Resolves spawners: their prefabs, the ids of their characters, and the values that they give those.

use std::sync::Arc;

use cellstream::pack::gameplay::{SpawnValue, SpawnerDefinition};
use cellstream::pack::{ActorId, ComponentId, Value};
use foldhash::HashMap;

use super::keys::SpawnerKeys;
use super::resolve::{Pending, Resolver, UNNAMED};
use crate::diagnostic::{Location, Severity, quoted};
use crate::source::components::{Given, gather};
use crate::source::descriptor::{Actor, ActorIndex};
use crate::source::names::{Name, distinct, splits};
use crate::source::placement::{Scope, is_of_character};

pub(super) struct Cast<'a> {
    /// The first actor of each spawnable prefab, if it has one.
    leads: HashMap<&'a str, Option<&'a Actor>>,
    /// The prefab of each character's first spawner.
    prefabs: HashMap<String, Name>,
}

impl<'a> Resolver<'a, '_> {
    /// Declares the characters, and reports those whose ids, or whose children's, another has.
    pub(super) fn cast(&mut self, pending: &[Pending]) -> Cast<'a> {
        let spawners = pending.iter().filter_map(|it| Some((it, it.keys.spawner.as_ref()?.as_ref()?)));
        let named = Vec::from_iter(
            spawners.map(|(it, keys)| (self.character(it.index, keys, &it.scopes[0]), &it.scopes[0])),
        );
        let written: HashMap<_, _> =
            named.iter().rev().map(|(name, scope)| (&*name.text, (name.at, *scope))).collect();
        let actors =
            self.world.actors.iter().filter(|_| !named.is_empty()).map(|it| (&*it.id, it.origin, true));
        let mut clashes = Vec::new();
        for (id, at, is_actor) in actors.chain(named.iter().map(|(name, _)| (&*name.text, name.at, false))) {
            let mut parts = splits(id).map(|(parent, _)| parent).chain(is_actor.then_some(id));
            clashes.extend(parts.find_map(|part| written.get_key_value(part)).map(|(&character, &place)| {
                (
                    place,
                    at,
                    format!("the id {} belongs to the spawned actor {}", quoted(id), quoted(character)),
                )
            }));
        }
        for (place, other, message) in clashes {
            if let Some(report) = self.report(Severity::Error, place, message) {
                report
                    .also(other, "it is taken here")
                    .help("give the spawner an `actor` that no other id starts with");
            }
        }
        self.world.characters = written.into_keys().map(String::from).collect();
        let leads = self
            .prefabs
            .0
            .spawnable()
            .zip(self.spawnables)
            .map(|((prefab, ..), it)| (&*prefab.name, it.actors.first()));
        Cast { leads: leads.collect(), prefabs: HashMap::default() }
    }

    fn character(&self, spawner: ActorIndex, keys: &SpawnerKeys, scope: &Scope) -> Name {
        match &keys.actor {
            Some(name) => Name { text: scope.qualify(&name.text), at: name.at },
            None => Name {
                text: format!("{}/{UNNAMED}", self.world.actors[spawner.index()].id),
                at: keys.prefab.at,
            },
        }
    }

    pub(super) fn spawner(
        &mut self,
        index: ActorIndex,
        keys: SpawnerKeys,
        scope: &Scope,
        cast: &mut Cast<'a>,
    ) -> Option<SpawnerDefinition> {
        let (character, prefab) = (self.character(index, &keys, scope).text, keys.prefab);
        let lead = self.lead_of(&prefab, scope, cast)?;
        let first = cast.prefabs.entry(character.clone()).or_insert_with(|| prefab.clone());
        if first.text != prefab.text {
            let message = format!("the spawners of {} name different prefabs", quoted(&character));
            self.report(Severity::Error, (prefab.at, scope), message)?
                .also(first.at, "the other is here")
                .help("give them one prefab, and set what differs in `components`");
        }
        let values = keys.components.into_iter().map(|row| self.values(index, row, scope)).collect();
        Some(
            SpawnerDefinition::default()
                .character(character)
                .prefab(prefab.text)
                .lead(lead.id.clone())
                .offset(keys.offset * lead.transform)
                .values(values)
                .when(keys.when)
                .priority(keys.priority)
                .respawn(keys.respawn)
                .marker(keys.marker.map(Arc::new)),
        )
    }

    fn lead_of(&mut self, prefab: &Name, scope: &Scope, cast: &Cast<'a>) -> Option<&'a Actor> {
        let (fault, remedy) = match cast.leads.get(&*prefab.text) {
            Some(&Some(lead)) => return Some(lead),
            Some(None) => ("has no actor", "add one: its first is what a spawner spawns"),
            None => ("is not spawnable", "write `spawnable = true` at the top of its file"),
        };
        let (prefabs, names) = self.prefabs;
        let known = self.reported.insert(prefab.at).then(|| names.resolve(&prefab.text, prefab.at))??;
        // A prefab that is at fault has been reported.
        if prefabs.get(known).is_some_and(|known| !known.is_incomplete()) {
            let report =
                self.diagnostics.error(prefab.at, format!("the prefab {} {fault}", quoted(&prefab.text)));
            report.also_each(scope.instance, "placed by this actor").help(remedy);
        }
        None
    }

    /// The spawner's own actor names the assets and actors in them, so that the pack has those.
    fn values(
        &mut self,
        spawner: ActorIndex,
        (component, row): (ComponentId, Vec<Option<Given>>),
        scope: &Scope,
    ) -> SpawnValue {
        let (schema, mut fields) = (&self.declared.components.schemas[component.index()], Vec::new());
        for (field, given) in schema.fields.iter().zip(row).filter_map(|(field, given)| Some((field, given?)))
        {
            let value = match given {
                Given::Value(value, named) => {
                    let assets = &mut self.world.actors[spawner.index()].assets;
                    *assets = distinct([assets, &named[..]].concat());
                    value
                }
                Given::Actors { names, .. } => {
                    let ids =
                        Vec::from_iter(names.iter().map(|name| self.referent(name.at, &name.text, scope)));
                    let values = ids.iter().map(|id| Value::Actor(Some(ActorId::named(id)))).collect();
                    self.world.actors[spawner.index()].soft_references.extend(ids);
                    gather(values, field)
                }
            };
            fields.push((field.name.clone(), value));
        }
        SpawnValue { component: schema.name.clone(), fields }
    }

    /// The whole id of the actor that a value names; or the name as written, which the game may yet spawn.
    fn referent(&mut self, at: Location, name: &str, scope: &Scope) -> String {
        let world = &*self.world;
        let is_known = |id: &String| {
            world.ids.get(id).is_some() || is_of_character(id, &world.characters) || world.ids.is_lost(id)
        };
        [scope.qualify(name), name.into()].into_iter().find(is_known).unwrap_or_else(|| {
            if !self.base.is_some_and(|base| base.has_actor(name)) {
                let help = self.world.ids.dictionary().suggestion(name);
                self.report(Severity::Warning, (at, scope), format!("unknown actor {}", quoted(name)))
                    .map(|it| it.maybe_help(help));
            }
            name.into()
        })
    }
}
