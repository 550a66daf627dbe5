//! Groups in the form that they are stored in, and the segments that they are gathered into.

use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use cellstream_io::FileId;
use foldhash::HashSet;

use super::index::{HomeRecord, MAX_BYTES, SegmentRecord};
use super::sections::{AlignedBytes, SectionWriter, Sections, Span};
use super::{ClassId, ContentHash, GroupId, GroupInfo, Kind, Object, PackError, StoredBlock};
use super::{block, folder, group};

/// The most bytes in a group, its tables included.
pub const MAX_GROUP_BYTES: u64 = MAX_BYTES;

pub(super) fn require_size(len: usize, what: impl FnOnce() -> String) -> Result<(), PackError> {
    let len = len as u64;
    if len <= MAX_BYTES { Ok(()) } else { Err(PackError::TooLarge { what: what(), len, limit: MAX_BYTES }) }
}

/// The groups of one segment file, gathered in memory.
#[derive(Debug, Default)]
pub struct SegmentWriter {
    pub(super) bytes: Vec<u8>,
    pub(super) groups: Vec<StoredGroup>,
}

#[derive(Debug)]
pub(super) struct StoredGroup {
    pub hash: ContentHash,
    pub offset: u64,
    pub len: u32,
    pub assets: usize,
    /// Their groups are yet to be set.
    pub homes: Vec<HomeRecord>,
    pub blocks: Vec<StoredBlock>,
    pub needs: Vec<GroupId>,
}

impl SegmentWriter {
    /// Adds a group. Hosts are told of its objects in this order.
    ///
    /// Groups are numbered through all segments in the order given to
    /// [`PackWriter::commit`](super::write::PackWriter::commit), and `needs` may name only earlier ones.
    pub fn push(&mut self, objects: &[Object<'_>], needs: &[GroupId]) -> Result<(), PackError> {
        let bytes = group::encode(objects);
        require_size(bytes.len(), || format!("the group of `{}`", objects[objects.len() - 1].name))?;
        let (offset, blocks) = block::store(&bytes, &mut self.bytes);
        let assets = objects.iter().filter(|object| !matches!(object.kind, Kind::Cell | Kind::Page)).count();
        let (hash, len) = (ContentHash::of(&bytes), bytes.len() as u32);
        let homes = homes_in(objects);
        self.groups.push(StoredGroup { hash, offset, len, assets, homes, blocks, needs: needs.to_vec() });
        Ok(())
    }

    /// The bytes so far, for a [`Provider`](crate::Provider) that keeps a file of its own. They must start
    /// at a multiple of [`PAGE`](cellstream_io::PAGE) there.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its groups, as if [`Self::bytes`] were all of the first file. Their classes are the index's to say.
    pub fn groups(&self) -> impl Iterator<Item = GroupInfo<'_>> {
        self.groups.iter().map(|StoredGroup { needs, len, offset, blocks, .. }| GroupInfo {
            needs,
            len: *len as usize,
            class: ClassId::NONE,
            file: FileId(0),
            offset: *offset,
            blocks,
        })
    }
}

/// The objects of a group that the index lists.
fn homes_in(objects: &[Object<'_>]) -> Vec<HomeRecord> {
    // What follows a cell in its group is that cell's alone.
    let shared = objects.iter().take_while(|object| object.kind != Kind::Cell);
    let colliders: HashSet<_> =
        shared.clone().filter(|it| it.kind == Kind::Collider).map(|it| it.id).collect();
    // An alias is in its original's group.
    let is_collider = |it: &Object<'_>| match (it.kind, it.links) {
        (Kind::Alias, [original]) => colliders.contains(original),
        _ => it.kind == Kind::Collider,
    };
    let listed = shared.filter(|it| it.kind.is_exported() || is_collider(it));
    listed
        .map(|it| HomeRecord { id: it.id, group: GroupId(0), is_exported: it.kind.is_exported().into() })
        .collect()
}

/// A segment that is on the disk, and in no index yet.
#[derive(Debug)]
pub struct WrittenSegment {
    pub(super) record: SegmentRecord,
    pub(super) groups: Vec<StoredGroup>,
}

/// A [`StoredGroup`] in a receipt.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Line {
    hash: ContentHash,
    offset: u64,
    len: u32,
    assets: u32,
    homes: Span,
    blocks: Span,
}

impl WrittenSegment {
    /// The hash of its bytes: the first half of their BLAKE3 hash.
    pub fn hash(&self) -> ContentHash {
        self.record.hash
    }

    /// Its name in the pack's folder.
    pub fn file_name(&self) -> PathBuf {
        folder::segment_name(self.record.hash).into()
    }

    /// What a later cook needs to list this segment without making it again. It leaves out what the groups
    /// need, so it holds when other groups are renumbered.
    pub fn receipt(&self) -> Vec<u8> {
        let (mut homes, mut blocks) = (Vec::new(), Vec::new());
        let lines = Vec::from_iter(self.groups.iter().map(|group| Line {
            hash: group.hash,
            offset: group.offset,
            len: group.len,
            assets: group.assets as u32,
            homes: Span::append(&mut homes, group.homes.iter().copied()),
            blocks: Span::append(&mut blocks, group.blocks.iter().copied()),
        }));
        let mut writer = SectionWriter::new(4);
        writer.push(&[self.record]).push(&lines).push(&homes).push(&blocks);
        writer.finish()
    }

    /// The segment of a [receipt](Self::receipt), given what each of its groups needs now.
    /// The caller must see that its file is in the pack's folder.
    pub fn from_receipt(receipt: &[u8], needs: impl IntoIterator<Item = Vec<GroupId>>) -> Option<Self> {
        let receipt = AlignedBytes::from(receipt);
        let (sections, mut needs) = (Sections::open(&receipt).ok()?, needs.into_iter());
        let (homes, blocks) = (sections.array(2).ok()?, sections.array(3).ok()?);
        let group = |line: &Line| {
            Some(StoredGroup {
                hash: line.hash,
                offset: line.offset,
                len: line.len,
                assets: line.assets as usize,
                homes: line.homes.of(homes).ok()?.to_vec(),
                blocks: line.blocks.of(blocks).ok()?.to_vec(),
                needs: needs.next()?,
            })
        };
        let groups = sections.array(1).ok()?.iter().map(group).collect::<Option<_>>()?;
        Some(Self { record: *sections.record(0).ok()?, groups })
    }
}
