//! Prints the measurements that have no target against a peer. With the argument `mips`, `tiers`, `paths` or `net`, it
//! prints only those.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::{Motion, Source, World};
use cellstream_benches::contest::percentile;
use cellstream_benches::{inputs, mips, os, profiler_cost, rows};
use cellstream_cook::Cooker;

const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> Result<()> {
    let jobs = Scheduler::builder().build()?;
    match std::env::args().nth(1).as_deref() {
        None => {}
        Some("mips") => return mips::print(&jobs),
        Some("tiers") => return rows::print_moving_tiers(),
        Some("paths") => return rows::print_reachable_paths(),
        Some("net") => return rows::print_idle_client(),
        Some(other) => {
            bail!(
                "there are no figures called `{other}`; give `mips`, `tiers`, `paths`, `net`, or no argument for all"
            )
        }
    }
    cellstream_benches::idle::print(&jobs)?;
    // The process's peak never falls, so the cooks come first, and the smaller of them first of all.
    cook(&jobs, 100_000)?;
    cook(&jobs, 1_000_000)?;
    profiler_cost::print();
    fly(&jobs)?;
    mips::print(&jobs)?;
    rows::print_moving_tiers()?;
    rows::print_reachable_paths()?;
    rows::print_idle_client()?;
    cellstream_benches::tiny_groups::print()
}

fn cook(jobs: &Scheduler, actors: usize) -> Result<()> {
    let world = inputs::plain(actors)?;
    let (pack, start) = (world.with_extension("fresh"), Instant::now());
    Cooker::new(jobs).cook(&world, &pack)?;
    println!(
        "cook of {actors} actors: {:.2?}, peak memory {} MiB",
        start.elapsed(),
        os::peak_memory()? >> 20
    );
    Ok(std::fs::remove_dir_all(pack)?)
}

/// One lap of the real map at 100 m/s, in real time, prefetching along its velocity.
fn fly(jobs: &Scheduler) -> Result<()> {
    const CENTRE: DVec3 = DVec3::new(1024.0, 0.0, 1024.0);
    const RADIUS: f64 = 650.0;
    const SPEED: f64 = 100.0;
    let at = |turn: f64| DVec3::new(turn.cos(), 0.0, turn.sin()) * RADIUS + CENTRE;
    let mut world = World::builder(jobs).mount(inputs::cooked(&inputs::real_map()?)?)?;
    let camera = world.add_source(Source::at(at(0.0)))?;
    world.settle(|_, _| {});

    let (mut updates, mut frames) = (Vec::new(), Vec::new());
    let turns = (1..).map(|frame| f64::from(frame) * FRAME.as_secs_f64() * SPEED / RADIUS);
    for turn in turns.take_while(|&turn| turn < TAU) {
        let velocity = at(turn + FRAC_PI_2) - CENTRE;
        world
            .move_source(camera, Motion::to(at(turn)).velocity(velocity * SPEED / RADIUS).facing(velocity))?;
        let start = Instant::now();
        world.update(FRAME);
        updates.push(start.elapsed().as_secs_f64());
        while world.next_event().is_some() {}
        frames.push(start.elapsed().as_secs_f64());
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    for (name, times) in [("update", &mut updates), ("update and events", &mut frames)] {
        let [median, rare] = [50.0, 99.9].map(|percent| Duration::from_secs_f64(percentile(times, percent)));
        let share = 100.0 * rare.div_duration_f64(FRAME);
        println!(
            "{name} over the map: median {median:.1?}, 99.9th percentile {rare:.1?} ({share:.2}% of a frame)"
        );
    }
    Ok(())
}
