//! Encodes a plan and writes it, one job for each segment.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::{ActorDescription, Contents, PackWriter, SegmentWriter, encode_cell};
use cellstream::pack::{ActorId, AssetId, CellInfo, GroupId, Kind, Object, PackError, RootInfo};
use glam::DVec3;

use super::objects::Content;
use super::{Plan, named_by, segments};
use crate::partition::Cell;
use crate::progress::{Stage, Tracker};
use crate::source::{Actor, AssetIndex};

/// About what an actor adds to its cell, in bytes.
const ACTOR_WEIGHT: u64 = 128;

/// The groups of one segment.
enum Run {
    Assets(Range<usize>),
    Cells(Range<usize>),
}

impl<'a> Plan<'a> {
    pub(crate) fn write(
        &self,
        folder: &Path,
        jobs: &Scheduler,
        progress: &Tracker<'_>,
    ) -> Result<(), PackError> {
        let asset_sizes = self.asset_groups().map(|group| {
            (self.members(group).map(|object| u64::from(object.id)).min().unwrap_or(0), self.weight(group))
        });
        let cell_sizes = (0..self.cells.len()).map(|cell| {
            (AssetId::of(Kind::Cell, &self.cell_name(cell)).into(), cell_weight(&self.cells[cell]))
        });
        let mut runs: Vec<_> = segments::cut(asset_sizes).into_iter().map(Run::Assets).collect();
        runs.extend(segments::cut(cell_sizes).into_iter().map(Run::Cells));

        let total =
            self.asset_groups().map(|group| self.weight(group)).chain(self.cells.iter().map(cell_weight));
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
                self.push_cell(cell, &mut segment).map(|()| progress.advance(cell_weight(&self.cells[cell])))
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

    fn push_cell(&self, index: usize, segment: &mut SegmentWriter) -> Result<(), PackError> {
        let (cell, name) = (&self.cells[index], &self.cell_name(index));
        let actors = || cell.actors.iter().map(|actor| &self.world.actors[actor.index()]);
        let descriptions: Vec<_> = actors().map(|actor| self.describe(actor)).collect();
        let bytes = &encode_cell(&self.world.settings, self.origin(cell), &descriptions);

        let named = distinct(actors().flat_map(|actor| named_by(actor, &self.objects)));
        let (links, needs) =
            (&distinct(self.ids(&named)), distinct(named.iter().map(|&root| self.grouping.home(root))));
        let object =
            |kind, name, links, bytes| Object { id: AssetId::of(kind, name), kind, name, links, bytes };
        let tile = |actor: &'a Actor| Some((&actor.id, actor.terrain.as_ref()?.heightfield().encode()));
        let tiles: Vec<_> = actors().filter_map(tile).collect();
        let mut objects = vec![object(Kind::Cell, name, links, bytes)];
        objects.extend(tiles.iter().map(|(name, bytes)| object(Kind::Heightfield, name, &[], bytes)));
        segment.push(&objects, &needs)
    }

    fn describe<'b>(&self, actor: &'b Actor) -> ActorDescription<'b> {
        ActorDescription {
            name: &actor.id,
            transform: actor.transform,
            model: actor.model.map(|model| self.objects.get(self.objects.model(model)).id),
            instances: &actor.instances,
            assets: actor
                .assets
                .iter()
                .map(|&asset| self.objects.get(self.objects.entry(asset)).id)
                .chain(actor.terrain.as_ref().map(|_| AssetId::of(Kind::Heightfield, &actor.id)))
                .collect(),
            references: actor
                .references
                .iter()
                .map(|to| ActorId::named(&self.world.actors[to.index()].id))
                .collect(),
            soft_references: actor.soft_references.iter().map(|to| ActorId::named(to)).collect(),
            tags: &actor.tags,
            components: actor.components.iter().map(|(id, values)| (*id, &values[..])).collect(),
        }
    }

    /// A point near the cell's actors that a small edit leaves where it is.
    fn origin(&self, cell: &Cell) -> DVec3 {
        let settings = &self.world.settings;
        let side = cell.place.map_or(settings.grids[0].cell_size, |place| place.side(settings));
        let rounded = (cell.bounds.centre() / side).round() * side;
        cell.place.map_or(rounded, |place| place.centre(settings).with_y(rounded.y))
    }

    fn ids(&self, objects: &[u32]) -> Vec<AssetId> {
        objects.iter().map(|&object| self.objects.get(object).id).collect()
    }

    fn cell_info(&self, index: usize) -> CellInfo<'_> {
        let Cell { place, ref layers, client_only, bounds, .. } = self.cells[index];
        CellInfo {
            place,
            layers,
            bounds,
            client_only,
            group: GroupId((self.asset_groups().len() + index) as u32),
        }
    }

    fn cell_name(&self, index: usize) -> String {
        self.cell_info(index).name(&self.world.settings).to_string()
    }

    fn contents(&self) -> Contents<'_> {
        let world = self.world;
        let root = |&asset: &AssetIndex| {
            let name = &world.assets[asset.index()].id;
            RootInfo { id: AssetId::named(name), name, group: self.grouping.home(self.objects.entry(asset)) }
        };
        let triangles = world.actors.iter().filter_map(|actor| {
            let copies = actor.instances.len().max(1) as u64;
            Some(world.models[actor.model?.index()].triangles.saturating_mul(copies))
        });
        Contents {
            cells: (0..self.cells.len()).map(|cell| self.cell_info(cell)).collect(),
            roots: self.requestable.iter().map(root).collect(),
            actors: world.actors.len() as u64,
            triangles: triangles.fold(0, u64::saturating_add),
            ..Contents::empty(&world.settings)
        }
    }
}

fn cell_weight(cell: &Cell) -> u64 {
    cell.actors.len() as u64 * ACTOR_WEIGHT
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
