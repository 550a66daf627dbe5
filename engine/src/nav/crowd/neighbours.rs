//! Who is near whom: the walkers as they were at the start of a step, sorted by square.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::WalkerId;
use super::avoid::HORIZON;
use crate::nav::scale::key;

/// The most that one walker steers round at once.
pub(super) const MAX_NEIGHBOURS: usize = 8;
/// The most of one row of squares that it looks at, so that a heap of walkers costs no more than a crowd.
const MAX_SCANNED: usize = 128;

/// What others see of a walker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    pub id: WalkerId,
    pub position: DVec3,
    pub velocity: DVec2,
    pub radius: f64,
    pub speed: f64,
    /// The target that it has arrived at.
    pub rests_at: Option<DVec3>,
}

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    /// Each with its row and its column.
    figures: Vec<([i32; 2], Figure)>,
    /// The side of a square, which is as far as anyone looks.
    range: f64,
}

impl Neighbours {
    pub(super) fn fill(&mut self, figures: impl Iterator<Item = Figure>) {
        self.figures.clear();
        self.figures.extend(figures.map(|figure| ([0; 2], figure)));
        let range =
            self.figures.iter().map(|(_, it)| 2.0 * it.radius + it.speed * HORIZON).fold(0.0, f64::max);
        self.figures.iter_mut().for_each(|(square, it)| *square = key(it.position.zx() / range).to_array());
        self.figures.sort_unstable_by_key(|&(square, figure)| (square, figure.id));
        self.range = range;
    }

    /// The nearest others that are on the same storey, nearest first.
    pub(super) fn of(
        &self,
        id: WalkerId,
        position: DVec3,
        height: f64,
    ) -> ArrayVec<(f64, &Figure), MAX_NEIGHBOURS> {
        let (IVec2 { x: row, y: column }, mut nearest) =
            (key(position.zx() / self.range), ArrayVec::<(f64, &Figure), _>::new());
        for row in row - 1..=row + 1 {
            let first = self.figures.partition_point(|&(square, _)| square < [row, column - 1]);
            let within = self.figures[first..].iter().take_while(|&&(square, _)| square <= [row, column + 1]);
            for (_, other) in within.take(MAX_SCANNED).filter(|(_, other)| other.id != id) {
                let distance = other.position.xz().distance_squared(position.xz());
                let place = nearest.partition_point(|&(it, _)| it <= distance);
                if place < MAX_NEIGHBOURS
                    && distance < self.range * self.range
                    && (other.position.y - position.y).abs() < height
                {
                    nearest.truncate(MAX_NEIGHBOURS - 1);
                    nearest.insert(place, (distance, other));
                }
            }
        }
        nearest
    }
}
