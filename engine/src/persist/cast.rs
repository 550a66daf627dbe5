//! Turns what happens to cells into what happens to actors: they arrive with their state, play, and leave.
//!
//! A *cue* covers some rows of a cell, and gives an event for each run of them that it applies to. The streamer is not
//! asked for its next event until every cue is done, so a cue's cell stays as it was.

use super::cues::Act;
use super::dossier::{Dossier, is_terrain};
use super::{Fate, Persistence};
use crate::entity::{Entity, Placement, Seat};
use crate::pack::{ActorId, CellId, Scope, State};
use crate::stream::{Batch, Change, Streamer};

/// Why actors stop playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndReason {
    /// Their cell is leaving. What the host writes now is kept.
    Unloaded,
    /// Their cell is hidden, and stays loaded.
    Deactivated,
    /// They have been destroyed.
    Destroyed,
    /// They were the body of an agent that has gone far or retired. Nothing of them is kept.
    Disembodied,
    /// They were a [character](crate::World::character) whose spawner no longer wants it. What the host writes now is kept.
    Despawned,
    /// A [reset](crate::World::reset) takes them back to where they were cooked.
    Reset,
    /// A save has been [loaded](crate::World::load).
    SaveLoaded,
}

/// What the host is told of.
#[derive(Debug)]
pub(crate) enum Turn {
    BeginPlay(Batch),
    EndPlay(Batch, EndReason),
    Streamed(Change),
}

fn alone(Seat { cell, row }: Seat) -> Batch {
    Batch { cell, start: row, end: row + 1 }
}

fn seats(Batch { cell, start, end }: Batch) -> impl Iterator<Item = Seat> + Clone {
    (start..end).map(move |row| Seat { cell, row })
}

impl Persistence {
    pub(crate) fn next_turn(&mut self, streamer: &mut Streamer) -> Option<Turn> {
        loop {
            self.see_off();
            while let Some((act, batch)) = self.cues.pop_front() {
                if let Some(turn) = self.perform(act, batch, streamer) {
                    return Some(turn);
                }
            }
            match streamer.next_change()? {
                Change::Arrived(batch) if !streamer.catalog.is_proxy(batch.cell) => {
                    self.retag(batch, streamer);
                    self.cues.push_back((Act::Arrive, batch));
                }
                Change::Left(batch) if !streamer.catalog.is_proxy(batch.cell) => {
                    self.cues.push_back((Act::Leave, batch));
                }
                change => return Some(self.note(change, streamer)),
            }
        }
    }

    /// Whether the next turn has to come in the same frame as the last, lest an actor blink.
    pub(crate) fn is_mid_step(&self) -> bool {
        self.cues.is_mid_step()
    }

    /// The entity of each actor of a batch that an event has just given.
    pub(crate) fn entities_of(&self, batch: Batch) -> impl Iterator<Item = Entity> {
        seats(batch).filter_map(|seat| self.seats.get(seat))
    }

    fn note(&mut self, change: Change, streamer: &mut Streamer) -> Turn {
        match change {
            Change::Swap(swap) => {
                let (shown, hidden) = streamer.cells_of(swap);
                let reason = |cell| {
                    if streamer.is_staying(cell) { EndReason::Deactivated } else { EndReason::Unloaded }
                };
                let acts = hidden.iter().map(|&cell| (Act::Hide(reason(cell)), cell));
                for (act, cell) in acts.chain(shown.iter().map(|&cell| (Act::Begin, cell))) {
                    self.cues
                        .extend((!streamer.catalog.is_proxy(cell)).then(|| (act, streamer.arrived(cell))));
                }
            }
            Change::Reloaded => self.owners_changed(streamer),
            _ => {}
        }
        Turn::Streamed(change)
    }

    /// Removes the actors that the last event said had left.
    fn see_off(&mut self) {
        for seat in self.departed.take().into_iter().flat_map(seats) {
            if let Some(entity) = self.seats.take(seat).filter(|&it| self.entities.seat(it) == Some(seat)) {
                self.entities.remove(entity);
            }
        }
    }

