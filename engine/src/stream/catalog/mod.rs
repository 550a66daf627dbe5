//! The packs of a world, seen as one.
//!
//! Each pack is a [`Shelf`] and takes a run of the world's ids for its groups, files and roots. Each place where
//! one is mounted takes a run for its cells. The base pack comes first, so its ids are the world's own,
//! but for those of its cells after a reload. Runtime cells take runs of their own, and lie in the world's space.

mod cell_ids;
mod cost;
mod declarations;
mod error;
#[cfg(feature = "net")]
mod hash;
mod levels;
mod lists;
mod reading;
mod revision;
mod runs;
mod runtime;
mod shelf;
mod supply;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use cell_ids::CellIds;
use cellstream_io::FileId;
pub(crate) use cost::Cost;
pub use error::MountError;
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3};
pub(super) use levels::Level;
pub(super) use revision::{Revision, Successors};
use runs::Runs;
pub(super) use runtime::Outline;
pub(crate) use runtime::Plot;
use runtime::{Runtime, Slot};
pub(super) use shelf::{Linker, Shelf};

use super::Provider;
use super::demand::Key;
use super::layers::{Layers, Terms};
use crate::pack::{
    AssetId, Bounds, CellId, CellInfo, CellPlace, ClassId, GroupId, GroupInfo, LayerLogic, Settings,
};

/// Names one mounting of a pack in a world. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(u64);

/// A pack at a place.
#[derive(Debug)]
pub(crate) struct Mount {
    /// `None` for the base pack.
    pub(crate) id: Option<MountId>,
    /// The owner of its actors: empty for the base pack.
    pub(crate) name: Arc<str>,
    pub(super) shelf: Arc<Shelf>,
    pub(super) cells: CellIds,
    pub(crate) to_world: DAffine3,
    pub(super) to_pack: DAffine3,
    /// It has been unmounted, so nothing of it is wanted.
    pub(super) is_leaving: bool,
}

impl Mount {
    pub(crate) fn settings(&self) -> &Settings {
        self.shelf.provider.settings()
    }

    /// The world's id for one of the pack's cells.
    #[inline]
    pub(super) fn cell_id(&self, own: CellId) -> CellId {
        self.cells.world(own)
    }

    /// A cell as its pack knows it.
    pub(super) fn own_cell(&self, cell: CellId) -> CellInfo<'_> {
        self.shelf.provider.cell(self.cells.own(cell))
    }

    fn related(
        &self,
        cell: CellId,
        lists: fn(&Shelf) -> &lists::Lists<CellId>,
    ) -> impl Iterator<Item = CellId> {
        lists(&self.shelf).get(self.cells.own(cell).0).iter().map(|&own| self.cell_id(own))
    }
}

/// A root of any pack.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root<'a> {
    pub key: Key,
    pub id: AssetId,
    pub name: &'a str,
    pub group: GroupId,
    pub is_leaving: bool,
}

#[derive(Debug)]
pub(crate) struct Catalog {
    /// The base pack's declarations, then whatever other names packs have brought.
    pub(crate) settings: Settings,
    pub(crate) is_server: bool,
    /// In the order of their groups, and of their cells.
    shelves: Vec<Arc<Shelf>>,
    mounts: Vec<Mount>,
    pub(crate) runtime: Runtime,
    runs: IdRuns,
    mounted: u64,
    /// The names of the classes that are left out of every pack.
    without: Vec<String>,
    /// The groups whose cost the host has changed.
    pub(super) repriced: HashMap<GroupId, Cost>,
    /// By the first group of an add-on: those of the base pack that it imports, until they are known to be ready.
    awaited: BTreeMap<u32, Vec<GroupId>>,
    /// A reload is under way, so no group is supplied anew.
    pub(super) is_withheld: bool,
}

/// The ids in use. Cells and roots share theirs, as the keys of demands.
#[derive(Clone, Debug, Default)]
struct IdRuns {
    keys: Runs,
    groups: Runs,
    files: Runs,
}

impl Catalog {
    pub(super) fn new(
        provider: Arc<dyn Provider>,
        is_server: bool,
        without: Vec<String>,
    ) -> Result<Self, MountError> {
        if let Some(name) = without.iter().find(|name| provider.settings().find_class(name).is_none()) {
            let known = Vec::from_iter(provider.settings().all_classes().map(|(_, name)| name)).join(", ");
            return Err(MountError::UnknownClass { name: name.clone(), known });
        }
        let (settings, mut runs) = (provider.settings().clone(), IdRuns::default());
        let cells = CellIds::new(provider.counts().cells, &mut runs.keys)?;
        let shelf = Arc::new(Shelf::base(provider, &without, &mut runs)?);
        let [to_world, to_pack] = [DAffine3::IDENTITY; 2];
        let base = Mount {
            id: None,
            name: "".into(),
            shelf: shelf.clone(),
            cells,
            to_world,
            to_pack,
            is_leaving: false,
        };
        let (shelves, mounts, awaited) = (vec![shelf], vec![base], BTreeMap::new());
        Ok(Self {
            settings,
            is_server,
            shelves,
            mounts,
            runtime: Runtime::default(),
            runs,
            mounted: 0,
            without,
            repriced: HashMap::default(),
            awaited,
            is_withheld: false,
        })
    }

