//! Everything that differs between operating systems: thread priority, placement, and sleeping on a word.

#[cfg(not(loom))]
pub(crate) use atomic_wait::{wait, wake_one};

/// Gives the calling thread the lowest priority that still earns a share of a busy processor.
///
/// A refusal is ignored: background work then competes with the frame, but stays correct.
pub(crate) fn lower_thread_priority() {
    // Linux keeps a nice value for each thread. At 19 a thread gets about 1.5% of a contended
    // core, five times what `SCHED_IDLE` would leave it.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: the call takes no pointers, and 0 names the calling thread.
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, 19);
    }

    // The background class below this one is confined to efficiency cores.
    #[cfg(target_vendor = "apple")]
    // SAFETY: the call takes no pointers and acts on the calling thread.
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }

    // Windows briefly boosts any thread that has been kept waiting for a few seconds.
    #[cfg(windows)]
    {
        use std::os::windows::raw::HANDLE;

        const THREAD_PRIORITY_LOWEST: i32 = -2;

        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetCurrentThread() -> HANDLE;
            fn SetThreadPriority(thread: HANDLE, priority: i32) -> i32;
        }

        // SAFETY: the current thread's pseudo-handle is always valid and needs no closing.
        unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST) };
    }
}

/// Lets other threads keep a sleeping one from waking on their own processor.
///
/// When no core is idle, Linux often queues a woken thread behind its waker, even if the other cores run
/// only low-priority threads. The two then take turns there for longer than a frame lasts.
#[derive(Default)]
pub(crate) struct Steering {
    /// The thread, while it lives. The lock also keeps one waker from restoring another's narrowed mask.
    #[cfg(all(target_os = "linux", not(loom)))]
    thread: std::sync::Mutex<Option<libc::pid_t>>,
}

#[cfg(all(target_os = "linux", not(loom)))]
impl Steering {
    /// Makes the calling thread the one that is steered, for as long as `serve` takes.
    pub(crate) fn attach(&self, serve: impl FnOnce()) {
        // SAFETY: the call takes no arguments.
        *crate::sync::lock(&self.thread) = Some(unsafe { libc::syscall(libc::SYS_gettid) } as libc::pid_t);
        serve();
        *crate::sync::lock(&self.thread) = None;
    }

    /// Calls `wake` with this processor taken out of the thread's affinity, if that holds more than `rivals`
    /// processors. The affinity ends as it was. Never blocks, and a refusal only loses the steering.
    pub(crate) fn elsewhere(&self, rivals: usize, wake: impl FnOnce()) {
        let guard = self.thread.try_lock();
        let Ok(&Some(thread)) = guard.as_deref() else { return wake() };
        let bytes = size_of::<libc::cpu_set_t>();
        // SAFETY: a set is plain bits, each call gets a whole one and its size, and the index is checked.
        unsafe {
            let (mut allowed, here) = (std::mem::zeroed(), libc::sched_getcpu() as usize);
            let known = here < 8 * bytes && libc::sched_getaffinity(thread, bytes, &raw mut allowed) == 0;
            if !known || libc::CPU_COUNT(&allowed) as usize <= rivals {
                return wake();
            }
            let mut others = allowed;
            libc::CPU_CLR(here, &mut others);
            libc::sched_setaffinity(thread, bytes, &raw const others);
            wake();
            libc::sched_setaffinity(thread, bytes, &raw const allowed);
        }
    }
}

#[cfg(not(all(target_os = "linux", not(loom))))]
impl Steering {
    pub(crate) fn attach(&self, serve: impl FnOnce()) {
        serve();
    }

    pub(crate) fn elsewhere(&self, _: usize, wake: impl FnOnce()) {
        wake();
    }
}
