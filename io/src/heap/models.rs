//! loom models of pins and writers. loom cannot watch the mapping, so a cell stands witness for its bytes.

use loom::cell::UnsafeCell;
use loom::thread;

use super::block::LINE;
use super::*;
use crate::PAGE;

struct Witness(UnsafeCell<()>);

// SAFETY: the cell holds nothing, and loom reports any two accesses that race.
unsafe impl Sync for Witness {}

impl Witness {
    fn new() -> Arc<Self> {
        Arc::new(Self(UnsafeCell::new(())))
    }

    fn read(&self) {
        self.0.with(|_| ());
    }

    fn write(&self) {
        self.0.with_mut(|_| ());
    }
}

#[test]
fn the_last_writer_sees_every_part() {
    loom::model(|| {
        let (_, mut back) = Heap::new(PAGE, 1).unwrap().allocate(Shape::packed(2)).unwrap();
        let parts = [Witness::new(), Witness::new()];
        let threads = [(0, back.split_front(1)), (1, back)].map(|(part, writer)| {
            let parts = parts.clone();
            thread::spawn(move || {
                parts[part].write();
                writer.finish().map(|_| parts.iter().for_each(|part| part.read()))
            })
        });
        assert_eq!(threads.into_iter().filter_map(|thread| thread.join().unwrap()).count(), 1);
    });
}

#[test]
fn the_heap_sees_every_part_written() {
    loom::model(|| {
        let mut heap = Heap::new(PAGE, 1).unwrap();
        let (block, writer) = heap.allocate(Shape::packed(1)).unwrap();
        let bytes = Witness::new();
        let written = bytes.clone();
        let thread = thread::spawn(move || {
            written.write();
            drop(writer);
        });
        while heap.bytes(block).is_none() {
            thread::yield_now();
        }
        bytes.read();
        thread.join().unwrap();
    });
}

/// A heap with room for three lines, and a block in the middle one.
fn heap_with_a_block_to_slide() -> (Heap, Block) {
    let mut heap = Heap::new(3 * LINE, 2).unwrap();
    let [first, second] = [(); 2].map(|()| heap.allocate(Shape::packed(LINE)).unwrap().0);
    heap.free(first);
    (heap, second)
}

#[test]
fn a_block_moves_only_after_its_last_reader() {
    loom::model(|| {
        let (mut heap, block) = heap_with_a_block_to_slide();
        let (pin, bytes) = (heap.pin(block).unwrap(), Witness::new());
        let read = bytes.clone();
        let thread = thread::spawn(move || {
            read.read();
            drop(pin);
        });
        while heap.make_room(Shape::packed(2 * LINE), &mut MoveAllowance::new(PAGE)) != Room::Made {
            thread::yield_now();
        }
        bytes.write();
        thread.join().unwrap();
    });
}

#[test]
fn a_pinner_never_sees_a_block_half_moved() {
    loom::model(|| {
        let (mut heap, block) = heap_with_a_block_to_slide();
        let (pinner, old_bytes) = (heap.pinner(), Witness::new());
        let (read, old_place) = (old_bytes.clone(), heap.bytes(block).unwrap().as_ptr().addr());
        let thread = thread::spawn(move || match pinner.pin(block) {
            Ok(pin) if pin.as_ptr().addr() == old_place => {
                assert_eq!(pin.len(), LINE);
                read.read();
            }
            Ok(pin) => assert_eq!((pin.as_ptr().addr(), pin.len()), (old_place - LINE, LINE)),
            Err(miss) => assert_eq!(miss, Miss::Moving),
        });
        if heap.make_room(Shape::packed(2 * LINE), &mut MoveAllowance::new(PAGE)) == Room::Made {
            old_bytes.write();
        }
        thread.join().unwrap();
    });
}

#[test]
fn a_pinner_never_sees_a_block_reused() {
    loom::model(|| {
        let mut heap = Heap::new(LINE, 1).unwrap();
        let (block, _) = heap.allocate(Shape::packed(LINE)).unwrap();
        let (pinner, bytes) = (heap.pinner(), Witness::new());
        let read = bytes.clone();
        let thread = thread::spawn(move || pinner.pin(block).map(|_pin| read.read()));
        heap.free(block);
        heap.reclaim();
        if let Some(_next) = heap.allocate(Shape::packed(LINE)) {
            bytes.write();
        }
        assert_ne!(thread.join().unwrap(), Err(Miss::Moving));
    });
}

#[test]
fn a_pinner_never_sees_a_block_half_written() {
    loom::model(|| {
        let (mut heap, handle) = (Heap::new(LINE, 1).unwrap(), Arc::new(AtomicBlock::default()));
        let (pinner, bytes) = (heap.pinner(), Witness::new());
        let (read, told) = (bytes.clone(), handle.clone());
        let thread = thread::spawn(move || {
            if let Some(Ok(pin)) = told.load().map(|block| pinner.pin(block)) {
                assert_eq!(pin.len(), LINE);
                read.read();
            }
        });
        let (block, writer) = heap.allocate(Shape::packed(LINE)).unwrap();
        handle.store(Some(block));
        bytes.write();
        drop(writer);
        thread.join().unwrap();
    });
}
