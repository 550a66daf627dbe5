//! Where an agent is going and how long it stays, which gives its position at any moment without advancing it.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::DVec3;

use super::GameTime;
use super::trail::Trail;
use crate::ActorId;
use crate::nav::Roads;

/// The least that a plan lasts, and that it takes to reach a public place.
///
/// So no plan that is made within a stretch of this length can cause a meeting in it, and all can be made at once.
pub(super) const NOTICE: GameTime = GameTime::MINUTE;

/// Somewhere to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Where the agent stands there.
    pub position: DVec3,
    /// Agents whose places have the same venue meet. It is any id but zero, and need not be an actor that exists.
    pub venue: Option<ActorId>,
}

impl Place {
    /// A place where no one is met.
    pub fn private(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), venue: None }
    }

    /// A spot at a venue, such as a market.
    pub fn public(venue: ActorId, position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), venue: Some(venue) }
    }
}

/// A trip and a stay at its end. The trip is straight, unless the population has [roads](super::Agents::set_roads).
/// It lasts at least a game minute.
///
/// Each plan that ends at a public place is a visit of its own, which begins no sooner than a minute after it is made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Plan {
    to: Option<Place>,
    speed: f64,
    stay: GameTime,
    until: GameTime,
    is_straight: bool,
    pub(super) is_end: bool,
}

impl Plan {
    /// The agent's life is over, as by [`Agents::retire`](super::Agents::retire).
    pub const END: Self = Self { is_end: true, ..Self::stay(GameTime::FOREVER) };

    /// To stay where it is for this long.
    pub const fn stay(stay: GameTime) -> Self {
        Self {
            to: None,
            speed: f64::INFINITY,
            stay,
            until: GameTime::ZERO,
            is_straight: false,
            is_end: false,
        }
    }

    /// To go somewhere at this many metres a game second, which may be infinite.
    pub fn go(to: Place, speed: f64) -> Self {
        Self { to: Some(to), speed, ..Self::stay(GameTime::ZERO) }
    }

    /// Has it go straight whatever the roads, as a bird or a boat would.
    pub fn straight(self) -> Self {
        Self { is_straight: true, ..self }
    }

    /// Sets how long it stays after it has arrived.
    pub fn then_stay(self, stay: GameTime) -> Self {
        Self { stay, ..self }
    }

    /// Has it stay at least until this moment.
    pub fn until(self, until: GameTime) -> Self {
        Self { until, ..self }
    }

    pub(super) fn is_possible(&self) -> bool {
        self.speed > 0.0
            && self.to.is_none_or(|to| is_in_world(to.position) && to.venue != Some(ActorId::zeroed()))
    }
}

/// Whether every length that derives from it is finite, in `f32` too.
pub(super) fn is_in_world(position: DVec3) -> bool {
    position.abs().cmple(DVec3::splat(1e12)).all()
}

/// A plan under way.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Leg {
    pub from: DVec3,
    pub to: Place,
    pub depart: GameTime,
    pub arrive: GameTime,
    pub until: GameTime,
    /// The way from `from` to `to`, unless that is straight.
    pub trail: Option<Arc<Trail>>,
}

impl Leg {
    pub(super) fn at_rest(position: DVec3, now: GameTime) -> Self {
        Self {
            from: position,
            to: Place::private(position),
            depart: now,
            arrive: now,
            until: now,
            trail: None,
        }
    }

    /// The leg that takes over from this one.
    #[inline]
    pub(super) fn then(&self, plan: Plan, depart: GameTime, roads: Option<&Roads>) -> Self {
        let from = self.position(depart);
        let to = plan.to.unwrap_or(if depart < self.arrive { Place::private(from) } else { self.to });
        let roads = roads.filter(|_| !plan.is_straight && plan.speed.is_finite() && from != to.position);
        let stops = roads.and_then(|roads| roads.route(from, to.position)).filter(|stops| !stops.is_empty());
        let trail = stops.map(|stops| Arc::new(Trail::new(from, stops, to.position)));
        let length = trail.as_ref().map_or_else(|| from.distance(to.position), |trail| trail.length());
        let trip = GameTime::from_millis((length / plan.speed * 1e3) as u64);
        let arrive = depart + if to.venue.is_some() { trip.max(NOTICE) } else { trip };
        let until = if plan.is_end { GameTime::FOREVER } else { plan.until.max(arrive + plan.stay) };
        Self { from, to, depart, arrive, until: until.max(depart + NOTICE), trail }
    }

    /// The venue at which it spends any time.
    #[inline]
    pub(super) fn venue(&self) -> Option<ActorId> {
        self.to.venue.filter(|_| self.arrive < self.until)
    }

    #[inline]
    pub(super) fn is_under_way(&self, time: GameTime) -> bool {
        time < self.arrive && self.from != self.to.position
    }

    #[inline]
    pub(super) fn position(&self, time: GameTime) -> DVec3 {
        if time >= self.arrive {
            return self.to.position;
        }
        let share = (time - self.depart).millis() as f64 / (self.arrive - self.depart).millis() as f64;
        self.trail
            .as_ref()
            .map_or_else(|| self.from + (self.to.position - self.from) * share, |trail| trail.at(share))
    }

    pub(super) fn speed(&self, time: GameTime) -> f64 {
        let length = || {
            self.trail.as_ref().map_or_else(|| self.from.distance(self.to.position), |trail| trail.length())
        };
        if time < self.arrive { length() * 1e3 / (self.arrive - self.depart).millis() as f64 } else { 0.0 }
    }
}
