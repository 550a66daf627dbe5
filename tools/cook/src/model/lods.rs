//! Finds the nodes that are authored as coarser versions of others, by names such as `Rock_LOD1`.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

/// The most LODs that a mesh may have besides itself.
pub(super) const MAX_LODS: usize = 16;

/// Which nodes stand in for which, by their positions in a file.
#[derive(Debug, Default)]
pub(super) struct Lods {
    /// Each list starts with the finest.
    coarser: HashMap<usize, Vec<usize>>,
    stand_ins: HashSet<usize>,
}

impl Lods {
    /// `nodes` are those that have meshes. Where names repeat, the nth of each belong together.
    pub(super) fn by_name<'a>(nodes: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let (mut families, mut lods) = (HashMap::<_, BTreeMap<_, Vec<usize>>>::default(), Self::default());
        for (node, name) in nodes {
            let (family, number) = parse(name);
            families.entry(family).or_default().entry(number).or_default().push(node);
        }
        for family in families.values() {
            let finest = family.get(&Some(0)).or(family.get(&None));
            for (nth, &node) in finest.into_iter().flatten().enumerate() {
                lods.set(
                    node,
                    family.range(Some(1)..).filter_map(|(_, nodes)| nodes.get(nth).copied()).collect(),
                );
            }
        }
        lods
    }

    pub(super) fn set(&mut self, node: usize, coarser: Vec<usize>) {
        if !coarser.is_empty() {
            self.stand_ins.extend(&coarser);
            self.coarser.insert(node, coarser);
        }
    }

    pub(super) fn of(&self, node: usize) -> &[usize] {
        self.coarser.get(&node).map_or(&[], |nodes| nodes)
    }

    /// Whether a node's mesh is drawn only in place of another's.
    pub(super) fn is_stand_in(&self, node: usize) -> bool {
        self.stand_ins.contains(&node)
    }
}

/// A name without its `_LOD` part, and the number in that. Blender puts the `.001` of a duplicate last.
fn parse(name: &str) -> ((&str, &str), Option<u8>) {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit());
    let (stem, copy) = name.rsplit_once('.').filter(|(_, copy)| is_number(copy)).unwrap_or((name, ""));
    let numbered = stem.rsplit_once('_').and_then(|(stem, last)| {
        let (word, number) = last.split_at_checked(3).filter(|(_, number)| is_number(number))?;
        word.eq_ignore_ascii_case("lod").then_some((stem, Some(number.parse().ok()?)))
    });
    let (stem, number) = numbered.unwrap_or((stem, None));
    ((stem, copy), number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_its_stem_and_its_duplicate_number() {
        let names =
            ["a_LOD2", "a", "a_lod1", "b_LOD0.001", "b_LOD1.001", "b_LOD1", "b.001", "a_LODGE", "a_LOD+3"];
        let lods = Lods::by_name(names.into_iter().enumerate());
        assert_eq!([1, 3, 6].map(|node| lods.of(node)), [&[2, 0][..], &[4], &[]]);
        assert_eq!(Vec::from_iter((0..names.len()).filter(|&node| lods.is_stand_in(node))), [0, 2, 4]);
    }
}
