//! Takes the host's word on its own copies of assets, and keeps every tally in step with what they cost.

use super::Streamer;
use crate::pack::{AssetId, ClassId, GroupId, Kind};
use crate::stream::catalog::Cost;
use crate::stream::residency::Turn;

/// The most that one asset can be charged, in bytes. It keeps every sum in range.
const MAX_CHARGE: u64 = 1 << 36;

/// Why an asset cannot be charged for, or discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum UploadError {
    #[error("the asset is not resident; wait for its `AssetReady`")]
    NotResident,
    #[error(
        "a {0:?} is read in place, and stays; only files, images, meshes and their detail can be discarded"
    )]
    NotBulk(Kind),
    #[error("an asset cannot take more than 64 GiB")]
    TooLarge,
}

/// The content of an asset, as the ledger of uploads knows it.
struct Found {
    id: AssetId,
    kind: Kind,
    group: GroupId,
    /// What its group's listed cost counts for it.
    expected: usize,
}

impl Streamer {
    pub(crate) fn charge(&mut self, id: AssetId, bytes: usize) -> Result<(), UploadError> {
        let Found { id, group, expected, .. } = self.find_content(id)?;
        if bytes as u64 > MAX_CHARGE {
            return Err(UploadError::TooLarge);
        }
        let before = self.residency.uploads.charge(id, (group, expected), bytes);
        if before != bytes {
            // A damaged pack may give one id to assets of several groups, so `before` may be another's.
            self.reprice(group, |cost| Cost { device: (cost.device + bytes).saturating_sub(before), ..cost });
        }
        Ok(())
    }

    pub(crate) fn discard(&mut self, id: AssetId) -> Result<(), UploadError> {
        let Found { id, kind, group, expected } = self.find_content(id)?;
        if !kind.is_bulk() {
            return Err(UploadError::NotBulk(kind));
        }
        if self.residency.uploads.discard(id, (group, expected)) {
            self.residency.thin_later(group);
            self.stirred = true;
        }
        Ok(())
    }

    /// Gives back what has been discarded.
    pub(super) fn thin(&mut self) {
        self.reprice_freed();
        let mut turn = Turn::default();
        while let Some((group, memory)) = self.residency.thin_next(&mut turn) {
            self.reprice(group, |cost| Cost { memory, ..cost });
        }
    }

    pub(super) fn reprice_freed(&mut self) {
        while let Some(group) = self.residency.regrown.pop() {
            let memory = Cost::listed(&self.catalog.group(group)).memory;
            self.reprice(group, |cost| Cost { memory, ..cost });
            self.prefetcher.doubt();
        }
    }

    fn reprice(&mut self, group: GroupId, change: impl FnOnce(Cost) -> Cost) {
        let old = self.catalog.cost(group, &self.catalog.group(group));
        let costs = [old, change(old)];
        self.admission.reprice(group, costs);
        self.residency.reprice(group, costs);
        self.catalog.reprice(group, costs[1]);
        self.stirred = true;
    }

    fn find_content(&self, id: AssetId) -> Result<Found, UploadError> {
        let id = self.asset(id).ok_or(UploadError::NotResident)?.content().id();
        let (group, object) = self.residency.find(id).ok_or(UploadError::NotResident)?;
        let expected =
            if self.catalog.group(group).class == ClassId::RENDER { object.bytes.len() } else { 0 };
        Ok(Found { id, kind: object.kind, group, expected })
    }
}
