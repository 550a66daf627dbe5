//! The files in which a site serves groups. They all follow from the index, which does not list them.
//!
//! A large group is cut into parts, so that an interrupted download loses little. Small groups are also served
//! together, so that a first install does not make a request for each.

use crate::pack::index::Index;
use crate::pack::sections::{Malformed, require};
use crate::pack::{ContentHash, GroupId, StoredBlock};

/// Blocks in a part, which make at most 4 MiB.
const PART_BLOCKS: usize = 16;
/// A group of fewer stored bytes is in a bundle.
const SMALL: usize = 32 << 10;
/// A bundle ends after about one group in this many, or once it has [`FULL_BUNDLE`] bytes.
const USUAL_MEMBERS: u8 = 64;
const FULL_BUNDLE: usize = 2 << 20;
/// About the bytes in the headers of a request and its response.
const REQUEST_COST: usize = 512;

/// Some blocks of one group, as they are stored.
#[derive(Clone, Copy, Debug)]
pub(in crate::install) struct Part<'a> {
    /// It covers the blocks' checksums, since one group can be compressed in several ways.
    pub name: ContentHash,
    pub group: GroupId,
    /// Where it starts among the group's stored bytes.
    pub start: u64,
    pub len: usize,
    blocks: &'a [StoredBlock],
}

impl<'a> Part<'a> {
    pub(in crate::install) fn all_of(index: &'a Index, group: GroupId) -> impl Iterator<Item = Self> {
        let hash = index.groups[group.index()].hash;
        index.group(group).blocks.chunks(PART_BLOCKS).scan(0, move |end: &mut u64, blocks| {
            let (start, len) = (*end, blocks.iter().map(|block| block.len as usize).sum());
            *end += len as u64;
            let named = [bytemuck::bytes_of(&hash), &start.to_le_bytes(), bytemuck::cast_slice(blocks)];
            Some(Self { name: ContentHash::of(&named.concat()), group, start, len, blocks })
        })
    }

    /// Checks the checksums of its `len` bytes.
    pub(in crate::install) fn check(&self, mut bytes: &[u8]) -> Result<(), Malformed> {
        self.blocks
            .iter()
            .try_for_each(|block| block.check(bytes.split_off(..block.len as usize).unwrap_or_default()))
    }
}

/// One file of a site: a part, or a bundle of them one after another.
#[derive(Clone, Debug)]
pub(in crate::install) struct Parcel<'a> {
    pub parts: Vec<Part<'a>>,
}

impl<'a> Parcel<'a> {
    /// Every parcel that a site has for `index`.
    pub(in crate::install) fn all_of(index: &'a Index) -> Vec<Self> {
        let singles = index.group_ids().flat_map(|group| Part::all_of(index, group)).map(Self::single);
        singles.chain(runs(index).into_iter().filter(|run| run.parts.len() > 1)).collect()
    }

    fn single(part: Part<'a>) -> Self {
        Self { parts: vec![part] }
    }

    pub(in crate::install) fn name(&self) -> ContentHash {
        match &self.parts[..] {
            [part] => part.name,
            parts => {
                ContentHash::of(bytemuck::cast_slice(&Vec::from_iter(parts.iter().map(|part| part.name))))
            }
        }
    }

    pub(in crate::install) fn len(&self) -> usize {
        self.parts.iter().map(|part| part.len).sum()
    }

    /// Each part, with its share of the parcel's `len` bytes.
    pub(in crate::install) fn split<'b>(
        &self,
        mut bytes: &'b [u8],
    ) -> impl Iterator<Item = (&Part<'a>, &'b [u8])> {
        self.parts.iter().map(move |part| (part, bytes.split_off(..part.len).unwrap_or_default()))
    }

    pub(in crate::install) fn check(&self, bytes: &[u8]) -> Result<(), Malformed> {
        require(bytes.len() == self.len(), "it has the wrong size")?;
        self.split(bytes).try_for_each(|(part, bytes)| part.check(bytes))
    }
}

/// The parcels that bring every missing part for the least traffic, headers included.
pub(in crate::install) fn parcels_for<'a>(
    index: &'a Index,
    is_missing: impl Fn(&Part<'a>) -> bool,
) -> Vec<Parcel<'a>> {
    let mut chosen = Vec::new();
    for run in runs(index) {
        let missing = Vec::from_iter(run.parts.iter().copied().filter(&is_missing));
        if run.len() + REQUEST_COST <= missing.iter().map(|part| part.len + REQUEST_COST).sum() {
            chosen.push(run);
        } else {
            chosen.extend(missing.into_iter().map(Parcel::single));
        }
    }
    chosen
}

/// Every part once: the small groups in their bundles, and the others alone.
fn runs(index: &Index) -> Vec<Parcel<'_>> {
    let (mut runs, mut bundle, mut len) = (Vec::new(), Vec::new(), 0);
    for part in index.group_ids().flat_map(|group| Part::all_of(index, group)) {
        if part.start > 0 || part.len >= SMALL {
            runs.push(Parcel::single(part));
            continue;
        }
        bundle.push(part);
        len += part.len;
        // As its members decide where a bundle ends, an edit leaves those further on as they were.
        if bytemuck::bytes_of(&part.name)[0].is_multiple_of(USUAL_MEMBERS) || len >= FULL_BUNDLE {
            runs.push(Parcel { parts: std::mem::take(&mut bundle) });
            len = 0;
        }
    }
    runs.extend((!bundle.is_empty()).then_some(Parcel { parts: bundle }));
    runs
}
