//! Passes events on to Tracy as they happen. Its client is one for the process, and has no arrows.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tracy_client::{Client, PlotName, plot_name};

use super::SpanKind;
use super::name::{Name, Names, Spelling};
use super::record::Record;
use super::threads::lock;

pub(super) use tracy_client::Span as Zone;

/// Tracy knows a plot by the address of its name, so each name is leaked once.
static PLOTS: Mutex<BTreeMap<String, PlotName>> = Mutex::new(BTreeMap::new());

pub(super) fn zone(name: Name, names: &Mutex<Names>) -> Zone {
    with_text(name, names, |text| Client::start().span_alloc(Some(text), "", "", 0, 0))
}

pub(super) fn mirror(record: Record, names: &Mutex<Names>) {
    let client = Client::start();
    match record {
        Record::Span { kind: SpanKind::Frame, .. } => client.frame_mark(),
        Record::Counter { name, value, .. } => client.plot(with_text(name, names, plot), value as f64),
        Record::Read { bytes, .. } => client.plot(plot_name!("read bytes"), bytes as f64),
        Record::Steal { .. } => client.message("steal", 0),
        Record::Span { .. } | Record::Flow { .. } | Record::Follow { .. } => {}
    }
}

fn plot(text: &str) -> PlotName {
    let mut plots = lock(&PLOTS);
    let known = plots.get(text).copied();
    known.unwrap_or_else(|| *plots.entry(text.into()).or_insert(PlotName::new_leak(text.into())))
}

/// Takes the lock only for an interned name.
fn with_text<R>(name: Name, names: &Mutex<Names>, read: impl FnOnce(&str) -> R) -> R {
    match name.0 {
        Spelling::Static(text) => read(text),
        Spelling::Interned(_) => read(lock(names).text(name)),
    }
}
