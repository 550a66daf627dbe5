//! Clusters: the actors that hard references tie together, whichever way they point.

use crate::source::{Actor, ActorIndex};

/// For each actor, the first actor of its cluster.
pub(super) fn leaders(actors: &[Actor]) -> Vec<ActorIndex> {
    let mut parents: Vec<_> = (0..actors.len() as u32).map(ActorIndex).collect();
    for (from, actor) in (0..).map(ActorIndex).zip(actors) {
        // A target that is not spatial is loaded whenever its holder is, so it ties nothing.
        for &to in actor.references.iter().filter(|to| actors[to.index()].spatial) {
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

/// Follows parents to the top, halving the path on the way.
fn find(parents: &mut [ActorIndex], mut actor: ActorIndex) -> ActorIndex {
    while parents[actor.index()] != actor {
        parents[actor.index()] = parents[parents[actor.index()].index()];
        actor = parents[actor.index()];
    }
    actor
}
