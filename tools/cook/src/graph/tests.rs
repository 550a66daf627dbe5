//! The guarantees of a grouping, against brute force.

use std::collections::{BTreeSet, HashSet};

use cellstream::pack::GroupId;
use fastrand::Rng;

use super::{Graph, Grouping};

/// With cycles, links to self, repeated links and roots, and objects that nothing requires.
fn random(rng: &mut Rng, count: u32) -> (Graph, Vec<u32>) {
    let links = |node| {
        let lowest = if rng.u8(..) < 30 { 0 } else { node };
        Vec::from_iter((0..rng.usize(0..4)).map(|_| rng.u32(lowest..count)))
    };
    let objects = (0..count).map(links).collect();
    (objects, (0..rng.u32(..=count)).map(|_| rng.u32(..count)).collect())
}

fn closure(graph: &Graph, start: u32) -> BTreeSet<u32> {
    let (mut seen, mut queue) = (BTreeSet::from([start]), vec![start]);
    while let Some(node) = queue.pop() {
        queue.extend(graph.links(node).iter().filter(|&&target| seen.insert(target)));
    }
    seen
}

/// Each group's members, in the order of the groups.
fn contents(grouping: &Grouping) -> Vec<&[u32]> {
    (0..grouping.members.len() as u32).map(|group| grouping.members.links(group)).collect()
}

/// Each seed's graph, grouped plainly and then under a recorded order.
fn for_each_grouping(check: impl Fn(u64, &Graph, &[u32], &Grouping)) {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let count = rng.u32(1..500);
        let (objects, roots) = random(&mut rng, count);
        let grouping = Grouping::new(&objects, &roots);
        check(seed, &objects, &roots, &grouping);
        check(seed, &objects, &roots, &grouping.led_by((0..20).map(|_| rng.u32(..count + 5))));
    }
}

#[test]
fn the_groups_of_a_root_hold_all_that_it_requires_and_nothing_else() {
    for_each_grouping(|seed, objects, roots, grouping| {
        let mut labels = vec![Vec::new(); objects.len()];
        for &root in roots {
            let groups = closure(&grouping.needs, grouping.home(root).0);
            let mut loaded =
                Vec::from_iter(groups.iter().flat_map(|&it| grouping.members.links(it)).copied());
            loaded.sort_unstable();
            assert_eq!(loaded, Vec::from_iter(closure(objects, root)), "seed {seed}, root {root}");
            loaded.iter().for_each(|&object| labels[object as usize].push(root));
        }
        for (object, label) in (0..).zip(&labels) {
            let is_listed = grouping.find(object).map(|it| grouping.members.links(it.0).contains(&object));
            assert_eq!(is_listed, (!label.is_empty()).then_some(true), "seed {seed}, object {object}");
        }
        let distinct: HashSet<_> = labels.iter().filter(|label| !label.is_empty()).collect();
        assert_eq!(grouping.members.len(), distinct.len(), "seed {seed}");
    });
}

#[test]
fn a_group_needs_just_those_that_it_links_into_and_all_come_before_it() {
    for_each_grouping(|seed, objects, _, grouping| {
        for (group, members) in (0..).zip(contents(grouping)) {
            let linked = members.iter().flat_map(|&member| objects.links(member));
            let homes = BTreeSet::from_iter(linked.map(|&it| grouping.home(it).0).filter(|&it| it != group));
            assert!(homes.iter().all(|&need| need < group), "seed {seed}, group {group}");
            assert_eq!(grouping.needs.links(group), Vec::from_iter(homes), "seed {seed}, group {group}");
        }
    });
}

/// Visits every way to part `objects`, with each part as a set of bits.
fn for_each_partition(objects: &[u32], parts: &mut Vec<u32>, visit: &mut impl FnMut(&[u32])) {
    let [object, rest @ ..] = objects else { return visit(parts) };
    for part in 0..parts.len() {
        parts[part] ^= 1 << object;
        for_each_partition(rest, parts, visit);
        parts[part] ^= 1 << object;
    }
    parts.push(1 << object);
    for_each_partition(rest, parts, visit);
    parts.pop();
}

#[test]
fn no_partition_that_loads_exactly_what_roots_require_has_fewer_groups() {
    for seed in 0..300 {
        let (objects, roots) = random(&mut Rng::with_seed(seed), 8);
        let required = Vec::from_iter(roots.iter().map(|&root| closure(&objects, root)));
        let stored = Vec::from_iter(BTreeSet::from_iter(required.iter().flatten().copied()));
        let required = Vec::from_iter(required.iter().map(|all| all.iter().map(|it| 1 << it).sum::<u32>()));
        let mut fewest = usize::MAX;
        for_each_partition(&stored, &mut Vec::new(), &mut |parts| {
            let loaded = |wanted: u32| parts.iter().filter(|&part| part & wanted != 0).sum::<u32>();
            if required.iter().all(|&wanted| loaded(wanted) == wanted) {
                fewest = fewest.min(parts.len());
            }
        });
        assert_eq!(Grouping::new(&objects, &roots).members.len(), fewest, "seed {seed}");
    }
}

#[test]
fn a_new_root_moves_only_the_groups_that_it_requires() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let (objects, mut roots) = random(&mut rng, 400);
        let (before, root) = (Grouping::new(&objects, &roots), rng.u32(..400));
        roots.insert(rng.usize(..=roots.len()), root);
        let (after, touched) = (Grouping::new(&objects, &roots), closure(&objects, root));
        let untouched = |grouping| {
            let others = |all: &[u32]| Vec::from_iter(all.iter().copied().filter(|it| !touched.contains(it)));
            Vec::from_iter(contents(grouping).into_iter().map(others).filter(|rest| !rest.is_empty()))
        };
        assert_eq!(untouched(&before), untouched(&after), "seed {seed}");
    }
}

#[test]
fn recorded_groups_come_first_each_behind_what_it_needs() {
    let objects = Graph::from_iter([vec![4], vec![], vec![5], vec![4, 5], vec![], vec![], vec![]]);
    let grouping = Grouping::new(&objects, &[0, 1, 2, 3]).led_by([6, 2, 1, 2]);
    assert_eq!(contents(&grouping), [[5], [2], [1], [4], [0], [3]]);
}

#[test]
fn a_long_chain_of_roots_gives_a_group_each() {
    let count = 200_000;
    let chain = Graph::from_iter((1..=count).map(|next| (next < count).then_some(next)));
    let grouping = Grouping::new(&chain, &Vec::from_iter(0..count));
    assert!((0..count).all(|root| grouping.home(root) == GroupId(count - 1 - root)));
}
