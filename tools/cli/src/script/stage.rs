//! What a script plays on.

use std::sync::Arc;

use cellstream::entity::Actors;
use cellstream::glam::DVec3;
use cellstream::pack::{NestedPack, Pack, PackError};
use cellstream::{CellId, Provider, Supply};
use cellstream_cook::Unpacked;

use crate::minimap::Minimap;

#[derive(Clone, Debug)]
pub(crate) enum Stage {
    Packed(Arc<Pack>),
    Unpacked(Arc<Unpacked>),
}

impl Stage {
    pub(crate) fn provider(&self) -> Arc<dyn Provider> {
        match self {
            Self::Packed(pack) => pack.clone(),
            Self::Unpacked(world) => world.clone(),
        }
    }

    /// A report is worth having without one that is damaged, and an unpacked world has none.
    pub(crate) fn minimap(&self) -> Option<Minimap> {
        if let Self::Packed(pack) = self { Minimap::of(pack).ok().flatten() } else { None }
    }

    pub(super) fn open_nested(&self, nested: &NestedPack) -> Result<Pack, PackError> {
        match self {
            Self::Packed(pack) => pack.open_nested(nested),
            Self::Unpacked(world) => world.open_nested(nested),
        }
    }

    /// Shows `visit` the id and the position of each actor of a cell; of none, if the cell is not installed.
    pub(crate) fn with_actors<R>(
        &self,
        cell: CellId,
        visit: impl FnOnce(&[(&str, DVec3)]) -> R,
    ) -> Result<R, PackError> {
        match self {
            Self::Packed(pack) if matches!(pack.supply(pack.cell(cell).group), Supply::Absent) => {
                Ok(visit(&[]))
            }
            Self::Packed(pack) => pack.read(pack.cell(cell).group, |objects| {
                let actors = objects.first().and_then(|cell| Actors::open(cell.bytes, pack.settings()).ok());
                visit(&Vec::from_iter(
                    actors.iter().flat_map(|all| all.iter()).map(|it| (it.name(), it.position())),
                ))
            }),
            Self::Unpacked(world) => {
                let actors = world.view(cell).into_iter().flat_map(|cell| cell.actors());
                Ok(visit(&Vec::from_iter(actors.map(|it| (it.id(), it.transform().translation)))))
            }
        }
    }
}
