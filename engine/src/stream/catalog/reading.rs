//! Reads the actors of single groups outside the heap, and blocks while it does.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use cellstream_jobs::Scheduler;

use super::{Catalog, Shelf};
use crate::entity::Actors;
use crate::pack::block::BLOCK;
use crate::pack::sections::AlignedBytes;
use crate::pack::{AssetId, CellColumns, Group, GroupId, Kind, Malformed, PackError, Scope, VALIDATED};
use crate::stream::{Cause, Miss, Supply};

/// How long to sleep while another thread makes a group.
const NAP: Duration = Duration::from_millis(1);

impl Shelf {
    /// Gives `visit` the cell or the prefab of one of its own groups, with the world's ids for assets.
    pub(in crate::stream) fn read_actors<R>(
        &self,
        own: GroupId,
        kind: Kind,
        visit: impl FnOnce(Actors<'_>) -> R,
    ) -> Result<R, Miss> {
        let read = || {
            let bytes = self.read_stored(own)?;
            let (group, path) =
                (Group::open(&bytes).expect(VALIDATED), self.provider.group(own).file.0 as usize);
            let object = (0..group.len()).flat_map(|at| group.object(at)).find(|object| object.kind == kind);
            let object = object
                .ok_or(Malformed("a group lacks its actors"))
                .map_err(PackError::damaged(&self.paths[path]))?;
            let columns = CellColumns::open(object.bytes).expect(VALIDATED);
            Ok(visit(Actors::new(columns, &self.linker.settings, 0..usize::MAX)))
        };
        match self.provider.supply(own) {
            Supply::Ready => read().map_err(|error: PackError| Miss::Failed(Cause::Pack(error.into()))),
            Supply::Absent => Err(Miss::Failed(Cause::Absent)),
            Supply::Failed(cause) => Err(Miss::Failed(cause)),
            Supply::Pending => {
                self.provider.prepare(own);
                Err(Miss::NotYet)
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
        mut visit: impl FnMut(Actors<'_>, Scope),
    ) -> Option<Result<(), Cause>> {
        let (mount, root) = self
            .staying()
            .find_map(|mount| Some((mount, mount.shelf.provider.find_root(AssetId::prefab(name))?)))?;
        let (home, scope) = (mount.shelf.provider.root(root).group, Scope::of_owner(&mount.name));
        loop {
            match mount.shelf.read_actors(home, Kind::Prefab, |actors| visit(actors, scope)) {
                Ok(()) => return Some(Ok(())),
                Err(Miss::Failed(cause)) => return Some(Err(cause)),
                Err(_) if jobs.pump() => {}
                Err(_) => std::thread::sleep(NAP),
            }
        }
    }
}
