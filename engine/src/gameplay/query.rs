//! What a search for markers or smart objects asks for.

use glam::DVec3;

use crate::pack::{Bounds, SpaceId};

/// A part of the world, and some tags.
///
/// ```
/// use cellstream::gameplay::Query;
///
/// let shops_nearby = Query::within([120.0, 0.0, -40.0], 250.0).tags(&["shop"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Query<'a> {
    pub(super) bounds: Bounds,
    sphere: Option<(DVec3, f64)>,
    space: Option<SpaceId>,
    tags: &'a [&'a str],
}

impl<'a> Query<'a> {
    /// Everywhere, in every space.
    pub fn all() -> Self {
        Self { space: None, ..Self::inside(Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY }) }
    }

    /// At most `radius` metres from `centre`, in the space of the first grid.
    pub fn within(centre: impl Into<DVec3>, radius: f64) -> Self {
        let centre = centre.into();
        Self { sphere: Some((centre, radius)), ..Self::inside(Bounds::around(centre, DVec3::splat(radius))) }
    }

    /// In or on a box, which may be infinite, in the space of the first grid.
    pub fn inside(bounds: Bounds) -> Self {
        Self { bounds, sphere: None, space: Some(SpaceId(0)), tags: &[] }
    }

    /// In this space instead. [`Settings::find_space`](crate::pack::Settings::find_space) gives its id.
    pub fn space(self, space: SpaceId) -> Self {
        Self { space: Some(space), ..self }
    }

    /// Only what has all of these.
    pub fn tags(self, tags: &'a [&'a str]) -> Self {
        Self { tags, ..self }
    }

    /// The same tags, anywhere in one space.
    pub(super) fn throughout(self, space: SpaceId) -> Self {
        Self::all().space(space).tags(self.tags)
    }

    #[inline]
    pub(super) fn contains(&self, at: DVec3) -> bool {
        match self.sphere {
            Some((centre, radius)) => radius >= 0.0 && centre.distance_squared(at) <= radius * radius,
            None => self.bounds.min.cmple(at).all() && at.cmple(self.bounds.max).all(),
        }
    }

    #[inline]
    pub(super) fn covers(&self, space: SpaceId) -> bool {
        self.space.is_none_or(|own| own == space)
    }

    /// Whether each of its tags is in one of `lists`.
    #[inline]
    pub(super) fn is_met_by(&self, lists: &[&[String]]) -> bool {
        self.tags.iter().all(|tag| lists.iter().any(|list| list.iter().any(|own| own == tag)))
    }
}
