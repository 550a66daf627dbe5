//! Resolves the references between placed actors, and checks that hard ones can stream as one cluster.
//!
//! Inside a prefab an id means a sibling, or a sibling's descendant, if there is one, and otherwise an
//! actor of the world. Each reference as written is reported once, however often its prefab is placed.

use foldhash::HashSet;

use super::descriptor::{Actor, ActorIndex};
use super::names::{Name, Names, distinct};
use super::placement::{Placed, Referrer, Standing};
use crate::diagnostic::{Diagnostics, Location, Report, Severity, quoted, suggestion};

/// Returns the actors with their references filled in.
pub(super) fn resolve(placed: Placed<'_>, diagnostics: &Diagnostics) -> Vec<Actor> {
    let Placed { mut actors, ids, referrers } = placed;
    let mut resolver = Resolver { ids, diagnostics, reported: HashSet::default() };
    for from in referrers {
        let hard = from.hard.iter().filter_map(|name| resolver.hard(&from, name, &actors)).collect();
        let soft = from.soft.iter().map(|name| resolver.soft(&from, name)).collect();
        if let Some(index) = from.standing.index {
            actors[index.index()].references = distinct(hard);
            actors[index.index()].soft_references = soft;
        }
    }
    actors
}

struct Resolver<'d> {
    ids: Names<'d, Standing>,
    diagnostics: &'d Diagnostics,
    reported: HashSet<Location>,
}

struct Target {
    id: String,
    standing: Standing,
    origin: Location,
}

impl<'d> Resolver<'d> {
    fn hard(&mut self, from: &Referrer, name: &Name, actors: &[Actor]) -> Option<ActorIndex> {
        let target = self.find(from, name, Severity::Error)?;
        let (actor, index) = (&actors[from.standing.index?.index()], target.standing.index?);
        let differences = differences(actor, &actors[index.index()]);
        if differences.is_empty() {
            return Some(index);
        }
        if !from.standing.doubtful && !target.standing.doubtful {
            let (a, b, keys) = (quoted(&actor.id), quoted(&target.id), differences.join(" and "));
            self.report(from, name, Severity::Error, format!("{a} cannot stream with {b}: they differ in {keys}"))?
                .also(target.origin, "the target of the hard reference")
                .help("make them agree, use `soft_references`, or give the target `spatial = false` and no runtime layer");
        }
        None
    }

    /// The target's full id; or the name as written, which the game may yet spawn.
    fn soft(&mut self, from: &Referrer, name: &Name) -> String {
        self.find(from, name, Severity::Warning).map_or_else(|| name.text.clone(), |target| target.id)
    }

    /// Reports a target that is unknown, or that will be missing from a pack that has the referrer.
    fn find(&mut self, from: &Referrer, name: &Name, severity: Severity) -> Option<Target> {
        let sibling = format!("{}{}", from.scope, name.text);
        let found = [&sibling, &name.text].into_iter().find_map(|id| Some((id, self.ids.get(id)?)));
        let Some((id, (standing, origin))) = found else {
            if !(self.ids.is_lost(&sibling) || self.ids.is_lost(&name.text)) {
                let report =
                    self.report(from, name, severity, format!("unknown actor {}", quoted(&name.text)))?;
                report.maybe_help(self.suggestion(from, name, &sibling));
            }
            return None;
        };
        if standing.index.is_none()
            && from.standing.index.is_some()
            && let Some(report) = self.report(from, name, severity, format!("{} is editor-only", quoted(id)))
        {
            report.also(origin, "not cooked").help("remove the reference, or the target's `editor_only`");
        }
        Some(Target { id: id.clone(), standing, origin })
    }

    fn suggestion(&self, from: &Referrer, name: &Name, sibling: &str) -> Option<String> {
        let dictionary = self.ids.dictionary();
        let mut known = dictionary.candidates(&name.text);
        if !from.scope.is_empty() {
            known.extend(dictionary.candidates(sibling).iter().filter_map(|id| id.strip_prefix(&from.scope)));
        }
        suggestion(&name.text, &known)
    }

    /// `None` if this reference has been reported already.
    fn report(
        &mut self,
        from: &Referrer,
        name: &Name,
        severity: Severity,
        message: String,
    ) -> Option<Report<'d>> {
        let is_first = self.reported.insert(name.at);
        is_first.then(|| {
            self.diagnostics
                .report(name.at, severity, message)
                .also_each(from.instance, "placed by this actor")
        })
    }
}

/// The keys that keep `target` from being resident whenever `actor` is.
fn differences(actor: &Actor, target: &Actor) -> Vec<&'static str> {
    let always_loaded = !target.spatial && target.layers.is_empty();
    let keys = [
        ("`grid`", actor.grid != target.grid),
        ("`layers`", actor.layers != target.layers),
        ("`spatial`", actor.spatial != target.spatial),
    ];
    keys.into_iter().filter(|&(_, differs)| differs && !always_loaded).map(|(key, _)| key).collect()
}
