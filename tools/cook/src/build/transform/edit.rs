//! The changes that a transformer can make to a cell. They are the only ones, so the guarantees hold here.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use glam::DAffine3;

use crate::build::view::{ActorView, name_of};
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::{Actor, ActorIndex};

/// Starts the id of every batch. The rest is the least id of its members, which no other batch can have.
pub(in crate::build) const BATCH_PREFIX: &str = "batch:";

pub(super) struct Member<'a> {
    /// `None` for a batch that the stack has made.
    pub index: Option<ActorIndex>,
    pub actor: Cow<'a, Actor>,
    is_protected: bool,
}

/// A cell of actors, as a [`Transformer`](super::Transformer) changes it.
///
/// An actor is *protected* if another names it in a hard or a soft reference or as its parent, if it has
/// a persistent or a replicated component, or if it is a [fixture](cellstream::pack::gameplay::Fixture). Nothing here strips or merges a protected actor.
pub struct CellEdit<'a> {
    world: &'a Imported,
    cell: &'a Cell,
    pub(super) members: Vec<Member<'a>>,
    /// Whether its bounds have to be worked out again.
    pub(super) has_shrunk: bool,
}

impl<'a> CellEdit<'a> {
    pub(super) fn new(world: &'a Imported, cell: &'a Cell, protected: &[bool]) -> Self {
        let member = |&index: &ActorIndex| Member {
            index: Some(index),
            actor: Cow::Borrowed(&world.actors[index.index()]),
            is_protected: protected[index.index()],
        };
        Self { world, cell, members: cell.actors.iter().map(member).collect(), has_shrunk: false }
    }

    /// Its name: the grid, the square and the layers.
    pub fn name(&self) -> String {
        name_of(self.cell, &self.world.settings)
    }

    /// Its actors as they are now, the protected ones included.
    pub fn actors(&self) -> impl ExactSizeIterator<Item = ActorView<'_>> {
        self.members.iter().map(|member| ActorView { world: self.world, actor: &member.actor })
    }

    /// Removes the unprotected actors that `choose` picks. What only they need is left out of the pack.
    pub fn strip(&mut self, mut choose: impl FnMut(ActorView<'_>) -> bool) {
        let (world, before) = (self.world, self.members.len());
        self.members.retain(|it| it.is_protected || !choose(ActorView { world, actor: &it.actor }));
        self.has_shrunk |= self.members.len() < before;
    }

    /// Gives each actor the tags that `tags` returns for it, or leaves its own if that is `None`.
    pub fn retag(&mut self, mut tags: impl FnMut(ActorView<'_>) -> Option<Vec<String>>) {
        for member in &mut self.members {
            if let Some(tags) = tags(ActorView { world: self.world, actor: &member.actor }) {
                member.actor.to_mut().tags = tags;
            }
        }
    }

    /// Merges the actors that `choose` picks into one batch for each model that `min_count` of them draw.
    ///
    /// Only their ids are lost. A batch has the assets of all its members; actors that differ in tags,
    /// `extent`, `collider`, `nav` or `proxy` go into separate batches; and an actor stays as it is if it is protected or not
    /// spatial, or has a component, a clip, a reference or a parent.
    pub fn batch(&mut self, min_count: usize, mut choose: impl FnMut(ActorView<'_>) -> bool) {
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (at, Member { actor, is_protected, .. }) in self.members.iter().enumerate() {
            let view = ActorView { world: self.world, actor };
            if let Some(model) = view.model().filter(|_| !is_protected && is_scenery(actor) && choose(view)) {
                let mut tags = Vec::from_iter(view.tags());
                tags.sort_unstable();
                let extent = actor.extent.map(|extent| extent.to_array().map(f64::to_bits));
                alike
                    .entry((model, tags, extent, actor.collider, actor.proxy, actor.surface))
                    .or_default()
                    .push(at);
            }
        }
        let (mut is_merged, mut batches) = (vec![false; self.members.len()], Vec::new());
        for places in alike.into_values().filter(|places| places.len() >= min_count.max(2)) {
            places.iter().for_each(|&at| is_merged[at] = true);
            let actor = merge(places.iter().map(|&at| &*self.members[at].actor).collect());
            let members = places.iter().map(|&at| &self.members[at]);
            let merged = members.flat_map(|it| it.index.iter().chain(&it.actor.merged)).copied().collect();
            batches.push(Member {
                index: None,
                actor: Cow::Owned(Actor { merged, ..actor }),
                is_protected: false,
            });
        }
        let mut is_merged = is_merged.into_iter();
        self.members.retain(|_| is_merged.next() == Some(false));
        self.members.extend(batches);
    }
}

impl fmt::Debug for CellEdit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CellEdit").field(&self.name()).finish()
    }
}

/// Whether a batch can hold all of an actor. Those that are not spatial share a cell of any size, across
/// which the `f32` of an instance would move them.
fn is_scenery(actor: &Actor) -> bool {
    let is_linked =
        !actor.references.is_empty() || !actor.soft_references.is_empty() || actor.parent.is_some();
    actor.spatial
        && actor.terrain.is_none()
        && actor.components.is_empty()
        && actor.clips.is_empty()
        && !is_linked
}

fn merge(mut members: Vec<&Actor>) -> Actor {
    members.sort_unstable_by_key(|actor| &actor.id);
    let (first, position) = (members[0], members[0].transform.translation);
    let local = |copy: DAffine3| DAffine3 { translation: copy.translation - position, ..copy };
    let mut assets = Vec::from_iter(members.iter().flat_map(|actor| &actor.assets).copied());
    assets.sort_unstable();
    assets.dedup();
    Actor {
        id: format!("{BATCH_PREFIX}{}", first.id),
        transform: DAffine3::from_translation(position),
        instances: members.iter().flat_map(|actor| actor.placements()).map(local).collect(),
        assets,
        ..first.clone()
    }
}
