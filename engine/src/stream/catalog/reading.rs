//! Reads single groups outside the heap, and blocks while it does.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use cellstream_jobs::Scheduler;

use super::{Catalog, Shelf};
use crate::entity::Actors;
use crate::pack::block::BLOCK;
use crate::pack::sections::AlignedBytes;
use crate::pack::{AssetId, CellColumns, Group, GroupId, Kind, Malformed, PackError, Scope, VALIDATED};
use crate::stream::{Cause, Supply};

/// How long to sleep while another thread makes a group.
const NAP: Duration = Duration::from_millis(1);

impl Shelf {
    /// One of its own groups, validated and with the world's ids for assets.
    pub(in crate::stream) fn read(&self, own: GroupId, jobs: &Scheduler) -> Result<AlignedBytes, Cause> {
        loop {
            match self.provider.supply(own) {
                Supply::Ready => return self.read_stored(own).map_err(|error| Cause::Pack(error.into())),
                Supply::Absent => return Err(Cause::Absent),
                Supply::Failed(cause) => return Err(cause),
                Supply::Pending => _ = self.provider.prepare(own),
            }
            if !jobs.pump() {
                std::thread::sleep(NAP);
            }
        }
    }

    fn read_stored(&self, own: GroupId) -> Result<AlignedBytes, PackError> {
        let info = self.provider.group(own);
        let (path, mut stored) = (&self.paths[info.file.0 as usize], vec![0; info.stored_len() as usize]);
        let read = File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::Start(info.offset))?;
            file.read_exact(&mut stored)
        });
        read.map_err(PackError::unreadable(path))?;
        let mut bytes = AlignedBytes::zeroed(info.len);
        let decoded =
            info.placed_blocks().zip(bytes.chunks_mut(BLOCK)).try_for_each(|((block, offset, _), into)| {
                block.decode(&stored[(offset - info.offset) as usize..][..block.len as usize], into)
            });
        decoded.and_then(|()| self.linker.link(&mut bytes)).map_err(PackError::damaged(path))?;
        Ok(bytes)
    }
}

impl Catalog {
    /// Gives `visit` the actors of a spawnable prefab and the scope of their pack's, unless no pack has it.
    /// The base pack's comes first.
    pub(crate) fn read_prefab(
        &self,
        name: &str,
        jobs: &Scheduler,
        visit: impl FnOnce(Actors<'_>, Scope),
    ) -> Option<Result<(), Cause>> {
        let own = AssetId::prefab(name);
        let (mount, root) =
            self.staying().find_map(|mount| Some((mount, mount.shelf.provider.find_root(own)?)))?;
        let (shelf, home) = (&mount.shelf, mount.shelf.provider.root(root).group);
        Some(shelf.read(home, jobs).and_then(|bytes| {
            let (group, id) = (Group::open(&bytes).expect(VALIDATED), shelf.linker.scope.apply(own));
            let mut objects = (0..group.len()).flat_map(|position| group.object(position));
            let prefab =
                objects.find(|object| (object.id, object.kind) == (id, Kind::Prefab)).ok_or_else(|| {
                    let path = self.path(GroupId(shelf.groups.start + home.0));
                    Cause::Pack(PackError::damaged(path)(Malformed("a root is not in its group")).into())
                })?;
            let columns = CellColumns::open(prefab.bytes).expect(VALIDATED);
            visit(Actors::new(columns, mount.settings(), 0..usize::MAX), Scope::of_owner(&mount.name));
            Ok(())
        }))
    }
}
