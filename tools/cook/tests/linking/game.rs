//! A small game's world beside an add-on's, and their packs.

use std::fs;
use std::path::PathBuf;

use cellstream::entity::Actor;
use cellstream::glam::DAffine3;
use cellstream::jobs::Scheduler;
use cellstream::pack::{Kind, Pack};
use cellstream::{ActorId, Event, MountError, MountId, Source, State, World};
use cellstream_cook::{CookError, Cooker};
use tempfile::TempDir;

pub(crate) const SETTINGS: &str = "
name = 'harbour'
layer_logic = 'and'
grid = [{ name = 'main', cell_size = 32, loading_range = 50 }, { name = 'inside', cell_size = 8, loading_range = 9 }]
layer = [{ name = 'war' }, { name = 'town', initial = 'activated' }, { name = 'fair', parent = 'town' }]
preset = [{ name = 'indoors' }]
component = { alarm = { fields = { on = 'bool' } }, door = { fields = { hp = 'u32' } } }
";
pub(crate) const ASSETS: &str = "asset = [
    { id = 'creak', file = 'creak.ogg', links = ['echo'] },
    { id = 'echo', file = 'echo.ogg' },
    { id = 'boss', file = 'boss.bin', root = true },
]";
pub(crate) const ADD_ON: &str = "name = 'winter'\nbase = '../base.pack'\n";
/// A red square of 20 m.
pub(crate) const MAT: &str =
    "mtllib all.mtl\nusemtl red\nv -10 0 -10\nv -10 0 10\nv 10 0 10\nv 10 0 -10\nvt 0 0\nf 1/1 2/1 3/1 4/1\n";

pub(crate) struct Game {
    folder: TempDir,
    pub jobs: Scheduler,
}

impl Game {
    /// With `base.pack`, and an empty add-on in `winter`.
    pub(crate) fn new() -> Self {
        let game =
            Self { folder: TempDir::new().unwrap(), jobs: Scheduler::builder().workers(0).build().unwrap() };
        game.write("base/world.toml", SETTINGS);
        game.write("base/assets/all.toml", ASSETS);
        game.write("base/actors/all.toml", "id = 'mill'\nmesh = 'models/mat.obj'\nassets = ['creak']");
        game.write("base/models/mat.obj", MAT);
        game.write("base/models/all.mtl", "newmtl red\nKd 1 1 1\nmap_Kd red.png");
        image::RgbImage::from_pixel(4, 4, image::Rgb([255, 0, 0]))
            .save(game.path("base/models/red.png"))
            .unwrap();
        ["creak.ogg", "echo.ogg", "boss.bin"]
            .iter()
            .for_each(|name| game.write(&format!("base/{name}"), name));
        game.write("winter/world.toml", ADD_ON);
        game.cook("base");
        game
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Cooks `NAME` into `NAME.pack`, which must draw no warning and pass verification.
    #[track_caller]
    pub(crate) fn cook(&self, name: &str) -> Pack {
        self.cook_with(Cooker::new(&self.jobs), name)
    }

    #[track_caller]
    pub(crate) fn cook_with(&self, cooker: Cooker<'_>, name: &str) -> Pack {
        let cooked = cooker.cook(self.path(name), self.path(&format!("{name}.pack")));
        let warnings = cooked.unwrap_or_else(|error| panic!("{error}")).warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.message)), [""; 0]);
        let pack = Pack::open(self.path(&format!("{name}.pack"))).unwrap();
        pack.verify(&self.jobs, drop).unwrap();
        pack
    }

    /// Requires that checking the add-on gives one diagnostic, with all of `words`.
    #[track_caller]
    pub(crate) fn says(&self, words: &[&str]) {
        let (Ok(all) | Err(CookError::Authoring(all))) = Cooker::new(&self.jobs).check(self.path("winter"))
        else {
            panic!("a check writes nothing");
        };
        let said = Vec::from_iter(all.iter().map(|it| it.to_string()));
        assert!(
            said.len() == 1 && words.iter().all(|it| said[0].contains(it)),
            "{words:?}:\n{}",
            said.join("\n")
        );
    }

    /// Of the base, settled around `x`.
    pub(crate) fn world(&self, x: f64) -> World {
        let mut world =
            World::builder(&self.jobs).memory_budget(8 << 20).mount(self.path("base.pack")).unwrap();
        world.add_source(Source::at([x, 0.0, 0.0])).unwrap();
        settle(&mut world);
        world
    }

    pub(crate) fn mount(&self, world: &mut World) -> Result<MountId, MountError> {
        world.mount(Pack::open(self.path("winter.pack")).unwrap(), DAffine3::IDENTITY)
    }

    /// The names of the objects of a pack that are not cells or pages, sorted.
    pub(crate) fn stored(&self, pack: &Pack) -> Vec<String> {
        let groups = pack.scan(&self.jobs, |_, objects| {
            Vec::from_iter(
                objects
                    .iter()
                    .filter(|it| !matches!(it.kind, Kind::Cell | Kind::Page))
                    .map(|it| it.name.to_owned()),
            )
        });
        sorted(groups.unwrap().concat())
    }
}

/// Returns the names of the assets that became ready.
pub(crate) fn settle(world: &mut World) -> Vec<String> {
    let mut ready = Vec::new();
    world.settle(|world, event| match event {
        Event::AssetReady(id) => ready.push(world.asset(id).unwrap().name().to_owned()),
        Event::Failed(failure) => panic!("{failure}"),
        _ => {}
    });
    sorted(ready)
}

pub(crate) fn activated(world: &World) -> Vec<&str> {
    let cells = world.cells().filter(|&(cell, state)| state == State::Activated && !world.is_proxy(cell));
    sorted(cells.flat_map(|(cell, _)| world.actors_in(cell).iter()).map(|actor| actor.name()))
}

pub(crate) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

#[track_caller]
pub(crate) fn actor<'a>(world: &'a World, id: &str) -> Actor<'a> {
    let found = world.cells().find_map(|(cell, _)| world.actors_in(cell).find(ActorId::named(id)));
    found.unwrap_or_else(|| panic!("`{id}` is not among {:?}", activated(world)))
}
