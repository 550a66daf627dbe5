//! Chooses the seeds of a simulation, and says how to replay one that fails.

use std::env;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::watchdog::{Watchdog, test_name};

const VARIABLE: &str = "CELLSTREAM_SEEDS";
/// Far more than one seed takes, and less than a site's patience, so that a hang is reported with its seed.
const PATIENCE: Duration = Duration::from_secs(90);

/// The seeds that `CELLSTREAM_SEEDS` names, as `17` or `0..100000`, if it is set.
pub fn chosen_seeds() -> Option<Range<u64>> {
    let text = env::var(VARIABLE).ok()?;
    let seeds = match text.split_once("..") {
        Some((start, end)) => start.parse().and_then(|start| Ok(start..end.parse()?)),
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1)),
    };
    let seeds = seeds.ok().filter(|seeds| !seeds.is_empty());
    Some(seeds.unwrap_or_else(|| panic!("{VARIABLE} is `{text}`; give a seed, or a range such as 0..1000")))
}

/// Runs `body`. If it panics or hangs, the failure ends with the command that runs this seed alone.
pub fn with_seed<R>(seed: u64, body: impl FnOnce() -> R) -> R {
    let replay = format!(
        "replay it with\n    {VARIABLE}={seed} cargo test -p cellstream-tests -- --exact {}",
        test_name()
    );
    let _watchdog = Watchdog::new(PATIENCE, format!("seed {seed} hangs; {replay}"));
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| panic!("seed {seed} fails; {replay}"))
}
