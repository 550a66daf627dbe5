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

/// The number of the processor that this thread is on, on systems where [`leave_processor`] acts.
pub(crate) fn current_processor() -> Option<usize> {
    #[cfg(all(target_os = "linux", not(loom)))]
    // SAFETY: the call takes no arguments.
    return usize::try_from(unsafe { libc::sched_getcpu() }).ok();
    #[cfg(not(all(target_os = "linux", not(loom))))]
    None
}

/// Moves this thread to another processor, if it may use more than `rivals` of them. Its affinity ends
/// as it was.
///
/// When no core is idle, Linux tends to wake a thread on its waker's, even if the others run only
/// low-priority threads. The two then take turns there for longer than a frame lasts.
#[cfg(target_os = "linux")]
pub(crate) fn leave_processor(processor: usize, rivals: usize) {
    let bytes = size_of::<libc::cpu_set_t>();
    // SAFETY: a set is plain bits, each call gets a whole one and its size, and 0 names this thread.
    unsafe {
        let mut allowed = std::mem::zeroed();
        if libc::sched_getaffinity(0, bytes, &raw mut allowed) == 0
            && libc::CPU_COUNT(&allowed) as usize > rivals
            && processor < 8 * bytes
        {
            let mut others = allowed;
            libc::CPU_CLR(processor, &mut others);
            libc::sched_setaffinity(0, bytes, &raw const others);
            libc::sched_setaffinity(0, bytes, &raw const allowed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn leave_processor(_: usize, _: usize) {}
