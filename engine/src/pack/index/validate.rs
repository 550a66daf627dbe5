//! What must hold of an index before anything is looked up in it.

use super::{GroupRecord, Index, MAX_BYTES};
use crate::pack::block::BLOCK;
use crate::pack::sections::{Malformed, Span, require};
use crate::pack::{CellPlace, GroupId, Settings};

impl Index {
    /// Takes time linear in the index: no two records may share a list.
    pub(in crate::pack) fn validate(&self) -> Result<(), Malformed> {
        validate_settings(&self.settings)?;
        let apart = Span::are_consecutive(self.groups.iter().map(|group| group.blocks))
            && Span::are_consecutive(self.groups.iter().map(|group| group.needs))
            && Span::are_consecutive(self.cells.iter().map(|cell| cell.layers))
            && Span::are_consecutive(self.roots.iter().map(|root| root.name));
        require(apart, "lists overlap")?;
        require(self.segments.iter().all(|segment| segment.len <= 2 * MAX_BYTES), "a segment is too long")?;
        require(self.groups.is_sorted_by_key(|group| group.segment), "groups are out of order")?;
        (0..).zip(&self.groups).try_for_each(|(id, group)| self.validate_group(GroupId(id), group))?;

        require(self.cells.is_sorted_by_key(|cell| cell.place()), "cells are out of order")?;
        for cell in &self.cells {
            let on_a_grid = |at: CellPlace| {
                at.grid.index() < self.settings.grids.len() && at.level <= CellPlace::MAX_LEVEL
            };
            require(cell.place().is_none_or(on_a_grid), "a cell is on no grid")?;
            require(cell.bounds.size().is_finite() && !cell.bounds.is_empty(), "a cell has no bounds")?;
            require(cell.group.index() < self.groups.len(), "a cell's group is missing")?;
            let layers = cell.layers.of(&self.cell_layers)?;
            require(
                layers.iter().all(|layer| layer.index() < self.settings.layers.len()),
                "an unknown layer",
            )?;
        }

        require(self.roots.is_sorted_by(|before, after| before.id < after.id), "roots are out of order")?;
        self.roots.iter().try_for_each(|root| {
            root.name.text(&self.root_names)?;
            require(root.group.index() < self.groups.len(), "a root's group is missing")
        })
    }

    fn validate_group(&self, id: GroupId, group: &GroupRecord) -> Result<(), Malformed> {
        require(group.needs.of(&self.needs)?.iter().all(|&need| need < id), "a group needs a later one")?;
        let (blocks, len) = (group.blocks.of(&self.blocks)?, group.len as usize);
        let sized = (1..=MAX_BYTES).contains(&group.len.into()) && blocks.len() == len.div_ceil(BLOCK);
        require(sized, "a group's blocks do not add up")?;
        let mut end = group.offset;
        for (block, start) in blocks.iter().zip((0..len).step_by(BLOCK)) {
            require(
                (1..=BLOCK.min(len - start)).contains(&(block.len as usize)),
                "a block has a wrong size",
            )?;
            end = end.saturating_add(block.len.into());
        }
        let segment = self.segments.get(group.segment as usize);
        require(segment.is_some_and(|segment| end <= segment.len), "a group lies outside its segment")
    }
}

fn validate_settings(settings: &Settings) -> Result<(), Malformed> {
    require((1..=Settings::MAX_GRIDS).contains(&settings.grids.len()), "too many grids, or none")?;
    for grid in &settings.grids {
        let lengths = [grid.cell_size, grid.loading_range, grid.unload_margin];
        let usable = grid.cell_size > 0.0 && lengths.iter().all(|length| (0.0..1e18).contains(length));
        require(usable, "a grid has an impossible length")?;
    }
    let rooted = settings.layers.iter().enumerate().all(|(at, layer)| layer.parent.is_none_or(|up| up < at));
    require(rooted, "a layer comes before its parent")
}
