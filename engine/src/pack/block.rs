//! How a group is stored: as independent blocks, each raw or LZ4, each with a checksum.

use bytemuck::{Pod, Zeroable};
use cellstream_io::{Extent, FileId, MAX_READ, PAGE, Shape};

use super::sections::{Malformed, require};
use super::{ClassId, GroupId};

/// What a block holds once decoded, but for a group's last.
pub(crate) const BLOCK: usize = 256 << 10;
const _: () = assert!(BLOCK <= MAX_READ);

/// A raw group of at least this many bytes has pages to itself, and is read straight into place.
const MIN_PAGED: usize = 16 << 10;

/// One block on disk. It is raw if it is as long as what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct StoredBlock {
    pub(crate) len: u32,
    crc: u32,
}

impl StoredBlock {
    /// Checks the block's stored bytes.
    pub(crate) fn check(self, stored: &[u8]) -> Result<(), Malformed> {
        require(crc32fast::hash(stored) == self.crc, "a block fails its checksum")
    }

    /// Checks the block's stored bytes, and fills `into` from them.
    pub(crate) fn decode(self, stored: &[u8], into: &mut [u8]) -> Result<(), Malformed> {
        self.check(stored)?;
        if stored.len() == into.len() {
            into.copy_from_slice(stored);
            return Ok(());
        }
        let decoded = lz4_flex::block::decompress_into(stored, into);
        require(decoded.is_ok_and(|len| len == into.len()), "a block does not decompress")
    }
}

/// What a group needs, and where its bytes are.
#[derive(Clone, Copy, Debug)]
pub struct GroupInfo<'a> {
    /// The groups that its objects link into. Each has a lower id.
    pub needs: &'a [GroupId],
    /// Its size in memory, in bytes.
    pub len: usize,
    /// What its objects are for.
    pub class: ClassId,
    /// The file that holds it.
    pub file: FileId,
    /// Where its first block starts in that file.
    pub offset: u64,
    /// Its blocks, which follow one another.
    pub blocks: &'a [StoredBlock],
}

impl GroupInfo<'_> {
    /// Its size on disk, in bytes.
    pub fn stored_len(&self) -> u64 {
        self.blocks.iter().map(|block| u64::from(block.len)).sum()
    }

    /// The reads that load it: one for each block.
    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        let (file, in_place) = (self.file, self.is_paged());
        self.placed_blocks().map(move |(block, offset, _)| Extent {
            file,
            offset,
            len: block.len as usize,
            in_place,
        })
    }

    /// The memory that it is loaded into.
    pub(crate) fn shape(&self) -> Shape {
        if self.is_paged() { Shape::paged(self.len) } else { Shape::packed(self.len) }
    }

    /// What its start and its end in a segment are multiples of.
    #[cfg(feature = "sync")]
    pub(crate) fn disk_alignment(&self) -> u64 {
        if self.is_paged() { PAGE as u64 } else { 1 }
    }

    /// What it takes of a segment, with its padding.
    #[cfg(feature = "sync")]
    pub(crate) fn disk_len(&self) -> u64 {
        self.stored_len().next_multiple_of(self.disk_alignment())
    }

    fn is_paged(&self) -> bool {
        self.len >= MIN_PAGED && self.stored_len() == self.len as u64
    }

    /// Each block with its offset in the file and its decoded length.
    pub(crate) fn placed_blocks(&self) -> impl Iterator<Item = (StoredBlock, u64, usize)> {
        let (mut offset, mut left) = (self.offset, self.len);
        self.blocks.iter().map(move |&block| {
            let placed = (block, offset, left.min(BLOCK));
            (offset, left) = (offset + u64::from(block.len), left - placed.2);
            placed
        })
    }
}

/// Appends a group to a segment, and returns where it starts and its blocks.
///
/// Compression has to save an eighth of the group, or reading it straight into place is worth more.
pub(super) fn store(group: &[u8], segment: &mut Vec<u8>) -> (u64, Vec<StoredBlock>) {
    let shrink = |raw: &[u8]| Some(lz4_flex::block::compress(raw)).filter(|packed| packed.len() < raw.len());
    let mut packed: Vec<_> = group.chunks(BLOCK).map(shrink).collect();
    let saved =
        |(raw, packed): (&[u8], &Option<Vec<u8>>)| packed.as_ref().map_or(0, |to| raw.len() - to.len());
    let is_raw = group.chunks(BLOCK).zip(&packed).map(saved).sum::<usize>() < group.len() / 8;
    if is_raw {
        packed.fill(None);
    }

    let align = if is_raw && group.len() >= MIN_PAGED { PAGE } else { 1 };
    let offset = segment.len().next_multiple_of(align);
    segment.resize(offset, 0);
    let append = |(raw, packed): (&[u8], &Option<Vec<u8>>)| {
        let stored = packed.as_deref().unwrap_or(raw);
        segment.extend_from_slice(stored);
        StoredBlock { len: stored.len() as u32, crc: crc32fast::hash(stored) }
    };
    let blocks = group.chunks(BLOCK).zip(&packed).map(append).collect();
    segment.resize(segment.len().next_multiple_of(align), 0);
    (offset as u64, blocks)
}
