//! `cellstream publish`, and `cellstream keygen`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use cellstream::install::{Publisher, SecretKey};
use cellstream::pack::Pack;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::console::{Format, Outcome, counted, row, size};
use crate::error::{Error, Result};
use crate::options::Threads;
use crate::progress;

/// More than a key's file holds.
const MAX_KEY_BYTES: u64 = 1024;

/// Write or update a folder that any static web server can serve to `sync`
///
/// It only adds files, and replaces `latest` last. Upload them in that order too.
#[derive(Debug, clap::Args)]
pub(crate) struct Publish {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// The site's folder, new or to update
    #[arg(short, long, value_name = "SITE")]
    out: PathBuf,
    /// Sign the release with the secret key in this file, which `keygen` makes
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Delete what only releases before the newest N need [default: keep all]
    #[arg(long, value_name = "N")]
    keep: Option<NonZero<usize>>,
    #[command(flatten)]
    threads: Threads,
}

impl Publish {
    pub(super) fn run(self, format: Format) -> Result {
        let (pack, jobs) = (Pack::open(&self.pack)?, self.threads.for_batch()?);
        let key = self.key.as_deref().map(|path| read_key(path).map_err(Error::file(path))).transpose()?;
        let bar = progress::bar("Publishing", 1);
        let publisher = Publisher::new(&jobs).on_progress(move |bytes, total| {
            bar.set_length(total);
            bar.inc(bytes);
        });
        let publisher = self.keep.into_iter().fold(publisher, Publisher::keep);
        let published = key.into_iter().fold(publisher, Publisher::sign).publish(&pack, &self.out)?;
        format.print(&Receipt {
            release: published.release.to_string(),
            written_files: published.written_files,
            written_bytes: published.written_bytes,
            pruned_files: published.pruned_files,
        })
    }
}

fn read_key(path: &Path) -> io::Result<SecretKey> {
    io::read_to_string(File::open(path)?.take(MAX_KEY_BYTES))?.parse().map_err(io::Error::other)
}

#[derive(Debug, Serialize)]
struct Receipt {
    release: String,
    written_files: usize,
    written_bytes: u64,
    pruned_files: usize,
}

impl Outcome for Receipt {
    fn lines(&self) -> Vec<String> {
        vec![
            row("release", &self.release),
            row(
                "written",
                format_args!("{}, {}", counted(self.written_files, "file"), size(self.written_bytes)),
            ),
            row("pruned", counted(self.pruned_files, "file")),
        ]
    }
}

/// Make a secret key for `publish --key`, and print its public key for `sync --trust`
#[derive(Debug, clap::Args)]
pub(crate) struct Keygen {
    /// A new file for the secret key; keep it out of the game and the site
    file: PathBuf,
}

impl Keygen {
    pub(super) fn run(self, format: Format) -> Result {
        let key = write_key(&self.file).map_err(Error::file(&self.file))?;
        format.print(&Generated { public_key: key.public().to_string() })
    }
}

/// Only its owner can read a temporary file, and it keeps that mode.
fn write_key(path: &Path) -> io::Result<SecretKey> {
    let (key, mut file) = (SecretKey::generate()?, NamedTempFile::new_in(path.with_file_name(""))?);
    writeln!(file, "{}", key.reveal())?;
    file.persist_noclobber(path)?.sync_all().map(|()| key)
}

#[derive(Debug, Serialize)]
struct Generated {
    public_key: String,
}

impl Outcome for Generated {
    fn lines(&self) -> Vec<String> {
        vec![row("public key", &self.public_key)]
    }
}
