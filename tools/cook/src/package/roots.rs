//! Which `[[asset]]` entries a game may request.

use crate::diagnostic::{Diagnostics, Location, nearest, quoted};
use crate::import::Imported;
use crate::source::{Actor, Asset, AssetIndex};

/// The entries marked `root`, or those that `only` names; and the targets of the streaming links of
/// whatever those and the actors require.
pub(super) fn requestable<'a>(
    world: &Imported,
    actors: impl Iterator<Item = &'a Actor>,
    only: Option<&[String]>,
    debug: bool,
    (diagnostics, at): (&Diagnostics, Location),
) -> Vec<AssetIndex> {
    let all = || (0..).map(AssetIndex).zip(&world.assets);
    let mut is_root: Vec<_> = world.assets.iter().map(|asset| asset.root && only.is_none()).collect();
    for name in only.unwrap_or_default() {
        match all().find(|(_, asset)| asset.id == *name) {
            Some((index, _)) => is_root[index.index()] = true,
            None => {
                let meant = nearest(name, world.assets.iter().map(|asset| asset.id.as_str()));
                diagnostics
                    .error(at, format!("the world has no asset {} to keep as a root", quoted(name)))
                    .maybe_help(meant.map(|meant| format!("did you mean {}?", quoted(meant))));
            }
        }
    }

    let mut queue: Vec<_> = all().map(|(index, _)| index).filter(|index| is_root[index.index()]).collect();
    queue.extend(actors.flat_map(|actor| &actor.assets));
    let mut reached = vec![false; world.assets.len()];
    while let Some(index) = queue.pop() {
        if !std::mem::replace(&mut reached[index.index()], true) {
            let Asset { links, streaming_links, debug_links, .. } = &world.assets[index.index()];
            streaming_links.iter().for_each(|target| is_root[target.index()] = true);
            queue.extend(links.iter().chain(streaming_links).chain(debug_links.iter().filter(|_| debug)));
        }
    }
    all().map(|(index, _)| index).filter(|index| is_root[index.index()]).collect()
}
