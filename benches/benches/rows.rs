//! The scoreboard's workloads under criterion, for tuning: `cargo bench -p cellstream-benches -- ROW/ours`.

use std::time::Duration;

use cellstream_benches::contest::Contest;
use cellstream_benches::rows::ROWS;
use criterion::Criterion;

/// The allocator that suits the peers best: rayon allocates for every job that it spawns.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for row in ROWS {
        // Only a row that is chosen has its input generated.
        let mut contest = None;
        for (side, run) in [("ours", Contest::ours as fn(&mut _) -> _), ("peer", Contest::peer)] {
            criterion.bench_function(&format!("{}/{side}", row.name), |bencher| {
                let contest =
                    contest.get_or_insert_with(|| (row.prepare)().expect("the input can be generated"));
                let mut cost = |_| row.unit.cost(run(&mut **contest).expect("the workload runs").figure);
                bencher.iter_custom(|runs| Duration::from_secs_f64((0..runs).map(&mut cost).sum()));
            });
        }
    }
    criterion.final_summary();
}
