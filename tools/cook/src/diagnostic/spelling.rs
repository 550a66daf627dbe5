//! Finds the known name that an unknown one was probably meant to be.
//!
//! The answer never depends on the order in which the known names are given.

use std::cmp::Ordering;

use super::quoted;

/// The most names that a remedy lists.
const MAX_LISTED: usize = 60;
/// Names that differ over a longer stretch, in bytes, are unrelated. It bounds a comparison's cost.
const MAX_STRETCH: usize = 48;
/// A dictionary up to this size is searched in full.
const SMALL: usize = 64;
/// How many neighbours on each side a larger one compares, in each of its two orders.
const NEIGHBOURS: usize = 8;

/// The known name nearest to `name`, if one differs from it only in case or by about one edit in three.
///
/// ```
/// use cellstream_cook::table::nearest;
///
/// assert_eq!(nearest("mian", ["inside", "main"]), Some("main"));
/// assert_eq!(nearest("cellar", ["inside", "main"]), None);
/// ```
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.chars().count() / 3).max(1);
    let near = known.into_iter().filter_map(|known| Some((edits(name, known, allowed)?, known)));
    near.min().map(|(_, known)| known)
}

/// The remedy for an unknown name: the nearest known one, or else all of them if they are few.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> Option<String> {
    let choices = || Vec::from_iter(known.iter().map(|known| quoted(known))).join(", ");
    guess(name, known)
        .or_else(|| (1..=MAX_LISTED).contains(&known.len()).then(|| format!("the choices are {}", choices())))
}

fn guess(name: &str, known: &[&str]) -> Option<String> {
    nearest(name, known.iter().copied()).map(|nearest| format!("did you mean {}?", quoted(nearest)))
}

/// How many edits turn `a` into `b`, if no more than `allowed`. Swapping two neighbours is one edit.
fn edits(a: &str, b: &str, allowed: usize) -> Option<usize> {
    if a.eq_ignore_ascii_case(b) {
        return Some(usize::from(a != b));
    }
    let shared = |(x, y): (char, char)| (x == y).then(|| x.len_utf8());
    let head = a.chars().zip(b.chars()).map_while(shared).sum();
    let (a, b) = (&a[head..], &b[head..]);
    let tail: usize = a.chars().rev().zip(b.chars().rev()).map_while(shared).sum();
    let (a, b) = (&a[..a.len() - tail], &b[..b.len() - tail]);
    (a.len().max(b.len()) <= MAX_STRETCH)
        .then(|| strsim::osa_distance(a, b))
        .filter(|&edits| edits <= allowed)
}

/// Narrows any number of names to a few worth comparing, in logarithmic time.
///
/// A slip leaves a name's start or its end intact, so the name that was meant is nearly always a
/// neighbour when names are sorted from the front or from the back.
#[derive(Debug)]
pub(crate) struct Dictionary {
    by_start: Vec<Box<str>>,
    /// Places in `by_start`.
    by_end: Vec<usize>,
}

impl Dictionary {
    pub(crate) fn new(names: impl IntoIterator<Item = Box<str>>) -> Self {
        let mut by_start: Vec<_> = names.into_iter().collect();
        by_start.sort_unstable();
        let mut by_end: Vec<_> = (0..by_start.len()).collect();
        by_end.sort_unstable_by(|&a, &b| from_the_back(&by_start[a], &by_start[b]));
        Self { by_start, by_end }
    }

    /// Every name of a small dictionary; the neighbours of `name` in a large one.
    pub(crate) fn candidates(&self, name: &str) -> Vec<&str> {
        let names = &self.by_start;
        if names.len() <= SMALL {
            return names.iter().map(|known| &**known).collect();
        }
        let around = |place: usize| {
            let first = place.saturating_sub(NEIGHBOURS).min(names.len() - 2 * NEIGHBOURS);
            first..first + 2 * NEIGHBOURS
        };
        let front = around(names.partition_point(|known| **known < *name));
        let back = around(self.by_end.partition_point(|&known| from_the_back(&names[known], name).is_lt()));
        front.chain(self.by_end[back].iter().copied()).map(|known| &*names[known]).collect()
    }

    /// The remedy for an unknown name, as [`suggestion`] gives it.
    pub(crate) fn suggestion(&self, name: &str) -> Option<String> {
        let candidates = self.candidates(name);
        if self.by_start.len() <= SMALL { suggestion(name, &candidates) } else { guess(name, &candidates) }
    }
}

fn from_the_back(a: &str, b: &str) -> Ordering {
    a.bytes().rev().cmp(b.bytes().rev())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_anywhere_in_a_name_is_found_among_many() {
        let dictionary = Dictionary::new((0..20_000).map(|n| format!("forest/oak_{n}_trunk").into()));
        for slip in ["Forest/oak_777_trunk", "forest/oka_777_trunk", "forest/oak_777_trnk"] {
            assert_eq!(dictionary.suggestion(slip).unwrap(), "did you mean `forest/oak_777_trunk`?");
        }
        assert_eq!(dictionary.suggestion("zeppelin"), None);
    }

    #[test]
    fn a_tie_goes_the_same_way_in_any_order() {
        assert_eq!(nearest("cat", ["cut", "bat"]), Some("bat"));
        assert_eq!(nearest("cat", ["bat", "cut"]), Some("bat"));
    }

    #[test]
    fn case_and_accents_are_slips() {
        assert_eq!(nearest("MAIN", ["main", "rain"]), Some("main"));
        assert_eq!(nearest("épèe", ["épée", "剣"]), Some("épée"));
    }

    #[test]
    fn a_few_names_are_listed_when_none_is_near() {
        assert_eq!(suggestion("neither", &["or", "and"]).unwrap(), "the choices are `or`, `and`");
    }
}
