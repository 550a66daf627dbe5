//! The cells that are on show, and how each differs from what the cook has baked.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::Cast;
use super::gather::Scene;
use crate::entity::{Actor, Actors};
use crate::nav::PatchKey;
use crate::pack::{Bounds, CellId};
use crate::stream::Streamer;

/// A moved or spawned actor counts once it has lain still for this many updates.
const REST: u32 = 15;

#[derive(Debug)]
struct Entry {
    /// Holds all that it has to walk on or round. It is empty while that does not count.
    bounds: Bounds,
    /// Those by which it streams.
    plot: Bounds,
    is_cooked: bool,
    /// The rows that have been moved or destroyed, and the box around each.
    absent: Arc<[(usize, Bounds)]>,
    is_due: bool,
}

/// A loose cell that has anything to walk on or round.
#[derive(Debug)]
struct Rover {
    cell: CellId,
    place: DAffine3,
    /// The updates until it counts.
    wait: u32,
}

#[derive(Debug, Default)]
pub(super) struct Scenery {
    entries: HashMap<CellId, Entry>,
    due: Vec<CellId>,
    rovers: Vec<Rover>,
    /// Where something has come or gone, and whether that is a change from what was cooked.
    news: Vec<(Bounds, bool)>,
}

/// The patch whose cooked tiles a cell holds, if it is such a cell.
pub(super) fn patch_in(cell: CellId, streamer: &Streamer) -> Option<PatchKey> {
    let place = streamer
        .catalog
        .cell(cell)
        .place
        .filter(|place| Some(place.grid) == streamer.catalog.settings.nav_grid)?;
    Some(PatchKey { x: place.x as i32, z: place.z as i32 })
}

impl Scenery {
    pub(super) fn show(&mut self, cell: CellId, streamer: &Streamer) {
        let (catalog, info) = (&streamer.catalog, streamer.catalog.cell(cell));
        if info.client_only {
            return;
        }
        let is_listed = catalog.runtime.of_cell(cell).is_none() && catalog.owner_of(cell).0.is_none();
        let is_cooked = is_listed && catalog.settings.nav_grid.is_some();
        if streamer.is_loose(cell) {
            if streamer.actors(cell, 0..usize::MAX).iter().all(|actor| actor.footing().is_none()) {
                return;
            }
            self.rovers.push(Rover { cell, place: DAffine3::NAN, wait: REST });
        }
        let plot = if streamer.is_loose(cell) { Bounds::EMPTY } else { info.bounds };
        self.entries.insert(
            cell,
            Entry { bounds: Bounds::EMPTY, plot, is_cooked, absent: Arc::default(), is_due: false },
        );
        self.news.push((plot, false));
        self.review(cell);
    }

    pub(super) fn hide(&mut self, cell: CellId) {
        if let Some(entry) = self.entries.remove(&cell) {
            self.news.extend([(entry.plot, false), (entry.bounds, !entry.is_cooked)]);
            self.rovers.retain(|rover| rover.cell != cell);
        }
    }

    pub(super) fn review(&mut self, cell: CellId) {
        if let Some(entry) = self.entries.get_mut(&cell).filter(|entry| !entry.is_due) {
            entry.is_due = true;
            self.due.push(cell);
        }
    }

