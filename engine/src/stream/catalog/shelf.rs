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
    AssetId, CellId, ClassId, DetailInfo, GridId, Group, GroupId, GroupInfo, Import, Kind, LayerId,
    Malformed, Scope, Settings, relink,
};
use crate::stream::{Provider, Supply};

/// What a job needs to make one of a pack's groups ready.
#[derive(Debug, Default)]
pub(in crate::stream) struct Linker {
    pub settings: Arc<Settings>,
    pub scope: Scope,
    imports: HashSet<AssetId>,
}

impl Linker {
    /// Validates a decoded group, and gives it the world's ids.
    pub(in crate::stream) fn link(&self, group: &mut [u8]) -> Result<(), Malformed> {
        Group::open(group)?.validate(&self.settings)?;
        if self.scope != Scope::default() {
            relink(group, &self.settings, self.scope, |link| self.imports.contains(&link))?;
        }
        Ok(())
    }

    /// What [`Self::link`] makes of one link.
    pub(in crate::stream) fn id_of(&self, link: AssetId) -> AssetId {
        if self.imports.contains(&link) { link } else { self.scope.apply(link) }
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
    /// Those of its roots, and then of its levels of detail.
    pub roots: Range<u32>,
    /// The world's id for each of its grids.
    pub grids: Vec<GridId>,
    /// The groups of the base pack that it links into.
    pub(super) imported: Vec<GroupId>,
    /// These three are in the pack's own ids.
    pub placeless: Vec<CellId>,
    pub(super) coarser: Lists<CellId>,
    pub(super) finer: Lists<CellId>,
    /// The classes that this world leaves out of it.
    without: Vec<ClassId>,
    /// Some class is left out of it or of its base pack, so a link may lead nowhere.
    pub is_partial: bool,
    /// By group: those of the base pack that it links into too, and none that is left out. `None` if the pack's
    /// own lists are right as they are.
    needs: Option<Lists<GroupId>>,
    /// By cell. `None` for the base pack.
    layers: Option<Lists<LayerId>>,
}

impl Shelf {
    pub(super) fn base(
        provider: Arc<dyn Provider>,
        without: &[String],
        runs: &mut IdRuns,
    ) -> Result<Self, MountError> {
        if let Some(import) = provider.imports().first() {
            return Err(missing(&*provider, import));
        }
        let grids = (0..provider.settings().grids.len() as u32).map(GridId).collect();
        let shelf = Self::new(provider, Scope::default(), (grids, without), runs)?;
        Ok(Self { needs: (!shelf.without.is_empty()).then(|| shelf.own_needs().collect()), ..shelf })
    }

    pub(super) fn guest(
        provider: Arc<dyn Provider>,
        ids: Renumbering,
        base: &Self,
        without: &[String],
        runs: &mut IdRuns,
    ) -> Result<Self, MountError> {
        let scope = Scope::of_pack(&provider.settings().name);
        let shelf = Self::new(provider, scope, (ids.grids, without), runs)?;
        let (provider, mut imported) = (&*shelf.provider, Vec::new());
        for import in &provider.imports() {
            let is_left_out = |&(kind, class): &(Kind, ClassId)| {
                import.id == AssetId::of(kind, import.name)
                    && base.provider.settings().left_out.contains(&class)
            };
            match base.provider.find_export(import.id) {
                Some(home) if base.leaves_out(home) => {}
                Some(home) if !matches!(base.provider.supply(home), Supply::Absent) => {
                    imported.push((import.group.0, home));
                }
                None if [(Kind::Model, ClassId::RENDER), (Kind::Clip, ClassId::ANIMATION)]
                    .iter()
                    .any(is_left_out) => {}
                _ => return Err(missing(provider, import)),
            }
        }
        let layers = (0..provider.counts().cells as u32).flat_map(|cell| {
            let ids = &ids.layers;
            provider.cell(CellId(cell)).layers.iter().map(move |layer| (cell, ids[layer.index()]))
        });
        Ok(Self {
            needs: Some(shelf.own_needs().chain(imported.iter().copied()).collect()),
            layers: Some(layers.collect()),
            imported: imported.into_iter().map(|(_, home)| home).collect(),
            is_partial: shelf.is_partial || base.is_partial,
            ..shelf
        })
    }

    fn new(
        provider: Arc<dyn Provider>,
        scope: Scope,
        (grids, without): (Vec<GridId>, &[String]),
        runs: &mut IdRuns,
    ) -> Result<Self, MountError> {
        let (counts, paths, stand_ins) = (provider.counts(), provider.files(), provider.stand_ins());
        let (settings, imports) =
            (provider.settings(), provider.imports().iter().map(|import| import.id).collect());
        let without = Vec::from_iter(without.iter().filter_map(|name| settings.find_class(name)));
        Ok(Self {
            linker: Arc::new(Linker { settings: Arc::new(settings.clone()), scope, imports }),
            groups: runs.groups.take(counts.groups)?,
            files: runs.files.take(paths.len())?,
            roots: runs.keys.take(counts.roots + provider.details().len())?,
            placeless: provider.placeless_cells(),
            coarser: stand_ins.iter().map(|pair| (pair.cell.0, pair.proxy)).collect(),
            finer: stand_ins.iter().map(|pair| (pair.proxy.0, pair.cell)).collect(),
            imported: Vec::new(),
            is_partial: !(without.is_empty() && settings.left_out.is_empty()),
            needs: None,
            layers: None,
            without,
            paths,
            grids,
            provider,
        })
    }

    /// Each of its own groups, with the world's id for each that it needs and that is not left out.
    fn own_needs(&self) -> impl Iterator<Item = (u32, GroupId)> {
        (0..self.groups.len() as u32).flat_map(move |group| {
            let kept =
                self.provider.group(GroupId(group)).needs.iter().filter(|&&need| !self.leaves_out(need));
            kept.map(move |need| (group, GroupId(self.groups.start + need.0)))
        })
    }

    /// Takes and gives the world's ids.
    pub(super) fn find_home(&self, id: AssetId) -> Option<GroupId> {
        let own =
            self.provider.find_home(self.linker.scope.apply(id)).filter(|&own| !self.leaves_out(own))?;
        Some(GroupId(self.groups.start + own.0))
    }

    fn leaves_out(&self, own: GroupId) -> bool {
        !self.without.is_empty() && self.without.contains(&self.provider.group(own).class)
    }

    /// Whether it has the class `render`, without which it has no detail and no proxies.
    pub(in crate::stream) fn draws(&self) -> bool {
        !self.lacks(ClassId::RENDER)
    }

    pub(super) fn lacks(&self, class: ClassId) -> bool {
        self.is_partial && self.without.iter().chain(&self.linker.settings.left_out).any(|&it| it == class)
    }

    pub(super) fn details(&self) -> &[DetailInfo] {
        if self.draws() { self.provider.details() } else { &[] }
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
        let Some(needs) = &self.needs else { return info };
        GroupInfo { needs: needs.get(own.0), file: FileId(self.files.start + info.file.0), ..info }
    }

    pub(in crate::stream) fn layers_of(&self, own: CellId) -> &[LayerId] {
        self.layers.as_ref().map_or_else(|| self.provider.cell(own).layers, |lists| lists.get(own.0))
    }
}

fn missing(provider: &dyn Provider, import: &Import<'_>) -> MountError {
    MountError::MissingAsset { pack: provider.settings().name.clone(), asset: import.name.into() }
}
