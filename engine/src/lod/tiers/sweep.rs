//! The kernel: finds the rows whose tiers may have changed, with SIMD over columns.
//!
//! Each row keeps the *band* of distances within which none of its tiers changes, so the kernel's cost does not depend
//! on the number of tiers. It is bound by memory, so it sifts twice:
//!
//! 1. Each block of eight rows keeps its *leeway*: how far a viewer can go before any of them leaves its band. That
//!    is counted down, and ends at once when a row moves.
//! 2. For each block that has none left, distances in `f32` are checked against the bands.
//!
//! Both allow for every rounding, and what they cannot clear is decided in `f64`. Tiers are therefore exact anywhere in
//! a world, and the same on every processor.

use std::ops::Range;

use glam::DVec3;
use multiversion::multiversion;

use crate::bits::ones;

/// The rows of a [`Sheet`], which is what one job sweeps.
pub(super) const ROWS: usize = 1024;
const LANES: usize = u8::BITS as usize;
const BLOCKS: usize = ROWS / LANES;

/// The unit of bands and of leeway.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    /// In metres.
    step: f32,
}

impl Ruler {
    /// One whose middle is at the greatest distance at which a tier changes.
    pub(super) fn spanning(outermost: f64) -> Self {
        Self { step: outermost.max(1.0) as f32 * 2.0 / f32::from(u16::MAX) }
    }

    /// Rounds inwards. The end of the ruler stands for no end.
    pub(super) fn band(self, distances: Range<f64>) -> Band {
        let step = f64::from(self.step);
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
    ruler: Ruler,
    viewers: Vec<DVec3>,
    /// The most that a distance on the ruler can be out by, in metres.
    blur: f32,
    /// The most steps that any distance from the nearest viewer has changed by since the last focus.
    travel: u32,
}

impl Lens {
    pub(super) fn new(ruler: Ruler) -> Self {
        Self { ruler, viewers: Vec::new(), blur: 0.0, travel: 0 }
    }

    /// Every sheet must be swept after each call.
    pub(super) fn focus(&mut self, viewers: &[DVec3]) {
        let strides = self.viewers.iter().zip(viewers).map(|(&before, now)| now.distance(before));
        let travel = if viewers.len() == self.viewers.len() { strides.fold(0.0, f64::max) } else { f64::MAX };
        self.travel = (travel / f64::from(self.ruler.step)).ceil() as u32;
        viewers.clone_into(&mut self.viewers);
        // A viewer and a row close to it are each rounded by half an epsilon of their distance from the origin.
        // The step covers what grows with the distance between them, sixty times over.
        let farthest = viewers.iter().map(|viewer| viewer.length()).fold(0.0, f64::max);
        self.blur = farthest as f32 * (1.01 * f32::EPSILON) + self.ruler.step;
    }

    /// How far a distance is surely inside a band, in metres; or zero.
    #[inline(always)]
    fn leeway(&self, distance: f32, Band { low, high }: Band) -> f32 {
        let outwards = if high == u16::MAX { f32::MAX } else { f32::from(high) * self.ruler.step - distance };
        let leeway = lesser(distance - f32::from(low) * self.ruler.step, outwards) - self.blur;
        if leeway > 0.0 { leeway } else { 0.0 }
    }
}

/// Unlike `min`, this is one instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Eight rows, in two cache lines that are fetched together.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(128))]
struct Block {
    x: [f32; LANES],
    y: [f32; LANES],
    z: [f32; LANES],
    low: [u16; LANES],
    high: [u16; LANES],
}

impl Block {
    const VACANT: Self = Self {
        x: [f32::MAX; _],
        y: [0.0; _],
        z: [0.0; _],
        low: [Band::ALL.low; _],
        high: [Band::ALL.high; _],
    };

    #[inline(always)]
    fn leeways(&self, lens: &Lens) -> [f32; LANES] {
        let mut nearest = [f32::MAX; LANES];
        for viewer in lens.viewers.iter().map(|viewer| viewer.as_vec3()) {
            for (lane, nearest) in nearest.iter_mut().enumerate() {
                let [x, y, z] = [self.x[lane] - viewer.x, self.y[lane] - viewer.y, self.z[lane] - viewer.z];
                *nearest = lesser(x * x + y * y + z * z, *nearest);
            }
        }
        for (lane, squared) in nearest.iter_mut().enumerate() {
            *squared = lens.leeway(squared.sqrt(), Band { low: self.low[lane], high: self.high[lane] });
        }
        nearest
    }
}

/// The columns of [`ROWS`] rows.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Sheet {
    /// In steps of the ruler.
    leeways: [u32; BLOCKS],
    /// A bit for each row that the last sweep could not clear.
    suspects: [u8; BLOCKS],
    blocks: [Block; BLOCKS],
}

impl Sheet {
    pub(super) const VACANT: Self = Self { leeways: [0; _], suspects: [0; _], blocks: [Block::VACANT; _] };

    #[inline]
    pub(super) fn place(&mut self, row: usize, position: DVec3) {
        let (block, lane) = self.stir(row);
        [block.x[lane], block.y[lane], block.z[lane]] = position.as_vec3().to_array();
    }

