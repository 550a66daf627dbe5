//! Turns drafts into segments: with what is on the disk if it can, and with downloads if it must.

use std::fs;

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use super::session::Session;
use super::site::{Parcel, Part, SiteFile, parcels_for};
use super::stock::{Stock, read_part};
use super::{InstallError, Stage};
use crate::pack::index::{Index, SegmentRecord};
use crate::pack::{GroupId, PackError};

/// A part, and where it goes.
#[derive(Clone, Copy)]
struct Slot<'a> {
    part: Part<'a>,
    draft: &'a Draft,
    offset: u64,
}

impl Slot<'_> {
    fn write(&self, bytes: &[u8]) -> Result<(), PackError> {
        self.draft.write(self.offset, bytes).map_err(PackError::unwritable(&self.draft.path))
    }
}

/// The gaps, by each one's [`key`].
type Gaps<'a> = HashMap<(GroupId, u64), Slot<'a>>;

fn key(part: &Part<'_>) -> (GroupId, u64) {
    (part.group, part.start)
}

/// Returns what each draft has become, and how many groups were downloaded.
pub(super) fn fill(
    drafts: &[Draft],
    index: &Index,
    stock: &Stock,
    session: &Session<'_>,
) -> Result<(Vec<SegmentRecord>, usize), InstallError> {
    let mut slots = Vec::new();
    for draft in drafts {
        draft.start().map_err(PackError::unwritable(&draft.path))?;
        for &(group, offset) in &draft.groups {
            slots.extend(Part::all_of(index, group).map(|part| Slot {
                part,
                draft,
                offset: offset + part.start,
            }));
        }
    }
    let gaps = reuse(slots, stock, session)?;
    stock.discard_drafts_but(drafts);
    download(&gaps, index, session)?;
    let downloaded: HashSet<_> = gaps.keys().map(|&(group, _)| group).collect();
    Ok((finish(drafts, index, session)?, downloaded.len()))
}

fn reuse<'a>(slots: Vec<Slot<'a>>, stock: &Stock, session: &Session<'_>) -> Result<Gaps<'a>, InstallError> {
    let (likely, gaps): (Vec<_>, Vec<_>) = slots.into_iter().partition(|slot| stock.may_have(&slot.part));
    let try_to_fill = |slot: &Slot<'a>| {
        if read_part(&slot.draft.path, slot.offset, &slot.part).is_ok() {
            return Ok(None);
        }
        stock.find(&slot.part).map_or(Ok(Some(*slot)), |bytes| Ok(slot.write(&bytes).map(|()| None)?))
    };
    let unfilled = session.work(Stage::Reusing, &likely, |slot| slot.part.len as u64, try_to_fill)?;
    Ok(gaps.into_iter().chain(unfilled.into_iter().flatten()).map(|slot| (key(&slot.part), slot)).collect())
}

fn download(gaps: &Gaps<'_>, index: &Index, session: &Session<'_>) -> Result<(), InstallError> {
    let fetch = |parcel: &Parcel<'_>| {
        let check = |bytes: Vec<u8>| parcel.check(&bytes).map(|()| bytes);
        let bytes = session.fetch(SiteFile::Parcel(parcel.name()), parcel.len(), check)?;
        let mut wanted =
            parcel.split(&bytes).filter_map(|(part, bytes)| Some((gaps.get(&key(part))?, bytes)));
        Ok(wanted.try_for_each(|(slot, bytes)| slot.write(bytes))?)
    };
    let parcels = parcels_for(index, |part| gaps.contains_key(&key(part)));
    session.work(Stage::Downloading, &parcels, |parcel| parcel.len() as u64, fetch).map(drop)
}

fn finish(
    drafts: &[Draft],
    index: &Index,
    session: &Session<'_>,
) -> Result<Vec<SegmentRecord>, InstallError> {
    let finish = |&(position, draft): &(usize, &Draft)| {
        let checked = draft.finish(index).map_err(PackError::unwritable(&draft.path))?;
        checked.map(|segment| (position, segment)).map_err(|cause| {
            // Its parts pass their checksums, so the next sync would take them up again.
            let _ = fs::remove_file(&draft.path);
            InstallError::Damaged { file: session.origin.name(), cause }
        })
    };
    let numbered = Vec::from_iter(drafts.iter().enumerate());
    let mut finished = session.work(Stage::Checking, &numbered, |(_, draft)| draft.len, finish)?;
    finished.sort_unstable_by_key(|&(position, _)| position);
    Ok(finished.into_iter().map(|(_, segment)| segment).collect())
}
