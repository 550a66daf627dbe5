//! What a navmesh needs to know of the cells that lie under it.

use std::sync::Arc;

use cellstream_io::Pin;
use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::Streamer;
use crate::entity::Actors;
use crate::pack::{Bounds, CellId, ClassId, GridId, GridSet, Group, LayerId, Settings, State, VALIDATED};
use crate::stream::Made;

/// A cell's own group, kept in place for another thread to read.
#[derive(Clone, Debug)]
pub(crate) struct HeldCell {
    bytes: Held,
    settings: Arc<Settings>,
    pub to_world: DAffine3,
}

#[derive(Clone, Debug)]
enum Held {
    Pinned(Pin),
    Made(Made),
}

impl HeldCell {
    pub(crate) fn group(&self) -> Group<'_> {
        match &self.bytes {
            Held::Pinned(pin) => Group::open(pin).expect(VALIDATED),
            Held::Made(made) => made.group(),
        }
    }

    pub(crate) fn actors(&self) -> Actors<'_> {
        Actors::new(self.group().cell().expect(VALIDATED), &self.settings, 0..usize::MAX)
            .mounted_at(&self.to_world)
    }
}

impl Streamer {
    /// `None` unless the cell has begun to arrive and has not left.
    pub(crate) fn hold(&self, cell: CellId) -> Option<HeldCell> {
        let (group, (settings, &to_world)) = (self.demands.cell(cell)?.group, self.catalog.frame_of(cell)?);
        self.residency.group(group)?.cell().ok()?;
        let made = || self.catalog.runtime.of_cell(cell)?.content.clone().map(Held::Made);
        let bytes = self.residency.pin(group).map(Held::Pinned).or_else(made)?;
        Some(HeldCell { bytes, settings: settings.clone(), to_world })
    }

    /// Whether a cell is that of an actor that has moved or been spawned.
    pub(crate) fn is_loose(&self, cell: CellId) -> bool {
        self.catalog.runtime.of_cell(cell).is_some_and(|slot| slot.is_loose)
    }

    pub(crate) fn loads(&self, class: ClassId) -> bool {
        !self.catalog.leaves_out(class)
    }

    /// Whether the base pack's actors on these layers can be activated.
    pub(crate) fn activates(&self, layers: &[LayerId]) -> bool {
        self.layers.terms(layers, self.catalog.settings.layer_logic).cap == State::Activated
    }

    /// Whether the world's ground is on a grid: it is the first, or has generated tiles.
    pub(crate) fn is_ground(&self, grid: GridId) -> bool {
        grid == GridId(0) || self.catalog.runtime.planes.iter().any(|plane| plane.grid() == grid)
    }

    /// The grids that any source streams.
    pub(crate) fn streamed_grids(&self) -> GridSet {
        let left_out =
            self.sources.viewpoints().fold(GridSet::ALL, |rest, it| rest & !it.source.coverage.grids);
        !left_out
    }

    /// Shows `visit` the bounds of each generated tile, and each cell that may have a footing on one of some grids, that
    /// overlaps a region in x and z and that its layers would activate, but that is not on show.
    pub(crate) fn for_each_gap(&self, region: Bounds, grids: GridSet, mut visit: impl FnMut(Bounds)) {
        let is_shown = |cell| self.demands.cell(cell).is_some_and(|demand| demand.shown);
        let is_gap = |cell| !is_shown(cell) && self.catalog.terms(cell, &self.layers).cap == State::Activated;
        let (centre, reach): (DVec3, _) = (region.centre(), region.size().xz() / 2.0);
        for plane in self.catalog.runtime.planes.iter().filter(|plane| self.activates(plane.tiling.terms().1))
        {
            plane.unopened(centre, reach).for_each(&mut visit);
            let cells = plane.cells(centre, reach.max_element()).filter(|&cell| !is_shown(cell));
            cells.for_each(|cell| visit(self.catalog.cell(cell).bounds));
        }
        for mount in self.catalog.staying().filter(|mount| mount.settings().nav.is_some()) {
            let (centre, solid) = (mount.to_pack.transform_point3(centre), mount.settings().solid_grids);
            let all = (0..).map(GridId).zip(&mount.shelf.grids);
            for (own, _) in all.filter(|&(own, &grid)| solid.contains(own) && grids.contains(grid)) {
                mount.shelf.provider.for_each_near(own, centre, reach.length(), &mut |cell, bounds| {
                    if is_gap(mount.cell_id(cell)) {
                        visit(bounds.transformed(&mount.to_world));
                    }
                });
            }
        }
    }
}
