//! Actors as cells and spawnable prefabs store them.

use cellstream::pack::write::{ActorDescription, encode_cell};
use cellstream::pack::{ActorId, AssetId, Footing, Kind};
use glam::DVec3;

use super::objects::Objects;
use crate::import::Imported;
use crate::source::Actor;

/// The bytes of `actors` around `origin`. Their hard references are places in `family`.
pub(super) fn encode<'a>(
    actors: impl Iterator<Item = &'a Actor>,
    family: &[Actor],
    origin: DVec3,
    world: &Imported,
    objects: &Objects,
) -> Vec<u8> {
    let id_of = |solid| objects.get(objects.colliders[&solid]).id;
    let describe = |actor: &'a Actor| {
        let entries = actor.assets.iter().map(|&asset| objects.get(objects.entry(asset)).id);
        let clips = actor.clips.iter().map(|&clip| objects.get(objects.clip(clip)).id);
        let tile = actor.terrain.as_ref().map(|_| AssetId::of(Kind::Heightfield, &actor.id));
        ActorDescription {
            name: &actor.id,
            transform: actor.transform,
            model: actor.model.map(|model| objects.get(objects.model(model)).id),
            collider: actor.collider.map(id_of).or(tile),
            footing: world
                .footing(actor)
                .map(id_of)
                .or(tile.filter(|_| world.has_footing(actor)))
                .map(|shape| Footing { shape, surface: actor.surface }),
            instances: &actor.instances,
            assets: entries.chain(clips).chain(tile).collect(),
            references: actor.references.iter().map(|to| ActorId::named(&family[to.index()].id)).collect(),
            soft_references: actor.soft_references.iter().map(|to| ActorId::named(to)).collect(),
            tags: &actor.tags,
            components: actor.components.iter().map(|(id, values)| (*id, &values[..])).collect(),
        }
    };
    encode_cell(&world.settings, origin, &Vec::from_iter(actors.map(describe)))
}

/// The objects that an actor links to.
pub(super) fn named_by(actor: &Actor, world: &Imported, objects: &Objects) -> impl Iterator<Item = u32> {
    let model = actor.model.map(|model| objects.model(model));
    let collider = actor.collider.or_else(|| world.footing(actor)).map(|solid| objects.colliders[&solid]);
    let clips = actor.clips.iter().map(|&clip| objects.clip(clip));
    model
        .into_iter()
        .chain(collider)
        .chain(clips)
        .chain(actor.assets.iter().map(|&asset| objects.entry(asset)))
}
