//! Counts the host's requests for roots and for detail.

use super::Streamer;
use crate::pack::AssetId;
use crate::stream::Supply;
use crate::stream::rank::Rank;

/// Why a root cannot be requested.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// No mounted pack has a root with this id.
    #[error("{0:?} is not a root of a mounted pack; set `root = true` on its [[asset]] entry and cook again")]
    NotARoot(AssetId),
    /// The root of this name is in the index, and its groups are not installed.
    #[error("the root `{0}` is not installed; sync it, or a set that has it")]
    Absent(String),
}

impl Streamer {
    pub(crate) fn request(&mut self, id: AssetId) -> Result<(), RequestError> {
        let root =
            self.catalog.find_root(id).filter(|root| !root.is_leaving).ok_or(RequestError::NotARoot(id))?;
        if matches!(self.catalog.supply(root.group), Supply::Absent) {
            return Err(RequestError::Absent(root.name.into()));
        }
        let demand = self.demands.root_or_add(root);
        if demand.requests == 0 {
            demand.claim.rank = Rank::requested(self.requests);
        }
        (demand.requests, demand.failure) = (demand.requests.saturating_add(1), None);
        (self.requests, self.outdated) = (self.requests + 1, true);
        Ok(())
    }

    /// Returns how many levels the asset has.
    pub(crate) fn request_detail(&mut self, asset: AssetId, level: u8) -> u8 {
        let asset = self.asset(asset).map_or(asset, |kept| kept.id());
        let levels = self.catalog.levels(asset).count() as u8;
        self.details.request(asset, if levels == 0 { 0 } else { level });
        self.outdated = true;
        levels
    }

    /// The finest level that is resident, and the finest that there is.
    pub(crate) fn detail(&self, asset: AssetId) -> Option<(u8, u8)> {
        let asset = self.asset(asset)?.id();
        let levels = self.catalog.levels(asset).count() as u8;
        Some((
            (1..=levels).take_while(|&level| self.asset(asset.detail(level)).is_some()).count() as u8,
            levels,
        ))
    }

    /// Returns whether there was a request to release.
    pub(crate) fn release(&mut self, id: AssetId) -> bool {
        let Some(demand) = self.catalog.find_root(id).and_then(|root| self.demands.get_mut(root.key)) else {
            return false;
        };
        self.outdated = true;
        let left = demand.requests.saturating_sub(1);
        std::mem::replace(&mut demand.requests, left) > 0
    }
}
