//! What `[nav]` declares, and what an actor is to a navmesh.

use std::fmt;
use std::ops::RangeInclusive;

use derive_setters::Setters;

use super::AssetId;

/// A position in [`NavSettings::sizes`]. Each size has a mesh of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SizeId(pub u8);

/// A position in [`NavSettings::areas`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AreaId(pub u8);

/// What some geometry is to those who walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Surface {
    /// It is in the way, and its gentle faces are floors of this area. Where floors coincide, the later area wins.
    Walkable(AreaId),
    /// It is in the way, and no one stands on it, however low it is.
    Blocking,
    /// It is not there.
    Ignored,
}

impl Default for Surface {
    fn default() -> Self {
        Self::Walkable(AreaId(0))
    }
}

/// `walkable`, `blocking` or `ignored`; or, for any area but the first, `area` and its number.
impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Walkable(AreaId(0)) => f.write_str("walkable"),
            Self::Walkable(area) => write!(f, "area{}", area.0),
            Self::Blocking => f.write_str("blocking"),
            Self::Ignored => f.write_str("ignored"),
        }
    }
}

impl Surface {
    const IGNORED: u8 = u8::MAX - 1;
    const BLOCKING: u8 = u8::MAX;

    /// As a cell stores it.
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Walkable(area) => area.0.min(NavSettings::MAX_AREAS as u8 - 1),
            Self::Ignored => Self::IGNORED,
            Self::Blocking => Self::BLOCKING,
        }
    }

    pub(crate) fn from_code(code: u8) -> Self {
        match code {
            Self::IGNORED => Self::Ignored,
            Self::BLOCKING => Self::Blocking,
            area => Self::Walkable(AreaId(area)),
        }
    }
}

/// What an actor adds to a navmesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footing {
    /// A [`Collider`](super::Collider) that stands at each of its instances, or its [`Heightfield`](super::Heightfield).
    pub shape: AssetId,
    /// What that is to those who walk.
    pub surface: Surface,
}

/// Who a mesh is for. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct AgentSize {
    /// The name by which the game and scripts choose it.
    pub name: String,
    /// The headroom that it needs.
    pub height: f64,
    /// How far the mesh keeps from walls and drops. It is rounded up to whole cells.
    pub radius: f64,
    /// The highest step that it takes. It is less than its height.
    pub climb: f64,
    /// The steepest floor that it stands on, in degrees.
    pub max_slope: f64,
}

impl Default for AgentSize {
    fn default() -> Self {
        Self { name: "default".into(), height: 2.0, radius: 0.6, climb: 0.8, max_slope: 45.0 }
    }
}

/// A kind of floor.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Area {
    /// The name by which actors choose it.
    pub name: String,
    /// What a metre of it counts as, from 0.001 to 1,000.
    pub cost: f64,
}

/// How navmeshes are baked. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct NavSettings {
    /// The side of a column of voxels.
    pub cell_size: f64,
    /// The height of a voxel.
    pub cell_height: f64,
    /// The side of a tile, which is the unit of baking. It is rounded up to a multiple of eight cells, at most 512.
    pub tile_size: f64,
    /// Islands of less than this many square metres are dropped, unless they reach the edge of their tile.
    pub min_island: f64,
    /// At least one; the first is the default.
    pub sizes: Vec<AgentSize>,
    /// At least one; the first is the default.
    pub areas: Vec<Area>,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            cell_size: 0.2,
            cell_height: 0.1,
            tile_size: 12.8,
            min_island: 5.76,
            sizes: vec![AgentSize::default()],
            areas: vec![Area { name: "ground".into(), cost: 1.0 }],
        }
    }
}

/// A setting that is outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{key}` is {value}, and must be from {} to {}", tidy(*range.start()), tidy(*range.end()))]
#[non_exhaustive]
pub struct NavSettingsError {
    /// The name of its field.
    pub key: &'static str,
    /// The position of its size or its area, if it is of one.
    pub within: Option<usize>,
    /// What it is.
    pub value: f64,
    /// What it may be, given the others.
    pub range: RangeInclusive<f64>,
}

/// Hides what multiplying has left in the last digits.
fn tidy(value: f64) -> f32 {
    value as f32
}

impl NavSettings {
    /// The most sizes.
    pub const MAX_SIZES: usize = 8;
    /// The most areas.
    pub const MAX_AREAS: usize = 64;

    /// The size of this name.
    pub fn find_size(&self, name: &str) -> Option<SizeId> {
        self.sizes.iter().position(|size| size.name == name).map(|at| SizeId(at as u8))
    }

    /// The area of this name.
    pub fn find_area(&self, name: &str) -> Option<AreaId> {
        self.areas.iter().position(|area| area.name == name).map(|at| AreaId(at as u8))
    }

    /// The name of the root asset that has a size's [roads](crate::nav::Roads).
    pub fn roads_name(&self, size: SizeId) -> String {
        format!("nav.roads.{}", self.sizes.get(usize::from(size.0)).map_or("", |size| &size.name))
    }

    /// Fails with the first setting that nothing can be baked with.
    pub fn check(&self) -> Result<(), NavSettingsError> {
        let check = |within, key, value: f64, range: RangeInclusive<f64>| {
            let is_inside = (range.start() * (1.0 - 1e-9)..=range.end() * (1.0 + 1e-9)).contains(&value);
            if is_inside { Ok(()) } else { Err(NavSettingsError { key, within, value, range }) }
        };
        let Self { cell_size, cell_height, .. } = *self;
        check(None, "cell_size", cell_size, 0.01..=16.0)?;
        check(None, "cell_height", cell_height, 0.005..=16.0)?;
        check(None, "tile_size", self.tile_size, 8.0 * cell_size..=512.0 * cell_size)?;
        check(None, "min_island", self.min_island, 0.0..=1e6)?;
        check(None, "sizes", self.sizes.len() as f64, 1.0..=Self::MAX_SIZES as f64)?;
        check(None, "areas", self.areas.len() as f64, 1.0..=Self::MAX_AREAS as f64)?;
        for (at, size) in self.sizes.iter().enumerate() {
            check(Some(at), "height", size.height, 3.0 * cell_height..=10_000.0 * cell_height)?;
            check(Some(at), "radius", size.radius, 0.0..=64.0 * cell_size)?;
            check(Some(at), "climb", size.climb, 0.0..=size.height - cell_height)?;
            check(Some(at), "max_slope", size.max_slope, 0.0..=85.0)?;
        }
        (0..).zip(&self.areas).try_for_each(|(at, area)| check(Some(at), "cost", area.cost, 1e-3..=1e3))
    }
}
