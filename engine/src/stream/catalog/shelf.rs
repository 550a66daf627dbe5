//! One pack in a world, with what it takes to turn its ids into the world's.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream_io::FileId;
use foldhash::HashSet;

use super::declarations::Renumbering;
use super::lists::Lists;
use super::{IdRuns, MountError};
use crate::pack::{
    AssetId, CellId, GridId, Group, GroupId, GroupInfo, Import, LayerId, Malformed, Scope, Settings, relink,
};
use crate::stream::{Provider, Supply};

/// What a job needs to make one of a pack's groups ready.
#[derive(Debug, Default)]
pub(in crate::stream) struct Linker {
    settings: Settings,
    pub scope: Scope,
    imports: HashSet<AssetId>,
}

impl Linker {
    /// Gives a decoded group the world's ids, and validates it.
    pub(in crate::stream) fn link(&self, group: &mut [u8]) -> Result<(), Malformed> {
        if self.scope != Scope::default() {
            relink(group, self.scope, |link| self.imports.contains(&link))?;
        }
        Group::open(group)?.validate(&self.settings)
    }
}

#[derive(Debug)]
pub(in crate::stream) struct Shelf {
    pub provider: Arc<dyn Provider>,
    pub linker: Arc<Linker>,
    pub paths: Vec<PathBuf>,
    /// Its runs of the world's ids.
    pub groups: Range<u32>,
    pub files: Range<u32>,
    pub roots: Range<u32>,
    /// The world's id for each of its grids.
    pub grids: Vec<GridId>,
    /// The groups of the base pack that it links into.
    pub(super) imported: Vec<GroupId>,
    /// These three are in the pack's own ids.
    pub placeless: Vec<CellId>,
    pub(super) coarser: Lists<CellId>,
    pub(super) finer: Lists<CellId>,
    /// `None` for the base pack, whose own lists are right as they are.
    renumbered: Option<Renumbered>,
}

#[derive(Debug)]
struct Renumbered {
    /// By group, with those of the base pack that it links into.
    needs: Lists<GroupId>,
    /// By cell.
    layers: Lists<LayerId>,
}

impl Shelf {
    pub(super) fn base(provider: Arc<dyn Provider>, runs: &mut IdRuns) -> Result<Self, MountError> {
        if let Some(import) = provider.imports().first() {
            return Err(missing(&*provider, import));
        }
        let grids = (0..provider.settings().grids.len() as u32).map(GridId).collect();
        Self::new(provider, Scope::default(), grids, runs)
    }

    pub(super) fn guest(
        provider: Arc<dyn Provider>,
        ids: Renumbering,
        base: &dyn Provider,
        runs: &mut IdRuns,
    ) -> Result<Self, MountError> {
        let scope = Scope::of_pack(&provider.settings().name);
        let shelf = Self::new(provider, scope, ids.grids, runs)?;
        let (provider, first) = (&*shelf.provider, shelf.groups.start);

        let resolve = |import: &Import<'_>| {
            let home =
                base.find_export(import.id).filter(|&home| !matches!(base.supply(home), Supply::Absent));
            Ok((import.group.0, home.ok_or_else(|| missing(provider, import))?))
        };
        let imported = provider.imports().iter().map(resolve).collect::<Result<Vec<_>, MountError>>()?;
        let own = (0..shelf.groups.len() as u32).flat_map(|group| {
            provider.group(GroupId(group)).needs.iter().map(move |need| (group, GroupId(first + need.0)))
        });
        let layers = (0..provider.counts().cells as u32).flat_map(|cell| {
            let ids = &ids.layers;
            provider.cell(CellId(cell)).layers.iter().map(move |layer| (cell, ids[layer.index()]))
        });
        let needs = own.chain(imported.iter().copied()).collect();
        let renumbered = Some(Renumbered { needs, layers: layers.collect() });
        Ok(Self { renumbered, imported: imported.into_iter().map(|(_, home)| home).collect(), ..shelf })
    }

    fn new(
        provider: Arc<dyn Provider>,
        scope: Scope,
        grids: Vec<GridId>,
        runs: &mut IdRuns,
    ) -> Result<Self, MountError> {
        let (counts, paths, stand_ins) = (provider.counts(), provider.files(), provider.stand_ins());
        let imports = provider.imports().iter().map(|import| import.id).collect();
        Ok(Self {
            linker: Arc::new(Linker { settings: provider.settings().clone(), scope, imports }),
            groups: runs.groups.take(counts.groups)?,
            files: runs.files.take(paths.len())?,
            roots: runs.keys.take(counts.roots)?,
            placeless: provider.placeless_cells(),
            coarser: stand_ins.iter().map(|pair| (pair.cell.0, pair.proxy)).collect(),
            finer: stand_ins.iter().map(|pair| (pair.proxy.0, pair.cell)).collect(),
            imported: Vec::new(),
            renumbered: None,
            paths,
            grids,
            provider,
        })
    }

    /// Whether `other` is the same pack. A pack's files are named for their content.
    pub(super) fn holds(&self, other: &dyn Provider) -> bool {
        let own = &*self.provider;
        own.counts() == other.counts() && own.settings() == other.settings() && self.paths == other.files()
    }

    pub(in crate::stream) fn files(&self) -> impl Iterator<Item = (FileId, &Path)> {
        self.files.clone().map(FileId).zip(self.paths.iter().map(PathBuf::as_path))
    }

    #[inline]
    pub(super) fn group(&self, group: GroupId) -> GroupInfo<'_> {
        let own = GroupId(group.0 - self.groups.start);
        let info = self.provider.group(own);
        let Some(Renumbered { needs, .. }) = &self.renumbered else { return info };
        GroupInfo { needs: needs.get(own.0), file: FileId(self.files.start + info.file.0), ..info }
    }

    pub(super) fn layers_of(&self, own: CellId) -> &[LayerId] {
        self.renumbered
            .as_ref()
            .map_or_else(|| self.provider.cell(own).layers, |lists| lists.layers.get(own.0))
    }
}

fn missing(provider: &dyn Provider, import: &Import<'_>) -> MountError {
    MountError::MissingAsset { pack: provider.settings().name.clone(), asset: import.name.into() }
}
