//! Follows each claim from when the world first sees it on the board until it ends.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;
use glam::{Mat3, Vec3};

use super::board::{SeatId, Tenancy};
use super::{Behaviour, SlotId, Stock, Usage};
use crate::entity::{Entities, Entity, Placement};
use crate::gameplay::News;
use crate::gameplay::gazetteer::Gazetteer;
use crate::pack::ActorId;
use crate::pack::stored::stored;
use crate::persist::{EndReason, Fate, Persistence};

/// An agent's hold on a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Claim {
    /// The slot.
    pub slot: SlotId,
    /// The id of the agent's actor.
    pub agent: ActorId,
}

/// Why a slot is free again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClaimEnd {
    /// The game has released it, or has had the agent use another.
    Released,
    /// Its behaviour has finished.
    Finished,
    /// Its condition no longer holds.
    Closed,
    /// The agent is out of play.
    Agent(EndReason),
    /// The object has left play or been destroyed; or its layers are no longer activated, which is `Deactivated`.
    Object(EndReason),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::gameplay) struct SavedClaim {
    object: ActorId,
    slot: String,
    agent: ActorId,
    used_for: Option<Duration>,
}

stored! { SavedClaim { object, slot, agent, used_for } }

#[derive(Clone, Copy, Debug)]
struct Held {
    seat: SeatId,
    tenancy: Tenancy,
    /// The entities of the agent and of the object, once each has been seen in play.
    agent: Option<Entity>,
    object: Option<Entity>,
    /// It comes from a save, so its agent may be on its way.
    is_restored: bool,
    has_begun: bool,
    used_for: Duration,
}

/// The objects that claims are on, and the actors that hold them.
pub(in crate::gameplay) type Grounds<'a> = (&'a Gazetteer, &'a Stock, &'a mut Persistence);

impl Held {
    fn new(seat: SeatId, tenancy: Tenancy) -> Self {
        Self {
            seat,
            tenancy,
            agent: None,
            object: None,
            is_restored: false,
            has_begun: false,
            used_for: Duration::ZERO,
        }
    }

    fn claim(&self, gazetteer: &Gazetteer, stock: &Stock) -> Claim {
        let spot = stock.spot(self.seat);
        Claim { slot: SlotId { object: gazetteer[spot.entry].id, nth: spot.nth }, agent: self.tenancy.agent }
    }

