//! What is asked of a search, and what it answers.

use glam::DVec3;

use crate::nav::mesh::{Filter, Stamp};
use crate::nav::{LinkId, Mesh, TileKey};

/// How a search ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The points lead to the goal.
    Complete,
    /// They lead only a part of the way: the request's limit was reached, or it asked to approach a goal that is unreachable.
    Partial,
    /// There is no way, and no tile that loads can make one. There are no points.
    #[default]
    Unreachable,
    /// The answer lies in tiles that are not there. The points lead towards the goal as far as the mesh goes, if any does.
    NotLoaded,
}

/// A question for a [`Searcher`](super::Searcher).
#[derive(Clone, Copy, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Request<'a> {
    /// Where the path starts.
    pub from: DVec3,
    /// Where it should end.
    pub to: DVec3,
    pub(super) reach: Option<DVec3>,
    pub(super) filter: Option<&'a Filter>,
    pub(super) approaches: bool,
    pub(super) limit: usize,
}

impl<'a> Request<'a> {
    /// One for the cheapest way between the points of the mesh that are nearest to these.
    pub fn new(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            reach: None,
            filter: None,
            approaches: false,
            limit: usize::MAX,
        }
    }

    /// Sets how far from the mesh its ends may be, in place of [`Mesh::reach`].
    pub fn reach(self, reach: impl Into<DVec3>) -> Self {
        Self { reach: Some(reach.into()), ..self }
    }

    /// Sets the costs of areas, in place of [`Mesh::filter`]. A long path with other costs takes longer to find.
    pub fn filter(self, filter: &'a Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// If the goal is unreachable, asks for a partial path to the point nearest to it. That searches all that can be reached.
    pub fn or_approach(self) -> Self {
        Self { approaches: true, ..self }
    }

    /// Stops with a partial path after this many polygons. By default there is no limit.
    pub fn limit(self, polygons: usize) -> Self {
        Self { limit: polygons, ..self }
    }
}

/// A way over a mesh. Searching into the same one again uses its memory again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub(super) status: Status,
    pub(super) points: Vec<DVec3>,
    pub(super) onward: Vec<DVec3>,
    /// Each with the point that it starts at.
    pub(super) links: Vec<(usize, LinkId, Stamp)>,
    pub(super) tiles: Vec<(TileKey, Stamp)>,
    pub(super) mesh: Stamp,
}

impl Path {
    /// How its search ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Its start, its corners and its end. It is straight between them in x and z, and follows the ground.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// If it is not loaded and the mesh has [roads](crate::nav::Roads): the rest of the way, about every 64 m.
    pub fn onward(&self) -> &[DVec3] {
        &self.onward
    }

    /// The link that leads from the `nth` point to the next, if one does.
    pub fn link_from(&self, nth: usize) -> Option<LinkId> {
        self.links.iter().find(|link| link.0 == nth).map(|link| link.1)
    }

    /// That of its points, in metres.
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    /// Whether to search again on a later version of its mesh. A complete path is stale once a tile or a link that it
    /// crosses has changed; any other, once anything has.
    pub fn is_stale(&self, mesh: &Mesh) -> bool {
        let has_tile = |&(key, stamp)| mesh.0.seat(key).is_some_and(|(_, seat)| seat.stamp == stamp);
        let has_link = |(_, id, stamp): &(_, _, _)| mesh.0.links.get(id) == Some(stamp);
        self.mesh != mesh.0.stamp
            && !(self.status == Status::Complete
                && self.tiles.iter().all(has_tile)
                && self.links.iter().all(has_link))
    }

    /// Returns whether it is stale. If not, it need not be checked against that mesh again.
    pub(in crate::nav) fn refresh(&mut self, mesh: &Mesh) -> bool {
        let is_stale = self.is_stale(mesh);
        self.mesh = if is_stale { self.mesh } else { mesh.0.stamp };
        is_stale
    }

    pub(super) fn clear(&mut self, mesh: Stamp) {
        self.points.clear();
        self.onward.clear();
        self.links.clear();
        self.tiles.clear();
        self.mesh = mesh;
    }
}
