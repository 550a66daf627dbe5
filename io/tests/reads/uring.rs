//! The traps of io_uring, each on the real kernel and a real file system.
//!
//! A named pipe stands for a slow disk: a read of it stays in the kernel until the test writes.
//! Where a sandbox forbids io_uring there is nothing to test, and each of these says so.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use cellstream_io::*;
use rustix::fs::{CWD, Mode, OFlags};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::bench::*;

/// The file that a [`Bench`] leaves missing.
const SPARE: u32 = 3;
/// Long enough that what must not happen would have.
const PAUSE: Duration = Duration::from_millis(50);

fn with_ring(test: impl FnOnce(Bench)) {
    let bench = Bench::new(Backend::Auto);
    match bench.reader.fallback() {
        Some(reason) => eprintln!("skipped, for want of io_uring: {reason}"),
        None => test(bench),
    }
}

/// Makes the spare file a pipe, and returns the end to write to.
fn slow_file(bench: &Bench) -> File {
    rustix::fs::mkfifoat(CWD, bench.path(SPARE), Mode::RWXU).unwrap();
    File::options().read(true).write(true).open(bench.path(SPARE)).unwrap()
}

fn flush_until_issued(bench: &mut Bench, reads: u64) {
    bench.reader.flush();
    while bench.reader.stats().reads < reads {
        thread::yield_now();
    }
}

fn page(byte: u8) -> Vec<u8> {
    vec![byte; PAGE]
}

