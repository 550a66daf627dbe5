//! The kernel: finds the rows whose tiers may have changed, with SIMD over columns.
//!
//! Each row keeps the *band* of distances within which none of its tiers changes, so the kernel's cost does not depend
//! on the number of tiers. It is bound by memory, so it sifts twice:
//!
//! 1. Two bytes a row give its *square* on the ground. That clears a row that is beyond every edge and stays so.
//! 2. For each block of eight rows that has any other, distances in `f32` are checked against the bands.
//!
//! Both allow for every rounding, and what they cannot clear is decided in `f64`. Tiers are therefore exact anywhere in
//! a world, and the same on every processor.

use std::ops::Range;

use glam::{DVec3, Vec3};
use multiversion::multiversion;

/// The rows of a [`Sheet`], which is what one job sweeps.
pub(super) const ROWS: usize = 1024;
const LANES: usize = u8::BITS as usize;
const BLOCKS: usize = ROWS / LANES;
/// How many squares lie between a viewer and the outermost edge. Rounding can add one.
const SQUARES: u8 = 8;

/// The units of bands and squares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    /// Of a [`Band`], in metres.
    step: f32,
    squares_in_metre: f64,
}

impl Ruler {
    /// One whose middle is at the greatest distance at which a tier changes.
    pub(super) fn spanning(outermost: f64) -> Self {
        let outermost = outermost.max(1.0);
        let step = outermost as f32 * 2.0 / f32::from(u16::MAX);
        Self { step, squares_in_metre: f64::from(SQUARES) / outermost }
    }

    /// Rounds inwards. The end of the ruler stands for no end.
    pub(super) fn band(self, distances: Range<f64>) -> Band {
        let step = f64::from(self.step);
        Band { low: (distances.start / step).ceil() as u16, high: (distances.end / step) as u16 }
    }

    /// Squares wrap round, so a far row may seem near, and never the other way about.
    #[inline]
    fn square(self, position: DVec3) -> [u8; 2] {
        [position.x, position.z].map(|metres| (metres * self.squares_in_metre) as i64 as u8)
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
    /// Each with its square.
    viewers: Vec<(Vec3, [u8; 2])>,
    /// The most that a distance on the ruler can be out by, in metres.
    blur: f32,
}

impl Lens {
    pub(super) fn new(ruler: Ruler) -> Self {
        Self { ruler, viewers: Vec::new(), blur: 0.0 }
    }

    pub(super) fn focus(&mut self, viewers: &[DVec3]) {
        self.viewers.clear();
        self.viewers.extend(viewers.iter().map(|&viewer| (viewer.as_vec3(), self.ruler.square(viewer))));
        // A viewer and a row close to it are each rounded by half an epsilon of their distance from the origin.
        // The step covers what grows with the distance between them, sixty times over.
        let farthest = viewers.iter().map(|viewer| viewer.length()).fold(0.0, f64::max);
        self.blur = farthest as f32 * (1.01 * f32::EPSILON) + self.ruler.step;
    }

    /// The squared distance that stands for all greater ones: past every edge, and short of the ruler's end.
    #[inline(always)]
    fn horizon(&self) -> f32 {
        squared(self.ruler.step * 0.75 * f32::from(u16::MAX))
    }

    #[inline(always)]
    fn clears(&self, squared_distance: f32, Band { low, high }: Band) -> bool {
        let low = f32::from(low) * self.ruler.step + self.blur;
        let high = f32::from(high) * self.ruler.step - self.blur;
        (squared(low) < squared_distance) & (squared_distance < high * high.abs())
    }
}

#[inline(always)]
fn squared(value: f32) -> f32 {
    value * value
}

/// Whether a square may be within the outermost edge of a viewer's, along one axis.
#[inline(always)]
fn is_beside(square: u8, viewer: u8) -> bool {
    square.wrapping_sub(viewer).wrapping_add(SQUARES + 1) <= 2 * (SQUARES + 1)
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

    /// A bit for each row that may have left its band.
    #[inline(always)]
    fn suspects(&self, lens: &Lens) -> u8 {
        let mut nearest = [lens.horizon(); LANES];
        for (viewer, _) in &lens.viewers {
            for (lane, nearest) in nearest.iter_mut().enumerate() {
                let [x, y, z] = [self.x[lane] - viewer.x, self.y[lane] - viewer.y, self.z[lane] - viewer.z];
                let distance = squared(x) + squared(y) + squared(z);
                // Unlike `min`, this is one instruction.
                *nearest = if distance < *nearest { distance } else { *nearest };
            }
        }
        let mut cleared = 0;
        for (lane, distance) in nearest.into_iter().enumerate() {
            let band = Band { low: self.low[lane], high: self.high[lane] };
            cleared |= u32::from(lens.clears(distance, band)) << lane;
        }
        !cleared as u8
    }
}

/// The columns of [`ROWS`] rows.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Sheet {
    /// Along x, and along z.
    squares: [[u8; ROWS]; 2],
    /// A bit for each row whose band has an upper end.
    bounded: [u8; BLOCKS],
    /// A bit for each row that the last sweep could not clear.
    suspects: [u8; BLOCKS],
    blocks: [Block; BLOCKS],
}

