//! In steady state, no thread calls the global allocator.
//!
//! The count covers the whole process, so this runs without the test harness and its threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cellstream_jobs::{CancelToken, Graph, Priority, Scheduler, Worker};

static CALLS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.fetch_add(1, Relaxed);
        // SAFETY: the caller's contract is that of `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        CALLS.fetch_add(1, Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Checks that `frame`, once it has run three times, calls the allocator `expected` times a run.
#[track_caller]
fn assert_steady(jobs: &Scheduler, expected: usize, mut frame: impl FnMut()) {
    const FRAMES: usize = 200;
    (0..3).for_each(|_| frame());
    let before = CALLS.load(Relaxed);
    (0..FRAMES).for_each(|_| frame());
    assert_eq!(CALLS.load(Relaxed) - before, expected * FRAMES, "{jobs:?}");
}

fn joins_never_allocate(jobs: &Scheduler) {
    fn tree(worker: &Worker<'_>, depth: u32) {
        if black_box(depth) > 0 {
            worker.join(|w| tree(w, depth - 1), |w| tree(w, depth - 1));
        }
    }
    assert_steady(jobs, 0, || jobs.join(|w| tree(w, 12), |w| tree(w, 12)).0);
}

fn nested_loops_allocate_only_the_result_of_a_map(jobs: &Scheduler) {
    let mut rows = vec![[0_u32; 500]; 50];
    assert_steady(jobs, 0, || jobs.for_each_mut(&mut rows, |row| jobs.for_each_mut(row, |n| *n += 1)));
    assert_steady(jobs, 2, || drop(black_box(jobs.map(&rows, |row| row[0]))));
}

fn scopes_reuse_their_arenas() {
    let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
    assert_steady(&jobs, 0, || {
        jobs.scope(|scope| (0..1000).for_each(|n| scope.spawn(move |_| _ = black_box(n))));
    });
}

fn graphs_wider_than_a_deque_rerun_without_allocating(jobs: &Scheduler) {
    let mut builder = Graph::builder();
    let (read, gate) = builder.gate("read");
    builder.node("submit", move |_| gate.release());
    let end = builder.node("end", |_| ());
    for _ in 0..500 {
        let decode = builder.node("decode", |cx| _ = black_box(cx.arena.alloc([0_u8; 64])));
        builder.edge(read, decode).edge(decode, end);
    }
    let mut graph = builder.build().unwrap();
    assert_steady(jobs, 0, || graph.run(jobs, &()));
}

fn graphs_borrow_new_data_each_frame_without_allocating(jobs: &Scheduler) {
    let mut builder = Graph::builder();
    let (column, sum) = (builder.resource::<[u32]>("column"), builder.resource::<u32>("sum"));
    let fill = builder.for_each("fill", column.write(), (), |_, piece, ()| piece.fill(1));
    builder.reduce("sum", column.read(), (), sum, |_, piece, ()| piece.iter().sum(), |a, b| a + b);
    let draw = builder.node_with("draw", sum.read(), |_, sum| assert_eq!(*sum, 1000));
    let show = builder.node("show", |_| ());
    builder.edge(draw, show).pin(draw, "render").pin(show, "main").priority(fill, Priority::High);
    let (mut graph, token) = (builder.build().unwrap(), CancelToken::new());
    assert_steady(jobs, 0, || {
        graph.bind(column, &mut [0; 1000]).bind(sum, &mut 0).run_until(jobs, &(), &token).unwrap();
    });
}

fn releasing_and_pumping_never_allocate(jobs: &Scheduler) {
    let unfinished = Arc::new(AtomicUsize::new(0));
    let decodes = [(); 100].map(|()| {
        let unfinished = Arc::clone(&unfinished);
        jobs.background_job(move |scratch| {
            black_box(scratch.alloc([0_u8; 4096]));
            unfinished.fetch_sub(1, Relaxed);
        })
    });
    assert_steady(jobs, 0, || {
        unfinished.store(decodes.len(), Relaxed);
        decodes.iter().for_each(|decode| decode.release());
        while unfinished.load(Relaxed) > 0 {
            if !jobs.pump() {
                std::thread::yield_now();
            }
        }
    });
    // A background thread may hold the last count of a job, and would free it during the next check.
    std::mem::forget(decodes);
}

fn main() {
    if cfg!(tsan) {
        return println!("skipped: under ThreadSanitizer, crossbeam-epoch allocates to advance its epoch");
    }
    // All are built first and dropped last, since a thread that stops frees its memory.
    let schedulers = [(0, 0), (1, 1), (4, 2)].map(|(workers, background_workers)| {
        let builder = Scheduler::builder().workers(workers).background_workers(background_workers);
        builder.host_thread("main", std::thread::current().id()).dedicated_thread("render").build().unwrap()
    });
    scopes_reuse_their_arenas();
    for jobs in &schedulers {
        joins_never_allocate(jobs);
        nested_loops_allocate_only_the_result_of_a_map(jobs);
        graphs_wider_than_a_deque_rerun_without_allocating(jobs);
        graphs_borrow_new_data_each_frame_without_allocating(jobs);
        releasing_and_pumping_never_allocate(jobs);
    }
}
