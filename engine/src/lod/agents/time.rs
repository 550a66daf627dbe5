//! Game time, in whole milliseconds, so that cutting it into steps loses none.

use std::ops::{Add, Div, Mul, Rem, Sub};
use std::time::Duration;

use bytemuck::{Pod, Zeroable};

/// A length of game time, or the moment that long after the game began. Its arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct GameTime(u64);

#[allow(missing_docs, reason = "each is the length of that name")]
impl GameTime {
    pub const ZERO: Self = Self(0);
    pub const MILLISECOND: Self = Self(1);
    pub const SECOND: Self = Self(1000);
    pub const MINUTE: Self = Self(60 * Self::SECOND.0);
    pub const HOUR: Self = Self(60 * Self::MINUTE.0);
    pub const DAY: Self = Self(24 * Self::HOUR.0);
    pub const WEEK: Self = Self(7 * Self::DAY.0);
    pub const FOREVER: Self = Self(u64::MAX);
}

impl GameTime {
    /// The latest that a population's clock may show.
    pub(crate) const LATEST: Self = Self(1000 * 365 * Self::DAY.0);

    /// This many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    /// In milliseconds.
    pub const fn millis(self) -> u64 {
        self.0
    }

    /// In days, with their fraction.
    #[inline]
    pub fn days(self) -> f64 {
        self.0 as f64 * (1.0 / Self::DAY.0 as f64)
    }
}

/// Rounds down. Convert a clock and not each frame's length, and the fractions add up.
impl From<Duration> for GameTime {
    fn from(duration: Duration) -> Self {
        Self(duration.as_millis().try_into().unwrap_or(u64::MAX))
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident($left:ident, $right:ident: $type:ty) -> $output:ty = $body:expr;)*) => {$(
        impl $name<$type> for GameTime {
            type Output = $output;

            #[inline]
            fn $method(self, $right: $type) -> $output {
                let $left = self;
                $body
            }
        }
    )*};
}

operators! {
    Add::add(a, b: GameTime) -> GameTime = GameTime(a.0.saturating_add(b.0));
    Sub::sub(a, b: GameTime) -> GameTime = GameTime(a.0.saturating_sub(b.0));
    Mul::mul(a, b: u64) -> GameTime = GameTime(a.0.saturating_mul(b));
    Div::div(a, b: GameTime) -> u64 = a.0 / b.0;
    Rem::rem(a, b: GameTime) -> GameTime = GameTime(a.0 % b.0);
}
