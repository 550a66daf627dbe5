//! A cook after one actor among 100,000 has moved, against a cook of the same world from nothing.
//!
//! The actors are in files of 1,000, draw 40 models of 256 to 2,304 triangles, and have two layers of proxies and a navmesh, with
//! the default settings. They stand on rolling terrain. Every round makes the same edit to the same pack, with a cache that has never seen it.

use std::collections::HashSet;
use std::f64::consts::PI;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use cellstream::jobs::Scheduler;
use cellstream_cook::Cooker;
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::{inputs, os};

const SETTINGS: &str = "
grid = [{ name = 'main', cell_size = 64, loading_range = 192, proxy = 'near' }]
proxy_layer = [
    { name = 'near', cell_size = 64, loading_range = 640, parent = 'far' },
    { name = 'far', style = 'approximated', cell_size = 256, loading_range = 2400 },
]
component.health.fields = { hp = 'f32' }
nav = {}
";
const GROUND: &str = "[[terrain]]\nid = 'ground'\nheightmap = 'ground.r16'\nspacing = 4\nheight_range = [-1, 1]\nproxy = false\n";
const MODELS: u32 = 40;
/// Each file has a square of this side, in metres, in a world of ten by ten.
const DISTRICT: f64 = 400.0;
const EDITED: u32 = 45;

struct Recook {
    jobs: Scheduler,
    folder: PathBuf,
    /// The files of the cache before the edit.
    warm: HashSet<PathBuf>,
    /// It takes most of the row's time, so it is measured once.
    from_nothing: Option<Sample>,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let folder = inputs::cached("recook-nav", |folder| {
        ["world/actors", "world/models"].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
        fs::write(folder.join("world/world.toml"), SETTINGS)?;
        fs::write(folder.join("world/ground.r16"), heightmap())?;
        fs::write(folder.join("world/actors/ground.toml"), GROUND)?;
        for model in 0..MODELS {
            fs::write(folder.join(format!("world/models/{model}.obj")), boulder(model)?)?;
        }
        (0..100).try_for_each(|district| write_district(folder, district, 0.0))
    })?;
    let mut recook =
        Recook { jobs: Scheduler::builder().build()?, folder, warm: HashSet::new(), from_nothing: None };
    recook.cook(0.0, "pack", "cache")?;
    recook.warm = recook.cache_files()?.into_iter().collect();
    Ok(Box::new(recook))
}

fn heightmap() -> Vec<u8> {
    let sample = |(x, z): (u32, u32)| {
        ((f64::from(x) / 5.0).sin() * (f64::from(z) / 7.0).sin() * 3e4 + 32_768.0) as u16
    };
    (0..=1000).flat_map(|z| (0..=1000).map(move |x| (x, z))).map(sample).flat_map(u16::to_le_bytes).collect()
}

fn boulder(model: u32) -> Result<String> {
    let (rings, radius, mut text) = (8 + model % 5 * 4, 0.8 + f64::from(model % 8) * 0.7, String::new());
    let points = |rows| (0..rows).flat_map(move |row| (0..2 * rings).map(move |column| (row, column)));
    for (row, column) in points(rings + 1) {
        let [down, round] = [row, column].map(|step| PI * f64::from(step) / f64::from(rings));
        let reach = radius * (1.0 + 0.15 * (3.0 * round + f64::from(model)).sin() * (2.0 * down).sin());
        let [x, y, z] =
            [down.sin() * round.cos(), 1.5 * down.cos(), down.sin() * round.sin()].map(|it| it * reach);
        writeln!(text, "v {x:.4} {y:.4} {z:.4}")?;
    }
    for (row, column) in points(rings) {
        let [a, b] = [column, (column + 1) % (2 * rings)].map(|column| 1 + row * 2 * rings + column);
        writeln!(text, "f {a} {b} {} {}", b + 2 * rings, a + 2 * rings)?;
    }
    Ok(text)
}

/// Its first actor is `moved` metres to the east.
fn write_district(folder: &Path, district: u32, moved: f64) -> Result<()> {
    let (mut rng, mut text) = (Rng::with_seed(district.into()), String::new());
    for nth in 0..1000 {
        let [x, z] = [district % 10, district / 10].map(|square| (f64::from(square) + rng.f64()) * DISTRICT);
        let x = if nth == 0 { x + moved } else { x };
        writeln!(text, "[[actor]]\nid = '{district}/{nth}'\nposition = [{x:.2}, 0, {z:.2}]")?;
        writeln!(text, "rotation = [0, {}, 0]\nmesh = 'models/{}.obj'", rng.u32(..360), rng.u32(..MODELS))?;
        writeln!(text, "components.health.hp = {}", rng.u8(..))?;
    }
    Ok(fs::write(folder.join(format!("world/actors/{district}.toml")), text)?)
}

impl Recook {
    fn cook(&self, moved: f64, pack: &str, cache: &str) -> Result<Sample> {
        write_district(&self.folder, EDITED, moved)?;
        os::flush_all();
        let (pack, start) = (self.folder.join(pack), Instant::now());
        Cooker::new(&self.jobs).cache(self.folder.join(cache)).cook(self.folder.join("world"), &pack)?;
        let figure = start.elapsed().as_secs_f64() * 1e3;
        // The index names each segment by its hash, so it stands for the whole pack.
        Ok(Sample { figure, answer: crc32fast::hash(&fs::read(pack.join("pack.index"))?).into() })
    }

    fn cache_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for shelf in fs::read_dir(self.folder.join("cache"))? {
            for entry in fs::read_dir(shelf?.path())? {
                files.push(entry?.path());
            }
        }
        Ok(files)
    }
}

/// Far enough to change cells.
const MOVE: f64 = 70.0;

impl Contest for Recook {
    fn ours(&mut self) -> Result<Sample> {
        let sample = self.cook(MOVE, "pack", "cache")?;
        self.cook(0.0, "pack", "cache")?;
        self.cache_files()?.iter().filter(|&file| !self.warm.contains(file)).try_for_each(fs::remove_file)?;
        Ok(sample)
    }

    fn peer(&mut self) -> Result<Sample> {
        if let Some(sample) = self.from_nothing {
            return Ok(sample);
        }
        let empty = || ["cold.pack", "cold.cache"].map(|name| _ = fs::remove_dir_all(self.folder.join(name)));
        empty();
        let sample = self.cook(MOVE, "cold.pack", "cold.cache")?;
        empty();
        Ok(*self.from_nothing.insert(sample))
    }
}
