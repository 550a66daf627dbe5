//! Turns a hang into a failure that says what hung.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

/// Ends the process unless it is dropped in time.
#[derive(Debug)]
pub(crate) struct Watchdog {
    _alive: Sender<()>,
}

impl Watchdog {
    pub(crate) fn new(patience: Duration, complaint: String) -> Self {
        let (alive, dropped) = mpsc::channel();
        thread::spawn(move || {
            if dropped.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                // The test harness would swallow what `eprintln!` writes.
                let _ = writeln!(io::stderr(), "{complaint}");
                process::abort();
            }
        });
        Self { _alive: alive }
    }
}

/// The name of the test on this thread, with its module.
pub(crate) fn test_name() -> String {
    thread::current().name().unwrap_or("a test").into()
}
