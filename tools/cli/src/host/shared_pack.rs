//! One open pack that worlds stream while a command still reads it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream::glam::DVec3;
use cellstream::pack::{
    Bounds, CellInfo, GridId, GroupId, GroupInfo, Import, Pack, PackError, RootId, RootInfo, Settings,
    StandIn,
};
use cellstream::{AssetId, CellId, Counts, Provider};

/// Every clone has the same ids, even if the folder is cooked again meanwhile.
#[derive(Clone, Debug)]
pub(crate) struct SharedPack(Arc<Pack>);

impl SharedPack {
    pub(crate) fn open(folder: &Path) -> Result<Self, PackError> {
        Ok(Self(Arc::new(Pack::open(folder)?)))
    }
}

impl Deref for SharedPack {
    type Target = Pack;

    fn deref(&self) -> &Pack {
        &self.0
    }
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide what the pack has")]
impl Provider for SharedPack {
    fn settings(&self) -> &Settings {
        self.0.settings()
    }

    fn counts(&self) -> Counts {
        self.0.counts()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.0.cell(cell)
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        self.0.placeless_cells()
    }

    fn for_each_near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
        visit: &mut dyn FnMut(CellId, &Bounds),
    ) {
        Provider::for_each_near(&*self.0, grid, centre, radius, visit);
    }

    fn group(&self, group: GroupId) -> GroupInfo<'_> {
        self.0.group(group)
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.0.find_root(id)
    }

    fn root(&self, root: RootId) -> RootInfo<'_> {
        self.0.root(root)
    }

    fn stand_ins(&self) -> &[StandIn] {
        self.0.stand_ins()
    }

    fn imports(&self) -> Vec<Import<'_>> {
        Provider::imports(&*self.0)
    }

    fn find_export(&self, id: AssetId) -> Option<GroupId> {
        self.0.find_export(id)
    }
}
