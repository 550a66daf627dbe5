//! The tiers of 1,000,000 entities on four channels, with hysteresis, for two moving viewers, on one thread.
//!
//! The entities lie at random, and in no order, on 8 km by 8 km; about 1% have a tier. In the row they stand
//! still, and [`print_moving`] has some of them walk. Both sides list the changes.
//! Ours also lists who is due. The peer compares squared distances, and passes over what is far and has no tier.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::lod::{Channel, MemberId, Rung, Tier, TierRules, Tiers};

use crate::contest::{Contest, Row, Sample, Unit};

const ENTITIES: u32 = 1_000_000;
const SIDE: f64 = 8000.0;
const FRAMES: u32 = 20;
const REACHES: [[f64; 3]; 4] =
    [[30.0, 80.0, 200.0], [20.0, 50.0, 100.0], [15.0, 40.0, 120.0], [50.0, 150.0, 300.0]];
const PERIODS: [u16; 3] = [1, 4, 16];
/// A tenth of each reach.
const MARGIN: f64 = 0.1;
/// The peer's tier beyond the last reach.
const OFF: u8 = 3;

/// Each goes round a circle at 1.5 m a frame.
fn viewers(frame: u32) -> [DVec3; 2] {
    let (sine, cosine) = (f64::from(frame) * 1e-3).sin_cos();
    [1500.0, -1500.0].map(|radius| DVec3::new(cosine, 0.0, sine) * radius)
}

fn digest(entity: u32, channel: usize, tier: u8) -> u64 {
    let word = (u64::from(entity) << 16 | (channel as u64) << 8 | u64::from(tier))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    word ^ word >> 29
}

struct Position(DVec3);
struct Levels([u8; 4]);

struct Lod {
    jobs: Scheduler,
    tiers: Tiers<u32>,
    world: hecs::World,
    /// Those that move, each from where it started. Each side times the writing of its own positions.
    movers: Vec<(hecs::Entity, MemberId, DVec3)>,
    changes: Vec<(hecs::Entity, usize, u8)>,
    /// Of our side and the peer's.
    frames: [u32; 2],
}

/// Prints the same contest with entities that move, each of which costs ours a call of `place`.
pub fn print_moving() -> Result<()> {
    for (share, prepare) in [("1%", prepare::<100> as fn() -> _), ("all", prepare::<1>)] {
        let score = Row { name: "lod", unit: Unit::Nanoseconds, target: 0.0, prepare }.score()?;
        println!("tiers with {share} moving: {:.2} ns an entity, against {:.2} ns", score.ours, score.peer);
    }
    Ok(())
}

/// One entity in `EVERY` moves, or none if that is zero.
pub(super) fn prepare<const EVERY: u32>() -> Result<Box<dyn Contest>> {
    let rules =
        Channel::ALL.into_iter().zip(REACHES).fold(TierRules::default(), |rules, (channel, reaches)| {
            let rung = |(reach, period)| Rung::within(reach).margin(reach * MARGIN).every(period);
            rules.ladder(channel, reaches.into_iter().zip(PERIODS).map(rung))
        });
    let (mut tiers, mut world, mut rng) =
        (Tiers::new(rules)?, hecs::World::new(), fastrand::Rng::with_seed(1));
    let mut movers = Vec::new();
    for nth in 1..=ENTITIES {
        let position = DVec3::from([SIDE, 20.0, SIDE].map(|side| (rng.f64() - 0.5) * side));
        let entity = world.spawn((Position(position), Levels([OFF; 4])));
        let member = tiers.insert(entity.id(), position)?;
        movers.extend(nth.is_multiple_of(EVERY).then_some((entity, member, position)));
    }
    let jobs = Scheduler::builder().workers(0).background_workers(0).build()?;
    Ok(Box::new(Lod { jobs, tiers, world, movers, changes: Vec::new(), frames: [0; 2] }))
}

/// Times the next frames. `update` gets the viewers and how far the movers have walked, and returns a digest of a frame's changes.
fn sample(frame: &mut u32, mut update: impl FnMut([DVec3; 2], DVec3) -> Result<u64>) -> Result<Sample> {
    let (start, mut answer) = (Instant::now(), 0_u64);
    for _ in 0..FRAMES {
        *frame += 1;
        answer = answer.rotate_left(1) ^ update(viewers(*frame), DVec3::X * 0.02 * f64::from(*frame))?;
    }
    Ok(Sample { figure: start.elapsed().as_nanos() as f64 / f64::from(FRAMES * ENTITIES), answer })
}

impl Contest for Lod {
    fn ours(&mut self) -> Result<Sample> {
        sample(&mut self.frames[0], |viewers, walked| {
            self.movers
                .iter()
                .try_for_each(|&(_, member, start)| self.tiers.place(member, start + walked))?;
            self.tiers.update(&self.jobs, &viewers, Duration::from_micros(16_667))?;
            let each = self
                .tiers
                .changes()
                .iter()
                .map(|it| digest(it.key, it.channel as usize, it.to.min(Tier(OFF)).0));
            Ok(each.fold(0, u64::wrapping_add))
        })
    }

    fn peer(&mut self) -> Result<Sample> {
        let entries = REACHES.map(|reaches| reaches.map(|reach| reach.powi(2)));
        let exits = REACHES.map(|reaches| reaches.map(|reach| (reach + reach * MARGIN).powi(2)));
        let outermost = entries.into_iter().flatten().fold(0.0, f64::max);
        sample(&mut self.frames[1], |viewers, walked| {
            let mut positions = self.world.view_mut::<&mut Position>();
            for &(entity, _, start) in &self.movers {
                positions.get_mut(entity).context("an entity is gone")?.0 = start + walked;
            }
            drop(positions);
            self.changes.clear();
            for (entity, position, levels) in self.world.query_mut::<(hecs::Entity, &Position, &mut Levels)>()
            {
                let [a, b] = viewers.map(|viewer| viewer.distance_squared(position.0));
                let squared = if a < b { a } else { b };
                if squared > outermost && levels.0 == [OFF; 4] {
                    continue;
                }
                let beyond =
                    |edges: [f64; 3]| edges.into_iter().map(|edge| u8::from(squared > edge)).sum::<u8>();
                for (channel, level) in levels.0.iter_mut().enumerate() {
                    let next = (*level).max(beyond(exits[channel])).min(beyond(entries[channel]));
                    if std::mem::replace(level, next) != next {
                        self.changes.push((entity, channel, next));
                    }
                }
            }
            let each =
                self.changes.iter().map(|&(entity, channel, level)| digest(entity.id(), channel, level));
            Ok(each.fold(0, u64::wrapping_add))
        })
    }
}
