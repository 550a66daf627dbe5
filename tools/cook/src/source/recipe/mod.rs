//! Reads what `world.toml` asks of the stages after partitioning.

mod detail;
mod minimap;
mod proxies;
mod transformers;

use cellstream::pack::GridId;
pub(crate) use detail::{Compression, DetailRecipe};
use glam::{DVec3, Vec3};
pub(crate) use minimap::MinimapRecipe;
pub(crate) use proxies::{ProxyLayer, ProxyStyle};
pub(crate) use transformers::{Batching, Step};

use super::grids::Grids;
use super::table::Table;
use crate::diagnostic::Diagnostics;

/// What transformers and builders are to do.
#[derive(Debug, Default)]
pub(crate) struct Recipe {
    /// By grid of actors: the proxy layer of those that choose none.
    pub default_proxies: Vec<Option<GridId>>,
    /// In the order of their grids, so each comes before its parent.
    pub proxy_layers: Vec<ProxyLayer>,
    pub transformers: Vec<Step>,
    pub minimap: Option<MinimapRecipe>,
    pub detail: DetailRecipe,
}

impl Recipe {
    /// Also adds the proxy layers to `grids`.
    pub(super) fn read(top: &mut Table<'_>, grids: &mut Grids<'_>, diagnostics: &Diagnostics) -> Self {
        let proxy_layers = proxies::read(top.optional("proxy_layer"), grids, diagnostics);
        let defaults = grids.default_proxies.iter().map(Option::as_ref);
        let resolved =
            defaults.map(|name| name.and_then(|name| grids.proxy_names.resolve(&name.text, name.at)));
        Self {
            default_proxies: resolved.collect(),
            proxy_layers,
            detail: top.optional("detail").and_then(|it| it.table(DetailRecipe::read)).unwrap_or_default(),
            transformers: top.optional("transformer").map_or_else(Vec::new, |it| it.tables(Step::read)),
            minimap: top.optional("minimap").and_then(|it| it.table(|it| MinimapRecipe::read(it, grids))),
        }
    }
}

/// Terrain has no material, so whatever draws it is given a linear colour.
fn read_terrain_color(table: &mut Table<'_>) -> Vec3 {
    const GRASS: DVec3 = DVec3::new(0.17, 0.27, 0.08);
    table.optional("terrain_color").and_then(|item| item.vector_in(0.0..=1.0)).unwrap_or(GRASS).as_vec3()
}
