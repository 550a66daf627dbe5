//! The way to markers in other spaces: Dijkstra's search over the portals, with straight lines between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::gazetteer::EntryId;
use super::{Marker, Markers, Query};
use crate::pack::SpaceId;
use crate::persist::ActorName;

/// The shortest way to one end of a portal.
#[derive(Clone, Copy, Debug)]
struct Way {
    space: SpaceId,
    position: DVec3,
    distance: f64,
    /// The portal in the viewer's space that it starts with, and how many it takes.
    first: Option<EntryId>,
    doors: u32,
}

/// Shows markers to a viewer. One in another space is shown at the door by which the way to it is shortest.
#[derive(Debug)]
pub struct Guide<'w> {
    markers: Markers<'w>,
    viewer: Way,
    /// To each place where a portal comes out in another space, sorted by space.
    ways: Vec<Way>,
}

/// A marker as a viewer sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sighting<'w> {
    /// The marker itself.
    pub marker: Marker<'w>,
    /// Where to show it, in the viewer's space: its own place, or its door's.
    pub position: DVec3,
    /// The portal to take first, unless it is in the viewer's space.
    pub door: Option<ActorName<'w>>,
    /// How many portals the way takes.
    pub doors: u32,
    /// The length of the way, in straight lines between those.
    pub distance: f64,
}

impl<'w> Markers<'w> {
    /// Finds the ways from a viewer through the portals that are there: those whose two actors are on activated layers and
    /// have not been destroyed. This takes time for each pair of portals that share a space, and none for markers.
    pub fn guide(self, space: SpaceId, position: impl Into<DVec3>) -> Guide<'w> {
        let (gazetteer, passages) = (&self.director.gazetteer, &self.director.atlas.passages);
        let viewer = Way { space, position: position.into(), distance: 0.0, first: None, doors: 0 };
        let (mut ways, mut queue) = (vec![None::<Way>; passages.len()], BinaryHeap::new());
        let mut next = Some(viewer);
        while let Some(here) = next {
            let first = passages.partition_point(|it| gazetteer[it.from].space < here.space);
            let doors = (first..)
                .zip(&passages[first..])
                .take_while(|(_, it)| gazetteer[it.from].space == here.space);
            for (nth, passage) in doors {
                let exit = &gazetteer[passage.to];
                let distance =
                    here.distance + here.position.distance(gazetteer[passage.from].placement.position);
                let is_open = || {
                    exit.space != space && gazetteer.is_live(passage.from) && gazetteer.is_live(passage.to)
                };
                if distance < ways[nth].map_or(f64::INFINITY, |way| way.distance) && is_open() {
                    let (position, first) = (exit.placement.position, here.first.or(Some(passage.from)));
                    ways[nth] =
                        Some(Way { space: exit.space, position, distance, first, doors: here.doors + 1 });
                    // Numbers that are not negative are in the order of their bits.
                    queue.push(Reverse((distance.to_bits(), nth)));
                }
            }
            let is_shortest = |Reverse((bits, nth)): Reverse<(u64, usize)>| {
                ways[nth].filter(|it| it.distance.to_bits() == bits)
            };
            next = std::iter::from_fn(|| queue.pop()).find_map(is_shortest);
        }
        let mut ways = Vec::from_iter(ways.into_iter().flatten());
        ways.sort_by_key(|way| way.space);
        Guide { markers: self, viewer, ways }
    }
}

impl<'w> Guide<'w> {
    /// Where to show a marker, unless no way leads to it.
    pub fn sight(&self, marker: Marker<'w>) -> Option<Sighting<'w>> {
        let (gazetteer, space) = (&self.markers.director.gazetteer, marker.space());
        let [first, end] =
            [space.0, space.0 + 1].map(|space| self.ways.partition_point(|way| way.space.0 < space));
        let ways = if space == self.viewer.space {
            std::slice::from_ref(&self.viewer)
        } else {
            &self.ways[first..end]
        };
        let lengths = ways.iter().map(|way| (way, way.distance + way.position.distance(marker.position())));
        let (way, distance) = lengths.min_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(Sighting {
            marker,
            position: way.first.map_or(marker.position(), |door| gazetteer[door].placement.position),
            door: way.first.map(|door| gazetteer.name(door)),
            doors: way.doors,
            distance,
        })
    }

    /// The markers that have a query's tags and are shown in its part of the viewer's space, in no set order.
    /// This walks all markers for each space that a door in that part leads to.
    pub fn find(&self, query: Query<'_>) -> impl Iterator<Item = Sighting<'w>> {
        let gazetteer = &self.markers.director.gazetteer;
        let starts_inside =
            move |way: &Way| way.first.is_some_and(|door| query.contains(gazetteer[door].placement.position));
        let beyond = self
            .ways
            .chunk_by(|one, other| one.space == other.space)
            .filter(move |it| it.iter().any(starts_inside));
        let queries = [query.space(self.viewer.space)]
            .into_iter()
            .chain(beyond.map(move |it| query.throughout(it[0].space)));
        let sightings =
            queries.flat_map(|query| self.markers.find(query)).filter_map(|marker| self.sight(marker));
        sightings.filter(move |sighting| query.contains(sighting.position))
    }
}
