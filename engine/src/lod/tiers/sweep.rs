//! The kernel: finds the rows whose tiers may have changed, with SIMD over columns of `f32`.
//!
//! Each row keeps the band of distances within which none of its tiers changes, so the kernel's cost does not depend
//! on the number of tiers. It only sifts: it allows for every rounding, and what it cannot clear is decided in `f64`.
//! Tiers are therefore exact anywhere in a world, and the same on every processor.

use std::ops::Range;

use glam::{DVec3, Vec3};
use multiversion::multiversion;

/// The rows of a [`Sheet`], which is what one job sweeps.
pub(super) const ROWS: usize = 1024;
/// The rows whose distances stay in registers.
const LANES: usize = u32::BITS as usize;

type Column<T> = [[T; LANES]; ROWS / LANES];

/// The length of one step of a [`Band`], in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler(f32);

impl Ruler {
    /// One whose middle is at the greatest distance at which a tier changes.
    pub(super) fn spanning(outermost: f64) -> Self {
        Self(outermost.max(1.0) as f32 * 2.0 / f32::from(u16::MAX))
    }

    /// Rounds inwards. The end of the ruler stands for no end.
    pub(super) fn band(self, distances: Range<f64>) -> Band {
        let step = f64::from(self.0);
        Band { low: (distances.start / step).ceil() as u16, high: (distances.end / step) as u16 }
    }
}

/// Distances from the nearest viewer, in steps of a [`Ruler`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    low: u16,
    high: u16,
}

impl Band {
    pub(super) const NONE: Self = Self { low: u16::MAX, high: 0 };
    const ALL: Self = Self { low: 0, high: u16::MAX };
}

/// The viewers as the kernel sees them.
#[derive(Debug)]
pub(super) struct Lens {
    viewers: Vec<Vec3>,
    step: f32,
    /// The most that a distance on the ruler can be out by, in metres.
    blur: f32,
}

impl Lens {
    pub(super) fn new(ruler: Ruler) -> Self {
        Self { viewers: Vec::new(), step: ruler.0, blur: 0.0 }
    }

    pub(super) fn focus(&mut self, viewers: &[DVec3]) {
        self.viewers.clear();
        self.viewers.extend(viewers.iter().map(|viewer| viewer.as_vec3()));
        // A viewer and a row close to it are each rounded by half an epsilon of their distance from the origin.
        // The step covers what grows with the distance between them, sixty times over.
        let farthest = viewers.iter().map(|viewer| viewer.length()).fold(0.0, f64::max);
        self.blur = farthest as f32 * (1.01 * f32::EPSILON) + self.step;
    }

    /// The squared distance that stands for all greater ones: past every edge, and short of the ruler's end.
    #[inline(always)]
    fn horizon(&self) -> f32 {
        square(self.step * 0.75 * f32::from(u16::MAX))
    }

    #[inline(always)]
    fn clears(&self, squared: f32, Band { low, high }: Band) -> bool {
        let (low, high) = (f32::from(low) * self.step + self.blur, f32::from(high) * self.step - self.blur);
        (square(low) < squared) & (squared < high * high.abs())
    }
}

#[inline(always)]
fn square(value: f32) -> f32 {
    value * value
}

/// The columns of [`ROWS`] rows.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Sheet {
    x: Column<f32>,
    y: Column<f32>,
    z: Column<f32>,
    low: Column<u16>,
    high: Column<u16>,
    /// A bit for each row that the last sweep could not clear.
    suspects: [u32; ROWS / LANES],
}

impl Sheet {
    pub(super) const VACANT: Self = Self {
        x: [[f32::MAX; _]; _],
        y: [[0.0; _]; _],
        z: [[0.0; _]; _],
        low: [[Band::ALL.low; _]; _],
        high: [[Band::ALL.high; _]; _],
        suspects: [0; _],
    };

    #[inline]
    pub(super) fn place(&mut self, row: usize, position: DVec3) {
        for (column, value) in [&mut self.x, &mut self.y, &mut self.z].into_iter().zip(position.to_array()) {
            column.as_flattened_mut()[row] = value as f32;
        }
    }

    #[inline]
    pub(super) fn confine(&mut self, row: usize, band: Band) {
        (self.low.as_flattened_mut()[row], self.high.as_flattened_mut()[row]) = (band.low, band.high);
    }

    pub(super) fn vacate(&mut self, row: usize) {
        self.place(row, DVec3::X * f64::from(f32::MAX));
        self.confine(row, Band::ALL);
    }

    pub(super) fn suspects(&self) -> [u32; ROWS / LANES] {
        self.suspects
    }
}

/// Marks the rows that may have left their bands. The processor's widest form is chosen at the first call.
#[multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
pub(super) fn sweep(sheet: &mut Sheet, lens: &Lens) {
    for block in 0..ROWS / LANES {
        let (x, y, z) = (&sheet.x[block], &sheet.y[block], &sheet.z[block]);
        let mut nearest = [lens.horizon(); LANES];
        for viewer in &lens.viewers {
            for lane in 0..LANES {
                let squared =
                    square(x[lane] - viewer.x) + square(y[lane] - viewer.y) + square(z[lane] - viewer.z);
                // Unlike `min`, this is one instruction.
                nearest[lane] = if squared < nearest[lane] { squared } else { nearest[lane] };
            }
        }
        let mut cleared = 0;
        for (lane, squared) in nearest.into_iter().enumerate() {
            let band = Band { low: sheet.low[block][lane], high: sheet.high[block][lane] };
            cleared |= u32::from(lens.clears(squared, band)) << lane;
        }
        sheet.suspects[block] = !cleared;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lod::bits::ones;

    #[test]
    fn the_chosen_form_marks_what_the_scalar_form_does_and_clears_no_row_outside_its_band() {
        let (ruler, mut cleared) = (Ruler::spanning(200.0), 0);
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let middle = DVec3::new(1.0, 0.01, -1.0) * [0.0, 1e4, 1e7, 1e9][seed as usize % 4];
            let mut point = || middle + DVec3::from_array([(); 3].map(|()| rng.f64() * 300.0));
            let viewers = Vec::from_iter((0..seed % 5).map(|_| point()));
            let points = [(); ROWS].map(|()| point());
            let (mut sheet, mut lens) = (Sheet::VACANT, Lens::new(ruler));
            lens.focus(&viewers);

            let mut expected = Vec::new();
            for (row, point) in points.into_iter().enumerate() {
                let distance = viewers.iter().map(|it| it.distance(point)).fold(f64::INFINITY, f64::min);
                // Edges crowd round the true distance, where rounding matters.
                let mut edge = |side: f64| (distance + side * (rng.f64() - 0.3).powi(3) * 40.0).min(200.0);
                let within = edge(-1.0)..if row % 3 == 0 { f64::INFINITY } else { edge(1.0) };
                sheet.place(row, point);
                sheet.confine(row, ruler.band(within.clone()));

                let squares = lens.viewers.iter().map(|it| it.distance_squared(point.as_vec3()));
                if lens.clears(squares.fold(lens.horizon(), f32::min), ruler.band(within.clone())) {
                    assert!(within.start < distance && distance <= within.end, "seed {seed}, row {row}");
                    cleared += 1;
                } else {
                    expected.push(row);
                }
            }
            sweep(&mut sheet, &lens);
            assert_eq!(Vec::from_iter(ones(&sheet.suspects)), expected, "seed {seed}");
        }
        assert!(cleared > 10_000, "{cleared}");
    }
}
