//! Opens, supplies, moves and closes runtime cells. In between they stream like any other.

use glam::{DAffine3, DVec3};

use super::Streamer;
use crate::pack::{AssetId, Bounds, CellId, GridId, GroupId, Kind, State, VALIDATED};
use crate::stream::catalog::{Catalog, Outline, Plot};
use crate::stream::demand::{Demand, Demands, Stage, Stock};
use crate::stream::rank::{Claim, Rank};
use crate::stream::residency::{Bytes, Residency};
use crate::stream::{Asset, Cause, Change, Made};

const OPEN: &str = "the cell is an open runtime cell";

impl Streamer {
    /// Gives `visit` a sphere on each grid for each source and destination. No cell outside them is wanted or kept.
    pub(crate) fn for_each_reach(&self, mut visit: impl FnMut(GridId, DVec3, f64)) {
        for viewpoint in self.sources.viewpoints() {
            viewpoint.for_each_probe(&self.catalog, |probe| {
                if let Some(grid) = probe.runtime_grid() {
                    visit(grid, probe.centre(), probe.radius());
                }
            });
        }
    }

    /// Whether the next update will find that sources reach elsewhere.
    pub(crate) fn have_sources_changed(&self) -> bool {
        self.sources.changed
    }

    /// Adds a cell with no content. The next update may want it.
    pub(crate) fn open_cell(&mut self, plot: &Plot<'_>) -> CellId {
        if self.catalog.runtime.is_full() {
            self.catalog.extend_runtime(self.revision.as_mut()).expect("memory runs out before ids do");
            let (keys, groups) = self.catalog.ends();
            self.grow(keys, groups);
        }
        let cell = self.catalog.runtime.take(plot);
        self.place_cell(cell, plot.grid.is_none());
        cell
    }

    /// Changes all of an open cell's plot, but for whether it is loose.
    pub(crate) fn replot_cell(&mut self, cell: CellId, plot: &Plot<'_>) {
        self.catalog.runtime.of_cell_mut(cell).expect(OPEN).replot(plot);
        self.place_cell(cell, plot.grid.is_none());
        self.outdated = true;
    }

    pub(crate) fn move_cell(&mut self, cell: CellId, bounds: Bounds, to_world: DAffine3) {
        let slot = self.catalog.runtime.of_cell_mut(cell).expect(OPEN);
        // To selection, a cell that moves is no different from a source that does.
        (slot.bounds, slot.to_world, self.sources.changed) = (bounds, to_world, true);
    }

    fn place_cell(&mut self, cell: CellId, is_placeless: bool) {
        let Self { demands, layers, catalog, .. } = self;
        if is_placeless {
            demands.cell_or_add(cell, layers, catalog).claim = Claim::new(State::Activated, Rank::PLACELESS);
        }
        if let Some(demand) = demands.cell_mut(cell) {
            demand.terms = catalog.terms(cell, layers);
            if !is_placeless && demand.claim.rank == Rank::PLACELESS {
                demand.claim.rank = Rank::UNWANTED;
            }
        }
        self.sources.changed = true;
    }

    /// Has an open cell leave for good. Its id is used again after that.
    pub(crate) fn close_cell(&mut self, cell: CellId) {
        self.renew_cell(cell);
        self.catalog.runtime.close(cell);
        self.place_cell(cell, false);
    }

    /// Has an open cell leave, and then asks for its content anew.
    pub(crate) fn renew_cell(&mut self, cell: CellId) {
        let slot = self.catalog.runtime.of_cell_mut(cell).expect(OPEN);
        self.stale.extend((!std::mem::replace(&mut slot.is_stale, true)).then_some(cell));
        if let Some(demand) = self.demands.cell_mut(cell) {
            (demand.stock, demand.failure, self.outdated) = (Stock::Awaited, None, true);
        }
    }

    /// Whether a cell is wanted, or has yet to leave.
    pub(crate) fn is_wanted(&self, cell: CellId) -> bool {
        self.demands.cell(cell).is_some()
    }

