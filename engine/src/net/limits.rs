//! What a server gives each client, and what it takes from one.

use std::time::Duration;

use derive_setters::Setters;

/// A server's settings. Rates are for each client, and for a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Limits {
    /// The bytes that a client is sent, headers included: 64,000 by default. What does not fit waits, by priority.
    pub bandwidth: u32,
    /// The time between two updates to a client: 1/30 s by default.
    pub interval: Duration,
    /// The bytes that a client may send: 128,000 by default.
    pub bytes: u32,
    /// The packets that it may send: 500 by default.
    pub packets: u32,
    /// The messages that it may send, such as calls: 1,000 by default.
    pub messages: u32,
    /// How long it may be silent, or take to say who it is: 10 s by default.
    pub timeout: Duration,
    /// How long it may take to open a world: 120 s by default.
    pub loading: Duration,
    /// Whether the server keeps all of the world loaded, and not only what is around its players. Off by default.
    pub loads_everything: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bandwidth: 64_000,
            interval: Duration::from_millis(33),
            bytes: 128_000,
            packets: 500,
            messages: 1000,
            timeout: Duration::from_secs(10),
            loading: Duration::from_secs(120),
            loads_everything: false,
        }
    }
}

/// An allowance that fills at a steady rate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meter {
    rate: f64,
    /// The most that is saved up, beside what the last tick has brought.
    burst: f64,
    left: f64,
}

impl Meter {
    pub(super) fn new(rate: u32, burst: Duration) -> Self {
        let burst = f64::from(rate) * burst.as_secs_f64();
        Self { rate: rate.into(), burst, left: burst }
    }

    pub(super) fn fill(&mut self, elapsed: Duration) {
        self.left = self.left.min(self.burst) + self.rate * elapsed.as_secs_f64();
    }

    /// Returns whether there was that much. If not, it is owed.
    pub(super) fn spend(&mut self, amount: usize) -> bool {
        self.left -= amount as f64;
        self.left >= 0.0
    }

    pub(super) fn left(&self) -> usize {
        self.left as usize
    }
}

/// Says when something that is done at an interval is due.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Beat(Duration);

impl Beat {
    pub(super) fn is_due(&mut self, elapsed: Duration, interval: Duration) -> bool {
        self.0 = self.0.saturating_add(elapsed);
        self.0.checked_sub(interval).inspect(|&rest| self.0 = rest.min(interval)).is_some()
    }
}
