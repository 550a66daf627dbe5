//! Triangles to finished tiles, heights included, on one thread. Each mesh's walkable area must be within 3% of Recast's.
//!
//! Ours includes placing the triangles and sorting them into tiles, which Recast is given. It uses its quickest regions.

use std::time::Instant;

use anyhow::{Result, ensure};
use cellstream::jobs::Scheduler;
use cellstream::nav::{Baker, NavSettings, SizeId, Tile, TileKey};

use super::level::Level;
use super::recast::{Recast, Regions};
use crate::contest::{Contest, Sample};

struct Bake {
    jobs: Scheduler,
    baker: Baker,
    /// Each with Recast's area.
    levels: Vec<(Level, Recast, f64)>,
}

/// Recast's three meshes, in tiles of 32 cells of 0.2 m.
pub(in crate::rows) fn prepare_samples() -> Result<Box<dyn Contest>> {
    prepare(Level::samples(&NavSettings::default().tile_size(6.4))?)
}

/// One tile of 64 m, in cells of 0.25 m.
pub(in crate::rows) fn prepare_terrain() -> Result<Box<dyn Contest>> {
    let settings = NavSettings::default().cell_size(0.25).tile_size(64.0);
    prepare(vec![Level { only: Some(TileKey::default()), ..Level::read("terrain64", &settings)? }])
}

fn prepare(levels: Vec<Level>) -> Result<Box<dyn Contest>> {
    let (jobs, baker) = (
        Scheduler::builder().workers(0).background_workers(0).build()?,
        Baker::new(&levels[0].settings, SizeId(0))?,
    );
    let start = |level: Level| {
        let mut recast = Recast::start(&level, Regions::Monotone)?;
        let [_, area] = recast.bake()?;
        Ok((level, recast, area))
    };
    Ok(Box::new(Bake { jobs, baker, levels: levels.into_iter().map(start).collect::<Result<_>>()? }))
}

impl Contest for Bake {
    fn ours(&mut self) -> Result<Sample> {
        let mut figure = 0.0;
        for (level, _, expected) in &self.levels {
            let start = Instant::now();
            let tiles = level.bake(&self.baker, &self.jobs)?;
            figure += start.elapsed().as_secs_f64() * 1e3;
            let area: f64 = tiles.iter().map(Tile::walkable_area).sum();
            ensure!(
                (area / expected - 1.0).abs() <= 0.03,
                "{} has {area:.0} m² against Recast's {expected:.0}",
                level.name
            );
        }
        Ok(Sample { figure, answer: self.levels.len() as u64 })
    }

    fn peer(&mut self) -> Result<Sample> {
        let seconds =
            self.levels.iter_mut().map(|(_, recast, _)| Ok(recast.bake()?[0])).sum::<Result<f64>>()?;
        Ok(Sample { figure: seconds * 1e3, answer: self.levels.len() as u64 })
    }
}
