//! A pack of root assets, each a group of noise, and the time that a world takes to load some of them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cellstream::io::Backend;
use cellstream::jobs::Scheduler;
use cellstream::pack::write::{Contents, PackWriter, SegmentWriter};
use cellstream::pack::{GroupId, Kind, Object, RootInfo, Settings};
use cellstream::{AssetId, World};
use fastrand::Rng;

use crate::{inputs, os};

/// About what the cooker puts in a segment.
const SEGMENT: usize = 16 << 20;

#[derive(Debug)]
pub(crate) struct Roots {
    pub pack: PathBuf,
    jobs: Scheduler,
    chosen: Vec<AssetId>,
    budget: usize,
    /// What [`Loaded::digest`] has to be.
    digest: u64,
}

#[derive(Debug)]
pub(crate) struct Loaded {
    /// From the first request to the last event.
    pub elapsed: Duration,
    pub bytes: u64,
    /// The sum of each root's CRC-32.
    pub digest: u64,
}

fn name(nth: usize) -> String {
    format!("{nth:08}")
}

impl Roots {
    /// The `nth` of `sizes` is the `nth` group.
    pub(crate) fn new(
        input: &str,
        sizes: &[usize],
        chosen: impl Iterator<Item = usize> + Clone,
    ) -> Result<Self> {
        let pack = inputs::cached(input, |folder| {
            let (writer, names) = (PackWriter::new(folder)?, Vec::from_iter((0..sizes.len()).map(name)));
            let per_segment = sizes.len().div_ceil(sizes.iter().sum::<usize>().div_ceil(SEGMENT));
            let mut segments = Vec::new();
            for first in (0..sizes.len()).step_by(per_segment) {
                let mut segment = SegmentWriter::default();
                for (nth, name) in names.iter().enumerate().skip(first).take(per_segment) {
                    let (id, bytes) = (AssetId::of(Kind::File, name), &Self::content(nth, sizes[nth]));
                    let entry = Object {
                        id: AssetId::named(name),
                        kind: Kind::Entry,
                        name,
                        links: &[id],
                        bytes: &[],
                    };
                    segment.push(&[Object { id, kind: Kind::File, name, links: &[], bytes }, entry], &[])?;
                }
                segments.push(writer.write(segment)?);
            }
            let roots = (0..).map(GroupId).zip(&names);
            let roots =
                roots.map(|(group, name)| RootInfo { id: AssetId::named(name), name, group }).collect();
            Ok(writer.commit(&segments, &Contents { roots, ..Contents::empty(&Settings::default()) })?)
        })?;
        let digest =
            chosen.clone().map(|nth| u64::from(crc32fast::hash(&Self::content(nth, sizes[nth])))).sum();
        let budget = chosen.clone().map(|nth| sizes[nth] + (16 << 10)).sum();
        let chosen = chosen.map(|nth| AssetId::named(&name(nth))).collect();
        Ok(Self { pack, jobs: Scheduler::builder().build()?, chosen, budget, digest })
    }

    pub(crate) fn content(nth: usize, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        Rng::with_seed(nth as u64).fill(&mut bytes);
        bytes
    }

    /// Loads the chosen roots from a cold disk into a world that has just been mounted.
    pub(crate) fn load(&self) -> Result<Loaded> {
        self.pack.read_dir()?.try_for_each(|entry| os::evict(&entry?.path()))?;
        let mut world =
            World::builder(&self.jobs).io(Backend::Uring).memory_budget(self.budget).mount(&self.pack)?;
        let start = Instant::now();
        self.chosen.iter().try_for_each(|&root| world.request(root))?;
        world.settle(|_, _| {});
        let mut loaded = Loaded { elapsed: start.elapsed(), bytes: 0, digest: 0 };
        for &root in &self.chosen {
            let bytes = world.asset(root).context("a root did not load")?.bytes();
            loaded.bytes += bytes.len() as u64;
            loaded.digest += u64::from(crc32fast::hash(bytes));
        }
        ensure!(loaded.digest == self.digest, "the roots differ from their sources");
        Ok(loaded)
    }
}
