//! Reads what `world.toml` asks of the stages after partitioning.

use cellstream::pack::{Grid, GridId, GridSet, Settings};

use super::grids::{Grids, read_common};
use super::table::Table;

/// What transformers and builders are to do.
#[derive(Debug, Default)]
pub(crate) struct Recipe {
    /// By grid of actors: the proxy layer of those that choose none.
    pub default_proxies: Vec<Option<GridId>>,
}

impl Recipe {
    /// Also adds the proxy layers to `grids`.
    pub(super) fn read(top: &mut Table<'_>, grids: &mut Grids<'_>) -> Self {
        let layers = top.optional("proxy_layer").map(|item| item.tables(read_common)).unwrap_or_default();
        let first = grids.list.len();
        let id = |place| GridId(first as u32 + place);
        for (_, grid) in grids.proxy_names.declare_all(layers, Settings::MAX_GRIDS - first, id) {
            grids.list.push(Grid { client_only: true, proxy_of: Some(GridSet::ALL), ..grid });
        }
        let defaults = grids.default_proxies.iter().map(Option::as_ref);
        let resolved =
            defaults.map(|name| name.and_then(|name| grids.proxy_names.resolve(&name.text, name.at)));
        Self { default_proxies: resolved.collect() }
    }
}
