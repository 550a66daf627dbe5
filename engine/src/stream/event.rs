//! What the host is told.

use std::ops::Range;
use std::sync::Arc;

use super::catalog::Catalog;
use super::{Lag, MountId, Progress, Tract, WatchId};
use crate::pack::{AssetId, CellId, LayerId, PackError, State};

/// What streaming has to tell. Each is the [`Event`](crate::Event) of its name, for whole cells as they were made.
#[derive(Debug)]
pub(crate) enum Change {
    AssetReady(AssetId),
    Arrived(Batch),
    Swap(Swap),
    Left(Batch),
    AssetReleased(AssetId),
    RootReady(AssetId),
    RootReleased(AssetId),
    Failed(Failure),
    Absent(CellId),
    LayerChanged(LayerId, State),
    Lag(Lag),
    Watched(WatchId, Progress),
    Unmounted(MountId),
    Reloaded,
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

    /// The actors' positions in their cell. Unless one of them has been moved or destroyed, those that leave together
    /// are those that arrived together.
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
