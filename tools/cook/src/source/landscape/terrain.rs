//! Reads `[[terrain]]`, and cuts its heightmap into tiles that are each no larger than a cell.

use cellstream::pack::Lattice;
use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3Swizzles};

use super::raster::Raster;
use super::{Heading, Site};
use crate::diagnostic::quoted;
use crate::source::descriptor::{Actor, Tile};
use crate::source::files::read_path;
use crate::source::limits::{MAX_METRES, MAX_TILE_SQUARES, MIN_CELL_SIZE};
use crate::source::names::Name;
use crate::source::table::{Item, Table};

#[derive(Debug)]
pub(super) struct Terrain {
    pub heightmap: Name,
    size: Option<UVec2>,
    position: DVec3,
    spacing: DVec2,
    /// The heights of the samples 0 and 65,535, above `position`.
    height_range: [f64; 2],
}

impl Terrain {
    pub(super) fn read(table: &mut Table<'_>) -> Option<Self> {
        let metres = -MAX_METRES..=MAX_METRES;
        let heightmap = table.required("heightmap").and_then(read_path);
        let size = table.optional("size").map(|item| item.pair("`[columns, rows]`", Item::integer));
        let position = table.optional("position").map(|item| item.vector_in(metres.clone()));
        let spacing = table.optional("spacing").map(|item| {
            let length = |item: Item<'_>| item.number_in(MIN_CELL_SIZE..=MAX_METRES);
            if item.is_list() { item.pair("`[x, z]`", length) } else { length(item).map(|both| [both; 2]) }
        });
        let height_range = table.required("height_range").and_then(|item| item.interval_in(metres));
        Some(Self {
            heightmap: heightmap?,
            size: size.map_or(Some(None), |size| size.map(|size| Some(size.into())))?,
            position: position.unwrap_or(Some(DVec3::ZERO))?,
            spacing: spacing.unwrap_or(Some([1.0; 2]))?.into(),
            height_range: height_range?,
        })
    }

    /// Adds the tiles to the site, and returns the terrain whole.
    pub(super) fn build(&self, heading: &Heading, site: &mut Site<'_, '_>) -> Option<Tile> {
        let Raster { size, samples, is_coarse } = Raster::load(&self.heightmap, self.size, site)?;
        if is_coarse {
            let (name, step) =
                (quoted(&self.heightmap.text), (self.height_range[1] - self.height_range[0]) / 255.0);
            site.diagnostics
                .warning(
                    self.heightmap.at,
                    format!("{name} has 8 bits a sample, so the ground has steps of {step:.2} m"),
                )
                .help("export it as 16-bit greyscale");
        }
        let Some(lattice) = self.lattice(size) else {
            let message = format!("{} reaches past the limit of {MAX_METRES:e} m", quoted(&heading.id.text));
            site.diagnostics.error(heading.id.at, message).help("check its `position` and `spacing`");
            return None;
        };

        let cell_size = site.grids[heading.grid().index()].cell_size;
        let squares =
            (cell_size / lattice.step.xz()).as_uvec2().clamp(UVec2::ONE, UVec2::splat(MAX_TILE_SQUARES));
        let count = (size - 2) / squares + 1;
        site.reserve(heading, count.as_u64vec2().element_product())?;
        let whole = Tile { lattice, samples };
        let places = (0..count.y).flat_map(|row| (0..count.x).map(move |column| UVec2::new(column, row)));
        let tiles = site.jobs.map(&Vec::from_iter(places), |&place| {
            let tile = cut(&whole, place * squares, squares);
            let transform = DAffine3::from_translation(tile.lattice.origin);
            let actor = heading.actor(format_args!("{},{}", place.x, place.y));
            Actor { transform, terrain: Some(Box::new(tile)), ..actor }
        });
        site.landscape.actors.extend(tiles);
        Some(whole)
    }

    /// `None` if it reaches too far.
    ///
    /// The origin and the spacing are rounded to the precision that `f64` has at the terrain's far end. Every
    /// sample's x and z are then exact sums, which two tiles work out alike for their common edge.
    fn lattice(&self, size: UVec2) -> Option<Lattice> {
        let (near, [low, high]) = (self.position.xz(), self.height_range);
        let reach = near.abs().max((near + self.spacing * (size - 1).as_dvec2()).abs()).max_element();
        let grain = Some(reach).filter(|&reach| reach <= MAX_METRES)?;
        let grain = (grain as u64 + 2).next_power_of_two() as f64 * f64::EPSILON;
        let (near, spacing) = ((near / grain).round() * grain, (self.spacing / grain).floor() * grain);
        Some(Lattice {
            origin: DVec3::new(near.x, self.position.y + low, near.y),
            step: DVec3::new(spacing.x, (high - low) / f64::from(u16::MAX), spacing.y),
            size,
        })
    }
}

/// The part of `whole` that starts at the sample `first` and has up to `squares` squares.
fn cut(whole: &Tile, first: UVec2, squares: UVec2) -> Tile {
    let Lattice { origin, step, size: all } = whole.lattice;
    let size = (squares + 1).min(all - first);
    let mut samples = Vec::with_capacity(size.element_product() as usize);
    for row in whole.samples.chunks(all.x as usize).skip(first.y as usize).take(size.y as usize) {
        samples.extend_from_slice(&row[first.x as usize..][..size.x as usize]);
    }
    let origin = origin + DVec3::new(first.x.into(), 0.0, first.y.into()) * step;
    Tile { lattice: Lattice { origin, step, size }, samples }
}
