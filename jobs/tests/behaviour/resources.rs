//! Graphs over borrowed data: derived edges, bindings, loops and drawings.

use std::sync::Barrier;

use cellstream_jobs::{Graph, Priority};

use crate::rig::{panic_of, scheduler, schedulers};

#[test]
fn random_graphs_leave_their_data_as_a_run_in_the_order_of_adding_would() {
    let mix =
        |a: u64, b: u64, c: u64| (a ^ b.rotate_left(7) ^ c.rotate_left(19)).wrapping_mul(0x9e37_79b9) + 1;
    let jobs: Vec<_> = schedulers().collect();
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut builder = Graph::builder();
        let resources = [(); 6].map(|()| builder.resource::<u64>(""));
        let mut steps = Vec::new();
        for _ in 0..seed * 20 {
            let to = random.usize(0..6);
            let [a, b] = [(); 2].map(|()| (to + random.usize(1..6)) % 6);
            // A node that dawdles brings other threads in at a random point of the run.
            let dawdles = random.u8(..100) == 0;
            let access = (resources[to].write(), resources[a].read(), resources[b].read());
            let node = builder.node_with("", access, move |_, (to, a, b)| {
                dawdles.then(std::thread::yield_now);
                *to = mix(*to, *a, *b);
            });
            builder.priority(node, [Priority::Low, Priority::Normal, Priority::High][random.usize(0..3)]);
            steps.push((to, a, b));
        }
        let mut graph = builder.build().unwrap();
        for jobs in jobs.iter().cycle().take(8) {
            let mut data = [(); 6].map(|()| random.u64(..));
            let mut expected = data;
            steps.iter().for_each(|&(to, a, b)| expected[to] = mix(expected[to], expected[a], expected[b]));
            let [first, rest @ ..] = &mut data;
            let bound = graph.bind(resources[0], first);
            resources[1..]
                .iter()
                .zip(rest)
                .fold(bound, |bound, (&id, data)| bound.bind(id, data))
                .run(jobs, &());
            assert_eq!(data, expected, "seed {seed}, {jobs:?}");
        }
    }
}

#[test]
fn readers_of_one_resource_run_at_the_same_time() {
    let together = Barrier::new(3);
    let mut builder = Graph::builder();
    let text = builder.resource::<String>("text");
    builder.node_with("write", text.write(), |_, text| text.push('a'));
    for _ in 0..3 {
        builder.node_with("read", text.read(), |_, text| assert_eq!((together.wait(), &**text).1, "a"));
    }
    builder.node_with("write again", text.write(), |_, text| text.push('b'));
    let mut data = String::new();
    builder.build().unwrap().bind(text, &mut data).run(&scheduler(2, 0), &());
    assert_eq!(data, "ab");
}

#[test]
fn an_explicit_edge_against_a_derived_one_is_a_cycle() {
    let mut builder = Graph::<()>::builder();
    let pose = builder.resource::<f32>("pose");
    let animate = builder.node_with("animate", pose.write(), |_, _| ());
    let draw = builder.node_with("draw", pose.read(), |_, _| ());
    builder.edge(draw, animate);
    assert_eq!(builder.build().unwrap_err().nodes(), ["animate", "draw"]);
}

#[test]
fn claims_that_would_alias_are_refused_and_leave_the_builder_whole() {
    let foreign = Graph::<()>::builder().resource::<String>("foreign");
    let mut builder = Graph::builder();
    let count = builder.resource::<u8>("count");
    let twice = panic_of(|| builder.node_with("twice", (count.read(), (count.write(),)), |_, _| ()));
    assert!(twice.starts_with("node `twice` writes `count` and names it again"), "{twice}");
    let stranger = "resource 0 comes from another graph's builder";
    assert_eq!(panic_of(|| builder.node_with("", foreign.read(), |_, _| ())), stranger);

    builder.node_with("add", count.write(), |_, count| *count += 1);
    let (mut graph, mut data) = (builder.build().unwrap(), 0);
    assert_eq!(panic_of(|| _ = graph.bind(foreign, &mut String::new())), stranger);
    graph.bind(count, &mut data).run(&scheduler(0, 0), &());
    assert_eq!(data, 1);
}

