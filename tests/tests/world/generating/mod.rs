//! Generated tiles in a running world.

mod changes;
mod jobs;
mod mixing;
mod surveys;
mod watches;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use cellstream::entity::Placement;
use cellstream::glam::Vec3Swizzles;
use cellstream::io::Backend;
use cellstream::jobs::Scheduler;
use cellstream::pack::{ComponentSchema, FieldSchema, FieldType, Layer, Settings};
use cellstream::procgen::{
    Blueprint, Fault, Generator, Landscape, Layout, Relief, Scatter, Site, Survey, Tile, TileId,
};
use cellstream::{World, WorldBuilder};
use cellstream_tests::{Host, disk};

fn settings() -> Settings {
    let tree = ComponentSchema::new("tree", [FieldSchema::new("age", FieldType::U32)]).persist(true);
    let night = Layer::default().name("night".into());
    Settings::default().components(vec![tree]).layers(vec![night])
}

/// Four oaks a tile, and an inn in every 25th.
fn wilds() -> Landscape {
    Landscape::new(Layout::named("wilds").survey_range(Some(600.0)))
        .relief(Relief::default().squares(4).octaves(2))
        .scatter(Scatter::new("oak", Blueprint::new().with("tree"), 0.001))
        .scatter(Scatter::new("inn", Blueprint::new(), 1e-5).surveyed(200.0))
}

/// A world with no pack and one generator.
fn endless(
    jobs: &Scheduler,
    generator: impl Generator,
    configure: impl FnOnce(WorldBuilder) -> WorldBuilder,
) -> Host {
    let simulated = |world: WorldBuilder| world.io(Backend::Simulated(disk(0)));
    let mut host = Host::start(jobs, |world| configure(simulated(world).seed(1)).empty(settings()).unwrap());
    host.world.add_generator(generator).unwrap();
    host
}

/// The position of each actor that is resident, to the bit.
fn positions(world: &World) -> BTreeMap<String, [u64; 3]> {
    let actors = world.cells().flat_map(|(cell, _)| world.actors_in(cell).iter());
    actors.map(|actor| (actor.name().into(), actor.position().to_array().map(f64::to_bits))).collect()
}

/// A generator of one post a tile, which notes each tile that it builds and lets a test spoil any step.
#[derive(Clone)]
struct Posts {
    layout: Layout,
    built: Arc<Mutex<Vec<TileId>>>,
    spoil: fn(&str, TileId) -> Result<(), Fault>,
}

impl Posts {
    fn new() -> Self {
        Self { layout: Layout::named("posts"), built: Arc::default(), spoil: |_, _| Ok(()) }
    }

    fn built(&self) -> Vec<TileId> {
        self.built.lock().unwrap().clone()
    }
}

impl Generator for Posts {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn covers(&self, site: Site) -> bool {
        (self.spoil)("covers", site.tile).is_ok()
    }

    /// Each post is tied to the one 100 tiles on.
    fn survey(&self, survey: &mut Survey) -> Result<(), Fault> {
        let site = survey.site();
        (self.spoil)("survey", site.tile)?;
        Ok(survey.register(
            "post",
            "post",
            site.centre().extend(0.0).xzy(),
            [("wire", site.offset(100, 0).tile, "post")],
        )?)
    }

    fn build(&self, tile: &mut Tile<'_>) -> Result<(), Fault> {
        self.built.lock().unwrap().push(tile.site().tile);
        (self.spoil)("build", tile.site().tile)?;
        Ok(tile.place("post", Placement::at(tile.landmarks()[0].position), &Blueprint::new().with("tree"))?)
    }
}
