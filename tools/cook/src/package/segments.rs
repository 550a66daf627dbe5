//! Chooses where one segment ends and the next begins.

use std::ops::Range;

/// Segments hold about this many bytes before compression.
const TARGET: u64 = 16 << 20;

/// Cuts a list of groups, each given as a hash of its name and its size.
///
/// Whether a cut follows a group depends on that group, and on those before it only through the least and
/// the greatest size of a segment. So an edit leaves the segments further on as they were.
pub(super) fn cut(groups: impl ExactSizeIterator<Item = (u64, u64)>) -> Vec<Range<usize>> {
    let (count, mut segments, mut start, mut bytes) = (groups.len(), Vec::new(), 0, 0);
    for (end, (hash, size)) in (1..).zip(groups) {
        bytes += size;
        let drawn = hash % (TARGET * 3 / 4) < size;
        if drawn && bytes >= TARGET / 4 || bytes >= TARGET * 2 || end == count {
            segments.push(start..end);
            (start, bytes) = (end, 0);
        }
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inserted_group_disturbs_only_the_segments_near_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut groups: Vec<_> = (0..20_000).map(|_| (rng.u64(..), rng.u64(..200_000))).collect();
        let contents = |groups: &[(u64, u64)]| {
            Vec::from_iter(cut(groups.iter().copied()).into_iter().map(|run| groups[run].to_vec()))
        };
        let before = contents(&groups);
        assert_eq!(before.concat(), groups);
        assert!((100..160).contains(&before.len()), "2 GB in {} segments", before.len());
        groups.insert(500, (rng.u64(..), 3 << 20));
        let changed = contents(&groups).iter().filter(|segment| !before.contains(segment)).count();
        assert!((1..=3).contains(&changed), "{changed} segments changed");
    }
}
