//! Runtime cells: those that no pack lists, such as a generated tile or an actor that has moved.
//!
//! Each takes a slot, with a cell id and a group id that are used again once it has closed and left. Tiles are found
//! by their coordinates. Loose cells are opened only near sources, so a probe tests them all.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{IdRuns, MountError, MountId};
use crate::pack::{
    AssetId, Bounds, CellId, CellInfo, CellPlace, ClassId, GridId, GroupId, GroupInfo, LayerId, LayerLogic,
    Settings,
};
use crate::stream::Made;
use crate::stream::tiling::Plane;

/// The slots of the first run. Each later one doubles their number.
const FIRST_RUN: usize = 256;

/// What a runtime cell is, apart from its content.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plot<'a> {
    pub name: &'a str,
    /// The mount or generator whose actors it holds.
    pub owner: &'a Arc<str>,
    pub mount: Option<MountId>,
    /// `None` if it is not spatial.
    pub grid: Option<GridId>,
    pub bounds: Bounds,
    pub layers: &'a [LayerId],
    pub logic: LayerLogic,
    /// From the space of its content to the world's.
    pub to_world: DAffine3,
    /// It rests on other cells, so it is shown after them and hidden before them. It is small, and its content
    /// stays outside the heap, so that it can take an actor over at once.
    pub is_loose: bool,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub(in crate::stream) cell: CellId,
    pub(in crate::stream) group: GroupId,
    /// Its position among the open ones of its kind.
    listed: usize,
    pub(in crate::stream) name: String,
    pub(crate) owner: Arc<str>,
    pub(crate) mount: Option<MountId>,
    pub(crate) grid: Option<GridId>,
    pub(crate) bounds: Bounds,
    pub(crate) layers: Vec<LayerId>,
    pub(crate) logic: LayerLogic,
    pub(crate) to_world: DAffine3,
    pub(in crate::stream) is_loose: bool,
    /// Known from the first supply of its content, and fixed for as long as any tally counts its group.
    pub(in crate::stream) outline: Option<Outline>,
    pub(in crate::stream) needs: Vec<GroupId>,
    /// Until it is in the heap, unless the cell is loose.
    pub(in crate::stream) content: Option<Made>,
    /// Each asset with detail that it shows and the metres that one of its units spans, once they are known.
    pub(in crate::stream) shows: Vec<(AssetId, f32)>,
    pub(in crate::stream) is_surveyed: bool,
    /// It is leaving, and its content is then forgotten.
    pub(crate) is_stale: bool,
    /// And the slot is then free.
    pub(crate) is_closed: bool,
}

#[derive(Clone, Debug)]
pub(in crate::stream) struct Outline {
    /// In the heap.
    pub len: usize,
    pub settings: Arc<Settings>,
}

impl Slot {
    fn new(cell: CellId, group: GroupId, owner: Arc<str>) -> Self {
        Self {
            cell,
            group,
            listed: 0,
            name: String::new(),
            owner,
            mount: None,
            grid: None,
            bounds: Bounds::EMPTY,
            layers: Vec::new(),
            logic: LayerLogic::Or,
            to_world: DAffine3::IDENTITY,
            is_loose: false,
            outline: None,
            needs: Vec::new(),
            content: None,
            shows: Vec::new(),
            is_surveyed: false,
            is_stale: false,
            is_closed: true,
        }
    }

    /// All but whether it is loose.
    pub(in crate::stream) fn replot(&mut self, plot: &Plot<'_>) {
        plot.name.clone_into(&mut self.name);
        plot.layers.clone_into(&mut self.layers);
        (self.owner, self.mount, self.logic) = (plot.owner.clone(), plot.mount, plot.logic);
        (self.grid, self.bounds, self.to_world) = (plot.grid, plot.bounds, plot.to_world);
    }

    pub(in crate::stream) fn forget_content(&mut self) {
        (self.outline, self.content, self.is_surveyed, self.is_stale) = (None, None, false, self.is_closed);
        self.needs.clear();
        self.shows.clear();
    }

    pub(super) fn info(&self, settings: &Settings) -> CellInfo<'_> {
        CellInfo {
            place: self.grid.map(|grid| CellPlace::of(&self.bounds, grid, settings)),
            layers: &self.layers,
            bounds: self.bounds,
            group: self.group,
            client_only: self.grid.is_some_and(|grid| settings.grids[grid.index()].client_only),
        }
    }

    pub(super) fn group_info(&self) -> GroupInfo<'_> {
        let len = self.outline.as_ref().map_or(0, |outline| outline.len);
        let file = cellstream_io::FileId(0);
        GroupInfo { needs: &self.needs, len, class: ClassId::NONE, file, offset: 0, blocks: &[] }
    }
}

