//! From two points to a straightened path, on one thread. Each side searches its own mesh, baked with the default
//! settings, and Recast's has its best regions.
//!
//! Both must find the same pairs reachable, and our paths must total no more than 1% over Detour's.

use std::time::Instant;

use anyhow::{Result, ensure};
use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::nav::{Mesh, NavSettings, Path, Request, Searcher, Status};

use super::level::Level;
use super::recast::{Recast, Regions};
use crate::contest::{Contest, Row, Sample, Unit};

struct Paths {
    levels: Vec<(Level, Mesh, Recast)>,
    searcher: Searcher,
    path: Path,
    /// That of Detour's paths.
    total: f64,
}

/// The pairs of Recast's three meshes, or only those that have a path.
pub(in crate::rows) fn prepare_samples<const REACHABLE: bool>() -> Result<Box<dyn Contest>> {
    let mut levels = Level::samples(&NavSettings::default())?;
    levels.iter_mut().filter(|_| REACHABLE).try_for_each(keep_reachable)?;
    prepare(levels)
}

/// Prints the row `path` without the pairs that have none, which ours answers at once and Detour only after a full search.
pub fn print_reachable() -> Result<()> {
    let score = Row { name: "path", unit: Unit::Microseconds, target: 0.0, prepare: prepare_samples::<true> }
        .score()?;
    println!("paths that exist: {:.2} µs, against {:.2} µs", score.ours, score.peer);
    Ok(())
}

/// Pairs that are over 128 m apart and have a path. Detour has nodes enough to finish each.
pub(in crate::rows) fn prepare_long() -> Result<Box<dyn Contest>> {
    let mut level = Level::countryside();
    keep_reachable(&mut level)?;
    prepare(vec![level])
}

/// Also drops the pairs with an end that is off the mesh, which each side might put on another side of a wall.
fn keep_reachable(level: &mut Level) -> Result<()> {
    let (mesh, mut recast) = (level.mesh()?, Recast::start(level, Regions::Watershed)?);
    let is_clear = |end: &DVec3| mesh.height(*end).is_some_and(|height| (height - end.y).abs() < 1.0);
    recast.bake()?;
    let mut lengths = recast.paths()?.1.into_iter();
    level.pairs.retain(|pair| lengths.next().flatten().is_some() && pair.iter().all(is_clear));
    Ok(())
}

fn prepare(levels: Vec<Level>) -> Result<Box<dyn Contest>> {
    let mut paths =
        Paths { levels: Vec::new(), searcher: Searcher::default(), path: Path::default(), total: 0.0 };
    for level in levels {
        let (mesh, mut recast) = (level.mesh()?, Recast::start(&level, Regions::Watershed)?);
        recast.bake()?;
        paths.total += recast.paths()?.1.into_iter().flatten().sum::<f64>();
        paths.levels.push((level, mesh, recast));
    }
    Ok(Box::new(paths))
}

fn sample(seconds: f64, lengths: &[Option<f64>]) -> Sample {
    let reachable = Vec::from_iter(lengths.iter().map(|length| u8::from(length.is_some())));
    Sample { figure: seconds * 1e6 / lengths.len() as f64, answer: crc32fast::hash(&reachable).into() }
}

impl Contest for Paths {
    fn ours(&mut self) -> Result<Sample> {
        let (mut lengths, start) = (Vec::with_capacity(1024), Instant::now());
        for (level, mesh, _) in &self.levels {
            for &[from, to] in &level.pairs {
                let status = self.searcher.find(mesh, &Request::new(from, to), &mut self.path);
                let legs = self
                    .path
                    .points()
                    .windows(2)
                    .map(|ends| ends[0].xz().distance_squared(ends[1].xz()).sqrt());
                lengths.push((status == Status::Complete).then(|| legs.sum()));
            }
        }
        let (seconds, total) = (start.elapsed().as_secs_f64(), lengths.iter().flatten().sum::<f64>());
        ensure!(total <= 1.01 * self.total, "our paths total {:.3} of Detour's", total / self.total);
        Ok(sample(seconds, &lengths))
    }

    fn peer(&mut self) -> Result<Sample> {
        let (seconds, lengths): (Vec<_>, Vec<_>) =
            self.levels.iter_mut().map(|it| it.2.paths()).collect::<Result<_>>()?;
        Ok(sample(seconds.into_iter().sum(), &lengths.concat()))
    }
}
