//! What the host has said of its own copies of assets.

use foldhash::HashMap;

use crate::pack::{AssetId, GroupId};

#[derive(Clone, Copy, Debug)]
struct Upload {
    group: GroupId,
    /// What its group's cost counts for it: the last charge, or else what was expected. It outlasts the asset's
    /// release, so that what has not fitted is not tried again and again.
    price: usize,
    /// These two end with the asset's release.
    is_charged: bool,
    is_discarded: bool,
}

/// It keeps an entry for each asset that it has ever been told of, so a second visit allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Uploads {
    by_asset: HashMap<AssetId, Upload>,
    /// The sum of the charges for resident assets.
    pub charged: usize,
}

impl Uploads {
    /// Returns the price that `bytes` replaces.
    pub(super) fn charge(&mut self, id: AssetId, (group, expected): (GroupId, usize), bytes: usize) -> usize {
        let upload = self.entry(id, group, expected);
        let (before, was_charged) = (std::mem::replace(&mut upload.price, bytes), upload.is_charged);
        upload.is_charged = true;
        self.charged = self.charged + bytes - if was_charged { before } else { 0 };
        before
    }

    /// Returns whether that is news.
    pub(super) fn discard(&mut self, id: AssetId, (group, expected): (GroupId, usize)) -> bool {
        !std::mem::replace(&mut self.entry(id, group, expected).is_discarded, true)
    }

    pub(super) fn is_discarded(&self, id: AssetId) -> bool {
        self.by_asset.get(&id).is_some_and(|upload| upload.is_discarded)
    }

    pub(super) fn release(&mut self, id: AssetId) {
        if let Some(upload) = self.by_asset.get_mut(&id) {
            self.charged -= if upload.is_charged { upload.price } else { 0 };
            (upload.is_charged, upload.is_discarded) = (false, false);
        }
    }

    /// Forgets the assets of the groups that have no `successor`. None of those is resident.
    pub(super) fn renumber(&mut self, successor: impl Fn(GroupId) -> Option<GroupId>) {
        self.by_asset.retain(|_, upload| successor(upload.group).map(|group| upload.group = group).is_some());
    }

    fn entry(&mut self, id: AssetId, group: GroupId, price: usize) -> &mut Upload {
        self.by_asset.entry(id).or_insert(Upload { group, price, is_charged: false, is_discarded: false })
    }
}
