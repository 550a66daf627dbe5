//! The groups of the table that says what cell each actor is in.

use cellstream::jobs::Scheduler;
use cellstream::pack::write::{ActorTable, PageInfo};
use cellstream::pack::{ActorId, CellId, GroupId, Kind};

use super::Plan;
use super::content::Content;
use super::groups::Member;

impl Plan {
    pub(super) fn list_actors(&self, jobs: &Scheduler) -> ActorTable {
        let cells = Vec::from_iter(self.cells().take(self.works.cells.len()));
        let rows = jobs.map(&cells, |&cell| {
            Vec::from_iter(self.actors_in(cell.index()).map(|actor| (ActorId::named(&actor.id), cell)))
        });
        ActorTable::new(rows.concat(), self.cells().map(|cell| self.cell(cell)), &self.works.world().settings)
    }

    pub(crate) fn find_actor(&self, id: ActorId) -> Option<CellId> {
        self.table.find(id)
    }

    pub(super) fn first_page_group(&self) -> GroupId {
        GroupId(self.first_cell_group().0 + self.cells().len() as u32)
    }

    pub(super) fn pages(&self) -> Vec<PageInfo> {
        let groups = (self.first_page_group().0..).map(GroupId);
        (0..self.table.pages()).zip(groups).map(|(page, group)| self.table.info(page, group)).collect()
    }

    pub(super) fn member_of_page(&self, page: usize) -> Member<'_> {
        Member::of_cell(
            Kind::Page,
            self.table.name(page),
            Vec::new(),
            Content::Bytes(self.table.encode(page)),
        )
    }
}
