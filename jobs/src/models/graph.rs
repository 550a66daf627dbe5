//! Counters, the lead, gates and cancellation.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use loom::thread;

use super::{Data, Event, model, scheduler};
use crate::{CancelToken, Cancelled, Graph};

#[test]
fn the_last_parent_sees_both_writes() {
    model(2, || {
        let (jobs, [left, right, sum]) = (scheduler(1, 0), <[Data; 3]>::default());
        let mut builder = Graph::builder();
        let child = builder.node("child", |_| sum.add(left.get() + right.get()));
        for data in [&left, &right] {
            let parent = builder.node("parent", |_| data.add(1));
            builder.edge(parent, child);
        }
        let mut graph = builder.build().unwrap();
        graph.run(&jobs, &());
        graph.run(&jobs, &());
        assert_eq!(sum.get(), 2 + 4);
    });
}

#[test]
fn a_gate_passes_on_the_releasers_writes() {
    for (workers, preemptions) in [(0, 4), (1, 1)] {
        model(preemptions, move || {
            let data = Arc::<Data>::default();
            let mut builder = Graph::builder();
            let (read, gate) = builder.gate("read");
            let decode = builder.node("decode", |_| data.add(1));
            builder.edge(read, decode);
            let written = Arc::clone(&data);
            thread::spawn(move || (written.add(1), gate.release()));
            builder.build().unwrap().run(&scheduler(workers, 0), &());
            assert_eq!(data.get(), 2);
        });
    }
}

#[test]
fn a_released_gate_never_waits_behind_a_strangers_job() {
    model(1, || {
        let (jobs, events) = (scheduler(1, 0), Arc::<[Event; 2]>::default());
        let [submitted, finished] = &*events;
        jobs.scope(|stranger| {
            let mut builder = Graph::<Event>::builder();
            builder.node("submit", |cx| cx.input.set());
            let (_, gate) = builder.gate("read");
            let (mut graph, jobs, events) = (builder.build().unwrap(), jobs.clone(), Arc::clone(&events));
            let frame = thread::spawn(move || (graph.run(&jobs, &events[0]), events[1].set()));
            submitted.wait();
            gate.release();
            stranger.spawn(|_| finished.wait());
            frame.join().unwrap();
        });
    });
}

#[test]
fn a_panic_ends_the_wait_for_a_gate() {
    model(2, || {
        let jobs = scheduler(1, 0);
        let mut builder = Graph::builder();
        let _never_released = builder.gate("read");
        builder.node("submit", |_| resume_unwind(Box::new(())));
        let mut graph = builder.build().unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| graph.run(&jobs, &()))).is_err());
    });
}

#[test]
fn a_split_takes_over_where_the_leader_is() {
    model(2, || {
        let (jobs, [first, second, third]) = (scheduler(1, 0), <[Data; 3]>::default());
        let mut builder = Graph::builder();
        let parent = builder.node("parent", |_| first.add(1));
        for data in [&second, &third] {
            let child = builder.node("child", |_| data.add(first.get()));
            builder.edge(parent, child);
        }
        builder.build().unwrap().run(&jobs, &());
        assert_eq!([&first, &second, &third].map(Data::get), [1; 3]);
    });
}

/// It takes a third thread: the splitter fences before it runs anything, and the leader made the writes.
#[test]
fn a_thief_of_the_splitter_sees_the_leaders_writes() {
    model(1, || {
        let (jobs, data, read) = (scheduler(2, 0), Data::default(), Event::default());
        let mut builder = Graph::builder();
        let parent = builder.node("parent", |_| data.add(1));
        let hold = builder.node("hold the leader", |_| read.wait());
        let child = builder.node("child", |_| (data.add(1), read.set()).1);
        // Loom cannot preempt at a fence, so this push is where it stops the splitter short of one.
        let sibling = builder.node("sibling", |_| ());
        builder.edge(parent, hold).edge(parent, child).edge(parent, sibling);
        builder.build().unwrap().run(&jobs, &());
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_writer_waits_for_every_reader() {
    model(2, || {
        let (jobs, mut data) = (scheduler(1, 0), Data::default());
        let mut builder = Graph::builder();
        let resource = builder.resource::<Data>("data");
        for _ in 0..2 {
            builder.node_with("read", resource.read(), |_, data| assert_eq!(data.get(), 0));
        }
        builder.node_with("write", resource.write(), |_, data| data.add(1));
        builder.build().unwrap().bind(resource, &mut data).run(&jobs, &());
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn a_cancel_ends_the_wait_for_a_gate() {
    model(4, || {
        let shared = Arc::<(CancelToken, Data)>::default();
        let mut builder = Graph::builder();
        let _never_released = builder.gate("read");
        let canceller = Arc::clone(&shared);
        thread::spawn(move || (canceller.1.add(1), canceller.0.cancel()));
        let (token, reason) = &*shared;
        if token.is_cancelled() {
            assert_eq!(reason.get(), 1);
        }
        assert_eq!(builder.build().unwrap().run_until(&scheduler(0, 0), &(), token), Err(Cancelled));
        assert_eq!(reason.get(), 1);
    });
}
