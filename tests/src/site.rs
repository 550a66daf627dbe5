//! A scratch folder that holds a world and its pack.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cellstream::pack::Pack;
use cellstream_cook::Cooker;
use tempfile::TempDir;

use crate::inline_jobs;
use crate::watchdog::{Watchdog, test_name};

/// Far more than any test takes on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(240);

/// A test's files. A test that keeps them for minutes has hung, so the site then ends the process.
#[derive(Debug)]
pub struct Site {
    folder: TempDir,
    _watchdog: Watchdog,
}

impl Site {
    /// An empty world, in a new folder under `parent`.
    pub fn within(parent: impl AsRef<Path>) -> Self {
        let watchdog = Watchdog::new(PATIENCE, format!("`{}` hangs", test_name()));
        fs::create_dir_all(&parent).unwrap();
        let site = Self { folder: TempDir::new_in(parent).unwrap(), _watchdog: watchdog };
        site.write("world.toml", "");
        site
    }

    /// The world's folder.
    pub fn world(&self) -> PathBuf {
        self.folder.path().join("world")
    }

    /// The pack's folder.
    pub fn pack(&self) -> PathBuf {
        self.folder.path().join("pack")
    }

    /// Writes a file of the world.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.world().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Adds an `[[asset]]` entry with further `keys`, and its file `files/ID`.
    pub fn asset(&self, id: &str, bytes: impl AsRef<[u8]>, keys: &str) {
        self.write(&format!("files/{id}"), bytes);
        self.write(
            &format!("assets/{id}.toml"),
            format!("[[asset]]\nid = '{id}'\nfile = 'files/{id}'\n{keys}"),
        );
    }

    /// Adds an actor on the x axis with further `keys`.
    pub fn actor(&self, id: &str, x: f64, keys: &str) {
        self.write(&format!("actors/{id}.toml"), format!("id = '{id}'\nposition = [{x:?}, 0, 0]\n{keys}"));
    }

    /// Cooks the world, which must draw no warning, and opens the pack.
    pub fn cook(&self) -> Pack {
        let cooked = Cooker::new(&inline_jobs()).cook(self.world(), self.pack());
        let warnings = cooked.unwrap_or_else(|error| panic!("{error}")).warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|warning| warning.to_string())), [""; 0]);
        Pack::open(self.pack()).unwrap()
    }

    /// Every file of the pack, with its bytes.
    pub fn pack_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.pack()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }
}

/// Bytes that do not compress.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