    /// Adds a mount, or fails and changes nothing. A pack that is here already is shared.
    pub(super) fn mount(
        &mut self,
        name: Option<&str>,
        provider: Arc<dyn Provider>,
        to_world: DAffine3,
    ) -> Result<MountId, MountError> {
        if self.is_withheld {
            return Err(MountError::Reloading);
        }
        let turn = to_world.matrix3;
        let is_rigid =
            (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-6) && turn.determinant() > 0.0;
        if !(is_rigid && to_world.translation.is_finite()) {
            return Err(MountError::NotRigid);
        }
        if !provider.settings().mounts.is_empty() {
            return Err(MountError::Nested { pack: provider.settings().name.clone() });
        }
        let name = match name {
            Some(name) if self.has_owner(name) => {
                return Err(MountError::OwnerTaken { name: name.into() });
            }
            Some(name) => name.into(),
            None => self.name_for(&provider.settings().name, to_world.translation).into(),
        };
        let mut runs = self.runs.clone();
        let cells = CellIds::new(provider.counts().cells, &mut runs.keys)?;
        let shelf = match self.shelves.iter().find(|shelf| shelf.holds(&*provider)) {
            Some(shelf) => shelf.clone(),
            None => self.shelve(provider, &mut runs)?,
        };
        (self.runs, self.mounted) = (runs, self.mounted + 1);
        let (id, to_pack) = (MountId(self.mounted), to_world.inverse());
        let at = self.mounts.partition_point(|mount| mount.cells.start() < cells.start());
        self.mounts
            .insert(at, Mount { id: Some(id), name, shelf, cells, to_world, to_pack, is_leaving: false });
        Ok(id)
    }

    /// A name that the same mount gets in every run, unless it has a twin in the same place.
    fn name_for(&self, pack: &str, at: DVec3) -> String {
        let placed =
            if at == DVec3::ZERO { pack.into() } else { format!("{pack}@{},{},{}", at.x, at.y, at.z) };
        let mut names = [placed.clone()].into_iter().chain((2_u64..).map(|nth| format!("{placed}#{nth}")));
        names.find(|name| !self.has_owner(name)).unwrap_or_default()
    }

    /// Whether a mount that is staying or a generator has this name.
    pub(crate) fn has_owner(&self, name: &str) -> bool {
        self.find_owner(name).is_some()
            || self.runtime.planes.iter().any(|plane| **plane.tiling.name() == *name)
    }

    /// The mount of this name, unless it is leaving.
    pub(crate) fn find_owner(&self, name: &str) -> Option<&Mount> {
        self.staying().find(|mount| *mount.name == *name)
    }

    /// Makes room for one more runtime cell.
    pub(super) fn extend_runtime(&mut self, revision: Option<&mut Revision>) -> Result<(), MountError> {
        self.runtime.extend(&mut self.runs, revision.map(|revision| &mut revision.catalog.runs))
    }

    fn shelve(&mut self, provider: Arc<dyn Provider>, runs: &mut IdRuns) -> Result<Arc<Shelf>, MountError> {
        let name = &provider.settings().name;
        if self.shelves[1..].iter().any(|shelf| shelf.provider.settings().name == *name) {
            return Err(MountError::NameTaken { pack: name.clone() });
        }
        let (settings, names) = declarations::merge(&self.settings, provider.settings())?;
        let shelf = Arc::new(Shelf::guest(provider, names, &self.shelves[0], &self.without, runs)?);
        let at = self.shelves.partition_point(|other| other.groups.start < shelf.groups.start);
        self.settings = settings;
        self.awaited.insert(shelf.groups.start, shelf.imported.clone());
        Ok(self.shelves.insert_mut(at, shelf).clone())
    }

    /// Stops a mount from being wanted. Returns whether it was.
    pub(super) fn unmount(&mut self, id: MountId) -> bool {
        let mount = self.mounts.iter_mut().find(|mount| mount.id == Some(id));
        mount.is_some_and(|mount| !std::mem::replace(&mut mount.is_leaving, true))
    }

