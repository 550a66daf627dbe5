//! Orders actors so that each is placed after the one that it is attached to.

use foldhash::HashMap;

use super::draft::Draft;
use super::names::{Name, splits};
use super::order::{Node, dependencies_first};
use super::prefabs::Prefabs;
use crate::diagnostic::Diagnostics;

/// The places of `drafts`, each after the draft that is its parent or whose prefab holds its parent.
/// A link that closes a cycle is reported and cut.
pub(super) fn parents_first(
    drafts: &mut [Draft],
    prefabs: &Prefabs<'_>,
    diagnostics: &Diagnostics,
) -> Vec<usize> {
    let places: HashMap<_, _> = drafts.iter().enumerate().map(|(at, it)| (&*it.id.text, at)).rev().collect();
    let holder = |parent: &Name| {
        let inside = splits(&parent.text).filter_map(|(instance, child)| {
            let place = *places.get(instance)?;
            prefabs.may_hold(drafts[place].prefab?.0, child).then_some(place)
        });
        places.get(&*parent.text).copied().into_iter().chain(inside).next().map(|place| (place, parent.at))
    };
    let nodes: Vec<_> = drafts
        .iter()
        .map(|draft| Node { name: &draft.id.text, needs: draft.parent.iter().filter_map(holder).collect() })
        .collect();
    let order = dependencies_first(&nodes, "actor", "is attached to itself", diagnostics);

    let holders: Vec<_> = nodes.iter().map(|node| node.needs.first().map(|&(place, _)| place)).collect();
    let mut is_placed = vec![false; drafts.len()];
    for &place in &order {
        if holders[place].is_some_and(|holder| !is_placed[holder]) {
            (drafts[place].parent, drafts[place].doubtful) = (None, true);
        }
        is_placed[place] = true;
    }
    order
}
