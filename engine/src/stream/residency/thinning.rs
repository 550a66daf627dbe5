//! Gives back the memory of the assets that the host has discarded.
//!
//! Their group is copied to a smaller block without their bytes, and is then *thin*. A pin of the old block keeps
//! that alive, as it would any other. A thin group cannot be announced again, so once it has begun to leave it
//! leaves in full, whoever wants it, and is read again.

use cellstream_io::Shape;

use super::{ASSETS, Bytes, CELLS, Residency};
use crate::pack::{Group, GroupId, VALIDATED};
use crate::stream::directory::Home;

/// The most that one update copies.
const COPY_BYTES: usize = 4 << 20;

impl Residency {
    /// Notes that an asset of `group` has been discarded.
    pub(in crate::stream) fn thin_later(&mut self, group: GroupId) {
        if !std::mem::replace(&mut self.groups[group.index()].is_to_thin, true) {
            self.to_thin.push(group);
        }
    }

    /// Thins a group that is waiting, and returns it with its new footprint.
    /// One that finds no room, or that would take the turn past its allowance, waits on.
    pub(in crate::stream) fn thin_next(&mut self, turn: &mut Turn) -> Option<(GroupId, usize)> {
        while let Some(&group) = self.to_thin.get(turn.passed) {
            let shape = self.thin_shape(group);
            if let Some(shape) = shape
                && (turn.copied + shape.footprint() > COPY_BYTES || self.thin(group, shape).is_none())
            {
                turn.passed += 1;
                continue;
            }
            self.to_thin.swap_remove(turn.passed);
            self.groups[group.index()].is_to_thin = false;
            if let Some(shape) = shape {
                turn.copied += shape.footprint();
                return Some((group, shape.footprint()));
            }
        }
        None
    }

    /// `None` unless the copy would be at most two thirds of the size, which bounds all copying by what it frees.
    fn thin_shape(&self, group: GroupId) -> Option<Shape> {
        let state = &self.groups[group.index()];
        let block = self.block(group).filter(|_| self.held.contains(group) && !state.is_spent)?;
        let len = self.group(group)?.len_without(|id| self.uploads.is_discarded(id));
        (len <= COPY_BYTES && 3 * len <= 2 * self.heap.bytes(block)?.len()).then(|| Shape::packed(len))
    }

    fn thin(&mut self, group: GroupId, shape: Shape) -> Option<()> {
        let (old, whole) = self.block(group).zip(self.pin(group))?;
        let objects = Group::open(&whole).expect(VALIDATED);
        let (block, mut into) =
            self.heap.allocate_tagged(shape, if objects.cell().is_ok() { CELLS } else { ASSETS })?;
        let is_discarded = |id| self.uploads.is_discarded(id);
        objects.copy_without(is_discarded, &mut into[..objects.len_without(is_discarded)]);
        drop(into);

        let state = &mut self.groups[group.index()];
        (state.bytes, state.is_thin) = (Bytes::Ready(block), true);
        for position in 0..state.announced {
            let id = objects.object(position as usize).expect(VALIDATED).id;
            if self.assets.get(id).is_some_and(|home| home.group == group) {
                self.assets.insert(id, Home { group, position, block });
            }
        }
        drop(whole);
        self.heap.free(old);
        Some(())
    }
}

/// How far one update's thinning has come.
#[derive(Debug, Default)]
pub(in crate::stream) struct Turn {
    passed: usize,
    copied: usize,
}
