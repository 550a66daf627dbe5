//! The one container of the format: a numbered list of flat arrays.
//!
//! The index, a group and every structured object are each such a list. It holds offsets and no
//! pointers, so it can be read in place from any address aligned to [`ALIGN`], and moved with a copy.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// Alignment of every section, and of the bytes that hold them.
pub(crate) const ALIGN: usize = 16;

/// Bytes that do not follow the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub(crate) &'static str);

/// Fails with `fault` unless `holds`.
pub(crate) fn require(holds: bool, fault: &'static str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed(fault)) }
}

/// A run of elements in some array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// Appends `items` to `array` and returns where they went.
    ///
    /// Offsets wrap past 4 GiB. The writer refuses a group long before that, so none is ever stored.
    pub(crate) fn append<T>(array: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = array.len();
        array.extend(items);
        Self { start: start as u32, len: (array.len() - start) as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }

    pub(crate) fn fits<T>(self, array: &[T]) -> bool {
        self.range().end <= array.len()
    }

    /// Whether each span starts where the one before it ends, as [`Self::append`] leaves them.
    pub(crate) fn are_consecutive(mut spans: impl Iterator<Item = Self>) -> bool {
        spans.try_fold(0, |end, span| (span.range().start == end).then(|| span.range().end)).is_some()
    }

    /// Whether each span starts no earlier than the one before it ends.
    pub(crate) fn are_apart(spans: impl Iterator<Item = Self>) -> bool {
        spans.is_sorted_by(|before, after| before.range().end <= after.range().start)
    }

    pub(crate) fn of<T>(self, array: &[T]) -> Result<&[T], Malformed> {
        array.get(self.range()).ok_or(Malformed("a range runs past its array"))
    }

    pub(crate) fn text(self, utf8: &[u8]) -> Result<&str, Malformed> {
        str::from_utf8(self.of(utf8)?).map_err(|_| Malformed("text is not UTF-8"))
    }
}

/// A list of arrays, read in place. Opening it and taking an array cost the same at any size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sections<'a> {
    bytes: &'a [u8],
    table: &'a [Span],
}

impl<'a> Sections<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let table = bytes
            .split_first_chunk()
            .and_then(|(count, rest)| {
                rest.get(..(u32::from_le_bytes(*count) as usize).checked_mul(size_of::<Span>())?)
            })
            .ok_or(Malformed("a section table is cut short"))?;
        Ok(Self { bytes, table: cast(table)? })
    }

    /// The bytes before the first of `count` sections, without padding.
    pub(crate) fn table_len(count: usize) -> usize {
        size_of::<u32>() + count * size_of::<Span>()
    }

    /// Does what a [`SectionWriter`] does, into memory that is just large enough.
    pub(crate) fn write<'s>(count: usize, sections: impl Iterator<Item = &'s [u8]>, into: &mut [u8]) {
        into[..size_of::<u32>()].copy_from_slice(&(count as u32).to_le_bytes());
        let mut end = Self::table_len(count);
        for (nth, section) in sections.enumerate() {
            let span = Span { start: end.next_multiple_of(ALIGN) as u32, len: section.len() as u32 };
            into[Self::table_len(nth)..Self::table_len(nth + 1)].copy_from_slice(bytemuck::bytes_of(&span));
            into[end..span.range().start].fill(0);
            into[span.range()].copy_from_slice(section);
            end = span.range().end;
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.table.len()
    }

    /// Fails if two sections share bytes, so that checking them all takes linear time; or if one is not
    /// aligned, since hosts cast untyped sections to types of their own.
    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        let is_aligned = |section: &Span| section.range().start.is_multiple_of(ALIGN);
        require(self.table.iter().all(is_aligned), "a section is not aligned")?;
        require(Span::are_apart(self.table.iter().copied()), "sections overlap")
    }

    pub(crate) fn array<T: Pod>(&self, section: usize) -> Result<&'a [T], Malformed> {
        cast(self.table.get(section).ok_or(Malformed("a section is missing"))?.of(self.bytes)?)
    }

    /// Where a section lies in the bytes.
    pub(super) fn range(&self, section: usize) -> Result<Range<usize>, Malformed> {
        self.array::<u8>(section).map(|_| self.table[section].range())
    }

    /// A section that holds exactly one `T`.
    pub(crate) fn record<T: Pod>(&self, section: usize) -> Result<&'a T, Malformed> {
        match self.array(section)? {
            [record] => Ok(record),
            _ => Err(Malformed("a header has the wrong size")),
        }
    }
}

/// Reads `bytes` as an array of `T`.
pub(crate) fn cast<T: Pod>(bytes: &[u8]) -> Result<&[T], Malformed> {
    bytemuck::try_cast_slice(bytes).map_err(|_| MISSHAPEN)
}

/// One section of `bytes`, to be changed in place.
pub(crate) fn array_mut<T: Pod>(bytes: &mut [u8], section: usize) -> Result<&mut [T], Malformed> {
    let range = Sections::open(bytes)?.range(section)?;
    bytemuck::try_cast_slice_mut(&mut bytes[range]).map_err(|_| MISSHAPEN)
}

const MISSHAPEN: Malformed = Malformed("an array has the wrong size or alignment");

/// Builds a list of arrays. Padding is zero, so equal input gives equal bytes.
#[derive(Debug)]
pub(crate) struct SectionWriter {
    bytes: Vec<u8>,
    written: usize,
}

impl SectionWriter {
    /// Starts a list of `count` sections. Those that are never pushed are empty.
    pub(crate) fn new(count: usize) -> Self {
        let mut bytes = (count as u32).to_le_bytes().to_vec();
        bytes.resize(Sections::table_len(count), 0);
        Self { bytes, written: 0 }
    }

    /// Writes the next section.
    pub(crate) fn push<T: Pod>(&mut self, array: &[T]) -> &mut Self {
        self.bytes.resize(self.bytes.len().next_multiple_of(ALIGN), 0);
        let span = Span::append(&mut self.bytes, bytemuck::cast_slice(array).iter().copied());
        let entry = Sections::table_len(self.written);
        self.bytes[entry..][..size_of::<Span>()].copy_from_slice(bytemuck::bytes_of(&span));
        self.written += 1;
        self
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

/// Owned bytes at an address that [`Sections`] can read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct AlignedBytes {
    lines: Vec<Line>,
    len: usize,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
struct Line([u8; ALIGN]);

impl AlignedBytes {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self { lines: bytemuck::zeroed_vec(len.div_ceil(ALIGN)), len }
    }

    /// Cuts it short, or appends zeroes.
    pub(crate) fn resize(&mut self, len: usize) {
        let (before, written) = (std::mem::replace(&mut self.len, len), self.lines.len() * ALIGN);
        if written < len {
            self.lines.resize(len.div_ceil(ALIGN), Line::zeroed());
        }
        self[before.min(len)..written.min(len)].fill(0);
    }

    /// Makes room for `bytes` in all.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.lines.reserve(bytes.div_ceil(ALIGN).saturating_sub(self.lines.len()));
    }

    pub(crate) fn capacity(&self) -> usize {
        self.lines.capacity() * ALIGN
    }
}

impl From<&[u8]> for AlignedBytes {
    fn from(bytes: &[u8]) -> Self {
        let mut aligned = Self::zeroed(bytes.len());
        aligned.copy_from_slice(bytes);
        aligned
    }
}

impl std::ops::Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl std::ops::DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }
}
