//! Finds the objects that are copies of one another, so that one of each is stored.

use std::hash::Hash;

use foldhash::HashMap;

use super::Graph;

/// Sharing anything smaller costs more than it saves: it tends to become a group, and so a read, of its own.
const MIN_BYTES: u64 = 4 << 10;

/// An object that may be merged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payload<Content, Rank> {
    pub content: Content,
    pub len: u64,
    /// Of some copies, the one with the least is kept.
    pub rank: Rank,
}

/// By object: the one to store in its place, or else itself.
///
/// Two payloads are copies if their contents are equal and their links, in order, lead to the same objects or
/// to copies. They are merged if they are large enough, or if merged ones link to them, so that whatever a
/// dropped object linked to has its place taken too. A payload must come after all that it links to.
pub(crate) fn originals<Content: Eq + Hash, Rank: Ord>(
    links: &Graph,
    payload: impl Fn(u32) -> Option<Payload<Content, Rank>>,
) -> Vec<u32> {
    // A class is named by its first object.
    let mut classes = Vec::from_iter(0..links.len() as u32);
    let (mut kept, mut merged, mut known) = (classes.clone(), vec![false; links.len()], HashMap::default());
    let mut has_copies = vec![false; links.len()];
    for object in 0..links.len() as u32 {
        let Some(Payload { content, len, rank }) = payload(object) else { continue };
        let linked = Vec::from_iter(links.links(object).iter().map(|&to| classes[to as usize]));
        let (class, least) = known.entry((content, linked)).or_insert((object, None));
        classes[object as usize] = *class;
        (has_copies[*class as usize], merged[*class as usize]) = (*class != object, len >= MIN_BYTES);
        if least.as_ref().is_none_or(|least| rank < *least) {
            (kept[*class as usize], *least) = (object, Some(rank));
        }
    }
    for class in (0..links.len()).rev() {
        if merged[class] && has_copies[class] {
            links.links(class as u32).iter().for_each(|&to| merged[classes[to as usize] as usize] = true);
        }
    }
    let original = |(object, &class)| if merged[class as usize] { kept[class as usize] } else { object };
    (0..).zip(&classes).map(original).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An object and all below it, written out as a tree. What is no payload is itself alone.
    fn unfold(links: &Graph, contents: &[Option<u64>], object: u32) -> String {
        let Some(content) = contents[object as usize] else { return format!("#{object}") };
        let below = links.links(object).iter().map(|&to| unfold(links, contents, to));
        format!("{content}({})", Vec::from_iter(below).join(","))
    }

    #[test]
    fn just_the_large_copies_and_what_they_link_to_are_merged() {
        let mut merges = 0;
        for seed in 0..200 {
            let (mut rng, count) = (fastrand::Rng::with_seed(seed), 60);
            let sizes = [None, Some(1), Some(MIN_BYTES - 1), Some(MIN_BYTES), Some(MIN_BYTES + 1)];
            let contents = Vec::from_iter((0..count).map(|_| sizes[rng.usize(..sizes.len())]));
            let ranks = Vec::from_iter((0..count).map(|_| rng.u64(..)));
            let links = Graph::from_iter(
                (0..count).map(|it| Vec::from_iter((0..rng.u32(..3).min(it)).map(|_| rng.u32(..it)))),
            );
            let payload =
                |it| contents[it as usize].map(|len| Payload { content: len, len, rank: ranks[it as usize] });
            let originals = originals(&links, payload);

            let trees = Vec::from_iter((0..count).map(|object| unfold(&links, &contents, object)));
            let copies =
                |of: u32| Vec::from_iter((0..count).filter(|&it| trees[it as usize] == trees[of as usize]));
            let large =
                (0..count).filter(|&it| contents[it as usize] >= Some(MIN_BYTES) && copies(it).len() > 1);
            let below_copies =
                |it: u32| links.links(it).iter().copied().filter(move |_| copies(it).len() > 1);
            let is_below = Graph::from_iter((0..count).map(below_copies)).reached(large);
            for object in 0..count {
                let is_merged = copies(object).iter().any(|&copy| is_below[copy as usize]);
                let first = copies(object).into_iter().min_by_key(|&copy| ranks[copy as usize]);
                let expected = first.filter(|_| is_merged).unwrap_or(object);
                assert_eq!(originals[object as usize], expected, "seed {seed}, object {object}");
                merges += u32::from(expected != object && !links.links(object).is_empty());
            }
        }
        assert!(merges > 100, "only {merges} objects with links were merged");
    }
}
