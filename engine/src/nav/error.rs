//! What baking and assembling refuse.

use glam::DVec3;

use super::{SizeId, TileKey};
use crate::pack::{Malformed, NavSettingsError};

/// Why a navmesh cannot be made or changed. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NavError {
    /// A setting is outside its range.
    #[error(transparent)]
    Settings(#[from] NavSettingsError),
    /// The world has no settings to bake with.
    #[error("the world has no navmesh; give its `world.toml` a `[nav]` table")]
    NoNavigation,
    /// The world's colliders are left out, and with them all that a tile is baked from.
    #[error("no navmesh tile can be baked without the class `collision`")]
    NoColliders,
    /// An obstacle's outline has a dent, or crosses itself.
    #[error("the outline is not convex; make it of several obstacles")]
    Concave,
    /// The settings have no such size.
    #[error("there is no agent size {}", .0.0)]
    UnknownSize(SizeId),
    /// A triangle names a corner that is not there.
    #[error("a triangle has the index {index}, but there are {positions} positions")]
    Index {
        /// The index.
        index: u32,
        /// How many positions there are.
        positions: usize,
    },
    /// A point is not a number, or is over 10¹² m from the origin.
    #[error("{0} is no place in a world")]
    Astray(DVec3),
    /// A speed, a radius or a cost is negative or is not a number.
    #[error("{0} must be a positive number")]
    NotPositive(&'static str),
    /// The geometry spreads over too many tiles to bake in one call.
    #[error("the geometry touches tiles more than {0} times; bake it in parts, with `Geometry::within`")]
    TooLarge(u64),
    /// A tile, or the routes, were baked with another cell size or tile size.
    #[error("tile {0} was baked with other settings")]
    Foreign(TileKey),
    /// Some bytes are not what this version writes.
    #[error("the navmesh is damaged: {0}")]
    Malformed(#[from] Malformed),
}

/// Fails unless every length that derives from a point is finite.
#[inline]
pub(crate) fn check_point(point: DVec3) -> Result<DVec3, NavError> {
    if point.abs().cmple(DVec3::splat(1e12)).all() { Ok(point) } else { Err(NavError::Astray(point)) }
}

pub(super) fn check_positive(what: &'static str, value: f64) -> Result<f64, NavError> {
    if value > 0.0 && value <= 1e12 { Ok(value) } else { Err(NavError::NotPositive(what)) }
}
