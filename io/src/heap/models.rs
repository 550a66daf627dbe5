//! loom models of pins and writers. loom cannot watch the mapping, so a cell stands witness for its bytes.

use loom::cell::UnsafeCell;
use loom::thread;

use super::*;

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

#[test]
fn a_block_moves_only_after_its_last_reader() {
    loom::model(|| {
        let mut heap = Heap::new(3 * LINE, 2).unwrap();
        let [first, second] = [(); 2].map(|()| heap.allocate(Shape::packed(LINE)).unwrap().0);
        heap.free(first);
        let (pin, bytes) = (heap.pin(second).unwrap(), Witness::new());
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
