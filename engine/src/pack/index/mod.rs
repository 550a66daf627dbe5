//! The index: a pack's settings and its tables of segments, groups, cells and roots. It holds no actor.

mod components;
mod navigation;
#[cfg(feature = "sync")]
mod portable;
mod sets;
mod settings;
pub(crate) mod validate;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use cellstream_io::FileId;

use super::keys::cell_keys;
use super::sections::{AlignedBytes, Malformed, SectionWriter, Sections, Span, require};
use super::table::PageInfo;
use super::{
    AssetId, Bounds, CellInfo, CellPlace, ClassId, ContentHash, DetailInfo, GridId, GroupId, GroupInfo,
    LayerId, PackError, RootId, Settings, StandIn, StoredBlock,
};

/// The version of the whole format: the index, groups and every kind of object.
pub(crate) const VERSION: u32 = 1;

/// The most bytes in an index, and in a group. Offsets inside either have 32 bits.
pub(crate) const MAX_BYTES: u64 = 2 << 30;

const MAGIC: [u8; 8] = *b"CELLPACK";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    /// Of all that follows.
    crc: u32,
}

/// What a pack holds in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Totals {
    /// Actors, in all cells.
    pub actors: u64,
    /// Triangles, as placed.
    pub triangles: u64,
    /// Objects other than cells and pages.
    pub assets: u64,
    /// What the cook left out.
    pub savings: Savings,
}

/// The bytes of a world's assets that its pack does without, before compression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Savings {
    /// Those that no root or actor requires.
    pub stripped: u64,
    /// Those that are copies of others.
    pub deduplicated: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SegmentRecord {
    pub hash: ContentHash,
    pub len: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GroupRecord {
    pub hash: ContentHash,
    pub offset: u64,
    /// Or [`Self::ABSENT`].
    pub segment: u32,
    /// Zero if the cook left the group out.
    pub len: u32,
    pub blocks: Span,
    pub needs: Span,
}

impl GroupRecord {
    /// The segment of a group that is not installed.
    pub(crate) const ABSENT: u32 = u32::MAX;

    /// A group that was not cooked, to follow `last`.
    pub(crate) fn left_out(last: Option<&Self>) -> Self {
        let after = |span: Span| Span { start: span.range().end as u32, len: 0 };
        let last = last.copied().unwrap_or_else(Self::zeroed);
        Self { segment: Self::ABSENT, blocks: after(last.blocks), needs: after(last.needs), ..Self::zeroed() }
    }

    pub(crate) fn is_installed(&self) -> bool {
        self.segment != Self::ABSENT
    }

    pub(crate) fn is_cooked(&self) -> bool {
        self.len > 0
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CellRecord {
    pub bounds: Bounds,
    x: i64,
    y: i64,
    z: i64,
    pub layers: Span,
    pub group: GroupId,
    grid: u16,
    level: u8,
    client_only: u8,
}

impl CellRecord {
    const NOT_SPATIAL: u16 = u16::MAX;

    pub(crate) fn new(cell: &CellInfo<'_>, layers: Span) -> Self {
        let CellInfo { place, bounds, group, client_only, .. } = *cell;
        let (grid, level, [x, y, z]) = place.map_or((Self::NOT_SPATIAL, 0, [0; 3]), |at| {
            (at.grid.0 as u16, at.level as u8, [at.x, at.y, at.z])
        });
        Self { bounds, x, y, z, layers, group, grid, level, client_only: client_only.into() }
    }

    pub(crate) fn place(&self) -> Option<CellPlace> {
        let Self { x, y, z, level, grid, .. } = *self;
        (grid != Self::NOT_SPATIAL).then_some(CellPlace {
            grid: GridId(grid.into()),
            level: level.into(),
            y,
            z,
            x,
        })
    }

    #[inline]
    pub(crate) fn info<'a>(&self, layers: &'a [LayerId]) -> CellInfo<'a> {
        let (place, layers) = (self.place(), &layers[self.layers.range()]);
        CellInfo { place, layers, bounds: self.bounds, group: self.group, client_only: self.client_only != 0 }
    }
}

/// An object that actors can link to.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HomeRecord {
    pub id: AssetId,
    pub group: GroupId,
    /// Whether other packs may link to it too.
    pub is_exported: u32,
}

/// A root with the group that holds it, or an import with a group that links to it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NamedRecord {
    pub id: AssetId,
    pub name: Span,
    pub group: GroupId,
    pub reserved: u32,
}

