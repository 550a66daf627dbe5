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

impl Step {
    /// What it does, if only a server may. A world refuses changes to the server's actors by itself.
    pub(crate) fn needs_authority(&self) -> Option<&'static str> {
        use gameplay::Cue;
        use state::Change;
        Some(match self {
            Self::Layer(..) => "set a layer",
            Self::Mount { .. } | Self::Unmount { .. } | Self::Generate(_) => {
                "mount or generate after its first steps"
            }
            Self::State(Change::Reset { .. } | Change::Load(_)) => "reset or load state",
            Self::State(Change::Fact(_, Some(_))) => "set a fact",
            Self::Gameplay(Cue::Schedule(..) | Cue::EndSchedule(_)) => "change schedules",
            Self::Gameplay(Cue::Advance(_) | Cue::Until(..)) => "set the time",
            Self::Gameplay(Cue::Detach(_) | Cue::Attach(_) | Cue::Respawn(_)) => "direct a character",
            Self::Gameplay(Cue::Claim(..) | Cue::Use(..) | Cue::Unclaim(..)) => "claim a slot",
            _ => return None,
        })
    }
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
