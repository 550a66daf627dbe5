//! Scattered groups of 16 KiB from a cold disk, checked and announced as roots, against four `pread` threads.
//!
//! One group in sixteen is read, so none can be merged. The peer reads the same ranges of the same files,
//! in order and past the page cache, into memory that it has touched. It checks nothing.

use std::os::unix::fs::FileExt;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cellstream::io::{Heap, Shape, Writer};
use cellstream::pack::{GroupId, Pack};
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::os;
use crate::roots::Roots;

const GROUP: usize = 16 << 10;
/// What a group of one file and its entry holds besides the file.
const TABLES: usize = 144;
const READS: usize = 4096;
const STRIDE: usize = 16;
const PEER_THREADS: usize = 4;

struct ReadSmall {
    roots: Roots,
    chosen: Vec<usize>,
    buffer: Writer,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let mut rng = Rng::with_seed(1);
    let chosen: Vec<_> = (0..READS).map(|nth| nth * STRIDE + rng.usize(..STRIDE - 2)).collect();
    let roots = Roots::new("read-small", &vec![GROUP - TABLES; READS * STRIDE], chosen.iter().copied())?;
    let shape = Shape::paged(READS * GROUP);
    let (_, buffer) = Heap::new(shape.footprint(), 1)?.allocate(shape).context("the buffer fits")?;
    Ok(Box::new(ReadSmall { roots, chosen, buffer }))
}

impl Contest for ReadSmall {
    fn ours(&mut self) -> Result<Sample> {
        let loaded = self.roots.load()?;
        Ok(Sample {
            figure: (READS * GROUP) as f64 / 1e9 / loaded.elapsed.as_secs_f64(),
            answer: loaded.digest,
        })
    }

    fn peer(&mut self) -> Result<Sample> {
        let pack = Pack::open(&self.roots.pack)?;
        let groups: Vec<_> = self.chosen.iter().map(|&nth| pack.group(GroupId(nth as u32))).collect();
        ensure!(groups.iter().all(|group| group.stored_len() == GROUP as u64), "the groups are not 16 KiB");
        let files = pack.segments().map(|(path, _)| os::open_direct(&path)).collect::<Result<Vec<_>>>()?;
        self.buffer.fill(0);

        let (start, queue) = (Instant::now(), Mutex::new(groups.iter().zip(self.buffer.chunks_mut(GROUP))));
        let next = || queue.lock().expect("no thread panics").next();
        let read_all = || {
            std::iter::from_fn(next)
                .try_for_each(|(group, into)| files[group.file.0 as usize].read_exact_at(into, group.offset))
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..PEER_THREADS).map(|_| scope.spawn(read_all)).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
        })?;
        let figure = (READS * GROUP) as f64 / 1e9 / start.elapsed().as_secs_f64();
        let answer =
            self.buffer.chunks(GROUP).map(|group| u64::from(crc32fast::hash(&group[TABLES..]))).sum();
        Ok(Sample { figure, answer })
    }
}
