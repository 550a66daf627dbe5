//! Keeps files open up to a cap, closing the one that has gone unused longest.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::request::FileId;

/// How a back end opens a file.
pub(super) type Open = fn(&Path) -> io::Result<File>;

/// A file that stays open while this lives.
#[derive(Clone, Debug)]
pub(super) struct OpenFile(Arc<Option<File>>);

impl OpenFile {
    pub(super) fn get(&self) -> &File {
        Option::as_ref(&self.0).expect("only a seat that holds a file is lent out")
    }
}

#[derive(Debug, Default)]
struct Seat {
    /// The `Arc` is made once and refilled, so changing files allocates nothing.
    file: Arc<Option<File>>,
    id: Option<FileId>,
    last_used: u64,
}

#[derive(Debug)]
pub(super) struct Files {
    paths: Vec<PathBuf>,
    cap: usize,
    seats: Vec<Seat>,
    clock: u64,
}

impl Files {
    pub(super) fn new(paths: Vec<PathBuf>, cap: usize) -> Self {
        let mut files = Self { paths, cap, seats: Vec::new(), clock: 0 };
        files.add_seats();
        files
    }

    /// Makes `id` stand for `path`, and closes what it stood for unless that is being read.
    pub(super) fn replace(&mut self, id: FileId, path: PathBuf) {
        self.paths.resize(self.paths.len().max(id.0 as usize + 1), PathBuf::new());
        self.paths[id.0 as usize] = path;
        if let Some(seat) = self.seats.iter_mut().find(|seat| seat.id == Some(id)) {
            (seat.id, seat.last_used) = (None, 0);
            Arc::get_mut(&mut seat.file).map(Option::take);
        }
        self.add_seats();
    }

    fn add_seats(&mut self) {
        self.seats.resize_with(self.cap.min(self.paths.len()).max(1), Seat::default);
    }

    /// Returns `None` while the cap is reached and every open file is being read.
    pub(super) fn open(&mut self, id: FileId, open: Open) -> Option<io::Result<OpenFile>> {
        let seat = match self.seats.iter().position(|seat| seat.id == Some(id)) {
            Some(at) => &mut self.seats[at],
            None => {
                let idle = self.seats.iter_mut().filter(|seat| Arc::strong_count(&seat.file) == 1);
                let seat = idle.min_by_key(|seat| seat.last_used)?;
                let file = Arc::get_mut(&mut seat.file)?;
                (*file, seat.id) = (None, None);
                match open(&self.paths[id.0 as usize]) {
                    Ok(opened) => (*file, seat.id) = (Some(opened), Some(id)),
                    Err(error) => return Some(Err(error)),
                }
                seat
            }
        };
        self.clock += 1;
        seat.last_used = self.clock;
        Some(Ok(OpenFile(seat.file.clone())))
    }
}
