//! What the profiler costs the thread that records.

use std::hint::black_box;
use std::time::Instant;

use cellstream::jobs::Profiler;

/// Many laps of the ring, so its pages are touched and its cache misses are counted.
const CALLS: u32 = 400_000;
const ROUNDS: usize = 15;

/// Prints the cost of each kind of event, with the profiler off and on.
pub fn print() {
    let profiler = Profiler::new();
    for (state, enabled) in [("off", false), ("on", true)] {
        profiler.set_enabled(enabled);
        let steal = nanoseconds(&profiler, Profiler::steal);
        let counter = nanoseconds(&profiler, |profiler| profiler.counter("heap", 1));
        let scope = nanoseconds(&profiler, |profiler| drop(profiler.scope("work")));
        println!(
            "profiler {state}: steal {steal:.2} ns, counter {counter:.2} ns, scope (both ends) {scope:.2} ns"
        );
    }
}

/// The median over the rounds of a call's time. No call is optimised away, as each makes an atomic load.
fn nanoseconds(profiler: &Profiler, record: impl Fn(&Profiler)) -> f64 {
    let profiler = black_box(profiler);
    let mut rounds = [(); ROUNDS].map(|()| {
        let start = Instant::now();
        // Four calls a turn, since a turn of the loop costs as much as a call that records nothing.
        for _ in 0..CALLS / 4 {
            record(profiler);
            record(profiler);
            record(profiler);
            record(profiler);
        }
        start.elapsed()
    });
    rounds.sort_unstable();
    rounds[ROUNDS / 2].as_secs_f64() * 1e9 / f64::from(CALLS)
}
