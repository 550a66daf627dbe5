//! Turns one draft after another into actors: overridden, attached, and with their prefabs expanded.

use std::mem;

use foldhash::{HashMap, HashSet};
use glam::DAffine3;

use super::frame::{Frame, broken_limit};
use super::renames::OldIds;
use super::{Absence, Context, Placed, Referrer, Scope, Standing, packing};
use crate::diagnostic::{Location, Report, quoted};
use crate::source::descriptor::{Actor, ActorIndex};
use crate::source::draft::{Draft, Override};
use crate::source::gameplay::Pending;
use crate::source::names::Name;
use crate::source::prefabs::Prefab;
use crate::source::provenance::Omitted;

pub(super) struct Placer<'d> {
    pub placed: Placed<'d>,
    context: Context<'d>,
    /// By whole id, outermost first: the overrides of actors that are yet to be placed.
    overrides: HashMap<String, Vec<(Override, Scope)>>,
    reported: HashSet<Location>,
    /// Each `parent` in the world that names nobody. The nearest id is known only when all are placed.
    orphans: Vec<Name>,
    old_ids: OldIds,
}

impl<'d> Placer<'d> {
    pub(super) fn new(context: Context<'d>) -> Self {
        let (overrides, reported, orphans, old_ids) = Default::default();
        Self { placed: Placed::new(context.diagnostics), context, overrides, reported, orphans, old_ids }
    }

