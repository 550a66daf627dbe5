//! A spawnable prefab, ready to be copied into tiles.

use foldhash::HashMap;
use glam::DAffine3;

use super::draft::Draft;
use crate::entity::{Actor, Actors};
use crate::pack::{ActorId, ComponentId, Scope, Settings, Transform};

#[derive(Debug)]
pub(super) struct Prefab {
    /// With their names in the prefab, around the origin.
    actors: Vec<Draft>,
    /// By the id with which they refer to each other.
    positions: HashMap<ActorId, usize>,
}

impl Prefab {
    /// `scope` is that of its pack's actors. Every pack's components are among the world's `settings`.
    pub(super) fn new(actors: Actors<'_>, scope: Scope, settings: &Settings) -> Self {
        let renumber = |(own, values): (ComponentId, _)| {
            Some((settings.find_component(&actors.settings().components[own.index()].name)?, values))
        };
        let draft = |(actor, &own): (Actor<'_>, &Transform)| {
            let to_actor = actor.transform().inverse() * actors.to_world();
            let copies = actor.instances().iter().filter(|_| actor.instances() != [own]);
            let mut draft = Draft {
                name: actor.name().into(),
                transform: actor.transform(),
                model: actor.model(),
                collider: actor.collider(),
                footing: actor.footing(),
                instances: copies.map(|&copy| to_actor * DAffine3::from(copy)).collect(),
                assets: actor.assets().into(),
                references: actor.references().into(),
                soft_references: actor.soft_references().into(),
                tags: actor.tags().map(String::from).collect(),
                components: actor.values().filter_map(renumber).collect(),
            };
            draft.redirect(|id| actors.target(id, scope));
            draft
        };
        let positions = actors.ids().iter().map(|id| id.within(scope)).zip(0..).collect();
        Self { actors: actors.iter().zip(actors.transforms()).map(draft).collect(), positions }
    }

    /// The children of an instance that belongs to `owner`.
    pub(super) fn children(&self, instance: &Draft, owner: Scope) -> Vec<Draft> {
        let name_of = |child: &Draft| format!("{}/{}", instance.name, child.name);
        let sibling = |&at: &usize| ActorId::named(&name_of(&self.actors[at])).within(owner);
        let place = |child: &Draft| {
            let transform = instance.transform * child.transform;
            let mut child = Draft { name: name_of(child), transform, ..child.clone() };
            child.redirect(|id| self.positions.get(&id).map_or(id, sibling));
            child
        };
        self.actors.iter().map(place).collect()
    }

    /// Adds all that decides its children to a hash.
    pub(super) fn describe(&self, hasher: &mut blake3::Hasher) {
        hasher.update(format!("{:?}", self.actors).as_bytes());
    }
}
