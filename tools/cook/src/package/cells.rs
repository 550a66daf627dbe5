//! The group of each cell of actors: its actors, then the objects that are its alone.

use cellstream::pack::{Kind, Transform};
use glam::DVec3;

use super::actors::{encode, named_by};
use super::content::Content;
use super::groups::Member;
use super::{Plan, distinct};
use crate::build::name_of;
use crate::partition::Cell;
use crate::source::Actor;

/// About what an actor adds to its cell, in bytes, without its copies or its heights.
const ACTOR_WEIGHT: usize = 128;

impl Plan {
    pub(super) fn actors_in(&self, cell: usize) -> impl Iterator<Item = &Actor> {
        self.works.cells[cell].actors.iter().map(|actor| &self.works.world().actors[actor.index()])
    }

    pub(super) fn weight_of_actors(&self, cell: usize) -> u64 {
        let weight = |Actor { instances, terrain, .. }: &Actor| {
            let heights = terrain.as_ref().map_or(0, |tile| size_of_val(&tile.samples[..]));
            (ACTOR_WEIGHT + instances.len() * size_of::<Transform>() + heights) as u64
        };
        self.actors_in(cell).map(weight).sum()
    }

    /// The objects that a cell's actors link to.
    pub(super) fn named_in(&self, cell: usize) -> Vec<u32> {
        distinct(self.actors_in(cell).flat_map(|actor| named_by(actor, self.works.world(), &self.objects)))
    }

    pub(super) fn members_of_cell(&self, index: usize) -> Vec<Member<'_>> {
        let (world, cell) = (self.works.world(), &self.works.cells[index]);
        let bytes = encode(self.actors_in(index), &world.actors, self.origin(cell), world, &self.objects);
        let (name, links) = (name_of(cell, &world.settings), distinct(self.ids(&self.named_in(index))));
        let tiles = self.actors_in(index).filter_map(|actor| {
            let heights = Content::Bytes(actor.terrain.as_ref()?.heightfield().encode());
            Some(Member::of_cell(Kind::Heightfield, actor.id.clone(), Vec::new(), heights))
        });
        let attached = self.works.attachments(index).map(|(builder, task)| {
            Member::of_cell(Kind::File, format!("{name}#{builder}"), Vec::new(), Content::Built(task))
        });
        let own = Member::of_cell(Kind::Cell, name.clone(), links, Content::Bytes(bytes));
        let showings = self.showings(index, self.origin(cell));
        let showings = (!showings.is_empty()).then(|| {
            let bytes = Content::Bytes(bytemuck::pod_collect_to_vec(&showings));
            Member::of_cell(Kind::Showings, format!("{name}#showings"), Vec::new(), bytes)
        });
        [own].into_iter().chain(tiles).chain(attached).chain(showings).collect()
    }

    /// A point near the cell's actors that a small edit leaves where it is.
    fn origin(&self, cell: &Cell) -> DVec3 {
        let settings = &self.works.world().settings;
        let side = cell.place.map_or(settings.grids[0].cell_size, |place| place.side(settings));
        let rounded = (cell.bounds.centre() / side).round() * side;
        cell.place.map_or(rounded, |place| place.centre(settings).with_y(rounded.y))
    }
}
