//! The heap against a plain model, under seeded churn.
#![cfg(not(loom))]

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use cellstream_io::{AtomicBlock, Block, Heap, Miss, MoveAllowance, PAGE, Pin, Room, Shape};
use cellstream_jobs::memory::{Tag, Usage, asan};
use fastrand::Rng;

const BUDGET: usize = 1 << 20;
const TAGS: [Tag; 3] = [Tag::new("meshes"), Tag::new("sounds"), Tag::UNTAGGED];

fn random_shape(rng: &mut Rng) -> Shape {
    let scale = rng.u32(0..17);
    let len = rng.usize(0..=1 << scale);
    if rng.bool() { Shape::packed(len) } else { Shape::paged(len) }
}

fn fill(heap: &mut Heap, shape: Shape, byte: u8) -> Option<(Block, u8)> {
    let (block, mut writer) = heap.allocate_tagged(shape, TAGS[usize::from(byte) % TAGS.len()])?;
    writer.fill(byte);
    Some((block, byte))
}

fn holds(bytes: &[u8], byte: u8) -> bool {
    bytes == vec![byte; bytes.len()]
}

#[test]
fn whatever_fits_the_budget_is_placed_and_keeps_its_bytes() {
    for seed in 0..20 {
        let (mut rng, mut heap, mut live) = (Rng::with_seed(seed), Heap::new(BUDGET, 8).unwrap(), Vec::new());
        for _ in 0..1000 {
            let shape = random_shape(&mut rng);
            while heap.stats().used + shape.footprint() > BUDGET {
                let (block, byte) = live.swap_remove(rng.usize(..live.len()));
                assert!(holds(heap.bytes(block).unwrap(), byte), "seed {seed}");
                heap.free(block);
                assert_eq!(heap.bytes(block), None, "seed {seed}");
            }
            loop {
                let before = heap.stats().moved;
                let room = heap.make_room(shape, &mut MoveAllowance::new(100_000));
                assert!(heap.stats().moved - before <= 100_000, "seed {seed}");
                assert_ne!(room, Room::Blocked, "seed {seed}");
                if room == Room::Made {
                    break;
                }
            }
            live.push(fill(&mut heap, shape, rng.u8(..)).unwrap());
            heap.validate();
        }
        assert!(heap.stats().moved > 0 && heap.stats().peak <= BUDGET, "seed {seed}");
    }
}

#[test]
fn pinned_bytes_neither_move_nor_change() {
    for seed in 0..20 {
        let (mut rng, mut heap) = (Rng::with_seed(seed), Heap::new(BUDGET, 8).unwrap());
        let (mut live, mut pins) = (Vec::new(), Vec::<(Pin, Block, u8)>::new());
        for _ in 0..1000 {
            let shape = random_shape(&mut rng);
            heap.reclaim();
            heap.make_room(shape, &mut MoveAllowance::new(usize::MAX));
            match fill(&mut heap, shape, rng.u8(..)) {
                Some(new) => live.push(new),
                None => heap.free(live.swap_remove(rng.usize(..live.len())).0),
            }
            let (block, byte) = live[rng.usize(..live.len())];
            pins.push((heap.pin(block).unwrap(), block, byte));
            if pins.len() > 6 {
                let (pin, block, byte) = pins.swap_remove(rng.usize(..pins.len()));
                assert!(holds(&pin, byte), "seed {seed}");
                assert!(heap.bytes(block).is_none_or(|bytes| bytes.as_ptr() == pin.as_ptr()), "seed {seed}");
            }
            heap.validate();
        }
        drop(heap);
        assert!(pins.iter().all(|(pin, _, byte)| holds(pin, *byte)), "seed {seed}");
    }
}

#[test]
fn a_paged_block_is_aligned_wherever_it_slides() {
    let mut heap = Heap::new(4 * PAGE, 4).unwrap();
    let (small, _) = fill(&mut heap, Shape::packed(PAGE + 1), 1).unwrap();
    let (paged, _) = fill(&mut heap, Shape::paged(10), 2).unwrap();
    let before = heap.bytes(paged).unwrap().as_ptr();
    heap.free(small);
    assert_eq!(heap.make_room(Shape::packed(2 * PAGE), &mut MoveAllowance::new(0)), Room::Made);
    let after = heap.bytes(paged).unwrap();
    assert_ne!(before, after.as_ptr());
    assert_eq!((before.addr() % PAGE, after.as_ptr().addr() % PAGE, after), (0, 0, &[2; PAGE][..]));
}

