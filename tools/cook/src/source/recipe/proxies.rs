//! Reads `[[proxy_layer]]`, and gives each layer a grid that comes before its parent's.

use cellstream::pack::{Grid, GridId, GridSet, Settings};
use glam::Vec3;

use super::read_terrain_color;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::source::grids::{Grids, read_common};
use crate::source::limits::{MAX_METRES, MIN_CELL_SIZE};
use crate::source::names::{Name, Names};
use crate::source::order::{Node, dependencies_first};
use crate::source::table::{Item, Table};

/// What a layer makes of models.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProxyStyle {
    Instanced,
    Merged,
    Simplified,
    Approximated,
}

/// Lengths are in metres.
#[derive(Debug)]
pub(crate) struct ProxyLayer {
    pub grid: GridId,
    /// Always a later grid.
    pub parent: Option<GridId>,
    /// Where its name is written.
    pub at: Location,
    /// Where its `loading_range` is written, unless that is at fault.
    pub range_at: Option<Location>,
    pub style: ProxyStyle,
    /// The furthest that simplifying moves a surface.
    pub error: f64,
    /// A copy of a model whose box has a shorter diagonal is left out.
    pub min_size: f64,
    pub voxel_size: f64,
    /// The share of the triangles that a simplified layer keeps without a warning.
    pub max_share: f64,
    pub terrain_color: Vec3,
}

struct Written {
    grid: Grid,
    parent: Option<Name>,
    /// Its grid and its parent are yet to be set.
    layer: ProxyLayer,
}

pub(super) fn read(
    tables: Option<Item<'_>>,
    grids: &mut Grids<'_>,
    diagnostics: &Diagnostics,
) -> Vec<ProxyLayer> {
    let written = tables.map(|item| item.tables(read_layer)).unwrap_or_default();
    let (first, mut names) = (grids.list.len(), Names::new("proxy layer", diagnostics));
    let written = names.declare_all(written, Settings::MAX_GRIDS - first, |place| place as usize);

    let mut nodes = Vec::from_iter(written.iter().map(|(name, _)| Node { name: &name.text, needs: vec![] }));
    for (child, (_, Written { parent, .. })) in written.iter().enumerate() {
        if let Some(Name { text, at }) = parent
            && let Some(parent) = names.resolve(text, *at)
        {
            nodes[parent].needs.push((child, *at));
        }
    }
    let order = dependencies_first(&nodes, "proxy layer", "is its own ancestor", diagnostics);
    let mut written: Vec<_> = written.into_iter().enumerate().collect();
    written.sort_by_key(|(place, _)| order.iter().position(|ordered| ordered == place));

    for (id, (_, (name, _))) in (first as u32..).map(GridId).zip(&written) {
        grids.proxy_names.declare(&name.text, name.at, id);
        if let Some((_, other)) = grids.names.get(&name.text) {
            diagnostics
                .error(name.at, format!("the proxy layer {} has the name of a grid", quoted(&name.text)))
                .also(other, "the grid is declared here")
                .help("rename one of them");
        }
    }
    grids.proxy_names.lost.merge(names.lost);
    let add = |(_, (_, Written { grid, parent, layer })): (_, (_, Written))| {
        let id = GridId(grids.list.len() as u32);
        grids.list.push(grid.client_only(true).proxy_of(Some(GridSet::NONE)));
        // This drops the link that closes a cycle.
        let parent = parent.and_then(|name| Some(grids.proxy_names.get(&name.text)?.0)).filter(|&up| up > id);
        ProxyLayer { grid: id, parent, ..layer }
    };
    written.into_iter().map(add).collect()
}

fn read_layer(table: &mut Table<'_>) -> Option<(Name, Written)> {
    use ProxyStyle::*;
    const STYLES: &[(&str, ProxyStyle)] = &[
        ("instanced", Instanced),
        ("merged", Merged),
        ("simplified", Simplified),
        ("approximated", Approximated),
    ];
    let length = |item: Item<'_>| item.number_in(MIN_CELL_SIZE..=MAX_METRES);
    let common = read_common(table);
    let range_at = table.optional("loading_range").filter(|&item| length(item).is_some()).map(Item::location);
    let style = table.optional("style").map_or(Some(Simplified), |item| item.choice(STYLES));
    let parent = table.optional("parent").and_then(Name::read);
    let error = table.optional("error").and_then(length);
    let min_size = table.optional("min_size").and_then(|item| item.number_in(0.0..=MAX_METRES));
    let mut only_for = |key, (word, wanted): (&str, ProxyStyle)| {
        let item = table.optional(key)?;
        if style.is_some_and(|style| style != wanted) {
            item.error(format!("`{key}` has no effect in this style"))
                .help(format!("remove it, or write `style = \"{word}\"`"));
        }
        Some(item)
    };
    let max_share = only_for("max_share", STYLES[2]).and_then(|item| item.number_in(0.0..=1.0));
    let voxel_size = only_for("voxel_size", STYLES[3]).and_then(length);
    let terrain_color = read_terrain_color(table);

    let ((name, grid), style) = (common?, style.unwrap_or(Simplified));
    let error = error.unwrap_or((grid.loading_range / 1000.0).max(MIN_CELL_SIZE));
    let layer = ProxyLayer {
        grid: GridId(0),
        parent: None,
        at: name.at,
        range_at,
        style,
        error,
        min_size: min_size.unwrap_or(if matches!(style, Instanced | Merged) { 0.0 } else { error }),
        voxel_size: voxel_size.unwrap_or(2.0 * error),
        max_share: max_share.unwrap_or(0.1),
        terrain_color,
    };
    Some((name, Written { grid, parent, layer }))
}