    /// The runtime cells that waited for [`Self::supply_cell`] in the last update, the most urgent first.
    pub(crate) fn asked_cells(&self) -> impl Iterator<Item = CellId> {
        self.asked.iter().map(|&(_, key)| CellId(key.0)).filter(|&cell| self.is_asked(cell))
    }

    pub(super) fn is_asked(&self, cell: CellId) -> bool {
        let (Some(slot), Some(demand)) = (self.catalog.runtime.of_cell(cell), self.demands.cell(cell)) else {
            return false;
        };
        let is_missing = demand.stage == Stage::Fetching && self.residency.group(slot.group).is_none();
        !(slot.is_stale || self.catalog.is_withheld)
            && slot.content.is_none()
            && (is_missing || slot.outline.is_none() && demand.is_awaited())
    }

    /// Gives an open cell its content, or fails it. Unless the cell is loose, the content is dropped once it is in the
    /// heap or is found not to fit, and is asked for again when it is needed.
    pub(crate) fn supply_cell(&mut self, cell: CellId, content: Result<Made, Cause>) {
        if self.catalog.runtime.of_cell(cell).expect(OPEN).is_stale || self.catalog.is_withheld {
            return;
        }
        let fault = content.and_then(|made| self.outline(cell, made)).err();
        if let Some((cause, demand)) = fault.zip(self.demands.cell_mut(cell)) {
            self.transitions.failures.push_back(demand.fail(cause, &self.catalog));
        }
        self.stirred = true;
    }

    fn outline(&mut self, cell: CellId, made: Made) -> Result<(), Cause> {
        self.homes.clear();
        find_needs(&made, self.catalog.group_of(cell), &self.catalog, &mut self.homes)?;
        let slot = self.catalog.runtime.of_cell_mut(cell).expect(OPEN);
        let len = if slot.is_loose { 0 } else { made.bytes().len() };
        if slot.outline.as_ref().is_some_and(|outline| outline.len != len || slot.needs != self.homes) {
            self.renew_cell(cell);
            return Ok(());
        }
        slot.needs.clone_from(&self.homes);
        (slot.outline, slot.content) = (Some(Outline { len, settings: made.settings.clone() }), Some(made));
        Ok(())
    }

    /// Makes a loose cell that has just been opened and supplied as present as `home`, whose actors it takes over,
    /// but hidden. Returns whether it could: their assets must be there.
    pub(crate) fn adopt_cell(&mut self, cell: CellId, home: CellId) -> bool {
        let Self { demands, layers, catalog, residency, .. } = self;
        let slot = catalog.runtime.of_cell(cell).expect(OPEN);
        let (Some(made), Some(&Demand { claim, reached, admitted, .. })) =
            (&slot.content, demands.cell(home))
        else {
            return false;
        };
        if !slot.needs.iter().all(|&need| residency.is_announced(need)) {
            return false;
        }
        let (demand, actors) = (demands.cell_or_add(cell, layers, catalog), made.actors().len() as u32);
        (demand.claim, demand.reached, demand.stock) = (claim, reached, Stock::Ready);
        (demand.stage, demand.actors, demand.arrived) = (Stage::Present, actors, actors);
        self.admission.admit(demand, admitted, catalog);
        residency.hold(slot.group, catalog);
        residency.put(slot.group, Bytes::Shared(made.clone()));
        self.outdated = true;
        true
    }

    /// Shows a cell that has just been adopted.
    pub(crate) fn show_cell(&mut self, cell: CellId) -> Change {
        self.outdated = true;
        self.transitions.swap(cell, &mut self.demands, &self.catalog)
    }

    /// Drops the content that is in the heap or has no place there, and lists the cells that lack theirs.
    pub(super) fn list_asked(&mut self) {
        if self.catalog.runtime.is_unused() {
            return;
        }
        for demand in self.demands.iter().filter(|it| !it.is_loose && it.stock == Stock::Ready) {
            let slot = demand.cell().and_then(|cell| self.catalog.runtime.of_cell_mut(cell));
            if let Some(slot) =
                slot.filter(|_| !demand.admitted || self.residency.group(demand.group).is_some())
            {
                slot.content = None;
            }
        }
        let mut asked = std::mem::take(&mut self.asked);
        let turn = |it: &Demand| it.cell().filter(|&cell| self.is_asked(cell)).map(|_| it.claim.turn);
        self.demands.sort_into(&mut asked, turn);
        self.asked = asked;
    }