#[test]
fn a_block_is_unreadable_until_its_last_writer_finishes() {
    let mut heap = Heap::new(PAGE, 1).unwrap();
    let (block, mut back) = heap.allocate(Shape::packed(4)).unwrap();
    let mut front = back.split_front(1);
    front.fill(1);
    back.fill(2);
    assert!(back.finish().is_none() && heap.bytes(block).is_none() && heap.pin(block).is_none());
    assert_eq!(*front.finish().unwrap(), [1, 2, 2, 2]);
    assert_eq!(heap.bytes(block).unwrap(), [1, 2, 2, 2]);
}

#[test]
fn absurd_sizes_are_refused() {
    assert!(Heap::new(usize::MAX, 0).is_err());
    let mut heap = Heap::new(PAGE, 1).unwrap();
    for shape in [Shape::packed(usize::MAX), Shape::paged(usize::MAX), Shape::packed(PAGE + 1)] {
        assert!(heap.allocate(shape).is_none());
        assert_eq!(heap.make_room(shape, &mut MoveAllowance::new(0)), Room::Blocked);
    }
}

/// Sizes are spread evenly over the octaves from 4 KiB to 8 MiB. Each frame frees what it must, and then has
/// one allowance with which to place the next load.
#[test]
fn churn_at_95_percent_refuses_no_load_and_a_frame_moves_a_bounded_amount() {
    const BUDGET: usize = 256 << 20;
    const ALLOWANCE: usize = 4 << 20;
    const LARGEST: usize = 8 << 20;
    for seed in 0..3 {
        let (mut rng, mut heap, mut live) = (Rng::with_seed(seed), Heap::new(BUDGET, 8).unwrap(), Vec::new());
        let (mut payload, mut occupancies) = (0, Vec::new());
        while occupancies.len() < 500 {
            let len = (4096.0 * (11.0 * rng.f64()).exp2()) as usize;
            let shape = if rng.bool() { Shape::packed(len) } else { Shape::paged(len) };
            let is_full = payload + len > BUDGET / 100 * 97;
            while payload + len > BUDGET / 100 * 97 {
                let (block, len, stamp): (Block, usize, u8) = live.swap_remove(rng.usize(..live.len()));
                let bytes = heap.bytes(block).unwrap();
                assert_eq!([bytes[0], bytes[len - 1]], [stamp; 2], "seed {seed}");
                heap.free(block);
                payload -= len;
            }
            // Two frames in a row move more than one allowance, and no byte has to move twice.
            let placed = (0..=2 * BUDGET / ALLOWANCE).find_map(|_frame| {
                let before = heap.stats().moved;
                let room = heap.make_room(shape, &mut MoveAllowance::new(ALLOWANCE));
                assert_ne!(room, Room::Blocked, "seed {seed}");
                assert!(heap.stats().moved - before <= ALLOWANCE.max(LARGEST) as u64, "seed {seed}");
                heap.allocate(shape)
            });
            let ((block, mut writer), stamp) = (placed.expect("a load waits for ever"), rng.u8(..));
            (writer[0], writer[len - 1]) = (stamp, stamp);
            live.push((block, len, stamp));
            payload += len;
            occupancies
                .extend((is_full || !occupancies.is_empty()).then_some(payload as f64 / BUDGET as f64));
            heap.validate();
        }
        let mean = occupancies.iter().sum::<f64>() / occupancies.len() as f64;
        assert!(mean >= 0.95, "seed {seed} holds {mean}");
    }
}

