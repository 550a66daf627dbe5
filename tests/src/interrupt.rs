//! Stops some work at a chosen one of its system calls that change the disk.
//!
//! A seccomp filter hands those calls of one thread, and of the threads that it starts, to the test, which lets the
//! first few through.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::mpsc;
use std::{io, mem, thread};

const TAKE_ROOM: [i64; 6] = [
    libc::SYS_openat,
    libc::SYS_mkdir,
    libc::SYS_write,
    libc::SYS_pwrite64,
    libc::SYS_ftruncate,
    libc::SYS_fsync,
];
const TAKE_NONE: [i64; 5] =
    [libc::SYS_rename, libc::SYS_renameat, libc::SYS_renameat2, libc::SYS_unlink, libc::SYS_unlinkat];

/// What stops the work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// No later call changes the disk, so nothing is tidied up.
    Killed,
    /// Only the calls that take room fail.
    FullDisk,
}

/// Has this thread's calls wait for an answer through the descriptor that it returns.
fn supervised() -> OwnedFd {
    let step = |code: u32, k: u32, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut program = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for call in TAKE_ROOM.into_iter().chain(TAKE_NONE) {
        program.push(step(libc::BPF_JMP | libc::BPF_JEQ, call as u32, 1));
        program.push(step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0));
    }
    program.push(step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    // SAFETY: the program outlives the call, which returns a descriptor that nothing else owns.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener =
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        assert!(listener >= 0, "{}", io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}

/// The next call, until the thread has ended.
fn next_call(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    let mut poll = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: both calls fill plain records that outlive them, and zeroes are a valid record.
    unsafe {
        let mut call = mem::zeroed();
        libc::poll(&raw mut poll, 1, -1);
        let is_called = poll.revents & libc::POLLIN != 0;
        (is_called && libc::ioctl(poll.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) == 0)
            .then_some(call)
    }
}

/// Runs `work`, which meets its `fate` after `steps` calls. Returns whether it got that far, and its result.
pub fn interrupt<R: Send>(mut steps: usize, fate: Fate, work: impl FnOnce() -> R + Send) -> (bool, R) {
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        let worker = scope.spawn(move || sender.send(supervised()).map(|()| work()).unwrap());
        let (listener, mut is_met) = (receiver.recv().unwrap(), false);
        while let Some(call) = next_call(&listener) {
            let number = i64::from(call.data.nr);
            let only_opens = number == libc::SYS_openat && call.data.args[2] as i32 & libc::O_CREAT == 0;
            let is_step = !only_opens && (fate == Fate::Killed || TAKE_ROOM.contains(&number));
            let (error, flags) = match is_step && steps == 0 {
                true => (-libc::ENOSPC, 0),
                false => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            };
            (steps, is_met) = (steps.saturating_sub(is_step.into()), is_met || error != 0);
            let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
            // SAFETY: the call only reads the answer.
            unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const answer) };
        }
        (is_met, worker.join().unwrap())
    })
}
