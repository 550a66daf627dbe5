//! Large raw groups from a cold disk, checked and announced as roots, against `fio` reading the same bytes.
//!
//! `fio` gets what suits it best here: one file, read in order, in direct requests of 1 MiB, 32 at a time
//! through io_uring, into 32 MiB of huge pages that it reuses. It checks nothing, and times itself.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::inputs;
use crate::roots::Roots;

const TOTAL: usize = 512 << 20;

struct ReadLarge {
    roots: Roots,
    flat: PathBuf,
}

/// From 64 KiB to 4 MiB, evenly spread over the powers of two.
fn sizes() -> Vec<usize> {
    let (mut rng, mut left) = (Rng::with_seed(1), TOTAL);
    let next = || {
        let size = (65_536.0 * (rng.f64() * 6.0).exp2()) as usize;
        let size = if left < size + 65_536 { left } else { size };
        left -= size;
        (size > 0).then_some(size)
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let sizes = sizes();
    let flat = inputs::cached("read-flat", |folder| {
        let files: Vec<_> = sizes.iter().enumerate().map(|(nth, &size)| Roots::content(nth, size)).collect();
        Ok(fs::write(folder.join("flat"), files.concat())?)
    })?;
    Ok(Box::new(ReadLarge { roots: Roots::new("read", &sizes, 0..sizes.len())?, flat }))
}

impl Contest for ReadLarge {
    fn ours(&mut self) -> Result<Sample> {
        let loaded = self.roots.load()?;
        Ok(Sample { figure: loaded.bytes as f64 / 1e9 / loaded.elapsed.as_secs_f64(), answer: loaded.bytes })
    }

    fn peer(&mut self) -> Result<Sample> {
        let output = Command::new("fio")
            .current_dir(&self.flat)
            .env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
            .args(["--name=read", "--filename=flat", "--readonly", "--rw=read", "--output-format=json"])
            .args(["--ioengine=io_uring", "--direct=1", "--iodepth=32", "--bs=1m"])
            .output()
            .context("cannot run `fio`; install it")?;
        ensure!(output.status.success(), "fio failed: {}", String::from_utf8_lossy(&output.stderr));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let number = |key: &str| report["jobs"][0]["read"][key].as_u64().context("fio's report has changed");
        Ok(Sample { figure: number("bw_bytes")? as f64 / 1e9, answer: number("io_bytes")? })
    }
}