    #[inline]
    pub(super) fn confine(&mut self, row: usize, band: Band) {
        let (block, lane) = self.stir(row);
        (block.low[lane], block.high[lane]) = (band.low, band.high);
    }

    pub(super) fn vacate(&mut self, row: usize) {
        self.place(row, DVec3::X * f64::from(f32::MAX));
        self.confine(row, Band::ALL);
    }

    pub(super) fn suspects(&self) -> [u32; ROWS / 32] {
        bytemuck::cast(self.suspects)
    }

    /// A row's block and lane, which the next sweep will look at.
    #[inline]
    fn stir(&mut self, row: usize) -> (&mut Block, usize) {
        self.leeways[row / LANES] = 0;
        (&mut self.blocks[row / LANES], row % LANES)
    }
}

/// Marks the rows that may have left their bands. The processor's widest form is chosen at the first call.
#[multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
pub(super) fn sweep(sheet: &mut Sheet, lens: &Lens) {
    let mut spent = [0_u32; BLOCKS / 32];
    for (spent, leeways) in spent.iter_mut().zip(sheet.leeways.as_chunks_mut::<32>().0) {
        for (bit, leeway) in leeways.iter_mut().enumerate() {
            *leeway = leeway.saturating_sub(lens.travel);
            *spent |= u32::from(*leeway == 0) << bit;
        }
    }
    sheet.suspects = [0; _];
    // A thousandth is kept back, for the rounding of distances that are off the ruler.
    let steps_in_metre = 0.999 / lens.ruler.step;
    for block in ones(&spent) {
        let leeways = sheet.blocks[block].leeways(lens);
        let least = leeways.into_iter().fold(f32::MAX, lesser);
        sheet.leeways[block] = (least * steps_in_metre) as u32;
        if least == 0.0 {
            sheet.suspects[block] =
                (0..LANES).fold(0, |bits, lane| bits | u8::from(leeways[lane] == 0.0) << lane);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same, a row at a time.
    fn sweep_plainly(rows: &[(DVec3, Band)], lens: &Lens) -> Vec<usize> {
        let is_suspect = |&row: &usize| {
            let (point, band) = rows[row];
            let distances =
                lens.viewers.iter().map(|viewer| viewer.as_vec3().distance_squared(point.as_vec3()));
            lens.leeway(distances.fold(f32::MAX, f32::min).sqrt(), band) == 0.0
        };
        (0..ROWS).filter(is_suspect).collect()
    }

    #[test]
    fn the_chosen_form_marks_what_the_scalar_form_does_and_clears_no_row_outside_its_band() {
        let (ruler, mut counts) = (Ruler::spanning(200.0), [0; 2]);
        for seed in 0..120 {
            let mut rng = fastrand::Rng::with_seed(seed as u64);
            let (middle, side) = ([0.0, 1e4, 1e7, 1e9][seed % 4], [300.0, 1500.0, 9000.0][seed % 3]);
            let mut point = || {
                (DVec3::from([(); 3].map(|()| rng.f64() - 0.5)) * side + middle) * DVec3::new(1.0, 0.01, -1.0)
            };
            let (mut viewers, points) =
                (Vec::from_iter((0..seed % 5).map(|_| point())), [(); ROWS].map(|()| point()));
            let measure = |viewers: &[DVec3]| {
                points.map(|at| viewers.iter().map(|it| it.distance(at)).fold(f64::INFINITY, f64::min))
            };
            // Edges crowd round the true distance, where rounding matters.
            let bands = measure(&viewers).map(|distance| {
                let mut edge = |side: f64| (distance + side * (rng.f64() - 0.3).powi(3) * 40.0).min(200.0);
                let (start, end) = (edge(-1.0), edge(1.0));
                if rng.f64() < 250.0 / side - 0.03 { start..end } else { start..f64::INFINITY }
            });

            let (mut sheet, mut lens) = (Sheet::VACANT, Lens::new(ruler));
            let rows = Vec::from_iter(points.into_iter().zip(bands.clone().map(|band| ruler.band(band))));
            for (row, &(point, band)) in rows.iter().enumerate() {
                sheet.place(row, point);
                sheet.confine(row, band);
            }
            lens.focus(&viewers);
            sweep(&mut sheet, &lens);
            let suspects = Vec::from_iter(ones(&sheet.suspects()));
            assert_eq!(suspects, sweep_plainly(&rows, &lens), "seed {seed}");
            // Later sweeps pass over blocks that have leeway.
            for frame in 0..12 {
                let suspects = Vec::from_iter(ones(&sheet.suspects()));
                for (row, (distance, band)) in measure(&viewers).into_iter().zip(&bands).enumerate() {
                    let is_suspect = suspects.binary_search(&row).is_ok();
                    let is_inside = band.start < distance && distance <= band.end;
                    assert!(is_suspect || is_inside, "seed {seed}, frame {frame}, row {row}");
                    counts[usize::from(is_suspect)] += 1;
                }
                viewers.iter_mut().for_each(|viewer| viewer.x += (rng.f64() - 0.3) * 2_f64.powi(frame - 3));
                lens.focus(&viewers);
                sweep(&mut sheet, &lens);
            }
        }
        assert!(counts.iter().all(|&count| count > 20_000), "{counts:?}");
    }
}
