//! Finds the columns that a triangle or a heightfield touches, and the heights that it has in each.
//!
//! No polygon is clipped. Each row's extent comes from the triangle's edges, and each column's heights from the
//! separating axes of a triangle and a box (Schwarz and Seidel, 2010), which are linear along the row.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::field::DEPTH;
use crate::pack::Heightfield;

/// What reaches less than this into a voxel does not touch it, so that rounding decides nothing.
const GRAZE: f64 = 1e-3;
/// A face is upright, or is seen on edge, if its normal has less than this share along that axis.
const ON_EDGE: f64 = 1e-3;

/// The cells from `min` to `max`, of those below `side`. What has no width lies in one.
#[inline]
pub(super) fn cells(min: f64, max: f64, side: usize) -> Range<usize> {
    let first = min + GRAZE;
    let end = greater(max - GRAZE, first) + 1.0;
    (first as u32 as usize).min(side)..(end as u32 as usize).min(side)
}

/// Unlike `max`, it is one instruction.
#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn voxels(low: f64, high: f64) -> [i32; 2] {
    [low + GRAZE, greater(high, low) + (1.0 - GRAZE)].map(|y| (y as i32).clamp(1, 2 * DEPTH))
}

/// Bounds on the height in the column at x: `base + x * slope`, less `below` and plus `above`.
#[derive(Clone, Copy, Debug)]
struct Band {
    base: f64,
    slope: DVec2,
    below: f64,
    above: f64,
}

impl Band {
    /// That of a plane through `point`.
    #[inline]
    fn new(point: DVec3, slope: DVec2) -> Self {
        let spread = slope.abs().element_sum() / 2.0;
        Self { base: point.y + slope.dot(0.5 - point.xz()), slope, below: spread, above: spread }
    }
}

/// Shows `visit` each column that a triangle touches, with its lowest and highest voxel there.
#[inline]
pub(super) fn triangle(corners: [DVec3; 3], is_steep: bool, side: usize, visit: impl FnMut(usize, [i32; 2])) {
    let [mut a, mut b, mut c] = corners;
    (a, b) = if b.z < a.z { (b, a) } else { (a, b) };
    (b, c) = if c.z < b.z { (c, b) } else { (b, c) };
    (a, b) = if b.z < a.z { (b, a) } else { (a, b) };
    if is_steep { steep([a, b, c], side, visit) } else { gentle([a, b, c], side, visit) }
}

/// Shows `visit` each row that a triangle touches, with its least and greatest x and y there. Its corners are sorted by z.
#[inline(always)]
fn for_each_row([a, b, c]: [DVec3; 3], side: usize, mut visit: impl FnMut(usize, DVec2, DVec2)) {
    let along = |from: DVec3, to: DVec3| (to - from).xy() / greater(to.z - from.z, GRAZE * GRAZE);
    let (long, first, second) = (along(a, c), along(a, b), along(b, c));
    let slice = |z: f64| {
        let short = if z < b.z { a.xy() + first * (z - a.z) } else { b.xy() + second * (z - b.z) };
        let long = a.xy() + long * (z - a.z);
        (short.min(long), short.max(long))
    };
    let rows = cells(a.z, c.z, side);
    let mut z = f64::from(rows.start as u32);
    let mut near = if a.z + GRAZE >= z { (a.xy(), a.xy()) } else { slice(z) };
    for row in rows {
        let far = if c.z - GRAZE <= z + 1.0 { (c.xy(), c.xy()) } else { slice(z + 1.0) };
        let (mut min, mut max) = (near.0.min(far.0), near.1.max(far.1));
        if (z - GRAZE <= b.z) & (b.z <= z + 1.0 + GRAZE) {
            (min, max) = (min.min(b.xy()), max.max(b.xy()));
        }
        (near, z) = (far, z + 1.0);
        visit(row, min, max);
    }
}

