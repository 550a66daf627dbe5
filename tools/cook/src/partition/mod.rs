//! Streaming generation: actors become clusters, and clusters go into cells of the loose grid.

mod cluster;
#[cfg(test)]
mod tests;
mod warnings;

use cellstream::jobs::Scheduler;
use cellstream::pack::{ActorId, Bounds, CellPlace, LayerId, Settings};
use glam::DVec3;

use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::source::{Actor, ActorIndex};
use warnings::Survey;

/// How far from the origin an actor's bounds may reach, in metres.
const MAX_REACH: f64 = 1e10;

/// The actors that share a place and a set of layers.
#[derive(Debug)]
pub(crate) struct Cell {
    pub place: Option<CellPlace>,
    pub layers: Vec<LayerId>,
    pub client_only: bool,
    pub bounds: Bounds,
    pub actors: Vec<ActorIndex>,
}

/// The world's cells, sorted by place and then by layers.
pub(crate) fn partition(world: &Imported, jobs: &Scheduler, diagnostics: &Diagnostics) -> Vec<Cell> {
    let actors = &world.actors;
    let (bounds, leaders) =
        (jobs.map(actors, |actor| bounds_of(actor, world, diagnostics)), cluster::leaders(actors));
    let mut cluster_bounds = vec![Bounds::EMPTY; actors.len()];
    for (leader, &own) in leaders.iter().zip(&bounds) {
        cluster_bounds[leader.index()] = cluster_bounds[leader.index()].union(own);
    }

    let all: Vec<_> = (0..actors.len() as u32).map(ActorIndex).collect();
    let places = jobs.map(&all, |&index| {
        let (actor, cluster) = (&actors[index.index()], &cluster_bounds[index.index()]);
        (actor.spatial && leaders[index.index()] == index).then(|| place_of(actor, cluster, &world.settings))
    });
    let mut homes = jobs.map(&all, |&index| {
        let (actor, place) = (&actors[index.index()], places[leaders[index.index()].index()]);
        let client_only = world.settings.grids[actor.grid.index()].client_only;
        ((place, &actor.layers[..], client_only), index)
    });
    jobs.join(|_| homes.sort_unstable(), |_| refuse_colliding_ids(actors, jobs, diagnostics));

    let cells: Vec<_> = homes.chunk_by(|one, other| one.0 == other.0).collect();
    let cells = jobs.map(&cells, |members| {
        let (place, layers, client_only) = members[0].0;
        let actors = Vec::from_iter(members.iter().map(|&(_, actor)| actor));
        let bounds = actors.iter().map(|actor| bounds[actor.index()]).collect();
        Cell { place, layers: layers.to_vec(), client_only, bounds, actors }
    });
    // After an error, bounds and references may be stand-ins.
    if !diagnostics.has_errors() {
        Survey { world, bounds: &bounds, leaders: &leaders, cells: &cells, diagnostics }.warn(jobs);
    }
    cells
}

/// The place of the cluster that `leader` leads.
///
/// A batch that fills a cell is a little larger than the cell, by the width of its model. It stays in the
/// square of its copies' origins if it overhangs that no further than anything else may.
fn place_of(leader: &Actor, cluster: &Bounds, settings: &Settings) -> CellPlace {
    let by_size = CellPlace::of(cluster, leader.grid, settings);
    if leader.instances.is_empty() {
        return by_size;
    }
    let origins = leader.placements().map(|copy| Bounds::point(copy.translation)).collect();
    let by_origins = CellPlace::of(&origins, leader.grid, settings);
    let centre = by_origins.centre(settings);
    let reach = settings.grids[leader.grid.index()].flatten((cluster.max - centre).max(centre - cluster.min));
    let fits = by_origins.level <= by_size.level && reach.max_element() <= by_origins.side(settings);
    if fits { by_origins } else { by_size }
}

pub(crate) fn bounds_of(actor: &Actor, world: &Imported, diagnostics: &Diagnostics) -> Bounds {
    let drawn =
        actor.model.map(|model| world.models[model.index()].bounds).filter(|bounds| !bounds.is_empty());
    let own = actor.extent.map(|extent| Bounds::around(DVec3::ZERO, extent)).or(drawn);
    let solid = actor.collider.map(|solid| world.collider_bounds(solid)).filter(|bounds| !bounds.is_empty());
    let own = own.into_iter().chain(solid.filter(|_| actor.extent.is_none())).reduce(Bounds::union);
    let own = own.unwrap_or(Bounds::point(DVec3::ZERO));
    let bounds = match &actor.terrain {
        Some(tile) => tile.heightfield().bounds(),
        None => actor.placements().map(|placement| own.transformed(&placement)).collect(),
    };
    if [bounds.min, bounds.max].iter().all(|corner| corner.abs().cmple(DVec3::splat(MAX_REACH)).all()) {
        return bounds;
    }
    diagnostics
        .error(
            actor.origin,
            format!("the bounds of {} reach past the limit of {MAX_REACH:e} m", quoted(&actor.id)),
        )
        .help("check its scale, and the units of its model");
    Bounds::point(DVec3::ZERO)
}

fn refuse_colliding_ids(actors: &[Actor], jobs: &Scheduler, diagnostics: &Diagnostics) {
    let mut ids: Vec<_> =
        jobs.map(actors, |actor| ActorId::named(&actor.id)).into_iter().zip(actors).collect();
    ids.sort_by_key(|&(id, _)| id);
    for [(id, one), (next, other)] in ids.array_windows() {
        if id == next && one.id != other.id {
            diagnostics
                .error(
                    other.origin,
                    format!("the ids {} and {} have the same hash", quoted(&one.id), quoted(&other.id)),
                )
                .also(one.origin, "the other is here")
                .help("rename one of them");
        }
    }
}
