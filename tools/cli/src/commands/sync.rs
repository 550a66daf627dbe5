//! `cellstream sync`.

use std::ffi::OsString;
use std::path::PathBuf;

use bytesize::ByteSize;
use cellstream::install::{InstallError, Installer, Progress, PublicKey, Release, Stage};
use cellstream::pack::{Selection, SelectionError};
use clap::builder::RangedU64ValueParser;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, row, size};
use crate::error::{Error, Result};
use crate::progress;

/// Install or update a pack from a site that `publish` has written
///
/// It downloads only what is missing, and removes what is not chosen. A sync that fails or is killed leaves the
/// old pack whole, and the next carries on. A game may keep the pack mounted meanwhile.
#[derive(Debug, clap::Args)]
pub(crate) struct Sync {
    /// A folder, or an address that starts with http:// or https://
    site: OsString,
    /// The pack's folder, new or to update
    pack: PathBuf,
    /// Install this set of world.toml; repeat it for several [default: everything, unless there is a --root]
    #[arg(long = "set", value_name = "NAME")]
    sets: Vec<String>,
    /// Install this root asset or spawnable prefab; repeat it for several
    #[arg(long = "root", value_name = "ID")]
    roots: Vec<String>,
    /// Insist on a release that is signed for this public key; repeat it to accept several
    #[arg(long, value_name = "KEY")]
    trust: Vec<PublicKey>,
    /// Install this release, as `publish` printed it, and not the newest
    #[arg(long, value_name = "HASH")]
    release: Option<Release>,
    /// The most that the pack may take, such as 20GB
    #[arg(long, value_name = "SIZE", default_value = "1TiB")]
    max_size: ByteSize,
    /// Check what is installed, and fetch again what is damaged
    #[arg(long)]
    repair: bool,
    /// How many requests are under way at once
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Installer::MAX_CONNECTIONS as u64))]
    connections: usize,
    /// How often a file is asked for again
    #[arg(long, value_name = "N", default_value_t = 5)]
    retries: u32,
}

impl Sync {
    pub(super) fn run(self, format: Format) -> Result {
        let installer = self.trust.iter().copied().fold(Installer::new(&self.site), Installer::trust);
        let synced = (self.release.into_iter().fold(installer, Installer::release))
            .select(self.selection())
            .max_bytes(self.max_size.0)
            .repair(self.repair)
            .connections(self.connections)
            .retries(self.retries)
            .on_progress(listener())
            .sync(&self.pack)
            .map_err(with_suggestion)?;
        format.print(&Receipt {
            release: synced.release.to_string(),
            downloaded_groups: synced.downloaded.groups,
            downloaded_bytes: synced.downloaded.bytes,
            index_bytes: synced.downloaded.index_bytes,
            requests: synced.downloaded.requests,
            written_bytes: synced.written_bytes,
            pack_bytes: synced.pack_bytes,
        })
    }

    fn selection(&self) -> Selection {
        if self.sets.is_empty() && self.roots.is_empty() {
            return Selection::everything();
        }
        self.roots.iter().fold(self.sets.iter().fold(Selection::nothing(), Selection::set), Selection::root)
    }
}

fn listener() -> impl Fn(Progress) {
    let bar = progress::bar("Connecting", 1);
    move |Progress { stage, done, total, .. }| {
        bar.set_length(total.max(1));
        bar.set_position(done);
        bar.set_message(match stage {
            Stage::Index => "Indexing",
            Stage::Reusing => "Reusing",
            Stage::Downloading => "Downloading",
            _ => "Checking",
        });
    }
}

fn with_suggestion(error: InstallError) -> Error {
    let (lack, name, known) = match &error {
        InstallError::Selection(SelectionError::UnknownSet { name, known }) => {
            ("the site has no set", name, known)
        }
        InstallError::Selection(SelectionError::UnknownRoot { name, known }) => {
            ("the site has no root", name, known)
        }
        _ => return error.into(),
    };
    Error::unknown(lack, name, known.iter().map(String::as_str))
}

#[derive(Debug, Serialize)]
struct Receipt {
    release: String,
    downloaded_groups: usize,
    downloaded_bytes: u64,
    index_bytes: u64,
    requests: usize,
    written_bytes: u64,
    pack_bytes: u64,
}

impl Outcome for Receipt {
    fn lines(&self) -> Vec<String> {
        let (groups, requests) =
            (counted(self.downloaded_groups, "group"), counted(self.requests, "request"));
        let (bytes, index) = (size(self.downloaded_bytes), size(self.index_bytes));
        vec![
            row("release", &self.release),
            row("downloaded", format_args!("{groups} in {requests}: {bytes}, of which {index} of index")),
            row("written", size(self.written_bytes)),
            row("size", size(self.pack_bytes)),
        ]
    }
}
