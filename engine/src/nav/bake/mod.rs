//! Turns geometry into tiles of convex polygons.
//!
//! ```text
//! bins -> raster -> field of spans -> floors, eroded -> sheets -> outlines -> polygons -> relief
//! ```
//!
//! A tile depends only on the geometry within its halo, and all its scratch comes from an arena.

mod assemble;
mod bins;
mod explain;
mod field;
mod floors;
mod outline;
mod polygons;
mod raster;
mod relief;
mod rules;
mod sheets;

use std::sync::{Mutex, PoisonError};

use bins::Bin;
use cellstream_jobs::Scheduler;
use cellstream_jobs::memory::{Arena, Tag};
pub use explain::Verdict;
use field::{DEPTH, Field, Span};
use floors::Floors;
use glam::{DVec3, IVec2, Vec3Swizzles};
use outline::Outlines;
use relief::Relief;
use rules::Rules;
use sheets::Sheets;

use super::geometry::{Piece, Triangle};
use super::scale::{ORIGIN, squares};
use super::{Geometry, NavError, Scale, Tile, TileKey};
use crate::pack::{ContentHash, NavSettings, SizeId, Surface};

/// Bakes tiles for one size of agent. The same geometry gives the same bytes, in any order and on any number of jobs.
#[derive(Debug)]
pub struct Baker {
    scale: Scale,
    rules: Rules,
    /// One for each job that has run at once.
    arenas: Mutex<Vec<Arena>>,
}

impl Baker {
    /// Raised whenever the same input gives other tiles.
    pub const VERSION: u32 = 1;

    /// One at the settings' own cell size.
    pub fn new(settings: &NavSettings, size: SizeId) -> Result<Self, NavError> {
        Self::with(settings, size, 1)
    }

    /// One with cells of twice the side. Its tiles fit beside fine ones, come sooner, and may miss narrow ways.
    pub fn coarse(settings: &NavSettings, size: SizeId) -> Result<Self, NavError> {
        Self::with(settings, size, 2)
    }

    fn with(settings: &NavSettings, size: SizeId, coarseness: i32) -> Result<Self, NavError> {
        settings.check()?;
        let size = settings.sizes.get(usize::from(size.0)).ok_or(NavError::UnknownSize(size))?;
        Ok(Self {
            scale: Scale::of(settings),
            rules: Rules::new(settings, size, coarseness),
            arenas: Mutex::default(),
        })
    }

    /// Every tile that the geometry touches, row by row, each baked as one job. Some may be empty.
    ///
    /// Of geometry that is [within](Geometry::within) a box, it bakes the tiles that the box has all the input of.
    pub fn bake(&self, geometry: &Geometry<'_>, jobs: &Scheduler) -> Result<Vec<Tile>, NavError> {
        let plots = self.plots(geometry)?;
        Ok(jobs.map(&plots, Plot::bake))
    }

    /// The same tiles before they are baked, for a host that picks among them or runs them itself.
    pub fn plots<'a>(&'a self, geometry: &'a Geometry<'a>) -> Result<Vec<Plot<'a>>, NavError> {
        let margin = (self.rules.halo as f64 - 0.5) * self.rules.voxel.x;
        let inset = self.scale.tile_size() + margin;
        let tiles =
            [geometry.region.min + inset, geometry.region.max - inset].map(|it| self.scale.tile_at(it));
        let bins = bins::sort(geometry, tiles, &self.rules)?;
        Ok(bins.into_iter().map(|(key, bin)| Plot { baker: self, geometry, key, bin }).collect())
    }

    /// A tile with nothing to stand on.
    pub fn empty(&self, key: TileKey) -> Tile {
        Tile::new(key, &self.scale, self.rules.coarseness, Default::default())
    }

    fn with_arena<T>(&self, work: impl FnOnce(&Arena) -> T) -> T {
        let arenas = || self.arenas.lock().unwrap_or_else(PoisonError::into_inner);
        let mut arena = arenas().pop().unwrap_or_else(|| Arena::new(Tag::new("navmesh")));
        let result = work(&arena);
        arena.reset();
        arenas().push(arena);
        result
    }
}

/// One tile's share of some geometry.
#[derive(Debug)]
pub struct Plot<'a> {
    baker: &'a Baker,
    geometry: &'a Geometry<'a>,
    key: TileKey,
    bin: Bin,
}

