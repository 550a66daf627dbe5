//! An open pack: its index in memory, and a lock that keeps its segments on the disk.

use std::collections::BinaryHeap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use glam::DVec3;

use super::folder::{self, INDEX, Lock, READERS_LOCK};
use super::index::{Index, NamedRecord, Totals};
use super::nearby::CellRows;
use super::{
    AssetId, Bounds, CellId, CellInfo, CellPlace, ContentHash, DetailInfo, GridId, GroupId, GroupInfo,
    NestedPack, PackError, RootId, Settings, StandIn,
};

/// An `[[asset]]` entry or a spawnable prefab that a game may request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootInfo<'a> {
    /// Its id.
    pub id: AssetId,
    /// Its `id` key, or the prefab's name.
    pub name: &'a str,
    /// The group that holds it.
    pub group: GroupId,
}

/// A link from a group of an add-on to an `[[asset]]` entry or a model of its base pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import<'a> {
    /// The target's id.
    pub id: AssetId,
    /// The target's name.
    pub name: &'a str,
    /// The add-on's group.
    pub group: GroupId,
}

/// A cooked world. Opening one reads its index, and no actor or asset.
///
/// It stays as it was opened: a cook or a sync into the same folder leaves its segments alone.
/// The methods that take an id panic if it is not from this pack.
#[derive(Debug)]
pub struct Pack {
    pub(crate) folder: PathBuf,
    pub(crate) index: Index,
    rows: CellRows,
    /// Made when an actor is first located. It has no proxies.
    pub(super) cells_by_key: OnceLock<HashMap<u32, CellId>>,
    _shared: Option<Lock>,
}

impl Pack {
    /// Opens the pack in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, PackError> {
        let (folder, path) = (folder.as_ref(), folder.as_ref().join(INDEX));
        // Without the lock's file, or on a medium with no locks, nothing cooks into the folder.
        let shared =
            File::open(folder.join(READERS_LOCK)).ok().filter(|lock| lock.lock_shared().is_ok()).map(Lock);
        let file = File::open(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => PackError::NotAPack { path: folder.into() },
            _ => PackError::unreadable(&path)(cause),
        })?;
        let index = Index::read(file, &path)?;
        // Segments are opened later, when the host may have changed its working directory.
        let folder = std::path::absolute(folder).map_err(PackError::unreadable(folder))?;
        let rows = CellRows::new(index.cells.iter().map(|cell| (cell.place(), cell.bounds)), &index.settings);
        Ok(Self { folder, rows, index, cells_by_key: OnceLock::new(), _shared: shared })
    }

    /// Opens one of [`Settings::mounts`].
    pub fn open_nested(&self, nested: &NestedPack) -> Result<Self, PackError> {
        Self::open(self.folder.join("..").join(&nested.pack))
    }

    /// The world's grids, layers and components.
    pub fn settings(&self) -> &Settings {
        &self.index.settings
    }

    /// How many actors, triangles and assets it holds.
    pub fn totals(&self) -> Totals {
        self.index.totals
    }

    /// The box around every actor. It is empty if there are none.
    pub fn bounds(&self) -> Bounds {
        let has_actors = |place: CellPlace| Some(place.grid) != self.settings().nav_grid;
        self.index
            .cells
            .iter()
            .filter(|cell| cell.place().is_none_or(has_actors))
            .map(|cell| cell.bounds)
            .collect()
    }

    /// The segment files, in the order of their [`FileId`](cellstream_io::FileId)s, each with its size in bytes.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = (PathBuf, u64)> {
        self.index
            .segments
            .iter()
            .map(|segment| (self.folder.join(folder::segment_name(segment.hash)), segment.len))
    }

    /// Every cell. Those that are not spatial come first.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = CellId> + use<> {
        (0..self.index.cells.len() as u32).map(CellId)
    }

    /// A cell's place, layers and bounds.
    #[inline]
    pub fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.index.cells[cell.index()].info(&self.index.cell_layers)
    }

    pub(crate) fn for_each_near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
        mut visit: impl FnMut(CellId, &Bounds),
    ) {
        let with_bounds = |cell: CellId| visit(cell, &self.index.cells[cell.index()].bounds);
        self.rows.for_each_near((grid, self.settings()), centre, radius, with_bounds);
    }

    /// Each cell that has a proxy, with that proxy, in the order of the cells.
    pub fn stand_ins(&self) -> &[StandIn] {
        &self.index.stand_ins
    }

    /// The finer levels of its textures and meshes.
    pub fn details(&self) -> &[DetailInfo] {
        &self.index.details
    }

    /// Those of one texture or mesh, from level 1 on.
    pub fn levels(&self, asset: AssetId) -> &[DetailInfo] {
        &self.details()[super::levels_of(self.details(), asset)]
    }

    /// Every group, each after those that it needs.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = GroupId> + use<> {
        self.index.group_ids()
    }

    /// What a group needs, and where it is stored if it [is installed](Self::is_installed).
    #[inline]
    pub fn group(&self, group: GroupId) -> GroupInfo<'_> {
        self.index.group(group)
    }

    /// Whether a group is on the disk. If it is, so are all that it needs.
    #[inline]
    pub fn is_installed(&self, group: GroupId) -> bool {
        self.index.groups[group.index()].is_installed()
    }

    /// These groups and all that they need, in ascending order.
    pub fn closure(&self, groups: impl IntoIterator<Item = GroupId>) -> Vec<GroupId> {
        let (mut open, mut found) = (BinaryHeap::from_iter(groups), Vec::new());
        while let Some(group) = open.pop() {
            if found.last() != Some(&group) {
                found.push(group);
                open.extend(self.group(group).needs);
            }
        }
        found.reverse();
        found
    }

    /// The hash of a group's own bytes. A change to a group that it needs leaves this alone.
    pub fn group_hash(&self, group: GroupId) -> ContentHash {
        self.index.groups[group.index()].hash
    }

    /// Every root asset.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = RootId> + use<> {
        (0..self.index.roots.len() as u32).map(RootId)
    }

    /// A root's name and group.
    pub fn root(&self, root: RootId) -> RootInfo<'_> {
        let record = &self.index.roots[root.index()];
        RootInfo { id: record.id, name: self.name(record), group: record.group }
    }

    /// The root with this id, if there is one.
    pub fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.index.find_root(id)
    }

    /// The links from an add-on to its base pack, in the order of their groups. Other packs have none.
    pub fn imports(&self) -> impl ExactSizeIterator<Item = Import<'_>> {
        self.index.imports.iter().map(|it| Import { id: it.id, name: self.name(it), group: it.group })
    }

    /// The group of an `[[asset]]` entry, a model or a clip that an add-on may link to.
    pub fn find_export(&self, id: AssetId) -> Option<GroupId> {
        self.index.find_home(id).filter(|home| home.is_exported != 0).map(|home| home.group)
    }

    /// The group of an entry, a model, a clip or a collider, unless the cook left it out.
    pub fn find_home(&self, id: AssetId) -> Option<GroupId> {
        self.index.find_home(id).map(|home| home.group)
    }

    fn name(&self, record: &NamedRecord) -> &str {
        record.name.text(&self.index.names).expect("the index was validated")
    }
}
