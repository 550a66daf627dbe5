//! Finds actors in a pack, whose index does not list them.

use std::cell::OnceCell;
use std::collections::HashMap;

use cellstream::glam::DVec3;
use cellstream::pack::PackError;
use cellstream::{ActorId, CellId};
use cellstream_cook::table::nearest;

use crate::script::Stage;

/// The first question reads every cell of actors. A damaged one hides only its own.
pub(super) struct Directory {
    pub stage: Stage,
    listing: OnceCell<Listing>,
}

#[derive(Default)]
struct Listing {
    /// Each with its position in the pack's own space.
    actors: HashMap<ActorId, (CellId, DVec3)>,
    damage: Option<PackError>,
}

impl Directory {
    pub(super) fn of(stage: Stage) -> Self {
        Self { stage, listing: OnceCell::new() }
    }

    pub(super) fn cell_of(&self, actor: &str) -> Option<CellId> {
        self.listing().actors.get(&ActorId::named(actor)).map(|&(cell, _)| cell)
    }

    /// In the pack's own space.
    pub(super) fn position_of(&self, actor: &str) -> Option<DVec3> {
        self.listing().actors.get(&ActorId::named(actor)).map(|&(_, position)| position)
    }

    /// Why some cell could not be searched.
    pub(super) fn damage(&self) -> Option<&PackError> {
        self.listing().damage.as_ref()
    }

    /// What `keep` chooses from the ids of each cell. This reads every cell again.
    pub(super) fn gather(&self, keep: impl for<'a> Fn(Vec<&'a str>) -> Option<&'a str>) -> Vec<String> {
        let choose =
            |actors: &[(&str, DVec3)]| keep(actors.iter().map(|&(id, _)| id).collect()).map(String::from);
        self.cells().filter_map(|cell| self.stage.with_actors(cell, choose).ok()?).collect()
    }

    /// The ids that an unknown one may be a slip for.
    pub(super) fn near(&self, actor: &str) -> Vec<String> {
        self.gather(|ids| nearest(actor, ids))
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = Listing::default();
            for cell in self.cells() {
                let list = |actors: &[(&str, DVec3)]| {
                    listing.actors.extend(actors.iter().map(|&(id, at)| (ActorId::named(id), (cell, at))));
                };
                if let Err(error) = self.stage.with_actors(cell, list) {
                    listing.damage.get_or_insert(error);
                }
            }
            listing
        })
    }

    /// All but the proxies.
    fn cells(&self) -> impl Iterator<Item = CellId> {
        let pack = self.stage.provider();
        (0..pack.counts().cells as u32).map(CellId).filter(move |&cell| {
            pack.cell(cell).place.is_none_or(|at| !pack.settings().grids[at.grid.index()].is_proxy())
        })
    }
}
