//! A studio's world, its site, and a player's installation.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cellstream::install::{InstallError, Installer, Published, Publisher, Synced};
use cellstream::pack::{ContentHash, Pack};
use cellstream_tests::{Site, inline_jobs, noise};

pub(crate) struct Shop {
    pub studio: Site,
    /// Its pack is the installed one.
    pub player: Site,
}

impl Shop {
    pub(crate) fn new() -> Self {
        let [studio, player] = [(); 2].map(|()| Site::within(env!("CARGO_TARGET_TMPDIR")));
        Self { studio, player }
    }

    /// With the roots `r0` and up, each of `len` bytes, published.
    pub(crate) fn with_roots(count: u64, len: usize) -> Self {
        let shop = Self::new();
        (0..count).for_each(|nth| shop.root(nth, noise(nth, len)));
        shop.publish();
        shop
    }

    pub(crate) fn root(&self, nth: u64, bytes: Vec<u8>) {
        self.studio.asset(&format!("r{nth}"), bytes, "root = true");
    }

    pub(crate) fn www(&self) -> PathBuf {
        self.studio.pack().with_file_name("www")
    }

    /// Cooks first.
    pub(crate) fn publish(&self) -> Published {
        self.publish_with(|publisher| publisher).unwrap()
    }

    pub(crate) fn publish_with(
        &self,
        configure: impl FnOnce(Publisher<'_>) -> Publisher<'_>,
    ) -> Result<Published, InstallError> {
        configure(Publisher::new(&inline_jobs())).publish(&self.studio.cook(), self.www())
    }

    pub(crate) fn installer(&self) -> Installer<'static> {
        Installer::new(self.www())
    }

    #[track_caller]
    pub(crate) fn sync(&self, installer: Installer<'_>) -> Synced {
        let synced = installer.sync(self.player.pack()).unwrap_or_else(|error| panic!("{error}"));
        self.installed();
        synced
    }

    /// The error of a sync that must fail, and leave the installed index as it was.
    #[track_caller]
    pub(crate) fn refusal(&self, installer: Installer<'_>) -> InstallError {
        let index = || fs::read(self.player.pack().join("pack.index")).ok();
        let (before, error) = (index(), installer.sync(self.player.pack()).unwrap_err());
        assert!(index() == before, "{error}");
        error
    }

    /// The installed pack, which must be intact.
    #[track_caller]
    pub(crate) fn installed(&self) -> Pack {
        let pack = Pack::open(self.player.pack()).unwrap();
        pack.verify(&inline_jobs(), |_| {}).unwrap();
        pack
    }

    pub(crate) fn cooked(&self) -> Pack {
        Pack::open(self.studio.pack()).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_up_to_date(&self) {
        assert_eq!(hashes(&self.installed()), hashes(&self.cooked()));
    }
}

/// Of the installed groups.
pub(crate) fn hashes(pack: &Pack) -> Vec<ContentHash> {
    pack.groups().filter(|&group| pack.is_installed(group)).map(|group| pack.group_hash(group)).collect()
}

/// Every file below `folder`, with its bytes.
pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| {
        if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

pub(crate) fn size(folder: &Path) -> u64 {
    files(folder).values().map(|bytes| bytes.len() as u64).sum()
}