    pub(super) fn update(&mut self, streamer: &Streamer, cast: &impl Cast) {
        for nth in 0..self.rovers.len() {
            let Rover { cell, place, wait } = &mut self.rovers[nth];
            let (cell, now) = (*cell, streamer.actors(*cell, 0..usize::MAX).to_world());
            let (has_moved, was_counted) = (std::mem::replace(place, now) != now, *wait == 0);
            *wait = if cast.is_walker(cell) {
                u32::MAX
            } else if has_moved {
                REST
            } else {
                wait.saturating_sub(1).min(REST)
            };
            if was_counted != (*wait == 0) {
                self.review(cell);
            }
        }
        while let Some(cell) = self.due.pop() {
            let counts = !streamer.is_loose(cell)
                || self.rovers.iter().any(|rover| rover.cell == cell && rover.wait == 0);
            let Some(entry) = self.entries.get_mut(&cell) else { continue };
            let actors = streamer.actors(cell, 0..usize::MAX);
            let extent =
                |row| actors.get(row).map_or(Bounds::EMPTY, |actor| extent(&actors, actor, streamer));
            let bounds = match () {
                _ if !counts => Bounds::EMPTY,
                _ if entry.is_cooked => entry.plot,
                _ if entry.bounds.is_empty() => (0..actors.len()).map(extent).collect(),
                _ => entry.bounds,
            };
            if entry.bounds != bounds {
                self.news.extend(
                    [std::mem::replace(&mut entry.bounds, bounds), bounds].map(|it| (it, !entry.is_cooked)),
                );
            }
            let rows = (0..actors.len()).filter(|&row| counts && !cast.is_present(cell, row));
            let absent =
                Vec::from_iter(rows.map(|row| (row, extent(row))).filter(|(_, bounds)| !bounds.is_empty()));
            let is_in =
                |list: &[(usize, Bounds)], row: &usize| list.binary_search_by_key(row, |it| it.0).is_ok();
            let (gone, back) = (
                absent.iter().filter(|it| !is_in(&entry.absent, &it.0)),
                entry.absent.iter().filter(|it| !is_in(&absent, &it.0)),
            );
            self.news.extend(gone.chain(back).map(|&(_, bounds)| (bounds, true)));
            (entry.absent, entry.is_due) =
                (if absent.is_empty() { Arc::default() } else { absent.into() }, false);
        }
    }

    pub(super) fn take_news(&mut self) -> Option<(Bounds, bool)> {
        self.news.pop()
    }

    /// The boxes around what the cook has not seen, and what it has seen and is gone.
    pub(super) fn changes_within(&self, region: Bounds) -> impl Iterator<Item = Bounds> {
        self.within(region).flat_map(|(_, entry)| {
            entry.absent.iter().map(|it| it.1).chain((!entry.is_cooked).then_some(entry.bounds))
        })
    }

    pub(super) fn hold(&self, region: Bounds, streamer: &Streamer) -> Vec<Scene> {
        let scene = |(&cell, entry): (&CellId, &Entry)| {
            Some(Scene { cell: streamer.hold(cell)?, absent: entry.absent.clone() })
        };
        self.within(region).filter_map(scene).collect()
    }

    fn within(&self, region: Bounds) -> impl Iterator<Item = (&CellId, &Entry)> {
        self.entries.iter().filter(move |(_, entry)| entry.bounds.overlaps_in_plan(&region))
    }

    pub(super) fn is_settled(&self) -> bool {
        self.due.is_empty()
            && self.news.is_empty()
            && self.rovers.iter().all(|rover| !(1..=REST).contains(&rover.wait))
    }
}

/// A box around an actor's footing, which is quick to find for a batch of any size. It is empty if there is none.
fn extent(actors: &Actors<'_>, actor: Actor<'_>, streamer: &Streamer) -> Bounds {
    let Some(shape) = actor.footing().and_then(|footing| streamer.asset(footing.shape)) else {
        return Bounds::EMPTY;
    };
    if let Some(ground) = shape.heightfield() {
        return ground.extent().transformed(actors.mount());
    }
    let Some(own) = shape.collider().map(|collider| collider.bounds()).filter(|it| !it.is_empty()) else {
        return Bounds::EMPTY;
    };
    let (reach, to_world) = (own.min.abs().max(own.max.abs()).as_vec3(), actors.to_world());
    match actor.instances() {
        _ if !actor.is_batch() => own.transformed(&actor.transform()),
        copies => {
            let around = |copy: &crate::pack::Transform| {
                let [x, y, z] = copy.axes.map(glam::Vec3::abs);
                Bounds::around(copy.translation.into(), DVec3::from(x * reach.x + y * reach.y + z * reach.z))
            };
            copies.iter().map(around).collect::<Bounds>().transformed(&to_world)
        }
    }
}
