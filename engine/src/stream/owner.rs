//! Reads what a pack or a generator says of actors that are not loaded. Its calls block, so they are for jobs.

use std::sync::Arc;

use glam::DAffine3;

use super::catalog::Shelf;
use super::{Cause, Made, MountId, Streamer, Supply, TileId, Tiling};
use crate::entity::Actors;
use crate::pack::{ActorId, AssetId, Bounds, CellId, GridId, GroupId, Kind, LayerId, LayerLogic, Settings};

/// A mounted pack or a generator, apart from its world.
#[derive(Clone, Debug)]
pub(crate) struct Owner {
    pub name: Arc<str>,
    mount: Option<MountId>,
    supplier: Supplier,
}

#[derive(Clone, Debug)]
enum Supplier {
    Pack(Arc<Shelf>, DAffine3),
    Tiles(Arc<dyn Tiling>),
}

/// The cell that an owner lists an actor in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Whereabouts {
    Cell(CellId),
    Tile(TileId),
}

/// How the actors of a cell stream, with the world's ids.
#[derive(Clone, Debug)]
pub(crate) struct Home {
    pub owner: Arc<str>,
    pub mount: Option<MountId>,
    pub grid: Option<GridId>,
    pub bounds: Bounds,
    pub layers: Vec<LayerId>,
    pub logic: LayerLogic,
}

/// Why an owner has nothing to give.
#[derive(Clone, Debug)]
pub(crate) enum Miss {
    /// It has no such thing.
    Unknown,
    /// It has been asked to make it.
    NotYet,
    Failed(Cause),
}

