//! One of several equal shares of a cook's work.

use std::str::FromStr;

/// The `I`th of `N` shares of a cook, counted from 1. It parses from `I/N`.
///
/// ```
/// assert_eq!("2/8".parse().ok(), cellstream_cook::Shard::new(2, 8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    nth: u32,
    count: u32,
}

/// Text that is not a [`Shard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write `I/N`, with I from 1 to N, such as `2/8`")]
#[non_exhaustive]
pub struct NotAShard;

impl Shard {
    pub(crate) const ALL: Self = Self { nth: 1, count: 1 };

    /// `None` unless `nth` is from 1 to `count`.
    pub fn new(nth: u32, count: u32) -> Option<Self> {
        (1..=count).contains(&nth).then_some(Self { nth, count })
    }

    /// Its share of `work`. That is one run, since neighbours have steps in common.
    pub(crate) fn of<T>(self, work: &[T]) -> &[T] {
        let end = |nth: u32| (work.len() as u64 * u64::from(nth) / u64::from(self.count)) as usize;
        &work[end(self.nth - 1)..end(self.nth)]
    }
}

impl FromStr for Shard {
    type Err = NotAShard;

    fn from_str(text: &str) -> Result<Self, NotAShard> {
        let parse =
            |(nth, count): (&str, &str)| Self::new(nth.trim().parse().ok()?, count.trim().parse().ok()?);
        text.split_once('/').and_then(parse).ok_or(NotAShard)
    }
}
