//! Puts objects into groups, and the groups in order.

use std::cmp::Reverse;

use cellstream::pack::GroupId;

use super::Graph;
use super::components::UNREACHED;
use super::labels::Labelling;

/// A group for each distinct set of roots that require some object.
///
/// A root then loads all that it requires and nothing else, each object is stored once, and no grouping with
/// those two properties has fewer groups. A group needs only groups that more roots require, so the graph of
/// groups has no cycle.
///
/// ```
/// use cellstream_cook::graph::{Graph, Grouping};
///
/// // The roots 0 and 1 share a cycle of two objects, and nothing requires the last.
/// let objects = Graph::from_iter([vec![2], vec![3], vec![3], vec![2], vec![0]]);
/// let grouping = Grouping::new(&objects, &[0, 1]);
/// assert_eq!(grouping.members, Graph::from_iter([vec![2, 3], vec![0], vec![1]]));
/// assert_eq!(grouping.needs.links(grouping.home(1).0), [0]);
/// assert_eq!(grouping.find(4), None);
/// ```
#[derive(Debug)]
pub struct Grouping {
    /// By object: its group, or [`UNREACHED`].
    homes: Vec<u32>,
    /// From each group to its objects, in ascending order.
    pub members: Graph,
    /// From each group to those that it links into, in ascending order. All come before it.
    pub needs: Graph,
}

impl Grouping {
    /// Groups what `roots` require through the links of `objects`.
    ///
    /// The groups are ordered so that a root's lie close together: by how many roots share them, in powers of
    /// four, and then by the first root in which they differ. So put like roots side by side, as sorting by name
    /// does. Two groups change places only if the roots that require them change.
    ///
    /// # Panics
    /// If a root, or the target of a link that is followed, is not in `objects`.
    pub fn new(objects: &Graph, roots: &[u32]) -> Self {
        let Labelling { labels, sets, store, links } = Labelling::new(objects, roots);
        let sizes = store.sizes();
        let mut order = Vec::from_iter(0..sets.len() as u32);
        // Both keys put a set before its subsets, and so a group before all that need it.
        order.sort_unstable_by(|&one, &other| {
            let [one, other] = [one, other].map(|label| sets[label as usize]);
            let [wide, other_wide] = [one, other].map(|set| Reverse(sizes[set.index()].ilog(4)));
            wide.cmp(&other_wide).then_with(|| store.compare(one, other))
        });
        drop(store);
        Self::arranged(labels, links, &order)
    }

    /// Puts first the groups of `objects`, in the order that they are listed, each after all that it needs.
    /// The others keep their order. Objects that are in no group are passed over.
    #[must_use]
    pub fn led_by(self, objects: impl IntoIterator<Item = u32>) -> Self {
        let mut turns = vec![usize::MAX; self.needs.len()];
        for (turn, group) in objects.into_iter().filter_map(|object| self.find(object)).enumerate() {
            turns[group.index()] = turns[group.index()].min(turn);
        }
        let (mut order, mut links) = (Vec::from_iter(0..self.needs.len() as u32), Vec::new());
        for &group in order.iter().rev() {
            for &need in self.needs.links(group) {
                turns[need as usize] = turns[need as usize].min(turns[group as usize]);
                links.push((group, need));
            }
        }
        order.sort_by_key(|&group| turns[group as usize]);
        Self::arranged(self.homes, links, &order)
    }

    /// Cuts each group into parts whose objects have one tier, the lowest first. `tiers` is by object, and within
    /// a group no link of `objects` may lead to a higher one.
    pub(crate) fn split(self, objects: &Graph, tiers: &[u16]) -> Self {
        let (mut homes, mut count, mut present) = (self.homes, 0, Vec::new());
        for members in (0..self.members.len() as u32).map(|group| self.members.links(group)) {
            present.clear();
            present.extend(members.iter().map(|&member| tiers[member as usize]));
            present.sort_unstable();
            present.dedup();
            for &member in members {
                homes[member as usize] =
                    count + present.partition_point(|&it| it < tiers[member as usize]) as u32;
            }
            count += present.len() as u32;
        }
        let housed = (0..).zip(&homes).filter(|&(_, &home)| home != UNREACHED);
        let links =
            housed.flat_map(|(object, &home)| objects.links(object).iter().map(move |&to| (home, to)));
        let links =
            links.map(|(home, to)| (home, homes[to as usize])).filter(|(from, to)| from != to).collect();
        Self::arranged(homes, links, &Vec::from_iter(0..count))
    }

    /// The group of an object, unless no root requires it.
    pub fn find(&self, object: u32) -> Option<GroupId> {
        self.homes.get(object as usize).filter(|&&home| home != UNREACHED).map(|&home| GroupId(home))
    }

    /// The group of a root, or of an object that one requires.
    ///
    /// # Panics
    /// For any other object.
    pub fn home(&self, object: u32) -> GroupId {
        self.find(object).expect("some root requires the object")
    }

    /// Renumbers the groups of `homes` and `links` by their places in `order`.
    fn arranged(mut homes: Vec<u32>, mut links: Vec<(u32, u32)>, order: &[u32]) -> Self {
        let mut places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &group)| places[group as usize] = place);
        homes.iter_mut().for_each(|home| *home = places.get(*home as usize).copied().unwrap_or(UNREACHED));
        links.iter_mut().for_each(|(from, to)| (*from, *to) = (places[*from as usize], places[*to as usize]));
        links.sort_unstable();
        links.dedup();
        let housed = homes.iter().copied().zip(0..).filter(|&(home, _)| home != UNREACHED);
        let members = Graph::of_links(order.len(), housed);
        Self { members, needs: Graph::of_links(order.len(), links.iter().copied()), homes }
    }
}
