//! What must hold of an index before anything is looked up in it.

use foldhash::HashMap;

use super::{GroupRecord, Index, MAX_BYTES, NamedRecord};
use crate::pack::block::BLOCK;
use crate::pack::sections::{Malformed, Span, require};
use crate::pack::{CellId, CellPlace, GridId, GroupId, InstallSet, Settings, StandIn};

impl Index {
    /// Takes time linear in the index: no two records may share a list.
    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        validate_settings(&self.settings)?;
        let apart = Span::are_consecutive(self.groups.iter().map(|group| group.blocks))
            && Span::are_consecutive(self.groups.iter().map(|group| group.needs))
            && Span::are_consecutive(self.cells.iter().map(|cell| cell.layers))
            && Span::are_consecutive(self.named().map(|record| record.name));
        require(apart, "lists overlap")?;
        require(self.classes.len() == self.groups.len(), "a group has no class")?;
        require(self.segments.iter().all(|segment| segment.len <= 2 * MAX_BYTES), "a segment is too long")?;
        (0..).zip(&self.groups).try_for_each(|(id, group)| self.validate_group(GroupId(id), group))?;

        require(self.cells.is_sorted_by_key(|cell| cell.place()), "cells are out of order")?;
        for cell in &self.cells {
            let on_a_grid = |at: CellPlace| {
                let grid = self.settings.grids.get(at.grid.index());
                grid.is_some_and(|grid| grid.is_3d || at.y == 0) && at.level <= CellPlace::MAX_LEVEL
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
        require(self.imports.is_sorted_by_key(|import| import.group), "imports are out of order")?;
        require(self.homes.is_sorted_by_key(|home| home.id), "assets are out of order")?;
        self.named().try_for_each(|record| record.name.text(&self.names).map(drop))?;
        let mut homes = self.named().map(|it| it.group).chain(self.homes.iter().map(|it| it.group));
        require(homes.all(|group| group.index() < self.groups.len()), "an asset's group is missing")?;
        require(
            self.pages.is_sorted_by(|before, after| before.start < after.start),
            "pages are out of order",
        )?;
        require(
            self.pages.iter().all(|page| page.group.index() < self.groups.len()),
            "a page's group is missing",
        )?;
        // Pages that shared a group could make a search take quadratic time.
        require(self.pages.is_sorted_by(|before, after| before.group < after.group), "pages overlap")?;
        self.validate_details()?;
        self.validate_stand_ins()
    }

    fn validate_details(&self) -> Result<(), Malformed> {
        require(self.details.is_sorted_by_key(|level| level.asset), "levels of detail are out of order")?;
        let mut chains = self.details.chunk_by(|one, other| one.asset == other.asset);
        require(
            chains.all(|levels| levels.len() <= u8::MAX.into()),
            "an asset has too many levels of detail",
        )?;
        require(
            self.details.iter().all(|level| level.group.index() < self.groups.len()),
            "a level's group is missing",
        )
    }

    fn named(&self) -> impl Iterator<Item = &NamedRecord> {
        self.roots.iter().chain(&self.imports)
    }

    /// The rules of [`StandIn`], which streaming relies on to end and to show each place once.
    fn validate_stand_ins(&self) -> Result<(), Malformed> {
        require(self.stand_ins.is_sorted_by(|before, after| before < after), "proxies are out of order")?;
        let placed = |cell: CellId| {
            let info = self.cells.get(cell.index())?.info(&self.cell_layers);
            let grid = info.place?.grid;
            Some((grid, self.settings.grids[grid.index()].is_proxy(), info.layers))
        };
        // By proxy: whether what it stands for are proxies.
        let mut merges = HashMap::default();
        let mut last = None;
        for &StandIn { cell, proxy } in &self.stand_ins {
            let (Some((grid, is_proxy, layers)), Some((above, true, same))) = (placed(cell), placed(proxy))
            else {
                return Err(Malformed("a proxy is not on a proxy layer"));
            };
            let has_another = last.replace(cell) == Some(cell);
            let others_are_proxies = merges.insert(proxy, is_proxy);
            let nests = match is_proxy {
                true => grid < above && !has_another && others_are_proxies != Some(false),
                false => others_are_proxies.is_none(),
            };
            require(nests && layers == same, "proxies do not nest")?;
        }
        Ok(())
    }

    fn validate_group(&self, id: GroupId, group: &GroupRecord) -> Result<(), Malformed> {
        let needs = group.needs.of(&self.needs)?;
        require(needs.iter().all(|&need| need < id), "a group needs a later one")?;
        let is_no_less_there = |need: &GroupId| {
            let need = &self.groups[need.index()];
            need.is_installed() >= group.is_installed() && need.is_cooked() >= group.is_cooked()
        };
        require(needs.iter().all(is_no_less_there), "a group needs one that is absent")?;
        let (blocks, len) = (group.blocks.of(&self.blocks)?, group.len as usize);
        let sized = len as u64 <= MAX_BYTES && blocks.len() == len.div_ceil(BLOCK);
        require(sized, "a group's blocks do not add up")?;
        let mut end = group.offset;
        for (block, start) in blocks.iter().zip((0..len).step_by(BLOCK)) {
            require(
                (1..=BLOCK.min(len - start)).contains(&(block.len as usize)),
                "a block has a wrong size",
            )?;
            end = end.saturating_add(block.len.into());
        }
        if !group.is_installed() {
            return require(group.offset == 0, "an absent group has a place");
        }
        require(group.is_cooked(), "a group is empty")?;
        let segment = self.segments.get(group.segment as usize);
        require(segment.is_some_and(|segment| end <= segment.len), "a group lies outside its segment")
    }
}

pub(crate) fn validate_settings(settings: &Settings) -> Result<(), Malformed> {
    require((1..=Settings::MAX_GRIDS).contains(&settings.grids.len()), "too many grids, or none")?;
    for grid in &settings.grids {
        let lengths = [grid.cell_size, grid.loading_range, grid.unload_margin];
        let usable = grid.cell_size > 0.0 && lengths.iter().all(|length| (0.0..1e18).contains(length));
        require(usable && grid.origin.is_finite(), "a grid has an impossible length")?;
    }
    if let Some(fault) = settings.presets.iter().find_map(|preset| preset.coverage.fault()) {
        return Err(Malformed(fault));
    }
    let mut named = settings.sets.iter().flat_map(|set| set.layers.iter().flatten());
    require(named.all(|layer| layer.index() < settings.layers.len()), "a set has an unknown layer")?;
    let is_small = |set: &InstallSet| set.regions.len() <= InstallSet::MAX_REGIONS;
    require(settings.sets.iter().all(is_small), "a set has too many regions")?;
    let mut fields = settings.components.iter().flat_map(|component| &component.fields);
    require(fields.all(|field| field.default.fits(field)), "a field's default does not suit its type")?;
    let is_in_order = settings.renames.is_sorted_by(|before, after| before.from < after.from);
    require(is_in_order, "the old ids of actors are out of order")?;
    require(settings.base_actors.is_sorted(), "the actors of a base are out of order")?;
    require(settings.nav.iter().all(|nav| nav.check().is_ok()), "a navigation setting is out of its range")?;
    let is_own =
        |grid: GridId| grid.0 > 0 && settings.grids.get(grid.index()).is_some_and(|it| !it.is_proxy());
    require(
        settings.nav_grid.is_none_or(|grid| settings.nav.is_some() && is_own(grid)),
        "the navmesh is on no grid",
    )?;
    settings.gameplay.validate(settings)?;
    let rooted = settings.layers.iter().enumerate().all(|(at, layer)| layer.parent.is_none_or(|up| up < at));
    require(rooted, "a layer comes before its parent")
}