    pub(super) fn forget_stale(&mut self) {
        let Self { catalog: Catalog { runtime, repriced, .. }, demands, residency, stirred, .. } = self;
        self.stale.retain(|&cell| {
            let slot = runtime.of_cell_mut(cell).expect(OPEN);
            let is_busy =
                |it: &Demand| slot.is_closed || it.stage != Stage::Idle || it.counted || it.admitted;
            if demands.cell(cell).is_some_and(is_busy) || residency.group(slot.group).is_some() {
                return true;
            }
            slot.forget_content();
            if repriced.remove(&slot.group).is_some() {
                residency.uploads.renumber(|group| (group != slot.group).then_some(group));
            }
            *stirred |= !slot.is_closed;
            if slot.is_closed {
                runtime.give_back(cell);
            }
            false
        });
    }
}

/// Fills `needs` with the groups that `made` links into, in order.
fn find_needs(made: &Made, own: GroupId, catalog: &Catalog, needs: &mut Vec<GroupId>) -> Result<(), Cause> {
    let group = made.group();
    let objects = || (0..group.len()).map(|position| group.object(position).expect(VALIDATED));
    for &link in objects().flat_map(|object| object.links) {
        match catalog.find_home(link) {
            Some(home) => needs.push(home),
            None if catalog.is_partial(own) || objects().any(|object| object.id == link) => {}
            None => return Err(Cause::MissingAsset(link)),
        }
    }
    // Nothing links to a footing, since a generated actor's model may have none.
    needs
        .extend(group.cell().expect(VALIDATED).footings.iter().filter_map(|&shape| catalog.find_home(shape)));
    needs.sort_unstable();
    needs.dedup();
    Ok(())
}

/// Finds the assets with detail that newly arrived runtime cells show. No cook has measured them, so a texture is
/// taken to span its model once.
pub(super) fn survey(demands: &Demands, residency: &Residency, catalog: &mut Catalog) {
    for cell in demands.iter().filter(|demand| demand.stage == Stage::Present).filter_map(Demand::cell) {
        let Some(slot) = catalog.runtime.of_cell_mut(cell).filter(|slot| !slot.is_surveyed) else { continue };
        let mut shows = std::mem::take(&mut slot.shows);
        for actor in super::resident::actors(cell, 0..usize::MAX, demands, residency, catalog).iter() {
            let Some(model) = actor.model().and_then(|id| Asset::find(residency, id)) else { continue };
            let axes = actor.instances().iter().flat_map(|copy| copy.axes);
            let stretch = catalog.frame_of(cell).map_or(1.0, |(_, to_world)| to_world.x_axis.length() as f32);
            let scale = stretch * axes.map(|axis| axis.length()).fold(0.0, f32::max);
            let size = model.model().map_or(1.0, |model| model.bounds().size().max_element() as f32);
            for_each_linked(model, 3, &mut |asset| {
                let scale = if asset.kind() == Kind::Mesh { scale } else { scale * size };
                shows.extend(catalog.levels(asset.id()).next().map(|_| (asset.id(), scale)));
            });
        }
        shows.sort_unstable_by(|one: &(AssetId, f32), other| {
            one.0.cmp(&other.0).then(other.1.total_cmp(&one.1))
        });
        shows.dedup_by_key(|&mut (asset, _)| asset);
        let slot = catalog.runtime.of_cell_mut(cell).expect(OPEN);
        (slot.shows, slot.is_surveyed) = (shows, true);
    }
}

/// A model links to meshes, those to materials, and those to textures.
fn for_each_linked<'a>(asset: Asset<'a>, depth: u8, visit: &mut impl FnMut(Asset<'a>)) {
    for linked in asset.linked().filter(|_| depth > 0) {
        visit(linked);
        for_each_linked(linked, depth - 1, visit);
    }
}
