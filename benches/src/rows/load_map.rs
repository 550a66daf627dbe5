//! A whole real map from a cold disk: our pack, checked and activated, against its loose files on eight threads.
//!
//! Each side reads into memory that it has touched before the clock starts. The peer knows each file's size
//! beforehand, finds the directories cached, and checks nothing.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cellstream::jobs::Scheduler;
use cellstream::pack::{Kind, Pack};
use cellstream::{Event, Source, World};
use walkdir::WalkDir;

use crate::contest::{Contest, Sample};
use crate::{inputs, os};

const PEER_THREADS: usize = 8;

struct LoadMap {
    jobs: Scheduler,
    pack: PathBuf,
    loose: Vec<(PathBuf, Vec<u8>)>,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let world = inputs::real_map()?;
    let mut loose = Vec::new();
    for entry in WalkDir::new(world.join("files")).sort_by_file_name() {
        let (file, path) = entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path())))?;
        loose.extend(file.is_file().then(|| (path, vec![0; file.len() as usize])));
    }
    Ok(Box::new(LoadMap { jobs: Scheduler::builder().build()?, pack: inputs::cooked(&world)?, loose }))
}

fn sample<'a>(files: impl Iterator<Item = &'a [u8]>, elapsed: Duration) -> Sample {
    let add = |(bytes, sum), file: &[u8]| (bytes + file.len(), sum + u64::from(crc32fast::hash(file)));
    let (bytes, answer) = files.fold((0, 0), add);
    Sample { figure: bytes as f64 / 1e9 / elapsed.as_secs_f64(), answer }
}

impl Contest for LoadMap {
    fn ours(&mut self) -> Result<Sample> {
        self.pack.read_dir()?.try_for_each(|entry| os::evict(&entry?.path()))?;
        let start = Instant::now();
        let pack = Pack::open(&self.pack)?;
        let (opening, expected) = (start.elapsed(), pack.totals().actors);
        let mut world = World::builder(&self.jobs).build(pack)?;

        let (start, mut activated) = (Instant::now(), 0);
        world.add_source(Source::at([1024.0, 0.0, 1024.0]).range(1e4))?;
        world.settle(|world, event| {
            if let Event::Swap(swap) = event {
                activated +=
                    world.shown(swap).iter().map(|&cell| world.actors_in(cell).len() as u64).sum::<u64>();
            }
        });
        let elapsed = opening + start.elapsed();
        ensure!(activated == expected, "{activated} of {expected} actors were activated");
        Ok(sample(
            world.assets().filter(|asset| asset.kind() == Kind::File).map(|file| file.bytes()),
            elapsed,
        ))
    }

    fn peer(&mut self) -> Result<Sample> {
        for (path, bytes) in &mut self.loose {
            os::evict(path)?;
            bytes.fill(1);
        }
        let (start, queue) = (Instant::now(), Mutex::new(self.loose.iter_mut()));
        let next = || queue.lock().expect("no thread panics").next();
        let read_all =
            || std::iter::from_fn(next).try_for_each(|(path, bytes)| File::open(path)?.read_exact(bytes));
        thread::scope(|scope| {
            let threads: Vec<_> = (0..PEER_THREADS).map(|_| scope.spawn(read_all)).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
        })?;
        let elapsed = start.elapsed();
        Ok(sample(self.loose.iter().map(|(_, bytes)| &bytes[..]), elapsed))
    }
}