    /// Returns what has been placed, and starts afresh.
    pub(super) fn finish(&mut self) -> Placed<'d> {
        self.orphans.drain(..).for_each(|parent| _ = self.placed.ids.resolve(&parent.text, parent.at));
        self.overrides = HashMap::default();
        mem::replace(&mut self.placed, Placed::new(self.context.diagnostics))
    }

    pub(super) fn place_in_world(&mut self, draft: Draft) {
        self.context.prefabs.check_overrides(&draft);
        self.place(draft, &Scope::default(), &Frame::WORLD);
    }

    pub(super) fn place_children(&mut self, prefab: &Prefab<'_>, scope: &Scope, frame: &Frame) {
        let Some(mark) = prefab.packed.filter(|_| frame.absence.is_none()) else {
            return prefab.children().for_each(|child| self.place(child.clone(), scope, frame));
        };
        // Placed in the instance's own space, the children are the copies of its batches as they stand.
        let local = Frame { transform: DAffine3::IDENTITY, ..frame.clone() };
        let (first, first_referrer) = (self.placed.actors.len(), self.placed.referrers.len());
        let (first_omitted, first_rename) = (self.placed.omitted.len(), self.placed.renames.len());
        let first_fixture = self.placed.fixtures.len();
        prefab.children().for_each(|child| self.place(child.clone(), scope, &local));
        let fixtures = self.placed.fixtures.split_off(first_fixture);
        let (children, referrers) =
            (self.placed.actors.split_off(first), self.placed.referrers.split_off(first_referrer));
        self.placed.renames.truncate(first_rename);
        for child in &children {
            self.placed
                .ids
                .redefine(&child.id, Standing { index: Err(Absence::Packed(mark)), doubtful: false });
        }

        let mut losses = packing::losses(&children, first, &referrers, frame);
        losses.extend(fixtures.first().map(|it| {
            ("markers, spawners, smart objects and portals", children[it.index.index() - first].origin)
        }));
        if !losses.is_empty() && self.reported.insert(mark) {
            packing::warn(&prefab.name, mark, &losses, self.context.diagnostics);
        }
        let mut batches = HashMap::default();
        for (likeness @ (model, collider, surface), (origin, instances)) in packing::batches(&children) {
            let name_of = |model| self.context.files.name(model);
            let solid = collider.map(|solid| format!("+{}", solid.name(name_of))).unwrap_or_default();
            let kind = if surface == frame.surface { String::new() } else { format!("+{surface}") };
            let name = format!("#{}{solid}{kind}", model.map_or("", name_of));
            let id = Name { text: scope.qualify(&name), at: origin };
            let batch = Actor { model, collider, surface, instances, ..frame.bare(id) };
            let standing = self.admit(batch, scope, None, frame.doubtful);
            if let Some(index) = standing.and_then(|standing| standing.index.ok()) {
                batches.insert(likeness, index);
                self.placed.add_renames(self.old_ids.of(&name, &[], scope, self.context.diagnostics), index);
            }
        }
        let inside = self.placed.omitted.split_off(first_omitted);
        self.placed.omitted.extend(packing::omitted(children, first, inside, &batches, scope.placer));
    }

    /// Declares `actor`, and keeps it unless it is absent. Returns `None` if it is refused.
    pub(super) fn admit(
        &mut self,
        actor: Actor,
        scope: &Scope,
        absence: Option<Absence>,
        doubtful: bool,
    ) -> Option<Standing> {
        let fault = broken_limit(&actor);
        if let Some(fault) = &fault {
            self.error(actor.origin, scope, format!("once placed, {} {fault}", quoted(&actor.id)));
        }
        let index = absence.map_or(Ok(ActorIndex(self.placed.actors.len() as u32)), Err);
        let standing = Standing { index, doubtful };
        if fault.is_some() || !self.placed.ids.declare(&actor.id, actor.origin, standing) {
            self.placed.ids.lost.add(&actor.id);
            return None;
        }
        match absence.map(Absence::omission) {
            None => self.placed.actors.push(Actor { instance: scope.placer, ..actor }),
            Some(omission) => {
                let Actor { id, origin, .. } = actor;
                self.placed.omitted.push(Omitted { id, origin, instance: scope.placer, omission });
            }
        }
        Some(standing)
    }

    /// Recurses as deep as prefabs nest, which measuring them has bounded.
    fn place(&mut self, draft: Draft, scope: &Scope, outer: &Frame) {
        let Draft { mut id, renamed_from, mut keys, parent, prefab, overrides, doubtful } = draft;
        let old_ids = self.old_ids.of(&id.text, &renamed_from, scope, self.context.diagnostics);
        id.text.insert_str(0, scope.prefix.as_deref().unwrap_or_default());
        let (mut hard_scope, mut soft_scope, mut removed) = (None, None, None);
        let (mut field_scopes, mut fixture_scopes) = (HashMap::default(), [None, None]);
        let applied = scope.prefix.as_ref().and_then(|_| self.overrides.remove(&id.text));
        for (over, from) in applied.into_iter().flatten().rev() {
            field_scopes.extend(over.keys.actor_fields().map(|(field, ..)| (field, from.clone())));
            let written = over.keys.fixture.iter().flat_map(|it| [it.spawner.is_some(), it.portal.is_some()]);
            fixture_scopes
                .iter_mut()
                .zip(written)
                .filter(|it| it.1)
                .for_each(|(own, _)| *own = Some(from.clone()));
            hard_scope = over.keys.references.as_ref().map(|_| from.clone()).or(hard_scope);
            soft_scope = over.keys.soft_references.as_ref().map(|_| from).or(soft_scope);
            removed = over.remove.map_or(removed, |remove| remove.then_some(Absence::Removed(over.child.at)));
            keys.overlay(over.keys);
        }

        let attachment = parent.as_ref().map(|parent| self.attach(parent, scope, outer));
        let frame = attachment.as_ref().map_or(outer, |(frame, _)| frame);
        let editor_only = (keys.editor_only == Some(true)).then_some(Absence::EditorOnly);
        let (absence, mut doubtful) = (removed.or(frame.absence).or(editor_only), doubtful || frame.doubtful);
        let own =
            [(true, keys.references.take(), hard_scope), (false, keys.soft_references.take(), soft_scope)];
        let own =
            own.into_iter().filter_map(|(is_hard, targets, from)| Some((None, is_hard, targets?, from)));
        let fields = keys
            .actor_fields()
            .map(|(at, is_hard, names)| (Some(at), is_hard, names.to_vec(), field_scopes.remove(&at)));
        let lists = Vec::from_iter(own.chain(fields));
        let collider = keys.collider.as_ref().map_or(Ok(None), |it| it.solid(keys.model, keys.extent));
        let fixture = keys.fixture.take().filter(|keys| !keys.is_empty());
        let mut actor = frame.actor(id, keys, &self.context.declared.components.schemas);
        match collider {
            Ok(collider) => actor.collider = collider,
            Err(_) if doubtful => {}
            Err(at) => {
                let message = format!("{} has nothing to make its `collider` from", quoted(&actor.id));
                if let Some(report) = self.error(at, scope, message) {
                    report
                        .help("give it a `mesh`, name a model as its `collider`, or give a box an `extent`");
                }
            }
        }
        if let (Some(name), Some((frame, Some(parent)))) = (&parent, &attachment) {
            let keys = frame.differences(&actor).join(" and ");
            actor.parent = keys.is_empty().then_some(*parent);
            if !keys.is_empty() && !mem::replace(&mut doubtful, true) {
                let (child, parent) = (quoted(&actor.id), quoted(&name.text));
                let message =
                    format!("{child} streams with its parent {parent}, so it cannot differ in {keys}");
                if let Some(report) = self.error(name.at, scope, message) {
                    report.help("set them on the parent only, or remove `parent`");
                }
            }
        }

        let prefab = prefab.map(|(prefab, _)| self.context.prefabs.get(prefab));
        if prefab.is_some_and(|prefab| prefab.is_none_or(Prefab::is_incomplete)) {
            self.placed.ids.lost.add(&actor.id);
        }
        let family = prefab.flatten().map(|prefab| {
            let instance = scope.instance.or(Some(actor.origin));
            let old_prefixes =
                old_ids.iter().map(|old| Name { text: format!("{}/", old.text), at: old.at }).collect();
            let inner =
                Scope { prefix: Some(format!("{}/", actor.id)), old_prefixes, instance, placer: None };
            (prefab, inner, Frame::of(&actor, absence, doubtful))
        });
        let standing = self.admit(actor, scope, absence, doubtful);
        let index = standing.and_then(|standing| standing.index.ok());
        if let Some(index) = index {
            self.placed.add_renames(old_ids, index);
            let scopes = || fixture_scopes.map(|from| from.unwrap_or_else(|| scope.clone()));
            self.placed.fixtures.extend(fixture.map(|keys| Pending { index, keys, scopes: scopes() }));
        }
        for (field, is_hard, targets, from) in lists {
            let scope = from.unwrap_or_else(|| scope.clone());
            self.placed.referrers.push(Referrer { index, doubtful, scope, is_hard, field, targets });
        }
        if let Some((prefab, inner, frame)) = family.filter(|_| standing.is_some()) {
            let inner = Scope { placer: index.or(scope.placer), ..inner };
            for over in overrides {
                self.overrides
                    .entry(inner.qualify(&over.child.text))
                    .or_default()
                    .push((over, scope.clone()));
            }
            self.place_children(prefab, &inner, &frame);
        }
    }

    /// The frame of an actor that is attached to `parent`, and the parent itself if it is cooked.
    fn attach(&mut self, parent: &Name, scope: &Scope, outer: &Frame) -> (Frame, Option<ActorIndex>) {
        let id = scope.qualify(&parent.text);
        let Some((Standing { index, doubtful }, origin)) = self.placed.ids.get(&id) else {
            // A prefab's own check has reported one that is unknown there.
            self.orphans.extend(scope.prefix.is_none().then(|| parent.clone()));
            return (Frame { doubtful: true, ..outer.clone() }, None);
        };
        let absence = match index {
            Ok(index) => return (Frame::of(&self.placed.actors[index.index()], None, doubtful), Some(index)),
            Err(absence) => absence,
        };
        // An actor goes with its parent, unless that would lose it without its author's asking.
        let follows = match absence {
            Absence::EditorOnly => true,
            Absence::Removed(_) => scope.prefix.is_some(),
            Absence::Packed(_) => false,
        };
        let (state, cause, remedy) = absence.explain(origin);
        if !follows
            && let Some(report) = self.error(parent.at, scope, format!("the parent {} {state}", quoted(&id)))
        {
            report.also(cause, "not cooked").help(remedy);
        }
        (
            Frame { absence: outer.absence.or(follows.then_some(absence)), doubtful: true, ..outer.clone() },
            None,
        )
    }

    /// `None` if `at` has been reported already, for another instance.
    fn error(&mut self, at: Location, scope: &Scope, message: String) -> Option<Report<'d>> {
        let diagnostics = self.context.diagnostics;
        let report = || diagnostics.error(at, message).also_each(scope.instance, "placed by this actor");
        self.reported.insert(at).then(report)
    }
}
