//! What the host is told.

use std::ops::Range;
use std::sync::Arc;

use super::Provider;
use crate::pack::{AssetId, CellId, PackError};

/// A change in what is resident. It takes effect when [`World::next_event`](crate::World::next_event)
/// returns it.
///
/// A cell's life is `AssetReady` for what it is the first to need, `Arrived`, a `Swap` that shows it, a
/// `Swap` that hides it, `Left`, and `AssetReleased` for what it was the last to need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file, image, material, mesh or model can be read, as can all that it links to. It comes once,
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
}

/// A bounded run of one cell's actors. Read it with [`World::actors`](crate::World::actors).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Batch {
    pub(super) cell: CellId,
    pub(super) start: u32,
    pub(super) end: u32,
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

/// Cells to show and cells to hide, in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swap {
    pub(super) shown: Option<CellId>,
    pub(super) hidden: Option<CellId>,
}

impl Swap {
    /// The cells that become activated. All their actors have arrived.
    pub fn shown(self) -> impl Iterator<Item = CellId> {
        self.shown.into_iter()
    }

    /// The cells that stop being activated. Their actors stay until they have left.
    pub fn hidden(self) -> impl Iterator<Item = CellId> {
        self.hidden.into_iter()
    }
}

/// Something that is loaded as a whole, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A cell.
    Cell(CellId),
    /// A root asset.
    Root(AssetId),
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
    /// A group that it needs is unreadable or damaged.
    #[error(transparent)]
    Pack(Arc<PackError>),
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
    pub(super) fn new(subject: Subject, cause: Cause, provider: &dyn Provider) -> Self {
        let name = match subject {
            Subject::Cell(cell) => format!("cell `{}`", provider.cell(cell).name(provider.settings())),
            Subject::Root(id) => {
                format!("root `{}`", provider.find_root(id).map_or("", |root| provider.root(root).name))
            }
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
        matches!(self.cause(), Cause::TooLarge { .. })
    }
}
