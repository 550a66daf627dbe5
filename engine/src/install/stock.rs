//! Where on the disk a part may be found, so that it need not be downloaded.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::draft::{self, Draft};
use super::site::Part;
use crate::pack::ContentHash;
use crate::pack::folder::segment_name;
use crate::pack::index::Index;

/// Places that are only leads: a draft has gaps, and any file may be damaged.
#[derive(Debug, Default)]
pub(super) struct Stock {
    files: Vec<PathBuf>,
    /// Each a position in `files`, and an offset.
    places: HashMap<ContentHash, Vec<(usize, u64)>>,
}

impl Stock {
    /// The parts of the `old` pack in `folder`, and those that the tables of `leftovers` list.
    pub(super) fn new(folder: &Path, old: Option<&Index>, leftovers: &[PathBuf]) -> Self {
        let mut stock = Self { files: leftovers.to_vec(), ..Self::default() };
        for (file, path) in leftovers.iter().enumerate() {
            for entry in draft::read_table(path).unwrap_or_default() {
                stock.places.entry(entry.part).or_default().push((file, entry.offset));
            }
        }
        let Some(old) = old else { return stock };
        stock.files.extend(old.segments.iter().map(|segment| folder.join(segment_name(segment.hash))));
        for (group, record) in old.group_ids().zip(&old.groups).filter(|(_, record)| record.is_installed()) {
            for part in Part::all_of(old, group) {
                let place = (leftovers.len() + record.segment as usize, record.offset + part.start);
                stock.places.entry(part.name).or_default().push(place);
            }
        }
        stock
    }

    pub(super) fn may_have(&self, part: &Part<'_>) -> bool {
        self.places.contains_key(&part.name)
    }

    /// Frees the room of the drafts that earlier plans left. If that fails, the end of the sync tries again.
    pub(super) fn discard_drafts_but(&self, drafts: &[Draft]) {
        let current: HashSet<_> = drafts.iter().map(|draft| &draft.path).collect();
        for path in self.files.iter().filter(|path| draft::is_draft(path) && !current.contains(path)) {
            let _ = fs::remove_file(path);
        }
    }

    /// A sound copy of `part`, from wherever there is one.
    pub(super) fn find(&self, part: &Part<'_>) -> Option<Vec<u8>> {
        let mut places = self.places.get(&part.name)?.iter();
        places.find_map(|&(file, offset)| read_part(&self.files[file], offset, part).ok())
    }
}

/// Fails with [`io::ErrorKind::InvalidData`] if the bytes there are not the part's.
pub(super) fn read_part(path: &Path, offset: u64, part: &Part<'_>) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, vec![0; part.len]);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    part.check(&bytes).map_err(|fault| io::Error::new(io::ErrorKind::InvalidData, fault))?;
    Ok(bytes)
}