    /// Once it has begun, if its slot names a behaviour.
    fn usage<'a>(
        &self,
        gazetteer: &Gazetteer,
        stock: &'a Stock,
        entities: &Entities,
    ) -> Option<(&'a str, Usage<'a>)> {
        let spot = stock.spot(self.seat);
        let (behaviour, agent) =
            spot.definition().behaviour.as_deref().zip(self.agent).filter(|_| self.has_begun)?;
        let live = self.object.and_then(|object| entities.placement(object)).filter(|it| it.is_finite());
        let placement = spot.placement(*live.unwrap_or(&gazetteer[spot.entry].placement));
        let (claim, object, slot) = (self.claim(gazetteer, stock), &spot.kind.definition, spot.definition());
        Some((behaviour, Usage { claim, agent, object, slot, placement, time: self.used_for }))
    }

    /// Why it must end, if it must. An entity that has left play has done so for `reason`.
    fn verdict(
        &mut self,
        (reason, is_calm): (EndReason, bool),
        (gazetteer, stock, state): &Grounds<'_>,
    ) -> Option<ClaimEnd> {
        let (spot, entities) = (stock.spot(self.seat), &state.entities);
        let playing = |id| entities.find(id).filter(|&entity| entities.is_playing(entity));
        self.agent = self.agent.or_else(|| playing(self.tenancy.agent));
        self.object = self.object.or_else(|| playing(gazetteer[spot.entry].id));
        let has_left = |entity: Option<Entity>| entity.is_some_and(|entity| !entities.is_playing(entity));
        let is_awaited = self.is_restored && !(is_calm && self.object.is_some());
        Some(match self.agent {
            _ if gazetteer[spot.entry].is_destroyed => ClaimEnd::Object(EndReason::Destroyed),
            _ if !gazetteer.is_live(spot.entry) => ClaimEnd::Object(EndReason::Deactivated),
            _ if has_left(self.object) => ClaimEnd::Object(reason),
            _ if has_left(self.agent) => ClaimEnd::Agent(reason),
            _ if !spot.kind.is_open(spot.nth) => ClaimEnd::Closed,
            None if state.fate(self.tenancy.agent) == Fate::Destroyed => {
                ClaimEnd::Agent(EndReason::Destroyed)
            }
            None if !is_awaited => ClaimEnd::Agent(EndReason::Unloaded),
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub(in crate::gameplay) struct Claims {
    /// Sorted by seat.
    held: Vec<Held>,
    /// By agent.
    using: HashMap<ActorId, SeatId>,
    pub behaviours: HashMap<String, Box<dyn Behaviour>>,
    pub news: VecDeque<News>,
    /// Scratch.
    changed: Vec<SeatId>,
}

impl Claims {
    pub(super) fn used_by(&self, agent: ActorId) -> Option<SeatId> {
        self.using.get(&agent).copied()
    }

    /// Whether some claim from a save has yet to see its agent.
    pub(in crate::gameplay) fn are_waiting(&self) -> bool {
        self.held.iter().any(|held| held.agent.is_none())
    }

    /// Takes in what jobs have done to the board.
    pub(in crate::gameplay) fn gather(
        &mut self,
        gazetteer: &Gazetteer,
        stock: &mut Stock,
        state: &mut Persistence,
    ) {
        let mut changed = std::mem::take(&mut self.changed);
        stock.board.take_changed(&mut changed);
        let grounds = &mut (gazetteer, &*stock, state);
        for seat in changed.drain(..) {
            let now = stock.board.tenancy(seat);
            if let Ok(at) = self.place_of(seat)
                && !now.is_some_and(|now| now.is(self.held[at].tenancy))
            {
                self.close(at, ClaimEnd::Released, grounds);
            }
            let Some(tenancy) = now else { continue };
            match self.place_of(seat) {
                Ok(at) => self.held[at].tenancy = tenancy,
                Err(at) => self.held.insert(at, Held::new(seat, tenancy)),
            }
            let before = tenancy.is_in_use().then(|| self.using.insert(tenancy.agent, seat)).flatten();
            if let Some(at) =
                before.filter(|&before| before != seat).and_then(|before| self.place_of(before).ok())
            {
                // The agent may have released that seat and claimed it again since, which its own turn will show.
                if stock.board.tenancy(self.held[at].seat).is_some_and(|now| now.is(self.held[at].tenancy)) {
                    self.end(at, ClaimEnd::Released, grounds);
                }
            }
        }
        self.changed = changed;
    }

    /// Ends the claims that cannot go on, and begins the uses that can. The board must have been gathered.
    ///
    /// An entity that has left play since the last review has done so for `reason`. The world `is_calm` if nothing is on its way.
    pub(in crate::gameplay) fn review(&mut self, moment: (EndReason, bool), grounds: &mut Grounds<'_>) {
        for at in (0..self.held.len()).rev() {
            let held = &mut self.held[at];
            if let Some(reason) = held.verdict(moment, grounds) {
                self.end(at, reason, grounds);
            } else if held.tenancy.is_in_use() && held.agent.and(held.object).is_some() && !held.has_begun {
                let (gazetteer, stock, Persistence { entities, .. }) = grounds;
                held.has_begun = true;
                self.news.push_back(News::UseBegan(held.claim(gazetteer, stock)));
                if let Some((name, usage)) = held.usage(gazetteer, stock, entities) {
                    seat(usage, entities);
                    self.behaviours.get_mut(name).into_iter().for_each(|it| it.begin(usage, entities));
                }
            }
        }
    }

    /// Lets a frame pass for each use, and shows `take_over` each agent that a behaviour has.
    pub(in crate::gameplay) fn behave(
        &mut self,
        elapsed: Duration,
        grounds: &mut Grounds<'_>,
        mut take_over: impl FnMut(ActorId),
    ) {
        for at in (0..self.held.len()).rev() {
            let (held, (gazetteer, stock, Persistence { entities, .. })) =
                (&mut self.held[at], &mut *grounds);
            held.used_for =
                held.used_for.saturating_add(if held.has_begun { elapsed } else { Duration::ZERO });
            let Some((name, usage)) = held.usage(gazetteer, stock, entities) else { continue };
            take_over(usage.claim.agent);
            seat(usage, entities);
            if self.behaviours.get_mut(name).is_some_and(|it| it.update(usage, elapsed, entities).is_break())
            {
                self.end(at, ClaimEnd::Finished, grounds);
            }
        }
    }

    fn place_of(&self, seat: SeatId) -> Result<usize, usize> {
        self.held.binary_search_by_key(&seat, |held| held.seat)
    }

    /// Frees a seat that is still held.
    fn end(&mut self, at: usize, reason: ClaimEnd, grounds: &mut Grounds<'_>) {
        grounds.1.board.release(self.held[at].seat, self.held[at].tenancy.agent);
        self.close(at, reason, grounds);
    }

    fn close(&mut self, at: usize, reason: ClaimEnd, (gazetteer, stock, state): &mut Grounds<'_>) {
        let held = self.held.remove(at);
        if self.used_by(held.tenancy.agent) == Some(held.seat) {
            self.using.remove(&held.tenancy.agent);
        }
        self.news.push_back(News::ClaimEnded(held.claim(gazetteer, stock), reason));
        if let Some((name, usage)) = held.usage(gazetteer, stock, &state.entities) {
            self.behaviours
                .get_mut(name)
                .into_iter()
                .for_each(|it| it.end(usage, reason, &mut state.entities));
        }
    }

    /// Puts a claim on the board, unless its seat is taken or its agent is using another.
    fn restore(
        &mut self,
        seat: SeatId,
        (agent, is_in_use): (ActorId, bool),
        stock: &Stock,
    ) -> Option<Tenancy> {
        let is_free = !(is_in_use && self.using.contains_key(&agent)) && stock.board.claim(seat, agent);
        if is_free && is_in_use {
            stock.board.start_using(seat, agent);
            self.using.insert(agent, seat);
        }
        stock.board.tenancy(seat).filter(|_| is_free)
    }
}

/// Saves, and other packs. The board must have been gathered.
impl Claims {
    pub(in crate::gameplay) fn save(&self, gazetteer: &Gazetteer, stock: &Stock) -> Vec<SavedClaim> {
        let saved = self.held.iter().map(|held| SavedClaim {
            object: held.claim(gazetteer, stock).slot.object,
            slot: stock.spot(held.seat).definition().name.clone(),
            agent: held.tenancy.agent,
            used_for: held.tenancy.is_in_use().then_some(held.used_for),
        });
        saved.collect()
    }

    pub(in crate::gameplay) fn end_all(&mut self, reason: ClaimEnd, grounds: &mut Grounds<'_>) {
        (0..self.held.len()).rev().for_each(|at| self.end(at, reason, grounds));
    }

    /// Adds those whose slots there still are.
    pub(in crate::gameplay) fn load(&mut self, saved: Vec<SavedClaim>, gazetteer: &Gazetteer, stock: &Stock) {
        for SavedClaim { object, slot, agent, used_for } in saved {
            let Some(seat) = stock.find_seat(object, &slot, gazetteer) else { continue };
            let held = self
                .restore(seat, (agent, used_for.is_some()), stock)
                .map(|tenancy| Held::new(seat, tenancy));
            self.held.extend(held.map(|held| Held {
                is_restored: true,
                used_for: used_for.unwrap_or_default(),
                ..held
            }));
        }
        self.held.sort_unstable_by_key(|held| held.seat);
    }

    /// Moves each claim to the slot that is the same among other objects, or ends it.
    pub(in crate::gameplay) fn carry(
        &mut self,
        old: &mut Grounds<'_>,
        (gazetteer, stock): (&Gazetteer, &Stock),
    ) {
        let mut kept = Vec::new();
        for at in (0..self.held.len()).rev() {
            let (held, slot) = (self.held[at], old.1.spot(self.held[at].seat).definition());
            let seat = stock.find_seat(held.claim(old.0, old.1).slot.object, &slot.name, gazetteer);
            match seat.filter(|&seat| stock.spot(seat).definition().behaviour == slot.behaviour) {
                Some(seat) => kept.push(Held { seat, ..held }),
                None => self.end(at, ClaimEnd::Object(EndReason::Unloaded), old),
            }
        }
        (self.held, self.using) = Default::default();
        for held @ Held { seat, tenancy, .. } in kept {
            let tenancy = self.restore(seat, (tenancy.agent, tenancy.is_in_use()), stock);
            self.held.extend(tenancy.map(|tenancy| Held { tenancy, ..held }));
        }
        self.held.sort_unstable_by_key(|held| held.seat);
    }
}

/// Puts an agent at its slot, turned as that is, at its own size.
fn seat(Usage { agent, placement: slot, .. }: Usage<'_>, entities: &mut Entities) {
    let Some(&Placement { position, basis, .. }) = entities.placement(agent) else { return };
    let up = slot.basis.y_axis.try_normalize().unwrap_or(Vec3::Y);
    let ahead =
        slot.basis.z_axis.reject_from_normalized(up).try_normalize().unwrap_or(up.any_orthonormal_vector());
    let sizes =
        [basis.x_axis.length().copysign(basis.determinant()), basis.y_axis.length(), basis.z_axis.length()];
    let turned = Mat3::from_cols(up.cross(ahead) * sizes[0], up * sizes[1], ahead * sizes[2]);
    // Rounding must not move it, nor change its size, in frame after frame.
    if position != slot.position || !turned.abs_diff_eq(basis, 1e-5 * sizes[1]) {
        entities
            .placement_mut(agent)
            .into_iter()
            .for_each(|placement| *placement = Placement::new(slot.position, turned));
    }
}