    /// Forgets a mount of which nothing is left, and returns its pack if that goes with it.
    pub(super) fn remove(&mut self, id: MountId) -> Option<Arc<Shelf>> {
        let mount = self.mounts.remove(self.mounts.iter().position(|mount| mount.id == Some(id))?);
        mount.cells.runs().for_each(|run| self.runs.keys.give_back(run));
        if self.mounts_of(&mount.shelf).next().is_some() {
            return None;
        }
        self.shelves.retain(|shelf| !Arc::ptr_eq(shelf, &mount.shelf));
        self.awaited.remove(&mount.shelf.groups.start);
        self.repriced.retain(|group, _| !mount.shelf.groups.contains(&group.0));
        self.runs.keys.give_back(&mount.shelf.roots);
        self.runs.groups.give_back(&mount.shelf.groups);
        self.runs.files.give_back(&mount.shelf.files);
        Some(mount.shelf)
    }

    /// Whether the base pack is without a class.
    pub(super) fn leaves_out(&self, class: ClassId) -> bool {
        self.shelves[0].lacks(class)
    }

    pub(super) fn mounts(&self) -> &[Mount] {
        &self.mounts
    }

    pub(crate) fn mount_with(&self, id: Option<MountId>) -> Option<&Mount> {
        self.mounts.iter().find(|mount| mount.id == id)
    }

