//! Grouping 17M objects with 60M links under 31,000 roots, against one traversal for each root.
//!
//! Ours also orders the groups and lists their members and needs, and fails if that takes 1 GiB with the graph
//! itself. The peer only labels. Both have one thread, and the peer is so slow that it runs once.

mod game;
mod traversal;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use anyhow::{Result, ensure};
use cellstream_cook::graph::{Graph, Grouping};

use crate::contest::{Contest, Sample};
use crate::os;

const MAX_MEMORY: u64 = 1 << 30;

struct Labelling {
    objects: Graph,
    roots: Vec<u32>,
    /// What the process held before this row.
    other_memory: u64,
    peer: Option<Sample>,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    os::reset_peak_memory()?;
    let other_memory = os::peak_memory()?;
    let (objects, roots) = game::generate();
    Ok(Box::new(Labelling { objects, roots, other_memory, peer: None }))
}

impl Contest for Labelling {
    fn ours(&mut self) -> Result<Sample> {
        os::reset_peak_memory()?;
        let start = Instant::now();
        let grouping = Grouping::new(&self.objects, &self.roots);
        let figure = start.elapsed().as_secs_f64() * 1e3;
        let memory = os::peak_memory()?.saturating_sub(self.other_memory);
        ensure!(memory < MAX_MEMORY, "grouping took {} MiB", memory >> 20);
        let homes = (0..self.objects.len() as u32).map(|object| grouping.find(object).map(|group| group.0));
        Ok(Sample { figure, answer: digest(homes) })
    }

    fn peer(&mut self) -> Result<Sample> {
        Ok(*self.peer.get_or_insert_with(|| {
            let start = Instant::now();
            let labels = traversal::label(&self.objects, &self.roots);
            let figure = start.elapsed().as_secs_f64() * 1e3;
            Sample { figure, answer: digest(labels.into_iter().map(|label| label.checked_sub(1))) }
        }))
    }
}

/// Of which objects lie together and which are stripped, whatever the groups' numbers.
fn digest(homes: impl Iterator<Item = Option<u32>>) -> u64 {
    let (mut hasher, mut firsts) = (DefaultHasher::new(), Vec::<Option<u32>>::new());
    for (object, home) in (0..).zip(homes) {
        let first = home.map(|home| {
            firsts.resize(firsts.len().max(home as usize + 1), None);
            *firsts[home as usize].get_or_insert(object)
        });
        first.hash(&mut hasher);
    }
    hasher.finish()
}
