//! Decides where each wanted group will be: where it already is, or in a new segment.

use std::path::Path;

use foldhash::HashMap;

use super::InstallError;
use super::draft::{self, Draft};
use crate::pack::index::{Index, SegmentRecord};
use crate::pack::{GroupId, GroupInfo};

/// A new segment ends once it has this many bytes.
const FULL_SEGMENT: u64 = 16 << 20;
/// Each patch adds a segment. Past this many of fewer than [`SCRAP`] bytes, they are rewritten together.
const MAX_SCRAPS: usize = 32;
const SCRAP: u64 = 256 << 10;

/// A segment of the old pack that stays.
#[derive(Debug)]
struct Kept {
    record: SegmentRecord,
    /// The wanted groups in it, each with its offset.
    groups: Vec<(GroupId, u64)>,
    /// What they take of it.
    live: u64,
}

#[derive(Debug)]
pub(super) struct Plan {
    kept: Vec<Kept>,
    pub drafts: Vec<Draft>,
}

impl Plan {
    /// Keeps the sound segments of `old` that are at least half live, unless the pack would be over `cap` bytes.
    pub(super) fn new(
        folder: &Path,
        (new, wanted): (&Index, &[bool]),
        old: Option<&Index>,
        is_sound: impl Fn(&SegmentRecord) -> bool,
        cap: u64,
    ) -> Result<Self, InstallError> {
        let wanted = Vec::from_iter(new.group_ids().filter(|group| wanted[group.index()]));
        let index_len = new.encode().len() as u64;
        let needed = index_len + wanted.iter().map(|&group| new.group(group).disk_len()).sum::<u64>();
        if needed > cap {
            return Err(InstallError::TooLarge { needed, cap });
        }
        let mut kept = old.map_or_else(Vec::new, |old| in_place(old, new, &wanted));
        kept.retain(|it| it.live > 0 && it.live * 2 >= it.record.len && is_sound(&it.record));
        if kept.iter().filter(|it| it.record.len < SCRAP).count() > MAX_SCRAPS {
            kept.retain(|it| it.record.len >= SCRAP);
        }
        loop {
            let drafts = drafts_for(folder, new, &wanted, &kept);
            let lens = kept.iter().map(|it| it.record.len).chain(drafts.iter().map(|it| it.len));
            // Each adds its record to the index, which may then need more padding.
            let bytes = index_len + lens.map(|len| len + 2 * size_of::<SegmentRecord>() as u64).sum::<u64>();
            if bytes <= cap {
                return Ok(Self { kept, drafts });
            }
            let waste = |it: &Kept| it.record.len.saturating_sub(it.live);
            kept.sort_by_key(waste);
            let mut freed = 0;
            while let Some(wasteful) = kept.pop_if(|it| freed < bytes - cap && waste(it) > 0) {
                freed += waste(&wasteful);
            }
            if freed == 0 {
                return Err(InstallError::TooLarge { needed: bytes, cap });
            }
        }
    }

    /// Gives `index` its segments, and each wanted group its place. `finished` are the drafts, in order.
    pub(super) fn apply(&self, finished: &[SegmentRecord], index: &mut Index) {
        index.segments = self.kept.iter().map(|it| it.record).chain(finished.iter().copied()).collect();
        let contents = self.kept.iter().map(|it| &it.groups).chain(self.drafts.iter().map(|it| &it.groups));
        for (segment, groups) in (0..).zip(contents) {
            for &(group, offset) in groups {
                let record = &mut index.groups[group.index()];
                (record.segment, record.offset) = (segment, offset);
            }
        }
    }
}

/// Each old segment, with the wanted groups that it has.
fn in_place(old: &Index, new: &Index, wanted: &[GroupId]) -> Vec<Kept> {
    let installed = old.group_ids().zip(&old.groups).filter(|(_, record)| record.is_installed());
    let by_hash: HashMap<_, _> = installed.map(|(group, record)| (record.hash, group)).collect();
    let mut segments =
        Vec::from_iter(old.segments.iter().map(|&record| Kept { record, groups: Vec::new(), live: 0 }));
    for &group in wanted {
        let info = new.group(group);
        let is_stored_alike = |had: &GroupInfo<'_>| (had.len, had.blocks) == (info.len, info.blocks);
        let had = by_hash.get(&new.groups[group.index()].hash).map(|&had| old.group(had));
        if let Some(had) = had.filter(is_stored_alike) {
            let segment = &mut segments[had.file.0 as usize];
            segment.groups.push((group, had.offset));
            segment.live += info.disk_len();
        }
    }
    segments
}

fn drafts_for(folder: &Path, index: &Index, wanted: &[GroupId], kept: &[Kept]) -> Vec<Draft> {
    let mut is_placed = vec![false; index.groups.len()];
    kept.iter().flat_map(|it| &it.groups).for_each(|(group, _)| is_placed[group.index()] = true);
    let homeless = Vec::from_iter(wanted.iter().copied().filter(|group| !is_placed[group.index()]));
    let (mut drafts, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (end, &group) in (1..).zip(&homeless) {
        bytes += index.group(group).disk_len();
        if bytes >= FULL_SEGMENT || end - start == draft::MAX_GROUPS || end == homeless.len() {
            drafts.push(Draft::new(folder, index, &homeless[start..end]));
            (start, bytes) = (end, 0);
        }
    }
    drafts
}
