//! Reads Chrome's Trace Event Format: a list of events, alone or under `traceEvents`.
//!
//! Events are passed on one by one, so memory is a small multiple of the file's size.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::pairing::Pairing;
use super::{Time, Trace};
use crate::error::{self, Error};

const MAX_BYTES: u64 = 1 << 30;
/// Microseconds since 1970 stay below this until the year 2096.
const MAX_MICROSECONDS: f64 = 4e15;

/// Why a file is no use as a trace.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("is larger than 1 GiB; record a shorter run")]
    TooLarge,
    #[error("is not UTF-8 text; a trace is JSON in Chrome's format, and not compressed")]
    NotText,
    #[error("is cut short at line {0}; record it again")]
    Cut(usize),
    #[error("is not a trace in Chrome's JSON format: {0}")]
    Malformed(serde_json::Error),
    #[error("has no events that take time; `cellstream run --trace FILE` writes a trace that does")]
    Empty,
    #[error(
        "is a trace with no recording in it; `cellstream profile` reads that, and `Recorder::dump` makes a recording"
    )]
    NoRecording,
    #[error("has a recording of version {0}; update cellstream to read it")]
    NewerRecording(u32),
    #[error("has a recording that cannot be used: {0}")]
    BadRecording(String),
}

pub(crate) fn read(path: &Path) -> error::Result<Trace> {
    parse(&contents(path)?).map_err(|fault| Error::Trace { path: path.into(), fault })
}

/// A pipe has no length, so the read has a limit too.
pub(crate) fn contents(path: &Path) -> error::Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let fits = file.metadata()?.len() <= MAX_BYTES
            && file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
        io::Result::Ok(fits.then_some(bytes))
    };
    read().map_err(Error::file(path))?.ok_or(Error::Trace { path: path.into(), fault: Fault::TooLarge })
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Trace, Fault> {
    let text = str::from_utf8(bytes).map_err(|error| match error.error_len() {
        Some(_) => Fault::NotText,
        None => Fault::Cut(bytes.split(|&byte| byte == b'\n').count()),
    })?;
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let mut pairing = Pairing::default();
    match Events(&mut pairing).deserialize(&mut json).and_then(|()| json.end()) {
        Ok(()) => pairing.finish().ok_or(Fault::Empty),
        Err(error) if error.is_eof() || is_half_a_number(&error, text) => Err(Fault::Cut(error.line())),
        Err(error) => Err(Fault::Malformed(error)),
    }
}

/// The parser takes a text that ends within a number for a fault of syntax.
fn is_half_a_number(error: &serde_json::Error, text: &str) -> bool {
    let last = text.lines().enumerate().last();
    text.ends_with(['.', 'e', 'E', '+', '-'])
        && last.is_some_and(|(before, line)| (before + 1, line.len()) == (error.line(), error.column()))
}

/// One event, with the format's field names.
#[derive(Debug, Deserialize)]
#[serde(expecting = "an event, which is an object with a `ph`")]
pub(super) struct Event<'j> {
    #[serde(borrow)]
    pub ph: Cow<'j, str>,
    pub cat: Option<String>,
    pub name: Option<String>,
    #[serde(borrow, default)]
    pub pid: Scalar<'j>,
    #[serde(borrow, default)]
    pub tid: Scalar<'j>,
    #[serde(borrow, default)]
    pub id: Scalar<'j>,
    #[serde(borrow, default)]
    ts: Scalar<'j>,
    #[serde(borrow, default)]
    dur: Scalar<'j>,
    #[serde(borrow)]
    args: Option<&'j RawValue>,
}

/// The few arguments that mean something here.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Arguments<'j> {
    pub name: Option<String>,
    #[serde(borrow)]
    pub lost_events: Scalar<'j>,
    #[serde(borrow)]
    pub bytes: Scalar<'j>,
}

impl<'j> Event<'j> {
    pub(super) fn is_in(&self, category: &str) -> bool {
        self.cat.as_deref() == Some(category)
    }

    pub(super) fn start(&self) -> Result<Time, String> {
        self.ts.time("ts")?.ok_or_else(|| format!("an event of phase `{}` has no `ts`", self.ph))
    }

    /// `None` for a span that had not ended, which writers mark with no `dur` or a negative one.
    pub(super) fn end(&self) -> Result<Option<Time>, String> {
        let Some(length @ 0..) = self.dur.time("dur")? else { return Ok(None) };
        let end = self.start()? + length;
        if end as f64 > MAX_MICROSECONDS * 1e3 {
            return Err(format!("a `dur` of `{}` ends too late to be microseconds", self.dur.text()));
        }
        Ok(Some(end))
    }

    /// Arguments are free-form, so those of another shape count as none.
    pub(super) fn arguments(&self) -> Arguments<'j> {
        self.args.and_then(|args| serde_json::from_str(args.get()).ok()).unwrap_or_default()
    }
}

/// A value that some writers quote and others do not.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) struct Scalar<'j>(#[serde(borrow)] Option<&'j RawValue>);

impl<'j> Scalar<'j> {
    pub(super) fn text(self) -> &'j str {
        self.0.map_or("", |value| value.get().trim_matches('"'))
    }

    /// Zero if the value is missing or no number.
    pub(super) fn count(self) -> u64 {
        self.text().parse::<f64>().map_or(0, |count| count as u64)
    }

    fn time(self, key: &str) -> Result<Option<Time>, String> {
        match self.text().parse::<f64>() {
            Ok(time) if time.abs() <= MAX_MICROSECONDS => Ok(Some(nanoseconds(time))),
            _ if self.0.is_none() => Ok(None),
            _ => Err(format!("`{key}` is `{:.40}`, which is no time in microseconds", self.text())),
        }
    }
}

/// Scales the whole part as an integer, since a float cannot hold the nanoseconds since 1970.
fn nanoseconds(microseconds: f64) -> Time {
    microseconds as Time * 1000 + (microseconds.fract() * 1e3).round() as Time
}

struct Events<'p, 'j>(&'p mut Pairing<'j>);

impl<'j> DeserializeSeed<'j> for Events<'_, 'j> {
    type Value = ();

    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'j> Visitor<'j> for Events<'_, 'j> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of events, or an object with `traceEvents`")
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut events: A) -> Result<(), A::Error> {
        while let Some(event) = events.next_element()? {
            self.0.add(event).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'j>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut found = Err(de::Error::missing_field("traceEvents"));
        while let Some(key) = fields.next_key::<String>()? {
            match &*key {
                "traceEvents" => found = Ok(fields.next_value_seed(Events(self.0))?),
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        found
    }
}
