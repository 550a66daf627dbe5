//! Holding a background job back while frame work has every core.
//!
//! A low priority bounds a thread's share, but not the length of its turn: once picked, it keeps the core
//! until the next timer tick, which may be 4 ms away. So a job does not start in a busy stretch, unless
//! that outlasts a frame. From then on, jobs start freely until the stretch ends, so none starves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::sleep::Beds;

const PATIENCE: Duration = Duration::from_millis(16);
const NAP: Duration = Duration::from_micros(500);

/// One background thread's view of the frame's workers.
pub(crate) struct Courtesy {
    /// Where they sleep, if they and their caller are enough to fill the machine.
    workers: Option<Arc<Beds>>,
    busy_since: Option<Instant>,
}

impl Courtesy {
    pub(crate) fn new(workers: Option<Arc<Beds>>) -> Self {
        Self { workers, busy_since: None }
    }

    /// Returns when a job may start, or none is waiting.
    pub(super) fn give_way(&mut self, job_waits: impl Fn() -> bool) {
        while self.workers.as_ref().is_some_and(|workers| workers.asleep() == 0) && job_waits() {
            if self.busy_since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE {
                return;
            }
            std::thread::sleep(NAP);
        }
        self.busy_since = None;
    }

    /// Forgets the current stretch, whose end a sleeping thread would miss.
    pub(super) fn forget(&mut self) {
        self.busy_since = None;
    }
}
