//! The tiles around some moving points.
//!
//! Each point holds a block of tiles. A tile enters when a block first holds it, and leaves when it is more than one
//! tile from every block, so pacing along a border changes nothing. Only the strips that a block gains or loses are
//! walked.

use std::collections::hash_map::Entry;

use foldhash::fast::FixedState;
use glam::{DVec2, IVec2};

use super::{MAX_METRES, TileId};

/// A rectangle of tiles, both corners included. It may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    min: IVec2,
    max: IVec2,
}

impl Block {
    const EMPTY: Self = Self { min: IVec2::splat(4), max: IVec2::splat(-4) };

    /// The tiles that come within `reach` of `centre` along x and z, but none more than `most` tiles from it.
    pub(crate) fn around(centre: DVec2, reach: DVec2, size: u32, most: u32) -> Self {
        let (size, reach) = (f64::from(size), reach.min(DVec2::splat(f64::from(size) * f64::from(most))));
        let (min, max) = (((centre - reach) / size).ceil() - 1.0, ((centre + reach) / size).floor());
        let edge = DVec2::splat((MAX_METRES / size).floor());
        let (min, max) = (min.max(-edge), max.min(edge));
        if min.cmple(max).all() { Self { min: min.as_ivec2(), max: max.as_ivec2() } } else { Self::EMPTY }
    }

    pub(crate) fn tiles(self) -> impl Iterator<Item = TileId> {
        self.without(Self::EMPTY)
    }

    fn without(self, other: Self) -> impl Iterator<Item = TileId> {
        let Self { min, max } = self;
        (min.y..=max.y).flat_map(move |z| {
            let is_cut = (other.min.y..=other.max.y).contains(&z);
            let (before, after) = if is_cut { (other.min.x, other.max.x) } else { (max.x + 1, max.x) };
            (min.x..before.min(max.x + 1))
                .chain((after + 1).max(min.x)..=max.x)
                .map(move |x| TileId::new(x, z))
        })
    }

    fn contains(self, tile: TileId) -> bool {
        let at = IVec2::new(tile.x, tile.z);
        self.min.cmple(at).all() && at.cmple(self.max).all()
    }

    fn grown(self) -> Self {
        Self { min: self.min - 1, max: self.max + 1 }
    }
}

/// A value for each tile that has entered and not left. The same moves give the same order of everything.
#[derive(Debug)]
pub(crate) struct Window<T> {
    pub tiles: std::collections::HashMap<TileId, T, FixedState>,
    blocks: Vec<Block>,
}

impl<T> Default for Window<T> {
    fn default() -> Self {
        Self { tiles: Default::default(), blocks: Vec::new() }
    }
}

impl<T> Window<T> {
    /// Moves to `blocks`, and tells of each tile that leaves and then of each that enters. Both get `shared`.
    pub(crate) fn follow<S>(
        &mut self,
        blocks: &[Block],
        shared: &mut S,
        mut leave: impl FnMut(&mut S, TileId, T),
        mut enter: impl FnMut(&mut S, TileId) -> T,
    ) {
        let nth = |blocks: &[Block], at| blocks.get(at).copied().unwrap_or(Block::EMPTY);
        for (at, &old) in self.blocks.iter().enumerate().filter(|&(at, &old)| old != nth(blocks, at)) {
            let lost = old.grown().without(nth(blocks, at).grown());
            for tile in lost.filter(|&tile| !blocks.iter().any(|block| block.grown().contains(tile))) {
                self.tiles.remove(&tile).into_iter().for_each(|value| leave(shared, tile, value));
            }
        }
        for (at, &new) in blocks.iter().enumerate().filter(|&(at, &new)| new != nth(&self.blocks, at)) {
            for tile in new.without(nth(&self.blocks, at)) {
                if let Entry::Vacant(vacant) = self.tiles.entry(tile) {
                    vacant.insert(enter(shared, tile));
                }
            }
        }
        blocks.clone_into(&mut self.blocks);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_window_holds_what_a_plain_model_does() {
        let (mut rng, mut window, mut model) =
            (fastrand::Rng::with_seed(7), Window::default(), BTreeSet::new());
        let mut points = vec![DVec2::ZERO];
        for _ in 0..1000 {
            match rng.u8(..20) {
                0 => points.insert(rng.usize(..=points.len()), DVec2::new(rng.f64(), rng.f64()) * 200.0),
                1 if !points.is_empty() => _ = points.remove(rng.usize(..points.len())),
                _ => points.iter_mut().for_each(|at| *at += (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 30.0),
            }
            let reach = DVec2::splat(rng.f64() * 20.0 + 20.0);
            let blocks = Vec::from_iter(points.iter().map(|&at| Block::around(at, reach, 10, 64)));
            let mut told = model.clone();
            window.follow(
                &blocks,
                &mut told,
                |told, tile, ()| assert!(told.remove(&tile)),
                |told, tile| assert!(told.insert(tile)),
            );
            model.retain(|&tile| blocks.iter().any(|block| block.grown().contains(tile)));
            model.extend(blocks.iter().flat_map(|block| block.tiles()));
            assert_eq!((&told, &BTreeSet::from_iter(window.tiles.keys().copied())), (&model, &model));
        }
    }

    #[test]
    fn a_block_holds_the_tiles_that_it_touches_and_no_more_than_its_limit() {
        let count =
            |centre, reach| Block::around(DVec2::splat(centre), DVec2::splat(reach), 10, 4).tiles().count();
        assert_eq!(
            [count(5.0, 0.0), count(10.0, 0.0), count(5.0, 5.0), count(5.0, f64::INFINITY)],
            [1, 4, 9, 81]
        );
        assert_eq!([count(2e9, 100.0), count(-1e300, 1e30)], [0, 0]);
    }
}
