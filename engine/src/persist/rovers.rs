//! Rovers: actors that have moved or were spawned. Each is masked out of any cell that lists it, and while a source is
//! near it is *awake*: it has a runtime cell of its own, which goes where it goes.
//!
//! So it is never in two cells, needs exactly its own assets, and crosses borders with no event.

use foldhash::HashMap;
use glam::DVec3;

use super::archive::Errand;
use super::register::is_found;
use super::{ActorName, Fate, Persistence, Presence};
use crate::entity::{Entity, Placement, Seat};
use crate::pack::{ActorId, Bounds, CellId, GridId};
use crate::stream::{Home, Miss, Plot, Streamer};

/// How far a source moves between two searches for rovers, in metres.
const STRIDE: f64 = 16.0;
/// The most that one update wakes.
const WAKINGS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rover {
    pub cell: CellId,
    pub placement: Placement,
    /// The bounds of the cell that lists it. Until it leaves those it streams as it did there, with its cluster.
    haunt: Bounds,
    /// Its cell has the actors of a prefab too.
    has_children: bool,
}

#[derive(Debug, Default)]
pub(super) struct Rovers {
    pub awake: HashMap<ActorId, Rover>,
    pub by_cell: HashMap<CellId, ActorId>,
    /// Those to wake.
    pub due: Vec<ActorId>,
    /// Where sources reached in the last search, unless another is due anyway.
    pub reaches: Vec<(GridId, DVec3, f64)>,
    /// Scratch.
    ids: Vec<ActorId>,
}

impl Rover {
    fn bounds(&self, grid: Option<GridId>, streamer: &Streamer) -> Bounds {
        let (at, Bounds { min, max }) = (self.placement.position, self.haunt);
        let grid = &streamer.catalog.settings.grids[grid.map_or(0, GridId::index)];
        let is_home = !self.haunt.is_empty() && grid.flatten(at.clamp(min, max) - at) == DVec3::ZERO;
        if is_home { self.haunt } else { Bounds::point(at) }
    }

    fn plot<'a>(&self, name: &'a str, home: &'a Home, streamer: &Streamer) -> Plot<'a> {
        let Home { ref owner, mount, grid, ref layers, logic, .. } = *home;
        let (bounds, to_world) = (self.bounds(grid, streamer), self.placement.into());
        Plot { name, owner, mount, grid, bounds, layers, logic, to_world, is_loose: true }
    }
}

impl Persistence {
    /// Wakes the rovers that sources have come near, and lets those that they have left sleep.
    pub(super) fn muster(&mut self, streamer: &mut Streamer) {
        if self.is_search_due(streamer) {
            self.search(streamer);
        }
        for _ in 0..WAKINGS {
            let Some(id) = self.rovers.due.pop() else { break };
            self.wake(id, streamer);
        }
        let mut asked = std::mem::take(&mut self.rovers.ids);
        asked.extend(streamer.asked_cells().filter_map(|cell| self.rovers.by_cell.get(&cell)));
        asked.drain(..).for_each(|id| self.furnish(id, streamer));
        self.rovers.ids = asked;
    }

    pub(super) fn is_search_due(&self, streamer: &Streamer) -> bool {
        if self.register.is_empty() || !streamer.have_sources_changed() && !self.rovers.reaches.is_empty() {
            return false;
        }
        let (mut before, mut is_due) = (self.rovers.reaches.iter(), false);
        streamer.for_each_reach(|grid, centre, radius| {
            let drift = |it: &(_, DVec3, f64)| it.1.distance(centre) + (it.2 - radius).abs();
            is_due |= !before.next().is_some_and(|it| it.0 == grid && drift(it) <= STRIDE);
        });
        is_due || before.next().is_some()
    }

