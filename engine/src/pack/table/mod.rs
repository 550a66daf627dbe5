//! The table of actor ids, which says what cell each actor is in.
//!
//! It is sorted by id and stored as pages, each alone in a group, so opening a pack reads none of it. An edit
//! changes only the pages of the actors that it adds, removes or moves to another cell: where a page starts
//! depends on one id alone, and a cell goes by a key that comes from its name.

mod read;
mod write;

use bytemuck::{Pod, Zeroable};
pub use write::ActorTable;

use super::sections::{Malformed, Sections, require};
use super::{ActorId, GroupId};

/// Where a page of an [`ActorTable`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PageInfo {
    /// It has the ids from this to the start of the next page.
    pub(super) start: ActorId,
    pub(super) group: GroupId,
    reserved: u32,
}

/// A page, read in place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Page<'a> {
    pub ids: &'a [ActorId],
    /// The key of each one's cell.
    cells: &'a [u32],
}

impl<'a> Page<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self { ids: sections.array(0)?, cells: sections.array(1)? })
    }

    pub(super) fn validate(&self) -> Result<(), Malformed> {
        require(self.ids.len() == self.cells.len(), "a page's columns disagree")?;
        require(self.ids.is_sorted_by(|before, after| before < after), "a page's actors are out of order")
    }
}
