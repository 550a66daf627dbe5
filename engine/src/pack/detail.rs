//! Streamed detail: the finer levels of textures and meshes, and where a cell shows them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{AssetId, GroupId};

/// One level of a texture or a mesh that is finer than the asset itself, which is level 0.
///
/// A table of them is sorted by asset, and then from the coarsest level, which is 1. A level's object has the id
/// [`AssetId::detail`], and its last link is the asset. It has a group to itself, which needs that of the level
/// before.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DetailInfo {
    /// The texture or the mesh.
    pub asset: AssetId,
    /// The group that holds the level.
    pub group: GroupId,
    /// How coarse the asset is without it, in the asset's own units: the width of a texel of the level before, as
    /// a share of the texture's; or how far the mesh of the level before is from the true one.
    pub coarseness: f32,
}

/// Where the levels of `asset` are in a table.
pub(crate) fn levels_of(table: &[DetailInfo], asset: AssetId) -> Range<usize> {
    let first = table.partition_point(|level| level.asset < asset);
    first..first + table[first..].iter().take_while(|level| level.asset == asset).count()
}

/// Where a cell's actors show an asset that has detail, and how large.
///
/// The last object of a cell's group may be an array of these, of the kind [`Showings`](super::Kind::Showings),
/// sorted by falling `coarseness`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Showing {
    /// The texture or the mesh, as the cell's own pack names it.
    pub asset: AssetId,
    /// The least corner of the box around those actors, from the cell's origin.
    pub min: Vec3,
    /// The greatest.
    pub max: Vec3,
    /// The most metres that one of the asset's units spans there.
    pub scale: f32,
    /// That times the [coarseness](DetailInfo::coarseness) of its level 1.
    pub coarseness: f32,
}
