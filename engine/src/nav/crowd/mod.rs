//! Walkers that follow paths, steer round each other, and search again when the mesh changes.

mod avoid;
mod neighbours;
mod walker;

use std::time::Duration;

use arrayvec::ArrayVec;
use cellstream_jobs::Scheduler;
use foldhash::HashMap;
use glam::DVec3;
use neighbours::Neighbours;
pub use walker::{Gait, Progress, Walker, WalkerId};

use super::error::{check_point, check_positive};
use super::{Mesh, NavError, Searchers};

/// The most searches in one update. The other walkers wait, or keep to the paths that they have.
const SEARCHES: usize = 32;
/// The longest step, in seconds. A longer frame slows everyone down.
const MAX_STEP: f64 = 0.25;

/// The walkers of one mesh. The same calls give the same steps on any number of workers.
#[derive(Debug, Default)]
pub struct Crowd {
    walkers: Vec<Walker>,
    rows: HashMap<WalkerId, usize>,
    /// The walker whose turn it is to search.
    cursor: usize,
    neighbours: Neighbours,
    searchers: Searchers,
}

impl Crowd {
    /// Adds an idle walker. If there is one with that id, it only gets the gait.
    pub fn add(&mut self, id: WalkerId, position: impl Into<DVec3>, gait: Gait) -> Result<(), NavError> {
        let position = check_point(position.into())?;
        check_positive("a walker's speed", gait.speed)
            .and(check_positive("a walker's radius", gait.radius))?;
        match self.rows.get(&id) {
            Some(&row) => {
                let walker = &mut self.walkers[row];
                walker.needs_path |= walker.gait.filter != gait.filter;
                walker.gait = gait;
            }
            None => {
                self.rows.insert(id, self.walkers.len());
                self.walkers.push(Walker::new(id, position, gait));
            }
        }
        Ok(())
    }

    /// Takes a walker out.
    pub fn remove(&mut self, id: WalkerId) -> Option<Walker> {
        let row = self.rows.remove(&id)?;
        let walker = self.walkers.swap_remove(row);
        self.rows.extend(self.walkers.get(row).map(|moved| (moved.id, row)));
        Some(walker)
    }

    /// Gives a walker a target, or stops it. Returns whether there is such a walker.
    pub fn send(&mut self, id: WalkerId, target: Option<DVec3>) -> Result<bool, NavError> {
        let target = target.map(check_point).transpose()?;
        Ok(self.rows.get(&id).map(|&row| self.walkers[row].send(target)).is_some())
    }

    /// Puts a walker somewhere else. It keeps its target. Returns whether there is such a walker.
    pub fn place(&mut self, id: WalkerId, position: impl Into<DVec3>) -> Result<bool, NavError> {
        let position = check_point(position.into())?;
        Ok(self.rows.get(&id).map(|&row| self.walkers[row].place(position)).is_some())
    }

    /// One walker.
    pub fn get(&self, id: WalkerId) -> Option<&Walker> {
        self.rows.get(&id).map(|&row| &self.walkers[row])
    }

    /// All of them, in no set order.
    pub fn walkers(&self) -> &[Walker] {
        &self.walkers
    }

    /// Searches for up to 32 walkers that need a path, and then moves them all, as jobs. `mesh` is any version of one
    /// editor's. It allocates only when a list passes its peak.
    pub fn update(&mut self, jobs: &Scheduler, mesh: &Mesh, elapsed: Duration) {
        let seconds = elapsed.as_secs_f64().min(MAX_STEP);
        if self.walkers.is_empty() || seconds == 0.0 {
            return;
        }
        let _update = jobs.profiler().scope("Crowd::update");
        let (first, count) = (self.cursor % self.walkers.len(), self.walkers.len());
        let (before, after) = self.walkers.split_at_mut(first);
        let turns = (first..)
            .zip(after.iter_mut().chain(before))
            .filter_map(|(row, it)| it.is_lost(mesh).then_some((row, it)));
        let mut lost = ArrayVec::<_, SEARCHES>::from_iter(turns.take(SEARCHES));
        self.cursor = lost.last().map_or(first, |(row, _)| (row + 1) % count);
        self.searchers.for_each(jobs, &mut lost, |searcher, _, (_, walker)| walker.search(searcher, mesh));
        drop(lost);

        self.neighbours.fill(self.walkers.iter().map(Walker::figure));
        jobs.for_each_mut(&mut self.walkers, |walker| walker.step(mesh, &self.neighbours, seconds));
    }
}
