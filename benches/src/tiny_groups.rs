//! What a cache that kept tiny groups in memory for good would save, in a simulation over 0 A.D.'s packs.
//!
//! A *tour* is a list of what is resident at each step. A step reads the groups that the last one did not hold.

use std::collections::HashSet;
use std::f64::consts::TAU;

use anyhow::Result;
use cellstream::glam::{DVec2, Vec3Swizzles};
use cellstream::io::Extent;
use cellstream::pack::{GroupId, Pack};
use fastrand::Rng;

use crate::inputs;

const TINY_BYTES: usize = 4 << 10;
/// How many roots a game holds at once.
const HELD_ROOTS: usize = 50;
/// The map's loading range, in metres.
const RANGE: f64 = 160.0;

/// Prints the saving on two tours: every root twice in random order, and two laps of the map.
pub fn print() -> Result<()> {
    let game = Pack::open(inputs::cooked(&inputs::real_game()?)?)?;
    let mut roots = Vec::from_iter(game.roots().map(|root| game.root(root).group)).repeat(2);
    Rng::with_seed(1).shuffle(&mut roots);
    compare("the game's roots", &game, roots.windows(HELD_ROOTS).map(<[_]>::to_vec));

    let map = Pack::open(inputs::cooked(&inputs::real_map()?)?)?;
    let in_range = |step: u32| {
        let at = DVec2::from_angle(f64::from(step) / 1000.0 * TAU) * 650.0 + 1024.0;
        let cells = map.cells().map(|cell| map.cell(cell));
        let near = cells.filter(|it| at.clamp(it.bounds.min.xz(), it.bounds.max.xz()).distance(at) <= RANGE);
        near.map(|cell| cell.group).collect()
    };
    compare("two laps of the map", &map, (0..2000).map(in_range));
    Ok(())
}

fn compare(name: &str, pack: &Pack, tour: impl Iterator<Item = Vec<GroupId>>) {
    let (mut resident, mut cached, mut requests, mut bytes) = (Vec::new(), HashSet::new(), [0; 2], [0; 2]);
    for wanted in tour.map(|held| pack.closure(held)) {
        let missing = Vec::from_iter(wanted.iter().copied().filter(|it| resident.binary_search(it).is_err()));
        let uncached =
            missing.iter().copied().filter(|&it| pack.group(it).len >= TINY_BYTES || cached.insert(it));
        for (side, groups) in [missing.clone(), uncached.collect()].into_iter().enumerate() {
            let mut extents = Vec::new();
            groups.into_iter().for_each(|group| extents.extend(pack.group(group).extents()));
            for pages in Extent::merge(&mut extents) {
                requests[side] += 1;
                bytes[side] += pages.end - pages.start;
            }
        }
        resident = wanted;
    }
    let [fewer, less] = [requests, bytes].map(|[without, with]| 100.0 - 100.0 * with as f64 / without as f64);
    let held = cached.iter().map(|&group| pack.group(group).len).sum::<usize>() >> 10;
    println!(
        "a cache of tiny groups over {name}: {held} KiB saves {fewer:.1}% of {} requests and {less:.2}% of the bytes",
        requests[0]
    );
}
