//! Random numbers that depend only on the seed, the agent, the moment and the occasion.

use super::GameTime;
use crate::ActorId;

/// What a throw is for, so that two at one moment differ.
#[derive(Clone, Copy, Debug)]
pub(super) enum Occasion {
    Timing,
    Event,
    Plan,
    Meeting(ActorId),
}

/// A short run of random numbers for one occasion in one agent's life. No tier, order or worker count changes it.
///
/// It is SplitMix64 (Steele, Lea and Flood, 2014), started from a hash.
#[derive(Clone, Debug)]
pub struct Dice(u64);

impl Dice {
    #[inline]
    pub(super) fn new(seed: u64, id: ActorId, time: GameTime, occasion: Occasion) -> Self {
        let occasion = match occasion {
            Occasion::Timing => 1,
            Occasion::Event => 2,
            Occasion::Plan => 3,
            Occasion::Meeting(other) => other.into(),
        };
        Self(
            [id.into(), time.millis(), occasion]
                .into_iter()
                .fold(seed, |hash, word| Self(hash).bits() ^ word),
        )
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A whole number below `end`, or zero if that is zero.
    #[inline]
    pub fn below(&mut self, end: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(end)) >> 64) as u64
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A length of time shorter than `end`.
    #[inline]
    pub fn time(&mut self, end: GameTime) -> GameTime {
        GameTime::from_millis(self.below(end.millis()))
    }
}
