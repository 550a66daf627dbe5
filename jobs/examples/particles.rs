//! The job system alone: a frame's work as a graph, which is built once and run in every frame.
//!
//! ```text
//! cargo run --release --example particles
//! ```

use std::error::Error;

use cellstream_jobs::{Graph, Scheduler};

const GRAVITY: f32 = 9.81;

fn main() -> Result<(), Box<dyn Error>> {
    let jobs = Scheduler::builder().build()?;

    // Nodes say what they read and write, and the order follows from that.
    let mut graph = Graph::<f32>::builder();
    let (speeds, heights) = (graph.resource::<[f32]>("speeds"), graph.resource::<[f32]>("heights"));
    let top = graph.resource::<f32>("top");
    graph.for_each("pull", speeds.write(), (), |piece, speeds, ()| {
        speeds.iter_mut().for_each(|speed| *speed -= GRAVITY * piece.input);
    });
    graph.for_each("move", (heights.write(), speeds.read()), (), |piece, (heights, speeds), ()| {
        heights.iter_mut().zip(speeds).for_each(|(height, speed)| *height += speed * piece.input);
    });
    let highest = |heights: &[f32]| heights.iter().copied().fold(f32::MIN, f32::max);
    graph.reduce("measure", heights.read(), (), top, move |_, piece, ()| highest(piece), f32::max);
    let mut frame = graph.build()?;

    // The data stays the host's, and is lent to each run.
    let mut rising = Vec::from_iter((0..=100_000).map(|nth| nth as f32 / 5000.0));
    let (mut risen, mut peak) = (vec![0.0; rising.len()], 0.0);
    for _ in 0..200 {
        frame.bind(speeds, &mut rising).bind(heights, &mut risen).bind(top, &mut peak).run(&jobs, &0.01);
    }
    println!("after 2 s, the particle that was thrown at 20 m/s is at {peak:.1} m");
    assert!((peak - (20.0 * 2.0 - GRAVITY * 2.0)).abs() < 0.2);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
