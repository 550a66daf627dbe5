//! The base of a world that has no pack.

use std::path::PathBuf;

use glam::DVec3;

use super::{Counts, Provider};
use crate::pack::{
    AssetId, Bounds, CellId, CellInfo, GridId, GroupId, GroupInfo, RootId, RootInfo, Settings,
};

const NO_IDS: &str = "an empty base has no ids to ask about";

/// Declarations, and no cell or asset.
#[derive(Debug)]
pub(crate) struct Empty(pub Settings);

impl Provider for Empty {
    fn settings(&self) -> &Settings {
        &self.0
    }

    fn counts(&self) -> Counts {
        Counts::default()
    }

    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn cell(&self, _: CellId) -> CellInfo<'_> {
        unreachable!("{NO_IDS}")
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        Vec::new()
    }

    fn for_each_near(&self, _: GridId, _: DVec3, _: f64, _: &mut dyn FnMut(CellId, &Bounds)) {}

    fn group(&self, _: GroupId) -> GroupInfo<'_> {
        unreachable!("{NO_IDS}")
    }

    fn find_root(&self, _: AssetId) -> Option<RootId> {
        None
    }

    fn root(&self, _: RootId) -> RootInfo<'_> {
        unreachable!("{NO_IDS}")
    }
}
