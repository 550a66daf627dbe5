//! Searches for markers and for free slots among 100,000 of each, against 1,000 at the same density, with no cell loaded.
//!
//! The large world is the small one laid out ten by ten. Each search is made in both at the same spot, in a random one of those
//! hundred copies, so the answers agree and the large world's searches miss the caches as they would in a game.

use std::fmt::Write;
use std::fs;
use std::time::Instant;

use anyhow::Result;
use cellstream::gameplay::{Query, User};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::{ActorId, World};
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::inputs;

/// The fixtures of one copy, and its side in metres.
const FIXTURES: usize = 1000;
const SIDE: f64 = 1500.0;
/// A search covers about 56 of them, and finds those that have its tag.
const RADIUS: f64 = 200.0;
const SEARCHES: usize = 20_000;
const TAGS: [&str; 3] = ["shop", "rest", "quest"];

const SETTINGS: &str = "
layer = [{ name = 'day', initial = 'activated' }, { name = 'night' }]
[[smart_object]]
name = 'bench'
requires = ['person']
slot = [{ offset = [-1, 0, 0] }, { offset = [1, 0, 0] }]
";

/// Gives a digest of what it finds.
type Search = fn(&World, Query<'_>, DVec3) -> u64;

struct Fixtures {
    large: World,
    small: World,
    search: Search,
    /// Each side's number of runs.
    rounds: [u64; 2],
}

pub(super) fn prepare_markers() -> Result<Box<dyn Contest>> {
    prepare(|world, query, centre| {
        let found = world.markers().find(query);
        found.fold(0, |sum, it| sum + it.position().distance_squared(centre) as u64 + it.tags().len() as u64)
    })
}

pub(super) fn prepare_slots() -> Result<Box<dyn Contest>> {
    prepare(|world, query, centre| {
        let user = User::new(bytemuck::cast::<u64, ActorId>(1)).tags(&["person"]);
        let found = world.smart_objects().free_slots(query, user);
        found.fold(0, |sum, it| {
            sum + it.object().position().distance_squared(centre) as u64 + u64::from(it.id().nth)
        })
    })
}

fn prepare(search: Search) -> Result<Box<dyn Contest>> {
    let jobs = Scheduler::builder().build()?;
    let open = |copies| {
        anyhow::Ok(World::builder(&jobs).memory_budget(1 << 20).mount(inputs::cooked(&tiled(copies)?)?)?)
    };
    Ok(Box::new(Fixtures { large: open(10)?, small: open(1)?, search, rounds: [0; 2] }))
}

/// A world of this many copies along each side. Positions are whole metres, so that they are exact in each.
fn tiled(copies: u32) -> Result<std::path::PathBuf> {
    inputs::cached(&format!("fixtures-{copies}"), |folder| {
        fs::create_dir_all(folder.join("actors"))?;
        fs::write(folder.join("world.toml"), SETTINGS)?;
        for copy in 0..copies * copies {
            let (mut rng, mut text) = (Rng::with_seed(1), String::new());
            for nth in 0..FIXTURES {
                let [x, z] = [copy % copies, copy / copies]
                    .map(|it| f64::from(it) * SIDE + (rng.f64() * SIDE).floor());
                let (tag, layers) = (TAGS[nth % 3], ["", "", "'day'", "'night'"][nth % 4]);
                writeln!(
                    text,
                    "[[actor]]\nid = '{copy}/{nth}'\nposition = [{x}, 0, {z}]\ntags = ['{tag}']\nlayers = [{layers}]"
                )?;
                writeln!(text, "marker = 'Place {nth}'\nsmart_object = 'bench'")?;
            }
            fs::write(folder.join(format!("actors/{copy}.toml")), text)?;
        }
        Ok(())
    })
}

fn run(world: &World, copies: u32, search: Search, round: &mut u64) -> Sample {
    *round += 1;
    let (mut spots, mut places) = (Rng::with_seed(*round), Rng::with_seed(!*round));
    let mut along =
        || f64::from(places.u32(..copies)) * SIDE + (RADIUS + spots.f64() * (SIDE - 2.0 * RADIUS)).floor();
    let centres = Vec::from_iter((0..SEARCHES).map(|_| DVec3::new(along(), 0.0, along())));
    let start = Instant::now();
    let found = centres
        .iter()
        .zip(TAGS.iter().cycle())
        .map(|(&at, tag)| search(world, Query::within(at, RADIUS).tags(&[tag]), at));
    let answer = found.sum();
    Sample { figure: start.elapsed().as_nanos() as f64 / SEARCHES as f64, answer }
}

impl Contest for Fixtures {
    fn ours(&mut self) -> Result<Sample> {
        Ok(run(&self.large, 10, self.search, &mut self.rounds[0]))
    }

    fn peer(&mut self) -> Result<Sample> {
        Ok(run(&self.small, 1, self.search, &mut self.rounds[1]))
    }
}
