//! Splits the copies of a scatter into one batch for each cell of its grid.

use foldhash::HashMap;
use glam::{DAffine3, I64Vec3};

use super::{Heading, Site};
use crate::source::Solid;
use crate::source::descriptor::{Actor, ModelIndex};
use crate::source::limits::MAX_ACTORS;

/// Adds the batches to the site. Each is named for its cell, and keeps its copies in order.
pub(super) fn split(
    runs: Vec<Vec<DAffine3>>,
    (model, collider): (ModelIndex, Option<Solid>),
    heading: &Heading,
    site: &mut Site<'_, '_>,
) -> Option<()> {
    let grid = &site.grids[heading.grid().index()];
    let mut cells = HashMap::<_, Vec<_>>::default();
    for copy in runs.into_iter().flatten() {
        let cell = (grid.flatten(copy.translation - grid.origin) / grid.cell_size).floor().as_i64vec3();
        cells.entry(cell).or_default().push(copy);
        if cells.len() as u64 > MAX_ACTORS {
            break;
        }
    }
    site.reserve(heading, cells.len() as u64)?;

    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable_by_key(|&(cell, _)| (cell.y, cell.z, cell.x));
    site.landscape.actors.extend(cells.into_iter().map(|(cell @ I64Vec3 { x, y, z }, mut instances)| {
        let corner = grid.origin + cell.as_dvec3() * grid.cell_size;
        instances.iter_mut().for_each(|copy| copy.translation -= corner);
        instances.shrink_to_fit();
        let name = if grid.is_3d { format!("{x},{y},{z}") } else { format!("{x},{z}") };
        let transform = DAffine3::from_translation(corner);
        Actor { transform, model: Some(model), collider, instances, ..heading.actor(name) }
    }));
    Some(())
}
