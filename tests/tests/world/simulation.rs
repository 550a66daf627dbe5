//! Sweeps seeds through [`Run`]. A seed alone chooses the town, the budget, the disk and every step.

use std::ops::Range;

use cellstream::pack::{LayerLogic, Pack};
use cellstream_tests::{Site, Town, chosen_seeds, with_seed};

use crate::random::Run;
use crate::site;

/// Cooking takes longer than a run, so this many seeds in a row share a town.
const SEEDS_A_TOWN: u64 = 25;

fn sweep(seeds: Range<u64>, mut play: impl FnMut(&Site, &Pack, Town, u64)) {
    for number in seeds.start / SEEDS_A_TOWN..seeds.end.div_ceil(SEEDS_A_TOWN) {
        let (site, town, first) = (site(), Town { seed: number, side: 6 }, number * SEEDS_A_TOWN);
        let logic = if number.is_multiple_of(2) { LayerLogic::Or } else { LayerLogic::And };
        let pack = town.cook_with(&site, logic);
        assert_eq!(pack.settings().layer_logic, logic);
        for seed in (first..seeds.end).take(SEEDS_A_TOWN as usize).filter(|seed| seeds.contains(seed)) {
            with_seed(seed, || play(&site, &pack, town, seed));
        }
    }
}

#[test]
fn any_run_settles_on_what_brute_force_gives() {
    let mut runs_with = [0; 4];
    sweep(chosen_seeds().unwrap_or(0..300), |site, pack, town, seed| {
        let record = Run::new(site, pack, town, seed).play();
        let damage = record.events.iter().filter(|event| event.contains("checksum")).count();
        let met = [damage, record.retries, record.shortfalls, record.stats.bytes_moved as usize];
        runs_with.iter_mut().zip(met).for_each(|(runs, met)| *runs += usize::from(met > 0));
    });
    assert!(
        chosen_seeds().is_some() || runs_with.iter().all(|&runs| runs >= 30),
        "too few runs meet damage, retries, a shortfall and compaction: {runs_with:?}"
    );
}

#[test]
fn a_seed_replays_a_run_event_for_event() {
    sweep(chosen_seeds().unwrap_or(20..30), |site, pack, town, seed| {
        let [first, second] = [seed; 2].map(|seed| Run::new(site, pack, town, seed).play());
        assert!(!first.events.is_empty() && first == second);
    });
}
