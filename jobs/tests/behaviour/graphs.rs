//! Reusable graphs, their gates and their arenas.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, mpsc};
use std::thread;

use cellstream_jobs::Graph;

use crate::rig::{Flag, let_threads_park, panic_of, scheduler, schedulers};

#[test]
fn random_graphs_run_each_node_once_and_after_its_parents() {
    let jobs: Vec<_> = schedulers().collect();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let runs: Vec<_> = (0..seed * 15).map(|_| AtomicUsize::new(0)).collect();
        let mut builder = Graph::<usize>::builder();
        let mut ids = Vec::new();
        for node in 0..runs.len() {
            let parents: Vec<_> = (0..random.usize(0..=node.min(4))).map(|_| random.usize(0..node)).collect();
            let (runs, waited_for) = (&runs, parents.clone());
            ids.push(builder.node(node.to_string(), move |cx| {
                assert!(waited_for.iter().all(|&parent| runs[parent].load(Relaxed) == cx.input + 1));
                assert_eq!(runs[node].fetch_add(1, Relaxed), *cx.input);
            }));
            parents.into_iter().for_each(|parent| _ = builder.edge(ids[parent], ids[node]));
        }
        let mut graph = builder.build().unwrap();
        for (round, jobs) in jobs.iter().cycle().take(12).enumerate() {
            graph.run(jobs, &round);
        }
        assert!(runs.iter().all(|runs| runs.load(Relaxed) == 12), "seed {seed}");
    }
}

#[test]
fn a_long_chain_builds_and_runs_without_recursion() {
    let runs = AtomicUsize::new(0);
    let mut builder = Graph::builder();
    let ids: Vec<_> = (0..100_000).map(|_| builder.node("", |_| _ = runs.fetch_add(1, Relaxed))).collect();
    ids.windows(2).for_each(|pair| _ = builder.edge(pair[0], pair[1]));
    builder.build().unwrap().run(&scheduler(1, 0), &());
    assert_eq!(runs.into_inner(), 100_000);
}

#[test]
fn a_cycle_is_an_error_that_names_its_nodes_and_no_others() {
    let cycle_of = |edges: &[(usize, usize)]| {
        let mut builder = Graph::<()>::builder();
        let ids = ["input", "ai", "physics", "draw"].map(|name| builder.node(name, |_| ()));
        edges.iter().for_each(|&(before, after)| _ = builder.edge(ids[before], ids[after]));
        builder.build().unwrap_err()
    };
    assert_eq!(cycle_of(&[(3, 3)]).nodes(), ["draw"]);
    assert_eq!(
        cycle_of(&[(0, 1), (1, 2), (2, 1), (2, 3)]).to_string(),
        "nodes wait for each other in a cycle: ai -> physics -> ai; remove one of these edges"
    );
}

#[test]
fn an_unknown_node_is_refused() {
    let foreign = Graph::<()>::builder().node("foreign", |_| ());
    let message = panic_of(|| _ = Graph::<()>::builder().edge(foreign, foreign));
    assert_eq!(message, "node 0 comes from another graph's builder");
}

#[test]
fn a_panic_skips_only_dependants_and_the_graph_runs_again() {
    for jobs in schedulers() {
        let ran = Mutex::new(Vec::new());
        let mut builder = Graph::<bool>::builder();
        let flaky = builder.node("flaky", |cx| assert!(cx.input, "flaky"));
        let [child, grandchild, other] = ["child", "grandchild", "other"].map(|name| {
            let ran = &ran;
            builder.node(name, move |_| ran.lock().unwrap().push(name))
        });
        builder.edge(flaky, child).edge(other, child).edge(child, grandchild);
        let mut graph = builder.build().unwrap();

        assert_eq!(panic_of(|| graph.run(&jobs, &false)), "flaky");
        graph.run(&jobs, &true);
        assert_eq!(*ran.lock().unwrap(), ["other", "other", "child", "grandchild"]);
    }
}

#[test]
fn a_gate_holds_its_dependants_but_no_thread_in_every_run() {
    for jobs in schedulers() {
        let (submit, submitted) = mpsc::channel();
        let (reads, decodes) = (&AtomicUsize::new(0), AtomicUsize::new(0));
        let mut builder = Graph::builder();
        builder.node("submit", move |_| submit.send(()).unwrap());
        let (read, gate) = builder.gate("read");
        let decode =
            builder.node("decode", |_| assert_eq!(decodes.fetch_add(1, Relaxed) + 1, reads.load(Relaxed)));
        builder.edge(read, decode);
        let mut graph = builder.build().unwrap();

        thread::scope(|threads| {
            threads.spawn(move || {
                for () in submitted {
                    if reads.fetch_add(1, Relaxed) % 50 == 0 {
                        let_threads_park();
                    }
                    gate.release();
                }
            });
            (0..200).for_each(|_| graph.run(&jobs, &()));
            drop(graph);
        });
        assert_eq!(decodes.into_inner(), 200);
    }
}

