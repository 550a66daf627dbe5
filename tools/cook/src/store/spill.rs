//! Holds what no cache takes in a temporary file, so that memory holds only the results in use.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use foldhash::HashMap;

use super::{Head, Key};
use crate::BuildError;

#[derive(Debug, Default)]
pub(super) struct Spill {
    /// Made by the first result. It has no name, so it goes with the process.
    file: Option<File>,
    /// Each with its offset.
    entries: HashMap<Key, (Head, u64)>,
}

impl Spill {
    pub(super) fn peek(&self, key: &Key) -> Option<Head> {
        self.entries.get(key).map(|&(head, _)| head)
    }

    pub(super) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let (&(head, offset), mut file) = self.entries.get(key).zip(self.file.as_ref())?;
        let mut bytes = vec![0; head.digest.len as usize];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
    }

    pub(super) fn put(&mut self, key: &Key, head: Head, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        self.entries.insert(*key, (head, offset));
        Ok(())
    }
}

pub(crate) fn out_of_scratch(cause: io::Error) -> BuildError {
    let folder = std::env::temp_dir();
    format!("cannot use the temporary folder `{}`: {cause}; make room, or set `TMPDIR`", folder.display())
        .into()
}
