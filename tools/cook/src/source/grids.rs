//! Reads `[[grid]]`, and the keys that proxy layers have in common with grids.

use cellstream::pack::{Grid, GridId, Settings};

use super::base::Base;
use super::limits::{MAX_METRES, MIN_CELL_SIZE};
use super::names::{Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, quoted};

#[derive(Debug)]
pub(super) struct Grids<'d> {
    /// Those of actors, then that of the navmesh, then the proxy layers.
    pub list: Vec<Grid>,
    pub names: Names<'d, GridId>,
    pub proxy_names: Names<'d, GridId>,
    /// By grid of actors: the proxy layer of those that choose none.
    pub default_proxies: Vec<Option<Name>>,
}

impl<'d> Grids<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        Self {
            list: Settings::default().grids,
            names: Names::new("grid", diagnostics),
            proxy_names: Names::new("proxy layer", diagnostics),
            default_proxies: vec![None],
        }
    }

    /// Those of an add-on's base come first.
    pub(super) fn declare(&mut self, top: &mut Table<'_>, base: Option<&Base>) {
        let mut grids = Vec::from_iter(base.into_iter().flat_map(|base| {
            let Settings { grids, nav_grid, .. } = base.settings();
            let of_actors =
                grids.iter().take(nav_grid.map_or(usize::MAX, GridId::index)).filter(|grid| !grid.is_proxy());
            of_actors.map(|grid| (base.name(&grid.name), (grid.clone(), None)))
        }));
        let read = |table: &mut Table<'_>| match base.and_then(|base| grid_in(base, table)) {
            Some(name) => {
                amend(name, table, &mut grids);
                None
            }
            None => read_grid(table),
        };
        let own = top.optional("grid").map(|item| item.tables(read)).unwrap_or_default();
        grids.extend(own);
        let grids = self.names.declare_all(grids, Settings::MAX_GRIDS, GridId);
        if grids.is_empty() {
            self.names.declare(&self.list[0].name, top.location(), GridId(0));
        } else {
            (self.list, self.default_proxies) = grids.into_iter().map(|(_, grid)| grid).unzip();
        }
    }
}

/// A grid with its default proxy layer.
type Written = (Name, (Grid, Option<Name>));

/// The name in `table`, if it is that of a grid or a proxy layer of the base.
fn grid_in<'a>(base: &Base, table: &mut Table<'a>) -> Option<Item<'a>> {
    table
        .optional("name")
        .filter(|name| name.name().is_some_and(|name| base.settings().find_grid(name).is_some()))
}

/// Gives one of the `inherited` grids a proxy layer for the add-on's actors. Nothing else of it can change.
fn amend(name: Item<'_>, table: &mut Table<'_>, inherited: &mut [Written]) {
    table.ignore_other_keys();
    let text = name.name().unwrap_or_default();
    match inherited.iter_mut().find(|(known, _)| known.text == text) {
        Some((_, (_, proxy))) => {
            *proxy = table.optional("proxy").and_then(Name::read);
            if let Some(key) = table.keys().find(|&key| key != "name" && key != "proxy") {
                name.error(format!(
                    "the grid {} is the base pack's, so {} cannot be set",
                    quoted(text),
                    quoted(key)
                ))
                .help("keep only `name` and `proxy`, or give the grid a name of its own");
            }
        }
        None => {
            name.error(format!("{} is a proxy layer of the base pack", quoted(text)))
                .help("rename this grid");
        }
    }
}

fn read_grid(table: &mut Table<'_>) -> Option<Written> {
    let common = read_common(table);
    let client_only = table.optional("client_only").and_then(Item::boolean).unwrap_or(false);
    let proxy = table.optional("proxy").and_then(Name::read);
    let space = table.optional("space").and_then(Item::name).map_or(Grid::default().space, String::from);
    common.map(|(name, grid)| (name, (grid.client_only(client_only).space(space), proxy)))
}

/// Reads the keys of both a grid and a proxy layer.
pub(super) fn read_common(table: &mut Table<'_>) -> Option<(Name, Grid)> {
    let name = table.required("name").and_then(Name::read);
    let length = |item: Item<'_>| item.number_in(MIN_CELL_SIZE..=MAX_METRES);
    let cell_size = table.required("cell_size").and_then(length);
    let loading_range = table.required("loading_range").and_then(length);
    let unload_margin = table.optional("unload_margin").and_then(|item| item.number_in(0.0..=MAX_METRES));
    let origin = table.optional("origin").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES));
    let is_3d = table.optional("kind").and_then(|item| item.choice(&[("2d", false), ("3d", true)]));
    let priority = table.optional("priority").and_then(Item::integer);
    let blocking = table.optional("blocking").and_then(Item::boolean);

    let (name, defaults) = (name?, Grid::default());
    let cell_size = cell_size.unwrap_or(defaults.cell_size);
    let loading_range = loading_range.unwrap_or(defaults.loading_range);
    let grid = defaults
        .name(name.text.clone())
        .cell_size(cell_size)
        .loading_range(loading_range)
        .unload_margin(unload_margin.unwrap_or(cell_size / 4.0))
        .origin(origin.unwrap_or_default())
        .is_3d(is_3d.unwrap_or_default())
        .priority(priority.unwrap_or_default())
        .blocking(blocking.unwrap_or_default());
    Some((name, grid))
}
