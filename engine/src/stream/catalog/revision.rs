//! The catalog as it will be with another version of the base pack, and what carries over to it.

use std::mem::take;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Catalog, Cost, IdRuns, Mount, MountError, Runtime, Shelf, declarations};
use crate::pack::{CellId, CellInfo, GroupId, Layer, Settings};
use crate::stream::demand::Key;
use crate::stream::{Provider, Subject, Supply};

#[derive(Debug)]
pub(in crate::stream) struct Revision {
    pub catalog: Catalog,
    pub groups: Successors,
    /// The cells that keep their ids.
    cells: HashSet<CellId>,
}

/// By old group: the new one that has the same bytes, and needs the successors of the same groups.
#[derive(Debug)]
pub(in crate::stream) struct Successors(Vec<Option<GroupId>>);

impl Successors {
    pub(in crate::stream) fn of(&self, group: GroupId) -> Option<GroupId> {
        *self.0.get(group.index())?
    }

    /// Moves each entry of a table by group to its successor. The others become defaults.
    pub(in crate::stream) fn permute<T: Default>(&self, table: &mut [T]) {
        let old = Vec::from_iter(table.iter_mut().map(take));
        for (entry, successor) in old.into_iter().zip(&self.0) {
            if let Some(successor) = successor {
                table[successor.index()] = entry;
            }
        }
    }

    /// Those of the groups that `old` needs must have been found.
    fn find(&mut self, old: &Shelf, new: &Shelf) {
        let (before, after) = (&*old.provider, &*new.provider);
        let own_ids = |shelf: &Shelf| (0..shelf.groups.len() as u32).map(GroupId);
        let mut by_print: HashMap<_, _> =
            own_ids(new).filter_map(|own| Some((after.fingerprint(own)?, own))).collect();
        let is_same_pack = Arc::ptr_eq(&old.provider, &new.provider);
        for own in own_ids(old) {
            let twin = if is_same_pack {
                Some(own)
            } else {
                before.fingerprint(own).and_then(|it| by_print.remove(&it))
            };
            let Some(twin) = twin else { continue };
            let (group, successor) = (GroupId(old.groups.start + own.0), GroupId(new.groups.start + twin.0));
            // What may be resident has to keep its place in the heap.
            let is_ready = |supply| matches!(supply, Supply::Ready);
            let stays_put = !is_ready(before.supply(own))
                || is_ready(after.supply(twin))
                    && Cost::listed(&old.group(group)) == Cost::listed(&new.group(successor));
            let mut needed = Vec::from_iter(old.group(group).needs.iter().map(|&need| self.of(need)));
            let mut needs = Vec::from_iter(new.group(successor).needs.iter().copied().map(Some));
            needed.sort_unstable();
            needs.sort_unstable();
            self.0[group.index()] = (stays_put && needed == needs).then_some(successor);
        }
    }
}

impl Revision {
    /// Whether a demand, whose group is now `group`, can stay as it is.
    pub(in crate::stream) fn keeps(&self, subject: Subject, group: GroupId) -> bool {
        match subject {
            Subject::Cell(cell) => self.cells.contains(&cell),
            _ => self.place_of(subject).is_some_and(|(_, new)| self.groups.of(group) == Some(new)),
        }
    }

    /// The key and the group that a demand will have, unless it is gone.
    pub(in crate::stream) fn place_of(&self, subject: Subject) -> Option<(Key, GroupId)> {
        match subject {
            Subject::Cell(cell) => {
                self.cells.contains(&cell).then(|| (Key(cell.0), self.catalog.group_of(cell)))
            }
            Subject::Root(id) => self.catalog.find_root(id).map(|root| (root.key, root.group)),
            Subject::Survey(_) => None,
            Subject::Detail { asset, .. } => {
                self.catalog.levels(asset).find(|level| level.subject == subject).map(|it| (it.key, it.group))
            }
        }
    }
}

