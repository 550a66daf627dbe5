//! Clusters: the actors that hard references and `parent` tie together, whichever way they point.

use crate::source::{Actor, ActorIndex};

/// For each actor, the first actor of its cluster.
pub(super) fn leaders(actors: &[Actor]) -> Vec<ActorIndex> {
    let mut parents: Vec<_> = (0..actors.len() as u32).map(ActorIndex).collect();
    for (from, actor) in (0..).map(ActorIndex).zip(actors) {
        for to in ties(actor, actors) {
            let (one, other) = (find(&mut parents, from), find(&mut parents, to));
            parents[one.max(other).index()] = one.min(other);
        }
    }
    // A parent comes before its child, so it is final by then.
    for at in 0..parents.len() {
        parents[at] = parents[parents[at].index()];
    }
    parents
}

/// The actors that `actor` names and must share a cell with.
pub(super) fn ties(actor: &Actor, actors: &[Actor]) -> impl Iterator<Item = ActorIndex> {
    // A target that is not spatial is loaded whenever its holder is, so it ties nothing.
    actor.references.iter().copied().chain(actor.parent).filter(|to| actors[to.index()].spatial)
}

/// Follows parents to the top, halving the path on the way.
fn find(parents: &mut [ActorIndex], mut actor: ActorIndex) -> ActorIndex {
    while parents[actor.index()] != actor {
        parents[actor.index()] = parents[parents[actor.index()].index()];
        actor = parents[actor.index()];
    }
    actor
}
