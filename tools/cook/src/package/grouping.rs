//! Puts objects into groups: one for each distinct set of roots that require them.
//!
//! A root then loads all that it requires and nothing else, each object is stored once, and no grouping
//! with those two properties has fewer groups. A group needs only groups that more roots require, so the
//! graph of groups has no cycle.

use cellstream::pack::GroupId;

use super::graph::{Graph, UNREACHED};
use super::root_sets::{Label, RootSets};

#[derive(Debug)]
pub(super) struct Grouping {
    /// By object: its group, or [`UNREACHED`].
    homes: Vec<u32>,
    /// From each group to its objects.
    pub members: Graph,
    /// From each group to those that it links into, in ascending order. All come before it.
    pub needs: Graph,
}

impl Grouping {
    /// Groups come in the order that a walk from each of `roots` in turn finishes them, so what one root
    /// is the first to need lies together.
    pub(super) fn new(objects: &Graph, roots: &[u32]) -> Self {
        let (labels, label_count) = label(objects, roots);
        let by_label = Self::of(objects, labels, label_count);
        let order = by_label.needs.components(roots.iter().map(|&root| by_label.homes[root as usize]));
        let renumber = |&home: &u32| if home == UNREACHED { home } else { order.of[home as usize] };
        Self::of(objects, by_label.homes.iter().map(renumber).collect(), order.members.len())
    }

    /// The group of an object that some root requires.
    pub(super) fn home(&self, object: u32) -> GroupId {
        GroupId(self.homes[object as usize])
    }

    pub(super) fn has(&self, object: u32) -> bool {
        self.homes[object as usize] != UNREACHED
    }

    fn of(objects: &Graph, homes: Vec<u32>, count: usize) -> Self {
        let mut sorted: Vec<_> = (0..homes.len() as u32).collect();
        sorted.sort_by_key(|&object| homes[object as usize]);
        let (mut members, mut needs, mut rest, mut linked) =
            (Graph::new(), Graph::new(), &sorted[..], Vec::new());
        for group in 0..count as u32 {
            let own;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|&&object| homes[object as usize] == group).count());
            let links = own.iter().flat_map(|&object| objects.links(object));
            linked.extend(links.map(|&target| homes[target as usize]).filter(|&home| home != group));
            linked.sort_unstable();
            linked.dedup();
            members.push(own.iter().copied());
            needs.push(linked.drain(..));
        }
        Self { homes, members, needs }
    }
}

/// The labels that flow into each component, as linked lists in one array.
struct Inflow {
    /// By component: its latest entry.
    heads: Vec<u32>,
    /// A label and the entry before it. The first ends every list.
    entries: Vec<(Label, u32)>,
}

impl Inflow {
    fn add(&mut self, component: u32, label: Label) {
        let head = &mut self.heads[component as usize];
        if self.entries[*head as usize].0 != label {
            self.entries.push((label, *head));
            *head = self.entries.len() as u32 - 1;
        }
    }

    fn of(&self, component: u32) -> impl Iterator<Item = Label> {
        let mut at = self.heads[component as usize];
        std::iter::from_fn(move || {
            let (label, before) = self.entries[at as usize];
            (std::mem::replace(&mut at, before) != 0).then_some(label)
        })
    }
}

/// Numbers each object by the set of roots that reach it. Returns those numbers and a bound on them.
fn label(objects: &Graph, roots: &[u32]) -> (Vec<u32>, usize) {
    let (components, mut sets) = (objects.components(roots.iter().copied()), RootSets::new(roots.len()));
    let mut inflow = Inflow { heads: vec![0; components.members.len()], entries: vec![(Label::EMPTY, 0)] };
    for (number, &root) in roots.iter().enumerate() {
        inflow.add(components.of[root as usize], sets.singleton(number));
    }
    let mut labels = vec![UNREACHED; objects.len()];
    for component in (0..components.members.len() as u32).rev() {
        let label = sets.union(inflow.of(component));
        for &member in components.members.links(component) {
            labels[member as usize] = label.index() as u32;
            objects
                .links(member)
                .iter()
                .for_each(|&target| inflow.add(components.of[target as usize], label));
        }
    }
    (labels, sets.len())
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use super::*;

    fn closure(graph: &Graph, start: u32) -> BTreeSet<u32> {
        let (mut seen, mut queue) = (BTreeSet::from([start]), vec![start]);
        while let Some(node) = queue.pop() {
            queue.extend(graph.links(node).iter().filter(|&&target| seen.insert(target)));
        }
        seen
    }

    #[test]
    fn groups_are_exact_acyclic_and_fewest() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (count, mut objects) = (rng.u32(1..600), Graph::new());
            for node in 0..count {
                let lowest = if rng.u8(..) < 30 { 0 } else { node };
                objects.push((0..rng.usize(0..4)).map(|_| rng.u32(lowest..count)));
            }
            let share = rng.u8(..);
            let roots: Vec<_> = (0..count).filter(|_| rng.u8(..) < share).collect();
            let grouping = Grouping::new(&objects, &roots);

            let mut labels = vec![Vec::new(); count as usize];
            for &root in &roots {
                let groups = closure(&grouping.needs, grouping.home(root).0);
                let mut loaded =
                    Vec::from_iter(groups.iter().flat_map(|&group| grouping.members.links(group)).copied());
                loaded.sort_unstable();
                assert_eq!(loaded, Vec::from_iter(closure(&objects, root)), "seed {seed}, root {root}");
                loaded.iter().for_each(|&object| labels[object as usize].push(root));
            }
            let distinct: HashSet<_> = labels.iter().filter(|label| !label.is_empty()).collect();
            assert_eq!(grouping.members.len(), distinct.len(), "seed {seed}");
            let mut groups = 0..grouping.needs.len() as u32;
            assert!(
                groups.all(|group| grouping.needs.links(group).iter().all(|&need| need < group)),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn a_long_chain_of_roots_gives_a_group_each() {
        let (count, mut chain) = (200_000, Graph::new());
        (1..=count).for_each(|next| chain.push((next < count).then_some(next)));
        let grouping = Grouping::new(&chain, &Vec::from_iter(0..count));
        assert!((0..count).all(|root| grouping.home(root) == GroupId(count - 1 - root)));
    }
}
