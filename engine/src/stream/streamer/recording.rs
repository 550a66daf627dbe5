//! What a recorder asks of streaming.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Streamer;
use crate::pack::{CellId, GridId, GroupId, GroupInfo, State};
use crate::stream::{Lag, Reason};

/// One shape of a source on one grid, from above.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sector {
    pub grid: GridId,
    pub centre: DVec3,
    pub radius: f64,
    /// Where it starts, from +x towards +z, and how far it goes on: in radians.
    pub arc: [f64; 2],
}

impl Streamer {
    pub(crate) fn for_each_sector(&self, mut visit: impl FnMut(Sector)) {
        for viewpoint in self.sources.viewpoints() {
            viewpoint.for_each_probe(&self.catalog, |probe| {
                let (grid, to_world) = (probe.mount.shelf.grids[probe.id.index()], probe.mount.to_world);
                for lobe in probe.lobes.iter().filter(|_| Some(grid) != self.catalog.settings.nav_grid) {
                    let start =
                        |edge: DVec2| to_world.transform_vector3(edge.extend(0.0).xzy()).xz().to_angle();
                    let arc = lobe.wedge.map_or([0.0, TAU], |wedge| [start(wedge.edges[1]), wedge.angle()]);
                    visit(Sector {
                        grid,
                        centre: to_world.transform_point3(lobe.centre),
                        radius: lobe.radius,
                        arc,
                    });
                }
            });
        }
    }

    /// Whether a cell is close to a source that would have it activated, and is not.
    pub(crate) fn is_late(&self, cell: CellId) -> bool {
        let is_missed = self
            .demands
            .cell(cell)
            .filter(|it| it.wanted() == State::Activated && !it.shown && it.lag > Lag::None);
        is_missed.is_some_and(|demand| !demand.is_proxy)
    }

    /// Why a cell is wanted, as a clause.
    pub(crate) fn motive(&self, cell: CellId) -> String {
        match self.out_of_reach(cell) {
            _ if self.catalog.cell(cell).place.is_none() => "its actors are not spatial".into(),
            Reason::OutOfRange { distance, range } if distance <= range => {
                format!("it is {distance:.0} m from a source that reaches {range:.0} m")
            }
            _ if self.catalog.is_proxy(cell) => "it stands in for cells that are wanted".into(),
            _ => "a source has reached it".into(),
        }
    }

    /// A group, with the name of its first object and the number of its objects if it is resident.
    pub(crate) fn look_into(&self, id: GroupId) -> (GroupInfo<'_>, Option<(&str, usize)>) {
        (
            self.catalog.group(id),
            self.residency.group(id).and_then(|group| Some((group.object(0).ok()?.name, group.len()))),
        )
    }
}
