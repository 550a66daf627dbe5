//! How threads start, and that they stop spinning.

use std::hint::black_box;
use std::sync::mpsc;
use std::thread;

use cellstream_jobs::{Scheduler, ThreadRole};

use crate::rig::Flag;

#[test]
fn every_thread_has_its_name_and_has_run_the_hook_when_build_returns() {
    let (log, started) = mpsc::channel();
    let builder = Scheduler::builder().workers(2).background_workers(1).dedicated_thread("render");
    let _jobs = builder
        .thread_names(|role| format!("game/{role}"))
        .on_thread_start(move |role| {
            log.send((role.clone(), thread::current().name().unwrap().to_owned())).unwrap();
        })
        .build()
        .unwrap();
    let (roles, names): (Vec<_>, Vec<_>) = started.try_iter().unzip();
    assert_eq!(names, ["game/frame-1", "game/frame-2", "game/render", "game/background-0"]);
    assert_eq!(roles[1..3], [ThreadRole::Frame(2), ThreadRole::Dedicated("render".into())]);
}

#[test]
fn a_bad_name_or_a_panicking_hook_fails_the_build() {
    let builder = Scheduler::builder().workers(2);
    let error = builder.clone().thread_names(|_| "a\0b".into()).build().unwrap_err();
    assert!(error.to_string().contains("holds a NUL"), "{error}");
    let error = builder.on_thread_start(|role| assert_ne!(*role, ThreadRole::Frame(2))).build().unwrap_err();
    assert_eq!(error.to_string(), "the start hook panicked on thread `frame-2`");
}

#[test]
fn a_worker_can_use_the_stack_that_was_asked_for() {
    #[inline(never)]
    fn use_16_mib() -> usize {
        black_box(&[black_box(1_u8); 16 << 20]).len()
    }
    let jobs = Scheduler::builder().workers(1).stack_bytes(64 << 20).build().unwrap();
    let stolen = Flag::default();
    assert_eq!(jobs.join(|_| stolen.wait(), |_| (stolen.raise(), use_16_mib()).1).1, 16 << 20);
}

#[cfg(target_os = "linux")]
#[test]
fn with_more_workers_than_cores_all_go_to_sleep_and_leave_the_cores_to_the_submitter() {
    use std::fs;
    use std::path::Path;

    let (log, started) = mpsc::channel();
    let workers = (4 * thread::available_parallelism().unwrap().get()).min(128);
    let hook = move |_: &ThreadRole| log.send(fs::read_link("/proc/thread-self").unwrap()).unwrap();
    let jobs = Scheduler::builder()
        .workers(workers)
        .dedicated_thread("render")
        .on_thread_start(hook)
        .build()
        .unwrap();
    let statuses: Vec<_> =
        started.try_iter().map(|task| Path::new("/proc").join(task).join("status")).collect();
    assert!(statuses.len() > workers);
    for _ in 0..5 {
        let mut items = [0; 1000];
        jobs.scope(|scope| items.iter_mut().for_each(|item| scope.spawn(|_| *item += 1)));
        assert_eq!(items, [1; 1000]);
        crate::rig::wait_until(|| {
            statuses.iter().all(|status| fs::read_to_string(status).unwrap().contains("(sleeping)"))
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
fn waking_a_worker_beside_a_background_job_leaves_its_affinity_as_it_was() {
    let affinity = || thread::available_parallelism().unwrap();
    let jobs = crate::rig::scheduler(1, 1);
    let (finish, finished) = mpsc::channel::<()>();
    jobs.background_job(move |_| _ = finished.recv()).release();
    for _ in 0..20 {
        crate::rig::let_threads_park();
        let (woken, stolen) = (Flag::default(), Flag::default());
        let on_worker =
            jobs.join(|_| (woken.raise(), stolen.wait()), |_| (stolen.raise(), woken.wait(), affinity()).2);
        assert_eq!(on_worker.1, affinity());
    }
    drop(finish);
}
