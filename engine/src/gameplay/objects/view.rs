//! What a game searches and claims through.

use glam::DVec3;

use super::board::SeatId;
use super::stock::{Kind, Listing, Sort, Spot};
use crate::entity::{Actor, Placement, Tick};
use crate::gameplay::chart::Pin;
use crate::gameplay::gazetteer::EntryId;
use crate::gameplay::{Director, Query};
use crate::pack::gameplay::{ObjectDefinition, SlotDefinition};
use crate::pack::{ActorId, SpaceId, State};
use crate::persist::ActorName;

/// The smart objects whose layers are activated and whose actors have not been destroyed, loaded or not.
///
/// Any number of jobs can share it. Nothing here takes a lock, reads the disk or allocates.
#[derive(Clone, Copy, Debug)]
pub struct SmartObjects<'w>(pub(crate) &'w Director);

/// One of [`SmartObjects`].
#[derive(Clone, Copy, Debug)]
pub struct SmartObject<'w> {
    director: &'w Director,
    pin: &'w Pin<Listing>,
    sort: &'w Sort,
    kind: &'w Kind,
}

/// A place for one agent at a [`SmartObject`].
#[derive(Clone, Copy, Debug)]
pub struct Slot<'w> {
    object: SmartObject<'w>,
    nth: u8,
}

/// Names a slot from one frame to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotId {
    /// The id of its object's actor.
    pub object: ActorId,
    /// Its position among the slots of that one's definition.
    pub nth: u8,
}

/// Whether a slot can be claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotStatus {
    /// It can.
    Free,
    /// Its condition did not hold in the last update.
    Closed,
    /// This agent has it, and may be on its way there.
    Claimed(ActorId),
    /// This agent is using it.
    InUse(ActorId),
}

/// How many of an object's slots have each [status](SlotStatus).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each counts the status of that name")]
pub struct Summary {
    pub free: u8,
    pub closed: u8,
    pub claimed: u8,
    pub in_use: u8,
}

/// Why an agent cannot have a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum ClaimError {
    #[error("the slot has been claimed already")]
    Taken,
    #[error("the slot is closed, since its `when` does not hold")]
    Closed,
    #[error("the agent lacks a tag that the slot requires, or has one that it forbids")]
    Unsuited,
    #[error("the agent has not claimed the slot, or its claim has ended")]
    NotClaimed,
    #[error("the slot's object is not in play; it can be claimed, and used once it is")]
    NotInPlay,
}

/// An actor that wants a slot, with the tags that the slot's filter sees. [`World::user`](crate::World::user) gives those
/// that it was cooked with.
#[derive(Clone, Copy, Debug)]
pub struct User<'a> {
    id: ActorId,
    tags: &'a [&'a str],
    actor: Option<Actor<'a>>,
}

impl<'a> User<'a> {
    /// One with no tags.
    pub fn new(id: ActorId) -> Self {
        Self { id, tags: &[], actor: None }
    }

    pub(crate) fn of(id: ActorId, actor: Actor<'a>) -> Self {
        Self { actor: Some(actor), ..Self::new(id) }
    }

    /// Gives it these, beside any that it was cooked with.
    #[must_use]
    pub fn tags(self, tags: &'a [&'a str]) -> Self {
        Self { tags, ..self }
    }

    /// Its actor's.
    pub fn id(&self) -> ActorId {
        self.id
    }

    fn has(&self, tag: &str) -> bool {
        self.tags.contains(&tag) || self.actor.is_some_and(|actor| actor.tags().any(|own| own == tag))
    }
}

impl<'a> Tick<'a> {
    /// The world's smart objects, where they were at the last commit.
    pub fn smart_objects(&self) -> SmartObjects<'a> {
        SmartObjects(self.lent.downcast_ref().expect("a world lends its director"))
    }
}