/// The tables, in owned memory. Once read or validated, every position in them is in range.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub settings: Settings,
    pub totals: Totals,
    pub segments: Vec<SegmentRecord>,
    pub groups: Vec<GroupRecord>,
    pub blocks: Vec<StoredBlock>,
    pub needs: Vec<GroupId>,
    /// Sorted by place.
    pub cells: Vec<CellRecord>,
    pub cell_layers: Vec<LayerId>,
    /// Sorted by id.
    pub roots: Vec<NamedRecord>,
    /// Sorted by group.
    pub imports: Vec<NamedRecord>,
    /// Of the roots, then of the imports.
    pub names: Vec<u8>,
    /// Sorted by id.
    pub homes: Vec<HomeRecord>,
    /// Sorted.
    pub stand_ins: Vec<StandIn>,
    /// By group.
    pub classes: Vec<ClassId>,
    pub details: Vec<DetailInfo>,
    /// Those of the table of actor ids, in order.
    pub pages: Vec<PageInfo>,
    /// That of the latest release whose signature was checked as it was installed here, or zero.
    pub serial: u64,
}

impl Index {
    pub(crate) fn read(mut file: File, path: &Path) -> Result<Self, PackError> {
        let (unreadable, damaged) = (PackError::unreadable(path), PackError::damaged(path));
        let mut header = Header::zeroed();
        file.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(&unreadable)?;
        require(header.magic == MAGIC, "it does not start like an index").map_err(&damaged)?;
        if header.version != VERSION {
            return Err(PackError::Version { path: path.into(), found: header.version });
        }
        let len = file.metadata().map_err(&unreadable)?.len();
        require(len <= MAX_BYTES, "it is larger than any index").map_err(&damaged)?;
        let mut body = AlignedBytes::zeroed((len as usize).saturating_sub(size_of::<Header>()));
        file.read_exact(&mut body).map_err(&unreadable)?;
        require(crc32fast::hash(&body) == header.crc, "it fails its checksum").map_err(&damaged)?;
        Self::decode(&body).and_then(|index| index.validate().map(|()| index)).map_err(&damaged)
    }

    /// The result is yet to be validated.
    fn decode(body: &[u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(body)?;
        Ok(Self {
            settings: settings::decode(sections.array(0)?)?,
            totals: *sections.record(1)?,
            segments: sections.array(2)?.to_vec(),
            groups: sections.array(3)?.to_vec(),
            blocks: sections.array(4)?.to_vec(),
            needs: sections.array(5)?.to_vec(),
            cells: sections.array(6)?.to_vec(),
            cell_layers: sections.array(7)?.to_vec(),
            roots: sections.array(8)?.to_vec(),
            imports: sections.array(9)?.to_vec(),
            names: sections.array(10)?.to_vec(),
            homes: sections.array(11)?.to_vec(),
            stand_ins: sections.array(12)?.to_vec(),
            serial: *sections.record(13)?,
            classes: sections.array(14)?.to_vec(),
            details: sections.array(15)?.to_vec(),
            pages: sections.array(16)?.to_vec(),
        })
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let body = self.body();
        let header = Header { magic: MAGIC, version: VERSION, crc: crc32fast::hash(&body) };
        [bytemuck::bytes_of(&header), &body].concat()
    }

    fn body(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(17);
        writer.push(&settings::encode(&self.settings)).push(&[self.totals]).push(&self.segments);
        writer.push(&self.groups).push(&self.blocks).push(&self.needs);
        writer.push(&self.cells).push(&self.cell_layers).push(&self.roots).push(&self.imports);
        writer.push(&self.names).push(&self.homes).push(&self.stand_ins).push(&[self.serial]);
        writer.push(&self.classes).push(&self.details).push(&self.pages);
        writer.finish()
    }

    #[inline]
    pub(crate) fn group(&self, group: GroupId) -> GroupInfo<'_> {
        let record = &self.groups[group.index()];
        GroupInfo {
            needs: &self.needs[record.needs.range()],
            len: record.len as usize,
            class: self.classes[group.index()],
            file: FileId(if record.is_installed() { record.segment } else { 0 }),
            offset: record.offset,
            blocks: &self.blocks[record.blocks.range()],
        }
    }

    pub(crate) fn group_ids(&self) -> impl ExactSizeIterator<Item = GroupId> + DoubleEndedIterator + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    pub(crate) fn cell_keys(&self) -> Vec<u32> {
        cell_keys(self.cells.iter().map(|cell| cell.info(&self.cell_layers)), &self.settings)
    }

    pub(crate) fn find_home(&self, id: AssetId) -> Option<&HomeRecord> {
        self.homes.binary_search_by_key(&id, |home| home.id).ok().map(|at| &self.homes[at])
    }

    pub(crate) fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.roots.binary_search_by_key(&id, |root| root.id).ok().map(|at| RootId(at as u32))
    }
}
