//! Resolves the references between placed actors, and checks that hard ones can stream as one cluster.
//!
//! Inside a prefab an id means a sibling or a sibling's descendant; a soft reference to neither means an
//! actor of the world. Each reference as written is reported once, however often its prefab is placed.

use cellstream::pack::{ActorId, ComponentSchema, Grid, Value};
use foldhash::HashSet;

use super::base::Base;
use super::components::gather;
use super::descriptor::{Actor, ActorIndex};
use super::names::{Name, Names};
use super::placement::{Placed, Referrer, Standing, is_of_character};
use super::settings::Declared;
use crate::diagnostic::{Diagnostics, Location, Report, Severity, quoted, suggestion};

/// Returns the actors of the world and of each spawnable prefab, with their references filled in.
pub(super) fn resolve(
    world: Placed<'_>,
    spawnables: Vec<Placed<'_>>,
    declared: &Declared<'_>,
    base: Option<&Base>,
    diagnostics: &Diagnostics,
) -> (Vec<Actor>, Vec<Vec<Actor>>) {
    let (mut reported, grids, schemas) =
        (HashSet::default(), &declared.grids.list, &declared.components.schemas);
    let mut fill = |actors, referrers, own: &Names<'_, Standing>| {
        let characters = &world.characters;
        Resolver {
            own,
            world: &world.ids,
            characters,
            grids,
            schemas,
            base,
            diagnostics,
            reported: &mut reported,
        }
        .fill(actors, referrers)
    };
    let actors = fill(world.actors, world.referrers, &world.ids);
    (actors, spawnables.into_iter().map(|each| fill(each.actors, each.referrers, &each.ids)).collect())
}

struct Resolver<'d> {
    /// The ids of the actors being resolved: the world's, or a spawnable prefab's.
    own: &'d Names<'d, Standing>,
    world: &'d Names<'d, Standing>,
    characters: &'d HashSet<String>,
    grids: &'d [Grid],
    schemas: &'d [ComponentSchema],
    base: Option<&'d Base>,
    diagnostics: &'d Diagnostics,
    reported: &'d mut HashSet<Location>,
}

struct Target {
    id: String,
    standing: Standing,
    origin: Location,
}

impl Referrer {
    /// A remedy for `references`, as it applies to this.
    fn reworded(&self, remedy: &str) -> String {
        remedy.replace(
            "`soft_references`",
            if self.field.is_some() { "a `soft_actor` field" } else { "`soft_references`" },
        )
    }
}

impl<'d> Resolver<'d> {
    fn fill(mut self, mut actors: Vec<Actor>, referrers: Vec<Referrer>) -> Vec<Actor> {
        for from in referrers {
            let (hard, soft): (Vec<_>, Vec<_>) = match from.is_hard {
                true => {
                    (from.targets.iter().filter_map(|name| self.hard(&from, name, &actors)).collect(), vec![])
                }
                false => (vec![], from.targets.iter().map(|name| self.soft(&from, name)).collect()),
            };
            let Some(index) = from.index.map(ActorIndex::index) else { continue };
            if let Some((component, place)) = from.field {
                let ids = hard.iter().map(|to| &actors[to.index()].id).chain(&soft);
                let values = ids.map(|id| Value::Actor(Some(ActorId::named(id)))).collect();
                let rows = &mut actors[index].components;
                let row = rows.partition_point(|&(own, _)| own < component);
                rows[row].1[place] = gather(values, &self.schemas[component.index()].fields[place]);
            }
            actors[index].references.extend(hard);
            actors[index].soft_references.extend(soft);
        }
        for Actor { references, .. } in &mut actors {
            references.sort_unstable();
            references.dedup();
        }
        actors
    }

    fn hard(&mut self, from: &Referrer, name: &Name, actors: &[Actor]) -> Option<ActorIndex> {
        let target = self.find(from, name)?;
        let (actor, index) = (&actors[from.index?.index()], target.standing.index.ok()?);
        let Some((fault, remedy)) = self.conflict(actor, &actors[index.index()]) else { return Some(index) };
        if !from.doubtful && !target.standing.doubtful {
            let (a, b) = (quoted(&actor.id), quoted(&target.id));
            self.report(from, name, format!("{a} cannot stream with {b}: {fault}"))?
                .also(target.origin, "the target of the hard reference")
                .help(from.reworded(remedy));
        }
        None
    }