impl<'w> SmartObjects<'w> {
    /// Those whose origins are in a query's part of the world, and that have a slot with its tags; in no set order.
    /// A slot has its own tags, its definition's and its actor's.
    #[inline]
    pub fn find<'q>(self, query: Query<'q>) -> impl Iterator<Item = SmartObject<'w>> + use<'w, 'q> {
        self.around(query).filter(move |object| object.slots().any(|slot| slot.meets(&query)))
    }

    /// The slots of those that have the query's tags, are free, and admit `user`.
    #[inline]
    pub fn free_slots<'q>(
        self,
        query: Query<'q>,
        user: User<'q>,
    ) -> impl Iterator<Item = Slot<'w>> + use<'w, 'q> {
        let slots = self.around(query).flat_map(SmartObject::slots);
        slots.filter(move |slot| slot.meets(&query) && slot.admits(user) && slot.status() == SlotStatus::Free)
    }

    /// Claims the one of [those](Self::free_slots) that is nearest to `from`, or the next if another job is quicker.
    pub fn claim_nearest(self, from: impl Into<DVec3>, query: Query<'_>, user: User<'_>) -> Option<Slot<'w>> {
        let from = from.into();
        // Numbers that are not negative are in the order of their bits.
        let rank = |slot: &Slot<'_>| (slot.placement().position.distance_squared(from).to_bits(), slot.id());
        let mut lost = None;
        loop {
            let slot =
                self.free_slots(query, user).filter(|slot| Some(rank(slot)) > lost).min_by_key(rank)?;
            match slot.claim(user) {
                Ok(()) => return Some(slot),
                Err(_) => lost = Some(rank(&slot)),
            }
        }
    }

    /// The one of this actor.
    pub fn get(self, actor: ActorId) -> Option<SmartObject<'w>> {
        self.object(self.0.stock.chart.get(self.0.gazetteer.find(actor)?.0)?)
    }

    /// A slot of one.
    pub fn slot(self, id: SlotId) -> Option<Slot<'w>> {
        self.get(id.object)?.slots().nth(id.nth.into())
    }

    /// The slot that an agent was using when the world last updated or gave an event. If that names a behaviour, the
    /// agent has been taken over.
    pub fn used_by(self, agent: ActorId) -> Option<Slot<'w>> {
        let Spot { entry, nth, .. } = self.0.stock.spot(self.0.claims.used_by(agent)?);
        self.slot(SlotId { object: self.0.gazetteer[entry].id, nth })
    }

    #[inline]
    fn around<'q>(self, query: Query<'q>) -> impl Iterator<Item = SmartObject<'w>> + use<'w, 'q> {
        let pins = self.0.stock.chart.search(query.bounds).filter(move |pin| query.contains(pin.position));
        pins.filter_map(move |pin| self.object(pin)).filter(move |object| query.covers(object.sort.space))
    }

    #[inline]
    fn object(self, pin: &'w Pin<Listing>) -> Option<SmartObject<'w>> {
        let Director { stock, gazetteer, .. } = self.0;
        let sort = &stock.sorts[pin.with.sort as usize];
        let is_shown = gazetteer.state(sort.terms) == State::Activated;
        is_shown.then(|| SmartObject { director: self.0, pin, sort, kind: &stock.kinds[sort.kind] })
    }
}

impl<'w> SmartObject<'w> {
    /// Its actor's.
    pub fn id(self) -> ActorId {
        self.pin.with.actor
    }