    fn perform(&mut self, act: Act, batch: Batch, streamer: &mut Streamer) -> Option<Turn> {
        match act {
            Act::Arrive => return self.arrive(batch, streamer).map(Change::Arrived).map(Turn::Streamed),
            Act::Depart(entity) => {
                return self.depart(entity, streamer).map(Change::Left).map(Turn::Streamed);
            }
            Act::Enter => return Some(Turn::Streamed(Change::Arrived(batch))),
            Act::Show => return Some(Turn::Streamed(streamer.show_cell(batch.cell))),
            Act::Begin | Act::Hide(_) | Act::End(_) | Act::Leave => {}
        }
        let run = self.next_run(act, batch, |this, seat| {
            let Some(entity) = this.seats.get(seat) else { return false };
            let is_playing = this.entities.is_playing(entity);
            match act {
                Act::Begin => !is_playing && !this.is_retired(entity),
                Act::Hide(_) => is_playing && !this.is_retired(entity),
                Act::End(_) => is_playing,
                _ => true,
            }
        })?;
        for seat in seats(run) {
            let entity = self.seats.get(seat).expect("the run has no gap");
            if let Act::Leave = act {
                self.retire(entity, streamer);
            } else {
                self.entities.set_playing(entity, matches!(act, Act::Begin));
            }
        }
        Some(match act {
            Act::Begin => Turn::BeginPlay(run),
            Act::Hide(reason) | Act::End(reason) => Turn::EndPlay(run, reason),
            _ => Turn::Streamed(Change::Left(*self.departed.insert(run))),
        })
    }

    /// The first run of rows that a cue `applies` to, at most a batch long. The cue is put back for the rest.
    fn next_run(
        &mut self,
        act: Act,
        batch: Batch,
        mut applies: impl FnMut(&mut Self, Seat) -> bool,
    ) -> Option<Batch> {
        let (limit, mut rest) = (self.batch as usize - 1, seats(batch));
        let start = rest.find(|&seat| applies(self, seat))?.row;
        let end = start + 1 + rest.take(limit).take_while(|&seat| applies(self, seat)).count() as u32;
        if end < batch.end {
            self.cues.push_front((act, Batch { start: end, ..batch }));
        }
        Some(Batch { start, end, ..batch })
    }

    fn arrive(&mut self, batch: Batch, streamer: &mut Streamer) -> Option<Batch> {
        let (cell, slot) = (batch.cell, streamer.catalog.runtime.of_cell(batch.cell));
        if slot.is_some_and(|slot| slot.is_stale) {
            return None;
        }
        let scope = Scope::of_owner(streamer.catalog.owner_of(cell).1);
        let rover = self.rovers.by_cell.get(&cell).copied();
        let ids = streamer.actors(cell, 0..usize::MAX).ids();
        let run = self.next_run(Act::Arrive, batch, |this, seat| {
            let id = ids[seat.row as usize].within(scope);
            let fate = this.store.get(id).filter(|_| Some(id) != rover).map_or(Fate::InPlace, |it| it.fate());
            // It may be near enough to be wanted with this cell, or not be spatial.
            this.rovers.due.extend(fate.position().map(|_| id));
            fate == Fate::InPlace && this.seats.get(seat).is_none()
        })?;
        // A pack that is mounted again may be ready before it has left.
        if slot.is_some() || streamer.is_unmounting() {
            for seat in seats(run) {
                let id = streamer.actors(cell, 0..usize::MAX).ids()[seat.row as usize].within(scope);
                self.entities.find(id).into_iter().for_each(|twin| self.dismiss(twin, streamer));
            }
            if self.cues.has_exits() {
                self.cues.push_front((Act::Arrive, run));
                return None;
            }
        }

        let (Self { entities, seats: taken, .. }, mut rest) = (&mut *self, seats(run));
        let (actors, first) = (streamer.actors(cell, run.rows()), Seat { cell, row: run.start });
        entities
            .add(actors, scope, first, |entity| rest.next().into_iter().for_each(|it| taken.put(it, entity)));
        if !self.store.is_empty() {
            for (seat, id) in seats(run).zip(streamer.actors(cell, run.rows()).ids()) {
                self.restore(id.within(scope), seat, &streamer.catalog.settings);
            }
        }
        Some(run)
    }

    /// Whether it is on its way out, and its state is no longer its own.
    pub(crate) fn is_retired(&self, entity: Entity) -> bool {
        self.entities.id(entity).and_then(|id| self.entities.find(id)) != Some(entity)
    }

