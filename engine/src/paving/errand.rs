//! The background job that brings some tiles of one patch up to date.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;

use super::NavStats;
use super::gather::Sources;
use super::shelf::Shelf;
use crate::bits::Bits;
use crate::nav::{
    Baker, NavError, NavSettings, PatchKey, Plot, Scale, SizeId, Swatch, Tile, TileKey, Verdict,
};
use crate::pack::{Bounds, LayerId, LayerLogic, Malformed};
use crate::stream::{HeldCell, SharedAssets, TileCache};

/// Which of a patch's tiles to do, and what is known of each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub tiles: Bits,
    pub changed: Bits,
    pub may_bake: Bits,
    /// Those that could be baked if their ground were all there.
    pub waiting: Bits,
    /// A tile that the mesh has is replaced only by a fine one, so that no door shuts for a moment.
    pub held: Bits,
}

#[derive(Debug)]
pub(super) struct Errand {
    pub key: PatchKey,
    pub order: Order,
    pub swatch: Option<HeldCell>,
    /// Whether each is activated.
    pub layers: Vec<bool>,
    pub logic: LayerLogic,
    pub sources: Sources,
}

#[derive(Debug, Default)]
pub(super) struct Outcome {
    /// Each with one for each size, or with none if it is to go.
    pub tiles: Vec<(TileKey, Vec<Arc<Tile>>)>,
    pub done: Bits,
    /// Of those: the ones that are there, that are coarse, that layers have a say in, and that the cook has no variant of.
    pub held: Bits,
    pub rough: Bits,
    pub layered: Bits,
    pub uncooked: Bits,
    pub tally: NavStats,
    pub fault: Option<NavError>,
}

/// What all jobs share.
#[derive(Debug)]
pub(super) struct Workshop {
    scale: Scale,
    /// By size: the fine and the coarse.
    bakers: Vec<[Baker; 2]>,
    assets: SharedAssets,
    /// No frame takes it.
    shelf: Mutex<Shelf>,
    disk: Option<TileCache>,
}

impl Workshop {
    pub(super) fn new(settings: &NavSettings, assets: SharedAssets, disk: Option<TileCache>) -> Self {
        let bakers = |size| {
            [Baker::new, Baker::coarse]
                .map(|new| new(settings, size).expect("the settings have been checked"))
        };
        let bakers = (0..settings.sizes.len() as u8).map(SizeId).map(bakers).collect();
        Self { scale: Scale::of(settings), bakers, assets, shelf: Mutex::default(), disk }
    }

    pub(super) fn explain(&self, size: SizeId, point: DVec3, sources: &Sources) -> Result<Verdict, NavError> {
        let [baker, _] = self.bakers.get(usize::from(size.0)).ok_or(NavError::UnknownSize(size))?;
        baker.explain(&sources.geometry(sources.region, &sources.pin_shapes(&self.assets)), point)
    }

    pub(super) fn run(&self, errand: Errand) -> Outcome {
        let (order, mut outcome) = (errand.order, Outcome { done: errand.order.tiles, ..Outcome::default() });
        let swatch = errand.swatch.as_ref().map(read_swatch).transpose().unwrap_or_else(|fault| {
            outcome.fault = Some(fault);
            Some(Swatch::default())
        });
        let mut to_bake = Vec::new();
        for (seat, key) in
            self.scale.tiles_of(errand.key).enumerate().filter(|&(seat, _)| order.tiles.has(seat))
        {
            let cooked = swatch.as_ref().map(|swatch| self.cooked(swatch, key, &errand)).transpose();
            let cooked = cooked.unwrap_or_else(|fault| outcome.fault.replace(fault).and(None)).flatten();
            outcome.layered.set(seat, swatch.as_ref().is_some_and(|swatch| swatch.is_layered(key)));
            outcome.uncooked.set(seat, swatch.is_some() && cooked.is_none());
            if order.may_bake.has(seat) && (order.changed.has(seat) || outcome.uncooked.has(seat)) {
                to_bake.push(key);
            } else {
                let cooked = cooked.filter(|_| !(order.changed & order.waiting).has(seat));
                outcome.held.set(seat, cooked.is_some());
                outcome.tally.cooked += cooked.as_ref().map_or(0, Vec::len) as u64;
                outcome.tiles.push((key, cooked.unwrap_or_default()));
            }
        }
        if let Err(fault) = self.bake(&to_bake, &errand, &mut outcome) {
            outcome.tiles.extend(to_bake.into_iter().map(|key| (key, Vec::new())));
            outcome.fault = Some(fault);
        }
        outcome
    }