    /// The target's full id; or the name as written, which the game may yet spawn.
    fn soft(&mut self, from: &Referrer, name: &Name) -> String {
        let meanings = [from.scope.qualify(&name.text), name.text.clone()];
        let meant = meanings
            .into_iter()
            .find(|id| self.own.get(id).is_some() || is_of_character(id, self.characters));
        match meant.filter(|id| self.own.get(id).is_none()) {
            Some(character) => character,
            None => self.find(from, name).map_or_else(|| name.text.clone(), |target| target.id),
        }
    }

    /// What keeps `target` from being resident whenever `actor` is, and the remedy.
    fn conflict(&self, actor: &Actor, target: &Actor) -> Option<(String, &'static str)> {
        if !target.spatial && target.layers.is_empty() {
            let (own, other) = (&self.grids[actor.grid.index()], &self.grids[target.grid.index()]);
            return (other.client_only && !own.client_only).then(|| {
                let fault = format!("a server leaves out the client-only grid {}", quoted(&other.name));
                (fault, "use `soft_references`, or move the target to a grid that servers load")
            });
        }
        let keys = [
            ("`grid`", actor.grid != target.grid),
            ("`layers`", actor.layers != target.layers),
            ("`spatial`", actor.spatial != target.spatial),
        ];
        let keys = Vec::from_iter(keys.into_iter().filter_map(|(key, differs)| differs.then_some(key)));
        let remedy = "make them agree, use `soft_references`, or give the target `spatial = false` and \
                      no runtime layer";
        (!keys.is_empty()).then(|| (format!("they differ in {}", keys.join(" and ")), remedy))
    }

    /// Reports a target that is unknown, or that will be missing from a pack that has the referrer.
    fn find(&mut self, from: &Referrer, name: &Name) -> Option<Target> {
        let sibling = from.scope.qualify(&name.text);
        // A prefab's own check has reported a hard reference that leads out of it.
        let is_confined = from.is_hard && from.scope.prefix.is_some();
        let meanings = [(self.own, &sibling), (self.world, &name.text)];
        let meanings = &meanings[..if is_confined { 1 } else { 2 }];
        let found = meanings.iter().find_map(|&(ids, id)| Some((id, ids.get(id)?)));
        let Some((id, (standing, origin))) = found else {
            if !is_confined && self.base.is_some_and(|base| base.has_actor(&name.text)) {
                if from.is_hard {
                    let message =
                        format!("{} is in the base pack, which streams on its own", quoted(&name.text));
                    self.report(from, name, message)?.help(from.reworded("use `soft_references`"));
                }
            } else if !is_confined && !meanings.iter().any(|(ids, id)| ids.is_lost(id)) {
                let report = self.report(from, name, format!("unknown actor {}", quoted(&name.text)))?;
                report.maybe_help(self.suggestion(from, name, &sibling));
            }
            return None;
        };
        if let (Err(absence), Some(_)) = (standing.index, from.index) {
            let (state, cause, remedy) = absence.explain(origin);
            self.report(from, name, format!("{} {state}", quoted(id)))
                .map(|report| report.also(cause, "not cooked").help(remedy));
        }
        Some(Target { id: id.clone(), standing, origin })
    }

    fn suggestion(&self, from: &Referrer, name: &Name, sibling: &str) -> Option<String> {
        let mut known = self.world.dictionary().candidates(&name.text);
        if let Some(prefix) = &from.scope.prefix {
            known.extend(
                self.own.dictionary().candidates(sibling).iter().filter_map(|id| id.strip_prefix(prefix)),
            );
        }
        suggestion(&name.text, &known)
    }

    /// `None` if this reference has been reported already.
    fn report(&mut self, from: &Referrer, name: &Name, message: String) -> Option<Report<'d>> {
        let severity = if from.is_hard { Severity::Error } else { Severity::Warning };
        self.reported.insert(name.at).then(|| {
            let report = self.diagnostics.report(name.at, severity, message);
            report.also_each(from.scope.instance, "placed by this actor")
        })
    }
}