#[test]
fn a_run_never_uses_data_that_was_not_lent_to_it() {
    let jobs = scheduler(1, 0);
    let mut builder = Graph::builder();
    let (count, _unused) = (builder.resource::<u8>("count"), builder.resource::<str>("unused"));
    builder.node_with("add", count.write(), |_, count| *count += 1);
    let (mut graph, mut data) = (builder.build().unwrap(), 0);

    graph.bind(count, &mut data).run(&jobs, &());
    assert_eq!(panic_of(|| graph.run(&jobs, &())), "`count` has no data; `bind` it");
    let _ = graph.bind(count, &mut data);
    assert_eq!(panic_of(|| graph.run(&jobs, &())), "`count` has no data; `bind` it");
    assert!(
        panic_of(|| graph.bind_shared(count, &data).run(&jobs, &())).starts_with("a node writes `count`")
    );
    assert_eq!(data, 1);
}

#[test]
fn a_loop_sees_each_row_once_with_its_columns_in_step() {
    let mut builder = Graph::<usize>::builder();
    let (from, to) = (builder.resource::<[usize]>("from"), builder.resource::<[usize]>("to"));
    let scale = builder.resource::<usize>("scale");
    builder.for_each("scale", (from.read(), to.write()), scale.read(), |piece, (from, to), scale| {
        assert!(piece.rows.eq(from.iter().copied()));
        to.iter_mut().zip(from).for_each(|(to, from)| *to += from * scale + piece.input);
    });
    let mut graph = builder.build().unwrap();
    for jobs in schedulers() {
        let mut run = |rows: usize, results: &mut [usize]| {
            graph
                .bind_shared(from, &Vec::from_iter(0..rows))
                .bind(to, results)
                .bind_shared(scale, &3)
                .run(&jobs, &1);
        };
        assert!(panic_of(|| run(2, &mut [0; 3])).starts_with("the columns of `scale` differ in length"));
        for rows in [0, 1, 2, 255, 256, 257, 100_003] {
            let mut results = vec![0; rows];
            run(rows, &mut results);
            assert!(results.into_iter().eq((0..rows).map(|row| row * 3 + 1)), "{jobs:?}, {rows}");
        }
    }
}

#[test]
fn a_reduction_gives_the_same_bits_on_any_number_of_workers() {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> =
        (0..200_001).map(|_| (random.f32() - 0.5) * 10_f32.powi(random.i32(-4..8))).collect();
    let mut builder = Graph::builder();
    let (column, sum) = (builder.resource::<[f32]>("column"), builder.resource::<f32>("sum"));
    let rows = builder.resource::<Vec<usize>>("rows");
    builder.reduce("sum", column.read(), (), sum, |_, piece, ()| piece.iter().sum(), |a, b| a + b);
    builder.reduce(
        "list",
        column.read(),
        (),
        rows,
        |piece, _, ()| piece.rows.collect(),
        |a, b| [a, b].concat(),
    );
    let mut graph = builder.build().unwrap();

    let mut sums = Vec::new();
    for jobs in schedulers() {
        for _ in 0..5 {
            let (mut total, mut order) = (0.0, Vec::new());
            graph.bind_shared(column, &values).bind(sum, &mut total).bind(rows, &mut order).run(&jobs, &());
            assert!(order.into_iter().eq(0..values.len()));
            sums.push(total.to_bits());
        }
    }
    assert_eq!(sums, [sums[0]; 20]);
    assert_ne!(sums[0], values.iter().sum::<f32>().to_bits(), "these values should show the order of adding");
}

#[test]
fn a_drawing_shows_gates_threads_priorities_and_the_reason_for_each_edge() {
    let mut builder = Graph::<()>::builder();
    let (pose, skin) = (builder.resource::<u8>("pose"), builder.resource::<u8>("skin"));
    let (read, _gate) = builder.gate(r#"read "C:\a""#);
    let animate = builder.node_with("animate", (pose.write(), skin.read()), |_, _| ());
    let draw = builder.node_with("draw", (pose.read(), skin.read()), |_, _| ());
    builder.edge(read, draw).pin(draw, "main").priority(animate, Priority::High);
    let expected = r#"digraph {
    0 [label="read \"C:\\a\"", shape=diamond];
    1 [label="animate\nHigh priority", shape=box];
    2 [label="draw\non main", shape=box];
    0 -> 2 [label=""];
    1 -> 2 [label="pose"];
}
"#;
    assert_eq!(builder.build().unwrap().to_dot(), expected);
}
