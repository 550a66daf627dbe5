//! Streaming sources: the points around which cells are wanted.

use cellstream_jobs::memory::{Handle, Pool, Tag};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::sector::{Sector, Wedge};
use crate::pack::{Bounds, Grid, GridId, State};

/// Names a source of one world. Once the source is removed, the id misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(Handle<Placed>);

/// A point, such as a player or a camera, that brings in the cells around it.
///
/// ```
/// use cellstream::{Source, State};
///
/// let destination = Source::at([900.0, 0.0, -40.0]).range(50.0).state(State::Loaded).priority(-1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Source {
    position: DVec3,
    range: Option<f64>,
    state: State,
    priority: i32,
    /// A bit for each grid.
    grids: u64,
    sector: Option<Sector>,
}

impl Source {
    /// A source that activates the cells of every grid, out to that grid's loading range.
    pub fn at(position: impl Into<DVec3>) -> Self {
        let position = position.into();
        Self { position, range: None, state: State::Activated, priority: 0, grids: u64::MAX, sector: None }
    }

    /// Replaces each grid's loading range, in metres.
    pub fn range(self, range: f64) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Sets how far it streams cells in. Where sources overlap, the highest state wins.
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Cells of a source with a higher priority load first and are evicted last, at any distance.
    /// The default is zero.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Keeps it to these grids.
    pub fn grids(self, grids: impl IntoIterator<Item = GridId>) -> Self {
        Self { grids: grids.into_iter().fold(0, |bits, grid| bits | 1_u64.unbounded_shl(grid.0)), ..self }
    }

    /// Keeps it to a wedge.
    pub fn sector(self, sector: Sector) -> Self {
        Self { sector: Some(sector), ..self }
    }

    /// Where it is.
    pub fn position(&self) -> DVec3 {
        self.position
    }
}

/// Why a source was left as it was.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum SourceError {
    #[error("a source's position must be finite, not {0}")]
    Position(DVec3),
    #[error("a source's range must be finite and at least zero, not {0}")]
    Range(f64),
    #[error("a sector must face along the ground, with an angle above 0 and at most 360 degrees")]
    Sector,
    #[error("the source has been removed, or belongs to another world")]
    Unknown,
}

/// How a source reaches a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// It wants the cell.
    Range,
    /// It keeps the cell, if that is wanted already.
    Margin,
}

/// A source that has passed its checks.
#[derive(Debug)]
pub(super) struct Placed {
    source: Source,
    wedge: Option<Wedge>,
    /// Cells are ranked from here. It catches up only when it is a margin behind, so that pacing back and
    /// forth while short of memory does not reorder them.
    anchor: DVec2,
}

impl Placed {
    fn new(source: Source) -> Result<Self, SourceError> {
        if !source.position.is_finite() {
            return Err(SourceError::Position(source.position));
        }
        if let Some(range) = source.range.filter(|range| !(0.0..f64::INFINITY).contains(range)) {
            return Err(SourceError::Range(range));
        }
        let wedge = source.sector.map(|sector| sector.wedge().ok_or(SourceError::Sector)).transpose()?;
        Ok(Self { source, wedge, anchor: source.position.xz() })
    }

    pub(super) fn state(&self) -> State {
        self.source.state
    }

    pub(super) fn priority(&self) -> i32 {
        self.source.priority
    }

    pub(super) fn centre(&self) -> DVec2 {
        self.source.position.xz()
    }

    /// How far it reaches on a grid, if it streams that grid at all.
    pub(super) fn range_on(&self, id: GridId, grid: &Grid) -> Option<f64> {
        let streams = self.source.grids >> id.0 & 1 == 1 && self.source.state > State::Unloaded;
        streams.then(|| self.source.range.unwrap_or(grid.loading_range))
    }

    #[inline]
    pub(super) fn reach(&self, bounds: &Bounds, range: f64, margin: f64) -> Option<Reach> {
        let (min, max) = (bounds.min.xz() - self.centre(), bounds.max.xz() - self.centre());
        let within = |slack: f64| match &self.wedge {
            None => squared_gap(min, max) <= (range + slack).powi(2),
            Some(wedge) => wedge.touches(min - slack, max + slack, range),
        };
        within(0.0).then_some(Reach::Range).or_else(|| within(margin).then_some(Reach::Margin))
    }

    /// The square of the distance by which the cell is ranked.
    #[inline]
    pub(super) fn remoteness(&self, bounds: &Bounds) -> f64 {
        squared_gap(bounds.min.xz() - self.anchor, bounds.max.xz() - self.anchor)
    }
}

/// The square of the distance from the origin to a box.
fn squared_gap(min: DVec2, max: DVec2) -> f64 {
    min.max(-max).max(DVec2::ZERO).length_squared()
}

/// The sources of a world.
#[derive(Debug)]
pub(crate) struct Sources {
    placed: Pool<Placed>,
    /// How far an anchor may fall behind.
    lag: f64,
    pub(super) changed: bool,
}

impl Sources {
    pub(super) fn new(grids: &[Grid]) -> Self {
        let lag = grids.iter().map(|grid| grid.unload_margin).fold(f64::INFINITY, f64::min);
        Self { placed: Pool::with_capacity(Tag::new("sources"), 16), lag, changed: false }
    }

    pub(crate) fn add(&mut self, source: Source) -> Result<SourceId, SourceError> {
        let placed = Placed::new(source)?;
        self.changed = true;
        Ok(SourceId(self.placed.insert(placed)))
    }

    pub(crate) fn get(&self, id: SourceId) -> Option<Source> {
        self.placed.get(id.0).map(|placed| placed.source)
    }

    pub(crate) fn replace(&mut self, id: SourceId, source: Source) -> Result<(), SourceError> {
        let (old, mut new) = (self.placed.get_mut(id.0).ok_or(SourceError::Unknown)?, Placed::new(source)?);
        if old.anchor.distance_squared(new.anchor) <= self.lag.powi(2) {
            new.anchor = old.anchor;
        }
        self.changed |= old.source != new.source;
        *old = new;
        Ok(())
    }

    pub(crate) fn move_to(&mut self, id: SourceId, position: DVec3) -> Result<(), SourceError> {
        self.replace(id, Source { position, ..self.get(id).ok_or(SourceError::Unknown)? })
    }

    pub(crate) fn remove(&mut self, id: SourceId) -> Option<Source> {
        self.changed = true;
        self.placed.remove(id.0).map(|placed| placed.source)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Placed> {
        self.placed.iter().map(|(_, placed)| placed)
    }
}
