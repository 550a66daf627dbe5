//! What the host is told.

use std::ops::Range;
use std::sync::Arc;

use super::catalog::Catalog;
use super::{Lag, MountId, Progress, Tract, WatchId};
use crate::pack::{AssetId, CellId, LayerId, PackError, State};

/// A change in what is resident. It takes effect when [`World::next_event`](crate::World::next_event)
/// returns it.
///
/// A cell's life is `AssetReady` for what it is the first to need, `Arrived`, a `Swap` that shows it, a
/// `Swap` that hides it, `Left`, and `AssetReleased` for what it was the last to need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file, a part of a model, a level of detail or the like can be read, as can all that it links to. It comes once,
    /// however many actors and `[[asset]]` entries share the asset.
    AssetReady(AssetId),
    /// Some actors of a cell are loaded, with their assets. They are hidden until a swap shows the cell.
    Arrived(Batch),
    /// Whole cells become part of the game, or stop being so.
    Swap(Swap),
    /// Some hidden actors are unloaded. They can be read until the next event is taken.
    Left(Batch),
    /// An asset is gone, after all that linked to it.
    AssetReleased(AssetId),
    /// A requested root can be read, with all that it requires.
    RootReady(AssetId),
    /// A root that was ready has been released, or evicted by something that outranks it.
    RootReleased(AssetId),
    /// A cell or a root cannot load. It holds no memory, and its neighbours carry on.
    Failed(Failure),
    /// A cell has become wanted, and is not installed. Its proxies stay in its place.
    Absent(CellId),
    /// A layer has a new effective state, of its own or through an ancestor. Its cells follow.
    LayerChanged(LayerId, State),
    /// Streaming has fallen behind, or has caught up.
    Lag(Lag),
    /// Nothing that a [watch](crate::World::watch) covers is pending, and the watch has ended.
    Watched(WatchId, Progress),
    /// All of an unmounted pack has left. The ids of its cells may be used again.
    Unmounted(MountId),
    /// All that a [reload](crate::World::reload) changes has left, and the new version is in use.
    /// The ids of the cells that have changed may be used again.
    Reloaded,
    /// A generator's survey has found [landmarks](crate::World::landmarks_in) in a tile. This comes before any of
    /// the tile's actors.
    Surveyed(Tract),
    /// Such a tile is out of the survey's range. Its landmarks can be read until the next event is taken.
    Forgotten(Tract),
}

/// A bounded run of one cell's actors. Read it with [`World::actors`](crate::World::actors).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Batch {
    pub(crate) cell: CellId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Batch {
    /// The cell.
    pub fn cell(self) -> CellId {
        self.cell
    }

    /// The actors' positions in their cell. Those that leave together are those that arrived together.
    pub fn rows(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Cells to show and cells to hide, in one frame: a cell and its proxies take each other's place in one swap.
/// Read it with [`World::shown`](crate::World::shown) and [`World::hidden`](crate::World::hidden).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swap(pub(super) u64);

/// Something that is loaded as a whole, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A cell.
    Cell(CellId),
    /// A root asset.
    Root(AssetId),
    /// A level of detail.
    Detail {
        /// The texture or the mesh.
        asset: AssetId,
        /// From 1.
        level: u8,
    },
    /// The survey of a generated tile.
    Survey(Tract),
}

/// Why a cell or a root cannot load.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It would not fit even with nothing else resident.
    #[error("it needs {needed} bytes but the budget is {budget}; raise the memory budget or split it")]
    TooLarge {
        /// The footprint of all that it needs.
        needed: usize,
        /// The world's memory budget.
        budget: usize,
    },
    /// The host's copies of its assets would not fit even with no others.
    #[error("its assets take {needed} bytes on the device, whose budget is {budget}; raise that or split it")]
    TooLargeForDevice {
        /// What they are charged or expected to take.
        needed: usize,
        /// The world's device budget.
        budget: usize,
    },
    /// A group that it needs is unreadable or damaged.
    #[error(transparent)]
    Pack(Arc<PackError>),
    /// It is a requested root that a [reload](crate::World::reload) has left uninstalled.
    #[error("it is not installed; sync it, or a set that has it")]
    Absent,
    /// It is a runtime cell that links to an asset that no mounted pack has.
    #[error("no mounted pack has {0:?} for its actors; name the asset in a spawnable prefab and cook again")]
    MissingAsset(AssetId),
    /// Its provider could not make a group that it needs.
    #[error(transparent)]
    Provider(Arc<dyn std::error::Error + Send + Sync>),
}

/// A cell or a root that cannot load. It is tried again when it is next wanted or requested, or after
/// [`World::retry_failures`](crate::World::retry_failures).
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} cannot load: {}", .0.name, .0.cause)]
pub struct Failure(Arc<Details>);

#[derive(Debug)]
struct Details {
    subject: Subject,
    name: String,
    cause: Cause,
}

impl Failure {
    pub(crate) fn new(subject: Subject, cause: Cause, catalog: &Catalog) -> Self {
        let name = match subject {
            Subject::Cell(cell) => format!("cell `{}`", catalog.cell_name(cell)),
            Subject::Root(id) => {
                format!("root `{}`", catalog.find_root(id).map_or("", |root| root.name))
            }
            Subject::Detail { asset, level } => format!("level {level} of {asset:?}"),
            Subject::Survey(Tract { tile, .. }) => format!("the survey of tile {tile}"),
        };
        Self(Arc::new(Details { subject, name, cause }))
    }

    /// What failed.
    pub fn subject(&self) -> Subject {
        self.0.subject
    }

    /// Why.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    pub(super) fn is_too_large(&self) -> bool {
        matches!(self.cause(), Cause::TooLarge { .. } | Cause::TooLargeForDevice { .. })
    }
}
