//! The surveys of the tiles around the sources, and what the host has been told of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cellstream_jobs::Scheduler;
use foldhash::HashMap;
use glam::{DVec2, Vec3Swizzles};

use super::{Landmark, Layout, Maker, TileId};
use crate::pack::ActorId;
use crate::stream::{Block, Cause, Lanes, Streamer, Tiling, Window};

/// The tiles that one job surveys.
const BATCH: usize = 128;

type Findings = Result<Vec<Landmark>, Cause>;

/// A change in an atlas.
#[derive(Debug)]
pub(crate) enum News {
    Surveyed(TileId),
    Forgotten(TileId),
    Failed(TileId, Cause),
}

/// One generator's. Its size follows the survey's range, however far sources have travelled.
#[derive(Debug)]
pub(crate) struct Atlas {
    pub(crate) maker: Arc<Maker>,
    /// Whether each tile in range has yet to be surveyed, and how many have.
    window: Window<bool>,
    pending: usize,
    /// Those that no job has taken, the nearest last.
    queue: Vec<TileId>,
    lanes: Lanes<(), Vec<(TileId, Findings)>>,
    untold: BTreeMap<TileId, Findings>,
    told: BTreeMap<TileId, Vec<Landmark>>,
    /// Where each landmark is in `told`.
    places: HashMap<ActorId, (TileId, usize)>,
    /// Those of `told` that are out of range, and the last that the host has heard so of.
    stale: BTreeSet<TileId>,
    forgotten: Option<(TileId, Vec<Landmark>)>,
    /// Scratch, for each source.
    centres: Vec<DVec2>,
    blocks: Vec<Block>,
}

impl Atlas {
    pub(crate) fn new(maker: Arc<Maker>, jobs: &Scheduler) -> Self {
        Self {
            lanes: maker.layout.survey_range.map_or_else(Lanes::default, |_| Lanes::new(jobs)),
            maker,
            window: Window::default(),
            pending: 0,
            queue: Vec::new(),
            untold: BTreeMap::new(),
            told: BTreeMap::new(),
            places: HashMap::default(),
            stale: BTreeSet::new(),
            forgotten: None,
            centres: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Starts again with another seed.
    pub(crate) fn restart(&mut self, maker: Arc<Maker>) {
        self.blocks.clear();
        self.follow();
        self.lanes.retain(|()| false);
        self.maker = maker;
    }

    pub(crate) fn update(&mut self, streamer: &Streamer) {
        let Layout { survey_range: Some(range), tile_size, .. } = self.maker.layout else { return };
        self.centres.clear();
        self.blocks.clear();
        streamer.for_each_reach(|grid, centre, radius| {
            if grid == self.maker.terms().0 {
                let (centre, reach) = (*self.centres.push_mut(centre.xz()), DVec2::splat(radius.max(range)));
                self.blocks.push(Block::around(centre, reach, tile_size, Layout::MAX_SURVEY_TILES));
            }
        });
        self.follow();
        while let Some(((), batch)) = self.lanes.take(|()| true) {
            batch.into_iter().for_each(|(tile, findings)| self.take_in(tile, findings));
        }
        while !self.queue.is_empty() && self.lanes.has_room() {
            let (maker, tiles) =
                (self.maker.clone(), self.queue.split_off(self.queue.len().saturating_sub(BATCH)));
            self.lanes.start((), move || tiles.into_iter().map(|tile| (tile, maker.survey(tile))).collect());
        }
    }

    fn follow(&mut self) {
        let Self { window, pending, queue, untold, told, stale, .. } = self;
        let mut counts = (0, 0);
        let leave = |(left, _): &mut (usize, usize), tile, is_pending: bool| {
            *left += usize::from(is_pending);
            untold.remove(&tile);
            stale.extend(told.contains_key(&tile).then_some(tile));
        };
        window.follow(&self.blocks, &mut counts, leave, |(_, entered), tile| {
            queue.push(tile);
            *entered += 1;
            true
        });
        *pending = *pending + counts.1 - counts.0;
        if counts != (0, 0) {
            let size = self.maker.layout.tile_size;
            let remoteness = |tile: &TileId| {
                let middle = tile.corner(size) + f64::from(size) / 2.0;
                self.centres.iter().map(|centre| centre.distance_squared(middle) as u64).min()
            };
            queue.retain(|tile| window.tiles.get(tile) == Some(&true));
            queue.sort_by_cached_key(|tile| std::cmp::Reverse(remoteness(tile)));
        }
    }

    fn take_in(&mut self, tile: TileId, findings: Findings) {
        if self.window.tiles.get_mut(&tile).is_some_and(std::mem::take) {
            self.pending -= 1;
            if !findings.as_ref().is_ok_and(Vec::is_empty) {
                self.untold.insert(tile, findings);
            }
        }
    }

    pub(crate) fn take_news(&mut self) -> Option<News> {
        self.forgotten = self.stale.pop_first().and_then(|tile| self.told.remove_entry(&tile));
        if let Some((tile, landmarks)) = &self.forgotten {
            landmarks.iter().for_each(|landmark| _ = self.places.remove(&landmark.id));
            return Some(News::Forgotten(*tile));
        }
        Some(match self.untold.pop_first()? {
            (tile, Err(cause)) => News::Failed(tile, cause),
            (tile, Ok(landmarks)) => {
                self.places.extend(landmarks.iter().enumerate().map(|(nth, it)| (it.id, (tile, nth))));
                self.told.insert(tile, landmarks);
                News::Surveyed(tile)
            }
        })
    }

    /// Whether a tile is in range and has yet to be surveyed.
    pub(crate) fn awaits(&self, tile: TileId) -> bool {
        self.window.tiles.get(&tile) == Some(&true)
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.pending > 0
    }

    pub(crate) fn is_settled(&self) -> bool {
        !self.is_busy() && self.untold.is_empty() && self.stale.is_empty()
    }

    pub(crate) fn landmarks(&self) -> impl Iterator<Item = &Landmark> {
        self.told.values().flatten()
    }

    pub(crate) fn landmarks_in(&self, tile: TileId) -> &[Landmark] {
        let forgotten =
            || self.forgotten.as_ref().filter(|(last, _)| *last == tile).map(|(_, landmarks)| landmarks);
        self.told.get(&tile).or_else(forgotten).map_or(&[], Vec::as_slice)
    }

    /// Those within `radius` of `centre` in x and z. It visits only the columns of tiles that the circle crosses.
    pub(crate) fn landmarks_near(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = &Landmark> {
        let size = self.maker.layout.tile_size;
        let [first, last] = [-radius - 1.0, radius].map(|reach| TileId::at(centre + reach, size));
        let columns = self.told.range(first..).take_while(move |(tile, _)| tile.x <= last.x);
        let tiles = columns.filter(move |(tile, _)| (first.z..=last.z).contains(&tile.z));
        tiles
            .flat_map(|(_, landmarks)| landmarks)
            .filter(move |it| it.position.xz().distance(centre) <= radius)
    }

    pub(crate) fn landmark(&self, id: ActorId) -> Option<&Landmark> {
        self.places.get(&id).map(|(tile, nth)| &self.told[tile][*nth])
    }
}
