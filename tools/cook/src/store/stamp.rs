//! Tells that a file has not changed, without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Inputs, Key};

/// The most by which a file's date lags behind a write: where dates have fractions of a second, and where not.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// A file's path, size, dates and identity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    pub key: Key,
    /// Any write after this changes the key. One before it may share the tick of the last, and go unseen.
    pub settles: SystemTime,
}

impl Stamp {
    pub(crate) fn of(path: &Path, file: &Metadata) -> Self {
        let modified = file.modified().ok().and_then(|date| date.duration_since(UNIX_EPOCH).ok());
        let (modified, (changed, identity)) =
            (modified.unwrap_or_default(), crate::os::change_and_identity(file));
        let mut inputs = Inputs::of("stamp", 1);
        inputs.list(path.as_os_str().as_encoded_bytes()).value([file.len(), identity]);
        inputs.value([modified, changed.unwrap_or_default()].map(|date| date.as_nanos()));
        let last = changed.unwrap_or(modified);
        let tick = if last.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        Self { key: inputs.key(), settles: UNIX_EPOCH + last + tick }
    }
}