/// Its plane bounds it closely enough, and is followed in fixed point.
#[inline]
fn gentle([a, b, c]: [DVec3; 3], side: usize, mut visit: impl FnMut(usize, [i32; 2])) {
    const SHIFT: u32 = 24;
    let fixed = |value: f64| (lesser(greater(value, -1e9), 1e9) * f64::from(1 << SHIFT)) as i64;
    let normal = (b - a).cross(c - a);
    let plane = Band::new(a, -normal.xz() / normal.y);
    let [low, high] = [plane.base - plane.below + GRAZE, plane.base + plane.above + (1.0 - GRAZE)].map(fixed);
    let [along, across] = plane.slope.clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).to_array().map(fixed);
    let [least, most] = voxels(lesser(lesser(a.y, b.y), c.y), greater(greater(a.y, b.y), c.y)).map(i64::from);
    for_each_row([a, b, c], side, |row, min, max| {
        for x in cells(min.x, max.x, side) {
            let rise = along * x as i64 + across * row as i64;
            visit(row * side + x, [low, high].map(|it| ((it + rise) >> SHIFT).max(least).min(most) as i32));
        }
    });
}

#[inline]
fn steep(corners: [DVec3; 3], side: usize, mut visit: impl FnMut(usize, [i32; 2])) {
    let mut bands = None;
    for_each_row(corners, side, |row, min, max| {
        let columns = cells(min.x, max.x, side);
        if max.x - min.x <= 1.0 {
            let heights = voxels(min.y, max.y);
            return columns.for_each(|x| visit(row * side + x, heights));
        }
        let bands = bands.get_or_insert_with(|| bands_of(corners));
        for x in columns {
            let (mut low, mut high) = (min.y, max.y);
            for band in &*bands {
                let middle =
                    band.base + band.slope.dot(DVec2::new(f64::from(x as u32), f64::from(row as u32)));
                (low, high) = (greater(low, middle - band.below), lesser(high, middle + band.above));
            }
            visit(row * side + x, voxels(lesser(low, max.y), high));
        }
    });
}

/// Those of its plane, and of its edges as they are seen along z.
fn bands_of([a, b, c]: [DVec3; 3]) -> ArrayVec<Band, 4> {
    let normal = (b - a).cross(c - a);
    let (least, mut bands) = (normal.abs().max_element() * ON_EDGE, ArrayVec::new());
    if normal.y.abs() > least {
        bands.push(Band::new(a, -normal.xz() / normal.y));
    }
    for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|_| normal.z.abs() > least) {
        let edge = (to - from).xy();
        if edge.x.abs() > GRAZE {
            let band = Band::new(from, DVec2::new(edge.y / edge.x, 0.0));
            let is_under = edge.x * normal.z > 0.0;
            bands.push(if is_under {
                Band { above: f64::INFINITY, ..band }
            } else {
                Band { below: f64::INFINITY, ..band }
            });
        }
    }
    bands
}

/// Shows `visit` each column whose middle a heightfield covers, with its voxels there and its slope in voxels a cell.
///
/// `origin` and `step` are its lattice's, in the field's units.
#[inline]
pub(super) fn heightfield(
    ground: &Heightfield<'_>,
    (origin, step): (DVec3, DVec3),
    side: usize,
    mut visit: impl FnMut(usize, [i32; 2], DVec2),
) {
    let (size, pace) = (ground.lattice().size, step.xz().recip());
    let end = origin.xz() + (size - 1).as_dvec2() * step.xz();
    // A middle on the line between two heightfields goes to both.
    let covered = |axis: usize| {
        let [first, end] = [origin.xz()[axis] + (0.5 - GRAZE), end[axis] + (0.5 + GRAZE)];
        (first as u32 as usize..(end as u32 as usize).min(side)).map(move |cell| {
            let at = (f64::from(cell as u32) + 0.5 - origin.xz()[axis]) * pace[axis];
            let square = (at as u32).min(size[axis] - 2);
            (cell, square as usize, at - f64::from(square))
        })
    };
    for (row, square, v) in covered(1) {
        let (near, far) = ground.samples()[square * size.x as usize..].split_at(size.x as usize);
        for (x, square, u) in covered(0) {
            let [a, b, c, d] = [near[square], near[square + 1], far[square], far[square + 1]].map(f64::from);
            let rise = if u >= v { DVec2::new(b - a, d - b) } else { DVec2::new(d - c, c - a) };
            let (middle, slope) = (origin.y + (a + rise.x * u + rise.y * v) * step.y, rise * pace * step.y);
            let spread = slope.abs().element_sum() / 2.0;
            visit(row * side + x, voxels(middle - spread, middle + spread), slope);
        }
    }
}
