//! Places actors in the world, and the children of their prefabs after them.
//!
//! A child takes its parent's id as a prefix, its transform, its layers and its `editor_only`, and also
//! its grid and `spatial` unless it has its own. A fault in a prefab is reported for one instance only.

use cellstream::pack::{GridId, LayerId};
use foldhash::HashSet;
use glam::{DAffine3, DVec3};

use super::descriptor::{Actor, ActorIndex};
use super::draft::Draft;
use super::limits::{MAX_METRES, MAX_NAME_BYTES, MAX_SCALE};
use super::names::{Lost, Name, Names, distinct};
use super::prefabs::{Prefabs, Size};
use crate::diagnostic::{Diagnostics, Location, quoted};

/// What an actor's id stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standing {
    /// `None` for an actor that is editor-only.
    pub index: Option<ActorIndex>,
    /// As [`Draft::doubtful`], for it or an ancestor.
    pub doubtful: bool,
}

/// An actor whose references are yet to be resolved.
#[derive(Debug)]
pub(super) struct Referrer {
    pub standing: Standing,
    /// What its siblings' ids start with: empty outside a prefab.
    pub scope: String,
    /// The actor in the world whose prefab it comes from.
    pub instance: Option<Location>,
    pub hard: Vec<Name>,
    pub soft: Vec<Name>,
}

#[derive(Debug)]
pub(super) struct Placed<'d> {
    pub actors: Vec<Actor>,
    pub ids: Names<'d, Standing>,
    pub referrers: Vec<Referrer>,
}

/// What a prefab's instance hands down to its children.
struct Parent {
    scope: String,
    instance: Option<Location>,
    transform: DAffine3,
    layers: Vec<LayerId>,
    grid: GridId,
    spatial: bool,
    editor_only: bool,
    doubtful: bool,
}

const WORLD: Parent = Parent {
    scope: String::new(),
    instance: None,
    transform: DAffine3::IDENTITY,
    layers: Vec::new(),
    grid: GridId(0),
    spatial: true,
    editor_only: false,
    doubtful: false,
};

/// Places `drafts`, or none of them if they would come to more than a world may hold.
pub(super) fn place<'d>(
    drafts: Vec<Vec<Draft>>,
    lost: Lost,
    prefabs: &Prefabs,
    diagnostics: &'d Diagnostics,
) -> Placed<'d> {
    let mut placed =
        Placed { actors: Vec::new(), ids: Names::new("actor", diagnostics), referrers: Vec::new() };
    let size = drafts.iter().flatten().try_fold(Size::default(), |sum, draft| {
        sum.grow(prefabs.size_of(draft).unwrap_or_default(), draft, "the world", diagnostics)
    });
    let Some(size) = size else { return placed };
    placed.actors.reserve(size.actors as usize);
    placed.ids.reserve(size.actors as usize);
    placed.ids.lost = lost;

    let mut placer = Placer { placed, prefabs, diagnostics, reported: HashSet::default() };
    drafts.into_iter().flatten().for_each(|draft| placer.place(draft, &WORLD));
    placer.placed
}

struct Placer<'p, 'd> {
    placed: Placed<'d>,
    prefabs: &'p Prefabs,
    diagnostics: &'d Diagnostics,
    /// The actors that were found to be past a limit.
    reported: HashSet<Location>,
}

impl Placer<'_, '_> {
    /// Recurses as deep as prefabs nest, which measuring them has bounded.
    fn place(&mut self, draft: Draft, parent: &Parent) {
        let mut actor = draft.actor;
        actor.id.insert_str(0, &parent.scope);
        actor.transform = parent.transform * actor.transform;
        actor.layers = distinct([&actor.layers[..], &parent.layers].concat());
        actor.grid = draft.grid.unwrap_or(parent.grid);
        actor.spatial = draft.spatial.unwrap_or(parent.spatial);
        let editor_only = draft.editor_only || parent.editor_only;
        let doubtful = draft.doubtful || parent.doubtful;

        let index = (!editor_only).then_some(ActorIndex(self.placed.actors.len() as u32));
        let accepted = self.is_within_limits(&actor, parent)
            && self.placed.ids.declare(&actor.id, actor.origin, Standing { index, doubtful });
        if !(draft.references.is_empty() && draft.soft_references.is_empty()) {
            self.placed.referrers.push(Referrer {
                standing: Standing { index: index.filter(|_| accepted), doubtful },
                scope: parent.scope.clone(),
                instance: parent.instance,
                hard: draft.references,
                soft: draft.soft_references,
            });
        }

        let prefab = draft.prefab.map(|(prefab, _)| self.prefabs.get(prefab));
        if !accepted || prefab.is_some_and(|prefab| prefab.is_none_or(|prefab| prefab.incomplete)) {
            self.placed.ids.lost.add(&actor.id);
        }
        if !accepted {
            return;
        }
        let family = prefab.flatten().map(|prefab| {
            let parent = Parent {
                scope: format!("{}/", actor.id),
                instance: parent.instance.or(Some(actor.origin)),
                transform: actor.transform,
                layers: actor.layers.clone(),
                grid: actor.grid,
                spatial: actor.spatial,
                editor_only,
                doubtful,
            };
            (parent, &prefab.children)
        });
        if !editor_only {
            self.placed.actors.push(actor);
        }
        if let Some((parent, children)) = family {
            children.iter().for_each(|child| self.place(child.clone(), &parent));
        }
    }

    fn is_within_limits(&mut self, actor: &Actor, parent: &Parent) -> bool {
        let Some(fault) = broken_limit(actor) else { return true };
        if self.reported.insert(actor.origin) {
            self.diagnostics
                .error(actor.origin, format!("once placed, {} {fault}", quoted(&actor.id)))
                .also_each(parent.instance, "placed by this actor");
        }
        false
    }
}

fn broken_limit(actor: &Actor) -> Option<String> {
    let stretch = actor.transform.matrix3.abs();
    let distance = actor.transform.translation.abs().max_element();
    let scale = stretch.x_axis.max(stretch.y_axis).max(stretch.z_axis).max_element();
    let extent = (stretch * actor.extent.unwrap_or(DVec3::ZERO)).max_element();
    if actor.id.len() > MAX_NAME_BYTES {
        Some(format!("has an id of {} bytes, over the limit of {MAX_NAME_BYTES}", actor.id.len()))
    } else if distance > MAX_METRES {
        Some(format!("has a `position` {distance:e} m out, over the limit of {MAX_METRES:e}"))
    } else if scale > MAX_SCALE {
        Some(format!("has a `scale` of {scale:e}, over the limit of {MAX_SCALE:e}"))
    } else if extent > MAX_METRES {
        Some(format!("has an `extent` of {extent:e} m, over the limit of {MAX_METRES:e}"))
    } else {
        None
    }
}
