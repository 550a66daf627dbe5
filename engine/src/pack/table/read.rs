//! Finds actors through a pack's pages.

use foldhash::HashMap;

use super::{Page, PageInfo};
use crate::pack::folder::INDEX;
use crate::pack::sections::Malformed;
use crate::pack::{ActorId, CellId, Kind, Object, Pack, PackError};

impl Pack {
    /// The cell that holds an actor, whether or not that is installed. This blocks while it reads one page.
    pub fn find_actor(&self, id: ActorId) -> Result<Option<CellId>, PackError> {
        Ok(self.locate(&[id])?[0])
    }

    /// Does [`Self::find_actor`] for each id, and reads no page twice.
    pub fn locate(&self, ids: &[ActorId]) -> Result<Vec<Option<CellId>>, PackError> {
        let (pages, mut found) = (&self.index.pages, vec![None; ids.len()]);
        let mut asked = Vec::from_iter(ids.iter().copied().zip(&mut found));
        asked.sort_unstable_by_key(|&(id, _)| id);
        let mut rest = &mut asked[..];
        while let Some(&(last, _)) = rest.last()
            && let Some(info) = pages[..pages.partition_point(|page| page.start <= last)].last()
        {
            let (earlier, own) = rest.split_at_mut(rest.partition_point(|&(id, _)| id < info.start));
            self.read_page(info, |page| {
                own.iter_mut().try_for_each(|(id, found)| {
                    let key = page.ids.binary_search(id).ok().map(|row| page.cells[row]);
                    **found = key.map(|key| self.cell_of(key)).transpose()?;
                    Ok(())
                })
            })?;
            rest = earlier;
        }
        Ok(found)
    }

    /// The id of every actor, in ascending order. This reads every page, and no cell.
    pub fn actor_ids(&self) -> Result<Vec<ActorId>, PackError> {
        let mut ids = Vec::new();
        for info in &self.index.pages {
            self.read_page(info, |page| {
                ids.extend(page.ids);
                Ok(())
            })?;
        }
        Ok(ids)
    }

    fn read_page(
        &self,
        info: &PageInfo,
        visit: impl FnOnce(Page<'_>) -> Result<(), Malformed>,
    ) -> Result<(), PackError> {
        let visited = self.read(info.group, |objects| match objects {
            [Object { kind: Kind::Page, bytes, .. }] => visit(Page::open(bytes)?),
            _ => Err(Malformed("a page's group holds no page")),
        })?;
        visited.map_err(|cause| PackError::damaged(&self.folder.join(INDEX))(cause))
    }

    fn cell_of(&self, key: u32) -> Result<CellId, Malformed> {
        let cells = self.cells_by_key.get_or_init(|| {
            let keyed = self.index.cell_keys().into_iter().zip(self.cells());
            HashMap::from_iter(keyed.filter(|&(_, cell)| !self.is_proxy(cell)))
        });
        cells.get(&key).copied().ok_or(Malformed("an actor's cell is missing"))
    }

    pub(in crate::pack) fn is_proxy(&self, cell: CellId) -> bool {
        self.cell(cell).place.is_some_and(|at| self.settings().grids[at.grid.index()].is_proxy())
    }
}
