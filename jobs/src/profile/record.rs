//! An event as a thread records it, and its packing into a ring's four words.

use std::{ptr, slice, str};

use super::SpanKind;
use super::clock::Ticks;
use super::name::{Name, Spelling};
use super::ring::Entry;

/// The tail of an arrow, to be carried to the work that it points at and passed to
/// [`Profiler::follow`](super::Profiler::follow). The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flow(pub(super) u64);

impl Flow {
    /// A flow is named for the event that starts it, so threads share no counter. Threads count from 1.
    #[inline]
    pub(super) fn starting_at(thread: u32, position: u64) -> Self {
        const POSITION_BITS: u32 = 40;
        Self(u64::from(thread) << POSITION_BITS | position & ((1 << POSITION_BITS) - 1))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Record {
    Span { kind: SpanKind, name: Name, start: Ticks, end: Ticks },
    Read { start: Ticks, end: Ticks, bytes: u64 },
    Counter { name: Name, at: Ticks, value: u64 },
    Steal { at: Ticks },
    Flow { at: Ticks },
    Follow { at: Ticks, flow: Flow },
}

// The first word's low byte is a span's kind or one of these. The rest of it is a name's length.
const SPAN_KINDS: [SpanKind; 4] = [SpanKind::Frame, SpanKind::Scope, SpanKind::Job, SpanKind::Park];
const READ: u8 = 4;
const COUNTER: u8 = 5;
const STEAL: u8 = 6;
const FLOW: u8 = 7;
const FOLLOW: u8 = 8;

/// In place of a length, this marks an interned name. No address space holds a string so long.
const INTERNED: u64 = u64::MAX >> 8;

impl Record {
    /// Inlined, the match is decided at compile time.
    #[inline(always)]
    pub(super) fn pack(self) -> Entry {
        let named = |tag: u8, name: Name, first, second| {
            let (length, place) = match name.0 {
                Spelling::Static(text) => (text.len() as u64, text.as_ptr().expose_provenance()),
                Spelling::Interned(place) => (INTERNED, place),
            };
            [length << 8 | u64::from(tag), place as u64, first, second]
        };
        match self {
            Self::Span { kind, name, start, end } => named(kind as u8, name, start, end),
            Self::Counter { name, at, value } => named(COUNTER, name, at, value),
            Self::Read { start, end, bytes } => [READ.into(), bytes, start, end],
            Self::Steal { at } => [STEAL.into(), 0, at, 0],
            Self::Flow { at } => [FLOW.into(), 0, at, 0],
            Self::Follow { at, flow } => [FOLLOW.into(), 0, at, flow.0],
        }
    }

    /// # Safety
    /// `entry` must be, word for word, what `pack` returned.
    pub(super) unsafe fn unpack(entry: Entry) -> Self {
        let [head, detail, first, second] = entry;
        let name = || match head >> 8 {
            INTERNED => Name(Spelling::Interned(detail as usize)),
            length => {
                let start = ptr::with_exposed_provenance(detail as usize);
                // SAFETY: by the contract, these are the address and length of a `&'static str`.
                unsafe { str::from_utf8_unchecked(slice::from_raw_parts(start, length as usize)) }.into()
            }
        };
        match head as u8 {
            READ => Self::Read { start: first, end: second, bytes: detail },
            COUNTER => Self::Counter { name: name(), at: first, value: second },
            STEAL => Self::Steal { at: first },
            FLOW => Self::Flow { at: first },
            FOLLOW => Self::Follow { at: first, flow: Flow(second) },
            kind => Self::Span { kind: SPAN_KINDS[kind as usize], name: name(), start: first, end: second },
        }
    }
}
