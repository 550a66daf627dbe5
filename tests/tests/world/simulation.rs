//! Sweeps seeds through [`Run`]. A seed alone chooses the town, the budget, the disk and every step.

use std::ops::Range;

use cellstream_tests::{chosen_seeds, with_seed};

use crate::random::{Met, Run, Stage};

/// Cooking takes longer than a run, so this many seeds in a row share a town.
const SEEDS_A_TOWN: u64 = 25;

fn sweep(seeds: Range<u64>, mut play: impl FnMut(&Stage, u64)) {
    for number in seeds.start / SEEDS_A_TOWN..seeds.end.div_ceil(SEEDS_A_TOWN) {
        let (stage, first) = (Stage::cook(number), number * SEEDS_A_TOWN);
        for seed in (first..seeds.end).take(SEEDS_A_TOWN as usize).filter(|seed| seeds.contains(seed)) {
            with_seed(seed, || play(&stage, seed));
        }
    }
}

#[test]
fn any_run_settles_on_what_brute_force_gives() {
    let mut runs_with = [0; 10];
    sweep(chosen_seeds().unwrap_or(0..300), |stage, seed| {
        let record = Run::new(stage, seed).play();
        let damage = record.events.iter().filter(|event| event.contains("checksum")).count();
        let unmounts = record.events.iter().filter(|event| event.contains("Unmounted")).count();
        let Met { retries, shortfalls, exchanges, caches, details, device_shortfalls, discards } = record.met;
        let met = [
            damage,
            retries,
            shortfalls,
            record.stats.bytes_moved as usize,
            unmounts,
            exchanges,
            caches,
            details,
            device_shortfalls,
            discards,
        ];
        runs_with.iter_mut().zip(met).for_each(|(runs, met)| *runs += usize::from(met > 0));
    });
    assert!(
        chosen_seeds().is_some() || runs_with.iter().all(|&runs| runs >= 20),
        "too few runs meet damage, retries, a shortfall, compaction, unmounting, proxies, a cache, detail, \
         a full device and discards: {runs_with:?}"
    );
}

#[test]
fn a_seed_replays_a_run_event_for_event() {
    sweep(chosen_seeds().unwrap_or(20..30), |stage, seed| {
        let [first, second] = [seed; 2].map(|seed| Run::new(stage, seed).play());
        assert!(!first.events.is_empty() && first == second);
    });
}
