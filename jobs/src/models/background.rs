//! Releasing, cancelling and stopping background jobs.

use std::sync::Arc;

use loom::sync::atomic::Ordering::Relaxed;
use loom::sync::atomic::{AtomicBool, AtomicUsize};
use loom::thread;

use super::{Data, Event, model, scheduler};

#[test]
fn every_release_is_seen_by_a_later_run() {
    model(2, || {
        let jobs = scheduler(0, 1);
        let shared = Arc::<(AtomicUsize, Event)>::default();
        let (seen, runs) = (Arc::clone(&shared), Data::default());
        let job = jobs.background_job(move |_| {
            runs.add(1);
            if seen.0.load(Relaxed) == 2 {
                seen.1.set();
            }
        });
        let pump = thread::spawn(move || jobs.pump());
        for written in [1, 2] {
            shared.0.store(written, Relaxed);
            job.release();
        }
        shared.1.wait();
        pump.join().unwrap();
    });
}

#[test]
fn stopping_runs_what_was_released() {
    model(4, || {
        let shared = Arc::<(AtomicBool, Event)>::default();
        let ran = Arc::clone(&shared);
        scheduler(0, 1).background_job(move |_| (ran.0.store(true, Relaxed), ran.1.set()).1).release();
        shared.1.wait();
        assert!(shared.0.load(Relaxed));
    });
}

#[test]
fn a_release_is_either_run_or_cancelled() {
    model(4, || {
        let (jobs, runs) = (scheduler(0, 0), Arc::<Data>::default());
        let counter = Arc::clone(&runs);
        let job = jobs.background_job(move |_| counter.add(1));
        job.release();
        let other = jobs.clone();
        let pump = thread::spawn(move || other.pump());
        let cancelled = job.cancel();
        job.release();
        jobs.pump();
        pump.join().unwrap();
        jobs.pump();
        assert_eq!(runs.get(), 2 - usize::from(cancelled));
    });
}

#[test]
fn stopping_runs_what_another_thread_released() {
    model(2, || {
        let (jobs, shared) = (scheduler(0, 1), Arc::<(Data, Event)>::default());
        let ran = Arc::clone(&shared);
        let job = jobs.background_job(move |_| (ran.0.add(1), ran.1.set()).1);
        // A release ends in a fence, which on the stopping thread would stand in for the ordering under test.
        thread::spawn(move || job.release()).join().unwrap();
        drop(jobs);
        shared.1.wait();
        assert_eq!(shared.0.get(), 1);
    });
}
