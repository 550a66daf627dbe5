//! Scripts: read and checked in full against a pack, then played on a world.

mod player;
mod reader;
mod report;

use cellstream::glam::DVec3;
use cellstream::pack::LayerId;
use cellstream::{AssetId, Source, State};
pub(crate) use player::play;
pub(crate) use reader::read;

/// A step that is known to be valid where it stands in its script.
#[derive(Debug)]
pub(crate) enum Step {
    Source { name: String, source: Source },
    Move { name: String, from: DVec3, to: DVec3, frames: u32 },
    RemoveSource { name: String },
    Request(AssetId),
    Release(AssetId),
    Layer(LayerId, State),
    Frames(u32),
    Settle,
    Report,
}
