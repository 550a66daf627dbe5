//! Lines that show what streaming is doing, for the host to draw.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Streamer;
use crate::pack::{Bounds, CellId, State};
use crate::stream::demand::{Demand, Stock};
use crate::stream::source::Probe;

/// Straight pieces in a full circle.
const PIECES: f64 = 48.0;

const GREEN: [u8; 3] = [40, 200, 80];
const BLUE: [u8; 3] = [60, 130, 255];
const YELLOW: [u8; 3] = [250, 210, 40];
const RED: [u8; 3] = [240, 50, 50];
const ORANGE: [u8; 3] = [255, 130, 20];
const VIOLET: [u8; 3] = [180, 100, 240];
const GREY: [u8; 3] = [130, 130, 130];
const WHITE: [u8; 3] = [255, 255, 255];
const GRIDS: [[u8; 3]; 6] = [GREEN, BLUE, YELLOW, VIOLET, ORANGE, RED];

/// A coloured line in the world's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Its ends.
    pub ends: [DVec3; 2],
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
}

/// What the colours of debug lines tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colouring {
    /// A cell is green if activated (violet for a proxy), blue if loaded, yellow if loading, orange if kept out
    /// by the budget, red if failed and grey if prefetched. Sources are white.
    State,
    /// Each grid's cells, and each source's reach on that grid, have a colour of their own.
    Grid,
}

/// How far a cell is that is wanted, resident or prefetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Prefetched,
    Loading,
    KeptOut,
    Failed,
    Loaded,
    Activated,
}

impl Streamer {
    /// Each such cell, but for those of the navmesh.
    pub(crate) fn standings(&self) -> impl Iterator<Item = (CellId, Standing)> {
        let wanted = self.demands.iter().filter_map(|demand| demand.cell().zip(standing_of(demand)));
        let is_idle = |&cell: &CellId| self.demands.cell(cell).and_then(standing_of).is_none();
        let all =
            wanted.chain(self.prefetcher.cached().filter(is_idle).map(|cell| (cell, Standing::Prefetched)));
        all.filter(|&(cell, _)| {
            self.catalog.cell(cell).place.is_none_or(|it| Some(it.grid) != self.catalog.settings.nav_grid)
        })
    }

    pub(crate) fn debug_lines(&self, colouring: Colouring, mut draw: impl FnMut(Line)) {
        for (cell, standing) in self.standings() {
            let Some(place) = self.catalog.cell(cell).place else { continue };
            let colour = match standing {
                _ if colouring == Colouring::Grid => GRIDS[place.grid.index() % GRIDS.len()],
                Standing::Activated if self.catalog.is_proxy(cell) => VIOLET,
                Standing::Activated => GREEN,
                Standing::Loaded => BLUE,
                Standing::Failed => RED,
                Standing::Loading => YELLOW,
                Standing::KeptOut => ORANGE,
                Standing::Prefetched => GREY,
            };
            let (bounds, to_world) = self.catalog.own_bounds(cell);
            edges(bounds)
                .for_each(|ends| draw(Line { ends: ends.map(|end| to_world.transform_point3(end)), colour }));
        }
        for viewpoint in self.sources.viewpoints() {
            viewpoint.for_each_probe(&self.catalog, |probe| {
                let grid = probe.mount.shelf.grids[probe.id.index()];
                let colour =
                    if colouring == Colouring::State { WHITE } else { GRIDS[grid.index() % GRIDS.len()] };
                let to_world = probe.mount.to_world;
                outline(probe, |ends| {
                    draw(Line { ends: ends.map(|end| to_world.transform_point3(end)), colour });
                });
            });
        }
    }
}

fn standing_of(demand: &Demand) -> Option<Standing> {
    Some(match demand.state() {
        State::Activated => Standing::Activated,
        State::Loaded => Standing::Loaded,
        _ if demand.failure.is_some() => Standing::Failed,
        _ if demand.stock == Stock::Absent => return None,
        _ if demand.expected() > State::Unloaded => Standing::Loading,
        _ if demand.wanted() > State::Unloaded => Standing::KeptOut,
        _ => return None,
    })
}

/// The twelve edges of a box.
fn edges(bounds: Bounds) -> impl Iterator<Item = [DVec3; 2]> {
    let corner =
        move |bits: u8| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), bounds.max, bounds.min);
    (0..8).flat_map(move |from| {
        [1, 2, 4]
            .into_iter()
            .filter(move |bit| from & bit == 0)
            .map(move |bit| [corner(from), corner(from | bit)])
    })
}

/// Draws each shape as a level arc, with a sector's two sides. On a 3D grid, upright arcs rise from its ends.
fn outline(probe: &Probe<'_>, mut draw: impl FnMut([DVec3; 2])) {
    let level = |ground: DVec2| ground.extend(0.0).xzy();
    for lobe in &probe.lobes {
        let mut arc = |from: DVec3, towards: DVec3, angle: f64| {
            let pieces = (angle / TAU * PIECES).ceil();
            let at = |nth: u32| {
                let turn = DVec2::from_angle(angle * f64::from(nth) / pieces);
                lobe.centre + (from * turn.x + towards * turn.y) * lobe.radius
            };
            (0..pieces as u32).for_each(|nth| draw([at(nth), at(nth + 1)]));
        };
        let (sides, angle) = lobe.wedge.map_or(([DVec2::NEG_X, DVec2::X], TAU), |it| (it.edges, it.angle()));
        arc(level(sides[1]), level(sides[1].perp()), angle);
        if probe.grid.is_3d {
            sides.into_iter().for_each(|side| arc(DVec3::NEG_Y, level(side), TAU / 2.0));
        }
        if lobe.wedge.is_some() {
            sides.into_iter().for_each(|side| draw([lobe.centre, lobe.centre + level(side) * lobe.radius]));
        }
    }
}