    /// Hands an entity's state to the store, which answers for it from now on.
    fn retire(&mut self, entity: Entity, streamer: &mut Streamer) {
        let is_adrift = self.entities.is_displaced(entity) || self.wandering.contains(&entity);
        self.capture(entity, streamer);
        // What it does not keep is as it was cooked again.
        self.entities.id(entity).into_iter().for_each(|id| self.journal.note(id));
        // No commit will follow its last move; and a pack that is mounted again has woken it from an older record.
        if let Some(id) = self.entities.id(entity)
            && (is_adrift || self.rovers.awake.contains_key(&id))
            && !self.is_retired(entity)
            && let Fate::Moved(placement) = self.fate(id)
        {
            self.steer(id, placement, streamer);
            self.rovers.due.extend(is_adrift.then_some(id));
        }
        self.wandering.remove(&entity);
        self.entities.unlist(entity);
    }

    pub(super) fn dismiss(&mut self, entity: Entity, streamer: &mut Streamer) {
        self.retire(entity, streamer);
        self.send_off(entity, EndReason::Unloaded);
    }

    /// Has an entity end its play and leave. Nothing of it is kept.
    pub(super) fn send_off(&mut self, entity: Entity, reason: EndReason) {
        self.entities.unlist(entity);
        self.wandering.remove(&entity);
        let batch = self.entities.seat(entity).map(alone);
        self.cues
            .extend(batch.into_iter().flat_map(|batch| [(Act::End(reason), batch), (Act::Leave, batch)]));
    }

    /// Has those actors of a cell arrive and play that are no longer masked.
    pub(super) fn call_back(&mut self, cell: CellId, streamer: &Streamer) {
        self.cues.push_back((Act::Arrive, streamer.arrived(cell)));
        self.cues.extend(
            (streamer.cell_state(cell) == State::Activated).then(|| (Act::Begin, streamer.arrived(cell))),
        );
    }

    /// Has a rover's cell follow it, or sees that an entity that has moved for the first time gets one.
    pub(super) fn follow_move(&mut self, entity: Entity, streamer: &mut Streamer) {
        let Some(&placement) = self.entities.placement(entity).filter(|_| !self.is_retired(entity)) else {
            return;
        };
        if let Some(id) = self.rover_of(entity) {
            self.steer(id, placement, streamer);
        } else if self.has_strayed(entity).is_some() {
            // It is a character on its way out.
        } else if let Some((seat, actor)) = self.entities.seat(entity).zip(self.cooked(entity, streamer)) {
            let listed = Placement::from(actor.transform());
            if is_terrain(actor) {
                self.entities.restore_placement(entity, listed);
            } else if placement != listed && self.wandering.insert(entity) {
                self.cues.push_back((Act::Depart(entity), alone(seat)));
            }
        }
    }

    /// Moves a wandering entity to a cell of its own, and returns the row that it has left.
    fn depart(&mut self, entity: Entity, streamer: &mut Streamer) -> Option<Batch> {
        let from = self.entities.seat(entity).filter(|_| self.wandering.contains(&entity))?;
        let (id, actor): (ActorId, _) = self.entities.id(entity).zip(self.cooked(entity, streamer))?;
        let dossier = Dossier::of(actor, streamer.catalog.frame_of(from.cell)?.0, streamer.home(from.cell));
        self.capture(entity, streamer);
        self.wandering.remove(&entity);
        self.archive.put(id, Ok(dossier.into()));
        self.sleep(id, streamer);
        self.wake(id, streamer);

        let cell = self.rovers.awake.get(&id).map(|rover| rover.cell);
        let Some(cell) = cell.filter(|&cell| streamer.adopt_cell(cell, from.cell)) else {
            self.dismiss(entity, streamer);
            return None;
        };
        let to = Seat { cell, row: 0 };
        self.entities.set_seat(entity, to);
        self.seats.put(to, entity);
        if streamer.cell_state(from.cell) == State::Activated {
            self.cues.push_front((Act::Show, alone(to)));
        }
        self.cues.push_front((Act::Enter, alone(to)));
        Some(*self.departed.insert(alone(from)))
    }
}
