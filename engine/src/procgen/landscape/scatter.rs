//! Copies of one thing, strewn over a landscape.
//!
//! Each tile offers an endless list of places, drawn from the seed, the tile and the scatter's name. The density
//! only says how many are taken, and the limits only refuse some, so no setting moves or renames a copy.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use glam::{DQuat, DVec2, DVec3, Mat3};

use super::{Relief, require};
use crate::entity::Placement;
use crate::procgen::ground::Ground;
use crate::procgen::{Blueprint, Fault, Site, Survey, Tile, TileError};

/// The most tiles that a tie may span.
const MAX_TIE_TILES: f64 = 32.0;
/// The most places that the search for one landmark's ties may be expected to try.
const MAX_TIE_PLACES: f64 = 1024.0;

/// Copies of a blueprint that stand on a [`Landscape`](super::Landscape)'s ground.
///
/// Each is an actor that can be changed, moved or destroyed, named like `3,-2/oak#7`.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Scatter {
    pub(super) name: String,
    pub(super) blueprint: Blueprint,
    pub(super) form: Form,
    density: f64,
    slope: RangeInclusive<f64>,
    height: RangeInclusive<f64>,
    scale: RangeInclusive<f64>,
    align: bool,
}

/// What the copies become.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Actors,
    Batch,
    Landmarks { tie_range: f64 },
}

impl Scatter {
    /// `density` copies a square metre, before any limit thins them. Each is turned at random.
    pub fn new(name: impl Into<String>, blueprint: Blueprint, density: f64) -> Self {
        let (slope, height, scale) = (0.0..=90.0, f64::MIN..=f64::MAX, 1.0..=1.0);
        Self { name: name.into(), blueprint, form: Form::Actors, density, slope, height, scale, align: false }
    }

    /// Keeps only the copies on ground of this slope, in degrees.
    pub fn slope(self, slope: RangeInclusive<f64>) -> Self {
        Self { slope, ..self }
    }

    /// Keeps only the copies on ground of this height.
    pub fn height(self, height: RangeInclusive<f64>) -> Self {
        Self { height, ..self }
    }

    /// Sets the range from which each copy's scale is drawn.
    pub fn scale(self, scale: RangeInclusive<f64>) -> Self {
        Self { scale, ..self }
    }

    /// Makes the copies lean with the slope.
    pub fn aligned(self) -> Self {
        Self { align: true, ..self }
    }

    /// Makes the copies in each tile one instance batch, named like `3,-2/grass`: for scenery.
    pub fn batched(self) -> Self {
        Self { form: Form::Batch, ..self }
    }

    /// Makes each copy a [landmark](crate::procgen::Landmark) whose kind is the scatter's name. It has a tie of
    /// that label to every other within `tie_range` metres, which may be up to 32 tiles.
    pub fn surveyed(self, tie_range: f64) -> Self {
        Self { form: Form::Landmarks { tie_range }, ..self }
    }

    pub(super) fn check(&self, tile_size: f64) -> Result<(), Fault> {
        let most = match self.form {
            Form::Actors => Tile::MAX_ACTORS,
            Form::Batch => Tile::MAX_COPIES,
            Form::Landmarks { tie_range } => {
                let is_near = (0.0..=MAX_TIE_TILES * tile_size).contains(&tie_range);
                require(is_near, "its ties must span from 0 to 32 tiles")?;
                let places = self.density * (2.0 * tie_range + tile_size).powi(2);
                require(places <= MAX_TIE_PLACES, "it is too dense to survey; thin it or shorten its ties")?;
                Survey::MAX_LANDMARKS
            }
        };
        let is_bounded = (0.0..=most as f64).contains(&(self.density * tile_size * tile_size));
        require(is_bounded, &format!("its density must give a tile from 0 to {most} copies"))?;
        require(!self.name.is_empty() && !self.name.contains('#'), "it needs a name with no `#` in it")?;
        require(
            !(self.form == Form::Batch && self.blueprint.prefab.is_some()),
            "a prefab cannot be batched",
        )?;
        let (flattest, steepest) = (*self.slope.start(), *self.slope.end());
        let is_slope = 0.0 <= flattest && flattest <= steepest && steepest <= 90.0;
        require(is_slope, "its slope must go from low to high, within 0 and 90 degrees")?;
        require(!self.height.is_empty(), "its height must go from low to high")?;
        let is_scale = !self.scale.is_empty() && *self.scale.start() > 0.0 && *self.scale.end() <= 1e6;
        require(is_scale, "its scale must go from low to high, above 0 and up to 1,000,000")
    }

    /// The copies of a tile, each with its number there.
    pub(super) fn copies(
        &self,
        site: Site,
        relief: &Relief,
    ) -> Result<impl Iterator<Item = (u32, Placement)>, TileError> {
        let (ground, surface) =
            (Ground::new(site, relief.squares, &relief.heights)?, relief.surface(site.seed));
        let [flattest, steepest] =
            [self.slope.start(), self.slope.end()].map(|degrees| DVec2::from_angle(degrees.to_radians()).x);
        let mut random = site.random(&self.name);
        let count = (self.density * f64::from(site.size).powi(2) + random.unit()) as u32;
        Ok((0..count).filter_map(move |nth| {
            let (spot, turn, scale) =
                (site.point(&mut random), random.unit(), random.between(self.scale.clone()));
            let footing = ground.footing(spot, &surface);
            let is_fit = (steepest..=flattest).contains(&footing.normal.y.min(1.0))
                && self.height.contains(&footing.position.y);
            let lean = DQuat::from_rotation_arc(DVec3::Y, if self.align { footing.normal } else { DVec3::Y });
            let basis = Mat3::from_quat((lean * DQuat::from_rotation_y(turn * TAU)).as_quat()) * scale as f32;
            is_fit.then(|| (nth, Placement::new(footing.position, basis)))
        }))
    }

    /// The name of a copy within its tile.
    pub(super) fn name_of(&self, nth: u32) -> String {
        format!("{}#{nth}", self.name)
    }
}
