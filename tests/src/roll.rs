//! The actors that a host has, as events alone tell, and the rules of their lives.

use std::collections::HashMap;

use cellstream::entity::Entity;
use cellstream::{ActorId, Batch, CellId, World};

/// Reserved up front, as the ledger's tables are.
const RESERVED: usize = 1 << 13;

#[derive(Clone, Copy, Debug)]
struct Presence {
    seat: (CellId, usize),
    entity: Entity,
    is_playing: bool,
    /// It has left its seat while playing, so the next event is its arrival in another.
    is_changing_cells: bool,
}

#[derive(Debug)]
pub(crate) struct Roll(HashMap<ActorId, Option<Presence>>);

fn members(world: &World, batch: Batch) -> impl Iterator<Item = (ActorId, Entity, (CellId, usize))> {
    let expected = if world.is_proxy(batch.cell()) { 0 } else { batch.rows().len() };
    assert_eq!(world.entities_of(batch).count(), expected, "{batch:?} lacks entities");
    let seats = batch.rows().map(move |row| (batch.cell(), row));
    world
        .entities_of(batch)
        .zip(seats)
        .map(|(entity, seat)| (world.entities().id(entity).unwrap(), entity, seat))
}

impl Roll {
    pub(crate) fn new() -> Self {
        Self(HashMap::with_capacity(RESERVED))
    }

    pub(crate) fn arrive(&mut self, world: &World, batch: Batch) {
        for (id, entity, seat) in members(world, batch) {
            let (name, known) = (world.actor(entity).unwrap().name(), self.0.entry(id).or_default());
            assert!(
                known.is_none_or(|it| it.is_changing_cells && it.entity == entity),
                "`{name}` is doubled"
            );
            let is_playing = known.is_some();
            assert_eq!(world.entities().is_playing(entity), is_playing, "`{name}`");
            *known = Some(Presence { seat, entity, is_playing, is_changing_cells: false });
        }
    }

    pub(crate) fn leave(&mut self, world: &World, batch: Batch) {
        for (id, entity, seat) in members(world, batch) {
            let known = self.0.get_mut(&id).expect("it has arrived");
            assert_eq!(
                known.map(|it| (it.seat, it.entity)),
                Some((seat, entity)),
                "it leaves from elsewhere"
            );
            *known = known.filter(|it| it.is_playing).map(|it| Presence { is_changing_cells: true, ..it });
        }
    }

    pub(crate) fn play(&mut self, world: &World, batch: Batch, plays: bool) {
        for (id, entity, seat) in members(world, batch) {
            let known = self.0.get_mut(&id).and_then(Option::as_mut).expect("it has arrived");
            assert_eq!((known.seat, known.entity, known.is_playing), (seat, entity, !plays));
            known.is_playing = plays;
            assert_eq!(world.entities().is_playing(entity), plays);
        }
    }

    /// Checks that the world has these actors and no others, and that exactly those of shown cells play.
    pub(crate) fn audit_at_rest(&self, world: &World, is_shown: impl Fn(CellId) -> bool) {
        assert_eq!(self.0.values().flatten().count(), world.entities().all().len());
        for (&id, presence) in self.0.iter().filter_map(|(id, it)| Some((id, it.as_ref()?))) {
            assert_eq!(world.entities().find(id), Some(presence.entity));
            assert_eq!(world.cell_with(presence.entity), Some(presence.seat.0));
            assert_eq!((presence.is_playing, presence.is_changing_cells), (is_shown(presence.seat.0), false));
        }
    }
}
