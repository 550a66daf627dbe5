//! What a host says of its tiers: a ladder of distances for each channel.

use glam::DVec3;

const MAX_RUNGS: usize = 16;
const MAX_PERIOD: u16 = 1024;
/// In metres: the size of a world.
const MAX_REACH: f64 = 1e9;

/// A kind of work that has tiers of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "what each stands for is the host's to say")]
#[non_exhaustive]
pub enum Channel {
    Ai,
    Physics,
    Animation,
    Rendering,
}

impl Channel {
    /// Every channel, in order.
    pub const ALL: [Self; 4] = [Self::Ai, Self::Physics, Self::Animation, Self::Rendering];
}

/// A position in a channel's ladder. Zero is the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tier(pub u8);

impl Tier {
    /// Beyond the last rung, where nothing is ever due. It is greater than every other tier.
    pub const OFF: Self = Self(u8::MAX);

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// The settings of one tier.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Rung {
    pub(super) reach: f64,
    pub(super) margin: f64,
    pub(super) cap: Option<u32>,
    pub(super) period: u16,
}

impl Rung {
    /// Takes in what is at most `reach` metres from a viewer, and has it due in every frame.
    /// The last rung's reach may be infinite.
    pub fn within(reach: f64) -> Self {
        Self { reach, margin: if reach.is_finite() { reach / 10.0 } else { 0.0 }, cap: None, period: 1 }
    }

    /// Sets how many metres beyond the reach a member may go before it drops out, and how much nearer than a member
    /// an outsider must be to take its place under a cap. The default is a tenth of a finite reach.
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// Sets the most members. The nearest win, and the rest fall to the next tier.
    pub fn cap(self, members: u32) -> Self {
        Self { cap: Some(members), ..self }
    }

    /// Has each member due once in this many frames, up to 1,024. A newcomer gets the frame that has the fewest.
    pub fn every(self, frames: u16) -> Self {
        Self { period: frames, ..self }
    }

    /// The distance beyond which a member drops out.
    pub(super) fn exit(&self) -> f64 {
        self.reach + self.margin
    }

    fn fault(&self, before: Option<&Self>) -> Option<&'static str> {
        if !(0.0..=MAX_REACH).contains(&self.reach) && self.reach != f64::INFINITY {
            Some("its reach must be from 0 to 10⁹ m, or infinite")
        } else if !(0.0..=MAX_REACH).contains(&self.margin) {
            Some("its margin must be from 0 to 10⁹ m")
        } else if !(1..=MAX_PERIOD).contains(&self.period) {
            Some("it must be due every 1 to 1,024 frames")
        } else if before.is_some_and(|before| self.reach <= before.reach || self.exit() < before.exit()) {
            Some("it must reach farther than the tier before, with its margin and without")
        } else {
            None
        }
    }
}

/// The ladder of each channel. On a channel that has none, everything is [`Tier::OFF`].
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct TierRules {
    pub(super) ladders: [Vec<Rung>; 4],
}

impl TierRules {
    /// Sets a channel's tiers, nearest first: up to 16.
    pub fn ladder(mut self, channel: Channel, rungs: impl IntoIterator<Item = Rung>) -> Self {
        self.ladders[channel as usize] = rungs.into_iter().take(MAX_RUNGS + 1).collect();
        self
    }

    pub(super) fn check(&self) -> Result<(), TierError> {
        for (channel, rungs) in Channel::ALL.into_iter().zip(&self.ladders) {
            for (tier, rung) in rungs.iter().enumerate() {
                let excess = (tier == MAX_RUNGS).then_some("a channel has at most 16 tiers");
                if let Some(fault) = excess.or(rung.fault(rungs[..tier].last())) {
                    return Err(TierError::Rung { channel, tier, fault });
                }
            }
        }
        Ok(())
    }

    /// The greatest distance at which a tier can change.
    pub(super) fn outermost(&self) -> f64 {
        self.ladders.iter().flatten().map(Rung::exit).filter(|exit| exit.is_finite()).fold(0.0, f64::max)
    }
}

/// Why tiers were left as they were.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum TierError {
    #[error("tier {tier} of the channel {channel:?} is refused: {fault}")]
    Rung { channel: Channel, tier: usize, fault: &'static str },
    #[error("the position of a member or a viewer must be finite, not {0}")]
    NotFinite(DVec3),
    #[error("the member has been removed, or was never enrolled")]
    Unknown,
}
