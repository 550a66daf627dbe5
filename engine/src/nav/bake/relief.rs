//! Samples the ground under each polygon, so that heights follow it between the corners.

use glam::{DVec2, IVec2};

use super::Rules;
use super::floors::Floors;
use super::outline::Vertex;
use super::sheets::Sheets;
use crate::nav::convex::{nearest_along, nearest_on};
use crate::nav::scale::squares;
use crate::nav::tile::STRIDE;

pub(super) struct Relief<'a> {
    pub floors: &'a Floors<'a>,
    pub sheets: &'a Sheets<'a>,
    pub rules: &'a Rules,
}

impl Relief<'_> {
    /// Adds the heights of the points of the lattice in the box around a polygon of a sheet, above its first corner.
    /// `rim` is those of its edges that are on the sheet's outline, and its other corners twice.
    pub(super) fn sample(
        &self,
        (sheet, base): (u32, i32),
        corners: &[DVec2],
        rim: &[[&Vertex; 2]],
        samples: &mut Vec<i16>,
    ) {
        let (min, max) =
            corners.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let (min, max, mut own) = (min.as_ivec2(), max.as_ivec2(), base);
        for point in squares(min / STRIDE, (max + STRIDE - 1) / STRIDE).map(|it| it * STRIDE) {
            // Outside the polygon there may be another floor, even another of this sheet. So there may be just inside it,
            // where simplifying has moved its outline.
            let nearest = nearest_on(corners, point.as_dvec2());
            if (nearest - point.as_dvec2()).abs().max_element() < 1.5 * f64::from(STRIDE) {
                let under = self.height_in(sheet, nearest.as_ivec2().min(max - 1));
                let carries_on = under.filter(|height| (height - own).abs() <= self.rules.climb);
                own = carries_on.or_else(|| height_on_rim(rim, nearest)).or(under).unwrap_or(own);
            }
            samples.push((self.height_at(point, own) - base).clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        }
    }

    fn height_in(&self, sheet: u32, cell: IVec2) -> Option<i32> {
        let mut floors = self.floors.field.column(self.rules.column_at(cell));
        floors.find(|&it| self.sheets.sheet_of(it) == Some(sheet)).map(|it| self.floors.height(it))
    }

    /// That of the floor at a corner of the lattice that carries on from one at `near`.
    ///
    /// A cell has the height of its highest corner, so the lowest of the four around a corner has the corner's own.
    fn height_at(&self, point: IVec2, near: i32) -> i32 {
        let field = self.floors.field;
        let reach = (STRIDE * self.rules.rise).max(self.rules.climb).min(self.rules.height / 2);
        let columns =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|back| self.rules.column_at(point - back));
        let spans = columns.into_iter().flat_map(|column| field.column(column)).map(|it| &field.spans[it]);
        let heights = spans.filter(|it| (it.high - near).abs() <= reach && it.is_floor(self.rules.climb));
        heights.map(|it| it.high).min().unwrap_or(near)
    }
}

/// That of the nearest edge, if a point is as near as simplifying reaches. An outline keeps close to its floor.
fn height_on_rim(rim: &[[&Vertex; 2]], point: DVec2) -> Option<i32> {
    let each = rim.iter().map(|&[from, to]| {
        let ends = [from.at, to.at].map(|it| it.as_dvec2());
        let nearest = nearest_along(ends, point);
        let share =
            (nearest - ends[0]).abs().element_sum() / (ends[1] - ends[0]).abs().element_sum().max(1.0);
        (
            (nearest.distance_squared(point) * 16.0) as i32,
            from.height + (f64::from(to.height - from.height) * share) as i32,
        )
    });
    each.min().filter(|&(sixteenths, _)| sixteenths <= 16 * 9).map(|(_, height)| height)
}
