//! Distant proxies: cells of generated actors that are drawn in place of others.
//!
//! A proxy of any layer is made from the actors below it, and never from other proxies. So errors do not
//! add up, any style can sit above any other, and all proxies are built side by side. What they have in
//! common, a simplified mesh or tile, is worked out once.

mod group;
mod models;
mod plan;
mod terrain;

use std::sync::OnceLock;

use cellstream::pack::{AssetId, Bounds, CellId, CellInfo, CellPlace, GroupId, LayerId};
use glam::DVec3;
pub(crate) use group::Generated;
use group::Group;
pub(super) use plan::plan;

use super::Works;
use super::scene::Scene;
use crate::BuildError;
use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::source::{Actor, ActorIndex, ProxyLayer, ProxyStyle};
use crate::store::{Inputs, Key, Made};

/// Starts the name of every actor and object of a proxy.
pub(super) const PROXY_PREFIX: &str = "proxy:";

/// All of a proxy but its geometry.
#[derive(Debug)]
pub(crate) struct Proxy {
    /// Unique, although several proxies may share a place.
    pub name: String,
    /// One cell of actors, or proxies. Those are numbered on from the cells of actors.
    pub stands_for: Vec<CellId>,
    /// A position among the recipe's proxy layers.
    pub(super) layer: usize,
    place: CellPlace,
    layers: Vec<LayerId>,
    bounds: Bounds,
    /// All that it draws, however far below.
    members: Vec<ActorIndex>,
    shared: OnceLock<Vec<AssetId>>,
}

impl Proxy {
    pub(crate) fn info(&self, group: GroupId) -> CellInfo<'_> {
        CellInfo {
            place: Some(self.place),
            layers: &self.layers,
            bounds: self.bounds,
            group,
            client_only: true,
        }
    }

    pub(super) fn shared(&self, scene: &Scene) -> &[AssetId] {
        let layer = self.recipe(scene);
        self.shared.get_or_init(|| models::shared(self.actors(&scene.world), layer, scene))
    }

    pub(super) fn key(&self, scene: &Scene) -> Key {
        let ProxyLayer { style, error, min_size, voxel_size, terrain_color, .. } = *self.recipe(scene);
        let mut inputs = Inputs::of("proxy", 5);
        inputs.text(&self.name).value(self.origin(scene)).value(style as u8);
        inputs.value([error, min_size, voxel_size]).value(terrain_color);
        self.actors(&scene.world).for_each(|actor| scene.add_geometry(actor, &mut inputs));
        inputs.key()
    }

    /// Its objects, for [`Generated::read_all`], and a tally of its triangles as placed.
    pub(super) fn build(&self, scene: &Scene) -> Result<Made, BuildError> {
        let (world, layer, origin) = (&scene.world, self.recipe(scene), self.origin(scene));
        let mut group = Group::new(&self.name, origin);
        let tiles = Vec::from_iter(self.actors(world).filter_map(|actor| actor.terrain.as_deref()));
        group.add_own(
            "terrain",
            terrain::mesh(&tiles, origin, layer.error, &world.store)?,
            layer.terrain_color,
        )?;
        models::add(&scene.copies(self.actors(world), layer.min_size), layer, scene, &mut group)?;
        Ok(group.finish(&world.settings))
    }

    fn actors<'a>(&self, world: &'a Imported) -> impl Iterator<Item = &'a Actor> {
        self.members.iter().map(|index| &world.actors[index.index()])
    }

    fn recipe<'a>(&self, scene: &'a Scene) -> &'a ProxyLayer {
        &scene.world.recipe.proxy_layers[self.layer]
    }

    fn origin(&self, scene: &Scene) -> DVec3 {
        let side = self.place.side(&scene.world.settings);
        self.place.centre(&scene.world.settings).with_y((self.bounds.centre().y / side).round() * side)
    }
}

/// It judges the proxies that have been built.
pub(super) fn warn_of_heavy_layers(works: &Works, diagnostics: &Diagnostics) {
    let world = works.world();
    let layers = world.recipe.proxy_layers.iter().enumerate();
    for (at, layer) in layers.filter(|(_, layer)| layer.style == ProxyStyle::Simplified) {
        let (mut kept, mut all) = (0.0, 0.0);
        for (nth, proxy) in works.proxies.iter().enumerate().filter(|(_, proxy)| proxy.layer == at) {
            if let Some(head) = works.head(works.proxy_task(nth)) {
                kept += head.tally as f64;
                all += proxy.actors(world).map(|actor| triangles_of(actor, &works.scene)).sum::<f64>();
            }
        }
        if kept > all * layer.max_share {
            let (name, percent) =
                (quoted(&world.settings.grids[layer.grid.index()].name), kept / all * 100.0);
            let message =
                format!("{name} keeps {percent:.1}% of the triangles to stay within {} m", layer.error);
            diagnostics
                .warning(layer.at, message)
                .help("raise `error` or `min_size` to keep fewer, or `max_share` to accept this");
        }
    }
}

fn triangles_of(actor: &Actor, scene: &Scene) -> f64 {
    let each = actor.model.map_or(0, |model| scene.world.models[model.index()].triangles);
    let squares = actor.terrain.as_ref().map_or(0.0, |it| (it.lattice.size - 1).as_dvec2().element_product());
    each as f64 * actor.instances.len().max(1) as f64 + 2.0 * squares
}
