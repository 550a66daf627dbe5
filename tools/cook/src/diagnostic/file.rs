//! Text files and ranges in them.
//!
//! Finding a line and column takes constant time, however long the file or the line.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The largest text file. It keeps every offset within 32 bits.
const MAX_TEXT_BYTES: u64 = 256 << 20;
/// Bytes between the positions that a file remembers.
const STRIDE: usize = 256;
/// The most bytes of a line that are shown on either side of a fault's start.
const CONTEXT: usize = 320;

/// A range of bytes in a file. It means something only to the `Diagnostics` that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Location {
    file: u32,
    start: u32,
    end: u32,
}

impl Location {
    pub(super) fn all_of(index: usize, file: &SourceFile) -> Self {
        Self { file: index as u32, start: 0, end: file.text.as_ref().map_or(0, String::len) as u32 }
    }

    /// The part of this location that `range`, counted from its start, covers.
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        Self { file: self.file, start: self.start + range.start as u32, end: self.start + range.end as u32 }
    }

    /// From its start to the end of `last`, if that is in the same file.
    pub(crate) fn through(self, last: Self) -> Option<Self> {
        (self.file == last.file).then_some(Self { end: last.end, ..self })
    }

    /// Where this part of `from` is, once that text lies at `to`.
    pub(crate) fn moved(self, from: Self, to: Self) -> Self {
        to.part((self.start - from.start) as usize..(self.end - from.start) as usize)
    }

    pub(super) fn file(self) -> usize {
        self.file as usize
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Reads a file of at most [`MAX_TEXT_BYTES`].
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    if len <= MAX_TEXT_BYTES {
        let mut text = String::with_capacity(len as usize);
        // A pipe's length shows only as it is read.
        if file.take(MAX_TEXT_BYTES + 1).read_to_string(&mut text)? as u64 <= MAX_TEXT_BYTES {
            return Ok(text);
        }
    }
    Err(io::Error::other(format!("it is over the limit of {} MiB; split it", MAX_TEXT_BYTES >> 20)))
}

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    fn after(self, bytes: &[u8]) -> Self {
        bytes.iter().fold(self, |at, byte| match byte {
            b'\n' => Self { line: at.line + 1, column: 1 },
            0x80..0xC0 => at,
            _ => Self { column: at.column + 1, ..at },
        })
    }
}

/// The line on which a range starts, cut in three, and shortened if it is very long.
#[derive(Debug)]
pub(super) struct Excerpt<'a> {
    pub position: Position,
    pub before: &'a str,
    pub marked: &'a str,
    pub after: &'a str,
}

#[derive(Debug)]
pub(super) struct SourceFile {
    path: PathBuf,
    text: Option<String>,
    /// If the text was written from a scene in the file: `#` and the name of its node, or nothing for the scene.
    pub part: Option<String>,
    /// The position of every [`STRIDE`]th byte.
    milestones: OnceLock<Vec<Position>>,
}

impl SourceFile {
    pub(super) fn new(path: &Path, text: Option<String>) -> Self {
        Self { path: path.into(), text, part: None, milestones: OnceLock::new() }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &str {
        self.text.as_ref().and_then(|text| text.get(range)).unwrap_or_default()
    }

    pub(super) fn excerpt(&self, range: Range<usize>) -> Option<Excerpt<'_>> {
        let text = self.text.as_deref()?;
        let start = text.floor_char_boundary(range.start);
        let before = &text[text.ceil_char_boundary(start.saturating_sub(CONTEXT))..start];
        let before = before.rsplit('\n').next()?;
        let rest = text[start..text.floor_char_boundary(start + CONTEXT)].lines().next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.floor_char_boundary(range.len()));
        Some(Excerpt { position: self.position(text.as_bytes(), start), before, marked, after })
    }

    fn position(&self, text: &[u8], offset: usize) -> Position {
        let milestones = self.milestones.get_or_init(|| {
            let mut milestones = vec![Position { line: 1, column: 1 }];
            for (index, chunk) in text.chunks(STRIDE).enumerate() {
                milestones.push(milestones[index].after(chunk));
            }
            milestones
        });
        milestones[offset / STRIDE].after(&text[offset - offset % STRIDE..offset])
    }
}