#[test]
fn each_tag_has_its_own_use_peak_and_holes() {
    let [meshes, sounds, _] = TAGS;
    let mut heap = Heap::new(4 * PAGE, 4).unwrap();
    let blocks = [(meshes, 1024), (sounds, 64), (meshes, 128), (sounds, 256)]
        .map(|(tag, len)| heap.allocate_tagged(Shape::packed(len), tag).unwrap().0);
    let pin = heap.pin(blocks[3]).unwrap();
    heap.free(blocks[0]);
    heap.free(blocks[3]);
    let usage = |tag, used, peak, fragmented| Usage { tag, used, peak, fragmented };
    assert_eq!(Vec::from_iter(heap.usage()), [usage(meshes, 128, 1152, 0), usage(sounds, 320, 320, 1024)]);

    drop(pin);
    heap.reclaim();
    assert_eq!(heap.make_room(Shape::packed(4 * PAGE - 192), &mut MoveAllowance::new(PAGE)), Room::Made);
    assert_eq!(Vec::from_iter(heap.usage()), [usage(meshes, 128, 1152, 0), usage(sounds, 64, 320, 0)]);
    assert_eq!(TAGS.map(|tag| heap.used_by(tag)), [128, 64, 0]);
}

#[test]
fn freed_and_slid_away_bytes_are_poisoned_exactly_when_the_sanitizer_is_on() {
    let mut heap = Heap::new(3 * PAGE, 2).unwrap();
    let blocks = [1, 2].map(|byte| fill(&mut heap, Shape::packed(PAGE), byte).unwrap().0);
    let places = blocks.map(|block| heap.bytes(block).unwrap().as_ptr());
    // SAFETY: both bytes are, or were, in the heap's mapping.
    let poisoned = || places.map(|byte| unsafe { asan::is_poisoned(byte) });

    let pin = heap.pin(blocks[0]);
    heap.free(blocks[0]);
    assert_eq!(poisoned(), [false, false]);
    drop(pin);
    heap.reclaim();
    assert_eq!(poisoned(), [asan::ACTIVE, false]);
    assert_eq!(heap.make_room(Shape::packed(2 * PAGE), &mut MoveAllowance::new(0)), Room::Made);
    assert_eq!(poisoned(), [false, asan::ACTIVE]);
    drop(heap);
    assert_eq!(poisoned(), [false, false]);
}

#[test]
fn a_pinner_finds_a_block_from_its_last_write_until_it_or_the_heap_goes() {
    let mut heap = Heap::new(PAGE, 0).unwrap();
    let pinner = heap.pinner();
    let (first, writer) = heap.allocate(Shape::packed(1)).unwrap();
    assert_eq!(pinner.pin(first).unwrap_err(), Miss::Absent);
    drop(writer);
    assert!(pinner.pin(first).is_ok());

    heap.free(first);
    let (second, _) = fill(&mut heap, Shape::packed(1), 2).unwrap();
    assert_eq!(pinner.pin(first).unwrap_err(), Miss::Absent);
    let pin = pinner.pin(second).unwrap();
    drop(heap);
    assert_eq!((pinner.pin(second).unwrap_err(), &*pin), (Miss::Absent, &[2][..]));
}

#[test]
fn pinners_see_only_whole_blocks_while_the_heap_grows_slides_and_frees() {
    let (mut rng, mut heap) = (Rng::with_seed(1), Heap::new(BUDGET / 4, 0).unwrap());
    let blocks: [AtomicBlock; 64] = std::array::from_fn(|_| AtomicBlock::default());
    let (pinner, hits, done) = (heap.pinner(), AtomicUsize::new(0), AtomicBool::new(false));
    let read = || {
        for (byte, block) in (0..).zip(&blocks).cycle().take_while(|_| !done.load(Relaxed)) {
            if let Some(Ok(pin)) = block.load().map(|block| pinner.pin(block)) {
                assert!(holds(&pin, byte));
                hits.fetch_add(1, Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        let readers = [(); 2].map(|()| scope.spawn(read));
        let is_enough = |heap: &Heap| heap.stats().moved > 200 << 20 && hits.load(Relaxed) > 100_000;
        while !is_enough(&heap) && !readers.iter().any(|reader| reader.is_finished()) {
            let (byte, shape) = (rng.u8(..64), random_shape(&mut rng));
            let slot = &blocks[usize::from(byte)];
            slot.load().into_iter().for_each(|old| heap.free(old));
            heap.reclaim();
            heap.make_room(shape, &mut MoveAllowance::new(usize::MAX));
            if let Some((block, mut writer)) = heap.allocate(shape) {
                slot.store(Some(block));
                writer.fill(byte);
            }
        }
        done.store(true, Relaxed);
    });
    heap.validate();
}
