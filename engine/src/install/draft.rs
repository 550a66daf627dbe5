//! A segment in the making. Each part has its place before any arrives, so downloads go straight to where they
//! stay, in any order, and the cook's order of groups is kept.
//!
//! It starts with a table of its parts, so a later sync can use what a killed one left, whatever has been published
//! since. Nothing records which parts have arrived: their checksums tell.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};

use super::site::Part;
use crate::pack::block::BLOCK;
use crate::pack::folder::{DRAFT_SUFFIX, segment_name};
use crate::pack::index::{Index, SegmentRecord};
use crate::pack::{ContentHash, GroupId, Malformed};

const MAGIC: [u8; 8] = *b"CELLPART";

/// The most groups in a draft. It bounds what is read of a table.
pub(super) const MAX_GROUPS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    entries: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub part: ContentHash,
    pub offset: u64,
}

#[derive(Debug)]
pub(super) struct Draft {
    /// Named by its table, so the same plan finds it again.
    pub path: PathBuf,
    /// Each with its offset.
    pub groups: Vec<(GroupId, u64)>,
    pub len: u64,
    table: Vec<u8>,
}

impl Draft {
    /// Lays `groups` out as a cook would, after the table.
    pub(super) fn new(folder: &Path, index: &Index, groups: &[GroupId]) -> Self {
        let count = groups.iter().map(|&group| Part::all_of(index, group).count()).sum::<usize>();
        let (mut entries, mut len) = (Vec::new(), (size_of::<Header>() + count * size_of::<Entry>()) as u64);
        let groups = Vec::from_iter(groups.iter().map(|&group| {
            let info = index.group(group);
            let offset = len.next_multiple_of(info.disk_alignment());
            len = offset + info.disk_len();
            entries.extend(
                Part::all_of(index, group).map(|it| Entry { part: it.name, offset: offset + it.start }),
            );
            (group, offset)
        }));
        let header = Header { magic: MAGIC, entries: count as u64 };
        let table = [bytemuck::bytes_of(&header), bytemuck::cast_slice(&entries)].concat();
        Self { path: folder.join(format!("{}{DRAFT_SUFFIX}", ContentHash::of(&table))), groups, len, table }
    }

    /// Makes the file, or takes up the one that is there.
    pub(super) fn start(&self) -> io::Result<()> {
        File::options().write(true).create(true).truncate(false).open(&self.path)?.write_all(&self.table)
    }

    pub(super) fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().write(true).open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)
    }

    /// Checks every group against its hash, which checksums cannot stand in for, and flushes the file.
    pub(super) fn finish(&self, index: &Index) -> io::Result<Result<SegmentRecord, Malformed>> {
        let mut file = File::options().read(true).write(true).open(&self.path)?;
        file.set_len(self.len)?;
        let (mut stored, mut decoded) = (vec![0; BLOCK], vec![0; BLOCK]);
        for &(group, offset) in &self.groups {
            let mut hasher = blake3::Hasher::new();
            file.seek(SeekFrom::Start(offset))?;
            for (block, _, len) in index.group(group).placed_blocks() {
                let (stored, decoded) = (&mut stored[..block.len as usize], &mut decoded[..len]);
                file.read_exact(stored)?;
                if let Err(fault) = block.decode(stored, decoded) {
                    return Ok(Err(fault));
                }
                hasher.update(decoded);
            }
            if ContentHash::shorten(hasher.finalize()) != index.groups[group.index()].hash {
                return Ok(Err(Malformed("a group does not match its hash")));
            }
        }
        file.sync_all()?;
        Ok(Ok(SegmentRecord { hash: hash_of(&self.path)?, len: self.len }))
    }

    /// Gives a finished draft its segment's name. A game may still be reading a sound file of that name.
    pub(super) fn promote(&self, hash: ContentHash) -> io::Result<()> {
        let path = self.path.with_file_name(segment_name(hash));
        if hash_of(&path).is_ok_and(|found| found == hash) {
            fs::remove_file(&self.path)
        } else {
            fs::rename(&self.path, path)
        }
    }
}

/// The table of a file that is a draft, or was one.
pub(super) fn read_table(path: &Path) -> io::Result<Vec<Entry>> {
    let (mut file, mut header) = (File::open(path)?, Header::zeroed());
    file.read_exact(bytemuck::bytes_of_mut(&mut header))?;
    let is_table = header.magic == MAGIC && header.entries <= 2 * MAX_GROUPS as u64;
    let mut entries = bytemuck::zeroed_vec(if is_table { header.entries as usize } else { 0 });
    file.read_exact(bytemuck::cast_slice_mut(&mut entries)).map(|()| entries)
}

pub(super) fn is_draft(path: &Path) -> bool {
    path.to_string_lossy().ends_with(DRAFT_SUFFIX)
}

pub(super) fn hash_of(path: &Path) -> io::Result<ContentHash> {
    Ok(ContentHash::shorten(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()))
}