impl Plot<'_> {
    /// Which tile it is.
    pub fn key(&self) -> TileKey {
        self.key
    }

    /// A name for the tile in a cache, from all that it depends on.
    pub fn hash(&self) -> ContentHash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("navmesh {} {} {:?}", Baker::VERSION, self.key, self.baker.rules).as_bytes());
        self.bin.digest(self.geometry, &mut hasher);
        ContentHash::shorten(hasher.finalize())
    }

    /// Bakes it, on this thread.
    pub fn bake(&self) -> Tile {
        let Baker { scale, rules, .. } = self.baker;
        self.baker.with_arena(|arena| {
            let field = self.rasterise(arena);
            let floors = Floors::new(&field, rules, arena);
            let sheets = Sheets::new(&floors, rules, arena);
            let outlines = Outlines::new(&floors, &sheets, rules, arena);
            let parts =
                assemble::assemble(&outlines, &Relief { floors: &floors, sheets: &sheets, rules }, arena);
            Tile::new(self.key, scale, rules.coarseness, parts)
        })
    }

    /// From the world's space to the field's.
    fn local(&self) -> impl Fn(DVec3) -> DVec3 {
        let rules = &self.baker.rules;
        let first = self.key.xz().as_dvec2() * rules.cells as f64 - rules.halo as f64;
        let (scale, origin) = (
            rules.voxel.recip(),
            first.extend(-f64::from(DEPTH)).xzy() - ORIGIN / f64::from(rules.coarseness),
        );
        move |point| point * scale - origin
    }

    fn rasterise<'a>(&self, arena: &'a Arena) -> Field<'a> {
        let (rules, triangles, local) = (&self.baker.rules, &self.geometry.triangles, self.local());
        let (side, mut field) = (rules.side(), Field::new(rules.side(), rules.height, arena));
        let code = |surface: Surface, is_steep: bool| {
            (!is_steep || surface == Surface::Blocking).then(|| surface.code())
        };
        let read = |triangle: &Triangle| {
            let is_steep = triangle.flatness < rules.flatness;
            (
                triangle.corners.map(&local),
                triangle.flatness.abs() < rules.flatness,
                code(triangle.surface, is_steep),
            )
        };
        for (corners, is_steep, code) in self.bin.triangles.iter().map(|&it| read(&triangles[it as usize])) {
            raster::triangle(corners, is_steep, side, |column, [low, high]| {
                field.insert(column, Span::new(low, high, code));
            });
        }
        let mut solid = None;
        for &piece in &self.bin.pieces {
            match &self.geometry.pieces[piece as usize] {
                Piece::Loose(range) | Piece::Solid(range, _) => {
                    let solid =
                        solid.get_or_insert_with(|| arena.alloc_slice_fill_copy(side * side, Span::EMPTY));
                    let (mut first, mut last) = (IVec2::MAX, IVec2::MIN);
                    for (corners, is_steep, code) in triangles[range.clone()].iter().map(read) {
                        corners.iter().for_each(|it| {
                            (first, last) = (first.min(it.xz().as_ivec2()), last.max(it.xz().as_ivec2()));
                        });
                        raster::triangle(corners, is_steep, side, |column, [low, high]| {
                            solid[column].absorb(Span::new(low, high, code));
                        });
                    }
                    for cell in squares(
                        first.max(IVec2::ZERO),
                        last.saturating_add(IVec2::ONE).min(IVec2::splat(side as i32 - 1)),
                    ) {
                        let column = cell.y as usize * side + cell.x as usize;
                        let span = std::mem::replace(&mut solid[column], Span::EMPTY);
                        if !span.is_empty() {
                            field.insert(column, span);
                        }
                    }
                }
                Piece::Ground(ground, offset, surface) => {
                    let lattice =
                        (local(ground.lattice().origin + offset), ground.lattice().step / rules.voxel);
                    let steepest = rules.steepness * (rules.voxel.x / rules.voxel.y).powi(2);
                    raster::heightfield(ground, lattice, side, |column, [low, high], slope| {
                        field.insert(
                            column,
                            Span::new(low, high, code(*surface, slope.length_squared() > steepest)),
                        );
                    });
                }
            }
        }
        field
    }
}
