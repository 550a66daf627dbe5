//! The weekly calendar. The world's clock is zero as a Monday begins.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use crate::pack::Malformed;
use crate::pack::codec::Reader;
use crate::pack::sections::require;
use crate::pack::stored::Stored;

/// In minutes.
const DAY: u16 = 24 * 60;
const WEEK: u16 = 7 * DAY;

/// A day of the week. It displays as its name, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is the day of that name")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl Weekday {
    /// In order.
    pub const ALL: [Self; 7] = [
        Self::Monday,
        Self::Tuesday,
        Self::Wednesday,
        Self::Thursday,
        Self::Friday,
        Self::Saturday,
        Self::Sunday,
    ];
}

impl fmt::Display for Weekday {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"][*self as usize])
    }
}

/// A minute of the week. It displays as `monday 08:30`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WeekTime(u16);

impl WeekTime {
    /// This many minutes after a day begins, which may be on a later one.
    pub fn new(day: Weekday, minutes: u16) -> Self {
        Self((day as u16 * DAY + minutes % WEEK) % WEEK)
    }

    /// The minute that a clock shows.
    pub fn of(clock: Duration) -> Self {
        Self((clock.as_secs() / 60 % u64::from(WEEK)) as u16)
    }

    /// Its day.
    pub fn day(self) -> Weekday {
        Weekday::ALL[usize::from(self.0 / DAY)]
    }

    /// Its minute of that day.
    pub fn minutes(self) -> u16 {
        self.0 % DAY
    }

    /// How long it is from `clock` until a clock is next at the start of this minute: zero, if it is just there.
    pub fn after(self, clock: Duration) -> Duration {
        let week = Duration::from_mins(WEEK.into()).as_nanos();
        let start = Duration::from_mins(self.0.into()).as_nanos();
        Duration::from_nanos(((start + week - clock.as_nanos() % week) % week) as u64)
    }
}

impl fmt::Display for WeekTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:02}:{:02}", self.day(), self.minutes() / 60, self.minutes() % 60)
    }
}

impl Stored for WeekTime {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self(u16::take(from)? % WEEK))
    }
}

/// Some minutes of every week.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Times {
    /// Whether the week's last minute is one.
    wraps: bool,
    /// The minutes that differ from the one before, in order.
    edges: Vec<u16>,
}

impl Times {
    /// Those in any of these windows. Each has its start, and its length in minutes.
    pub fn new(windows: impl IntoIterator<Item = (WeekTime, u16)>) -> Self {
        let cut = |(WeekTime(start), length): (_, u16)| {
            let end = start + length.min(WEEK);
            [start..end.min(WEEK), 0..end.saturating_sub(WEEK)]
        };
        let mut runs: Vec<Range<u16>> =
            windows.into_iter().flat_map(cut).filter(|run| !run.is_empty()).collect();
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|run, before| {
            let joins = run.start <= before.end;
            before.end = if joins { before.end.max(run.end) } else { before.end };
            joins
        });
        let mut edges = Vec::from_iter(runs.into_iter().flat_map(|run| [run.start, run.end]));
        let wraps = edges.pop_if(|end| *end == WEEK).is_some();
        match edges.first() {
            Some(0) if wraps => _ = edges.remove(0),
            _ if wraps => edges.insert(0, 0),
            _ => {}
        }
        Self { wraps, edges }
    }

    /// Whether `time` is one of them.
    pub fn contains(&self, time: WeekTime) -> bool {
        self.wraps != (self.edges_until(time) % 2 == 1)
    }

    /// Each minute at which they begin or end.
    pub fn edges(&self) -> impl Iterator<Item = WeekTime> {
        self.edges.iter().map(|&edge| WeekTime(edge))
    }

    /// The minutes of a clock from the last edge up to the next. They are counted from a week before its zero, so
    /// that there always is a last one, unless there is none at all.
    pub(crate) fn stretch(&self, clock: Duration) -> Range<u64> {
        let (Some(&first), Some(&last)) = (self.edges.first(), self.edges.last()) else { return 0..u64::MAX };
        let (now, week) = (WeekTime::of(clock), u64::from(WEEK));
        let (monday, passed) = (Self::minute_of(clock) - u64::from(now.0), self.edges_until(now));
        let edge = |nth: usize| self.edges.get(nth).map(|&edge| monday + u64::from(edge));
        let start = passed.checked_sub(1).and_then(edge).unwrap_or(monday - week + u64::from(last));
        start..edge(passed).unwrap_or(monday + week + u64::from(first))
    }

    /// A clock's minute, as a [stretch](Self::stretch) counts them.
    pub(crate) fn minute_of(clock: Duration) -> u64 {
        clock.as_secs() / 60 + u64::from(WEEK)
    }

    fn edges_until(&self, time: WeekTime) -> usize {
        self.edges.partition_point(|&edge| edge <= time.0)
    }
}

impl Stored for Times {
    fn put(&self, out: &mut Vec<u8>) {
        self.wraps.put(out);
        self.edges.put(out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let (wraps, edges): (_, Vec<u16>) = Stored::take(from)?;
        let are_sound = edges.is_sorted_by(|before, after| before < after) && edges.last() < Some(&WEEK);
        require(are_sound && edges.len() % 2 == 0, "times are out of order").map(|()| Self { wraps, edges })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_the_minutes_of_their_windows_and_a_stretch_is_a_run_of_those() {
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut window = || (WeekTime(rng.u16(..14) * 720), rng.u16(..9) * 720 + rng.u16(..2));
            let windows = Vec::from_iter((0..seed % 6).map(|_| window()));
            let times = Times::new(windows.iter().copied());
            assert_eq!(Times::from_bytes(&times.to_bytes()).as_ref(), Ok(&times), "seed {seed}");
            let is_open = |minute: u64| {
                let since = |start: u16| (minute + u64::from(WEEK - start)) % u64::from(WEEK);
                windows.iter().any(|&(start, length)| since(start.0) < length.into())
            };
            for clock in (0..2 * u64::from(WEEK)).step_by(180).map(Duration::from_mins) {
                let (now, stretch) = (Times::minute_of(clock), times.stretch(clock));
                assert_eq!(times.contains(WeekTime::of(clock)), is_open(now), "seed {seed}");
                let change = (now..now + u64::from(WEEK)).find(|&minute| is_open(minute) != is_open(now));
                assert_eq!(change.unwrap_or(u64::MAX), stretch.end, "seed {seed}");
                let last = (0..now).rev().find(|&minute| is_open(minute) != is_open(now));
                assert_eq!(last.map_or(0, |minute| minute + 1), stretch.start, "seed {seed}");
            }
        }
    }
}
