//! Which cells a source reaches, and how soon it needs each.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3, Vec3Swizzles};

use super::Source;
use super::wedge::Wedge;
use crate::pack::{Bounds, CellId, Coverage, Grid, GridId, Shape, State};
use crate::stream::catalog::{Catalog, Mount};

/// The speed at which even a source at rest is taken to be closing on every cell, in metres a second.
const IDLE_SPEED: f64 = 10.0;

/// Further than any cell, and small enough to be multiplied.
const BOUNDLESS: f64 = 1e30;

/// How a source reaches a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::stream) enum Reach {
    /// It wants the cell.
    Range,
    /// It keeps the cell, if that is wanted already.
    Margin,
}

/// A source where it is, or where it may be.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Viewpoint<'a> {
    pub source: &'a Source,
    pub position: DVec3,
    /// Where cells are ranked from.
    pub anchor: DVec3,
    pub state: State,
}

impl<'a> Viewpoint<'a> {
    pub(super) fn of(source: &'a Source) -> Self {
        let state = if source.enabled { source.coverage.state } else { State::Unloaded };
        Self { source, position: source.position, anchor: source.position, state }
    }

    /// Gives `each` a probe for every grid that it streams, of every pack.
    pub(in crate::stream) fn for_each_probe(&self, catalog: &Catalog, mut each: impl FnMut(&Probe<'_>)) {
        for mount in catalog.staying() {
            for (id, grid) in (0..).map(GridId).zip(&mount.settings().grids) {
                let is_left_out =
                    grid.client_only && catalog.is_server || grid.is_proxy() && !mount.shelf.draws();
                if !is_left_out && self.streams(mount, id) {
                    each(&Probe::new(self, catalog, mount, id));
                }
            }
        }
    }

    fn streams(&self, mount: &Mount, own: GridId) -> bool {
        let (Coverage { grids, proxies, .. }, ids) = (&self.source.coverage, &mount.shelf.grids);
        if mount.settings().nav_grid == Some(own) {
            // The tiles of a mounted pack do not lie on the world's lattice, nor know of the world's geometry.
            return mount.id.is_none() && (grids.contains(GridId(0)) || grids.contains(own));
        }
        match (mount.settings().grids[own.index()].proxy_of, proxies) {
            (None, _) => grids.contains(ids[own.index()]),
            (Some(_), Some(proxies)) => proxies.contains(ids[own.index()]),
            (Some(of), None) => {
                (0..).map(GridId).zip(ids).any(|(own, &id)| of.contains(own) && grids.contains(id))
            }
        }
    }
}

/// One shape of a probe.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Lobe {
    pub centre: DVec3,
    pub radius: f64,
    pub wedge: Option<Wedge>,
}

/// A viewpoint on one grid, in the space of that grid's pack.
#[derive(Debug)]
pub(in crate::stream) struct Probe<'a> {
    catalog: &'a Catalog,
    pub mount: &'a Mount,
    pub grid: &'a Grid,
    pub lobes: ArrayVec<Lobe, { Coverage::MAX_SHAPES }>,
    /// In its pack.
    pub id: GridId,
    /// One along each axis that the grid measures.
    axes: DVec3,
    position: DVec3,
    anchor: DVec3,
    facing: DVec3,
    velocity: DVec3,
    /// From the position to the furthest point that it reaches.
    extent: f64,
}

impl<'a> Probe<'a> {
    fn new(viewpoint: &Viewpoint<'_>, catalog: &'a Catalog, mount: &'a Mount, id: GridId) -> Self {
        let (Viewpoint { source, .. }, grid, to_pack) =
            (viewpoint, &mount.settings().grids[id.index()], &mount.to_pack);
        let Coverage { range, range_scale, ref shapes, .. } = source.coverage;
        let (position, ahead) = (to_pack.transform_point3(viewpoint.position), source.heading());
        let lobe = |shape: &Shape| {
            let offset =
                ahead.cross(DVec3::Y) * shape.offset.x + DVec3::Y * shape.offset.y - ahead * shape.offset.z;
            let least = if grid.is_proxy() { grid.loading_range } else { 0.0 };
            let range = shape.range.or(range).unwrap_or(grid.loading_range).max(least);
            let middle = || to_pack.transform_vector3(DQuat::from_rotation_y(shape.yaw.to_radians()) * ahead);
            Lobe {
                centre: position + to_pack.transform_vector3(offset),
                radius: [range, range_scale, shape.range_scale].map(|it| it.min(BOUNDLESS)).iter().product(),
                wedge: (shape.angle < 360.0).then(|| Wedge::new(middle().xz(), shape.angle)).flatten(),
            }
        };
        let lobes: ArrayVec<_, _> =
            if shapes.is_empty() { &[Shape::SPHERE] } else { &shapes[..] }.iter().map(lobe).collect();
        Self {
            catalog,
            mount,
            grid,
            id,
            axes: grid.flatten(DVec3::ONE),
            position,
            anchor: to_pack.transform_point3(viewpoint.anchor),
            facing: grid
                .flatten(to_pack.transform_vector3(source.facing.unwrap_or_default()))
                .normalize_or_zero(),
            velocity: to_pack.transform_vector3(source.velocity),
            extent: lobes
                .iter()
                .map(|it| it.radius + grid.flatten(it.centre - position).length())
                .fold(0.0, f64::max),
            lobes,
        }
    }