    /// The name of that.
    pub fn actor(self) -> ActorName<'w> {
        self.director.gazetteer.name(EntryId(self.pin.item))
    }

    /// Where that is, or was left or cooked.
    pub fn position(self) -> DVec3 {
        self.pin.position
    }

    /// That of its actor's grid.
    pub fn space(self) -> SpaceId {
        self.sort.space
    }

    /// Whether its actor is, so that its slots can be used.
    pub fn is_in_play(self) -> bool {
        self.pin.with.is_in_play
    }

    /// Its name, tags and data.
    pub fn definition(self) -> &'w ObjectDefinition {
        &self.kind.definition
    }

    /// In the order of its definition.
    #[inline]
    pub fn slots(self) -> impl ExactSizeIterator<Item = Slot<'w>> {
        (0..self.kind.definition.slots.len() as u8).map(move |nth| Slot { object: self, nth })
    }

    /// How many of those are free, and how many are not.
    #[inline]
    pub fn summary(self) -> Summary {
        self.slots().fold(Summary::default(), |mut summary, slot| {
            *match slot.status() {
                SlotStatus::Free => &mut summary.free,
                SlotStatus::Closed => &mut summary.closed,
                SlotStatus::Claimed(_) => &mut summary.claimed,
                SlotStatus::InUse(_) => &mut summary.in_use,
            } += 1;
            summary
        })
    }
}

impl<'w> Slot<'w> {
    /// What finds it again.
    pub fn id(self) -> SlotId {
        SlotId { object: self.object.id(), nth: self.nth }
    }

    /// What it is a slot of.
    pub fn object(self) -> SmartObject<'w> {
        self.object
    }

    /// Its name, tags, behaviour and data.
    #[inline]
    pub fn definition(self) -> &'w SlotDefinition {
        self.spot().definition()
    }

    /// Where its user is, and the way that it faces.
    pub fn placement(self) -> Placement {
        self.spot().placement(self.object.director.gazetteer[self.spot().entry].placement)
    }

    /// Another job may have changed it by the time that this returns.
    #[inline]
    pub fn status(self) -> SlotStatus {
        match self.object.director.stock.board.tenancy(self.seat()) {
            Some(tenancy) if tenancy.is_in_use() => SlotStatus::InUse(tenancy.agent),
            Some(tenancy) => SlotStatus::Claimed(tenancy.agent),
            None if self.object.kind.is_open(self.nth) => SlotStatus::Free,
            None => SlotStatus::Closed,
        }
    }

    /// Whether a user has all the tags that it requires, and none that it forbids.
    #[inline]
    pub fn admits(self, user: User<'_>) -> bool {
        let SlotDefinition { requires, forbids, .. } = self.definition();
        requires.iter().all(|tag| user.has(tag)) && !forbids.iter().any(|tag| user.has(tag))
    }

    /// Keeps it for a user, whether or not its object is loaded, until it is released or the claim [ends](super::ClaimEnd).
    /// Of jobs that race for it, one wins. The user must be in play, or its claim ends when the world next looks.
    pub fn claim(self, user: User<'_>) -> Result<(), ClaimError> {
        if !self.object.kind.is_open(self.nth) {
            return Err(ClaimError::Closed);
        } else if !self.admits(user) {
            return Err(ClaimError::Unsuited);
        }
        self.object.director.stock.board.claim(self.seat(), user.id).then_some(()).ok_or(ClaimError::Taken)
    }

    /// Has the agent that has claimed it use it, in place of any other slot that it was using.
    pub fn start_using(self, agent: ActorId) -> Result<(), ClaimError> {
        if !self.object.is_in_play() {
            return Err(ClaimError::NotInPlay);
        }
        self.object
            .director
            .stock
            .board
            .start_using(self.seat(), agent)
            .then_some(())
            .ok_or(ClaimError::NotClaimed)
    }

    /// Frees it, and returns whether `agent` had it.
    pub fn release(self, agent: ActorId) -> bool {
        self.object.director.stock.board.release(self.seat(), agent)
    }

    #[inline]
    fn meets(self, query: &Query<'_>) -> bool {
        query.is_met_by(&[&self.object.sort.tags, &self.definition().tags])
    }

    #[inline]
    fn seat(self) -> SeatId {
        SeatId(self.object.pin.with.seat.0 + u32::from(self.nth))
    }

    #[inline]
    fn spot(self) -> Spot<'w> {
        Spot { entry: EntryId(self.object.pin.item), kind: self.object.kind, nth: self.nth }
    }
}