/// Has this thread, and those that it starts, refused one system call.
fn forbid(call: i64) {
    let (refusal, machine) =
        (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter =
        SeccompFilter::new(BTreeMap::from([(call, Vec::new())]), SeccompAction::Allow, refusal, machine);
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

/// The flags with which this process has `path` open.
fn open_flags(path: &Path) -> OFlags {
    let mut open = fs::read_dir("/proc/self/fd").unwrap().flatten();
    let found = open.find(|entry| fs::read_link(entry.path()).is_ok_and(|target| target == path)).unwrap();
    let info = fs::read_to_string(Path::new("/proc/self/fdinfo").join(found.file_name())).unwrap();
    let flags = info.lines().find_map(|line| line.strip_prefix("flags:")).unwrap();
    OFlags::from_bits_retain(u32::from_str_radix(flags.trim(), 8).unwrap())
}

#[test]
fn a_read_outlives_the_thread_that_made_the_reader_and_asked() {
    with_ring(|_| {
        let ask = || {
            let mut bench = Bench::new(Backend::Uring);
            let pipe = slow_file(&bench);
            bench.push(SPARE, 0, PAGE, 0);
            flush_until_issued(&mut bench, 1);
            (bench, pipe)
        };
        let (mut bench, mut pipe) = thread::spawn(ask).join().unwrap();
        pipe.write_all(&page(5)).unwrap();
        assert_eq!(bench.finish_sorted(), [Got::InPlace(page(5))]);
    });
}

#[test]
fn a_completion_arrives_with_no_further_call() {
    with_ring(|mut bench| {
        let mut pipe = slow_file(&bench);
        bench.push(SPARE, 0, PAGE, 0);
        flush_until_issued(&mut bench, 1);
        thread::sleep(PAUSE);
        pipe.write_all(&page(6)).unwrap();
        assert_eq!(bench.replies.1.recv(), Ok((0, Got::InPlace(page(6)))));
    });
}

#[test]
fn dropping_the_reader_waits_until_the_kernel_has_let_go() {
    with_ring(|mut bench| {
        let mut pipe = slow_file(&bench);
        bench.push(SPARE, 0, PAGE, 0);
        flush_until_issued(&mut bench, 1);
        let dropping = thread::spawn(move || drop(bench.reader));
        thread::sleep(PAUSE);
        bench.heap.reclaim();
        assert!(!dropping.is_finished() && bench.heap.stats().used > 0);
        pipe.write_all(&page(1)).unwrap();
        dropping.join().unwrap();
        bench.heap.reclaim();
        assert_eq!(bench.heap.stats().used, 0);
    });
}

#[test]
fn a_panic_on_the_ring_thread_waits_too_and_then_reaches_the_caller() {
    with_ring(|mut bench| {
        let mut pipe = slow_file(&bench);
        bench.push(SPARE, 0, 4 * PAGE, 0);
        flush_until_issued(&mut bench, 1);
        bench.push(0, 0, 1, PANIC);
        bench.reader.flush();
        thread::sleep(PAUSE);
        bench.reader.advance(Duration::ZERO);
        bench.heap.reclaim();
        assert!(bench.heap.stats().used > 4 * PAGE, "the buffer was given back under the kernel");
        pipe.write_all(&page(1)).unwrap();
        while catch_unwind(AssertUnwindSafe(|| bench.reader.advance(Duration::ZERO))).is_ok() {
            thread::yield_now();
        }
    });
}

#[test]
fn a_short_read_is_continued() {
    with_ring(|mut bench| {
        let mut pipe = slow_file(&bench);
        bench.push(SPARE, 0, 3 * PAGE, 0);
        flush_until_issued(&mut bench, 1);
        for byte in 1..=3 {
            pipe.write_all(&page(byte)).unwrap();
            while rustix::io::ioctl_fionread(&pipe).unwrap() > 0 {
                thread::yield_now();
            }
        }
        assert_eq!(bench.finish_sorted(), [Got::InPlace([1, 2, 3].map(page).concat())]);
    });
}

#[test]
fn large_reads_in_flight_are_capped_and_a_small_urgent_one_passes_them() {
    with_ring(|mut bench| {
        let pipe = slow_file(&bench);
        (0..96).for_each(|block| bench.push(SPARE, block * MAX_READ, MAX_READ, 9));
        flush_until_issued(&mut bench, 8);
        bench.push(0, 10, 20, 0);
        bench.reader.flush();
        assert_eq!(bench.replies.1.recv(), Ok((96, Got::Staged(bench.files[0][10..30].to_vec()))));
        assert_eq!(bench.reader.stats().bytes, (8 << 20) + PAGE as u64);
        // With no writer left, the reads of the pipe end.
        drop(pipe);
    });
}

#[test]
fn more_reads_and_wakes_than_the_queues_hold_all_arrive() {
    with_ring(|mut bench| {
        let offsets = Vec::from_iter((0..3000).map(|nth| nth % 100 * 30_000 + nth / 100));
        for &offset in &offsets {
            bench.push(offset as u32 % 2, offset, 40, 0);
            bench.reader.flush();
        }
        let expected = offsets.iter().map(|&offset| bench.files[offset % 2][offset..][..40].to_vec());
        let expected: Vec<_> = expected.collect();
        let got = bench.finish_sorted().into_iter().map(|got| match got {
            Got::InPlace(bytes) | Got::Staged(bytes) => bytes,
            other => panic!("{other:?}"),
        });
        assert!(got.eq(expected));
    });
}

#[test]
fn signals_interrupt_the_ring_and_lose_nothing() {
    static HANDLED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(_: i32) {
        HANDLED.fetch_add(1, SeqCst);
    }
    with_ring(|mut bench| {
        let mut pipe = slow_file(&bench);
        bench.push(SPARE, 0, PAGE, 0);
        flush_until_issued(&mut bench, 1);
        // SAFETY: the handler touches one atomic, and nothing else in the process uses this signal.
        unsafe { libc::signal(libc::SIGURG, count as *const () as libc::sighandler_t) };
        while HANDLED.load(SeqCst) < 100 {
            for task in fs::read_dir("/proc/self/task").unwrap().flatten() {
                if fs::read_to_string(task.path().join("comm")).is_ok_and(|name| name == "cellstream-ring\n")
                {
                    let thread: i32 = task.file_name().to_str().unwrap().parse().unwrap();
                    // SAFETY: the call takes no pointers, and names a thread of this process.
                    unsafe { libc::syscall(libc::SYS_tgkill, std::process::id(), thread, libc::SIGURG) };
                }
            }
        }
        pipe.write_all(&page(9)).unwrap();
        assert_eq!(bench.finish_sorted(), [Got::InPlace(page(9))]);
    });
}

#[test]
fn direct_reads_take_any_alignment_and_stop_at_the_end_of_the_file() {
    with_ring(|mut bench| {
        if rustix::fs::statfs(bench.folder.path()).unwrap().f_type == libc::TMPFS_MAGIC {
            return eprintln!("skipped, because the build folder is on tmpfs, which hides misalignment");
        }
        let ranges = [1..2, PAGE - 1..PAGE + 1, 100_001..200_002, FILE_LEN - 7..FILE_LEN];
        ranges.iter().for_each(|range| bench.push(0, range.start, range.len(), 0));
        assert_eq!(bench.finish_sorted(), ranges.map(|range| Got::Staged(bench.files[0][range].to_vec())));
        assert!(open_flags(&bench.path(0).canonicalize().unwrap()).contains(OFlags::DIRECT));
    });
}

#[test]
fn a_file_that_refuses_direct_reads_is_read_through_the_cache() {
    with_ring(|mut bench| {
        std::os::unix::fs::symlink("/proc/version", bench.path(SPARE)).unwrap();
        bench.push(SPARE, 1, 4, 0);
        assert_eq!(bench.finish_sorted(), [Got::Staged(b"inux".to_vec())]);
        assert!(!open_flags(Path::new("/proc/version")).contains(OFlags::DIRECT));
    });
}

#[test]
fn nothing_is_registered_so_no_limit_on_locked_memory_applies() {
    with_ring(|_| {
        let read = || {
            forbid(libc::SYS_io_uring_register);
            let mut bench = Bench::new(Backend::Uring);
            (0..128).for_each(|nth| bench.push(0, nth % 12 * MAX_READ, MAX_READ, 0));
            bench.finish_sorted().iter().all(|got| matches!(got, Got::InPlace(_)))
        };
        assert!(thread::spawn(read).join().unwrap());
    });
}

#[test]
fn forbidding_either_call_falls_back_to_threads() {
    for call in [libc::SYS_io_uring_setup, libc::SYS_io_uring_enter] {
        let read = move || {
            forbid(call);
            let mut bench = Bench::new(Backend::Auto);
            assert_eq!(bench.reader.backend(), BackendKind::Threads);
            assert_eq!(bench.reader.fallback().unwrap().kind(), ErrorKind::PermissionDenied);
            bench.push(0, 0, 10, 0);
            assert_eq!(bench.finish_sorted(), [Got::InPlace(bench.files[0][..10].to_vec())]);
        };
        with_ring(|_| thread::spawn(read).join().unwrap());
    }
}

#[test]
fn the_heap_is_touched_before_any_read_has_to_fault_it_in() {
    let mut heap = Heap::new(8 << 20, 1).unwrap();
    let (_, mut all) = heap.allocate(Shape::paged(7 << 20)).unwrap();
    let mut resident = vec![0_u8; all.len() / PAGE];
    // SAFETY: the range is mapped and starts on a page, and `resident` has a byte for each of its pages.
    assert_eq!(unsafe { libc::mincore(all.as_mut_ptr().cast(), all.len(), resident.as_mut_ptr()) }, 0);
    assert!(resident.iter().all(|flags| flags & 1 == 1));
    assert!(all.as_ptr().addr().is_multiple_of(2 << 20), "huge pages need their own alignment");
}
