//! Where the demo works. In a folder of the user's it replaces only what an earlier demo left there.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::output::{self, Provisional};

const WORLD: &str = "world";
const PACK: &str = "pack";
const TRACE: &str = "trace.json";
const REPORT: &str = "report.html";
const RECEIPT: &str = "demo-files.json";

#[derive(Debug)]
pub(crate) enum Folder {
    Temporary(Provisional),
    Kept(PathBuf),
}

/// What a demo has written.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Receipt {
    /// The CRC-32 of each file, by its path in the folder.
    written_by_demo: HashMap<PathBuf, u32>,
}

impl Folder {
    pub(crate) fn temporary() -> Result<Self> {
        let folder = TempDir::with_prefix("cellstream-demo-").map_err(Error::file(&std::env::temp_dir()))?;
        Ok(Self::Temporary(Provisional::new(folder.keep())))
    }

    /// Clears away an earlier demo, or refuses if anything else is in the way.
    pub(crate) fn kept(root: PathBuf) -> Result<Self> {
        fs::create_dir_all(&root).map_err(Error::file(&root))?;
        let (receipt, files) = (Receipt::read(&root)?, files_in(&root)?);
        for file in &files {
            let Some(&written) = receipt.written_by_demo.get(file) else {
                return Err(Error::InTheWay(root.join(file)));
            };
            if checksum(&root.join(file))? != written {
                return Err(Error::InTheWay(root.join(file)));
            }
        }
        for path in files.iter().map(|file| root.join(file)) {
            fs::remove_file(&path).map_err(Error::file(&path))?;
        }
        Ok(Self::Kept(root))
    }

    /// Has `write` make the world and the pack, at the paths that it is given in that order.
    pub(crate) fn fill<T>(&self, write: impl FnOnce(&Path, &Path) -> Result<T>) -> Result<T> {
        let made = [WORLD, PACK].map(|name| Provisional::new(self.root().join(name)));
        let written = write(made[0].path(), made[1].path())?;
        if let Self::Kept(root) = self {
            Receipt::default().extend(root, files_in(root)?)?;
        }
        made.into_iter().for_each(Provisional::keep);
        Ok(written)
    }

    /// Where the trace and the report go, unless the folder is about to be removed.
    pub(crate) fn records(&self) -> [Option<PathBuf>; 2] {
        [TRACE, REPORT].map(|name| matches!(self, Self::Kept(_)).then(|| self.root().join(name)))
    }

    /// Lists those as the demo's once they are written, so that the next demo may replace them.
    pub(crate) fn own_records(&self) -> Result {
        let Self::Kept(root) = self else { return Ok(()) };
        Receipt::read(root)?.extend(root, vec![TRACE.into(), REPORT.into()])
    }

    pub(crate) fn pack(&self) -> PathBuf {
        self.root().join(PACK)
    }

    fn root(&self) -> &Path {
        match self {
            Self::Temporary(folder) => folder.path(),
            Self::Kept(root) => root,
        }
    }
}

impl Receipt {
    fn read(root: &Path) -> Result<Self> {
        let path = root.join(RECEIPT);
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| Error::InTheWay(path)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::File { path, cause }),
        }
    }

    /// Adds `files`, and writes the receipt.
    fn extend(mut self, root: &Path, files: Vec<PathBuf>) -> Result {
        for file in files {
            let sum = checksum(&root.join(&file))?;
            self.written_by_demo.insert(file, sum);
        }
        let path = root.join(RECEIPT);
        output::write(&path, serde_json::to_vec(&self).map_err(|cause| Error::file(&path)(cause.into()))?)
    }
}

/// The trace, the report, and all but the folders in the world and the pack, by their paths in `root`.
/// Links are not followed.
fn files_in(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    // Some file systems ignore case.
    let is_ours = |name: &std::ffi::OsStr| {
        [WORLD, PACK, TRACE, REPORT].iter().any(|ours| name.eq_ignore_ascii_case(ours))
    };
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() > 1 || is_ours(entry.file_name())) {
        let entry = entry.map_err(|error| Error::file(root)(error.into()))?;
        if !entry.file_type().is_dir() {
            files.extend(entry.path().strip_prefix(root).map(PathBuf::from));
        }
    }
    Ok(files)
}

fn checksum(path: &Path) -> Result<u32> {
    fs::read(path).map(|bytes| crc32fast::hash(&bytes)).map_err(Error::file(path))
}
