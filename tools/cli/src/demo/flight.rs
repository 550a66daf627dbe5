//! Flies a camera over the demo's world in real time, and measures each frame.

use std::fmt;
use std::time::{Duration, Instant};

use cellstream::glam::{DVec2, DVec3, Vec3Swizzles};
use cellstream::pack::{Bounds, Pack};
use cellstream::{Lag, Motion, Source, SourceId, State, Watch, World};
use serde::Serialize;

use super::villagers::Strolls;
use crate::error::Result;
use crate::host::{FRAME, FRAMES_PER_SECOND, Host};
use crate::progress;

/// Metres a second.
const SPEED: f64 = 300.0;
const FINITE: &str = "the route lies within the world";
const DECLARED: &str = "the demo's world declares it";

/// A circle over the middle of the world, and then down into its cellar.
#[derive(Debug)]
pub(crate) struct Route {
    centre: DVec3,
    radius: f64,
    cellar: DVec3,
    land: Bounds,
}

/// What a flight cost. The totals include the first load.
#[derive(Debug, Serialize)]
pub(crate) struct Flight {
    pub first_load_ms: f64,
    pub frames: u32,
    pub metres: f64,
    pub frame_ms: Percentiles,
    /// Those that ended with a cell close to the camera not activated.
    pub late_frames: u32,
    /// How many were shown in the last frame.
    pub proxies: usize,
    /// From asking for the cellar until it is activated.
    pub cellar_ms: f64,
    pub cell_loads: u64,
    pub arrived_actors: usize,
    pub io: String,
    pub reads: u64,
    pub bytes_read: u64,
    pub peak_bytes: usize,
    /// After all that.
    pub strolls: Strolls,
}

impl Route {
    pub(crate) fn over(pack: &Pack) -> Self {
        let bounds = pack.bounds();
        let underground = pack.settings().find_grid("underground");
        let cells = pack.cells().map(|cell| pack.cell(cell));
        let cellar =
            cells.filter(|cell| cell.place.map(|place| place.grid) == underground).map(|it| it.bounds);
        let (cellar, radius) = (Bounds::from_iter(cellar).centre(), bounds.size().xz().min_element() / 3.0);
        Self { centre: bounds.centre(), radius, cellar, land: bounds }
    }

    /// Loads the start as a loading screen would, then flies. Frames keep to the clock, so that the disk
    /// and the background threads get the time that a game would leave them, and no more. Halfway, a
    /// festival begins.
    pub(crate) fn fly(&self, host: &mut Host, seconds: u32) -> Result<Flight> {
        let began = Instant::now();
        let exterior = preset(&host.world, "exterior");
        let camera = host.world.add_source(exterior.clone().position(self.at(0))).expect(FINITE);
        host.settle();
        let first_load_ms = milliseconds(began.elapsed());

        let frames = seconds * FRAMES_PER_SECOND;
        let (mut times, mut late_frames) = (Vec::with_capacity(frames as usize), 0);
        let bar = progress::bar("Flying", frames.into());
        let take_off = Instant::now();
        for frame in bar.wrap_iter(1..=frames) {
            let (position, began) = (self.at(frame), Instant::now());
            let velocity = (position - self.at(frame - 1)) * f64::from(FRAMES_PER_SECOND);
            host.world
                .move_source(camera, Motion::to(position).velocity(velocity).facing(velocity))
                .expect(FINITE);
            if frame == frames / 2 {
                let festival = host.world.settings().find_layer("festival").expect(DECLARED);
                host.world.set_layer(festival, State::Activated);
            }
            host.frame();
            times.push(began.elapsed());
            late_frames += u32::from(host.world.lag() == Lag::Blocking);
            std::thread::sleep((FRAME * frame).saturating_sub(take_off.elapsed()));
        }

        let world = &host.world;
        let proxies =
            world.cells().filter(|&(cell, state)| state == State::Activated && world.is_proxy(cell)).count();
        let cellar_ms = milliseconds(self.enter_cellar(host, camera));

        let (stats, arrived_actors) = (host.world.stats(), host.seen.arrived_actors);
        host.world.set_source(camera, exterior).expect(FINITE);
        Ok(Flight {
            first_load_ms,
            frames,
            metres: SPEED * f64::from(seconds),
            frame_ms: Percentiles::of(times),
            late_frames,
            proxies,
            cellar_ms,
            cell_loads: stats.cell_loads,
            arrived_actors,
            io: host.world.backend().to_string(),
            reads: stats.reads,
            bytes_read: stats.bytes_read,
            peak_bytes: stats.peak_bytes,
            strolls: Strolls::take(host, camera, self.land)?,
        })
    }

    fn at(&self, frame: u32) -> DVec3 {
        let metres = SPEED * f64::from(frame) / f64::from(FRAMES_PER_SECOND);
        let offset = DVec2::from_angle(metres / self.radius) * self.radius;
        self.centre + DVec3::new(offset.x, 0.0, offset.y)
    }

    fn enter_cellar(&self, host: &mut Host, camera: SourceId) -> Duration {
        let wait_for = |host: &mut Host, watch| {
            while !host.world.progress(watch).expect(FINITE).is_over() {
                host.frame();
                std::thread::sleep(FRAME);
            }
        };
        let (began, inside) = (Instant::now(), preset(&host.world, "interior").position(self.cellar));
        host.world.prepare_source(camera, inside).expect(FINITE);
        wait_for(host, Watch::Destination(camera));
        host.world.commit_source(camera).expect(FINITE);
        wait_for(host, Watch::Source(camera));
        began.elapsed()
    }
}

fn preset(world: &World, name: &str) -> Source {
    Source::at(DVec3::ZERO).preset(world.settings().find_preset(name).expect(DECLARED))
}

/// In milliseconds, by nearest rank.
#[derive(Debug, Serialize)]
pub(crate) struct Percentiles {
    p50: f64,
    p90: f64,
    p99: f64,
    max: f64,
}

impl Percentiles {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let at = |percent: usize| milliseconds(times[(times.len() * percent).div_ceil(100) - 1]);
        Self { p50: at(50), p90: at(90), p99: at(99), max: at(100) }
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p50, p90, p99, max } = self;
        write!(f, "p50 {p50:.3} ms, p90 {p90:.3} ms, p99 {p99:.3} ms, max {max:.3} ms")
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_a_time_that_was_measured() {
        let Percentiles { p50, p90, p99, max } =
            Percentiles::of((1..=60).rev().map(Duration::from_secs).collect());
        assert_eq!([p50, p90, p99, max], [30e3, 54e3, 60e3, 60e3]);
    }
}
