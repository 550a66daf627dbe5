//! The points from which detail tiers and agents are measured.

use glam::DVec3;

use super::World;
use crate::stream::{SourceError, Streamer};

#[derive(Debug, Default)]
pub(super) struct Viewers {
    points: Vec<DVec3>,
    /// The host has set them, so they do not follow the sources.
    are_own: bool,
}

impl Viewers {
    /// Where they are now. All are finite.
    pub(super) fn locate(&mut self, streamer: &Streamer) -> &[DVec3] {
        if !self.are_own {
            self.points.clear();
            self.points.extend(streamer.sources.activating());
        }
        &self.points
    }
}

/// Viewers.
impl World {
    /// Sets the points from which [tiers](Self::use_tiers) and [agents](Self::add_population) are measured. With `None`,
    /// as at first, they are the sources that are enabled and activate cells.
    pub fn set_viewers(&mut self, viewers: Option<&[DVec3]>) -> Result<(), SourceError> {
        let points = viewers.unwrap_or_default();
        if let Some(&point) = points.iter().find(|point| !point.is_finite()) {
            return Err(SourceError::NotFinite(point));
        }
        points.clone_into(&mut self.viewers.points);
        self.viewers.are_own = viewers.is_some();
        Ok(())
    }
}
