//! Reads `[minimap]`.

use cellstream::pack::GridSet;
use glam::Vec3;

use super::read_terrain_color;
use crate::diagnostic::Location;
use crate::source::grids::Grids;
use crate::source::limits::{MAX_METRES, MIN_CELL_SIZE};
use crate::source::table::Table;

/// Pixels along a side. Drawing takes 12 bytes for each pixel.
const SIZES: std::ops::RangeInclusive<u32> = 16..=8192;

#[derive(Debug)]
pub(crate) struct MinimapRecipe {
    pub at: Location,
    /// The least side of a pixel, in metres.
    pub pixel_size: f64,
    /// The most pixels along a side.
    pub max_size: u32,
    pub grids: GridSet,
    pub terrain_color: Vec3,
}

impl MinimapRecipe {
    pub(super) fn read(table: &mut Table<'_>, grids: &Grids<'_>) -> Self {
        let pixel_size = table.optional("pixel_size").and_then(|it| it.number_in(MIN_CELL_SIZE..=MAX_METRES));
        let max_size = table.optional("max_size").and_then(|item| {
            item.integer::<i64>()?;
            item.number_in(f64::from(*SIZES.start())..=f64::from(*SIZES.end()))
        });
        let chosen = table.optional("grids").map(|list| list.list(|item| grids.names.read(item)));
        Self {
            at: table.location(),
            pixel_size: pixel_size.unwrap_or(0.25),
            max_size: max_size.map_or(2048, |size| size as u32),
            grids: chosen.map_or(GridSet::ALL, GridSet::from_iter),
            terrain_color: read_terrain_color(table),
        }
    }
}
