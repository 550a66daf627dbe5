//! Which `[[asset]]` entries and prefabs a game may request.

use cellstream::pack::Kind;
use foldhash::HashSet;

use super::Selection;
use super::objects::Objects;
use crate::diagnostic::{Diagnostics, Location, nearest, quoted};
use crate::import::Imported;
use crate::source::{Actor, Asset, AssetIndex};

/// The objects of the spawnable prefabs and of the entries marked `root`, or of those that `selection` names;
/// of the prefabs of spawners; and of the targets of the streaming links of whatever those and the actors require.
pub(super) fn requestable<'a>(
    world: &'a Imported,
    actors: impl Iterator<Item = &'a Actor>,
    objects: &Objects,
    selection: &Selection,
    (diagnostics, at): (&Diagnostics, Location),
) -> Vec<u32> {
    let keeps_unnamed = selection.roots.is_none() || !selection.sets.is_empty();
    let named = HashSet::from_iter(selection.roots.iter().flatten());
    let is_kept = |name: &String, by_default| by_default && keeps_unnamed || named.contains(name);
    let own = || (0..).map(AssetIndex).zip(&world.assets).filter(|(_, asset)| !asset.file.in_base);
    let known =
        || own().map(|(_, asset)| &*asset.id).chain(world.spawnables.iter().map(|prefab| &*prefab.name));
    let all = HashSet::from_iter(known().filter(|_| !named.is_empty()));
    for name in selection.roots.iter().flatten().filter(|name| !all.contains(name.as_str())) {
        diagnostics
            .error(at, format!("the world has no asset {} to keep as a root", quoted(name)))
            .maybe_help(nearest(name, known()).map(|meant| format!("did you mean {}?", quoted(meant))));
    }
    let spawners = world.settings.gameplay.fixtures.iter().flat_map(|fixture| &fixture.spawner);
    let spawned = HashSet::from_iter(spawners.map(|spawner| &spawner.prefab));
    let prefabs = || {
        world
            .spawnables
            .iter()
            .enumerate()
            .filter(|(_, it)| is_kept(&it.name, true) || spawned.contains(&it.name))
    };
    let mut is_root = Vec::from_iter(world.assets.iter().map(|asset| is_kept(&asset.id, asset.root)));

    let mut queue: Vec<_> = own().map(|(index, _)| index).filter(|index| is_root[index.index()]).collect();
    queue.extend(
        actors.chain(prefabs().flat_map(|(_, prefab)| &prefab.actors)).flat_map(|actor| &actor.assets),
    );
    let mut reached = vec![false; world.assets.len()];
    while let Some(index) = queue.pop() {
        if !std::mem::replace(&mut reached[index.index()], true) {
            let Asset { links, streaming_links, debug_links, .. } = &world.assets[index.index()];
            streaming_links.iter().for_each(|target| is_root[target.index()] = true);
            queue.extend(
                links.iter().chain(streaming_links).chain(debug_links.iter().filter(|_| selection.debug)),
            );
        }
    }
    let entries = own().filter(|(index, _)| is_root[index.index()]).map(|(index, _)| objects.entry(index));
    entries.chain(prefabs().map(|(place, _)| objects.prefab(place))).collect()
}

/// `root`, and if it is a prefab what its actors name. So a prefab has a group to itself, as a cell does, and
/// its entries are there before the host is told of it.
pub(super) fn with_contents(root: u32, objects: &Objects) -> impl Iterator<Item = u32> {
    let is_prefab = objects.get(root).kind == Kind::Prefab;
    objects.links.links(root).iter().copied().filter(move |_| is_prefab).chain([root])
}
