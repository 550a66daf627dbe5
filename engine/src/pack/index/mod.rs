//! The index: a pack's settings and its tables of segments, groups, cells and roots. It holds no actor.

mod settings;
mod validate;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, Zeroable};

use super::sections::{AlignedBytes, Malformed, SectionWriter, Sections, Span, require};
use super::{
    AssetId, Bounds, CellInfo, CellPlace, ContentHash, GridId, GroupId, LayerId, PackError, Settings,
    StandIn, StoredBlock,
};

/// The version of the whole format: the index, groups and every kind of object.
pub(super) const VERSION: u32 = 1;

/// The most bytes in an index, and in a group. Offsets inside either have 32 bits.
pub(super) const MAX_BYTES: u64 = 2 << 30;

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
    /// Objects other than cells.
    pub assets: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SegmentRecord {
    pub hash: ContentHash,
    pub len: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GroupRecord {
    pub hash: ContentHash,
    pub offset: u64,
    pub segment: u32,
    pub len: u32,
    pub blocks: Span,
    pub needs: Span,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CellRecord {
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

    pub(super) fn new(cell: &CellInfo<'_>, layers: Span) -> Self {
        let CellInfo { place, bounds, group, client_only, .. } = *cell;
        let (grid, level, [x, y, z]) = place.map_or((Self::NOT_SPATIAL, 0, [0; 3]), |at| {
            (at.grid.0 as u16, at.level as u8, [at.x, at.y, at.z])
        });
        Self { bounds, x, y, z, layers, group, grid, level, client_only: client_only.into() }
    }

    pub(super) fn place(&self) -> Option<CellPlace> {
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
    pub(super) fn info<'a>(&self, layers: &'a [LayerId]) -> CellInfo<'a> {
        let (place, layers) = (self.place(), &layers[self.layers.range()]);
        CellInfo { place, layers, bounds: self.bounds, group: self.group, client_only: self.client_only != 0 }
    }
}

/// An object that other packs may link to.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ExportRecord {
    pub id: AssetId,
    pub group: GroupId,
    pub reserved: u32,
}

/// A root with the group that holds it, or an import with a group that links to it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NamedRecord {
    pub id: AssetId,
    pub name: Span,
    pub group: GroupId,
    pub reserved: u32,
}

/// The tables, in owned memory. Once read or validated, every position in them is in range.
#[derive(Debug)]
pub(super) struct Index {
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
    pub exports: Vec<ExportRecord>,
    /// Sorted.
    pub stand_ins: Vec<StandIn>,
}

impl Index {
    pub(super) fn read(mut file: File, path: &Path) -> Result<Self, PackError> {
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
        Self::decode(&body).map_err(&damaged)
    }

    fn decode(body: &[u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(body)?;
        let index = Self {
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
            exports: sections.array(11)?.to_vec(),
            stand_ins: sections.array(12)?.to_vec(),
        };
        index.validate().map(|()| index)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(13);
        writer.push(&settings::encode(&self.settings)).push(&[self.totals]).push(&self.segments);
        writer.push(&self.groups).push(&self.blocks).push(&self.needs);
        writer.push(&self.cells).push(&self.cell_layers).push(&self.roots).push(&self.imports);
        writer.push(&self.names).push(&self.exports).push(&self.stand_ins);
        let body = writer.finish();
        let header = Header { magic: MAGIC, version: VERSION, crc: crc32fast::hash(&body) };
        [bytemuck::bytes_of(&header), &body].concat()
    }
}
