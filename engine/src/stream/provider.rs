//! All that streaming knows of a world.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use derive_setters::Setters;
use glam::DVec3;

use super::{Cause, Supply};
use crate::pack::{
    ActorId, AssetId, Bounds, CellId, CellInfo, ContentHash, DetailInfo, GridId, GroupId, GroupInfo, Import,
    Pack, RootId, RootInfo, Settings, StandIn,
};

/// How many of each thing a [`Provider`] has. Ids of each kind count up from zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Setters)]
#[allow(missing_docs, reason = "each is a count of what it is named for")]
#[must_use]
#[non_exhaustive]
pub struct Counts {
    pub cells: usize,
    pub groups: usize,
    pub roots: usize,
    pub assets: usize,
}

/// Where cells and their bytes come from. [`Pack`] is one.
///
/// Its answers must not change, but as [`Self::supply`] allows, and must name only ids within its [`Counts`]. Breaking that can make a
/// world panic or stall. The bytes are not trusted: each group is checked as it loads.
pub trait Provider: fmt::Debug + Send + Sync {
    /// The world's grids, layers and components.
    fn settings(&self) -> &Settings;

    /// How many cells, groups, roots and assets there are.
    fn counts(&self) -> Counts;

    /// The files that groups are read from, in the order of their ids.
    fn files(&self) -> Vec<PathBuf>;

    /// A cell's place, layers, bounds and group.
    fn cell(&self, cell: CellId) -> CellInfo<'_>;

    /// The cells that have no place, because their actors are not spatial.
    fn placeless_cells(&self) -> Vec<CellId>;

    /// Visits at least each cell of `grid` whose bounds come within `radius` of `centre`, in the grid's axes.
    /// Called for every source in every frame that one moves, so it should not allocate.
    fn for_each_near(&self, grid: GridId, centre: DVec3, radius: f64, visit: &mut dyn FnMut(CellId, &Bounds));

    /// What a group needs, and where it is stored.
    fn group(&self, group: GroupId) -> GroupInfo<'_>;

    /// Whether a group and all that it needs can be read. Until they can, only the `needs` and `class` of its
    /// [`GroupInfo`] count, and its `len` is an estimate. This must not block.
    fn supply(&self, _group: GroupId) -> Supply {
        Supply::Ready
    }

    /// Starts to make a pending group and all that it needs, without blocking. It is called in every frame
    /// for the pending groups that are wanted, the most urgent first, until it returns that it has no room
    /// for more.
    fn prepare(&self, _group: GroupId) -> bool {
        false
    }

    /// What tells a [reload](crate::World::reload) that a group has the same bytes in two versions.
    /// A group with none is loaded again.
    fn fingerprint(&self, _group: GroupId) -> Option<ContentHash> {
        None
    }

    /// The root with this id, if there is one.
    fn find_root(&self, id: AssetId) -> Option<RootId>;

    /// A root's name and group.
    fn root(&self, root: RootId) -> RootInfo<'_>;

    /// Each cell that has a proxy, with that proxy.
    fn stand_ins(&self) -> &[StandIn] {
        &[]
    }

    /// The finer levels of its textures and meshes.
    fn details(&self) -> &[DetailInfo] {
        &[]
    }

    /// The links from its groups to the world that it is mounted in.
    fn imports(&self) -> Vec<Import<'_>> {
        Vec::new()
    }

    /// The group of an asset that add-ons may link to.
    fn find_export(&self, _id: AssetId) -> Option<GroupId> {
        None
    }

    /// The group of an entry, a model, a clip or a collider that one of its actors or spawnable prefabs links to.
    /// There is none for an [import](Self::imports), for a heightfield, which is its cell's alone, or for what the
    /// cook left out. This must not block.
    fn find_home(&self, _id: AssetId) -> Option<GroupId> {
        None
    }

    /// The cell of each actor, whether or not that is installed. Proxies have no part in it.
    /// It may block, so it is called from background jobs, and with as many ids at once as there are.
    fn locate(&self, ids: &[ActorId]) -> Result<Vec<Option<CellId>>, Cause> {
        Ok(vec![None; ids.len()])
    }
}

