//! Decides what is resident, loads it, and tells the host.
//!
//! ```text
//! sources, layers, requests -> select -> pull proxies -> select detail -> take stock -> admit -> prefetch -> fetch -> [reads, jobs]
//!                           -> transitions -> events
//! ```
//!
//! Each step works on the *demands*: the cells and roots that are wanted or still resident. None walks the
//! whole world, and none calls the global allocator once its lists have reached their working size.

mod admit;
mod asset;
mod catalog;
mod demand;
mod detail;
mod directory;
mod empty;
mod event;
mod fetch;
mod lag;
mod layers;
mod loader;
mod made;
mod owner;
mod prefetch;
mod provider;
mod proxy;
mod rank;
mod residency;
mod select;
mod shared;
mod source;
mod streamer;
mod supply;
mod tally;
mod tiling;
mod transitions;
mod uploads;
mod watch;

pub use asset::Asset;
pub(crate) use catalog::{Cost, Plot};
pub use catalog::{MountError, MountId};
pub(crate) use empty::Empty;
pub(crate) use event::Change;
pub use event::{Batch, Cause, Failure, Subject, Swap};
pub use lag::Lag;
pub(crate) use layers::Layers;
pub(crate) use made::Made;
pub(crate) use owner::{Home, Miss, Owner};
pub use provider::{Counts, Provider};
pub(crate) use residency::{ASSETS, CELLS};
pub use shared::SharedAssets;
pub use source::{Motion, Source, SourceError, SourceId};
pub use streamer::{Colouring, Line, Reason, RequestError, Stats, UploadError};
pub(crate) use streamer::{HeldCell, Options, Streamer};
#[cfg(feature = "record")]
pub(crate) use streamer::{Sector, Standing};
pub use supply::Supply;
pub(crate) use tiling::{Block, Lanes, MAX_METRES, Tiling, Window};
pub use tiling::{CacheStats, GeneratorId, TileCache, TileId, Tract};
pub use watch::{Progress, Watch, WatchId};