impl Owner {
    /// Whether it is the same version of the same owner.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.mount == other.mount
            && match (&self.supplier, &other.supplier) {
                (Supplier::Pack(one, _), Supplier::Pack(other, _)) => Arc::ptr_eq(one, other),
                (Supplier::Tiles(one), Supplier::Tiles(other)) => Arc::ptr_eq(one, other),
                _ => false,
            }
    }

    pub(crate) fn locate(&self, names: &[&str]) -> Result<Vec<Option<Whereabouts>>, Cause> {
        Ok(match &self.supplier {
            Supplier::Pack(shelf, _) => {
                let ids = Vec::from_iter(names.iter().map(|name| ActorId::named(name)));
                shelf.provider.locate(&ids)?.into_iter().map(|cell| cell.map(Whereabouts::Cell)).collect()
            }
            Supplier::Tiles(tiling) => {
                let tile = |name| TileId::of_actor(name).filter(|&tile| tiling.bounds(tile).is_some());
                names.iter().map(|name| tile(name).map(Whereabouts::Tile)).collect()
            }
        })
    }

    /// That of the actors of a cell that it has located.
    pub(crate) fn home(&self, place: Whereabouts) -> Option<Home> {
        match (&self.supplier, place) {
            (Supplier::Pack(shelf, to_world), Whereabouts::Cell(cell)) => {
                let info = shelf.provider.cell(cell);
                Some(Home {
                    grid: info.place.map(|place| shelf.grids[place.grid.index()]),
                    bounds: info.bounds.transformed(to_world),
                    layers: shelf.layers_of(cell).into(),
                    logic: shelf.linker.settings.layer_logic,
                    ..self.nowhere()
                })
            }
            (Supplier::Tiles(tiling), Whereabouts::Tile(tile)) => {
                let (bounds, (grid, layers)) = (tiling.bounds(tile)?, tiling.terms());
                Some(Home { grid: Some(grid), bounds, layers: layers.into(), ..self.nowhere() })
            }
            _ => None,
        }
    }

    /// Gives `visit` the actors of such a cell, in the world's space.
    pub(crate) fn read<R>(
        &self,
        place: Whereabouts,
        visit: impl FnOnce(Actors<'_>, &Arc<Settings>, &Home) -> R,
    ) -> Result<R, Miss> {
        let home = self.home(place).ok_or(Miss::Unknown)?;
        match (&self.supplier, place) {
            (Supplier::Pack(shelf, to_world), Whereabouts::Cell(cell)) => {
                shelf.read_actors(shelf.provider.cell(cell).group, Kind::Cell, |it| {
                    visit(it.mounted_at(to_world), &shelf.linker.settings, &home)
                })
            }
            (Supplier::Tiles(tiling), Whereabouts::Tile(tile)) => {
                let made: Made = tiling.make(tile).map_err(Miss::Failed)?;
                Ok(visit(made.actors(), &made.settings, &home))
            }
            _ => Err(Miss::Unknown),
        }
    }

    /// The group of a spawnable prefab.
    fn find_prefab(&self, name: &str) -> Option<(&Shelf, GroupId)> {
        let Supplier::Pack(shelf, _) = &self.supplier else { return None };
        Some((shelf, shelf.provider.root(shelf.provider.find_root(AssetId::prefab(name))?).group))
    }

    /// This does not block.
    pub(crate) fn has_prefab(&self, name: &str) -> bool {
        self.find_prefab(name).is_some()
    }

    /// Whether it has the prefab, and that is installed.
    pub(crate) fn can_spawn(&self, name: &str) -> bool {
        self.find_prefab(name)
            .is_some_and(|(shelf, group)| !matches!(shelf.provider.supply(group), Supply::Absent))
    }

    /// The world's id for an asset that one of its actors links to.
    pub(crate) fn link(&self, own: AssetId) -> AssetId {
        if let Supplier::Pack(shelf, _) = &self.supplier { shelf.linker.id_of(own) } else { own }
    }

    /// Gives `visit` the actors of a spawnable prefab, around the origin.
    pub(crate) fn read_prefab<R>(
        &self,
        name: &str,
        visit: impl FnOnce(Actors<'_>, &Arc<Settings>) -> R,
    ) -> Result<R, Miss> {
        let (shelf, group) = self.find_prefab(name).ok_or(Miss::Unknown)?;
        shelf.read_actors(group, Kind::Prefab, |actors| visit(actors, &shelf.linker.settings))
    }

    /// The home of an actor that no cell lists: the default grid, and no layer.
    pub(crate) fn nowhere(&self) -> Home {
        Home {
            owner: self.name.clone(),
            mount: self.mount,
            grid: Some(GridId(0)),
            bounds: Bounds::EMPTY,
            layers: Vec::new(),
            logic: LayerLogic::Or,
        }
    }
}

impl Streamer {
    /// The mount or the generator of this name.
    pub(crate) fn owner(&self, name: &str) -> Option<Owner> {
        let of_pack = self.catalog.find_owner(name).map(|mount| Owner {
            name: mount.name.clone(),
            mount: mount.id,
            supplier: Supplier::Pack(mount.shelf.clone(), mount.to_world),
        });
        of_pack.or_else(|| {
            Some(Owner { name: name.into(), mount: None, supplier: Supplier::Tiles(self.tiling(name)?) })
        })
    }

    /// That of the actors of a cell.
    pub(crate) fn home(&self, cell: CellId) -> Home {
        self.home_reusing(cell, Vec::new())
    }

    /// The same, in the memory of `layers`.
    pub(crate) fn home_reusing(&self, cell: CellId, mut layers: Vec<LayerId>) -> Home {
        let (info, (mount, owner)) = (self.catalog.cell(cell), self.catalog.owner_of(cell));
        let is_loose = self.catalog.runtime.of_cell(cell).is_some_and(|slot| slot.is_loose);
        info.layers.clone_into(&mut layers);
        Home {
            owner: owner.clone(),
            mount,
            grid: info.place.map(|place| place.grid),
            bounds: if is_loose { Bounds::EMPTY } else { info.bounds },
            layers,
            logic: self.catalog.layer_logic(cell),
        }
    }
}
