//! What the host is told.

use std::sync::Arc;

use super::PopulationError;
use crate::gameplay::{Claim, ClaimEnd, News};
use crate::nav::NavError;
use crate::pack::{ActorId, AssetId, CellId, LayerId, State};
use crate::persist::{EndReason, FactId, RecallId, SaveError, SaveId, Turn};
use crate::stream::{Batch, Change, Failure, Lag, MountId, Progress, Swap, Tract, WatchId};

/// A change in a world. It takes effect when [`World::next_event`](crate::World::next_event)
/// returns it.
///
/// A cell's life is `AssetReady` for what it is the first to need, `Arrived`, a `Swap` that shows it, `BeginPlay`,
/// a `Swap` that hides it, `EndPlay`, `Left`, and `AssetReleased` for what it was the last to need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file, a part of a model, a level of detail or the like can be read, as can all that it links to. It comes once,
    /// however many actors and `[[asset]]` entries share the asset.
    AssetReady(AssetId),
    /// Some actors of a cell are loaded, with their assets and their saved state. They are on show whenever the cell is.
    Arrived(Batch),
    /// Whole cells become part of the game, or stop being so.
    Swap(Swap),
    /// Some actors of a cell that has been shown are in play: in the columns, queries and systems.
    BeginPlay(Batch),
    /// Some actors are out of play. Their state is captured only when they leave, so the host can write its last.
    EndPlay(Batch, EndReason),
    /// Some actors are no longer in their cell. They can be read until the next event is taken.
    ///
    /// An actor that moves for the first time leaves its cell, and arrives in one of its own, in one frame and
    /// with no end to its play.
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
    /// A [fact](crate::World::facts) has been set or removed, by the host or by a save.
    FactChanged(FactId),
    /// The actors of a [recall](crate::World::recall) have been looked up. It comes again if a save, a mount or a
    /// reload has them looked up anew.
    Recalled(RecallId),
    /// An actor that was written to while unloaded has turned out not to exist. What was written is dropped.
    Ownerless(ActorId),
    /// A [save](crate::World::save) is on the disk.
    Saved(SaveId),
    /// A save may not be on the disk. Its path holds either it or what was there before.
    SaveFailed(SaveId, Arc<SaveError>),
    /// An agent has made an impossible plan, or cannot appear. The others carry on. Of failures in one update after
    /// another, only the first is told.
    PopulationFailed(PopulationError),
    /// Some tiles of a navmesh, or its roads, cannot be read. Those tiles are baked anew where the policies allow it.
    NavFailed(NavError),
    /// Other [schedules](crate::World::schedules) are in force, with their [environment](crate::World::environment). The
    /// swap of their cells follows.
    SchedulesChanged,
    /// An agent has begun to use a slot; or was using it in a save, and both are in play again.
    UseBegan(Claim),
    /// A slot is free again. A claim that is made and released between two events may pass without one.
    ClaimEnded(Claim, ClaimEnd),
}

impl Event {
    pub(super) fn of_news(news: News) -> Self {
        match news {
            News::SchedulesChanged => Self::SchedulesChanged,
            News::UseBegan(claim) => Self::UseBegan(claim),
            News::ClaimEnded(claim, reason) => Self::ClaimEnded(claim, reason),
        }
    }

    pub(super) fn of(turn: Turn) -> Self {
        match turn {
            Turn::BeginPlay(batch) => Self::BeginPlay(batch),
            Turn::EndPlay(batch, reason) => Self::EndPlay(batch, reason),
            Turn::Streamed(change) => match change {
                Change::AssetReady(id) => Self::AssetReady(id),
                Change::Arrived(batch) => Self::Arrived(batch),
                Change::Swap(swap) => Self::Swap(swap),
                Change::Left(batch) => Self::Left(batch),
                Change::AssetReleased(id) => Self::AssetReleased(id),
                Change::RootReady(id) => Self::RootReady(id),
                Change::RootReleased(id) => Self::RootReleased(id),
                Change::Failed(failure) => Self::Failed(failure),
                Change::Absent(cell) => Self::Absent(cell),
                Change::LayerChanged(layer, state) => Self::LayerChanged(layer, state),
                Change::Lag(lag) => Self::Lag(lag),
                Change::Watched(id, progress) => Self::Watched(id, progress),
                Change::Unmounted(id) => Self::Unmounted(id),
                Change::Reloaded => Self::Reloaded,
            },
        }
    }
}
