//! What every back end promises.

use std::io::ErrorKind;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cellstream_io::*;
use fastrand::Rng;

use crate::bench::*;

fn one_at_a_time() -> SimulatedDisk {
    SimulatedDisk::new(LATENCY, 1)
}

fn backends() -> [Backend; 3] {
    let stuttering = SimulatedDisk::new(LATENCY, 8).with_faults(|read| match read.nth % 3 {
        0 => Some(Fault::Short(read.nth as usize % 7)),
        1 => Some(Fault::Delay(LATENCY * (read.nth % 5) as u32)),
        _ => None,
    });
    [Backend::Auto, Backend::Threads, Backend::Simulated(stuttering)]
}

#[test]
fn any_mix_of_ranges_arrives_intact() {
    for backend in backends() {
        for seed in 0..4 {
            let (mut rng, mut bench, mut asked) =
                (Rng::with_seed(seed), Bench::new(backend.clone()), Vec::new());
            for _ in 0..600 {
                let (file, scale) = (rng.usize(..3), rng.u32(0..=MAX_READ.ilog2()));
                let len = rng.usize(0..=1 << scale);
                let offset = rng.usize(..=FILE_LEN - len) & if rng.bool() { !(PAGE - 1) } else { !0 };
                bench.push(file as u32, offset, len, rng.u32(..10));
                asked.push((file, offset..offset + len));
            }
            for (got, (file, range)) in bench.finish_sorted().into_iter().zip(asked) {
                let bytes = bench.files[file][range.clone()].to_vec();
                let in_place = range.start % PAGE == 0 && !range.is_empty();
                let expected = if in_place { Got::InPlace(bytes) } else { Got::Staged(bytes) };
                assert!(got == expected, "{backend:?}, seed {seed}, {range:?}");
            }
        }
    }
}

#[test]
fn a_cut_or_missing_file_fails_only_what_it_lacks() {
    for backend in backends() {
        let mut bench = Bench::new(backend);
        bench.push(0, FILE_LEN - 100, 60, 0);
        bench.push(0, FILE_LEN - 40, 41, 0);
        bench.push(1, 3 << 20, 123, 0);
        bench.push(3, 0, 10, 0);
        let expected = [
            Got::Staged(bench.files[0][FILE_LEN - 100..][..60].to_vec()),
            Got::Failed(ErrorKind::UnexpectedEof),
            Got::InPlace(bench.files[1][3 << 20..].to_vec()),
            Got::Failed(ErrorKind::NotFound),
        ];
        assert_eq!(bench.finish_sorted(), expected);
    }
}

#[test]
fn neighbours_are_read_together() {
    for backend in backends() {
        let mut bench = Bench::new(backend);
        (0..50).rev().for_each(|number| bench.push(0, 1 + number * 1500, 1000, 0));
        (0..10).for_each(|number| bench.push(0, (20 + number * 5) * PAGE, 4 * PAGE + 1, 0));
        bench.push(0, 2 << 20, 10, 0);
        bench.finish();
        assert_eq!(bench.reader.stats().reads, 2);
    }
}

#[test]
fn waiting_reads_follow_their_latest_priority_or_are_cancelled() {
    let mut bench = Bench::new(Backend::Simulated(one_at_a_time()));
    for (number, priority) in [30, 10, 20, 40, 50].into_iter().enumerate() {
        bench.push(0, number * 500_000, 100, priority);
    }
    bench.reader.flush();
    bench.reader.advance(Duration::ZERO);
    for (number, priority) in [(1, CANCEL), (2, CANCEL), (4, 0)] {
        bench.priorities[number].store(priority, Ordering::SeqCst);
    }
    let order: Vec<_> =
        bench.finish().into_iter().map(|(number, got)| (number, got == Got::Cancelled)).collect();
    // Read 1 was at the device already.
    assert_eq!(order, [(2, true), (1, false), (4, false), (0, false), (3, false)]);
}

#[test]
fn a_small_urgent_read_overtakes_a_large_one_that_has_begun() {
    let mut bench = Bench::new(Backend::Simulated(one_at_a_time()));
    (0..12).for_each(|block| bench.push(0, block * MAX_READ, MAX_READ, 9));
    bench.reader.flush();
    bench.reader.advance(Duration::ZERO);
    bench.push(1, 5, 100, 0);
    // Only the megabyte that was at the device comes before it.
    assert_eq!(bench.finish().iter().position(|&(number, _)| number == 12), Some(4));
}

#[test]
fn a_bad_sector_fails_no_neighbour() {
    let bad = 5 * PAGE as u64;
    let covers = move |read: SimulatedRead| (read.offset..read.offset + read.len as u64).contains(&bad);
    let disk = one_at_a_time().with_faults(move |read| covers(read).then_some(Fault::Error));
    let mut bench = Bench::new(Backend::Simulated(disk));
    (0..10).for_each(|number| bench.push(0, number * PAGE, PAGE, 0));
    let failed: Vec<_> =
        bench.finish().into_iter().filter(|reply| matches!(reply.1, Got::Failed(_))).collect();
    assert_eq!(failed, [(5, Got::Failed(ErrorKind::Other))]);
}

#[test]
fn nothing_writes_to_the_heap_once_its_reader_is_gone() {
    for backend in backends() {
        let mut bench = Bench::new(backend);
        (0..36).for_each(|number| bench.push(number as u32 % 3, number / 3 * MAX_READ, MAX_READ, 0));
        bench.reader.flush();
        while bench.reader.stats().reads == 0 {
            bench.reader.advance(Duration::ZERO);
        }
        let Bench { reader, mut heap, jobs, .. } = bench;
        drop((reader, jobs));
        while heap.stats().used > 0 {
            heap.reclaim();
        }
        let (_, mut all) = heap.allocate(Shape::packed(10 << 20)).unwrap();
        all.fill(7);
        std::thread::sleep(Duration::from_millis(30));
        assert!(*all == vec![7; all.len()]);
    }
}
