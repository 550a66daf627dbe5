//! A baked tile: convex polygons in whole cells, with samples of the ground under them. It knows of no other tile.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, IVec2, U16Vec2, Vec3Swizzles};

use super::convex::{area, edges};
use super::seam::Seam;
use super::{NavError, Scale, TileKey};
use crate::pack::sections::{AlignedBytes, SectionWriter, Sections, require};
use crate::pack::{AreaId, Malformed, NavSettings};

const FORMAT: u32 = 1;
/// The most corners of a polygon.
pub(super) const MAX_CORNERS: usize = 12;
/// Cells between samples of the ground, at the size that the tile was baked with.
pub(super) const STRIDE: i32 = 4;
/// In place of the samples of a polygon that is level.
pub(super) const LEVEL: u32 = u32::MAX;
/// No height is further from zero, in voxels.
const MAX_HEIGHT: u32 = 1 << 23;

pub(super) type Outline = ArrayVec<DVec2, MAX_CORNERS>;

/// What lies beyond an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Across(u32);

impl Across {
    pub(super) const WALL: Self = Self(u32::MAX);
    const SEAMS: u32 = u32::MAX - 4;

    pub(super) fn polygon(polygon: u32) -> Self {
        Self(polygon)
    }

    /// The floor goes on in the tile on this side.
    pub(super) fn seam(side: usize) -> Self {
        Self(Self::SEAMS + side as u32)
    }

    pub(super) fn as_polygon(self) -> Option<u32> {
        (self.0 < Self::SEAMS).then_some(self.0)
    }

    pub(super) fn as_seam(self) -> Option<usize> {
        self.0.checked_sub(Self::SEAMS).filter(|_| self != Self::WALL).map(|side| side as usize)
    }
}

/// A corner of a polygon, and the edge from it to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    pub at: U16Vec2,
    pub height: i32,
    pub across: Across,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Polygon {
    /// Its first corner.
    pub first: u32,
    /// Its first sample. They cover its box row by row, and are relative to its first corner.
    pub samples: u32,
    pub count: u16,
    pub area: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Parts {
    pub polygons: Vec<Polygon>,
    pub corners: Vec<Corner>,
    pub samples: Vec<i16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Header {
    format: u32,
    cells: u16,
    coarseness: u16,
    key: TileKey,
    voxel: DVec3,
}

/// The box around a polygon, in x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    pub min: U16Vec2,
    pub max: U16Vec2,
}

/// The walkable polygons of one square, for one size of agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    header: Header,
    pub(super) parts: Parts,
    /// By polygon.
    pub(super) extents: Vec<Extent>,
    /// Each has its polygon as its owner.
    pub(super) seams: Vec<Seam>,
}

impl Tile {
    pub(super) fn new(key: TileKey, scale: &Scale, coarseness: i32, parts: Parts) -> Self {
        let (cells, coarseness) = (scale.tile_cells as u16, coarseness as u16);
        Self::derive(Header { format: FORMAT, cells, coarseness, key, voxel: scale.voxel }, parts)
    }

    fn derive(header: Header, parts: Parts) -> Self {
        let mut tile =
            Self { header, extents: Vec::with_capacity(parts.polygons.len()), seams: Vec::new(), parts };
        for (owner, polygon) in (0..).zip(&tile.parts.polygons) {
            let corners = &tile.parts.corners[polygon.first as usize..][..polygon.count.into()];
            let (min, max) = corners
                .iter()
                .fold((U16Vec2::MAX, U16Vec2::MIN), |(min, max), it| (min.min(it.at), max.max(it.at)));
            tile.extents.push(Extent { min, max });
            tile.seams.extend(edges(corners).filter_map(|(from, to)| Seam::of(from, to, owner)));
        }
        tile
    }

    /// Where it is.
    pub fn key(&self) -> TileKey {
        self.header.key
    }

    /// How many polygons it has.
    pub fn len(&self) -> usize {
        self.parts.polygons.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a [coarse](super::Baker::coarse) baker made it.
    pub fn is_coarse(&self) -> bool {
        self.header.coarseness > 1
    }

    /// The area of its polygons in x and z, in square metres.
    pub fn walkable_area(&self) -> f64 {
        (0..self.len()).map(|it| area(&self.outline(it, DVec2::ZERO))).sum::<f64>()
            * self.header.voxel.xz().element_product()
    }

    /// Its bytes, which carry their version. They are the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(4);
        writer
            .push(&[self.header])
            .push(&self.parts.polygons)
            .push(&self.parts.corners)
            .push(&self.parts.samples);
        writer.finish()
    }

