//! Off-mesh links: ways between two places that are not walked.

use glam::DVec3;

use super::patch::Stamp;
use super::{Foot, Snapshot};
use crate::nav::{NavError, check_point};
use crate::pack::AreaId;

/// Names a link. The host chooses it, such as from the id of a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub u64);

/// A jump, a ladder or a door. Its ends may be any distance apart, and it works whenever both are near the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Where it starts and where it ends.
    pub ends: [DVec3; 2],
    /// Whether it can also be taken from its end.
    pub is_two_way: bool,
    /// Its length counts at this area's cost, and a filter that excludes the area excludes it.
    pub area: AreaId,
    /// Whether it can be taken now.
    pub is_open: bool,
}

impl Link {
    /// One that can be taken only from `from`.
    pub fn one_way(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        Self { ends: [from.into(), to.into()], is_two_way: false, area: AreaId(0), is_open: true }
    }

    /// One that can be taken from either end.
    pub fn two_way(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        Self { is_two_way: true, ..Self::one_way(from, to) }
    }

    /// Sets its area.
    #[must_use]
    pub fn area(self, area: AreaId) -> Self {
        Self { area, ..self }
    }

    /// Sets whether it is open.
    #[must_use]
    pub fn open(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), NavError> {
        self.ends.into_iter().try_for_each(|end| check_point(end).map(drop))
    }
}

/// One direction of an open link, on one version of a mesh.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Jump {
    pub from: Foot,
    pub to: Foot,
    /// In cells.
    pub length: f32,
    pub area: AreaId,
    pub id: LinkId,
    pub stamp: Stamp,
}

impl Snapshot {
    /// Finds the faces that links join. Returns the ends of those whose other end is in a tile that is not there.
    pub(super) fn attach(&mut self, links: impl Iterator<Item = (LinkId, Link, Stamp)>) -> Vec<Foot> {
        let (mut loose, reach) = (Vec::new(), self.terms.reach);
        for (id, link, stamp) in links.filter(|(_, link, _)| link.is_open) {
            match link.ends.map(|end| self.alight(end, reach).ok_or(self.has_tile_at(end))) {
                [Ok(from), Ok(to)] => {
                    let length =
                        (self.position(from).distance(self.position(to)) / self.terms.scale.voxel.x) as f32;
                    let jump = Jump { from, to, length, area: link.area, id, stamp };
                    self.jumps.push(jump);
                    self.jumps.extend(link.is_two_way.then_some(Jump { from: to, to: from, ..jump }));
                    self.links.insert(id, stamp);
                    self.has_one_way |= !link.is_two_way;
                }
                [Ok(end), Err(false)] | [Err(false), Ok(end)] => loose.push(end),
                _ => {}
            }
        }
        self.jumps.sort_by_key(|jump| jump.from.face);
        for (nth, site) in (0..).zip(&mut self.sites) {
            let [first, end] =
                [nth, nth + 1].map(|site| self.jumps.partition_point(|it| it.from.face.site < site));
            site.jumps = first..end;
        }
        loose
    }
}