impl Catalog {
    /// Changes nothing. Groups, files and roots are numbered afresh; cells keep their ids where they can.
    /// Unless it `keeps` what is the same, nothing carries over.
    pub(in crate::stream) fn revise(
        &self,
        base: Arc<dyn Provider>,
        keeps: bool,
    ) -> Result<Revision, MountError> {
        if let Some(what) = difference(self.shelves[0].provider.settings(), base.settings()) {
            return Err(MountError::Redeclared { what });
        }
        let mut runs = IdRuns { keys: self.runs.keys.clone(), ..IdRuns::default() };
        self.shelves.iter().for_each(|shelf| runs.keys.give_back(&shelf.roots));
        let mut shelves = vec![Arc::new(Shelf::base(base, &self.without, &mut runs)?)];
        for Shelf { provider, .. } in self.shelves[1..].iter().map(|shelf| &**shelf) {
            let (_, ids) = declarations::merge(&self.settings, provider.settings())?;
            shelves.push(Arc::new(Shelf::guest(
                provider.clone(),
                ids,
                &shelves[0],
                &self.without,
                &mut runs,
            )?));
        }
        let mut groups = Successors(vec![None; self.runs.groups.end()]);
        self.shelves.iter().zip(&shelves).filter(|_| keeps).for_each(|(old, new)| groups.find(old, new));

        let (mut mounts, mut cells) = (Vec::new(), HashSet::default());
        for mount in &self.mounts {
            let at = self.shelves.partition_point(|shelf| shelf.groups.start < mount.shelf.groups.start);
            let kept = kept_cells(mount, &shelves[at], &groups);
            cells.extend(kept.iter().flatten());
            let ids = mount.cells.revised(&kept, &mut runs.keys)?;
            mounts.push(Mount { name: mount.name.clone(), shelf: shelves[at].clone(), cells: ids, ..*mount });
        }
        let awaited = shelves.iter().map(|shelf| (shelf.groups.start, shelf.imported.clone())).collect();
        // Only what mounted packs add to is the world's own.
        let Settings { grids, mut layers, components, presets, .. } = self.settings.clone();
        let revised = &shelves[0].provider.settings().layers;
        layers.splice(..revised.len(), revised.iter().cloned());
        let settings =
            Settings { grids, layers, components, presets, ..shelves[0].provider.settings().clone() };
        let (without, repriced) = (self.without.clone(), HashMap::default());
        let catalog = Self {
            runtime: Runtime::default(),
            without,
            repriced,
            settings,
            shelves,
            mounts,
            runs,
            awaited,
            is_withheld: false,
            ..*self
        };
        Ok(Revision { catalog, groups, cells })
    }

    pub(in crate::stream) fn base(&self) -> Arc<dyn Provider> {
        self.shelves[0].provider.clone()
    }

    /// No mount may have been added or removed since the revision was made.
    pub(in crate::stream) fn adopt(&mut self, Revision { mut catalog, groups, .. }: Revision) {
        catalog.repriced =
            self.repriced.drain().filter_map(|(group, cost)| Some((groups.of(group)?, cost))).collect();
        catalog.mounts.iter_mut().zip(&self.mounts).for_each(|(new, old)| new.is_leaving = old.is_leaving);
        catalog.runtime = take(&mut self.runtime);
        catalog.runtime.renumber(&mut catalog.runs);
        *self = catalog;
    }
}

/// For each cell of `new`: the world's id of the cell of `mount` that is the same, if one is.
fn kept_cells(mount: &Mount, new: &Shelf, groups: &Successors) -> Vec<Option<CellId>> {
    let own_ids = |shelf: &Shelf| (0..shelf.provider.counts().cells as u32).map(CellId);
    let old = &*mount.shelf;
    let successor = |own| groups.of(GroupId(old.groups.start + old.provider.cell(own).group.0));
    let mut by_group: HashMap<_, _> = own_ids(old).filter_map(|own| Some((successor(own)?, own))).collect();
    let kept = own_ids(new).map(|own| {
        let info = new.provider.cell(own);
        let twin = by_group.remove(&GroupId(new.groups.start + info.group.0))?;
        (CellInfo { group: info.group, ..old.provider.cell(twin) } == info).then(|| mount.cell_id(twin))
    });
    kept.collect()
}

/// The first kind of declaration in which two versions differ. Hosts and sources hold ids and copies of these.
fn difference(old: &Settings, new: &Settings) -> Option<&'static str> {
    fn layers(settings: &Settings) -> impl Iterator<Item = Layer> {
        settings.layers.iter().map(|layer| Layer { renamed_from: Vec::new(), ..layer.clone() })
    }
    let differences = [
        ("grids", old.grids != new.grids),
        ("layers", !layers(old).eq(layers(new)) || old.layer_logic != new.layer_logic),
        ("components", old.components != new.components),
        ("presets", old.presets != new.presets),
        ("navigation", (&old.nav, old.nav_grid) != (&new.nav, new.nav_grid)),
        ("mounts", old.mounts != new.mounts),
    ];
    differences.into_iter().find_map(|(what, differs)| differs.then_some(what))
}
