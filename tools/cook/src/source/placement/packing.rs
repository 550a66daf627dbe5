//! Merges the children of a packed prefab into one batch for each model and collider, and says what that loses.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use glam::DAffine3;

use super::Referrer;
use super::frame::Frame;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::source::Solid;
use crate::source::descriptor::{Actor, ActorIndex, ModelIndex};
use crate::source::provenance::{Omission, Omitted};
use cellstream::pack::Surface;

/// What the members of a batch have in common.
type Likeness = (Option<ModelIndex>, Option<Solid>, Surface);

fn likeness(child: &Actor) -> Option<Likeness> {
    (child.model.is_some() || child.collider.is_some()).then_some((
        child.model,
        child.collider,
        child.surface,
    ))
}

/// For each model, collider and surface, where it is first placed, and all its copies. They are in order of id, so that
/// reordering a prefab changes no byte of the pack.
pub(super) fn batches(children: &[Actor]) -> BTreeMap<Likeness, (Location, Vec<DAffine3>)> {
    let mut drawn: Vec<_> = children.iter().filter_map(|child| Some((likeness(child)?, child))).collect();
    drawn.sort_unstable_by_key(|&(_, child)| &child.id);
    let mut batches = BTreeMap::new();
    for (likeness, child) in drawn {
        batches.entry(likeness).or_insert_with(|| (child.origin, Vec::new())).1.extend(child.placements());
    }
    batches
}

/// What is left of `children`, the first of which had the index `first`, and of what was omitted `inside` them.
pub(super) fn omitted(
    children: Vec<Actor>,
    first: usize,
    mut inside: Vec<Omitted>,
    batches: &HashMap<Likeness, ActorIndex>,
    instance: Option<ActorIndex>,
) -> Vec<Omitted> {
    let packed = |child: &Actor| Omission::Packed(likeness(child).and_then(|it| batches.get(&it).copied()));
    for omitted in &mut inside {
        omitted.instance = instance;
        if let Omission::Packed(Some(batch)) = omitted.omission {
            omitted.omission = packed(&children[batch.index() - first]);
        }
    }
    let omit =
        |child: Actor| Omitted { omission: packed(&child), id: child.id, origin: child.origin, instance };
    inside.extend(children.into_iter().map(omit));
    inside
}

/// Each kind of thing that packing drops from `children`, with the first child to have it.
/// `first` is the index of the first of them, and `frame` that of the instance.
pub(super) fn losses(
    children: &[Actor],
    first: usize,
    referrers: &[Referrer],
    frame: &Frame,
) -> BTreeMap<&'static str, Location> {
    let parents: HashSet<_> =
        children.iter().filter_map(|child| child.parent?.index().checked_sub(first)).collect();
    let mut losses = BTreeMap::new();
    for (place, child) in children.iter().enumerate() {
        // One that only holds others in place has done its work.
        let inside = children.get(place + 1).and_then(|next| next.id.strip_prefix(&child.id));
        let is_holder = parents.contains(&place) || inside.is_some_and(|rest| rest.starts_with('/'));
        let own = [
            ("actors with no mesh", likeness(child).is_none() && !is_holder),
            ("`assets`", !child.assets.is_empty()),
            ("`clips`", !child.clips.is_empty()),
            ("`components`", !child.components.is_empty()),
            ("`extent`", child.extent.is_some() && !matches!(child.collider, Some(Solid::Extent(_)))),
            ("`proxy`", child.proxy != frame.proxy),
            ("`tags`", !child.tags.is_empty()),
        ];
        let own = own.into_iter().filter_map(|(loss, has)| has.then_some(loss));
        own.chain(frame.differences(child)).for_each(|loss| _ = losses.entry(loss).or_insert(child.origin));
    }
    for referrer in referrers.iter().filter(|it| it.index.is_some() && it.field.is_none()) {
        let loss = if referrer.is_hard { "`references`" } else { "`soft_references`" };
        referrer.targets.iter().for_each(|target| _ = losses.entry(loss).or_insert(target.at));
    }
    losses
}

pub(super) fn warn(
    prefab: &str,
    mark: Location,
    losses: &BTreeMap<&str, Location>,
    diagnostics: &Diagnostics,
) {
    let dropped = Vec::from_iter(losses.keys().copied()).join(", ");
    let report = diagnostics
        .warning(mark, format!("the packed prefab {} keeps only meshes, and drops {dropped}", quoted(prefab)))
        .help("move what the game needs to a prefab that is not packed, and place this one inside it");
    losses.iter().fold(report, |report, (loss, &at)| report.also(at, format!("drops {loss}")));
}
