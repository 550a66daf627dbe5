//! Reads days, times of day, and windows of the week.

use cellstream::pack::gameplay::{WeekTime, Weekday};

use crate::diagnostic::{quoted, suggestion};
use crate::source::table::{Item, Table};

/// In minutes.
pub(super) const DAY: u16 = 24 * 60;

/// A start, and a length in minutes.
pub(super) type Window = (WeekTime, u16);

/// Reads a day and a time, as in `"tuesday 08:30"`. Returns the day, if there is one, and the minutes after its midnight.
pub fn read_day_and_time(item: Item<'_>) -> Option<(Option<Weekday>, u16)> {
    let text = item.time_text()?.trim();
    let (day, time) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(text.len()));
    let day = if day.is_empty() && !time.is_empty() { None } else { Some(day_named(day.trim(), item)?) };
    Some((day, if time.is_empty() { 0 } else { minutes_in(time, item)? }))
}

/// Reads `"18:30"`, with or without its quotes, or a number of hours. Returns the minutes, up to a whole day's.
pub(super) fn read_minutes(item: Item<'_>) -> Option<u16> {
    if item.is_number() {
        return item.number_in(0.0..=24.0).map(|hours| (hours * 60.0).round() as u16);
    }
    minutes_in(item.time_text()?.trim(), item)
}

/// Reads `days`, `from` and `to`. The outer `None` is for a table that has none of them, and the inner for a mistake.
pub(super) fn read_windows(table: &mut Table<'_>) -> Option<Option<Vec<Window>>> {
    let keys @ [days, from, to] = ["days", "from", "to"].map(|key| table.optional(key));
    keys.into_iter().flatten().next()?;
    let days = days.map_or(Vec::from(Weekday::ALL.map(Some)), |days| {
        days.one_or_more(|it| Some(day_named(it.text()?, it)))
    });
    let [start, end] = [(from, 0), (to, DAY)].map(|(item, default)| item.map_or(Some(default), read_minutes));
    let windows = || {
        let (start, end) = start.zip(end)?;
        if start == end {
            to.or(from)?.error("`from` and `to` are the same time").help("for whole days, leave both out");
            return None;
        }
        let length = if start < end { end - start } else { end + DAY - start };
        days.into_iter().map(|day| Some((WeekTime::new(day?, start), length))).collect()
    };
    Some(windows())
}

/// A day's name or its first three letters, in any case.
fn day_named(name: &str, item: Item<'_>) -> Option<Weekday> {
    let (names, lower) = (Weekday::ALL.map(|day| day.to_string()), name.to_lowercase());
    let found = names.iter().position(|known| *known == lower || known[..3] == lower);
    if found.is_none() {
        let known = names.each_ref().map(String::as_str);
        item.error(format!("{} is not a day", quoted(name))).maybe_help(suggestion(&lower, &known));
    }
    found.map(|at| Weekday::ALL[at])
}

fn minutes_in(text: &str, item: Item<'_>) -> Option<u16> {
    let number = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+')).map(u16::from);
    let minutes = match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes] | [hours, minutes, "00"] if minutes.len() == 2 => number(hours).zip(number(minutes)),
        _ => None,
    };
    let minutes =
        minutes.filter(|it| it.1 < 60).map(|(hours, minutes)| hours * 60 + minutes).filter(|&it| it <= DAY);
    if minutes.is_none() {
        item.error(format!("{} is not a time of day", quoted(text)))
            .help("write hours and minutes, from \"00:00\" to \"24:00\"");
    }
    minutes
}
