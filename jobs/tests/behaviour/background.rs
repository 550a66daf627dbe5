//! Background jobs, and their separation from frame work.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use cellstream_jobs::{BackgroundJob, Scheduler, Worker};

use crate::rig::{Flag, let_threads_park, panic_of, scheduler, wait_until};

fn counting_job(jobs: &Scheduler) -> (BackgroundJob, Arc<AtomicUsize>) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&runs);
    (jobs.background_job(move |_| _ = counter.fetch_add(1, Relaxed)), runs)
}

#[test]
fn without_workers_jobs_run_only_when_pumped_and_in_order_of_release() {
    let jobs = scheduler(0, 0);
    let (log, order) = mpsc::channel();
    let made = ['a', 'b', 'c'].map(|name| {
        let log = log.clone();
        jobs.background_job(move |_| log.send(name).unwrap())
    });
    for job in [2, 0, 2, 1] {
        made[job].release();
    }
    assert!(order.try_recv().is_err());
    assert_eq!([(); 4].map(|()| jobs.pump()), [true, true, true, false]);
    assert_eq!(order.try_iter().collect::<String>(), "cab");
}

#[test]
fn a_release_during_a_run_causes_another_behind_the_jobs_that_wait() {
    let jobs = scheduler(0, 0);
    let handle = Arc::new(OnceLock::<BackgroundJob>::new());
    let own = Arc::downgrade(&handle);
    handle.get_or_init(|| jobs.background_job(move |_| own.upgrade().unwrap().wait().release())).release();
    let (other, runs) = counting_job(&jobs);
    other.release();
    assert!((0..10).all(|_| jobs.pump()));
    assert_eq!(runs.load(Relaxed), 1);
}

#[test]
fn the_last_of_many_racing_releases_is_seen() {
    let jobs = scheduler(0, 3);
    let [written, seen] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (source, sink) = (Arc::clone(&written), Arc::clone(&seen));
    let job = jobs.background_job(move |_| sink.store(source.load(Relaxed), Relaxed));
    thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..5000 {
                    written.fetch_add(1, Relaxed);
                    job.release();
                    jobs.pump();
                }
            });
        }
    });
    wait_until(|| seen.load(Relaxed) == 20_000);
}

#[test]
fn a_dropped_job_runs_if_released_and_then_lets_go_of_its_closure() {
    let jobs = scheduler(0, 0);
    let (job, runs) = counting_job(&jobs);
    job.release();
    drop(job);
    assert_eq!(Arc::strong_count(&runs), 2);
    assert!(jobs.pump());
    assert_eq!((runs.load(Relaxed), Arc::strong_count(&runs)), (1, 1));

    let (job, runs) = counting_job(&jobs);
    job.release();
    drop((job, jobs));
    assert_eq!((runs.load(Relaxed), Arc::strong_count(&runs)), (0, 1));
}

#[test]
fn scratch_is_reset_between_runs() {
    let jobs = scheduler(0, 0);
    let (log, addresses) = mpsc::channel();
    let job =
        jobs.background_job(move |scratch| log.send(scratch.alloc([0_u8; 64]).as_ptr().addr()).unwrap());
    for _ in 0..2 {
        job.release();
        jobs.pump();
    }
    assert_eq!(addresses.try_recv().unwrap(), addresses.try_recv().unwrap());
}

#[test]
fn a_panic_reaches_the_pump_or_the_handle_and_the_job_runs_again() {
    let jobs = scheduler(0, 0);
    let job = jobs.background_job(|_| panic!("bad block"));
    for _ in 0..2 {
        job.release();
        assert_eq!(panic_of(|| jobs.pump()), "bad block");
    }

    let job = scheduler(0, 1).background_job(|_| panic!("bad block"));
    for _ in 0..2 {
        job.release();
        wait_until(|| job.take_panic().is_some_and(|payload| payload.downcast_ref() == Some(&"bad block")));
    }
}

/// Dropping it panics, with a payload that does the same, this many times over.
struct Bomb(u32);

impl Drop for Bomb {
    fn drop(&mut self) {
        if self.0 > 0 {
            std::panic::panic_any(Self(self.0 - 1));
        }
    }
}

