//! What memory is for, and how much of it is taken.

use std::fmt;

/// Names what some memory is for. Tags of the same name are equal.
///
/// ```
/// use cellstream_jobs::memory::Tag;
///
/// const PARTICLES: Tag = Tag::new("particles");
/// assert_eq!(PARTICLES.to_string(), "particles");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(&'static str);

impl Tag {
    /// For memory that was given no other tag.
    pub const UNTAGGED: Self = Self("untagged");

    pub(crate) const SCOPES: Self = Self("scopes");
    pub(crate) const BACKGROUND: Self = Self("background");

    /// The tag of this name.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// The memory of one tag in one allocator, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// What it is for.
    pub tag: Tag,
    /// What is allocated, padding included.
    pub used: usize,
    /// The highest that `used` has been.
    pub peak: usize,
    /// What is free, but lies in holes among the allocations and not in one piece with the rest.
    pub fragmented: usize,
}

impl Usage {
    /// That of a tag which has never been used.
    pub const fn none(tag: Tag) -> Self {
        Self { tag, used: 0, peak: 0, fragmented: 0 }
    }
}
