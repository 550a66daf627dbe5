//! The world's ids for the cells of one mount.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::MountError;
use super::runs::Runs;
use crate::pack::CellId;

/// They count up from the start of one run, until a reload keeps some and replaces others.
#[derive(Clone, Debug)]
pub(in crate::stream) struct CellIds {
    first: Range<u32>,
    /// The runs that reloads have added.
    more: Vec<Range<u32>>,
    table: Option<Table>,
}

#[derive(Clone, Debug)]
struct Table {
    /// By the pack's own id.
    world: Vec<CellId>,
    own: HashMap<CellId, CellId>,
}

impl CellIds {
    pub(super) fn new(count: usize, keys: &mut Runs) -> Result<Self, MountError> {
        Ok(Self { first: keys.take(count)?, more: Vec::new(), table: None })
    }

    /// Those of another version, given for each of its cells the id that it keeps, if any.
    pub(super) fn revised(&self, kept: &[Option<CellId>], keys: &mut Runs) -> Result<Self, MountError> {
        let (first, mut more) = (self.first.clone(), self.more.clone());
        let lacking = kept.len().saturating_sub(self.runs().map(ExactSizeIterator::len).sum());
        if lacking > 0 {
            more.push(keys.take(lacking.max(kept.len() / 8))?);
        }
        let taken = HashSet::from_iter(kept.iter().flatten());
        let world = {
            let all = [&first].into_iter().chain(&more).cloned().flatten().map(CellId);
            let mut free = all.filter(|id| !taken.contains(id));
            Vec::from_iter(kept.iter().filter_map(|kept| kept.or_else(|| free.next())))
        };
        let own = world.iter().copied().zip((0..).map(CellId)).collect();
        Ok(Self { first, more, table: Some(Table { world, own }) })
    }

    /// What mounts are sorted by.
    pub(super) fn start(&self) -> u32 {
        self.first.start
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Range<u32>> {
        [&self.first].into_iter().chain(&self.more)
    }

    pub(super) fn len(&self) -> usize {
        self.table.as_ref().map_or(self.first.len(), |table| table.world.len())
    }

    #[inline]
    pub(super) fn world(&self, own: CellId) -> CellId {
        self.table.as_ref().map_or(CellId(self.first.start + own.0), |table| table.world[own.index()])
    }

    /// The pack's own id for one of these.
    #[inline]
    pub(super) fn own(&self, cell: CellId) -> CellId {
        self.table.as_ref().map_or_else(|| CellId(cell.0 - self.first.start), |table| table.own[&cell])
    }

    #[inline]
    pub(in crate::stream) fn contains(&self, cell: CellId) -> bool {
        self.table.as_ref().map_or(self.first.contains(&cell.0), |table| table.own.contains_key(&cell))
    }
}