#[test]
fn a_cancelled_closure_that_panics_when_dropped_fails_no_pump() {
    let (jobs, bomb) = (scheduler(0, 0), Bomb(2));
    let job = jobs.background_job(move |_| _ = std::hint::black_box(&bomb));
    job.release();
    assert!(job.cancel());
    drop(job);
    assert!(!jobs.pump());
}

#[test]
fn a_closure_that_panics_when_dropped_leaves_its_thread_running() {
    let (jobs, (let_go, is_let_go), bomb) = (scheduler(0, 1), mpsc::channel::<()>(), Bomb(2));
    jobs.background_job(move |_| _ = std::hint::black_box((&bomb, is_let_go.recv()))).release();
    drop(let_go);
    let (next, runs) = counting_job(&jobs);
    next.release();
    wait_until(|| runs.load(Relaxed) == 1);
}

#[test]
fn neither_a_waiter_nor_an_idle_frame_worker_runs_a_background_job() {
    let jobs = scheduler(2, 0);
    let (job, runs) = counting_job(&jobs);
    job.release();
    let stolen = Flag::default();
    let slow = |_: &Worker<'_>| {
        stolen.raise();
        let_threads_park();
    };
    jobs.join(|_| stolen.wait(), slow);
    assert_eq!(runs.load(Relaxed), 0);
}

#[test]
fn a_loop_in_a_background_job_stays_off_the_frames_workers() {
    let jobs = scheduler(2, 1);
    let (log, names) = mpsc::channel();
    let inner = jobs.clone();
    let name = |_: &()| (let_threads_park(), thread::current().name().unwrap().to_owned()).1;
    jobs.background_job(move |_| log.send(inner.map(&[(); 4], name)).unwrap()).release();
    assert_eq!(names.recv().unwrap(), ["background-0"; 4]);
}

#[test]
fn queued_decodes_do_not_stop_the_frame_nor_a_busy_frame_the_decodes() {
    let jobs = scheduler(1, 1);
    let (frame_done, decoded) = (Arc::new(Flag::default()), Arc::new(AtomicUsize::new(0)));
    for _ in 0..500 {
        let (frame_done, decoded) = (Arc::clone(&frame_done), Arc::clone(&decoded));
        let decode = jobs.background_job(move |_| {
            frame_done.wait();
            decoded.fetch_add(1, Relaxed);
        });
        decode.release();
    }
    assert_eq!(jobs.map(&[1, 2], |n| n + 1), [2, 3]);
    frame_done.raise();
    jobs.for_each(&[(); 2], |()| wait_until(|| decoded.load(Relaxed) == 500));
}

#[test]
fn every_thread_stops_when_a_background_job_drops_the_last_handle() {
    thread_local!(static UNTIL_EXIT: RefCell<Option<Arc<()>>> = const { RefCell::new(None) });
    let jobs = scheduler(1, 1);
    let threads = Arc::new(());
    let stolen = Flag::default();
    let mark_worker = |_: &Worker<'_>| {
        UNTIL_EXIT.set(Some(Arc::clone(&threads)));
        stolen.raise();
    };
    jobs.join(|_| stolen.wait(), mark_worker);

    let (give, given) = mpsc::channel::<Scheduler>();
    let mut mark = Some(Arc::clone(&threads));
    let job = jobs.background_job(move |_| {
        UNTIL_EXIT.set(mark.take());
        drop(given.recv());
    });
    job.release();
    drop(job);
    give.send(jobs).unwrap();
    wait_until(|| Arc::strong_count(&threads) == 1);
}

#[cfg(target_os = "linux")]
#[test]
fn only_background_threads_have_the_lowest_priority() {
    // SAFETY: the call takes no pointers.
    let nice = || unsafe { libc::getpriority(libc::PRIO_PROCESS, 0) };
    let before = nice();
    let (log, seen) = mpsc::channel();
    scheduler(0, 1).background_job(move |_| log.send(nice()).unwrap()).release();
    assert_eq!((seen.recv(), nice()), (Ok(19), before));
}
