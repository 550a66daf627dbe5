//! Finds actors in a pack, whose index does not list them.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use cellstream::entity::Actors;
use cellstream::glam::DVec3;
use cellstream::pack::{Pack, PackError};
use cellstream::{ActorId, CellId};
use cellstream_cook::table::nearest;

/// The first question reads every cell of actors. A damaged one hides only its own.
pub(super) struct Directory {
    pack: Arc<Pack>,
    listing: OnceCell<Listing>,
}

#[derive(Default)]
struct Listing {
    cells: HashMap<ActorId, CellId>,
    damage: Option<PackError>,
}

impl Directory {
    pub(super) fn of(pack: Arc<Pack>) -> Self {
        Self { pack, listing: OnceCell::new() }
    }

    pub(super) fn cell_of(&self, actor: &str) -> Option<CellId> {
        self.listing().cells.get(&ActorId::named(actor)).copied()
    }

    /// In the pack's own space.
    pub(super) fn position_of(&self, actor: &str) -> Option<DVec3> {
        let position = |actors: Actors<'_>| Some(actors.find(ActorId::named(actor))?.position());
        visit(&self.pack, self.cell_of(actor)?, position).ok()??
    }

    /// Why some cell could not be searched.
    pub(super) fn damage(&self) -> Option<&PackError> {
        self.listing().damage.as_ref()
    }

    /// The ids that `keep` chooses from each cell. This reads every cell again.
    pub(super) fn gather(&self, keep: impl for<'a> Fn(Actors<'a>) -> Option<&'a str>) -> Vec<String> {
        let kept = |cell| visit(&self.pack, cell, |actors| keep(actors).map(String::from)).ok()??;
        cells(&self.pack).filter_map(kept).collect()
    }

    /// The ids that an unknown one may be a slip for.
    pub(super) fn near(&self, actor: &str) -> Vec<String> {
        self.gather(|actors| nearest(actor, actors.iter().map(|each| each.name())))
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = Listing::default();
            for cell in cells(&self.pack) {
                let list =
                    |actors: Actors<'_>| listing.cells.extend(actors.ids().iter().map(|&id| (id, cell)));
                if let Err(error) = visit(&self.pack, cell, list) {
                    listing.damage.get_or_insert(error);
                }
            }
            listing
        })
    }
}

/// All but the proxies.
fn cells(pack: &Pack) -> impl Iterator<Item = CellId> {
    let grids = &pack.settings().grids;
    pack.cells().filter(|&cell| pack.cell(cell).place.is_none_or(|at| !grids[at.grid.index()].is_proxy()))
}

/// `None` if the cell's group holds no cell.
fn visit<R>(pack: &Pack, cell: CellId, visit: impl FnOnce(Actors<'_>) -> R) -> Result<Option<R>, PackError> {
    pack.read(pack.cell(cell).group, |objects| {
        Actors::open(objects.first()?.bytes, pack.settings()).ok().map(visit)
    })
}
