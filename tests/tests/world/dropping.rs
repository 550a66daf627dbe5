//! Drops a world while the disk is writing into its memory, on every back end.

use std::thread;

use cellstream::Source;
use cellstream::io::{Backend, BackendKind};
use cellstream::jobs::Scheduler;
use cellstream_tests::{FRAME, Host, Site, disk, inline_jobs, noise, threaded_jobs};

use crate::site;

const FILES: u64 = 32;
const BUDGET: usize = 16 << 20;

/// One cell with files that are read in place, and more compressed ones than the staging memory holds.
fn warehouse() -> Site {
    let site = site();
    site.asset("label", noise(99, 20_000), "root = true");
    for file in 0..FILES {
        let bytes = match file % 2 {
            0 => noise(file, 256 << 10),
            _ => [noise(file, 448 << 10), vec![0; 128 << 10]].concat(),
        };
        site.asset(&format!("crate{file}"), bytes, "");
        site.actor(&format!("shelf{file}"), 0.0, &format!("assets = ['crate{file}']"));
    }
    site.cook();
    site
}

/// The back ends that work here. Where io_uring is forbidden, `Auto` is the thread pool again.
fn backends() -> [Backend; 3] {
    [Backend::Auto, Backend::Threads, Backend::Simulated(disk(40))]
}

/// Starts to load the cell, and returns once `reads` more requests have gone to the device. The cell cannot
/// have loaded by then, since its loads are taken in only by a later update.
fn start_reads(host: &mut Host, reads: u64) {
    let goal = host.world.stats().reads + reads;
    host.add(Source::at([0.0; 3]));
    host.world.update(FRAME);
    while host.world.stats().reads < goal {
        match host.world.backend() {
            BackendKind::Simulated => host.update(),
            _ => thread::yield_now(),
        }
    }
    assert!(!host.world.is_settled());
}

fn mount(site: &Site, jobs: &Scheduler, backend: &Backend) -> Host {
    Host::mount(site, jobs, |world| world.io(backend.clone()).memory_budget(BUDGET))
}

#[test]
fn a_dropped_world_leaves_its_scheduler_and_pins_whole() {
    let site = warehouse();
    for (jobs, backend) in
        [threaded_jobs(), inline_jobs()].iter().flat_map(|jobs| backends().map(|it| (jobs, it)))
    {
        let pins = [1, 2, 4].map(|reads| {
            let mut host = mount(&site, jobs, &backend);
            let label = host.request("label");
            host.settle();
            start_reads(&mut host, reads);
            host.world.asset(label).unwrap().pin()
        });
        let mut next = mount(&site, jobs, &backend);
        next.add(Source::at([0.0; 3]));
        next.settle();
        assert_eq!(next.world.cells().count(), 1, "{backend:?}");
        next.unload();
        assert!(pins.iter().all(|pin| **pin == *noise(99, 20_000)), "{backend:?}");
    }
}

/// The next world's heap tends to take the addresses and pages of the last, so a read that outlived its
/// world would land there, or in the memory that this test fills meanwhile.
#[test]
fn no_read_of_a_dropped_world_lands_in_later_memory() {
    // With no thread to take finished reads, staging fills up, so every drop cuts the load short.
    let (site, jobs) = (warehouse(), inline_jobs());
    let mut whole = Host::plain(&site);
    whole.add(Source::at([0.0; 3]));
    whole.settle();
    for backend in backends() {
        for reads in [1, 1, 2, 3] {
            let mut host = mount(&site, &jobs, &backend);
            start_reads(&mut host, reads);
            assert!(host.world.stats().bytes_read < whole.world.stats().bytes_read, "{backend:?}");
            drop(host);
            let canary = vec![0x5a_u8; BUDGET];
            let mut next = mount(&site, &jobs, &backend);
            next.add(Source::at([0.0; 3]));
            next.settle();
            assert_eq!(next.snapshot(), whole.snapshot(), "{backend:?}");
            assert!(
                std::hint::black_box(&canary).chunks(4096).all(|page| page == [0x5a; 4096]),
                "{backend:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_dropped_world_leaves_no_file_open() {
    cellstream_tests::in_own_process("dropping::a_dropped_world_leaves_no_file_open", || {
        let (site, jobs) = (warehouse(), inline_jobs());
        let open_files = || std::fs::read_dir("/proc/self/fd").unwrap().count();
        for backend in backends() {
            let before = open_files();
            let mut host = mount(&site, &jobs, &backend);
            start_reads(&mut host, 2);
            assert!(open_files() > before);
            drop(host);
            while jobs.pump() {}
            assert_eq!(open_files(), before, "{backend:?}");
        }
    });
}
