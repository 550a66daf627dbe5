//! The mean cost of `update` on a circle at 100 m/s, among 1,000,000 actors against 10,000 at the same density.
//!
//! The small world is the middle of the large one, so both sides load the same cells, from the real disk.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use anyhow::Result;
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::{Source, SourceId, World};

use crate::contest::{Contest, Sample};
use crate::inputs;

const RADIUS: f64 = 400.0;
const FRAMES_IN_LAP: u32 = 1508;
/// The sides take turns this often, so that both meet the same disturbances.
const FRAMES: u32 = FRAMES_IN_LAP / 8;
const FRAME: Duration = Duration::from_micros(16_667);
/// How long a frame really lasts: enough for a load to land within a frame or two, as it does in a game.
const REAL_FRAME: Duration = Duration::from_micros(200);

struct Side {
    world: World,
    camera: SourceId,
    frame: u32,
}

struct WorldSize {
    large: Side,
    small: Side,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let jobs = Scheduler::builder().build()?;
    let side = |actors| {
        let mut world = World::builder(&jobs).mount(inputs::cooked(&inputs::plain(actors)?)?)?;
        anyhow::Ok(Side { camera: world.add_source(Source::at(DVec3::X * RADIUS))?, world, frame: 0 })
    };
    Ok(Box::new(WorldSize { large: side(1_000_000)?, small: side(10_000)? }))
}

impl Side {
    fn fly(&mut self) -> Result<Sample> {
        let (world, mut updating) = (&mut self.world, Duration::ZERO);
        for _ in 0..FRAMES {
            self.frame += 1;
            let (sine, cosine) = (TAU * f64::from(self.frame) / f64::from(FRAMES_IN_LAP)).sin_cos();
            world.move_source(self.camera, DVec3::new(cosine, 0.0, sine) * RADIUS)?;
            let start = Instant::now();
            world.update(FRAME);
            updating += start.elapsed();
            while world.next_event().is_some() {}
            while start.elapsed() < REAL_FRAME {
                std::hint::spin_loop();
            }
        }
        world.settle(|_, _| {});
        let ids = world.cells().flat_map(|(cell, _)| world.actors_in(cell).ids());
        let answer = ids.fold(0, |sum: u64, &id| sum.wrapping_add(id.into()));
        Ok(Sample { figure: updating.as_nanos() as f64 / f64::from(FRAMES), answer })
    }
}

impl Contest for WorldSize {
    fn ours(&mut self) -> Result<Sample> {
        self.large.fly()
    }

    fn peer(&mut self) -> Result<Sample> {
        self.small.fly()
    }
}