    pub(super) fn mounts_of(&self, shelf: &Arc<Shelf>) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().filter(move |mount| Arc::ptr_eq(&mount.shelf, shelf))
    }

    pub(crate) fn staying(&self) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().filter(|mount| !mount.is_leaving)
    }

    /// Bounds on the keys of demands, and on the ids of groups.
    pub(super) fn ends(&self) -> (usize, usize) {
        (self.runs.keys.end(), self.runs.groups.end())
    }

    /// The mount that lists a cell, which is not a runtime cell.
    #[inline]
    pub(super) fn mount_of(&self, cell: CellId) -> &Mount {
        let likeliest = &self.mounts[self.mounts.partition_point(|mount| mount.cells.start() <= cell.0) - 1];
        let mount = [likeliest].into_iter().chain(&self.mounts).find(|mount| mount.cells.contains(cell));
        mount.expect("the cell is not one of this world's")
    }

    /// The mount whose actors a cell holds, and the name of their owner.
    pub(crate) fn owner_of(&self, cell: CellId) -> (Option<MountId>, &Arc<str>) {
        match self.runtime.of_cell(cell) {
            Some(slot) => (slot.mount, &slot.owner),
            None => (self.mount_of(cell).id, &self.mount_of(cell).name),
        }
    }

    /// A cell's bounds in the space that it is probed in, and the way from there to the world's.
    pub(super) fn own_bounds(&self, cell: CellId) -> (Bounds, DAffine3) {
        match self.runtime.of_cell(cell) {
            Some(slot) => (slot.bounds, DAffine3::IDENTITY),
            None => (self.mount_of(cell).own_cell(cell).bounds, self.mount_of(cell).to_world),
        }
    }

    /// What the components of a cell that has content are numbered by, and the way from its space to the world's.
    pub(crate) fn frame_of(&self, cell: CellId) -> Option<(&Arc<Settings>, &DAffine3)> {
        match self.runtime.of_cell(cell) {
            Some(slot) => Some((&slot.outline.as_ref()?.settings, &slot.to_world)),
            None => Some((&self.mount_of(cell).shelf.linker.settings, &self.mount_of(cell).to_world)),
        }
    }

    pub(crate) fn layer_logic(&self, cell: CellId) -> LayerLogic {
        self.runtime
            .of_cell(cell)
            .map_or_else(|| self.mount_of(cell).settings().layer_logic, |slot| slot.logic)
    }

    pub(super) fn is_unmounting(&self, cell: CellId) -> bool {
        self.mount_with(self.owner_of(cell).0).is_none_or(|mount| mount.is_leaving)
    }

    /// The world's id for a cell of a pack.
    pub(crate) fn cell_in(&self, id: Option<MountId>, own: CellId) -> Option<CellId> {
        let mount = self.mount_with(id)?;
        (own.index() < mount.cells.len()).then(|| mount.cell_id(own))
    }

    pub(crate) fn asset_in(&self, id: MountId, own: AssetId) -> Option<AssetId> {
        Some(self.mount_with(Some(id))?.shelf.linker.scope.apply(own))
    }

    /// A cell with the world's ids, and its bounds in the world's space.
    pub(crate) fn cell(&self, cell: CellId) -> CellInfo<'_> {
        if let Some(slot) = self.runtime.of_cell(cell) {
            return slot.info(&self.settings);
        }
        let mount @ Mount { shelf, .. } = self.mount_of(cell);
        let own = mount.own_cell(cell);
        if mount.id.is_none() {
            return own;
        }
        CellInfo {
            place: own.place.map(|place| CellPlace { grid: shelf.grids[place.grid.index()], ..place }),
            layers: shelf.layers_of(mount.cells.own(cell)),
            bounds: own.bounds.transformed(&mount.to_world),
            group: self.group_of(cell),
            ..own
        }
    }

    pub(super) fn group_of(&self, cell: CellId) -> GroupId {
        if let Some(slot) = self.runtime.of_cell(cell) {
            return slot.group;
        }
        let mount = self.mount_of(cell);
        GroupId(mount.shelf.groups.start + mount.own_cell(cell).group.0)
    }

    /// The terms that its layers set for a cell.
    pub(super) fn terms(&self, cell: CellId, layers: &Layers) -> Terms {
        if let Some(slot) = self.runtime.of_cell(cell) {
            return layers.terms(&slot.layers, slot.logic);
        }
        let mount = self.mount_of(cell);
        layers.terms(mount.shelf.layers_of(mount.cells.own(cell)), mount.settings().layer_logic)
    }

    /// A cell's name, after that of its pack if it is mounted.
    pub(crate) fn cell_name(&self, cell: CellId) -> String {
        if let Some(Slot { owner, name, .. }) = self.runtime.of_cell(cell) {
            return if owner.is_empty() { name.clone() } else { format!("{owner}:{name}") };
        }
        let mount = self.mount_of(cell);
        let (info, settings) = (mount.own_cell(cell), mount.settings());
        let name = info.name(settings);
        if mount.id.is_some() { format!("{}:{name}", settings.name) } else { name.to_string() }
    }

    pub(crate) fn is_proxy(&self, cell: CellId) -> bool {
        let Some(mount) = self.listing(cell) else { return false };
        mount.own_cell(cell).place.is_some_and(|place| mount.settings().grids[place.grid.index()].is_proxy())
    }

    /// The proxies that stand for a cell.
    pub(crate) fn proxies_of(&self, cell: CellId) -> impl Iterator<Item = CellId> {
        self.listing(cell).into_iter().flat_map(move |mount| mount.related(cell, |shelf| &shelf.coarser))
    }

    /// The cells that a proxy stands for.
    pub(crate) fn stands_for(&self, proxy: CellId) -> impl Iterator<Item = CellId> {
        self.listing(proxy).into_iter().flat_map(move |mount| mount.related(proxy, |shelf| &shelf.finer))
    }

    /// The mount that lists a cell, unless it is a runtime cell.
    #[inline]
    pub(super) fn listing(&self, cell: CellId) -> Option<&Mount> {
        self.runtime.of_cell(cell).is_none().then(|| self.mount_of(cell))
    }

    /// Whether a link from a group may lead nowhere, because a class is left out.
    pub(super) fn is_partial(&self, group: GroupId) -> bool {
        match self.runtime.of_group(group) {
            Some(_) => self.shelves.iter().any(|shelf| shelf.is_partial),
            None => self.shelf_of(group).is_partial,
        }
    }

    /// The group of an asset that some actor links to, in any pack that is staying.
    pub(super) fn find_home(&self, id: AssetId) -> Option<GroupId> {
        self.staying().find_map(|mount| mount.shelf.find_home(id))
    }

    #[inline]
    pub(super) fn shelf_of(&self, group: GroupId) -> &Shelf {
        &self.shelves[self.shelves.partition_point(|shelf| shelf.groups.end <= group.0)]
    }

    #[inline]
    pub(super) fn group(&self, group: GroupId) -> GroupInfo<'_> {
        self.runtime.of_group(group).map_or_else(|| self.shelf_of(group).group(group), Slot::group_info)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (FileId, &Path)> {
        self.shelves.iter().flat_map(|shelf| shelf.files())
    }

    /// The file that holds a group, or the name of a runtime cell.
    pub(super) fn path(&self, group: GroupId) -> &Path {
        if let Some(slot) = self.runtime.of_group(group) {
            return Path::new(&slot.name);
        }
        let shelf = self.shelf_of(group);
        &shelf.paths[(shelf.group(group).file.0 - shelf.files.start) as usize]
    }

    pub(super) fn find_root(&self, id: AssetId) -> Option<Root<'_>> {
        self.shelves.iter().find_map(|shelf| {
            let root = shelf.provider.find_root(shelf.linker.scope.apply(id))?;
            let info = shelf.provider.root(root);
            Some(Root {
                key: Key(shelf.roots.start + root.0),
                id,
                name: info.name,
                group: GroupId(shelf.groups.start + info.group.0),
                is_leaving: self.mounts_of(shelf).all(|mount| mount.is_leaving),
            })
        })
    }
}