/// Consecutive slots with consecutive ids.
#[derive(Clone, Copy, Debug)]
struct Run {
    slot: usize,
    cell: u32,
    group: u32,
    len: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Runtime {
    slots: Vec<Slot>,
    runs: Vec<Run>,
    free: Vec<usize>,
    /// The open ones: those that are not loose, and those that are.
    open: [Vec<usize>; 2],
    /// By generator. The cells of their tiles are those that are not loose.
    pub(in crate::stream) planes: Vec<Plane>,
}

impl Runtime {
    #[inline]
    fn position(&self, id: u32, first: impl Fn(&Run) -> u32) -> Option<usize> {
        let within = |run: &Run| Some(id.wrapping_sub(first(run))).filter(|&nth| nth < run.len);
        self.runs.iter().find_map(|run| Some(run.slot + within(run)? as usize))
    }

    #[inline]
    pub(crate) fn of_cell(&self, cell: CellId) -> Option<&Slot> {
        self.position(cell.0, |run| run.cell).map(|at| &self.slots[at])
    }

    pub(in crate::stream) fn of_cell_mut(&mut self, cell: CellId) -> Option<&mut Slot> {
        self.position(cell.0, |run| run.cell).map(|at| &mut self.slots[at])
    }

    #[inline]
    pub(in crate::stream) fn of_group(&self, group: GroupId) -> Option<&Slot> {
        self.position(group.0, |run| run.group).map(|at| &self.slots[at])
    }

    pub(in crate::stream) fn is_unused(&self) -> bool {
        self.slots.is_empty()
    }

    pub(in crate::stream) fn open(&self) -> impl Iterator<Item = &Slot> {
        self.open.iter().flatten().map(|&at| &self.slots[at])
    }

    /// The open ones on a grid that may come within `radius` of `centre`.
    pub(in crate::stream) fn near(
        &self,
        grid: GridId,
        centre: DVec3,
        radius: f64,
    ) -> impl Iterator<Item = &Slot> {
        let planes = self.planes.iter().filter(move |plane| plane.grid() == grid);
        let tiles =
            planes.flat_map(move |plane| plane.cells(centre, radius)).filter_map(|cell| self.of_cell(cell));
        tiles
            .chain(self.open[1].iter().map(|&at| &self.slots[at]).filter(move |slot| slot.grid == Some(grid)))
    }

    /// Closed ones too.
    pub(in crate::stream) fn all(&self) -> &[Slot] {
        &self.slots
    }

    pub(in crate::stream) fn is_full(&self) -> bool {
        self.free.is_empty()
    }

    /// Adds slots. Their cell ids are taken from a reload that is under way too.
    pub(super) fn extend(
        &mut self,
        ids: &mut IdRuns,
        revised: Option<&mut IdRuns>,
    ) -> Result<(), MountError> {
        let (slot, len) = (self.slots.len(), self.slots.len().max(FIRST_RUN));
        let cells = ids.keys.take_in_both(revised.map(|ids| &mut ids.keys), len)?;
        let (groups, nobody) = (ids.groups.take(len)?, Arc::<str>::from(""));
        self.runs.push(Run { slot, cell: cells.start, group: groups.start, len: len as u32 });
        let new = |(cell, group)| Slot::new(CellId(cell), GroupId(group), nobody.clone());
        self.slots.extend(cells.zip(groups).map(new));
        self.free.extend((slot..slot + len).rev());
        self.open.iter_mut().for_each(|open| open.reserve(slot + len - open.len()));
        Ok(())
    }

    /// Takes new group ids, and forgets all content. No group may be resident or counted.
    pub(super) fn renumber(&mut self, ids: &mut IdRuns) {
        for run in &mut self.runs {
            let groups = ids.groups.take(run.len as usize).expect("no world has billions of groups");
            run.group = groups.start;
            self.slots[run.slot..].iter_mut().zip(groups).for_each(|(slot, id)| slot.group = GroupId(id));
        }
        self.slots.iter_mut().for_each(Slot::forget_content);
    }

    /// There must be a free slot.
    pub(in crate::stream) fn take(&mut self, plot: &Plot<'_>) -> CellId {
        let at = self.free.pop().expect("the caller has seen a free slot");
        let (slot, open) = (&mut self.slots[at], &mut self.open[usize::from(plot.is_loose)]);
        (slot.listed, slot.is_loose, slot.is_stale, slot.is_closed) =
            (open.len(), plot.is_loose, false, false);
        slot.replot(plot);
        open.push(at);
        slot.cell
    }

    /// Keeps probes from finding an open cell.
    pub(in crate::stream) fn close(&mut self, cell: CellId) {
        let Some(slot) = self.of_cell_mut(cell).filter(|slot| !slot.is_closed) else { return };
        slot.is_closed = true;
        let (listed, kind) = (slot.listed, usize::from(slot.is_loose));
        self.open[kind].swap_remove(listed);
        if let Some(&moved) = self.open[kind].get(listed) {
            self.slots[moved].listed = listed;
        }
    }

    /// Frees the slot of a closed cell that nothing names any more.
    pub(in crate::stream) fn give_back(&mut self, cell: CellId) {
        self.free.extend(self.position(cell.0, |run| run.cell));
    }
}
