//! The worlds that benchmarks run on. They are kept beside the build, on a real file system.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cellstream::jobs::Scheduler;
use cellstream_cook::Cooker;
use fastrand::Rng;

use crate::os;

const ACTORS_IN_CELL: usize = 25;
const KINDS: usize = 200;

/// The folder called `name`, which `generate` fills unless an earlier run has.
pub fn cached(name: &str, generate: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let build = env::var_os("CARGO_TARGET_DIR").map_or(project().join("target"), PathBuf::from);
    let folder = build.join("bench-inputs").join(name);
    if !folder.exists() {
        eprintln!("generating `{name}`");
        let unfinished = folder.with_extension("unfinished");
        fs::create_dir_all(&unfinished)?;
        generate(&unfinished)?;
        fs::rename(unfinished, &folder)?;
        os::flush_all();
    }
    Ok(folder)
}

fn project() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// A file of the third-party data that lies beside the project.
pub fn shared(name: &str) -> Result<PathBuf> {
    let path = project().join("../shared").join(name);
    ensure!(path.exists(), "this needs `../shared/{name}`, which is not there");
    Ok(path)
}

/// The pack of a world, cooked anew if this program has been built since.
pub fn cooked(world: &Path) -> Result<PathBuf> {
    let (pack, stamp) = (world.with_extension("pack"), world.with_extension("cooked"));
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&stamp) < modified(&env::current_exe()?) {
        Cooker::new(&Scheduler::builder().build()?).cook(world, &pack)?;
        fs::write(stamp, "cooked")?;
        os::flush_all();
    }
    Ok(pack)
}

/// A map of the game 0 A.D., with noise in files of the real sizes. Its loose files are under `files`.
pub fn real_map() -> Result<PathBuf> {
    zeroad("map", &[])
}

/// All of that game in the same way, with no actors: each of its entity templates is a root.
pub fn real_game() -> Result<PathBuf> {
    zeroad("game", &["--game"])
}

fn zeroad(name: &str, flags: &[&str]) -> Result<PathBuf> {
    cached(name, |folder| {
        let script = shared("checks/zeroad.py")?;
        let status =
            Command::new("python3").arg(script).arg(folder).args(flags).stdout(Stdio::null()).status();
        ensure!(status.context("cannot run python3")?.success(), "the generator of `{name}` failed");
        Ok(())
    })
}

/// A square world around the origin with about this many actors, 25 to a cell, which share 200 small assets.
/// A smaller one is exactly the middle of a larger.
pub fn plain(actors: usize) -> Result<PathBuf> {
    square(actors, false)
}

/// The same with a floor in each cell, and with replicated health.
pub fn arena(actors: usize) -> Result<PathBuf> {
    square(actors, true)
}

fn square(actors: usize, is_arena: bool) -> Result<PathBuf> {
    cached(&format!("{}-{actors}", if is_arena { "arena" } else { "square" }), |folder| {
        ["actors", "assets", "kinds"].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
        fs::write(
            folder.join("world.toml"),
            format!(
                "[component.health]\npersist = true\nreplicate = {is_arena}\nfields = {{ hp = 'f32' }}\n"
            ),
        )?;
        let mut assets = String::new();
        for kind in 0..KINDS {
            let mut bytes = vec![0; 2000 + 100 * kind];
            Rng::with_seed(kind as u64).fill(&mut bytes);
            fs::write(folder.join(format!("kinds/{kind}")), bytes)?;
            writeln!(assets, "[[asset]]\nid = 'kind{kind}'\nfile = 'kinds/{kind}'")?;
        }
        fs::write(folder.join("assets/kinds.toml"), assets)?;

        for z in side(actors) {
            let mut row = String::new();
            side(actors).try_for_each(|x| write_cell(&mut row, x, z))?;
            for x in side(actors).filter(|_| is_arena) {
                let [east, south] = [x, z].map(|cell| cell * 64 + 32);
                writeln!(row, "[[actor]]\nid = 'floor {x},{z}'\nposition = [{east}, -1, {south}]")?;
                writeln!(row, "extent = [32, 1, 32]\ncollider = 'box'")?;
            }
            fs::write(folder.join(format!("actors/row{z}.toml")), row)?;
        }
        Ok(())
    })
}

/// The names of the actors of such a world.
pub fn plain_names(actors: usize) -> Vec<String> {
    let cells = side(actors).flat_map(|z| side(actors).map(move |x| (x, z)));
    cells.flat_map(|(x, z)| (0..ACTORS_IN_CELL).map(move |nth| format!("{x},{z}/{nth}"))).collect()
}

/// The coordinates of its cells, along x or z.
fn side(actors: usize) -> Range<i32> {
    let half = ((actors / ACTORS_IN_CELL) as f64).sqrt().round() as i32 / 2;
    -half..half
}

fn write_cell(text: &mut String, x: i32, z: i32) -> std::fmt::Result {
    let mut rng = Rng::with_seed((i64::from(x) << 32 | i64::from(z as u32)) as u64);
    (0..ACTORS_IN_CELL).try_for_each(|nth| {
        let [east, south] = [x, z].map(|cell| (f64::from(cell) + rng.f64() * 0.99) * 64.0);
        writeln!(text, "[[actor]]\nid = '{x},{z}/{nth}'\nposition = [{east:.2}, 0, {south:.2}]")?;
        writeln!(text, "assets = ['kind{}']\ncomponents.health.hp = {}", rng.usize(..KINDS), rng.u8(..))
    })
}
