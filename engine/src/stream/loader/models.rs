//! A loom model of a load whose completion races with its cancellation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cellstream_io::{Completion, Heap, Outcome, Shape};
use loom::thread;

use super::load::{Load, Verdict};

/// A group with no objects: a count of three sections, and three empty spans.
const GROUP: [u32; 7] = [3, 0, 0, 0, 0, 0, 0];

#[test]
fn a_cancelled_load_ends_once_and_is_whole_or_says_so() {
    static ENDINGS: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let group: &'static [u8] = bytemuck::cast_slice(&GROUP);
        let (mut heap, mut load) = (Heap::new(4096, 1).unwrap(), Load::new());
        let (block, mut back) = heap.allocate(Shape::packed(group.len())).unwrap();
        load.begin(group.len(), Default::default());
        let reads = [(back.split_front(12), &group[..12]), (back, &group[12..])].map(|(into, stored)| {
            let job = load.job(bytemuck::cast([stored.len() as u32, crc32fast::hash(stored)]), stored.len());
            thread::spawn(move || {
                let outcome = job.priority().map_or(Outcome::Cancelled, |_| Outcome::Staged(stored));
                job.complete(into, outcome);
            })
        });

        load.prioritise(None);
        load.prioritise(Some(1));
        let early = load.take_verdict().map(|verdict| (verdict, heap.bytes(block).map(<[u8]>::to_vec)));
        reads.into_iter().for_each(|read| read.join().unwrap());
        let late =
            || (load.take_verdict().expect("every job is gone"), heap.bytes(block).map(<[u8]>::to_vec));
        match early.unwrap_or_else(late) {
            (Verdict::Intact, Some(bytes)) if bytes == group => ENDINGS[0].store(true, Relaxed),
            (Verdict::Cancelled, Some(_)) => ENDINGS[1].store(true, Relaxed),
            wrong => panic!("{wrong:?}"),
        }
    });
    assert!(ENDINGS.iter().all(|seen| seen.load(Relaxed)), "one side always won the race");
}
