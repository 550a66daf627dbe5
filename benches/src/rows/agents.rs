//! A game day of 1,000,000 farmers in 1,440 updates, with 1% of them near, against all of them near.
//!
//! They live in villages of 50, each with its market, and the player walks among them. The time includes bringing
//! every farmer up to the end of the day, so nothing is put off, and both sides must end with the same farmers.
//! The peer runs once.

use std::time::Instant;

use anyhow::{Result, ensure};
use cellstream::ActorId;
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::lod::farming::{Farmer, Farming};
use cellstream::lod::{AgentRules, Agents, Budget, GameTime, Place};

use crate::contest::{Contest, Sample};

const VILLAGES: [u64; 2] = [200, 100];
const FARMS: u64 = 50;
/// The side of a village's square, in metres.
const SIDE: f64 = 500.0;
/// Takes in a little over 1% of the land.
const NEAR: f64 = 3800.0;
const UPDATES: u64 = 1440;

struct Day {
    jobs: Scheduler,
    /// The farmers, as saved after their first day. A seventh of them go to market on the second.
    morning: Vec<u8>,
    peer: Option<Sample>,
}

fn farmers(near: f64) -> Result<Agents<Farming>> {
    let rules =
        AgentRules::default().near(near).hourly(near * 1.5).daily(near * 5.0).budget(Budget::UNLIMITED);
    Ok(Agents::new(Farming, rules, 1)?)
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let (jobs, mut farmers, mut rng) =
        (Scheduler::builder().build()?, farmers(0.0)?, fastrand::Rng::with_seed(1));
    let mut new_id = {
        let mut rng = rng.fork();
        move || bytemuck::cast::<u64, ActorId>(rng.u64(1..))
    };
    for village in 0..VILLAGES[0] * VILLAGES[1] {
        let middle = DVec3::new((village % VILLAGES[0]) as f64, 0.0, (village / VILLAGES[0]) as f64) * SIDE;
        let market = Place::public(new_id(), middle);
        for _ in 0..FARMS {
            let home = middle + DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * SIDE;
            farmers.add(new_id(), home, Farmer::new(home, market))?;
        }
    }
    farmers.update(&jobs, &[], GameTime::DAY)?;
    farmers.catch_up(&jobs);
    Ok(Box::new(Day { jobs, morning: farmers.census().encode(), peer: None }))
}

impl Day {
    fn live(&self, near: f64) -> Result<Sample> {
        let mut farmers = farmers(near)?.restore(&self.morning)?;
        let (morning, start) = (farmers.now(), Instant::now());
        for update in 1..=UPDATES {
            let player = DVec3::new(50_000.0 + update as f64 * 1.5, 0.0, 25_000.0);
            farmers.update(&self.jobs, &[player], morning + GameTime::MINUTE * update)?;
        }
        farmers.catch_up(&self.jobs);
        let figure = start.elapsed().as_secs_f64() * 1e3;
        ensure!(farmers.near().count() >= farmers.len() / 100, "under 1% of the farmers are near");

        // Grain and coins differ by rounding, so their totals are compared to the nearest whole one.
        let (mut answer, mut stock) = (0_u64, 0.0);
        for farmer in farmers.iter().map(|agent| agent.state) {
            let counts = [farmer.harvests, farmer.trips, farmer.meetings, farmer.mishaps].map(u64::from);
            let known = farmer.acquaintances().iter().map(|&id| id.into());
            let words =
                counts.into_iter().chain(known).chain([farmer.practice.millis(), farmer.crop().to_bits()]);
            answer = words.fold(answer, |digest, word| {
                (digest.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            stock += farmer.grain + farmer.coins;
        }
        Ok(Sample { figure, answer: answer ^ stock.round() as u64 })
    }
}

impl Contest for Day {
    fn ours(&mut self) -> Result<Sample> {
        self.live(NEAR)
    }

    fn peer(&mut self) -> Result<Sample> {
        let sample = self.peer.map_or_else(|| self.live(f64::INFINITY), Ok)?;
        Ok(*self.peer.insert(sample))
    }
}
