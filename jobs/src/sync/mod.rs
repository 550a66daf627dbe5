//! The primitives that the protocols are written in: the real ones, or under `cfg(loom)` ones that
//! loom can see into. The models therefore check the code that ships.

#[cfg(loom)]
mod modelled;
#[cfg(not(loom))]
mod native;

#[cfg(loom)]
pub(crate) use modelled::*;
#[cfg(not(loom))]
pub(crate) use native::*;

/// Locks `mutex`. No user code runs under this crate's locks, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