    /// Reads what [`Self::to_bytes`] wrote. No bytes that it accepts can make a query fail.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NavError> {
        let bytes = AlignedBytes::from(bytes);
        let sections = Sections::open(&bytes)?;
        let header = *sections.record::<Header>(0)?;
        require(header.format == FORMAT, "a tile is of another version")?;
        require(
            header.cells <= 512 && (1..=2).contains(&header.coarseness),
            "a tile has an impossible size",
        )?;
        require(header.key.xz().as_i64vec2().abs().max_element() <= 1 << 30, "a tile is in no world")?;
        let parts = Parts {
            polygons: sections.array(1)?.into(),
            corners: sections.array(2)?.into(),
            samples: sections.array(3)?.into(),
        };
        parts.validate(header.cells)?;
        let tile = Self::derive(header, parts);
        let has_samples = |(polygon, extent): (&Polygon, &Extent)| {
            let count = tile.lattice(extent).1.element_product() as usize;
            polygon.samples == LEVEL || polygon.samples as usize + count <= tile.parts.samples.len()
        };
        require(
            tile.parts.polygons.iter().zip(&tile.extents).all(has_samples),
            "a polygon's heights run past its tile",
        )?;
        Ok(tile)
    }

    /// About the memory that it holds.
    pub(crate) fn footprint(&self) -> usize {
        let Parts { polygons, corners, samples } = &self.parts;
        let derived = size_of_val(&self.extents[..]) + size_of_val(&self.seams[..]);
        size_of::<Self>()
            + size_of_val(&polygons[..])
            + size_of_val(&corners[..])
            + size_of_val(&samples[..])
            + derived
    }

    pub(super) fn suits(&self, scale: &Scale) -> bool {
        self.header.voxel == scale.voxel && i32::from(self.header.cells) == scale.tile_cells
    }

    #[inline]
    pub(super) fn corners(&self, polygon: usize) -> &[Corner] {
        let Polygon { first, count, .. } = self.parts.polygons[polygon];
        &self.parts.corners[first as usize..][..count.into()]
    }

    /// A polygon's corners, if the tile starts at `origin`.
    #[inline]
    pub(super) fn outline(&self, polygon: usize, origin: DVec2) -> Outline {
        self.corners(polygon).iter().map(|corner| corner.at.as_dvec2() + origin).collect()
    }

    pub(super) fn area(&self, polygon: usize) -> AreaId {
        AreaId(self.parts.polygons[polygon].area as u8)
    }

    /// The height of the ground at a point of a polygon, in voxels.
    #[inline]
    pub(super) fn height(&self, polygon: usize, point: DVec2) -> f64 {
        let Polygon { first, samples, .. } = self.parts.polygons[polygon];
        let base = f64::from(self.parts.corners[first as usize].height);
        if samples == LEVEL {
            return base;
        }
        let (start, size) = self.lattice(&self.extents[polygon]);
        let at = point / f64::from(self.stride()) - start.as_dvec2();
        let square = at.as_ivec2().min(size - 2).max(IVec2::ZERO);
        let share = (at - square.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
        let [near, far] = [square.y, square.y + 1].map(|row| {
            let pair = &self.parts.samples[samples as usize + (row * size.x + square.x) as usize..][..2];
            f64::from(pair[0]) * (1.0 - share.x) + f64::from(pair[1]) * share.x
        });
        base + near + (far - near) * share.y
    }

    /// The first point of the lattice around a polygon, and how many it has each way.
    #[inline]
    fn lattice(&self, extent: &Extent) -> (IVec2, IVec2) {
        let shift = self.stride().trailing_zeros();
        let (first, last) =
            (extent.min.as_ivec2() >> shift, (extent.max.as_ivec2() + self.stride() - 1) >> shift);
        (first, last - first + 1)
    }

    fn stride(&self) -> i32 {
        STRIDE * i32::from(self.header.coarseness)
    }
}

impl Parts {
    fn validate(&self, cells: u16) -> Result<(), Malformed> {
        let is_inside = |corner: &Corner| {
            corner.at.max_element() <= cells
                && corner.height.unsigned_abs() <= MAX_HEIGHT
                && corner.across.as_polygon().is_none_or(|it| (it as usize) < self.polygons.len())
        };
        require(self.corners.iter().all(is_inside), "a corner is outside its tile")?;
        let mut rest = &self.corners[..];
        for polygon in &self.polygons {
            let is_next = polygon.first as usize == self.corners.len() - rest.len();
            let corners =
                rest.split_off(..usize::from(polygon.count)).filter(|it| is_next && it.len() <= MAX_CORNERS);
            let outline = Outline::from_iter(corners.unwrap_or_default().iter().map(|it| it.at.as_dvec2()));
            let is_left = |(from, to): (DVec2, DVec2)| {
                from != to && outline.iter().all(|&it| (to - from).perp_dot(it - from) >= 0.0)
            };
            require(area(&outline) > 0.0 && edges(&outline).all(is_left), "a polygon is not convex")?;
            require(usize::from(polygon.area) < NavSettings::MAX_AREAS, "a polygon has an impossible area")?;
        }
        Ok(())
    }
}
