//! Writes a plan, one job for each segment. A segment that the pack has already is not made again.

use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::{PackWriter, SegmentWriter, WrittenSegment};
use cellstream::pack::{AssetId, ContentHash, GroupId, Kind};

use super::groups::Role;
use super::{Plan, segments};
use crate::BuildError;
use crate::build::{BuildCount, name_of};
use crate::progress::{Stage, Tracker};
use crate::store::{Inputs, Key};

impl Plan {
    /// Its tasks must have been run, since their sizes decide where segments end.
    pub(crate) fn write(
        &self,
        folder: &Path,
        jobs: &Scheduler,
        progress: &Tracker<'_>,
    ) -> Result<BuildCount, BuildError> {
        let groups = Vec::from_iter(self.groups().filter(|&group| self.is_cooked(group)));
        let (others, pages) = groups.split_at(groups.partition_point(|&it| it < self.first_page_group()));
        let (assets, cells) = others.split_at(others.partition_point(|&it| it < self.first_cell_group()));
        let (assets, levels) =
            assets.split_at(assets.partition_point(|it| it.index() < self.asset_groups().len()));
        let mut runs = Vec::new();
        for groups in [assets, levels, cells, pages] {
            let sizes = jobs.map(groups, |&group| (self.lot(group), self.weight(group)));
            let weigh =
                |run: std::ops::Range<usize>| (&groups[run.clone()], sizes[run].iter().map(|it| it.1).sum());
            runs.extend(segments::cut(sizes.iter().copied()).into_iter().map(weigh));
        }
        progress.begin(Stage::Writing, runs.iter().map(|&(_, weight)| weight).sum());

        let (store, writer) = (&self.works.world().store, PackWriter::new(folder)?);
        let segments = jobs.map(&runs, |&(groups, weight)| {
            let key = store.has_cache().then(|| self.key_of_segment(groups, jobs)).transpose()?;
            let found = key.and_then(|key| self.find_segment(&key, groups, folder));
            let was_there = found.is_some();
            let segment = match found {
                Some(segment) => segment,
                None => {
                    let mut segment = SegmentWriter::default();
                    groups.iter().try_for_each(|&group| self.push(group, &mut segment))?;
                    let segment = writer.write(segment)?;
                    key.inspect(|key| store.note(key, &segment.receipt()));
                    segment
                }
            };
            progress.advance(weight);
            Ok((segment, was_there))
        });
        let (segments, were_there): (Vec<_>, Vec<_>) =
            segments.into_iter().collect::<Result<_, BuildError>>()?;
        writer.commit(&segments, &self.contents())?;
        Ok(BuildCount::of("segments", were_there.into_iter()))
    }

    /// A number that looks random, and that a group keeps through edits.
    fn lot(&self, group: GroupId) -> u64 {
        let of_name = |name: &str| AssetId::of(Kind::Cell, name).into();
        match self.role(group) {
            Role::Assets => self.objects_in(group).map(|object| object.id.into()).min().unwrap_or(0),
            Role::Level(level) => of_name(&self.member_of_level(level).name),
            Role::Cell(cell) => of_name(&name_of(&self.works.cells[cell], &self.works.world().settings)),
            Role::Proxy(proxy) => of_name(&self.works.proxies[proxy].name),
            Role::Page(page) => of_name(&self.table.name(page)),
        }
    }

    fn key_of_segment(&self, groups: &[GroupId], jobs: &Scheduler) -> Result<Key, BuildError> {
        let keys = jobs.map(groups, |&group| self.key(group)).into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(Inputs::of("segment", 2).list(&keys).key())
    }

    /// The segment of `groups`, if an earlier cook has left it in `folder` and it is undamaged.
    fn find_segment(&self, key: &Key, groups: &[GroupId], folder: &Path) -> Option<WrittenSegment> {
        let store = &self.works.world().store;
        let segment =
            WrittenSegment::from_receipt(&store.get(key)?, groups.iter().map(|&group| self.needs(group)))?;
        let found = store.files.digest(&folder.join(segment.file_name())).ok()?;
        (ContentHash::from(*found.hash.first_chunk()?) == segment.hash()).then_some(segment)
    }
}