    fn search(&mut self, streamer: &mut Streamer) {
        let Rovers { awake, due, reaches, ids, .. } = &mut self.rovers;
        reaches.clear();
        streamer.for_each_reach(|grid, centre, radius| reaches.push((grid, centre, radius)));
        let is_left_behind = |id, rover: &Rover| {
            let grid = self.archive.found(id).map(|dossier| dossier.home.grid);
            let mut own = reaches.iter().filter(|it| grid.is_none_or(|grid| grid == Some(it.0)));
            !streamer.is_wanted(rover.cell)
                && !self.roles.get(&id).is_some_and(|role| role.presence != Presence::Away)
                && !matches!(self.archive.get(id), Some(Err(Miss::NotYet)))
                && !own.any(|it| is_found(rover.placement.position, it.1, it.2 + 3.0 * STRIDE))
        };
        ids.extend(awake.iter().filter(|(id, rover)| is_left_behind(**id, rover)).map(|(id, _)| *id));
        // The order of a hash map must not reach the ids of cells.
        ids.sort_unstable();
        for &(grid, centre, radius) in &*reaches {
            self.register.search(grid, centre, radius + STRIDE, |id| {
                due.extend((!awake.contains_key(&id)).then_some(id));
            });
        }
        due.sort_unstable();
        due.dedup();
        while let Some(id) = self.rovers.ids.pop() {
            self.sleep(id, streamer);
        }
    }

    /// Opens a rover's cell, unless it is awake, has no owner, or is a character that is away.
    pub(super) fn wake(&mut self, id: ActorId, streamer: &mut Streamer) {
        let is_asleep =
            !self.rovers.awake.contains_key(&id) && !matches!(self.archive.get(id), Some(Err(Miss::Unknown)));
        let Some(actor) = self.name_of(id).filter(|_| is_asleep) else { return };
        let Some(nowhere) = streamer.owner(actor.owner).map(|owner| owner.nowhere()) else { return };
        let (placement, home) = match (self.role(id), self.fate(id)) {
            (Some(role), _) if role.presence == Presence::Away => return,
            (Some(role), Fate::InPlace) => (role.placement, &role.home),
            (role, Fate::Moved(placement)) => (placement, role.map_or(&nowhere, |role| &role.home)),
            _ => return,
        };
        let mut rover = Rover { cell: CellId(0), placement, haunt: home.bounds, has_children: false };
        rover.cell = streamer.open_cell(&rover.plot(actor.name, home, streamer));
        self.rovers.awake.insert(id, rover);
        self.rovers.by_cell.insert(rover.cell, id);
        self.furnish(id, streamer);
    }

