//! What is known of the tiles of one patch, a bit each.

use glam::DVec3;

use super::errand::{Order, Outcome};
use crate::bits::Bits;
use crate::nav::{PatchKey, Scale, TileKey};
use crate::pack::{Bounds, CellId};

#[derive(Debug)]
pub(super) struct District {
    /// The cell that has its cooked tiles, while that is on show.
    swatch: Option<CellId>,
    /// Some source streams its ground.
    is_reached: bool,
    /// Those that may be baked.
    permitted: Bits,
    /// Those that may not be what they should, and those of them whose geometry has changed.
    doubtful: Bits,
    altered: Bits,
    /// Those that the mesh has, and those of them that are coarse.
    held: Bits,
    rough: Bits,
    /// Those that are not as the cook has them, so that each cell that comes or goes matters.
    unfinished: Bits,
    layered: Bits,
    is_busy: bool,
}

impl District {
    pub(super) fn new(scale: &Scale) -> Self {
        let none = Bits::default();
        Self {
            swatch: None,
            is_reached: false,
            permitted: none,
            altered: none,
            doubtful: all(scale),
            held: none,
            rough: none,
            unfinished: none,
            layered: none,
            is_busy: false,
        }
    }

    pub(super) fn swatch(&self) -> Option<CellId> {
        self.swatch
    }

    pub(super) fn set_swatch(&mut self, swatch: Option<CellId>, scale: &Scale) {
        (self.swatch, self.doubtful) = (swatch, all(scale));
    }

    pub(super) fn permit(&mut self, permitted: Bits, is_reached: bool) {
        let unlike = std::mem::replace(&mut self.permitted, permitted).unlike(&permitted);
        let has_turned = std::mem::replace(&mut self.is_reached, is_reached) != is_reached;
        self.doubt_unfinished(if has_turned { !Bits::default() } else { unlike });
    }

    pub(super) fn alter(&mut self, tiles: Bits) {
        self.altered = self.altered | tiles;
        self.doubt(tiles);
    }

    fn doubt(&mut self, tiles: Bits) {
        self.doubtful = self.doubtful | tiles;
    }

    pub(super) fn doubt_unfinished(&mut self, tiles: Bits) {
        // A job may be about to find that some more are.
        self.doubt(if self.is_busy {
            tiles & (self.unfinished | self.layered | !self.held)
        } else {
            tiles & self.unfinished
        });
    }

    pub(super) fn doubt_layers(&mut self) {
        self.doubt(self.layered | self.unfinished);
    }

    /// `None` if it needs no job now.
    pub(super) fn is_only_rough(&self) -> Option<bool> {
        (!self.is_busy && !(self.doubtful | self.rough).is_empty()).then(|| self.doubtful.is_empty())
    }

    /// Takes the tiles that are due. `changed` are those that something touches that the cook has not seen, and `gaps` those
    /// whose ground is not all there. `None` if that needs no job.
    ///
    /// A tile that cannot be baked for a gap stays as it was last baked, if that still holds. Else it is withheld, since the
    /// cooked one would give wrong answers.
    pub(super) fn order(&mut self, changed: Bits, gaps: Bits) -> Option<Order> {
        let due = std::mem::take(if self.doubtful.is_empty() { &mut self.rough } else { &mut self.doubtful });
        let may_bake = if self.is_reached { self.permitted & !gaps } else { Bits::default() };
        let waiting = self.permitted & !may_bake;
        let stays = self.is_reached || self.swatch.is_some();
        let kept =
            if stays { waiting & self.held & self.unfinished & !self.altered } else { Bits::default() };
        let due = due & !kept;
        let tiles = if self.swatch.is_some() { due } else { due & (self.held | changed & may_bake) };
        (self.unfinished, self.altered) = (self.unfinished & !due | due & changed, self.altered & !due);
        self.is_busy = !tiles.is_empty();
        self.is_busy.then_some(Order { tiles, changed, may_bake, waiting, held: self.held })
    }

    pub(super) fn finish(&mut self, outcome: &Outcome) {
        let done = outcome.done;
        (self.held, self.rough) = (self.held & !done | outcome.held, self.rough & !done | outcome.rough);
        (self.unfinished, self.layered) =
            (self.unfinished | outcome.uncooked, self.layered & !done | outcome.layered);
        self.is_busy = false;
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub(super) fn is_vacant(&self) -> bool {
        self.swatch.is_none() && !self.is_reached && self.held.is_empty() && !self.is_busy
    }
}

fn all(scale: &Scale) -> Bits {
    tiles_between(scale, PatchKey::default(), [i32::MIN, i32::MAX].map(|it| TileKey { x: it, z: it }))
}

/// Those of a patch that geometry within a box can affect.
pub(super) fn tiles_near(scale: &Scale, patch: PatchKey, bounds: Bounds) -> Bits {
    let flat = Bounds { min: bounds.min.with_y(0.0), max: bounds.max * DVec3::new(1.0, 0.0, 1.0) };
    if bounds.is_empty() { Bits::default() } else { tiles_between(scale, patch, scale.tiles_near(flat)) }
}

pub(super) fn tiles_between(scale: &Scale, patch: PatchKey, [first, last]: [TileKey; 2]) -> Bits {
    let mut tiles = Bits::default();
    for (seat, tile) in scale.tiles_of(patch).enumerate() {
        tiles.set(seat, (first.x..=last.x).contains(&tile.x) && (first.z..=last.z).contains(&tile.z));
    }
    tiles
}
