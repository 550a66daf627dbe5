//! Other threads' view of the resident assets.

use cellstream_io::{Miss, Pin, Pinner};
use cellstream_jobs::memory::Subscriber;

use super::directory::{Home, Table};
use crate::pack::{AssetId, Group, Kind, Object};

/// Finds a world's resident assets from any thread, even while the world updates. It takes no lock.
/// A thread's first call allocates, to register with `crossbeam-epoch`.
///
/// It keeps nothing resident, and may outlive its world: everything then misses.
///
/// ```
/// # fn play(_: &[u8]) {}
/// # fn start(world: &cellstream::World) {
/// let assets = world.shared_assets();
/// std::thread::spawn(move || {
///     if let Ok(samples) = assets.pin(cellstream::AssetId::named("harbour bell")) {
///         play(&samples);
///     }
/// });
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct SharedAssets {
    pub(super) directory: Subscriber<Table>,
    pub(super) heap: Pinner,
}

impl SharedAssets {
    /// What [`Asset::pin`](super::Asset::pin) gives, for as long as [`World::asset`](crate::World::asset)
    /// finds the asset.
    ///
    /// While the world is sliding the asset's group, this gives [`Miss::Moving`] and does not wait. A thread
    /// that cannot try again, such as one that mixes audio, should keep its pin for as long as it plays.
    pub fn pin(&self, id: AssetId) -> Result<Pin, Miss> {
        self.pin_with_kind(id).map(|(_, pin)| pin)
    }

    pub(crate) fn pin_with_kind(&self, id: AssetId) -> Result<(Kind, Pin), Miss> {
        let (group, position) = self.pin_group_of(id)?;
        let found = object(&group, position, id)?;
        let (Kind::Entry | Kind::Alias, Some(&file)) = (found.kind, found.links.first()) else {
            return Ok((found.kind, narrow(group.clone(), found.bytes)));
        };
        let (group, position) = self.pin_group_of(file)?;
        object(&group, position, file).map(|found| (found.kind, narrow(group.clone(), found.bytes)))
    }

    fn pin_group_of(&self, id: AssetId) -> Result<(Pin, u32), Miss> {
        let find = || self.directory.read(|table| table.get(id));
        let Home { block, position, .. } = find().ok_or(Miss::Absent)?;
        // Thinning gives a group another block.
        let has_moved = || find().is_some_and(|home| home.block != block);
        Ok((self.heap.pin(block).map_err(|miss| if has_moved() { Miss::Moving } else { miss })?, position))
    }
}

/// The object at `position`, if the directory was right that it has this id.
fn object(group: &[u8], position: u32, id: AssetId) -> Result<Object<'_>, Miss> {
    let object = Group::open(group).and_then(|group| group.object(position as usize));
    object.ok().filter(|object| object.id == id).ok_or(Miss::Absent)
}

/// Narrows the pin of a whole group to `bytes`, which lie in it.
pub(super) fn narrow(group: Pin, bytes: &[u8]) -> Pin {
    let start = bytes.as_ptr().addr() - group.as_ptr().addr();
    group.slice(start..start + bytes.len())
}
