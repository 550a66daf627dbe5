//! Why a generator is refused, and why a tile cannot be made.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::DVec3;

use super::{Layout, TileId};
use crate::stream::Cause;

/// Any error that a [`Generator`](super::Generator) returns.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// Why a generator cannot be added to a world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum GeneratorError {
    #[error("a generator needs a name, which owns its actors in saves")]
    Unnamed,
    #[error("`{0}` already names a generator or a mounted pack; choose another name")]
    NameTaken(String),
    #[error("`tile_size` is {0} m, and must be from 1 to {max}", max = Layout::MAX_TILE_SIZE)]
    TileSize(u32),
    #[error("`survey_range` is {range} m, and must be from 0 to {most}; shorten it or use larger tiles")]
    SurveyRange { range: f64, most: f64 },
    #[error("the world has no grid `{0}`, or it is a proxy layer")]
    UnknownGrid(String),
    #[error("the world has no runtime layer `{0}`")]
    UnknownLayer(String),
    #[error("no mounted pack has the prefab `{0}`; set `spawnable = true` in its file and cook again")]
    UnknownPrefab(String),
    #[error("the prefab `{name}` cannot be read: {cause}")]
    Prefab { name: String, cause: Cause },
    #[error("the generator `{name}` refuses its settings: {fault}")]
    Refused { name: String, fault: Fault },
}

/// A generator's mistake in one tile. Actors and landmarks go by their names within it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum TileError {
    #[error("an actor or a landmark has an empty name")]
    Unnamed,
    #[error("`{0}` is there twice; a name must be unique within its tile")]
    Twice(String),
    #[error("`{0}` has a NaN or an infinity in its placement")]
    NotFinite(String),
    #[error("`{name}` is at {position}, outside its tile; leave it to the tile that holds that place")]
    Outside { name: String, position: DVec3 },
    #[error("`{name}` has the component `{component}`, which the world does not declare")]
    UnknownComponent { name: String, component: String },
    #[error("`{name}` sets `{field}`, which its component does not declare")]
    UnknownField { name: String, field: String },
    #[error("`{name}` sets `{field}` to {value}, but its type is {expected}")]
    WrongType { name: String, field: String, value: String, expected: String },
    #[error(
        "`{name}` is an instance of the prefab `{prefab}`; list that in the generator's `Layout::prefabs`"
    )]
    UnlistedPrefab { name: String, prefab: String },
    #[error("`{0}` is a batch, which cannot be an instance of a prefab")]
    BatchedPrefab(String),
    #[error("ground cannot have {squares} squares along {size} m; use a power of two up to 1,024")]
    Squares { squares: u32, size: u32 },
    #[error("{low} to {high} is not a range of heights")]
    Heights { low: f64, high: f64 },
    #[error("the ground is at {0}, which is outside its range of heights")]
    Height(DVec3),
    #[error("the tile has more than {most} {what}; use smaller tiles")]
    TooMany { what: &'static str, most: usize },
    #[error("it panicked: {0}")]
    Panicked(String),
}

/// The source of a tile's [`Cause::Provider`].
#[derive(Debug, thiserror::Error)]
#[error("the generator `{generator}` failed at tile {tile}: {fault}")]
pub(super) struct Unmade {
    pub generator: String,
    pub tile: TileId,
    #[source]
    pub fault: Fault,
}

/// Runs a generator's own code, whose panic becomes an error.
pub(super) fn contain<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    let describe = |payload: Box<dyn Any + Send>| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        TileError::Panicked(text.unwrap_or("no message").into())
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(describe)?
}
