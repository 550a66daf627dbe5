//! Scripts: read and checked in full against a pack, then played on a world.

mod answers;
mod gameplay;
mod navigation;
mod player;
mod read;
mod report;
mod stage;
mod state;

use std::sync::Arc;

use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::{Bounds, LayerId, Pack};
use cellstream::procgen::Landscape;
use cellstream::{AssetId, CellId, Source, State};
pub(crate) use navigation::Way;
pub(crate) use player::Player;
pub(crate) use read::read;
pub(crate) use stage::Stage;

/// A step that is known to be valid where it stands in its script. Sources and mounts go by their names.
#[derive(Debug)]
pub(crate) enum Step {
    Source {
        name: String,
        source: Source,
    },
    Move {
        name: String,
        from: DVec3,
        to: DVec3,
        frames: u32,
    },
    RemoveSource {
        name: String,
    },
    Prepare {
        name: String,
        destination: Source,
    },
    Commit {
        name: String,
    },
    Cancel {
        name: String,
    },
    Teleport {
        name: String,
        destination: Source,
    },
    Request(AssetId),
    Release(AssetId),
    Layer(LayerId, State),
    Mount {
        name: String,
        pack: Arc<Pack>,
        at: DAffine3,
    },
    Unmount {
        name: String,
    },
    Generate(Box<Landscape>),
    Frames(u32),
    Settle,
    CatchUp,
    Progress(Watched),
    Wait(Watched),
    /// With no home, it holds what to tell of that.
    Explain {
        actor: String,
        home: Result<Home, String>,
    },
    Height(DVec3),
    State(state::Change),
    Nav(navigation::Errand),
    Gameplay(gameplay::Cue),
    Report,
}

impl From<gameplay::Cue> for Step {
    fn from(cue: gameplay::Cue) -> Self {
        Self::Gameplay(cue)
    }
}

/// A [`Watch`](cellstream::Watch) on a source that may not have its id yet.
#[derive(Debug)]
pub(crate) enum Watched {
    Source(String),
    Destination(String),
    Region(Bounds, State),
    World,
}

/// The cell that holds an actor.
#[derive(Debug)]
pub(crate) struct Home {
    /// `None` for the base pack.
    mount: Option<String>,
    /// As its own pack numbers it.
    cell: CellId,
}
