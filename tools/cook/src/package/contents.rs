//! What a plan's index says, besides where its groups are.

use cellstream::pack::write::Contents;
use cellstream::pack::{AssetId, CellId, CellInfo, GroupId, Import, Kind, RootInfo, StandIn};

use super::{Plan, placed};
use crate::partition::Cell;

impl Plan {
    /// Proxies are numbered on from the cells of actors.
    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = CellId> + use<> {
        (0..(self.works.cells.len() + self.works.proxies.len()) as u32).map(CellId)
    }

    pub(crate) fn cell(&self, cell: CellId) -> CellInfo<'_> {
        let group = GroupId(self.first_cell_group().0 + cell.0);
        match self.works.cells.get(cell.index()) {
            Some(&Cell { place, ref layers, client_only, bounds, .. }) => {
                CellInfo { place, layers, bounds, client_only, group }
            }
            None => self.works.proxies[cell.index() - self.works.cells.len()].info(group),
        }
    }

    pub(crate) fn stand_ins(&self) -> impl Iterator<Item = StandIn> {
        let proxies = (self.works.cells.len() as u32..).map(CellId).zip(&self.works.proxies);
        proxies
            .flat_map(|(proxy, planned)| planned.stands_for.iter().map(move |&cell| StandIn { cell, proxy }))
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = RootInfo<'_>> {
        self.requestable.iter().map(|&root| {
            let object = self.objects.get(root);
            RootInfo { id: object.id, name: &object.name, group: self.grouping.home(root) }
        })
    }

    /// About how many objects there are, other than cells.
    pub(crate) fn asset_count(&self) -> usize {
        self.objects.list.len() + self.levels.len() + self.cells().len()
    }

    /// The group of an entry, a model or a clip.
    pub(crate) fn find_export(&self, id: AssetId) -> Option<GroupId> {
        self.find_group(id, Kind::is_exported)
    }

    /// The same, or that of a collider.
    pub(crate) fn find_home(&self, id: AssetId) -> Option<GroupId> {
        self.find_group(id, |kind| kind.is_exported() || kind == Kind::Collider)
    }

    fn find_group(&self, id: AssetId, is_listed: fn(Kind) -> bool) -> Option<GroupId> {
        let object = self.objects.find(id).filter(|&object| is_listed(self.objects.get(object).kind))?;
        self.grouping.find(object).filter(|&group| !self.is_declassed(group))
    }

    /// Each link to the base pack, once for every group that has it.
    pub(crate) fn imports(&self) -> Vec<Import<'_>> {
        let imports = self.groups().filter(|_| self.works.world().base.is_some()).flat_map(|group| {
            let linked = self.linked_by(group).into_iter().map(|to| self.objects.get(to));
            linked.filter(|to| to.is_in_base()).map(move |to| Import { id: to.id, name: &to.name, group })
        });
        imports.collect()
    }

    pub(super) fn contents(&self) -> Contents<'_> {
        let (world, cells) = (self.works.world(), &self.works.cells);
        let triangles = placed(world, cells).filter_map(|actor| {
            let copies = actor.instances.len().max(1) as u64;
            Some(world.models[actor.model?.index()].triangles.saturating_mul(copies))
        });
        Contents {
            cells: self.cells().map(|cell| self.cell(cell)).collect(),
            stand_ins: self.stand_ins().collect(),
            roots: self.roots().collect(),
            actors: cells.iter().map(|cell| cell.actors.len() as u64).sum(),
            triangles: triangles.fold(0, u64::saturating_add),
            imports: self.imports(),
            classes: self.groups().map(|group| self.class(group)).collect(),
            details: self.details(),
            pages: self.pages(),
            savings: self.savings,
            left_out: self.left_out.clone(),
            settings: &world.settings,
        }
    }
}
