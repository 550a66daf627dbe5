//! Reads `[[set]]`: the parts of a world that can be cooked or installed alone.

use cellstream::pack::{Bounds, InstallSet, LayerId};
use glam::DVec3;

use super::asset_ids::AssetIds;
use super::descriptor::Asset;
use super::layers::Layers;
use super::limits::{MAX_METRES, MAX_SETS};
use super::names::{Name, Names, distinct};
use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, quoted};

#[derive(Debug, Default)]
pub(super) struct Sets {
    pub list: Vec<InstallSet>,
    /// Every root that they name. Assets and prefabs are read later.
    roots: Vec<Name>,
}

impl Sets {
    pub(super) fn read(list: Item<'_>, layers: &Layers<'_>, diagnostics: &Diagnostics) -> Self {
        let mut all_roots = Vec::new();
        let written = list.tables(|table| {
            let (name, roots) =
                (table.required("name").and_then(Name::read), Name::list(table.optional("roots")));
            let set = InstallSet::default()
                .roots(distinct(roots.iter().map(|root| root.text.clone()).collect()))
                .regions(table.optional("regions").map(read_regions).unwrap_or_default())
                .layers(
                    table.optional("layers").map(|list| distinct(list.list(|item| read_layer(item, layers)))),
                );
            all_roots.extend(roots);
            Some((name?, set))
        });
        let sets = Names::new("set", diagnostics).declare_all(written, MAX_SETS, drop);
        Self { list: sets.into_iter().map(|(name, set)| set.name(name.text)).collect(), roots: all_roots }
    }

    /// Reports each root that a game could not request. `others` are the roots that are not among `assets`.
    pub(super) fn check_roots<'a>(
        &self,
        (assets, ids): (&'a [Asset], &AssetIds<'_>),
        others: impl Iterator<Item = &'a str>,
        diagnostics: &Diagnostics,
    ) {
        let Some(first) = self.roots.first() else { return };
        let streamed =
            assets.iter().flat_map(|asset| &asset.streaming_links).flat_map(|to| assets.get(to.index()));
        let roots = assets.iter().filter(|asset| asset.root).chain(streamed).map(|asset| &*asset.id);
        let mut known = Names::new("root", diagnostics);
        for root in distinct(roots.chain(others).collect()) {
            known.declare(root, first.at, ());
        }
        for Name { text, at } in self.roots.iter().filter(|root| known.get(&root.text).is_none()) {
            match ids.has_own(text) {
                Some(true) => {
                    diagnostics
                        .error(*at, format!("the asset {} is not a root", quoted(text)))
                        .help("give it `root = true`, or name a root that links to it");
                }
                Some(false) => _ = known.resolve(text, *at),
                None => {}
            }
        }
    }
}

fn read_layer(item: Item<'_>, layers: &Layers<'_>) -> Option<LayerId> {
    let layer = layers.cooked(layers.names.read(item)?);
    if layer.is_none() {
        item.error(format!("the editor layer {} has no cells of its own", quoted(item.name()?)))
            .help("name a runtime layer, or a region");
    }
    layer
}

fn read_regions(list: Item<'_>) -> Vec<Bounds> {
    let (regions, limit) = (list.tables(read_region), InstallSet::MAX_REGIONS);
    if regions.len() > limit {
        list.error(format!("the set has {} regions, over the limit of {limit}", regions.len()))
            .help("use fewer and larger boxes, or several sets");
    }
    regions
}

fn read_region(table: &mut Table<'_>) -> Option<Bounds> {
    let (min, max) = (table.required("min"), table.required("max"));
    let (low, high) =
        (min.and_then(|it| read_corner(it, -MAX_METRES)), max.and_then(|it| read_corner(it, MAX_METRES)));
    let region = Bounds { min: low?, max: high? };
    if region.is_empty() {
        max?.error("`max` is below `min` on some axis")
            .help("put the lower of each pair of coordinates in `min`");
    }
    Some(region)
}

/// Reads `[x, y, z]`, or `[x, z]` at the height `y`.
fn read_corner(item: Item<'_>, y: f64) -> Option<DVec3> {
    let numbers = item.list(|item| Some(item.number_in(-MAX_METRES..=MAX_METRES)));
    match numbers[..] {
        [x, z] => Some(DVec3::new(x?, y, z?)),
        [x, y, z] => Some(DVec3::new(x?, y?, z?)),
        _ if item.is_list() => {
            item.error(format!("{} takes `[x, z]` or `[x, y, z]`", quoted(item.key())));
            None
        }
        _ => None,
    }
}
