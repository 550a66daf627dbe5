//! One version of an unpacked world, as streaming sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream::io::FileId;
use cellstream::jobs::{BackgroundJob, Priority, Scheduler};
use cellstream::pack::{
    ActorId, AssetId, Bounds, CellId, CellInfo, CellRows, ContentHash, DetailInfo, GridId, GroupId,
    GroupInfo, Import, NestedPack, Pack, PackError, RootId, RootInfo, Settings, StandIn,
};
use cellstream::{Cause, Counts, Provider, Supply};
use glam::DVec3;

use super::maker::{Group, Maker};
use super::spool::Spool;
use crate::planned::Planned;
use crate::{CellView, CookError, Diagnostics};

/// A world folder as it was at one moment, for [`WorldBuilder::build`](cellstream::WorldBuilder::build) or
/// [`World::reload`](cellstream::World::reload). It has the cells and groups that its pack would have.
///
/// Groups are made by background jobs of its cooker's scheduler.
#[derive(Debug)]
pub struct Unpacked {
    maker: Arc<Maker>,
    workers: Vec<BackgroundJob>,
    rows: CellRows,
    stand_ins: Vec<StandIn>,
    details: Vec<DetailInfo>,
    /// Sorted by id.
    roots: Vec<(AssetId, String, GroupId)>,
    warnings: Diagnostics,
}

impl Unpacked {
    pub(super) fn new(planned: Planned, earlier: Option<&Self>, jobs: &Scheduler) -> Result<Self, CookError> {
        let keys = jobs.map(&Vec::from_iter(planned.plan.groups()), |&group| planned.plan.key(group));
        let keys = match keys.into_iter().collect() {
            Ok(keys) => keys,
            Err(cause) => {
                planned.fail(cause)?;
                return Err(CookError::Authoring(planned.diagnostics));
            }
        };
        planned.close_cache();
        let Planned { plan, diagnostics: warnings, .. } = planned;
        let spool = match earlier {
            Some(earlier) => earlier.maker.spool.clone(),
            None => Spool::new()
                .map_err(|cause| PackError::Unwritable { path: std::env::temp_dir(), cause })?
                .into(),
        };

        let places = plan.cells().map(|cell| plan.cell(cell)).map(|cell| (cell.place, cell.bounds));
        let rows = CellRows::new(places, &plan.works.world().settings);
        let mut stand_ins = Vec::from_iter(plan.stand_ins());
        let mut roots = Vec::from_iter(plan.roots().map(|root| (root.id, root.name.to_owned(), root.group)));
        stand_ins.sort_unstable();
        roots.sort_unstable();
        let details = plan.details();
        let maker = Arc::new(Maker::new(plan, keys, spool, earlier.map_or(&[], |it| &it.maker.groups)));
        let worker = |maker: Arc<Maker>| {
            let job = jobs.background_job(move |_| maker.work());
            job.set_priority(Priority::Low);
            job
        };
        let workers =
            std::iter::repeat_n(&maker, jobs.background_workers().max(1)).cloned().map(worker).collect();
        Ok(Self { maker, workers, rows, stand_ins, details, roots, warnings })
    }

