//! Replaces the base pack of a running world with another version of it.
//!
//! First the world drains: what the new version changes is no longer admitted, and leaves by the usual events,
//! while nothing new is supplied. So no asset id is ever resident in two versions. Then, with no read under way,
//! all that is left is given the new version's group ids in one step.

use std::sync::Arc;

use super::Streamer;
use crate::stream::demand::{Demand, Stage, Stock};
use crate::stream::{Change, MountError, Provider};

impl Streamer {
    pub(crate) fn reload(&mut self, base: Arc<dyn Provider>) -> Result<(), MountError> {
        let revision = self.catalog.revise(base, !self.is_device_lost)?;
        self.catalog.is_withheld = true;
        self.prefetcher.forget(|_| true, &mut self.residency, &self.catalog);
        for demand in self.demands.iter_mut().filter(|demand| !revision.keeps(demand.subject, demand.group)) {
            (demand.stock, demand.failure) = (Stock::Awaited, None);
        }
        (self.revision, self.outdated) = (Some(revision), true);
        Ok(())
    }

    /// A reload of the version in use, or of the one that is on its way, that keeps nothing.
    pub(crate) fn lose_device(&mut self) {
        let base = self.revision.as_ref().map_or(&self.catalog, |revision| &revision.catalog).base();
        self.is_device_lost = true;
        self.reload(base).expect("this version has been accepted with these mounts");
    }

    pub(super) fn next_reloaded(&mut self) -> Option<Change> {
        self.reprice_freed();
        let is_quiet =
            self.fetcher.loader.is_idle() && self.transitions.is_empty() && !self.residency.has_orphans();
        let holds_nothing = |demand: &Demand| demand.stage == Stage::Idle && !demand.counted;
        let revision = self.revision.take_if(|revision| {
            is_quiet
                && self.demands.iter().all(|it| holds_nothing(it) || revision.keeps(it.subject, it.group))
        })?;

        let (keys, groups) = revision.catalog.ends();
        self.grow(keys, groups);
        self.admission.renumber(&revision.groups);
        self.residency.renumber(&revision.groups);
        self.demands.rekey(|demand| {
            let place = revision.place_of(demand.subject);
            if demand.stock == Stock::Absent {
                demand.stock = Stock::Awaited;
            }
            demand.failure = None;
            place.map(|place| (demand.key, demand.group) = place).is_some()
        });

        let reader = &mut self.fetcher.loader.reader;
        self.catalog.files().for_each(|(file, _)| reader.set_file(file, None));
        self.catalog.adopt(revision);
        self.catalog.files().for_each(|(file, path)| reader.set_file(file, Some(path.into())));
        let (keys, groups) = self.catalog.ends();
        self.grow(keys, groups);
        self.want_placeless();
        self.is_device_lost = false;
        (self.outdated, self.sources.replaced) = (true, true);
        Some(Change::Reloaded)
    }
}