    /// A tile for each size, if the cook has one for the layers as they are.
    fn cooked(
        &self,
        swatch: &Swatch,
        key: TileKey,
        errand: &Errand,
    ) -> Result<Option<Vec<Arc<Tile>>>, NavError> {
        let is_on = |layer: &LayerId| errand.layers.get(layer.index()) == Some(&true);
        let are_on = |layers: &[LayerId]| errand.logic.combine(layers.iter().map(is_on));
        (0..self.bakers.len() as u8)
            .map(|size| Ok(swatch.tile(SizeId(size), key, are_on)?.map(Arc::new)))
            .collect()
    }

    fn bake(&self, keys: &[TileKey], errand: &Errand, outcome: &mut Outcome) -> Result<(), NavError> {
        if keys.is_empty() {
            return Ok(());
        }
        let region =
            self.scale.with_margin(keys.iter().map(|&key| self.scale.tile_bounds(key)).collect::<Bounds>());
        let shapes = errand.sources.pin_shapes(&self.assets);
        let geometry = errand.sources.geometry(region, &shapes);
        let mut baked = Vec::from_iter(keys.iter().map(|&key| (key, Vec::new())));
        for [fine, coarse] in &self.bakers {
            let is_new = keys.iter().any(|&key| !errand.order.held.has(self.scale.seat_of(key)));
            let (plots, rough) =
                (fine.plots(&geometry)?, if is_new { coarse.plots(&geometry)? } else { Vec::new() });
            for (key, tiles) in &mut baked {
                let rough = find(&rough, *key).filter(|_| !errand.order.held.has(self.scale.seat_of(*key)));
                tiles.push(find(&plots, *key).map_or_else(
                    || fine.empty(*key).into(),
                    |plot| self.fetch(plot, rough, &mut outcome.tally),
                ));
            }
        }
        for (key, tiles) in &baked {
            outcome.held.set(self.scale.seat_of(*key), true);
            outcome.rough.set(self.scale.seat_of(*key), tiles.iter().any(|tile| tile.is_coarse()));
        }
        outcome.tiles.extend(baked);
        Ok(())
    }

    /// A tile from a cache; or else a `rough` one, if that is given; or else the tile, baked.
    fn fetch(&self, plot: &Plot<'_>, rough: Option<&Plot<'_>>, tally: &mut NavStats) -> Arc<Tile> {
        let hash = plot.hash();
        if let Some(tile) = self.shelf().get(hash) {
            tally.from_memory += 1;
            return tile;
        }
        let stored = self.disk.as_ref().and_then(|disk| Tile::from_bytes(&disk.get(hash)?).ok());
        let tile =
            Arc::new(match (stored.filter(|tile| tile.key() == plot.key() && !tile.is_coarse()), rough) {
                (Some(tile), _) => {
                    tally.from_disk += 1;
                    tile
                }
                (None, Some(rough)) => {
                    tally.coarse += 1;
                    return rough.bake().into();
                }
                (None, None) => {
                    let tile = plot.bake();
                    self.disk.iter().for_each(|disk| disk.put(hash, &tile.to_bytes()));
                    tally.baked += 1;
                    tile
                }
            });
        self.shelf().put(hash, tile.clone());
        tile
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn find<'a, 'g>(plots: &'a [Plot<'g>], key: TileKey) -> Option<&'a Plot<'g>> {
    plots.binary_search_by_key(&key, Plot::key).ok().map(|at| &plots[at])
}

/// It follows the cell in its group.
fn read_swatch(cell: &HeldCell) -> Result<Swatch, NavError> {
    Swatch::from_bytes(cell.group().object(1).map_err(|_| Malformed("a patch has no tiles"))?.bytes)
}
