//! Random numbers that are the same on every platform. This is SplitMix64, written out so that no update of a
//! library moves a tree.

use std::ops::RangeInclusive;

const GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// Stirs `value` into `state`.
#[inline]
pub(super) fn mix(state: u64, value: u64) -> u64 {
    let bits = (state ^ value).wrapping_add(GAMMA);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// A seed for one purpose, unrelated to those for others.
pub(super) fn labelled(seed: u64, label: &str) -> u64 {
    label.bytes().map(u64::from).fold(mix(seed, 0), mix)
}

/// A stream of random numbers. [`Site::random`](super::Site::random) starts one.
#[derive(Clone, Debug)]
pub struct Random(pub(super) u64);

impl Random {
    /// One that follows from `seed` alone.
    pub fn seeded(seed: u64) -> Self {
        Self(mix(seed, 0))
    }

    /// The next 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        mix(self.0, 0)
    }

    /// A number from 0 up to, and never, 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number within `range`.
    pub fn between(&mut self, range: RangeInclusive<f64>) -> f64 {
        range.start() + (range.end() - range.start()) * self.unit()
    }

    /// A whole number below `end`; zero if that is.
    pub fn below(&mut self, end: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(end)) >> 64) as u32
    }

    /// Whether something of this probability happens.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }
}
