//! What a scheduler costs when it has little or nothing to do.

use std::hint::black_box;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use cellstream_jobs::Scheduler;
use rustix::time::{ClockId, clock_gettime};

const WATCH: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(1);

/// Prints the share of one core that the whole process uses, the submitting thread included.
pub fn print(jobs: &Scheduler) -> Result<()> {
    let background = jobs.background_job(|_| black_box(()));
    let idle = percent_of_a_core(WATCH, || ())?;
    let frame = percent_of_a_core(TICK, || jobs.scope(|scope| scope.spawn(|_| black_box(()))))?;
    let background = percent_of_a_core(TICK, || background.release())?;
    println!("CPU when idle: {idle:.3}% of a core");
    println!(
        "CPU at one job a millisecond: {frame:.2}% for frame jobs, {background:.2}% for background jobs"
    );
    Ok(())
}

fn percent_of_a_core(period: Duration, submit: impl Fn()) -> Result<f64> {
    let used = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let (start, before) = (Instant::now(), used()?);
    for tick in 1..=WATCH.div_duration_f64(period) as u32 {
        submit();
        sleep((period * tick).saturating_sub(start.elapsed()));
    }
    Ok(100.0 * (used()? - before).div_duration_f64(start.elapsed()))
}
