//! A synthetic graph with the counts of a large shipped game.
//!
//! It has 86,000 assets of about 200 objects each. An asset's objects form a tree under its first, with further
//! links among them that make cycles. The first 31,000 assets are the roots. Each links to assets of the tiers
//! below it, as a creature does to its parts, a part to its materials and a material to its textures. Most of
//! those links go to assets of its own theme, and the others to a few favourites of the whole game.

use cellstream_cook::graph::Graph;
use fastrand::Rng;

const OBJECTS: usize = 17_000_000;
const LINKS: usize = 60_000_000;
/// How many assets each tier has, and how many of the next tier each links to on average.
const TIERS: [(u32, u32); 4] = [(31_000, 8), (24_000, 4), (19_000, 3), (14_000, 0)];
/// A theme is this share of a tier.
const THEME: f64 = 0.004;

/// The links, and the roots.
pub(super) fn generate() -> (Graph, Vec<u32>) {
    let mut rng = Rng::with_seed(1);
    let assets = TIERS.iter().map(|&(count, _)| count).sum::<u32>();
    let mut firsts = Vec::from_iter((1..assets).map(|_| rng.u32(1..OBJECTS as u32 - assets)).chain([0]));
    firsts.sort_unstable();
    firsts.iter_mut().zip(0..).for_each(|(first, before)| *first += before);
    firsts.push(OBJECTS as u32);

    let (mut graph, mut asset, mut links) =
        (Graph::with_capacity(OBJECTS, LINKS + LINKS / 50), 0, Vec::new());
    for (tier, &(count, uses)) in TIERS.iter().enumerate() {
        let (next_tier, choices) = (asset + count as usize, TIERS.get(tier + 1).map_or(0, |next| next.0));
        for nth in 0..count {
            let (first, len) = (firsts[asset], firsts[asset + 1] - firsts[asset]);
            links.extend((1..len).map(|child| (rng.u32(child.saturating_sub(8)..child), first + child)));
            for _ in 0..len as usize * (LINKS - OBJECTS) / OBJECTS {
                let from = rng.u32(..len);
                let lowest = if rng.u8(..20) == 0 { from.saturating_sub(8) } else { from };
                links.push((from, first + rng.u32(lowest..len)));
            }
            for _ in 0..rng.u32(uses.min(1)..(2 * uses).max(1)) {
                let themed = f64::from(nth) / f64::from(count) + THEME * rng.f64();
                let place = if rng.u8(..10) == 0 { rng.f64().powi(8) } else { themed.fract() };
                links.push((rng.u32(..len), firsts[next_tier + (place * f64::from(choices)) as usize]));
            }
            let own = Graph::of_links(len as usize, links.iter().copied());
            (0..len).for_each(|object| graph.push(own.links(object).iter().copied()));
            links.clear();
            asset += 1;
        }
    }
    firsts.truncate(TIERS[0].0 as usize);
    (graph, firsts)
}