impl Sheet {
    pub(super) const VACANT: Self =
        Self { squares: [[0; _]; _], bounded: [0; _], suspects: [0; _], blocks: [Block::VACANT; _] };

    #[inline]
    pub(super) fn place(&mut self, row: usize, position: DVec3, ruler: Ruler) {
        let (block, lane) = (&mut self.blocks[row / LANES], row % LANES);
        [block.x[lane], block.y[lane], block.z[lane]] = position.as_vec3().to_array();
        [self.squares[0][row], self.squares[1][row]] = ruler.square(position);
    }

    #[inline]
    pub(super) fn confine(&mut self, row: usize, band: Band) {
        let (block, bounded, lane) =
            (&mut self.blocks[row / LANES], &mut self.bounded[row / LANES], row % LANES);
        (block.low[lane], block.high[lane]) = (band.low, band.high);
        *bounded = *bounded & !(1 << lane) | u8::from(band.high < u16::MAX) << lane;
    }

    pub(super) fn vacate(&mut self, row: usize) {
        self.blocks[row / LANES].x[row % LANES] = f32::MAX;
        self.confine(row, Band::ALL);
    }

    pub(super) fn suspects(&self) -> [u32; ROWS / 32] {
        bytemuck::cast(self.suspects)
    }
}

/// Marks the rows that may have left their bands. The processor's widest form is chosen at the first call.
#[multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
pub(super) fn sweep(sheet: &mut Sheet, lens: &Lens) {
    let mut beside = [0_u8; ROWS];
    for &(_, [x, z]) in &lens.viewers {
        for (row, beside) in beside.iter_mut().enumerate() {
            *beside |= u8::from(is_beside(sheet.squares[0][row], x) & is_beside(sheet.squares[1][row], z));
        }
    }
    // Listing the blocks first takes no branch, and lets their loads overlap.
    let (mut listed, mut len) = ([0_u8; BLOCKS], 0);
    for (block, &rows) in beside.as_chunks::<LANES>().0.iter().enumerate() {
        listed[len % BLOCKS] = block as u8;
        len += usize::from(u64::from_ne_bytes(rows) | u64::from(sheet.bounded[block]) != 0);
    }
    sheet.suspects = [0; _];
    for block in listed[..len].iter().map(|&block| usize::from(block) % BLOCKS) {
        sheet.suspects[block] = sheet.blocks[block].suspects(lens);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lod::bits::ones;

    /// The same, a row at a time.
    fn sweep_plainly(rows: &[(DVec3, Band)], lens: &Lens) -> Vec<usize> {
        let is_open = |&(point, band): &(DVec3, Band)| {
            let [x, z] = lens.ruler.square(point);
            band.high < u16::MAX
                || lens.viewers.iter().any(|(_, it)| is_beside(x, it[0]) && is_beside(z, it[1]))
        };
        let is_suspect = |&row: &usize| {
            let (point, band) = rows[row];
            let distances = lens.viewers.iter().map(|(viewer, _)| viewer.distance_squared(point.as_vec3()));
            rows[row / LANES * LANES..][..LANES].iter().any(is_open)
                && !lens.clears(distances.fold(lens.horizon(), f32::min), band)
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
            let (viewers, points) =
                (Vec::from_iter((0..seed % 5).map(|_| point())), [(); ROWS].map(|()| point()));
            let distances =
                points.map(|at| viewers.iter().map(|it| it.distance(at)).fold(f64::INFINITY, f64::min));
            // Edges crowd round the true distance, where rounding matters.
            let bands = distances.map(|distance| {
                let mut edge = |side: f64| (distance + side * (rng.f64() - 0.3).powi(3) * 40.0).min(200.0);
                let (start, end) = (edge(-1.0), edge(1.0));
                if rng.f64() < 250.0 / side - 0.03 { start..end } else { start..f64::INFINITY }
            });

            let (mut sheet, mut lens) = (Sheet::VACANT, Lens::new(ruler));
            let rows = Vec::from_iter(points.into_iter().zip(bands.clone().map(|band| ruler.band(band))));
            for (row, &(point, band)) in rows.iter().enumerate() {
                sheet.place(row, point, ruler);
                sheet.confine(row, band);
            }
            lens.focus(&viewers);
            sweep(&mut sheet, &lens);
            let suspects = Vec::from_iter(ones(&sheet.suspects()));
            assert_eq!(suspects, sweep_plainly(&rows, &lens), "seed {seed}");
            for (row, (distance, band)) in distances.into_iter().zip(bands).enumerate() {
                let is_suspect = suspects.binary_search(&row).is_ok();
                assert!(
                    is_suspect || band.start < distance && distance <= band.end,
                    "seed {seed}, row {row}"
                );
                counts[usize::from(is_suspect)] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 20_000), "{counts:?}");
    }
}