    /// Visits each cell that it reaches, with the cell's bounds in its pack's space.
    #[inline]
    pub(in crate::stream) fn for_each_cell(&self, mut visit: impl FnMut(CellId, &Bounds, Reach)) {
        let radius = self.radius();
        self.mount.shelf.provider.for_each_near(self.id, self.position, radius, &mut |cell, bounds| {
            if let Some(reach) = self.reach(bounds) {
                visit(self.mount.cell_id(cell), bounds, reach);
            }
        });
        let Some(grid) = self.runtime_grid().filter(|_| !self.catalog.runtime.is_unused()) else { return };
        for slot in self.catalog.runtime.near(grid, self.centre(), radius) {
            let bounds = self.mount.id.map_or(slot.bounds, |_| slot.bounds.transformed(&self.mount.to_pack));
            if let Some(reach) = self.reach(&bounds) {
                visit(slot.cell, &bounds, reach);
            }
        }
    }

    /// The world's grid whose runtime cells it probes. The base pack sets the ranges of the grids that it has.
    pub(in crate::stream) fn runtime_grid(&self) -> Option<GridId> {
        let (grid, of_base) =
            (self.mount.shelf.grids[self.id.index()], &self.catalog.mounts()[0].shelf.grids);
        (!self.grid.is_proxy() && (self.mount.id.is_none() || grid.index() >= of_base.len())).then_some(grid)
    }

    /// How it reaches a box of the world's space.
    pub(in crate::stream) fn reach_in_world(&self, bounds: &Bounds) -> Option<Reach> {
        self.reach(&self.mount.id.map_or(*bounds, |_| bounds.transformed(&self.mount.to_pack)))
    }

    /// In the world's space.
    pub(in crate::stream) fn centre(&self) -> DVec3 {
        self.mount.to_world.transform_point3(self.position)
    }

    /// No cell that it wants or keeps is further from its centre.
    pub(in crate::stream) fn radius(&self) -> f64 {
        self.extent + self.grid.widest_margin()
    }

    #[inline]
    fn reach(&self, bounds: &Bounds) -> Option<Reach> {
        let within = |slack: f64| {
            self.lobes.iter().any(|lobe| match &lobe.wedge {
                None => self.gap(lobe.centre, bounds).length_squared() <= (lobe.radius + slack).powi(2),
                Some(wedge) => {
                    let height = (self.gap(lobe.centre, bounds).y.abs() - slack).max(0.0);
                    let (min, max) = (bounds.min - lobe.centre - slack, bounds.max - lobe.centre + slack);
                    height <= lobe.radius
                        && wedge.touches(min.xz(), max.xz(), (lobe.radius.powi(2) - height.powi(2)).sqrt())
                }
            })
        };
        within(0.0)
            .then_some(Reach::Range)
            .or_else(|| within(self.grid.unload_margin).then_some(Reach::Margin))
    }

    /// The square of the distance by which a cell is ranked.
    #[inline]
    pub(in crate::stream) fn remoteness(&self, bounds: &Bounds) -> f64 {
        self.gap(self.anchor, bounds).length_squared()
    }

    /// How far away a cell is, in metres.
    pub(in crate::stream) fn distance(&self, bounds: &Bounds) -> f64 {
        self.gap(self.position, bounds).length()
    }

    /// How far it reaches, in metres.
    pub(in crate::stream) fn extent(&self) -> f64 {
        self.extent
    }

    /// About how many seconds pass before a cell is needed: up to twice as many if it is behind.
    pub(in crate::stream) fn time_to(&self, bounds: &Bounds) -> f64 {
        let (direction, distance) = self.gap(self.position, bounds).normalize_and_length();
        let detour = 1.5 - 0.5 * direction.dot(self.facing);
        distance * detour / (IDLE_SPEED + direction.dot(self.velocity).max(0.0))
    }

    /// From a point to the nearest point of a box.
    #[inline]
    fn gap(&self, from: DVec3, bounds: &Bounds) -> DVec3 {
        (from.max(bounds.min).min(bounds.max) - from) * self.axes
    }
}
