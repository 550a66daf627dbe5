//! The group of each cell: its actors, then the objects that are its alone.

use cellstream::pack::write::SegmentWriter;
use cellstream::pack::{AssetId, CellId, CellInfo, GroupId, Kind, Object, PackError, StandIn, Transform};
use glam::DVec3;

use super::actors::{encode, named_by};
use super::{Plan, distinct};
use crate::build::{Attachment, Generated, ProxyCell, Stored};
use crate::partition::Cell;
use crate::source::{Actor, ActorIndex};

/// About what an actor adds to its cell, in bytes, without its copies or its heights.
const ACTOR_WEIGHT: usize = 128;

impl<'a> Plan<'a> {
    /// Proxies are numbered on from the cells of actors.
    pub(super) fn cell_count(&self) -> usize {
        self.cells.len() + self.built.proxies.len()
    }

    fn proxy(&self, index: usize) -> Option<&'a ProxyCell> {
        self.built.proxies.get(index.checked_sub(self.cells.len())?)
    }

    fn attachments(&self, index: usize) -> impl Iterator<Item = &'a Attachment> {
        let all = &self.built.attachments;
        all[all.partition_point(|it| it.cell < index)..].iter().take_while(move |it| it.cell == index)
    }

    pub(super) fn stand_ins(&self) -> impl Iterator<Item = StandIn> {
        let proxies = (self.cells.len() as u32..).map(CellId).zip(&self.built.proxies);
        proxies.flat_map(|(proxy, built)| built.stands_for.iter().map(move |&cell| StandIn { cell, proxy }))
    }

    /// About the size of a cell's group, in bytes.
    pub(super) fn cell_weight(&self, index: usize) -> u64 {
        if let Some(proxy) = self.proxy(index) {
            return proxy.group.len;
        }
        let weight = |actor: &ActorIndex| {
            let Actor { instances, terrain, .. } = &self.world.actors[actor.index()];
            let heights = terrain.as_ref().map_or(0, |tile| size_of_val(&tile.samples[..]));
            (ACTOR_WEIGHT + instances.len() * size_of::<Transform>() + heights) as u64
        };
        self.cells[index]
            .actors
            .iter()
            .map(weight)
            .chain(self.attachments(index).map(|it| it.bytes.len))
            .sum()
    }

    /// The objects outside a cell's group that it links to.
    pub(super) fn linked_by_cell(&self, index: usize) -> Vec<u32> {
        if let Some(proxy) = self.proxy(index) {
            return proxy.shared.iter().map(|&id| self.objects.linked(id)).collect();
        }
        let actors = self.cells[index].actors.iter().map(|actor| &self.world.actors[actor.index()]);
        distinct(actors.flat_map(|actor| named_by(actor, &self.objects)))
    }

    /// The groups of those of `roots` that are in this pack.
    fn homes(&self, roots: &[u32]) -> Vec<GroupId> {
        let own = roots.iter().filter(|&&root| !self.objects.get(root).is_in_base());
        distinct(own.map(|&root| self.grouping.home(root)))
    }

    fn read(&self, stored: Stored) -> Result<Vec<u8>, PackError> {
        self.built
            .store
            .read(stored)
            .map_err(|cause| PackError::Unreadable { path: std::env::temp_dir(), cause })
    }

    fn push_proxy(
        &self,
        index: usize,
        proxy: &ProxyCell,
        segment: &mut SegmentWriter,
    ) -> Result<(), PackError> {
        let generated = Generated::read_all(&self.read(proxy.group)?);
        let objects =
            Vec::from_iter(generated.iter().map(|&Generated { kind, ref name, ref links, ref bytes }| {
                Object { id: AssetId::of(kind, name), kind, name, links, bytes }
            }));
        segment.push(&objects, &self.homes(&self.linked_by_cell(index)))
    }

    pub(super) fn push_cell(&self, index: usize, segment: &mut SegmentWriter) -> Result<(), PackError> {
        if let Some(proxy) = self.proxy(index) {
            return self.push_proxy(index, proxy, segment);
        }
        let (cell, name) = (&self.cells[index], &self.cell_name(index));
        let actors = || cell.actors.iter().map(|actor| &self.world.actors[actor.index()]);
        let bytes =
            &encode(actors(), &self.world.actors, self.origin(cell), &self.world.settings, &self.objects);

        let named = self.linked_by_cell(index);
        let (links, needs) = (&distinct(self.ids(&named)), self.homes(&named));
        let object =
            |kind, name, links, bytes| Object { id: AssetId::of(kind, name), kind, name, links, bytes };
        let tile = |actor: &'a Actor| Some((&actor.id, actor.terrain.as_ref()?.heightfield().encode()));
        let tiles: Vec<_> = actors().filter_map(tile).collect();
        let attached = self.attachments(index).map(|it| Ok((&it.name, self.read(it.bytes)?)));
        let attached = attached.collect::<Result<Vec<_>, PackError>>()?;
        let mut objects = vec![object(Kind::Cell, name, links, bytes)];
        objects.extend(tiles.iter().map(|(name, bytes)| object(Kind::Heightfield, name, &[], bytes)));
        objects.extend(attached.iter().map(|(name, bytes)| object(Kind::File, name, &[], bytes)));
        segment.push(&objects, &needs)
    }

    /// A point near the cell's actors that a small edit leaves where it is.
    fn origin(&self, cell: &Cell) -> DVec3 {
        let settings = &self.world.settings;
        let side = cell.place.map_or(settings.grids[0].cell_size, |place| place.side(settings));
        let rounded = (cell.bounds.centre() / side).round() * side;
        cell.place.map_or(rounded, |place| place.centre(settings).with_y(rounded.y))
    }

    pub(super) fn cell_info(&self, index: usize) -> CellInfo<'_> {
        let Cell { place, ref layers, client_only, bounds, .. } =
            *self.proxy(index).map_or_else(|| &self.cells[index], |proxy| &proxy.cell);
        CellInfo {
            place,
            layers,
            bounds,
            client_only,
            group: GroupId((self.asset_groups().len() + index) as u32),
        }
    }

    pub(super) fn cell_name(&self, index: usize) -> String {
        let of_actors = || self.cell_info(index).name(&self.world.settings).to_string();
        self.proxy(index).map_or_else(of_actors, |proxy| proxy.name.clone())
    }
}
