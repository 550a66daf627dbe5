//! Says why a place has no mesh, by baking its tile again and looking at each stage.

use std::fmt;

use glam::{DVec3, Vec3Swizzles};

use super::field::{Cover, DEPTH};
use super::floors::Floors;
use super::sheets::Sheets;
use super::{Baker, Plot, bins};
use crate::nav::{Geometry, NavError};
use crate::pack::Surface;

/// What baking makes of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is on the mesh.
    Walkable,
    /// Nothing is within an agent's height of it.
    NoGround,
    /// What is there is too steep, or faces down.
    TooSteep,
    /// An obstacle or a blocking actor is there.
    Blocked,
    /// It is in something, or under something that leaves too little headroom.
    NoHeadroom,
    /// It is at a drop, or on steps that are too steep.
    Brink,
    /// It is within an agent's radius of a wall or a drop.
    NearEdge,
    /// It is on an island that is too small to keep.
    SmallIsland,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Walkable => "it is on the mesh",
            Self::NoGround => {
                "there is no ground within an agent's height of it, or the actor there is ignored"
            }
            Self::TooSteep => "the surface is steeper than `max_slope`, or faces down",
            Self::Blocked => "an obstacle or a blocking actor is there",
            Self::NoHeadroom => "it is inside something, or has less than `agent_height` above it",
            Self::Brink => "it is at a drop of more than `agent_climb`",
            Self::NearEdge => "it is within `agent_radius` of a wall or a drop",
            Self::SmallIsland => "it is on an island smaller than `min_island`",
        })
    }
}

impl Baker {
    /// What becomes of the ground at a point.
    pub fn explain(&self, geometry: &Geometry<'_>, point: DVec3) -> Result<Verdict, NavError> {
        let (key, rules) = (self.scale.tile_at(crate::nav::error::check_point(point)?), &self.rules);
        let Some((_, bin)) = bins::sort(geometry, [key; 2], rules)?.pop() else {
            return Ok(Verdict::NoGround);
        };
        let plot = Plot { baker: self, geometry, key, bin };
        let local = plot.local()(point);
        let cell = (local.xz().as_ivec2() - rules.halo as i32)
            .clamp(glam::IVec2::ZERO, glam::IVec2::splat(rules.cells as i32 - 1));
        let y = (local.y as i32).clamp(0, 2 * DEPTH);
        Ok(self.with_arena(|arena| {
            let field = plot.rasterise(arena);
            let floors = Floors::new(&field, rules, arena);
            let sheets = Sheets::new(&floors, rules, arena);
            let gap = |&floor: &usize| (field.spans[floor].low - y).max(y - field.spans[floor].high);
            let Some(floor) =
                field.column(rules.column_at(cell)).min_by_key(gap).filter(|it| gap(it) <= rules.height)
            else {
                return Verdict::NoGround;
            };
            let span = &field.spans[floor];
            let is_on_island = || {
                sheets
                    .members
                    .iter()
                    .any(|it| Some(sheets.runs[it[0] as usize].sheet) == sheets.sheet_of(floor))
            };
            match span.cover {
                cover if cover.surface() == Surface::Blocking => Verdict::Blocked,
                Cover::NONE => Verdict::TooSteep,
                _ if span.high - y > rules.climb => Verdict::NoHeadroom,
                _ if !span.is_floor(rules.climb) => Verdict::TooSteep,
                _ if floors.is_brink(floor) => Verdict::Brink,
                _ if !floors.is_kept(floor) => Verdict::NearEdge,
                _ if !is_on_island() => Verdict::SmallIsland,
                _ => Verdict::Walkable,
            }
        }))
    }
}
