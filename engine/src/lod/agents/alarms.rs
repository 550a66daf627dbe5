//! When each agent of a page next makes a plan.

use super::GameTime;
use super::page::ROWS;

const FAN: usize = ROWS.isqrt();

/// A tournament of two rounds, so that setting an alarm or finding the soonest reads four cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Alarms {
    winners: [GameTime; FAN],
    times: [[GameTime; FAN]; FAN],
}

impl Alarms {
    pub(super) const NONE: Self =
        Self { winners: [GameTime::FOREVER; _], times: [[GameTime::FOREVER; _]; _] };

    #[inline]
    pub(super) fn set(&mut self, row: usize, time: GameTime) {
        let group = &mut self.times[row / FAN];
        group[row % FAN] = time;
        self.winners[row / FAN] = least(group);
    }

    #[inline]
    pub(super) fn soonest(&self) -> GameTime {
        least(&self.winners)
    }

    /// A row whose alarm is at `time` or before, and that alarm.
    #[inline]
    pub(super) fn due(&self, time: GameTime) -> Option<(usize, GameTime)> {
        let group = self.winners.iter().position(|&it| it <= time)?;
        let member = self.times[group].iter().position(|&it| it <= time)?;
        Some((group * FAN + member, self.times[group][member]))
    }
}

#[inline]
fn least(times: &[GameTime; FAN]) -> GameTime {
    times.iter().copied().fold(GameTime::FOREVER, GameTime::min)
}
