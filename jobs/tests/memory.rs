//! Arenas and pools against plain models, under seeded churn.
#![cfg(not(loom))]

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use cellstream_jobs::Scheduler;
use cellstream_jobs::memory::{Arena, Pool, Publisher, Tag, Usage, asan};
use fastrand::Rng;

const TAG: Tag = Tag::new("test");

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u8; 64]);

/// Allocates in one of several ways, and returns bytes that all hold `byte`.
fn allocate<'a>(arena: &'a Arena, rng: &mut Rng, byte: u8) -> &'a [u8] {
    let len = rng.usize(..300);
    match rng.u32(..41) {
        0..10 => &arena.alloc(Line([byte; 64])).0,
        10..20 => arena.alloc_slice_copy(&vec![byte; len]),
        20..30 => arena.alloc_slice_fill_copy(len, byte),
        30..40 => arena.alloc_slice_fill_with(len, |_| *arena.alloc(byte)),
        _ => bumpalo::vec![in arena; byte; len].into_bump_slice(),
    }
}

#[test]
fn an_arena_keeps_its_allocations_apart_and_accounts_for_them() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let (mut arena, mut peak) = (Arena::with_capacity(TAG, rng.usize(..2) * 1000), 0);
        for _ in 0..20 {
            let live: Vec<_> = (0..rng.u8(..100)).map(|byte| allocate(&arena, &mut rng, byte)).collect();
            arena.validate();
            assert!((0..).zip(&live).all(|(byte, it)| it.iter().all(|&held| held == byte)), "seed {seed}");
            let usage = arena.usage();
            peak = peak.max(usage.used);
            assert!(usage.used >= live.iter().map(|bytes| bytes.len()).sum(), "seed {seed}");

            arena.reset();
            arena.validate();
            assert_eq!(arena.usage(), Usage { peak, ..Usage::none(TAG) }, "seed {seed}");
        }
    }
}

#[test]
fn the_end_of_an_outgrown_chunk_counts_as_fragmented() {
    let arena = Arena::with_capacity(TAG, 1000);
    arena.alloc([0_u8; 16]);
    let left = arena.chunk_capacity();
    arena.alloc_slice_fill_copy(1 << 16, 0_u8);
    let used = (1 << 16) + 16;
    assert_eq!(arena.usage(), Usage { tag: TAG, used, peak: used, fragmented: left });
}

#[test]
fn a_pool_agrees_with_a_map_and_drops_each_value_once() {
    for seed in 0..20 {
        let (mut rng, alive) = (Rng::with_seed(seed), Rc::new(()));
        let (mut pool, mut model) = (Pool::with_capacity(TAG, rng.usize(..8)), BTreeMap::new());
        let (mut handles, mut peak) = (Vec::new(), 0);
        for value in 0..500_u64 {
            if rng.u32(..3) == 0 || handles.is_empty() {
                let handle = pool.insert((value, alive.clone()));
                assert!(!handles.contains(&handle), "seed {seed}");
                model.insert(handle, value);
                handles.push(handle);
            }
            peak = peak.max(model.len());
            let [changed, removed] = [(); 2].map(|()| handles[rng.usize(..handles.len())]);
            let old = pool.get_mut(changed).map(|(held, _)| std::mem::replace(held, value));
            assert_eq!(
                old,
                model.get_mut(&changed).map(|held| std::mem::replace(held, value)),
                "seed {seed}"
            );
            assert_eq!(pool.remove(removed).map(|(held, _)| held), model.remove(&removed), "seed {seed}");

            pool.validate();
            assert!(pool.iter().map(|(handle, held)| (handle, held.0)).eq(model.clone()), "seed {seed}");
            assert_eq!((pool.usage().used, pool.usage().peak), (16 * model.len(), 16 * peak), "seed {seed}");
            assert_eq!(Rc::strong_count(&alive), pool.len() + 1, "seed {seed}");
        }
        drop(pool);
        assert_eq!(Rc::strong_count(&alive), 1, "seed {seed}");
    }
}

#[test]
fn holes_before_a_pools_last_value_count_as_fragmented() {
    let mut pool = Pool::with_capacity(TAG, 4);
    let handles = [0_u32; 4].map(|value| pool.insert(value));
    pool.remove(handles[1]);
    pool.remove(handles[3]);
    assert_eq!(pool.usage(), Usage { tag: TAG, used: 8, peak: 16, fragmented: 4 });
}

#[test]
fn freed_memory_is_poisoned_exactly_when_the_sanitizer_is_on() {
    let (mut arena, mut pool) = (Arena::new(TAG), Pool::with_capacity(TAG, 1));
    let handle = pool.insert([0_u8; 8]);
    let bytes = [arena.alloc([0_u8; 256]).as_ptr(), pool.get(handle).unwrap().as_ptr()];
    // SAFETY: the arena and the pool keep their memory to the end.
    let poisoned = || bytes.map(|byte| unsafe { asan::is_poisoned(byte) });
    assert_eq!(poisoned(), [false; 2]);

    arena.reset();
    arena.alloc(0_u64);
    pool.remove(handle);
    assert_eq!(poisoned(), [asan::ACTIVE; 2]);
}

#[test]
fn a_schedulers_arenas_report_their_peaks_and_poison_what_they_free() {
    let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
    let peaks = || jobs.arena_usage().map(|usage| (usage.tag.name(), usage.peak)).collect::<Vec<_>>();
    assert_eq!(peaks(), [("scopes", 0), ("background", 0)]);

    let captured = [1_u8; 1000];
    jobs.scope(|scope| scope.spawn(move |_| assert_eq!(captured, [1; 1000])));
    let (log, addresses) = mpsc::channel();
    let take = |bytes| {
        let log = log.clone();
        let work = move |scratch: &Arena| {
            log.send(scratch.alloc_slice_fill_copy(bytes, 0_u8).as_ptr().expose_provenance()).unwrap();
        };
        jobs.background_job(work).release();
        assert!(jobs.pump());
        std::ptr::with_exposed_provenance(addresses.recv().unwrap())
    };
    for bytes in [4096, 64] {
        // SAFETY: the scheduler keeps its scratch.
        assert_eq!(unsafe { asan::is_poisoned(take(bytes)) }, asan::ACTIVE);
    }
    jobs.scope(|scope| scope.spawn(|_| ()));
    assert!(matches!(peaks()[..], [("scopes", 1000..1100), ("background", 4096)]), "{:?}", peaks());
}

#[test]
fn a_replaced_version_lasts_until_its_reader_leaves_and_is_then_reclaimed() {
    let first = Arc::new(1);
    let mut publisher = Publisher::new(first.clone());
    let subscriber = publisher.subscriber();
    subscriber.read(|version| {
        publisher.publish(Arc::new(2));
        assert!((0..10).all(|_| publisher.reclaim()));
        assert_eq!((**version, Arc::strong_count(&first)), (1, 2));
    });
    while publisher.reclaim() {}
    assert_eq!((Arc::strong_count(&first), **publisher), (1, 2));
    drop(publisher);
    assert_eq!(subscriber.read(|version| **version), 2);
}
