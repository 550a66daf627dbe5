//! Covers triangles with points, and gathers points into one for each voxel.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{DVec3, IVec3, Vec3};

/// Shows `visit` the barycentric weights of points at most `spacing` apart, and the area that each has.
///
/// The points stand in columns on the longest side, so a sliver costs its length and not the square of it.
pub(in crate::build) fn scatter(corners: [DVec3; 3], spacing: f64, mut visit: impl FnMut(DVec3, f64)) {
    let opposite = |at: usize| corners[(at + 2) % 3] - corners[(at + 1) % 3];
    let by_side = |&one: &usize, &other: &usize| {
        opposite(one).length_squared().total_cmp(&opposite(other).length_squared())
    };
    let apex = (0..3).max_by(by_side).expect("a triangle has corners");
    let (start, end, base) = ((apex + 1) % 3, (apex + 2) % 3, opposite(apex));
    let (rise, length) = (corners[apex] - corners[start], base.length());
    let height = base.cross(rise).length() / length;
    if !height.is_normal() {
        return;
    }
    let (foot, columns) = (rise.dot(base) / (length * length), (length / spacing).ceil());
    for along in (0..columns as u32).map(|column| (f64::from(column) + 0.5) / columns) {
        let top = if along < foot { along / foot } else { (1.0 - along) / (1.0 - foot) };
        let rows = (top * height / spacing).ceil();
        for up in (0..rows as u32).map(|row| top * (f64::from(row) + 0.5) / rows) {
            let mut weights = DVec3::ZERO;
            (weights[apex], weights[end]) = (up, along - up * foot);
            weights[start] = 1.0 - weights.element_sum();
            visit(weights, length / columns * top * height / rows);
        }
    }
}

/// A small piece of a surface.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::build) struct Speck {
    pub position: Vec3,
    pub colour: Vec3,
    pub area: f32,
}

impl Speck {
    /// Moves to the mean of both, by area.
    pub(super) fn absorb(&mut self, other: Self) {
        let area = other.area.clamp(1e-30, 1e30);
        self.area += area;
        self.position = self.position.lerp(other.position, area / self.area);
        self.colour = self.colour.lerp(other.colour, area / self.area);
    }
}

/// The mean of the specks in each voxel that has any.
#[derive(Debug, Default)]
pub(in crate::build) struct Specks(pub(super) HashMap<IVec3, Speck>);

impl Specks {
    pub(in crate::build) fn add(&mut self, voxel: IVec3, speck: Speck) {
        self.0.entry(voxel).or_default().absorb(speck);
    }

    pub(in crate::build) fn into_sorted(self) -> Vec<Speck> {
        let mut all = Vec::from_iter(self.0);
        all.sort_unstable_by_key(|(voxel, _)| voxel.to_array());
        all.into_iter().map(|(_, speck)| speck).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_lie_inside_and_leave_no_gap() {
        let mut rng = fastrand::Rng::with_seed(3);
        for case in 0..100 {
            let flatness = if case % 2 == 0 { 10.0 } else { 0.01 };
            let corners = [(); 3].map(|()| DVec3::new(rng.f64() * 10.0, rng.f64() * flatness, 0.0));
            let place = |weights: DVec3| glam::DMat3::from_cols(corners[0], corners[1], corners[2]) * weights;
            let mut points = Vec::new();
            scatter(corners, 0.5, |weights, _| {
                assert!(weights.min_element() > -1e-9, "case {case}: {weights}");
                points.push(place(weights));
            });
            for _ in 0..50 {
                let weights = DVec3::new(rng.f64(), rng.f64(), rng.f64());
                let probe = place(weights / weights.element_sum());
                assert!(points.iter().any(|point| point.distance(probe) < 0.5), "case {case}");
            }
        }
    }
}
