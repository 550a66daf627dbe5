//! Settles what an add-on takes from its base, once all its actors are known.
//!
//! A mount is refused if the two packs declare a layer or a component differently. So an add-on keeps only
//! those of the base's that it uses, and a later base may change the others.

use std::collections::BTreeMap;

use cellstream::pack::{ActorId, ComponentId, LayerId, Settings};
use foldhash::HashSet;

use super::Fitting;
use super::base::Base;
use super::descriptor::{Actor, ActorIndex, Spawnable};
use super::names::distinct;
use crate::diagnostic::{Diagnostics, quoted};

pub(super) fn warn_of_shared_ids(actors: &[Actor], base: &Base, diagnostics: &Diagnostics) {
    for actor in actors.iter().filter(|actor| base.has_actor(&actor.id)) {
        diagnostics
            .warning(actor.origin, format!("the base pack has an actor {} too", quoted(&actor.id)))
            .help("rename this one: it does not replace the other, and a reference could mean either");
    }
}

/// The base's actors that the add-on refers to, and has none of its own for.
pub(super) fn named_in_base(actors: &[Actor], spawnables: &[Spawnable], base: &Base) -> Vec<ActorId> {
    let own: HashSet<_> = actors.iter().map(|actor| &actor.id).collect();
    let all = actors.iter().chain(spawnables.iter().flat_map(|prefab| &prefab.actors));
    let named =
        all.flat_map(|actor| &actor.soft_references).filter(|id| !own.contains(id) && base.has_actor(id));
    distinct(named.map(|id| ActorId::named(id)).collect())
}

/// Drops the base's layers and components that nothing in the add-on needs. The others keep their order.
pub(super) fn drop_unused(
    settings: &mut Settings,
    (actors, fittings): (&mut [&mut Actor], &BTreeMap<ActorIndex, Fitting>),
    base: &Settings,
) {
    let mut layers = Vec::from_iter(settings.layers.iter().map(|it| base.find_layer(&it.name).is_none()));
    let mut components =
        Vec::from_iter(settings.components.iter().map(|it| base.find_component(&it.name).is_none()));
    for actor in &*actors {
        actor.layers.iter().for_each(|layer| layers[layer.index()] = true);
        actor.components.iter().for_each(|(component, _)| components[component.index()] = true);
    }
    let given = fittings.values().flat_map(|it| &it.spawner).flat_map(|spawner| &spawner.values);
    given
        .filter_map(|it| settings.find_component(&it.component))
        .for_each(|it| components[it.index()] = true);
    for (place, layer) in settings.layers.iter().enumerate().rev() {
        if let Some(parent) = layer.parent {
            layers[parent] |= layers[place];
        }
    }

    let (layers, components) =
        (keep(&mut settings.layers, &layers), keep(&mut settings.components, &components));
    for layer in &mut settings.layers {
        layer.parent = layer.parent.map(|parent| layers[parent] as usize);
    }
    for actor in actors {
        actor.layers.iter_mut().for_each(|layer| *layer = LayerId(layers[layer.index()]));
        actor.components.iter_mut().for_each(|(id, _)| *id = ComponentId(components[id.index()]));
    }
}

/// Keeps the items that are `wanted`, and returns the new place of each by its old one.
fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) -> Vec<u32> {
    let mut each = wanted.iter();
    items.retain(|_| each.next() == Some(&true));
    wanted.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + u32::from(kept)))).collect()
}
