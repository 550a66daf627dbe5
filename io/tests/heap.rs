//! The heap against a plain model, under seeded churn.
#![cfg(not(loom))]

use cellstream_io::{Block, Heap, MoveAllowance, PAGE, Pin, Room, Shape};
use fastrand::Rng;

const BUDGET: usize = 1 << 20;

fn random_shape(rng: &mut Rng) -> Shape {
    let scale = rng.u32(0..17);
    let len = rng.usize(0..=1 << scale);
    if rng.bool() { Shape::packed(len) } else { Shape::paged(len) }
}

fn fill(heap: &mut Heap, shape: Shape, byte: u8) -> Option<(Block, u8)> {
    let (block, mut writer) = heap.allocate(shape)?;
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
