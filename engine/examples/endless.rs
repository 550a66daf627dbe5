//! An endless world with no pack: tiles are made from a seed as the player comes, and what the player has done to them stays.
//!
//! ```text
//! cargo run --release --example endless
//! ```

use std::error::Error;

use cellstream::jobs::Scheduler;
use cellstream::pack::Settings;
use cellstream::procgen::{Blueprint, Landscape, Layout, Scatter};
use cellstream::{Source, World};

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::builder(&Scheduler::builder().build()?).seed(7).empty(Settings::default())?;
    let oaks = Scatter::new("oak", Blueprint::new().tag("tree"), 0.004).slope(0.0..=25.0);
    world.add_generator(Landscape::new(Layout::named("wilds")).scatter(oaks))?;

    let (player, mut counts) = (world.add_source(Source::at([0.0; 3]))?, Vec::new());
    for x in [0.0, 1e8, 0.0] {
        world.move_source(player, [x, 0.0, 0.0])?;
        world.settle(|_, _| {});
        let is_tree =
            |&entity: &_| world.actor(entity).is_some_and(|actor| actor.tags().any(|tag| tag == "tree"));
        let trees = Vec::from_iter(world.entities().all().iter().copied().filter(is_tree));
        let ground = world.terrain_height([x, 0.0, 0.0]).ok_or("there is no ground")?;
        println!("at {x} m the ground is {ground:.1} m high, and {} oaks stand; one is felled", trees.len());
        world.destroy_entity(trees[0])?;
        counts.push(trees.len());
    }
    assert_eq!(counts[2], counts[0] - 1);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
