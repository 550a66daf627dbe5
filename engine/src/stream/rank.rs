//! The two orders of demands: who gets memory, and who loads first.

use std::cmp::Reverse;

use crate::pack::State;

/// A place in an order. The lowest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A cell whose actors are not spatial.
    Placeless,
    /// A root, by when it was requested.
    Requested(u64),
    /// A cell that a source reaches.
    Reached {
        /// The source's priority.
        source: Reverse<i32>,
        band: Band,
        /// That of its grid and layers.
        own: Reverse<i32>,
        /// The bits of a distance or a time, which order as it does.
        measure: u64,
        /// How many proxies up it is from the cell whose rank it takes.
        lift: Reverse<u8>,
    },
    Unwanted,
}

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
    /// Takes the priorities of the source and of the cell.
    #[inline]
    pub(super) fn reached([source, own]: [i32; 2], band: Band, measure: f64) -> Self {
        let (source, own, lift) = (Reverse(source), Reverse(own), Reverse(0));
        Self::Reached { source, band, own, measure: measure.to_bits(), lift }
    }

    /// Just ahead of this one.
    pub(super) fn lifted(mut self) -> Self {
        if let Self::Reached { lift, .. } = &mut self {
            lift.0 = lift.0.saturating_add(1);
        }
        self
    }

    /// Ahead of every cell of its source's priority that is not underfoot.
    pub(super) fn on_the_horizon(mut self) -> Self {
        if let Self::Reached { band, .. } = &mut self {
            *band = Band::Horizon.min(*band);
        }
        self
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
    pub(super) const NONE: Self = Self::new(State::Unloaded, Rank::Unwanted);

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
