mod diary;
mod living;
mod pace;
mod saving;

use cellstream_jobs::Scheduler;

fn jobs(workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).background_workers(0).build().unwrap()
}
