//! Sets of rows, one bit each.

use std::iter;
use std::ops::{BitAnd, BitOr, Not};

/// The positions of the bits that are set, in order.
#[inline]
pub(crate) fn ones(words: &[u32]) -> impl Iterator<Item = usize> {
    let (mut rest, mut word, mut end) = (words.iter(), 0, 0);
    iter::from_fn(move || {
        while word == 0 {
            (word, end) = (*rest.next()?, end + 32);
        }
        let position = end - 32 + word.trailing_zeros() as usize;
        word &= word - 1;
        Some(position)
    })
}

/// A set of the numbers below 256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bits([u32; 8]);

impl Bits {
    #[inline]
    pub(crate) fn has(&self, row: usize) -> bool {
        self.0[row / 32] >> (row % 32) & 1 == 1
    }

    #[inline]
    pub(crate) fn set(&mut self, row: usize, value: bool) {
        self.0[row / 32] = self.0[row / 32] & !(1 << (row % 32)) | u32::from(value) << (row % 32);
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The rows that are in one set and not the other.
    #[inline]
    pub(crate) fn unlike(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] ^ other.0[word]))
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        ones(&self.0)
    }
}

impl BitOr for Bits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Bits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}

impl Not for Bits {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
