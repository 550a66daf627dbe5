//! Encodes a plan and writes it, one job for each segment.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::{Contents, PackWriter, SegmentWriter};
use cellstream::pack::{AssetId, GroupId, Import, Kind, Object, PackError, RootInfo};

use super::objects::Content;
use super::{Plan, distinct, placed, segments};
use crate::progress::{Stage, Tracker};

/// The groups of one segment.
enum Run {
    Assets(Range<usize>),
    Cells(Range<usize>),
}

impl Plan<'_> {
    pub(crate) fn write(
        &self,
        folder: &Path,
        jobs: &Scheduler,
        progress: &Tracker<'_>,
    ) -> Result<(), PackError> {
        let asset_sizes = self.asset_groups().map(|group| {
            (self.members(group).map(|object| u64::from(object.id)).min().unwrap_or(0), self.weight(group))
        });
        let cell_sizes = (0..self.cell_count())
            .map(|cell| (AssetId::of(Kind::Cell, &self.cell_name(cell)).into(), self.cell_weight(cell)));
        let mut runs: Vec<_> = segments::cut(asset_sizes).into_iter().map(Run::Assets).collect();
        runs.extend(segments::cut(cell_sizes).into_iter().map(Run::Cells));

        let total = self
            .asset_groups()
            .map(|group| self.weight(group))
            .chain((0..self.cell_count()).map(|cell| self.cell_weight(cell)));
        progress.begin(Stage::Writing, total.sum());
        let writer = PackWriter::new(folder)?;
        let segments = jobs.map(&runs, |run| writer.write(self.encode(run, progress)?));
        writer.commit(&segments.into_iter().collect::<Result<Vec<_>, _>>()?, &self.contents())
    }

    fn encode(&self, run: &Run, progress: &Tracker<'_>) -> Result<SegmentWriter, PackError> {
        let mut segment = SegmentWriter::default();
        match run {
            Run::Assets(groups) => groups.clone().map(|group| GroupId(group as u32)).try_for_each(|group| {
                self.push_assets(group, &mut segment).map(|()| progress.advance(self.weight(group)))
            }),
            Run::Cells(cells) => cells.clone().try_for_each(|cell| {
                self.push_cell(cell, &mut segment).map(|()| progress.advance(self.cell_weight(cell)))
            }),
        }?;
        Ok(segment)
    }

    fn push_assets(&self, group: GroupId, segment: &mut SegmentWriter) -> Result<(), PackError> {
        let mut members = self.grouping.members.links(group.0).to_vec();
        // Each kind links only to those before it, but for entries, which have no events and go last.
        members.sort_unstable_by_key(|&member| {
            let object = self.objects.get(member);
            (object.kind == Kind::Entry, object.kind, &object.name)
        });
        let gather = |&member: &u32| {
            let object = self.objects.get(member);
            let bytes = match object.content {
                Content::Bytes(ref bytes) => Cow::Borrowed(&**bytes),
                Content::File { path, .. } => std::fs::read(path)
                    .map_err(|cause| PackError::Unreadable { path: path.into(), cause })?
                    .into(),
                Content::InBase => unreachable!("what is in the base is in no group"),
            };
            Ok((object, self.ids(self.objects.links.links(member)), bytes))
        };
        let gathered = members.iter().map(gather).collect::<Result<Vec<_>, _>>()?;
        let objects = Vec::from_iter(gathered.iter().map(|(object, links, bytes)| Object {
            id: object.id,
            kind: object.kind,
            name: &object.name,
            links,
            bytes,
        }));
        segment
            .push(&objects, &Vec::from_iter(self.grouping.needs.links(group.0).iter().copied().map(GroupId)))
    }

    pub(super) fn ids(&self, objects: &[u32]) -> Vec<AssetId> {
        objects.iter().map(|&object| self.objects.get(object).id).collect()
    }

    /// Each link to the base pack, once for every group that has it.
    fn imports(&self) -> Vec<Import<'_>> {
        let of_assets = self.asset_groups().map(|group| {
            let members = self.grouping.members.links(group.0).iter();
            (group, distinct(members.flat_map(|&member| self.objects.links.links(member)).copied()))
        });
        let of_cells =
            (0..self.cell_count()).map(|cell| (self.cell_info(cell).group, self.linked_by_cell(cell)));
        let imports = of_assets.chain(of_cells).flat_map(|(group, linked)| {
            let borrowed = linked.into_iter().map(|to| self.objects.get(to)).filter(|to| to.is_in_base());
            borrowed.map(move |to| Import { id: to.id, name: &to.name, group })
        });
        imports.collect()
    }

    fn contents(&self) -> Contents<'_> {
        let world = self.world;
        let root = |&root: &u32| {
            let object = self.objects.get(root);
            RootInfo { id: object.id, name: &object.name, group: self.grouping.home(root) }
        };
        let triangles = placed(world, self.cells).filter_map(|actor| {
            let copies = actor.instances.len().max(1) as u64;
            Some(world.models[actor.model?.index()].triangles.saturating_mul(copies))
        });
        Contents {
            cells: (0..self.cell_count()).map(|cell| self.cell_info(cell)).collect(),
            stand_ins: self.stand_ins().collect(),
            roots: self.requestable.iter().map(root).collect(),
            actors: self.cells.iter().map(|cell| cell.actors.len() as u64).sum(),
            triangles: triangles.fold(0, u64::saturating_add),
            imports: world.base.as_ref().map_or_else(Vec::new, |_| self.imports()),
            settings: &world.settings,
        }
    }
}
