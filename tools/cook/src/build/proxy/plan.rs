//! Decides which proxies a world has, where each lies, and what it stands for. It reads no geometry.

use std::collections::{BTreeMap, BTreeSet};

use cellstream::pack::{Bounds, CellId, CellInfo, CellPlace, GridId, GridSet, GroupId};

use super::{PROXY_PREFIX, Proxy};
use crate::build::view::name_of;
use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::{ActorIndex, ProxyChoice, ProxyLayer};

/// The proxies of `cells`, sorted by place. Also tells each proxy layer's grid which grids feed it.
pub(in crate::build) fn plan(world: &mut Imported, cells: &[Cell], diagnostics: &Diagnostics) -> Vec<Proxy> {
    let layers = &world.recipe.proxy_layers;
    let Some(first) = layers.first().map(|layer| layer.grid.index()) else { return Vec::new() };
    let mut by_layer = Vec::from_iter(layers.iter().map(|_| Vec::new()));
    let mut feeders = vec![BTreeSet::new(); layers.len()];
    for (id, cell) in (0..).map(CellId).zip(cells) {
        for (grid, members) in choices(cell, world, diagnostics) {
            let layer = grid.index() - first;
            feeders[layer].extend(cell.place.map(|at| at.grid));
            let (own, of) = (&world.settings.grids[grid.index()].name, name_of(cell, &world.settings));
            by_layer[layer].push(Proxy {
                name: format!("{PROXY_PREFIX}{own}:{of}"),
                layer,
                place: CellPlace::of(&cell.bounds, grid, &world.settings),
                layers: cell.layers.clone(),
                bounds: cell.bounds,
                stands_for: vec![id],
                members,
                shared: Default::default(),
            });
        }
    }
    refuse_short_ranges(world, &feeders, diagnostics);

    let mut planned = Vec::<Proxy>::new();
    for (at, (layer, mut own)) in layers.iter().zip(by_layer).enumerate() {
        let children = (cells.len() as u32..).map(CellId).zip(&planned);
        own.extend(parents(
            children.filter(|(_, it)| layers[it.layer].parent == Some(layer.grid)),
            at,
            world,
        ));
        own.sort_by(|one, other| (one.place, &one.layers).cmp(&(other.place, &other.layers)));
        planned.extend(own);
        if let Some(parent) = layer.parent {
            let inherited = feeders[at].clone();
            feeders[parent.index() - first].extend(inherited);
        }
    }
    for (grid, feeders) in world.settings.grids[first..].iter_mut().zip(feeders) {
        grid.proxy_of = Some(GridSet::from_iter(feeders));
    }
    planned
}

/// The actors of a cell that have something to draw, by the proxy layer that they choose.
fn choices(cell: &Cell, world: &Imported, diagnostics: &Diagnostics) -> BTreeMap<GridId, Vec<ActorIndex>> {
    let mut chosen = BTreeMap::<_, Vec<_>>::new();
    for &index in &cell.actors {
        let actor = &world.actors[index.index()];
        let persists = actor.components.iter().any(|(id, _)| world.settings.components[id.index()].persist);
        let layer = match actor.proxy {
            ProxyChoice::Layer(_) if cell.place.is_none() => {
                diagnostics
                    .warning(
                        actor.origin,
                        format!("{} is not spatial, so it gets no proxy", quoted(&actor.id)),
                    )
                    .help("remove its `proxy`: it is drawn at any distance");
                None
            }
            ProxyChoice::Layer(layer) => Some(layer),
            ProxyChoice::Default if cell.place.is_some() && !persists => {
                world.recipe.default_proxies.get(actor.grid.index()).copied().flatten()
            }
            ProxyChoice::Default | ProxyChoice::None => None,
        };
        let has_triangles = actor.model.is_some_and(|model| world.models[model.index()].triangles > 0);
        if let Some(layer) = layer.filter(|_| has_triangles || actor.terrain.is_some()) {
            chosen.entry(layer).or_default().push(index);
        }
    }
    chosen
}

/// One proxy on `layer` for the children that share a square of its grid and their data layers.
fn parents<'a>(
    children: impl Iterator<Item = (CellId, &'a Proxy)>,
    layer: usize,
    world: &Imported,
) -> Vec<Proxy> {
    let (grid, mut parents) = (world.recipe.proxy_layers[layer].grid, BTreeMap::new());
    for (id, child) in children {
        let (place, layers) = (CellPlace::of(&child.bounds, grid, &world.settings), &child.layers);
        let parent = parents.entry((place, layers)).or_insert_with(|| {
            let bounds = Bounds::EMPTY;
            let info = CellInfo { place: Some(place), layers, bounds, group: GroupId(0), client_only: true };
            let name = format!("{PROXY_PREFIX}{}", info.name(&world.settings));
            let (stands_for, members, shared) = Default::default();
            Proxy { name, layer, place, layers: layers.clone(), bounds, stands_for, members, shared }
        });
        parent.bounds = parent.bounds.union(child.bounds);
        parent.stands_for.push(id);
        parent.members.extend(&child.members);
    }
    parents.into_values().collect()
}

/// `feeders` holds, by layer, the grids whose actors choose it.
fn refuse_short_ranges(world: &Imported, feeders: &[BTreeSet<GridId>], diagnostics: &Diagnostics) {
    let (recipe, grids) = (&world.recipe, &world.settings.grids);
    for (&ProxyLayer { grid, range_at, .. }, chosen) in recipe.proxy_layers.iter().zip(feeders) {
        let Some(at) = range_at else { continue };
        let defaults = (0..).map(GridId).zip(&recipe.default_proxies).filter(|(_, to)| **to == Some(grid));
        let children =
            recipe.proxy_layers.iter().filter(|it| it.parent == Some(grid) && it.range_at.is_some());
        let below =
            chosen.iter().copied().chain(defaults.map(|(id, _)| id)).chain(children.map(|it| it.grid));
        let own = &grids[grid.index()];
        for finer in below.map(|id| &grids[id.index()]).filter(|it| it.loading_range >= own.loading_range) {
            let (name, other, range) = (quoted(&own.name), quoted(&finer.name), finer.loading_range);
            diagnostics
                .error(
                    at,
                    format!("the proxy layer {name} reaches no further than {other}, which it stands for"),
                )
                .help(format!("raise its `loading_range` above {range}, or it would never be seen"));
        }
    }
}
