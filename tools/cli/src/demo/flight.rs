//! Flies a camera over a world in real time, and measures each frame.

use std::collections::HashMap;
use std::fmt;
use std::time::{Duration, Instant};

use cellstream::glam::{DVec2, DVec3, Vec3Swizzles};
use cellstream::pack::{Bounds, CellPlace, GridId, Pack};
use cellstream::{CellId, Source, State, World};
use serde::Serialize;

use crate::host::{FRAME, FRAMES_PER_SECOND, Host};
use crate::progress;

/// Metres a second.
const SPEED: f64 = 300.0;
const FINITE: &str = "the route lies within the world";

/// A circle over the middle of a world.
#[derive(Debug)]
pub(crate) struct Route {
    centre: DVec3,
    radius: f64,
    cells: HashMap<CellPlace, CellId>,
}

/// What a flight cost. The totals include the first load.
#[derive(Debug, Serialize)]
pub(crate) struct Flight {
    pub first_load_ms: f64,
    pub frames: u32,
    pub metres: f64,
    pub frame_ms: Percentiles,
    /// Those that ended with the cell under the camera not activated.
    pub late_frames: u32,
    pub cell_loads: u64,
    pub arrived_actors: usize,
    pub io: String,
    pub reads: u64,
    pub bytes_read: u64,
    pub peak_bytes: usize,
}

impl Route {
    pub(crate) fn over(pack: &Pack) -> Self {
        let bounds = pack.bounds();
        let cells = pack.cells().filter_map(|cell| Some((pack.cell(cell).place?, cell))).collect();
        Self { centre: bounds.centre(), radius: bounds.size().xz().min_element() / 3.0, cells }
    }

    /// Loads the start as a loading screen would, then flies. Frames keep to the clock, so that the disk
    /// and the background threads get the time that a game would leave them, and no more.
    pub(crate) fn fly(&self, host: &mut Host, seconds: u32) -> Flight {
        let began = Instant::now();
        let camera = host.world.add_source(Source::at(self.at(0))).expect(FINITE);
        host.settle();
        let first_load_ms = milliseconds(began.elapsed());

        let frames = seconds * FRAMES_PER_SECOND;
        let (mut times, mut late_frames) = (Vec::with_capacity(frames as usize), 0);
        let bar = progress::bar("Flying", frames.into());
        let take_off = Instant::now();
        for frame in bar.wrap_iter(1..=frames) {
            let (position, began) = (self.at(frame), Instant::now());
            host.world.move_source(camera, position).expect(FINITE);
            host.frame();
            times.push(began.elapsed());
            late_frames += u32::from(self.is_bare(&host.world, position));
            std::thread::sleep((FRAME * frame).saturating_sub(take_off.elapsed()));
        }

        let stats = host.world.stats();
        Flight {
            first_load_ms,
            frames,
            metres: SPEED * f64::from(seconds),
            frame_ms: Percentiles::of(times),
            late_frames,
            cell_loads: stats.cell_loads,
            arrived_actors: host.seen.arrived_actors,
            io: host.world.backend().to_string(),
            reads: stats.reads,
            bytes_read: stats.bytes_read,
            peak_bytes: stats.peak_bytes,
        }
    }

    fn at(&self, frame: u32) -> DVec3 {
        let metres = SPEED * f64::from(frame) / f64::from(FRAMES_PER_SECOND);
        let offset = DVec2::from_angle(metres / self.radius) * self.radius;
        self.centre + DVec3::new(offset.x, 0.0, offset.y)
    }

    fn is_bare(&self, world: &World, position: DVec3) -> bool {
        let place = CellPlace::of(&Bounds::point(position), GridId(0), world.settings());
        self.cells.get(&place).is_some_and(|&cell| world.cell_state(cell) < State::Activated)
    }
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
