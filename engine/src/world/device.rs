//! What a renderer asks of a [`World`] and tells it.

use super::World;
use crate::pack::AssetId;
use crate::stream::UploadError;

/// Detail. A level arrives and leaves as an asset of its own, and [`Asset::refines`](crate::Asset::refines) says
/// whose it is.
impl World {
    /// Asks for a texture's or a mesh's detail up to `level`, wherever the sources are, in place of any earlier
    /// request; level 0 asks for nothing. Returns how many levels the asset has.
    ///
    /// The request keeps the asset resident too. It outranks other detail, and no cell or root.
    pub fn request_detail(&mut self, asset: AssetId, level: u8) -> u8 {
        self.streamer.request_detail(asset, level)
    }

    /// For a resident asset: the finest level that is resident, as are all before it, and the finest that it has.
    pub fn detail(&self, asset: AssetId) -> Option<(u8, u8)> {
        self.streamer.detail(asset)
    }
}

/// The host's own copies.
impl World {
    /// Says how many bytes the host's copy of a resident asset takes. The charge ends with the asset's release.
    ///
    /// Admission keeps the charges within the [device budget](crate::WorldBuilder::device_budget). Until an asset
    /// has been charged, one of the class `render` is expected to take as much as it does here, and any other
    /// nothing. From then on it is expected to take the same again.
    ///
    /// ```
    /// # use cellstream::{AssetId, UploadError, World};
    /// # fn upload(_: &[u8]) -> usize { 0 }
    /// fn on_ready(world: &mut World, id: AssetId) -> Result<(), UploadError> {
    ///     if let Some(mesh) = world.asset(id).and_then(|asset| asset.mesh()) {
    ///         let bytes = upload(mesh.buffer());
    ///         world.charge(id, bytes)?;
    ///         world.discard(id)?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn charge(&mut self, asset: AssetId, bytes: usize) -> Result<(), UploadError> {
        self.streamer.charge(asset, bytes)
    }

    /// Drops the world's copy of a file, an image, a mesh or a level of detail. The asset stays resident, with its
    /// name and its links, and its pins stay valid. If it is released and needed again, it is read again.
    ///
    /// Its memory goes back to the budget in a later update, once a third of its group has been discarded and at
    /// most 4 MiB of that is left.
    pub fn discard(&mut self, asset: AssetId) -> Result<(), UploadError> {
        self.streamer.discard(asset)
    }

    /// Has everything read again, as when the device is lost: all that is resident leaves through the usual
    /// events, [`Event::Reloaded`](crate::Event::Reloaded) comes, and all that is wanted arrives anew.
    pub fn read_again(&mut self) {
        self.streamer.lose_device();
    }
}
