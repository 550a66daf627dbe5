//! Stealing collects `crossbeam-epoch`'s garbage, which anyone in the process can leave. That garbage would
//! reach other tests, so this one has a process to itself.
#![cfg(not(loom))]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use cellstream_jobs::Scheduler;
use cellstream_jobs::memory::Publisher;

static COLLECTED: AtomicBool = AtomicBool::new(false);

struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        COLLECTED.store(true, Relaxed);
        panic!("a stranger's destructor");
    }
}

/// A version that is being read when its publisher goes is left to whichever thread collects next.
fn leave_garbage() {
    let mut publisher = Publisher::new(Some(PanicsOnDrop));
    publisher.subscriber().read(move |_| publisher.publish(None));
}

#[test]
fn a_panic_in_a_strangers_garbage_never_ends_a_wait() {
    let jobs = Scheduler::builder().workers(1).background_workers(0).build().unwrap();
    let ((stolen, is_stolen), (finish, finished)) = (mpsc::channel(), mpsc::channel::<()>());
    let jobs = &jobs;
    // The worker is held, so only this thread collects, and only while it waits for a scope.
    let wait_often = move || {
        let _finish = finish;
        is_stolen.recv().unwrap();
        leave_garbage();
        assert!(!COLLECTED.load(Relaxed));
        for _ in 0..10_000 {
            let mut ran = false;
            jobs.scope(|scope| scope.spawn(|_| ran = true));
            assert!(ran);
        }
        assert!(COLLECTED.load(Relaxed), "no wait collected the garbage");
    };
    jobs.join(|_| wait_often(), move |_| _ = (stolen.send(()), finished.recv()));
}
