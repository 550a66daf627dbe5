//! Distant proxies: cells of generated actors that are drawn in place of others.
//!
//! A proxy of any layer is made from the actors below it, and never from other proxies. So errors do not
//! add up, any style can sit above any other, and all proxies are built side by side. What they have in
//! common, a simplified mesh or tile, is worked out once.

mod group;
mod models;
mod plan;
mod terrain;

use cellstream::pack::{AssetId, CellId};
pub(crate) use group::Generated;
use group::Group;
pub(crate) use plan::{Planned, plan};

use super::key::Inputs;
use super::run::count;
use super::scene::Scene;
use super::store::{Stored, out_of_scratch};
use super::{BuildCount, BuildError, Run, report_failures};
use crate::diagnostic::quoted;
use crate::partition::Cell;
use crate::source::{Actor, ProxyLayer, ProxyStyle};

/// Starts the name of every actor and object of a proxy.
pub(super) const PROXY_PREFIX: &str = "proxy:";

/// A proxy that is ready to package.
#[derive(Debug)]
pub(crate) struct ProxyCell {
    /// It lists no actors: they are in `group`.
    pub cell: Cell,
    /// Unique, although several proxies may share a place.
    pub name: String,
    pub stands_for: Vec<CellId>,
    /// Its objects, for [`Generated::read_all`].
    pub group: Stored,
    /// The objects outside its group that it links to.
    pub shared: Vec<AssetId>,
    triangles: u64,
}

/// The proxies in the order of `planned`, and what was done for each layer.
pub(super) fn build(
    planned: Vec<Planned>,
    scene: &Scene<'_>,
    run: Run<'_>,
) -> (Vec<ProxyCell>, Vec<BuildCount>) {
    let results = run.jobs.map(&planned, |proxy| {
        let result = obtain(proxy, scene);
        run.progress.advance(1);
        result.map_err(|cause| format!("cannot build {}: {cause}", quoted(&proxy.name)))
    });
    let Some(results) = report_failures(results, (run.diagnostics, run.whole)) else {
        return Default::default();
    };
    let mut counts = Vec::new();
    for (at, layer) in scene.world.recipe.proxy_layers.iter().enumerate() {
        let own = || planned.iter().zip(&results).filter(|(proxy, _)| proxy.layer == at);
        let name = &scene.world.settings.grids[layer.grid.index()].name;
        counts.push(count(format!("{PROXY_PREFIX}{name}"), own().map(|(_, built)| built.group)));

        let kept: f64 = own().map(|(_, built)| built.triangles as f64).sum();
        let actors = own().flat_map(|(proxy, _)| proxy.actors(scene.world));
        let share = kept / actors.map(|actor| triangles_of(actor, scene)).sum::<f64>();
        if layer.style == ProxyStyle::Simplified && share > layer.max_share {
            let (name, percent, error) = (quoted(name), share * 100.0, layer.error);
            run.diagnostics
                .warning(
                    layer.at,
                    format!("{name} keeps {percent:.1}% of the triangles to stay within {error} m"),
                )
                .help("raise `error` or `min_size` to keep fewer, or `max_share` to accept this");
        }
    }
    (results, counts)
}

fn obtain(proxy: &Planned, scene: &Scene<'_>) -> Result<ProxyCell, BuildError> {
    let world = scene.world;
    let layer = &world.recipe.proxy_layers[proxy.layer];
    let side = proxy.place.side(&world.settings);
    let origin = proxy.place.centre(&world.settings).with_y((proxy.bounds.centre().y / side).round() * side);

    let ProxyLayer { style, error, min_size, voxel_size, terrain_color, .. } = *layer;
    let mut inputs = Inputs::of("proxy", 1);
    inputs.text(&proxy.name).value(origin).value(style as u8);
    inputs.value([error, min_size, voxel_size]).value(terrain_color);
    proxy.actors(world).for_each(|actor| scene.add_geometry(actor, &mut inputs));
    let stored = scene.store.obtain(&inputs.key(), || {
        let mut group = Group::new(&proxy.name, origin);
        let tiles = Vec::from_iter(proxy.actors(world).filter_map(|actor| actor.terrain.as_deref()));
        group.add_own("terrain", terrain::mesh(&tiles, origin, error, scene.store)?, terrain_color)?;
        models::add(&scene.copies(proxy.actors(world), min_size), layer, scene, &mut group)?;
        Ok(group.finish(&world.settings))
    })?;

    let (triangles, shared) = Group::outline(&scene.store.read(stored).map_err(out_of_scratch)?);
    let (place, layers, bounds) = (Some(proxy.place), proxy.layers.clone(), proxy.bounds);
    Ok(ProxyCell {
        cell: Cell { place, layers, client_only: true, bounds, actors: Vec::new() },
        name: proxy.name.clone(),
        stands_for: proxy.stands_for.clone(),
        group: stored,
        shared,
        triangles,
    })
}

fn triangles_of(actor: &Actor, scene: &Scene<'_>) -> f64 {
    let each = actor.model.map_or(0, |model| scene.world.models[model.index()].triangles);
    let squares = actor.terrain.as_ref().map_or(0.0, |it| (it.lattice.size - 1).as_dvec2().element_product());
    each as f64 * actor.instances.len().max(1) as f64 + 2.0 * squares
}
