//! What a source asks for, apart from where it is.

use derive_setters::Setters;
use glam::DVec3;

use super::{GridSet, State};

/// A [`Coverage`] that `world.toml` names, such as `interior`.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Preset {
    /// The name by which the game chooses it.
    pub name: String,
    /// What it sets.
    pub coverage: Coverage,
}

/// Which cells a source wants, and how much. The methods of [`Source`](crate::Source) set each field.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Coverage {
    /// How far it streams cells in.
    pub state: State,
    /// Its cells load before, and are evicted after, those of a source with a lower one.
    pub priority: i32,
    /// The grids that it streams, proxy layers apart.
    pub grids: GridSet,
    /// The proxy layers that it streams; or `None` for those that stand for any of its grids.
    pub proxies: Option<GridSet>,
    /// Replaces each grid's loading range, in metres. It never shortens that of a proxy layer.
    pub range: Option<f64>,
    /// Multiplies every range.
    pub range_scale: f64,
    /// Whether the game should wait for its cells when they are late.
    pub blocking: bool,
    /// It reaches what any of these does. With none, it reaches all round.
    pub shapes: Vec<Shape>,
}

impl Default for Coverage {
    fn default() -> Self {
        Self {
            state: State::Activated,
            priority: 0,
            grids: GridSet::ALL,
            proxies: None,
            range: None,
            range_scale: 1.0,
            blocking: false,
            shapes: Vec::new(),
        }
    }
}

impl Coverage {
    /// The most shapes that a source may have.
    pub const MAX_SHAPES: usize = 8;

    /// The first rule that it breaks, if any.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_length = |length: f64| (0.0..f64::INFINITY).contains(&length);
        let is_range = |range: Option<f64>, scale| range.is_none_or(is_length) && is_length(scale);
        let shapes = || self.shapes.iter();
        if self.shapes.len() > Self::MAX_SHAPES {
            Some("a source can have at most 8 shapes")
        } else if !(is_range(self.range, self.range_scale)
            && shapes().all(|it| is_range(it.range, it.range_scale)))
        {
            Some("a range and its scale must be finite and at least zero")
        } else if !shapes().all(|shape| shape.angle > 0.0 && shape.angle <= 360.0) {
            Some("a sector's angle must be above 0 and at most 360 degrees")
        } else if !shapes().all(|shape| shape.offset.is_finite() && shape.yaw.is_finite()) {
            Some("a shape's offset and yaw must be finite")
        } else {
            None
        }
    }
}

/// A sphere around a source, or an upright wedge of one. On a 2D grid it has no top and no bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Shape {
    pub(crate) offset: DVec3,
    pub(crate) yaw: f64,
    pub(crate) angle: f64,
    pub(crate) range: Option<f64>,
    pub(crate) range_scale: f64,
}

impl Shape {
    /// All round the source.
    pub const SPHERE: Self = Self::sector(360.0);

    /// A wedge that opens the way that the source faces. `angle` is all of it, in degrees.
    pub const fn sector(angle: f64) -> Self {
        Self { offset: DVec3::ZERO, yaw: 0.0, angle, range: None, range_scale: 1.0 }
    }

    /// Moves its centre, in the source's space: x is to the right, y up, and z behind.
    pub fn offset(self, offset: impl Into<DVec3>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Turns it to the left, in degrees.
    pub fn yaw(self, yaw: f64) -> Self {
        Self { yaw, ..self }
    }

    /// Replaces the source's range, in metres.
    pub fn range(self, range: f64) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Multiplies its range.
    pub fn range_scale(self, range_scale: f64) -> Self {
        Self { range_scale, ..self }
    }
}
