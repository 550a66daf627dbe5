//! The places that a source keeps coming back to.

use arrayvec::ArrayVec;
use glam::DVec3;

/// How many places are remembered.
const PLACES: usize = 32;
/// How many visits make a place a haunt.
const OFTEN: u32 = 3;

#[derive(Clone, Copy, Debug)]
struct Place {
    centre: DVec3,
    visits: u32,
}

#[derive(Debug, Default)]
pub(super) struct Haunts {
    /// The most visited first, and among equals the latest.
    places: ArrayVec<Place, PLACES>,
    /// The centre of the place that the source has not left yet.
    current: Option<DVec3>,
}

impl Haunts {
    /// Notes where the source is. A place reaches `radius` from where it was first entered.
    pub(super) fn visit(&mut self, position: DVec3, radius: f64) {
        let holds = |centre: DVec3| centre.distance_squared(position) <= radius * radius;
        if self.current.is_some_and(holds) {
            return;
        }
        let known = self.places.iter().position(|place| holds(place.centre));
        let mut place = known.map_or(Place { centre: position, visits: 0 }, |at| self.places.remove(at));
        place.visits = place.visits.saturating_add(1);
        self.places.truncate(PLACES - 1);
        self.places.insert(self.places.partition_point(|other| other.visits > place.visits), place);
        self.current = Some(place.centre);
    }

    /// The haunts, most visited first.
    pub(super) fn favourites(&self) -> impl Iterator<Item = DVec3> {
        self.places.iter().take_while(|place| place.visits >= OFTEN).map(|place| place.centre)
    }
}
