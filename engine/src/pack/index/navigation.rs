//! [`NavSettings`] as the index stores them.

use bytemuck::{Pod, Zeroable};

use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};
use crate::pack::{AgentSize, Area, GridId, GridSet, NavSettings, Settings};

const NO_GRID: u64 = u64::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Of a cell and of a tile, the height of a cell, and the least island.
    lengths: [f64; 4],
    grid: u64,
    solid_grids: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SizeRecord {
    name: Span,
    /// Its height, radius, climb and slope.
    limits: [f64; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct AreaRecord {
    name: Span,
    cost: f64,
}

/// No settings are no bytes.
pub(super) fn encode(world: &Settings) -> Vec<u8> {
    let Some(settings) = &world.nav else { return Vec::new() };
    let (mut text, mut writer) = (Vec::new(), SectionWriter::new(4));
    let sizes = Vec::from_iter(settings.sizes.iter().map(|it| SizeRecord {
        name: Span::append(&mut text, it.name.bytes()),
        limits: [it.height, it.radius, it.climb, it.max_slope],
    }));
    let area = |it: &Area| AreaRecord { name: Span::append(&mut text, it.name.bytes()), cost: it.cost };
    let areas = Vec::from_iter(settings.areas.iter().map(area));
    let lengths = [settings.cell_size, settings.tile_size, settings.cell_height, settings.min_island];
    let grid = world.nav_grid.map_or(NO_GRID, |grid| grid.0.into());
    writer.push(&[Header { lengths, grid, solid_grids: world.solid_grids.0 }]);
    writer.push(&sizes).push(&areas).push(&text);
    writer.finish()
}

pub(super) fn decode(bytes: &[u8]) -> Result<(Option<NavSettings>, Option<GridId>, GridSet), Malformed> {
    if bytes.is_empty() {
        return Ok((None, None, GridSet::ALL));
    }
    let sections = Sections::open(bytes)?;
    let Header { lengths: [cell_size, tile_size, cell_height, min_island], grid, solid_grids } =
        *sections.record(0)?;
    let (sizes, areas, text) =
        (sections.array::<SizeRecord>(1)?, sections.array::<AreaRecord>(2)?, sections.array(3)?);
    require(
        Span::are_consecutive(sizes.iter().map(|it| it.name).chain(areas.iter().map(|it| it.name))),
        "names overlap",
    )?;
    let size = |&SizeRecord { name, limits: [height, radius, climb, max_slope] }| {
        Ok(AgentSize { name: name.text(text)?.into(), height, radius, climb, max_slope })
    };
    let area = |&AreaRecord { name, cost }| Ok(Area { name: name.text(text)?.into(), cost });
    let (sizes, areas) = (
        sizes.iter().map(size).collect::<Result<_, _>>()?,
        areas.iter().map(area).collect::<Result<_, _>>()?,
    );
    let settings = NavSettings { cell_size, cell_height, tile_size, min_island, sizes, areas };
    Ok((Some(settings), (grid != NO_GRID).then_some(GridId(grid as u32)), GridSet(solid_grids)))
}
