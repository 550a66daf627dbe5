//! The trait that a game implements, and what its methods are told.

use derive_setters::Setters;
use glam::DVec3;

use super::{Dice, GameTime, Plan};
use crate::ActorId;

/// How the agents of a population live. [`Farming`](super::farming::Farming) is a worked example.
///
/// Plans, meetings and events come at their own moments, in every tier, to an agent that has been advanced to just
/// then. A tier decides only how the time between them is cut into [`Span`]s.
pub trait Life: Send + Sync + 'static {
    /// All that one agent remembers.
    type State: Clone + Send + Sync + 'static;

    /// The version of what [`encode`](Self::encode) writes. A save with a higher one is refused.
    const VERSION: u32 = 1;

    /// One random event falls in each stretch of this length, at a moment drawn from the seed. Zero is for none.
    const EVENT_INTERVAL: GameTime = GameTime::DAY;

    /// The most agents that a newcomer to a public place meets: those who came last. It keeps a crowd's cost linear.
    const COMPANY: usize = 8;

    /// Lets time pass: a frame's worth when near, and up to a week or more when far. One long span should do what
    /// its parts would do one by one, which a [`PaceCheck`](super::PaceCheck) tests.
    fn advance(&self, state: &mut Self::State, span: Span);

    /// Says what an agent does next: when it is added, and whenever its plan has run out.
    fn plan(&self, state: &mut Self::State, moment: &mut Moment) -> Plan;

    /// A newcomer to a public place finds another there. It is called once for the pair, with the newcomer's moment.
    fn meet(&self, newcomer: Party<'_, Self::State>, other: Party<'_, Self::State>, moment: &mut Moment) {
        let _ = (newcomer, other, moment);
    }

    /// A random event. The moment's dice say which, if any.
    fn happen(&self, state: &mut Self::State, moment: &mut Moment) {
        let _ = (state, moment);
    }

    /// The spawnable prefab that an agent appears as when it comes near in a [`World`](crate::World), if any.
    fn prefab<'a>(&'a self, state: &'a Self::State) -> Option<&'a str> {
        let _ = state;
        None
    }

    /// Appends an agent's state to a save.
    fn encode(&self, state: &Self::State, bytes: &mut Vec<u8>);

    /// Reads what [`encode`](Self::encode) wrote at this version or an earlier one, or says what is wrong with it.
    fn decode(&self, bytes: &[u8], version: u32) -> Result<Self::State, String>;
}

/// A stretch of one agent's life. Each starts where the last ended, and none is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// When it starts.
    pub from: GameTime,
    /// When it ends.
    pub to: GameTime,
    /// Whether the agent is on its way throughout. If not, it is at its plan's place throughout.
    pub is_travelling: bool,
}

/// An occasion in an agent's life.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moment {
    /// Whose it is.
    pub id: ActorId,
    /// When it is.
    pub time: GameTime,
    /// Where the agent is then.
    pub position: DVec3,
    /// Its random numbers.
    pub dice: Dice,
}

/// One side of a meeting.
#[derive(Debug)]
#[non_exhaustive]
pub struct Party<'a, S> {
    /// Who it is.
    pub id: ActorId,
    /// Its state, advanced to the meeting.
    pub state: &'a mut S,
}

/// What the game's story spares an agent. Its state still advances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Exempt {
    /// It draws no random events.
    pub events: bool,
    /// It meets no one.
    pub meetings: bool,
    /// It makes no plans: once the present one has run out, it goes only where it is [sent](super::Agents::send).
    pub travel: bool,
}

impl Exempt {
    /// From everything.
    pub const ALL: Self = Self { events: true, meetings: true, travel: true };
}
