//! A place where one thread leaves the tail of an arrow for another.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Flow;

/// It orders no other memory: whatever hands over the work also publishes its flow.
#[derive(Default)]
pub(crate) struct AtomicFlow(AtomicU64);

impl AtomicFlow {
    pub(crate) fn load(&self) -> Flow {
        Flow(self.0.load(Relaxed))
    }

    pub(crate) fn store(&self, flow: Flow) {
        self.0.store(flow.0, Relaxed);
    }
}
