//! Reads what a source asks for: in a `[[preset]]`, or in a script.

use cellstream::pack::{Coverage, GridId, GridSet, Shape, State};

use super::limits::{MAX_METRES, MAX_SCALE};
use super::table::{Item, Table};

/// The words for each [`State`].
pub const STATES: &[(&str, State)] =
    &[("unloaded", State::Unloaded), ("loaded", State::Loaded), ("activated", State::Activated)];

/// Reads the keys of a preset, and takes those that are absent from `defaults`.
/// `grid` and `proxy_layer` read a name of that kind.
pub fn read_coverage<'a>(
    table: &mut Table<'a>,
    defaults: Coverage,
    grid: impl Fn(Item<'a>) -> Option<GridId>,
    proxy_layer: impl Fn(Item<'a>) -> Option<GridId>,
) -> Coverage {
    let [included, excluded] = ["grids", "exclude_grids"]
        .map(|key| table.optional(key).map(|it| GridSet::from_iter(it.list(&grid))));
    let proxies = table.optional("proxies").map(|list| GridSet::from_iter(list.list(proxy_layer)));
    let (range, range_scale) = read_range(table);
    Coverage::default()
        .state(table.optional("state").and_then(|item| item.choice(STATES)).unwrap_or(defaults.state))
        .priority(table.optional("priority").and_then(Item::integer).unwrap_or(defaults.priority))
        .grids(included.unwrap_or(defaults.grids) & !excluded.unwrap_or_default())
        .proxies(proxies.or(defaults.proxies))
        .range(range.or(defaults.range))
        .range_scale(range_scale.unwrap_or(defaults.range_scale))
        .blocking(table.optional("blocking").and_then(Item::boolean).unwrap_or(defaults.blocking))
        .shapes(table.optional("shapes").map_or(defaults.shapes, read_shapes))
}

/// Reads the full angle of a sector.
pub fn read_sector(item: Item<'_>) -> Option<Shape> {
    let angle = item.number_in(0.0..=360.0)?;
    if angle == 0.0 {
        item.error("`sector` takes a number above 0, not `0`");
        return None;
    }
    Some(Shape::sector(angle))
}

fn read_shapes(list: Item<'_>) -> Vec<Shape> {
    let (mut shapes, limit) = (list.tables(read_shape), Coverage::MAX_SHAPES);
    if shapes.len() > limit {
        list.error(format!("{} shapes are over the limit of {limit}", shapes.len()))
            .help("use fewer, or a second source");
        shapes.truncate(limit);
    }
    shapes
}

fn read_shape(table: &mut Table<'_>) -> Option<Shape> {
    let shape = table.optional("sector").map_or(Some(Shape::SPHERE), read_sector);
    let offset = table.optional("offset").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES));
    let yaw = table.optional("yaw").and_then(Item::number);
    let (range, range_scale) = read_range(table);
    let shape = shape?.offset(offset.unwrap_or_default()).yaw(yaw.unwrap_or_default());
    Some(range.map_or(shape, |range| shape.range(range)).range_scale(range_scale.unwrap_or(1.0)))
}

fn read_range(table: &mut Table<'_>) -> (Option<f64>, Option<f64>) {
    let range = table.optional("range").and_then(|item| item.number_in(0.0..=MAX_METRES));
    (range, table.optional("range_scale").and_then(|item| item.number_in(0.0..=MAX_SCALE)))
}
