//! The two orders of demands: who gets memory, and who loads first.

use crate::pack::State;

/// A place in an order. The lowest comes first: cells that are not spatial, roots by when they were requested, and
/// then the cells that sources reach, and levels of detail last.
///
/// It is one number because every frame joins and sorts them. A reached cell's bits are, from the top: 2 of class,
/// 32 of its source's priority, 2 of [`Band`], 32 of its own priority, 52 of a distance or a time, and 8 that
/// count down for each proxy between it and the cell whose rank it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

const CLASS: u32 = 126;
const SOURCE: u32 = 94;
const BAND: u32 = 92;
const OWN: u32 = 60;
const MEASURE: u32 = 8;

/// What losing a cell would cost. It counts before the cell's own priority, so that none can make holes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Band {
    /// The source is within its bounds.
    Underfoot,
    /// A proxy that has no other to fall back on.
    Horizon,
    Around,
}

impl Rank {
    pub(super) const PLACELESS: Self = Self(0);
    pub(super) const LAST: Self = Self(u128::MAX - 1);
    pub(super) const UNWANTED: Self = Self(u128::MAX);

    pub(super) fn requested(nth: u64) -> Self {
        Self(1 << CLASS | u128::from(nth))
    }

    /// Takes the priorities of the source and of the cell. `measure` is not negative, so its bits order as it does.
    #[inline]
    pub(super) fn reached(priorities: [i32; 2], band: Band, measure: f64) -> Self {
        let [source, own] = priorities.map(|priority| u128::from(i32::MAX.abs_diff(priority)));
        let measure = u128::from(measure.abs().to_bits() >> 11);
        Self(2 << CLASS | source << SOURCE | (band as u128) << BAND | own << OWN | measure << MEASURE | 0xff)
    }

    /// For a level of detail. `measure` is not negative.
    pub(super) fn detail(measure: f32) -> Self {
        Self(3 << CLASS | u128::from(measure.abs().to_bits()))
    }

    /// Just ahead of this one. Proxies nest no deeper than there are grids, so the lowest bits never run out.
    pub(super) fn lifted(self) -> Self {
        if self == Self::UNWANTED { self } else { Self(self.0 - 1) }
    }

    /// For a reached cell: ahead of every other of its source's priority that is not underfoot.
    pub(super) fn on_the_horizon(self) -> Self {
        self.min(Self(self.0 & !(3 << BAND) | (Band::Horizon as u128) << BAND))
    }
}

/// What is asked of a cell or a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    pub state: State,
    /// For memory. It follows distance alone, so turning round evicts nothing.
    pub rank: Rank,
    /// For the disk and for events. It follows the time to arrival.
    pub turn: Rank,
}

impl Claim {
    pub(super) const NONE: Self = Self::new(State::Unloaded, Rank::UNWANTED);

    pub(super) const fn new(state: State, rank: Rank) -> Self {
        Self { state, rank, turn: rank }
    }

    /// The stronger of the two in each respect.
    #[inline]
    pub(super) fn join(self, other: Self) -> Self {
        Self {
            state: self.state.max(other.state),
            rank: self.rank.min(other.rank),
            turn: self.turn.min(other.turn),
        }
    }
}
