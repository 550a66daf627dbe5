//! Looks up the names that a step can use where it stands.

use cellstream::pack::{GridId, LayerId, Preset};
use cellstream_cook::table::Item;

use super::Reader;
use super::packs::Mount;
use crate::console::suggestion;

impl Reader<'_> {
    pub(super) fn known_source<'t>(&self, item: Item<'t>) -> Option<&'t str> {
        let name = item.name()?;
        if !self.sources.contains_key(name) {
            item.error(format!("at this step there is no source `{name}`"))
                .maybe_help(suggestion(name, self.sources.keys().map(String::as_str)));
            return None;
        }
        Some(name)
    }

    /// A place in [`Self::mounts`].
    pub(super) fn known_mount(&self, item: Item<'_>) -> Option<usize> {
        let find = |name| self.mounts.iter().position(|mount| mount.name() == Some(name));
        self.resolve(item, "at this step there is no mount", find, self.mounts.iter().filter_map(Mount::name))
    }

    /// The mounts to look in: the one that `item` names, or else all.
    pub(super) fn searched(&self, item: Option<Item<'_>>) -> Option<&[Mount]> {
        item.map_or(Some(&self.mounts), |item| self.known_mount(item).map(|at| &self.mounts[at..=at]))
    }

    pub(super) fn known_layer(&self, item: Item<'_>) -> Option<LayerId> {
        let settings = self.scratch.settings();
        let known = settings.layers.iter().map(|layer| &*layer.name);
        self.resolve(item, "the world has no runtime layer", |name| settings.find_layer(name), known)
    }

    pub(super) fn known_preset(&self, item: Item<'_>) -> Option<&Preset> {
        let settings = self.scratch.settings();
        let known = settings.presets.iter().map(|preset| &*preset.name);
        self.resolve(item, "the world has no preset", |name| settings.find_preset(name), known)
    }

    pub(super) fn known_grid(&self, item: Item<'_>, is_proxy: bool) -> Option<GridId> {
        let settings = self.scratch.settings();
        let find = |name| {
            settings.find_grid(name).filter(|grid| settings.grids[grid.index()].is_proxy() == is_proxy)
        };
        let known = settings.grids.iter().filter(|grid| grid.is_proxy() == is_proxy).map(|grid| &*grid.name);
        let lack = if is_proxy { "the world has no proxy layer" } else { "the world has no grid" };
        self.resolve(item, lack, find, known)
    }

    /// What `find` makes of the name in `item`; or an error that starts with `lack` and draws on `known`.
    pub(super) fn resolve<'t, 'k, T>(
        &self,
        item: Item<'t>,
        lack: &str,
        find: impl FnOnce(&'t str) -> Option<T>,
        known: impl Iterator<Item = &'k str>,
    ) -> Option<T> {
        let name = item.name()?;
        let found = find(name);
        if found.is_none() && !self.has_failed_mount {
            item.error(format!("{lack} `{name}`")).maybe_help(suggestion(name, known));
        }
        found
    }
}
