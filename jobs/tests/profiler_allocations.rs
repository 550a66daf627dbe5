//! Recording allocates nothing, and an allocator may itself record.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::LazyLock;

use cellstream_jobs::Profiler;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static REPORT_TO: Cell<Option<&'static Profiler>> = const { Cell::new(None) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        REPORT_TO.get().inspect(|profiler| profiler.counter("allocated", layout.size() as u64));
        // SAFETY: the contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[test]
fn a_registered_thread_records_without_allocating() {
    let profiler = Profiler::with_capacity(64);
    let node = profiler.intern("node");
    profiler.register_thread();
    profiler.set_enabled(true);

    let before = ALLOCATIONS.get();
    for lap in 0..100 {
        let _spans = (profiler.frame(), profiler.scope("scope"), profiler.job(node), profiler.park());
        profiler.follow(profiler.read(profiler.now(), 4096));
        profiler.follow(profiler.flow());
        profiler.counter("lap", lap);
        profiler.steal();
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(profiler.capture().threads[0].lost, 1000 - 64);
}

#[test]
fn an_allocator_can_record_a_threads_first_event() {
    static PROFILER: LazyLock<Profiler> = LazyLock::new(|| Profiler::with_capacity(64));
    let profiler = &*PROFILER;
    profiler.set_enabled(true);
    REPORT_TO.set(Some(profiler));
    drop(std::hint::black_box(Box::new(1_u64)));
    REPORT_TO.set(None);
    assert_eq!(profiler.capture().threads[0].events.len(), 1);
}
