//! The requests that load one root of 0 A.D. with nothing resident, as the mean over all its roots, against the
//! same groups in random order.
//!
//! The game is cooked at its real size. Requests are counted by the reader's own rule, and ours may read at most
//! a tenth more bytes than its groups hold. The peer has as many segments, aligned in the same way.

use anyhow::{Result, ensure};
use cellstream::io::{Extent, FileId, PAGE};
use cellstream::pack::{GroupId, GroupInfo, Pack};
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::inputs;

struct Layout {
    pack: Pack,
    /// By root: all its groups.
    loads: Vec<Vec<GroupId>>,
    rng: Rng,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let pack = Pack::open(inputs::cooked(&inputs::real_game()?)?)?;
    let loads = pack.roots().map(|root| pack.closure([pack.root(root).group])).collect();
    Ok(Box::new(Layout { pack, loads, rng: Rng::with_seed(1) }))
}

impl Layout {
    /// The answer is the bytes that were wanted. Also returns those that were read.
    fn count(&self, groups: &[GroupInfo<'_>]) -> (Sample, u64) {
        let (mut requests, mut wanted, mut read) = (0, 0, 0);
        for load in &self.loads {
            let mut extents = Vec::from_iter(load.iter().flat_map(|group| groups[group.index()].extents()));
            wanted += extents.iter().map(|extent| extent.len as u64).sum::<u64>();
            for pages in Extent::merge(&mut extents) {
                (requests, read) = (requests + 1, read + pages.end - pages.start);
            }
        }
        (Sample { figure: f64::from(requests) / self.loads.len() as f64, answer: wanted }, read)
    }
}

impl Contest for Layout {
    fn ours(&mut self) -> Result<Sample> {
        let (sample, read) = self.count(&Vec::from_iter(self.pack.groups().map(|it| self.pack.group(it))));
        ensure!(read <= sample.answer * 11 / 10, "{read} bytes were read for {}", sample.answer);
        Ok(sample)
    }

    fn peer(&mut self) -> Result<Sample> {
        let mut groups = Vec::from_iter(self.pack.groups().map(|it| self.pack.group(it)));
        let segment =
            self.pack.segments().map(|(_, len)| len).sum::<u64>() / self.pack.segments().len() as u64;
        let (mut shuffled, mut file, mut end) = (Vec::from_iter(&mut groups), 0, 0_u64);
        self.rng.shuffle(&mut shuffled);
        for group in shuffled {
            if end >= segment {
                (file, end) = (file + 1, 0);
            }
            let align = if group.extents().all(|extent| extent.in_place) { PAGE as u64 } else { 1 };
            (group.file, group.offset) = (FileId(file), end.next_multiple_of(align));
            end = (group.offset + group.stored_len()).next_multiple_of(align);
        }
        Ok(self.count(&groups).0)
    }
}
