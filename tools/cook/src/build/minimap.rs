//! The minimap: the world from above, as a PNG.
//!
//! Each cell draws its own patch of heights and colours, on pixels that are fixed in the world. The highest
//! patch wins each pixel, and the slopes between pixels shade the whole.

use std::io::Cursor;

use cellstream::pack::{Bounds, GridSet, Heightfield};
use glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};
use image::{ImageFormat, Rgba, RgbaImage};

use super::paint::GAMMA;
use super::record::{Reader, Writer};
use super::{Builder, CellView, Output};
use crate::BuildError;
use crate::diagnostic::Diagnostics;
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::MinimapRecipe;

/// The output that says what the picture covers.
const BOUNDS: &str = "minimap.bounds";
/// The colour of terrain that is too steep for its own.
const ROCK: Vec3 = Vec3::new(0.24, 0.21, 0.18);
/// Metres by which models are raised, so that a road that lies flat on terrain covers it.
const LIFT: f64 = 0.01;
/// Towards the light, which is at the top left as on a printed map.
const LIGHT: Vec3 = Vec3::new(-0.5, std::f32::consts::FRAC_1_SQRT_2, -0.5);

pub(super) struct Minimap {
    /// The side of a pixel, in metres.
    pixel: f64,
    bounds: Bounds,
    grids: GridSet,
    terrain_color: Vec3,
}

/// A rectangle of pixels, row by row. The pixel (0, 0) has its corner at the world's origin.
struct Patch {
    first: I64Vec2,
    size: I64Vec2,
    /// Negative infinity where there is nothing.
    heights: Vec<f32>,
    /// In sRGB.
    colours: Vec<[u8; 3]>,
}

impl Patch {
    /// The first pixel, and the size, of the patch that covers `bounds`.
    fn extent(bounds: &Bounds, pixel: f64) -> (I64Vec2, I64Vec2) {
        let first = (bounds.min.xz() / pixel).floor().as_i64vec2();
        (first, ((bounds.max.xz() / pixel).ceil().as_i64vec2() - first).max(I64Vec2::ONE))
    }

    fn over(bounds: &Bounds, pixel: f64) -> Self {
        let (first, size) = Self::extent(bounds, pixel);
        let count = size.element_product() as usize;
        Self { first, size, heights: vec![f32::NEG_INFINITY; count], colours: vec![[0; 3]; count] }
    }

    fn position(&self, pixel: I64Vec2) -> Option<usize> {
        let at = pixel.saturating_sub(self.first);
        (at.min_element() >= 0 && at.cmplt(self.size).all()).then(|| (at.y * self.size.x + at.x) as usize)
    }

    fn draw(&mut self, pixel: I64Vec2, height: f32, colour: impl FnOnce() -> [u8; 3]) {
        if let Some(at) = self.position(pixel).filter(|&at| height > self.heights[at]) {
            (self.heights[at], self.colours[at]) = (height, colour());
        }
    }

    fn height(&self, pixel: I64Vec2) -> Option<f32> {
        self.position(pixel).map(|at| self.heights[at]).filter(|height| height.is_finite())
    }
}

fn pixels((first, size): (I64Vec2, I64Vec2)) -> impl Iterator<Item = I64Vec2> {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |column| first + I64Vec2::new(column, row)))
}

fn to_srgb(linear: Vec3) -> [u8; 3] {
    (linear.powf(1.0 / GAMMA) * 255.0).round().as_u8vec3().to_array()
}

impl Minimap {
    /// Warns, and returns `None`, if there is nothing to draw.
    pub(super) fn new(
        recipe: &MinimapRecipe,
        world: &Imported,
        cells: &[Cell],
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let drawn = cells.iter().filter(|cell| is_drawn(cell, recipe.grids, world));
        let bounds: Bounds = drawn.map(|cell| cell.bounds).collect();
        if bounds.is_empty() {
            diagnostics.warning(recipe.at, "the minimap has nothing to show, so the pack has none");
            return None;
        }
        // Doubling keeps the pixels, and so the cache, through most changes to the world's size.
        let mut pixel = recipe.pixel_size;
        while Patch::extent(&bounds, pixel).1.max_element() > recipe.max_size.into() {
            pixel *= 2.0;
        }
        Some(Self { pixel, bounds, grids: recipe.grids, terrain_color: recipe.terrain_color })
    }