    /// What may be wrong with the world.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The actors of a cell, without making its group; `None` for a proxy.
    pub fn view(&self, cell: CellId) -> Option<CellView<'_>> {
        let works = &self.maker.plan.works;
        (cell.index() < works.cells.len()).then(|| works.view(cell.index()))
    }

    /// Opens one of [`Settings::mounts`]: a pack that lies beside the world's folder.
    pub fn open_nested(&self, nested: &NestedPack) -> Result<Pack, PackError> {
        Pack::open(self.maker.plan.works.world().folder.join("..").join(&nested.pack))
    }

    /// Whether playing it in place of `earlier` would change nothing.
    pub(super) fn is_like(&self, earlier: &Self) -> bool {
        let ([one, other], plan) = ([self, earlier].map(|it| &it.maker.groups), &self.maker.plan);
        let said = |it: &Self| Vec::from_iter(it.warnings.iter().map(|warning| warning.to_string()));
        one.iter().map(|it| it.deep_key).eq(other.iter().map(|it| it.deep_key))
            && !other.iter().any(Group::has_failed)
            && (self.settings(), self.counts(), &self.roots)
                == (earlier.settings(), earlier.counts(), &earlier.roots)
            && (self.stand_ins(), self.details()) == (earlier.stand_ins(), earlier.details())
            && plan.cells().all(|cell| self.cell(cell) == earlier.cell(cell))
            && plan.groups().all(|group| self.group(group).class == earlier.group(group).class)
            && said(self) == said(earlier)
    }

    /// The models, their companions and the assets.
    pub(super) fn named_files(&self) -> impl Iterator<Item = &Path> {
        let world = self.maker.plan.works.world();
        let models =
            world.files.iter().flat_map(|(file, content)| content.companions.iter().chain([&file.path]));
        models.chain(world.assets.iter().flat_map(|asset| asset.files())).map(PathBuf::as_path)
    }
}

#[deny(clippy::missing_trait_methods, reason = "a default would differ from the pack")]
impl Provider for Unpacked {
    fn settings(&self) -> &Settings {
        &self.maker.plan.works.world().settings
    }

    fn counts(&self) -> Counts {
        let plan = &self.maker.plan;
        Counts::default()
            .cells(plan.cells().len())
            .groups(plan.groups().len())
            .roots(self.roots.len())
            .assets(plan.asset_count())
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.maker.spool.path.clone()]
    }

    fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.maker.plan.cell(cell)
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        self.maker.plan.cells().take_while(|&cell| self.cell(cell).place.is_none()).collect()
    }

    fn for_each_near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
        visit: &mut dyn FnMut(CellId, &Bounds),
    ) {
        self.rows.for_each_near((grid, self.settings()), centre, radius, |cell| {
            visit(cell, &self.cell(cell).bounds);
        });
    }

    fn group(&self, group: GroupId) -> GroupInfo<'_> {
        let (class, group) = (self.maker.plan.class(group), &self.maker.groups[group.index()]);
        let (offset, len, blocks) =
            group.spooled.get().map_or((0, group.estimate, &[][..]), |it| (it.offset, it.len, &it.blocks));
        GroupInfo { needs: &group.needs, len, class, file: FileId(0), offset, blocks }
    }

    fn supply(&self, group: GroupId) -> Supply {
        match self.maker.groups[group.index()].outcome.get() {
            None => Supply::Pending,
            Some(Ok(())) => Supply::Ready,
            Some(Err(cause)) => Supply::Failed(cause.clone()),
        }
    }

    fn prepare(&self, group: GroupId) -> bool {
        let is_queued = self.maker.enqueue(group);
        self.workers.iter().for_each(BackgroundJob::release);
        is_queued
    }

    fn fingerprint(&self, group: GroupId) -> Option<ContentHash> {
        self.maker.groups[group.index()].key.first_chunk().copied().map(ContentHash::from)
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.roots.binary_search_by_key(&id, |root| root.0).ok().map(|at| RootId(at as u32))
    }

    fn root(&self, root: RootId) -> RootInfo<'_> {
        let (id, ref name, group) = self.roots[root.index()];
        RootInfo { id, name, group }
    }

    fn stand_ins(&self) -> &[StandIn] {
        &self.stand_ins
    }

    fn details(&self) -> &[DetailInfo] {
        &self.details
    }

    fn imports(&self) -> Vec<Import<'_>> {
        self.maker.plan.imports()
    }

    fn find_export(&self, id: AssetId) -> Option<GroupId> {
        self.maker.plan.find_export(id)
    }

    fn find_home(&self, id: AssetId) -> Option<GroupId> {
        self.maker.plan.find_home(id)
    }

    fn locate(&self, ids: &[ActorId]) -> Result<Vec<Option<CellId>>, Cause> {
        Ok(ids.iter().map(|&id| self.maker.plan.find_actor(id)).collect())
    }
}
