//! Named parts of a world, which can be cooked or installed without the rest.

use derive_setters::Setters;
use glam::DVec3;

use super::{AssetId, Bounds, CellInfo, CellPlace, GroupId, LayerId, Settings};

/// A `[[set]]` of `world.toml`: some roots and some cells, with all that they need.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct InstallSet {
    /// The name by which a [`Selection`](super::Selection) chooses it.
    pub name: String,
    /// The names of root assets and spawnable prefabs.
    pub roots: Vec<String>,
    /// Where its cells are. With none, it has the cells of its `layers` wherever they are.
    pub regions: Vec<Bounds>,
    /// The runtime layers whose cells it has, with those below them; or `None` for all that are in its regions.
    pub layers: Option<Vec<LayerId>>,
}

impl InstallSet {
    /// The most regions in a set. Each cell is tested against all of them.
    pub const MAX_REGIONS: usize = 1024;

    /// The ids that its `roots` can have, since an asset and a prefab may share a name; and those of the prefabs of
    /// the spawners that are on its layers and within two cells of its regions.
    pub fn root_ids<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = AssetId> + use<'a> {
        let is_chosen = self.cell_filter(settings);
        let prefabs = settings.gameplay.fixtures.iter().filter_map(move |fixture| {
            let (spawner, grid) = (fixture.spawner.as_ref()?, &settings.grids[fixture.grid.index()]);
            let bounds = Bounds::around(fixture.transform.translation, DVec3::splat(2.0 * grid.cell_size));
            let place = fixture.is_spatial.then(|| CellPlace::of(&bounds, fixture.grid, settings));
            let cell =
                CellInfo { place, layers: &fixture.layers, bounds, group: GroupId(0), client_only: false };
            is_chosen(&cell).then(|| AssetId::prefab(&spawner.prefab))
        });
        self.roots.iter().flat_map(|name| ids_of_root(name)).chain(prefabs)
    }

    /// A test of whether a cell of the world with these `settings` is in the set.
    ///
    /// Every set has the cells that are always loaded, since no world starts without them. It has the proxies
    /// that can be seen from its regions, so that the horizon is whole.
    pub fn cell_filter<'a>(&'a self, settings: &'a Settings) -> impl Fn(&CellInfo<'_>) -> bool + use<'a> {
        let mut chosen = vec![self.layers.is_none() && !self.regions.is_empty(); settings.layers.len()];
        self.layers.iter().flatten().for_each(|layer| chosen[layer.index()] = true);
        for (at, layer) in settings.layers.iter().enumerate() {
            chosen[at] |= layer.parent.is_some_and(|parent| chosen[parent]);
        }
        move |cell| {
            let is_on_layers = cell.layers.iter().any(|layer| chosen[layer.index()]);
            let Some(place) = cell.place else { return is_on_layers || cell.layers.is_empty() };
            if self.regions.is_empty() {
                return is_on_layers;
            }
            let grid = &settings.grids[place.grid.index()];
            let reach = if grid.is_proxy() { grid.loading_range } else { 0.0 };
            let reaches = |region: &Bounds| {
                let gap = (region.min - cell.bounds.max).max(cell.bounds.min - region.max).max(DVec3::ZERO);
                grid.flatten(gap).length() <= reach
            };
            (is_on_layers || cell.layers.is_empty()) && self.regions.iter().any(reaches)
        }
    }
}

pub(super) fn ids_of_root(name: &str) -> [AssetId; 2] {
    [AssetId::named(name), AssetId::prefab(name)]
}
