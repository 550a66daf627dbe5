//! Labels each object with the set of roots that require it, in one pass from the roots down.
//!
//! Most objects are linked to from one label, and inherit it. Only where labels meet is a union taken, once for
//! each distinct meeting; and those meetings are also all the links between labels.

use foldhash::HashMap;

use super::Graph;
use super::components::{Components, REACHED};
use super::root_sets::{RootSet, RootSets};

/// Set in a slot or a value that is the number of a root.
const ROOT: u32 = 1 << 30;
/// Set in a slot that holds the position of a list.
const LIST: u32 = 1 << 31;

/// Labels are numbered from zero, as they are met.
#[derive(Debug)]
pub(super) struct Labelling {
    /// By object: its label, or [`UNREACHED`](super::components::UNREACHED).
    pub labels: Vec<u32>,
    /// By label.
    pub sets: Vec<RootSet>,
    pub store: RootSets,
    /// Each label with another that its objects link to. There are repeats.
    pub links: Vec<(u32, u32)>,
}

impl Labelling {
    pub(super) fn new(objects: &Graph, roots: &[u32]) -> Self {
        let (components, slots) = Components::find(objects, roots);
        let mut inflow = Inflow { slots, entries: Vec::new(), free: Vec::new() };
        (0..).zip(roots).for_each(|(number, &root)| inflow.add(root, ROOT | number));
        let (mut meetings, mut met) = (Meetings::new(roots.len()), Vec::new());
        components.for_each_from_above(|members| {
            let label = match *members {
                [only] if inflow.slots[only as usize] < ROOT => inflow.slots[only as usize],
                _ => {
                    members.iter().for_each(|&member| inflow.take(member, &mut met));
                    let label = meetings.join(&mut met);
                    members.iter().for_each(|&member| inflow.slots[member as usize] = label);
                    label
                }
            };
            for &member in members {
                objects.links(member).iter().for_each(|&target| inflow.add(target, label));
            }
        });
        let Meetings { sets, store, links, .. } = meetings;
        Self { labels: inflow.slots, sets, store, links }
    }
}

/// The labels and roots that flow into each object.
struct Inflow {
    /// By object: [`REACHED`] if there is none yet, the only one, or a list. In the end, its own label.
    slots: Vec<u32>,
    /// A value, and what the slot held before it.
    entries: Vec<(u32, u32)>,
    free: Vec<u32>,
}

impl Inflow {
    #[inline]
    fn add(&mut self, object: u32, value: u32) {
        let slot = &mut self.slots[object as usize];
        // One test for both usual cases, which alternate too freely to predict.
        let before = std::hint::select_unpredictable(*slot == REACHED, value, *slot);
        *slot = before;
        if before != value {
            self.add_to_list(object, value, before);
        }
    }

    #[inline(never)]
    fn add_to_list(&mut self, object: u32, value: u32, before: u32) {
        if before >= LIST && self.entries[(before - LIST) as usize].0 == value {
            return;
        }
        let at = self.free.pop().unwrap_or_else(|| {
            self.entries.push((0, 0));
            self.entries.len() as u32 - 1
        });
        self.entries[at as usize] = (value, before);
        self.slots[object as usize] = LIST | at;
    }

    fn take(&mut self, object: u32, values: &mut Vec<u32>) {
        let mut slot = self.slots[object as usize];
        while (LIST..REACHED).contains(&slot) {
            let (value, before) = self.entries[(slot - LIST) as usize];
            values.push(value);
            self.free.push(slot - LIST);
            slot = before;
        }
        values.extend((slot != REACHED).then_some(slot));
    }
}

/// Gives a label to each combination of labels and roots.
struct Meetings {
    known: HashMap<Box<[u32]>, u32>,
    label_of: HashMap<RootSet, u32>,
    sets: Vec<RootSet>,
    store: RootSets,
    links: Vec<(u32, u32)>,
}

impl Meetings {
    fn new(roots: usize) -> Self {
        let (known, label_of, sets, links) = Default::default();
        Self { known, label_of, sets, store: RootSets::new(roots), links }
    }

    /// Leaves `values` empty.
    fn join(&mut self, values: &mut Vec<u32>) -> u32 {
        values.sort_unstable();
        values.dedup();
        let label = match **values {
            [only] if only < ROOT => only,
            _ => self.known.get(&values[..]).copied().unwrap_or_else(|| self.unite(values)),
        };
        values.clear();
        label
    }

    fn unite(&mut self, sorted: &[u32]) -> u32 {
        let (labels, roots) = sorted.split_at(sorted.partition_point(|&value| value < ROOT));
        let own = Vec::from_iter(roots.iter().map(|&root| self.store.singleton((root - ROOT) as usize)));
        let set = self.store.union(labels.iter().map(|&label| self.sets[label as usize]).chain(own));
        let label = *self.label_of.entry(set).or_insert_with(|| {
            self.sets.push(set);
            self.sets.len() as u32 - 1
        });
        self.links.extend(labels.iter().filter(|&&from| from != label).map(|&from| (from, label)));
        self.known.insert(sorted.into(), label);
        label
    }
}
