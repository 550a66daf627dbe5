//! The cost of a node, when a graph of 100 layers of 100 runs again. Each node below the first layer
//! has one to four parents, anywhere in the layer above.
//!
//! The peer is what an expert builds on rayon: flat arrays of counters that reset themselves, no
//! counter for a single parent, and one ready successor run inline. The answer comes from an untimed
//! run in which every node digests its parents' results.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

use anyhow::Result;
use cellstream_jobs::Graph;

use super::{Effort, Pools, mean_seconds, mix};
use crate::contest::{Contest, Sample};

const WIDTH: usize = 100;
const NODES: usize = 100 * WIDTH;

pub(crate) fn prepare_empty() -> Result<Box<dyn Contest>> {
    Rerun::prepare(40, |_| black_box(()))
}

pub(crate) fn prepare_working() -> Result<Box<dyn Contest>> {
    let effort = Effort::lasting(Duration::from_micros(1));
    Rerun::prepare(3, move |node| _ = black_box(effort.spend(node as u64)))
}

struct Rerun<Work> {
    pools: Pools,
    runs: u32,
    work: Work,
    witness: Arc<Witness>,
    timed: Graph<'static>,
    witnessed: Graph<'static>,
    counters: Counters,
}

impl<Work: Fn(usize) + Copy + Send + Sync + 'static> Rerun<Work> {
    fn prepare(runs: u32, work: Work) -> Result<Box<dyn Contest>> {
        let parents = random_parents();
        let (timed, counters) = (graph(&parents, work)?, Counters::new(&parents));
        let witness = Arc::new(Witness { results: (0..NODES).map(|_| AtomicU64::new(0)).collect(), parents });
        let shared = Arc::clone(&witness);
        let witnessed = graph(&witness.parents, move |node| shared.visit(node))?;
        Ok(Box::new(Self { pools: Pools::new()?, runs, work, witness, timed, witnessed, counters }))
    }
}

impl<Work: Fn(usize) + Sync> Contest for Rerun<Work> {
    fn ours(&mut self) -> Result<Sample> {
        self.witnessed.run(&self.pools.ours, &());
        let seconds = mean_seconds(self.runs, || self.timed.run(&self.pools.ours, &()));
        Ok(Sample { figure: seconds * 1e9 / NODES as f64, answer: self.witness.take() })
    }

    fn peer(&mut self) -> Result<Sample> {
        let seconds = self.pools.peer.install(|| {
            self.counters.run(&|node| self.witness.visit(node));
            mean_seconds(self.runs, || self.counters.run(&self.work))
        });
        Ok(Sample { figure: seconds * 1e9 / NODES as f64, answer: self.witness.take() })
    }
}

fn random_parents() -> Vec<Vec<usize>> {
    let mut random = fastrand::Rng::with_seed(1);
    let parents_of = |node: usize| match (node / WIDTH).checked_sub(1) {
        Some(above) => {
            let count = random.usize(1..=4);
            random.choose_multiple(above * WIDTH..(above + 1) * WIDTH, count)
        }
        None => Vec::new(),
    };
    (0..NODES).map(parents_of).collect()
}

fn graph(parents: &[Vec<usize>], work: impl Fn(usize) + Clone + Send + 'static) -> Result<Graph<'static>> {
    let (mut builder, mut ids) = (Graph::builder(), Vec::new());
    for (node, parents) in parents.iter().enumerate() {
        let work = work.clone();
        ids.push(builder.node(node.to_string(), move |_| work(node)));
        parents.iter().for_each(|&parent| _ = builder.edge(ids[parent], ids[node]));
    }
    Ok(builder.build()?)
}

/// Results that come out right only if every node runs once, after its parents.
struct Witness {
    parents: Vec<Vec<usize>>,
    results: Vec<AtomicU64>,
}

impl Witness {
    fn visit(&self, node: usize) {
        let digest = |digest, &parent: &usize| mix(digest ^ self.results[parent].load(Relaxed));
        self.results[node].fetch_add(self.parents[node].iter().fold(node as u64 + 1, digest), Relaxed);
    }

    fn take(&self) -> u64 {
        self.results.iter().fold(0, |digest, result| mix(digest ^ result.swap(0, Relaxed)))
    }
}

/// The peer's graph.
struct Counters {
    nodes: Vec<Counter>,
    successors: Vec<u32>,
}

struct Counter {
    parents: u32,
    parents_left: AtomicU32,
    successors: std::ops::Range<u32>,
}

impl Counters {
    fn new(parents: &[Vec<usize>]) -> Self {
        let mut lists = vec![Vec::new(); parents.len()];
        for (parents, node) in parents.iter().zip(0..) {
            parents.iter().for_each(|&parent| lists[parent].push(node));
        }
        let mut end = 0;
        let counter = |(parents, successors): (&Vec<usize>, &Vec<u32>)| {
            let (parents, start) = (parents.len() as u32, end);
            end += successors.len() as u32;
            Counter { parents, parents_left: AtomicU32::new(parents), successors: start..end }
        };
        Self { nodes: parents.iter().zip(&lists).map(counter).collect(), successors: lists.concat() }
    }

    fn run(&self, work: &(impl Fn(usize) + Sync)) {
        rayon::scope(|scope| {
            (0..WIDTH).for_each(|root| scope.spawn(move |scope| self.run_from(root, scope, work)));
        });
    }

    fn run_from<'s>(&'s self, first: usize, scope: &rayon::Scope<'s>, work: &'s (impl Fn(usize) + Sync)) {
        let mut next = Some(first);
        while let Some(index) = next.take() {
            work(index);
            let Counter { parents, parents_left, successors } = &self.nodes[index];
            parents_left.store(*parents, Relaxed);
            for &successor in &self.successors[successors.start as usize..successors.end as usize] {
                let counter = &self.nodes[successor as usize];
                if (counter.parents == 1 || counter.parents_left.fetch_sub(1, AcqRel) == 1)
                    && let Some(other) = next.replace(successor as usize)
                {
                    scope.spawn(move |scope| self.run_from(other, scope, work));
                }
            }
        }
    }
}
