//! Sorts geometry by the tiles that it can affect.

use foldhash::HashMap;
use glam::Vec3Swizzles;

use super::Rules;
use crate::nav::geometry::Piece;
use crate::nav::scale::{ORIGIN, key, squares};
use crate::nav::{Geometry, NavError, TileKey};
use crate::pack::Bounds;

/// The most entries in all bins.
const MAX_ENTRIES: u64 = 1 << 26;

/// The geometry of one tile.
#[derive(Debug, Default)]
pub(super) struct Bin {
    /// Those that stand alone.
    pub triangles: Vec<u32>,
    /// Solids and heightfields.
    pub pieces: Vec<u32>,
}

/// The bins of the tiles from `first` to `last` that have any geometry, in order.
pub(super) fn sort(
    geometry: &Geometry<'_>,
    [first, last]: [TileKey; 2],
    rules: &Rules,
) -> Result<Vec<(TileKey, Bin)>, NavError> {
    let (margin, tiles_in_metre) =
        (rules.halo as f64 * rules.voxel.x, (rules.cells as f64 * rules.voxel.x).recip());
    let shift = ORIGIN.xz() * rules.voxel.x / f64::from(rules.coarseness);
    let (mut bins, mut entries) = (HashMap::<_, Bin>::default(), 0_u64);
    let mut add = |Bounds { min, max }, entry: usize, is_loose: bool| {
        let first = key((min.xz() + shift - margin) * tiles_in_metre).max(first.xz());
        let last = key((max.xz() + shift + margin) * tiles_in_metre).min(last.xz());
        entries +=
            (last.as_i64vec2() - first.as_i64vec2() + 1).max(glam::I64Vec2::ZERO).element_product() as u64;
        if entries > MAX_ENTRIES {
            return Err(NavError::TooLarge(MAX_ENTRIES));
        }
        for tile in squares(first, last) {
            let bin = bins.entry(TileKey::at(tile)).or_default();
            if is_loose { &mut bin.triangles } else { &mut bin.pieces }.push(entry as u32);
        }
        Ok(())
    };
    for (nth, piece) in geometry.pieces.iter().enumerate() {
        match piece {
            Piece::Loose(range) => {
                range.clone().try_for_each(|it| add(geometry.triangles[it].bounds(), it, true))?;
            }
            Piece::Solid(_, bounds) => add(*bounds, nth, false)?,
            Piece::Ground(ground, offset, _) => {
                let Bounds { min, max } = ground.extent();
                add(Bounds { min: min + offset, max: max + offset }, nth, false)?;
            }
        }
    }
    let mut bins = Vec::from_iter(bins);
    bins.sort_unstable_by_key(|&(key, _)| key);
    Ok(bins)
}

impl Bin {
    /// A hash of all that is in it, whatever its order.
    pub(super) fn digest(&self, geometry: &Geometry<'_>, hasher: &mut blake3::Hasher) {
        let bytes_of = |triangle: usize| {
            let triangle = &geometry.triangles[triangle];
            let kind = [f64::from(triangle.flatness), triangle.surface.code().into(), 0.0];
            bytemuck::cast::<_, [u64; 12]>([
                triangle.corners[0],
                triangle.corners[1],
                triangle.corners[2],
                kind.into(),
            ])
        };
        let mut triangles = Vec::from_iter(self.triangles.iter().map(|&it| bytes_of(it as usize)));
        let mut pieces = Vec::from_iter(self.pieces.iter().map(|&piece| {
            let mut hasher = blake3::Hasher::new();
            match &geometry.pieces[piece as usize] {
                Piece::Loose(range) | Piece::Solid(range, _) => {
                    hasher.update(bytemuck::cast_slice(&Vec::from_iter(range.clone().map(bytes_of))))
                }
                Piece::Ground(ground, offset, surface) => {
                    hasher.update(bytemuck::bytes_of(ground.lattice())).update(bytemuck::bytes_of(offset));
                    hasher.update(&[surface.code()]).update(bytemuck::cast_slice(ground.samples()))
                }
            };
            <[u8; 32]>::from(hasher.finalize())
        }));
        triangles.sort_unstable();
        pieces.sort_unstable();
        hasher.update(&(pieces.len() as u64).to_le_bytes()).update(pieces.as_flattened());
        hasher.update(bytemuck::cast_slice(&triangles));
    }
}