    fn draw_terrain(&self, tile: Heightfield<'_>, patch: &mut Patch) {
        let step = tile.lattice().step.xz() / 2.0;
        for pixel in pixels(Patch::extent(&tile.bounds(), self.pixel)) {
            let centre = (pixel.as_dvec2() + 0.5) * self.pixel;
            let Some(height) = tile.height_at(centre) else { continue };
            let slope = |along: DVec2| {
                let beside = tile.height_at(centre + along).or_else(|| tile.height_at(centre - along));
                (beside.unwrap_or(height) - height) / along.length()
            };
            let slope = DVec2::new(slope(step * DVec2::X), slope(step * DVec2::Y)).length() as f32;
            let bareness = ((slope - 0.5) * 2.0).clamp(0.0, 1.0);
            patch.draw(pixel, height as f32, || to_srgb(self.terrain_color.lerp(ROCK, bareness)));
        }
    }

    /// Level ground keeps its colour.
    fn shade(&self, map: &Patch, pixel: I64Vec2) -> Option<Rgba<u8>> {
        let height = map.height(pixel)?;
        let slope = |along: I64Vec2| {
            let [before, after] = [-along, along].map(|step| map.height(pixel + step).unwrap_or(height));
            ((after - before) / (2.0 * self.pixel as f32)).clamp(-2.0, 2.0)
        };
        let normal = Vec3::new(-slope(I64Vec2::X), 1.0, -slope(I64Vec2::Y)).normalize();
        let light = 0.35 + 0.65 * normal.dot(LIGHT).max(0.0) / LIGHT.y;
        let colour = Vec3::from(map.colours[map.position(pixel)?].map(f32::from)) / 255.0;
        let [red, green, blue] = to_srgb(colour.powf(GAMMA) * light);
        Some(Rgba([red, green, blue, u8::MAX]))
    }
}

impl Builder for Minimap {
    fn name(&self) -> &str {
        "minimap"
    }

    fn version(&self) -> u32 {
        1
    }

    fn settings(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.pixel), bytemuck::bytes_of(&self.terrain_color)].concat()
    }

    fn wants(&self, view: CellView<'_>) -> bool {
        is_drawn(view.cell, self.grids, &view.scene.world)
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        let mut patch = Patch::over(&cell.bounds(), self.pixel);
        cell.actors().filter_map(|actor| actor.terrain()).for_each(|it| self.draw_terrain(it, &mut patch));
        let models = cell.scene.copies(cell.actors().map(|view| view.actor), self.pixel / 2.0);
        cell.scene.sample(&models, self.pixel / 2.0, |at, colour, _| {
            patch.draw((at.xz() / self.pixel).floor().as_i64vec2(), (at.y + LIFT) as f32, || to_srgb(colour));
        })?;
        let mut record = Writer::default();
        record.list(&patch.heights).list(&patch.colours);
        Ok(record.0)
    }

    fn attaches(&self) -> bool {
        false
    }

    fn outputs(&self) -> Vec<Output> {
        vec![Output::new("minimap").link(Output::new(BOUNDS))]
    }

    fn finish(
        &self,
        output: &str,
        results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
    ) -> Result<Vec<u8>, BuildError> {
        if output == BOUNDS {
            let (first, size) = Patch::extent(&self.bounds, self.pixel);
            let corner = |at: I64Vec2, y| DVec3::new(at.x as f64 * self.pixel, y, at.y as f64 * self.pixel);
            let covered = Bounds {
                min: corner(first, self.bounds.min.y),
                max: corner(first + size, self.bounds.max.y),
            };
            return Ok(bytemuck::bytes_of(&covered).into());
        }
        let mut map = Patch::over(&self.bounds, self.pixel);
        for (cell, bytes) in results {
            let mut record = Reader(&bytes);
            let drawn = record.list::<f32>().into_iter().zip(record.list::<[u8; 3]>());
            for (pixel, (height, colour)) in pixels(Patch::extent(&cell.bounds(), self.pixel)).zip(drawn) {
                map.draw(pixel, height, || colour);
            }
        }
        let image = RgbaImage::from_fn(map.size.x as u32, map.size.y as u32, |column, row| {
            self.shade(&map, map.first + I64Vec2::new(column.into(), row.into())).unwrap_or(Rgba([0; 4]))
        });
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    }
}

/// Whether a cell has something to show, and shows it when a game starts.
fn is_drawn(cell: &Cell, grids: GridSet, world: &Imported) -> bool {
    let mut actors = cell.actors.iter().map(|actor| &world.actors[actor.index()]);
    world.settings.starts_activated(&cell.layers)
        && cell.place.is_some_and(|place| grids.contains(place.grid))
        && actors.any(|actor| actor.model.is_some() || actor.terrain.is_some())
}