#[test]
fn early_releases_merge_and_a_dropped_gate_fails_the_run_that_needs_it() {
    for jobs in schedulers() {
        let mut builder = Graph::builder();
        let (_, gate) = builder.gate("read");
        let mut graph = builder.build().unwrap();
        gate.release();
        gate.release();
        graph.run(&jobs, &());
        thread::spawn(move || (let_threads_park(), drop(gate)));
        assert!(panic_of(|| graph.run(&jobs, &())).starts_with("gate `read` was dropped"));
    }
}

#[test]
fn a_panic_before_a_release_does_not_hang_the_run_or_open_the_gate() {
    for jobs in schedulers() {
        let decoded = Flag::default();
        let mut builder = Graph::<bool>::builder();
        let (read, gate) = builder.gate("read");
        builder.node("submit", move |cx| {
            let_threads_park();
            assert!(cx.input, "no such file");
            gate.release();
        });
        let decode = builder.node("decode", |_| decoded.raise());
        builder.edge(read, decode);
        let mut graph = builder.build().unwrap();

        assert_eq!(panic_of(|| graph.run(&jobs, &false)), "no such file");
        assert!(!decoded.is_raised());
        graph.run(&jobs, &true);
        assert!(decoded.is_raised());
    }
}

#[test]
fn a_graph_in_a_background_job_sleeps_until_its_gate_is_released() {
    let jobs = scheduler(1, 1);
    let (log, steps) = mpsc::channel();
    let mut builder = Graph::<mpsc::Sender<_>>::builder();
    builder.node("submit", |cx| cx.input.send("submit").unwrap());
    let (read, gate) = builder.gate("read");
    let decode = builder.node("decode", |cx| cx.input.send("decode").unwrap());
    builder.edge(read, decode);
    let (mut graph, inner) = (builder.build().unwrap(), jobs.clone());
    jobs.background_job(move |_| graph.run(&inner, &log)).release();

    assert_eq!(steps.recv(), Ok("submit"));
    let_threads_park();
    assert!(steps.try_recv().is_err());
    gate.release();
    assert_eq!(steps.recv(), Ok("decode"));
}

#[test]
fn nodes_fork_loop_and_run_graphs_of_their_own() {
    for jobs in schedulers() {
        let total = &AtomicUsize::new(0);
        let mut builder = Graph::builder();
        for _ in 0..20 {
            let mut inner = Graph::<usize>::builder();
            (0..3).for_each(|_| _ = inner.node("add", |cx| _ = total.fetch_add(*cx.input, Relaxed)));
            let (mut inner, jobs) = (inner.build().unwrap(), &jobs);
            builder.node("outer", move |cx| {
                let (left, right) = cx.arena.alloc_slice_fill_copy(100, 0_usize).split_at_mut(50);
                let count = |half: &mut [usize]| jobs.for_each_mut(half, |n| *n += 1);
                cx.worker.join(|_| count(left), |_| count(right));
                inner.run(jobs, &left.iter().chain(&*right).sum());
            });
        }
        let mut graph = builder.build().unwrap();
        (0..10).for_each(|_| graph.run(&jobs, &()));
        assert_eq!(total.load(Relaxed), 10 * 20 * 3 * 100);
    }
}

#[test]
fn a_struct_that_holds_a_graph_can_be_shared_between_threads() {
    let mut builder = Graph::<()>::builder();
    let only_send = std::cell::Cell::new(0);
    builder.node("count", move |_| only_send.set(1));
    let graph = builder.build().unwrap();
    let seen = scheduler(1, 0).map(&[&graph; 2], |graph| format!("{graph:?}"));
    assert_eq!(seen, [r#"Graph { nodes: ["count"], .. }"#; 2]);
}

#[test]
fn each_thread_has_its_own_arena_which_every_run_starts_afresh() {
    let jobs = scheduler(1, 0);
    let both = std::sync::Barrier::new(2);
    let addresses = Mutex::new(Vec::new());
    let mut builder = Graph::builder();
    for name in ["left", "right"] {
        builder.node(name, |cx| {
            both.wait();
            let address = cx.arena.alloc([0_u8; 64]).as_ptr().addr();
            addresses.lock().unwrap().push((cx.worker.index(), address, std::ptr::from_ref(cx.arena).addr()));
        });
    }
    let mut graph = builder.build().unwrap();
    (0..5).for_each(|_| graph.run(&jobs, &()));

    let mut addresses = addresses.lock().unwrap();
    addresses.sort_unstable();
    addresses.dedup();
    assert!(matches!(addresses[..], [(0, _, left), (1, _, right)] if left != right), "{addresses:?}");
}

#[test]
fn arenas_report_their_peak_under_the_graphs_tag() {
    let tag = cellstream_jobs::memory::Tag::new("culling");
    let mut builder = Graph::builder();
    builder.arena_tag(tag).node("cull", |cx| _ = cx.arena.alloc([0_u8; 100]));
    let mut graph = builder.build().unwrap();
    graph.run(&scheduler(0, 0), &());
    let usage: Vec<_> = graph.arena_usage().map(|usage| (usage.tag, usage.used, usage.peak)).collect();
    assert_eq!(usage, [(tag, 0, 100)]);
}