impl Provider for Pack {
    fn settings(&self) -> &Settings {
        self.settings()
    }

    fn counts(&self) -> Counts {
        let assets = self.totals().assets as usize;
        Counts { cells: self.cells().len(), groups: self.groups().len(), roots: self.roots().len(), assets }
    }

    fn files(&self) -> Vec<PathBuf> {
        self.segments().map(|(path, _)| path).collect()
    }

    fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.cell(cell)
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        self.cells().take_while(|&cell| self.cell(cell).place.is_none()).collect()
    }

    fn for_each_near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
        visit: &mut dyn FnMut(CellId, &Bounds),
    ) {
        self.for_each_near(grid, centre, radius, visit);
    }

    fn group(&self, group: GroupId) -> GroupInfo<'_> {
        self.group(group)
    }

    fn supply(&self, group: GroupId) -> Supply {
        if self.is_installed(group) { Supply::Ready } else { Supply::Absent }
    }

    fn fingerprint(&self, group: GroupId) -> Option<ContentHash> {
        Some(self.group_hash(group))
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.find_root(id)
    }

    fn root(&self, root: RootId) -> RootInfo<'_> {
        self.root(root)
    }

    fn stand_ins(&self) -> &[StandIn] {
        self.stand_ins()
    }

    fn details(&self) -> &[DetailInfo] {
        self.details()
    }

    fn imports(&self) -> Vec<Import<'_>> {
        self.imports().collect()
    }

    fn find_export(&self, id: AssetId) -> Option<GroupId> {
        self.find_export(id)
    }

    fn find_home(&self, id: AssetId) -> Option<GroupId> {
        self.find_home(id)
    }

    fn locate(&self, ids: &[ActorId]) -> Result<Vec<Option<CellId>>, Cause> {
        self.locate(ids).map_err(|error| Cause::Pack(error.into()))
    }
}

/// So that several worlds, and the host itself, can share one open pack.
#[deny(clippy::missing_trait_methods, reason = "a default would hide what the provider has")]
impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn settings(&self) -> &Settings {
        P::settings(self)
    }

    fn counts(&self) -> Counts {
        P::counts(self)
    }

    fn files(&self) -> Vec<PathBuf> {
        P::files(self)
    }

    fn cell(&self, cell: CellId) -> CellInfo<'_> {
        P::cell(self, cell)
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        P::placeless_cells(self)
    }

    fn for_each_near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
        visit: &mut dyn FnMut(CellId, &Bounds),
    ) {
        P::for_each_near(self, grid, centre, radius, visit);
    }

    fn group(&self, group: GroupId) -> GroupInfo<'_> {
        P::group(self, group)
    }

    fn supply(&self, group: GroupId) -> Supply {
        P::supply(self, group)
    }

    fn prepare(&self, group: GroupId) -> bool {
        P::prepare(self, group)
    }

    fn fingerprint(&self, group: GroupId) -> Option<ContentHash> {
        P::fingerprint(self, group)
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        P::find_root(self, id)
    }

    fn root(&self, root: RootId) -> RootInfo<'_> {
        P::root(self, root)
    }

    fn stand_ins(&self) -> &[StandIn] {
        P::stand_ins(self)
    }

    fn details(&self) -> &[DetailInfo] {
        P::details(self)
    }

    fn imports(&self) -> Vec<Import<'_>> {
        P::imports(self)
    }

    fn find_export(&self, id: AssetId) -> Option<GroupId> {
        P::find_export(self, id)
    }

    fn find_home(&self, id: AssetId) -> Option<GroupId> {
        P::find_home(self, id)
    }

    fn locate(&self, ids: &[ActorId]) -> Result<Vec<Option<CellId>>, Cause> {
        P::locate(self, ids)
    }
}