    /// That of an actor that has a record or a role.
    pub(super) fn name_of(&self, id: ActorId) -> Option<ActorName<'_>> {
        let recorded = self.store.get(id).map(|record| ActorName::owned(record.owner(), record.name()));
        recorded.or_else(|| Some(self.roles.get(&id)?.name()))
    }

    /// Closes a rover's cell, if it is awake. A character that is present gets another.
    pub(super) fn sleep(&mut self, id: ActorId, streamer: &mut Streamer) {
        if let Some(Rover { cell, .. }) = self.rovers.awake.remove(&id) {
            self.rovers.by_cell.remove(&cell);
            streamer.close_cell(cell);
            self.rovers.due.extend((self.presence(id) != Presence::Away).then_some(id));
        }
    }

    /// Gives a rover's cell what the archive has for it, or asks for that.
    fn furnish(&mut self, id: ActorId, streamer: &mut Streamer) {
        let is_character = self.role(id).is_some();
        let Some(rover) = self.rovers.awake.get_mut(&id) else { return };
        match self.archive.get(id) {
            Some(Ok(dossier)) => {
                let home = if is_character { &self.roles[&id].home } else { &dossier.home };
                (rover.haunt, rover.has_children) = (home.bounds, dossier.made.actors().len() > 1);
                streamer.replot_cell(rover.cell, &rover.plot(dossier.actor().name(), home, streamer));
                streamer.supply_cell(rover.cell, Ok(dossier.made.clone()));
                if let Some(at) = self.store.get(id).and_then(|record| record.fate().position()) {
                    self.register.classify(id, at, dossier.home.grid);
                }
            }
            Some(Err(Miss::NotYet)) => {}
            Some(Err(Miss::Unknown)) => self.sleep(id, streamer),
            None | Some(Err(Miss::Failed(_))) => self.inquire_after(Errand::Fetch, id, streamer),
        }
    }

    /// Has the cell of a character that is present stream as its role says, at once.
    pub(super) fn rehouse(&mut self, id: ActorId, streamer: &mut Streamer) {
        self.journal.note(id);
        self.wake(id, streamer);
        if let Some((rover, role)) = self.rovers.awake.get_mut(&id).zip(self.roles.get(&id)) {
            rover.haunt = role.home.bounds;
            streamer.replot_cell(rover.cell, &rover.plot(&role.spawner.character, &role.home, streamer));
        }
    }

    /// Passes on an answer that has just come. A cell that it fails is asked for again when it is retried.
    pub(super) fn deliver(&mut self, id: ActorId, streamer: &mut Streamer) {
        match (self.archive.get(id), self.rovers.awake.get(&id)) {
            (Some(Err(Miss::Failed(cause))), Some(rover)) => {
                streamer.supply_cell(rover.cell, Err(cause.clone()));
            }
            _ => self.furnish(id, streamer),
        }
    }

    /// Moves the cell of a rover, if it is awake.
    pub(super) fn steer(&mut self, id: ActorId, placement: Placement, streamer: &mut Streamer) {
        let Some(rover) = self.rovers.awake.get_mut(&id) else { return };
        rover.placement = placement;
        let grid = streamer.catalog.runtime.of_cell(rover.cell).and_then(|slot| slot.grid);
        streamer.move_cell(rover.cell, rover.bounds(grid, streamer), placement.into());
    }

    /// The name of the rover whose cell this is.
    pub(crate) fn rover_in(&self, cell: CellId) -> Option<&str> {
        Some(self.name_of(*self.rovers.by_cell.get(&cell)?)?.name)
    }

    pub(crate) fn rover_id(&self, cell: CellId) -> Option<ActorId> {
        self.rovers.by_cell.get(&cell).copied()
    }

    /// The rover whose cell an entity sits in, if the entity is that rover and not its child.
    pub(super) fn rover_of(&self, entity: Entity) -> Option<ActorId> {
        let id = *self.rovers.by_cell.get(&self.entities.seat(entity)?.cell)?;
        (self.entities.id(entity) == Some(id)).then_some(id)
    }

    /// Has the children of each spawned prefab that has been moved since the last commit follow it.
    pub(super) fn carry_children(&mut self, streamer: &mut Streamer) {
        let mut parents = std::mem::take(&mut self.rovers.ids);
        let is_displaced = |id| self.entities.find(id).is_some_and(|it| self.entities.is_displaced(it));
        let moving = self.rovers.awake.iter().filter(|(id, rover)| rover.has_children && is_displaced(**id));
        parents.extend(moving.map(|(id, _)| *id));
        parents.sort_unstable();
        for id in parents.drain(..) {
            let placement = self.entities.find(id).and_then(|parent| self.entities.placement(parent));
            let Some(&placement) = placement.filter(|placement| placement.is_finite()) else { continue };
            self.steer(id, placement, streamer);
            let cell = self.rovers.awake[&id].cell;
            for (row, actor) in (0..).zip(streamer.actors(cell, 0..usize::MAX).iter()) {
                let follows = |it: &Entity| !self.entities.is_displaced(*it) && !self.wandering.contains(it);
                let child = self.seats.get(Seat { cell, row }).filter(follows);
                if let Some(placement) = child.and_then(|child| self.entities.placement_mut(child)) {
                    *placement = actor.transform().into();
                }
            }
        }
        self.rovers.ids = parents;
    }
}
