//! Mounts packs in a running world, and lets them go once nothing of them is left.

use std::sync::Arc;

use glam::DAffine3;

use super::Streamer;
use crate::pack::{CellId, State};
use crate::stream::catalog::Mount;
use crate::stream::rank::{Claim, Rank};
use crate::stream::{Change, MountError, MountId, Provider, select};

impl Streamer {
    pub(crate) fn mount(
        &mut self,
        name: Option<&str>,
        provider: Arc<dyn Provider>,
        at: DAffine3,
    ) -> Result<MountId, MountError> {
        let id = self.catalog.mount(name, provider, at)?;
        self.take_in(Some(id));
        Ok(id)
    }

    /// Makes room for the ids of a new mount, and asks for its cells that are not spatial.
    pub(super) fn take_in(&mut self, id: Option<MountId>) {
        let (keys, groups) = self.catalog.ends();
        self.grow(keys, groups);
        let Self { catalog, layers, .. } = self;
        let mount = catalog.mount_with(id).expect("it has just been mounted");
        layers.extend(&catalog.settings);
        self.sources.rescale(&catalog.settings);
        if catalog.mounts_of(&mount.shelf).count() == 1 {
            mount
                .shelf
                .files()
                .for_each(|(file, path)| self.fetcher.loader.reader.set_file(file, Some(path.into())));
        }
        self.want_placeless();
        self.outdated = true;
    }

    /// Makes room for keys below `keys`, and for groups below `groups`.
    pub(super) fn grow(&mut self, keys: usize, groups: usize) {
        self.demands.grow(keys);
        self.admission.grow(groups);
        self.residency.grow(groups);
        self.fetcher.grow(groups);
    }

    pub(super) fn want_placeless(&mut self) {
        let Self { catalog, demands, layers, .. } = self;
        for cell in select::placeless(catalog) {
            demands.cell_or_add(cell, layers, catalog).claim = Claim::new(State::Activated, Rank::PLACELESS);
        }
    }

    /// Returns whether it was mounted.
    pub(crate) fn unmount(&mut self, id: MountId) -> bool {
        if !self.catalog.unmount(id) {
            return false;
        }
        let mount = self.catalog.mount_with(Some(id)).expect("it leaves only with its event");
        self.prefetcher.forget(|cell| mount.cells.contains(cell), &mut self.residency, &self.catalog);
        let is_last = self.catalog.mounts_of(&mount.shelf).all(|mount| mount.is_leaving);
        for demand in self.demands.iter_mut() {
            if mount.cells.contains(CellId(demand.key.0)) {
                // The next selection takes away the state, and its events follow.
                demand.claim.rank = Rank::UNWANTED;
            } else if is_last && mount.shelf.roots.contains(&demand.key.0) {
                demand.requests = 0;
            }
        }
        let (shelf, slots) = (mount.shelf.clone(), self.catalog.runtime.open());
        let stranded =
            slots.filter(|slot| is_last && slot.needs.iter().any(|it| shelf.groups.contains(&it.0)));
        Vec::from_iter(stranded.map(|slot| slot.cell)).into_iter().for_each(|cell| self.renew_cell(cell));
        self.outdated = true;
        true
    }

    pub(crate) fn is_unmounting(&self) -> bool {
        self.catalog.mounts().iter().any(|mount| mount.is_leaving)
    }

    pub(super) fn next_unmounted(&mut self) -> Option<Change> {
        let id = self.catalog.mounts().iter().find(|mount| mount.is_leaving && self.is_drained(mount))?.id?;
        self.reprice_freed();
        if let Some(shelf) = self.catalog.remove(id) {
            shelf.files().for_each(|(file, _)| self.fetcher.loader.reader.set_file(file, None));
            self.residency.uploads.renumber(|group| (!shelf.groups.contains(&group.0)).then_some(group));
        }
        Some(Change::Unmounted(id))
    }

    /// Whether nothing names the mount's ids, nor those of its pack if that goes with it.
    fn is_drained(&self, mount: &Mount) -> bool {
        let shelf = &mount.shelf;
        let is_shared = self.catalog.mounts_of(shelf).count() > 1;
        let names = |key: u32| mount.cells.contains(CellId(key)) || !is_shared && shelf.roots.contains(&key);
        let needs = || self.catalog.runtime.all().iter().flat_map(|slot| &slot.needs);
        !self.demands.iter().any(|demand| names(demand.key.0))
            && (is_shared || !needs().any(|need| shelf.groups.contains(&need.0)))
            && (is_shared || self.residency.has_none_of(shelf.groups.clone()))
    }
}
