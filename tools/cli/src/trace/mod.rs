//! Chrome traces: recording one, reading one, and finding where its time went.

mod critical_path;
mod json;
mod model;
mod pairing;
mod recording;
mod segments;
#[cfg(test)]
mod tests;

pub(crate) use critical_path::{Cause, CriticalPaths, Step, causes};
pub(crate) use json::{Fault, contents, parse, read};
pub(crate) use model::{Interval, Kind, Thread, Time, Trace, milliseconds};
pub(crate) use recording::{Recording, profiler};
