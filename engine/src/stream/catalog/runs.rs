//! Hands out runs of consecutive ids, and uses them again, so that tables by id stay as small as what is mounted.

use std::ops::Range;

use super::MountError;

/// The runs in use, in order. An empty run takes one id, so that no two start alike.
#[derive(Clone, Debug, Default)]
pub(super) struct Runs(Vec<Range<u32>>);

impl Runs {
    /// The first free run of `len` ids.
    pub(super) fn take(&mut self, len: usize) -> Result<Range<u32>, MountError> {
        let ends = std::iter::once(0).chain(self.0.iter().map(|run| run.end));
        let gaps = ends.zip(self.0.iter().map(|run| run.start).chain([u32::MAX])).map(|(from, to)| from..to);
        let (at, gap) =
            gaps.enumerate().find(|(_, gap)| gap.len() >= len.max(1)).ok_or(MountError::TooLarge)?;
        self.0.insert(at, gap.start..gap.start + len.max(1) as u32);
        Ok(gap.start..gap.start + len as u32)
    }

    /// A run that is free in `other` too, and is taken there as well.
    pub(super) fn take_in_both(
        &mut self,
        other: Option<&mut Self>,
        len: usize,
    ) -> Result<Range<u32>, MountError> {
        let Some(other) = other else { return self.take(len) };
        let start = self.end().max(other.end());
        let run = start as u32..u32::try_from(start + len).map_err(|_| MountError::TooLarge)?;
        [self, other].into_iter().for_each(|runs| runs.0.push(run.clone()));
        Ok(run)
    }

    pub(super) fn give_back(&mut self, run: &Range<u32>) {
        self.0.retain(|taken| taken.start != run.start);
    }

    /// A bound on the ids in use.
    pub(super) fn end(&self) -> usize {
        self.0.last().map_or(0, |run| run.end as usize)
    }
}
