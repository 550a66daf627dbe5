//! Counts, sizes and names as people read them.

use std::fmt::Display;

use bytesize::ByteSize;
use cellstream::State;
use cellstream::pack::Kind;
use cellstream::persist::ActorName;
use cellstream_cook::table::{STATES, nearest};
use indicatif::HumanCount;

/// The most names in a [`sample`].
const SAMPLED: usize = 6;

/// One line of a two-column table.
pub(crate) fn row(label: &str, value: impl Display) -> String {
    format!("{label:<14}{value}")
}

/// Such as `1 cell` or `1,024 cells`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{} {noun}s", HumanCount(count)),
    }
}

/// Such as `1.5 MiB`.
pub(crate) fn size(bytes: impl TryInto<u64>) -> impl Display {
    ByteSize(bytes.try_into().unwrap_or(u64::MAX))
}

/// The first few of `names`, and how many are left out.
pub(crate) fn sample(names: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>) -> String {
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(SAMPLED).map(|name| name.to_string()).collect();
    match names.len() {
        _ if first.is_empty() => "none".into(),
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), HumanCount(more as u64)),
    }
}

/// An actor's id, after its owner's name if it has one.
pub(crate) fn full_name(ActorName { owner, name }: ActorName<'_>) -> String {
    if owner.is_empty() { name.into() } else { format!("{owner}:{name}") }
}

/// A list in the order that every command prints it in.
pub(crate) fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items
}

/// The word that scripts and world folders use.
pub(crate) fn state_name(state: State) -> &'static str {
    STATES.iter().find(|&&(_, each)| each == state).expect("every state has a word").0
}

/// Such as `entry` or `mesh`.
pub(crate) fn kind_name(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// The remedy for an unknown name: the nearest known one, or else a few of them.
pub(crate) fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut known: Vec<_> = known.collect();
    known.sort_unstable();
    known.dedup();
    let choices = || format!("the choices are {}", sample(known.iter().map(|known| format!("`{known}`"))));
    let meant = nearest(name, known.iter().copied()).map(|meant| format!("did you mean `{meant}`?"));
    meant.or_else(|| (!known.is_empty()).then(choices))
}

/// Escapes the characters that move a terminal's cursor or reorder its text.
/// The escapes are JSON's, so a line of JSON keeps its value.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
