//! The processor's cycle counter where it is dependable, and the system's clock elsewhere.

use std::sync::LazyLock;

/// When something began, from [`Profiler::now`](super::Profiler::now). The default is no time at all,
/// which is also what a profiler that is off gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment(pub(super) Option<Ticks>);

pub(super) type Ticks = u64;

/// Calibration takes up to 200 ms, so it waits for the first use.
pub(super) struct Clock(LazyLock<(quanta::Clock, Ticks)>);

impl Clock {
    pub(super) fn new() -> Self {
        Self(LazyLock::new(|| {
            let clock = quanta::Clock::new();
            let origin = clock.raw();
            (clock, origin)
        }))
    }

    #[inline]
    pub(super) fn now(&self) -> Ticks {
        self.0.0.raw()
    }

    /// The nanoseconds from the clock's first use to `ticks`.
    pub(super) fn nanoseconds(&self, ticks: Ticks) -> u64 {
        let (clock, origin) = &*self.0;
        clock.delta_as_nanos(*origin, ticks)
    }
}
