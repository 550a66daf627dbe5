//! Jobs pinned to named threads.

use loom::thread;

use super::{Data, model};
use crate::{Graph, Scheduler};

#[test]
fn a_pinned_job_wakes_a_thread_that_is_parking() {
    model(3, || {
        let jobs = Scheduler::builder().workers(0).background_workers(0).dedicated_thread("render");
        let data = Data::default();
        data.add(1);
        jobs.build().unwrap().scope(|scope| scope.spawn_on("render", |_| data.add(1)));
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_waiting_host_runs_what_is_pinned_to_it() {
    model(2, || {
        let (main, data) = (thread::current().id(), Data::default());
        let jobs = Scheduler::builder().workers(0).background_workers(0).dedicated_thread("render");
        let jobs = jobs.host_thread("main", main).build().unwrap();
        let mut builder = Graph::builder();
        let draw = builder.node("draw", |_| {
            data.add(1);
            jobs.scope(|scope| {
                scope.spawn_on("main", |_| data.add(usize::from(thread::current().id() == main)))
            });
        });
        builder.pin(draw, "render");
        builder.build().unwrap().run(&jobs, &());
        assert_eq!(data.get(), 2);
    });
}
