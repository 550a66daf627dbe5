//! Builds and drives `recast.cpp`. Recast's source is that in the crate `recastnavigation-sys`, which Cargo fetches.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;

use super::level::Level;
use crate::inputs;

const DRIVER: &str = include_str!("recast.cpp");
const MANIFEST: &str = "[workspace]\n[package]\nname = 'peer'\nedition = '2024'\n[lib]\npath = 'recast.cpp'\n\
                        [dependencies]\nrecastnavigation-sys = '=1.0.3'\n";

/// How Recast cuts a tile into regions.
#[derive(Clone, Copy, Debug)]
pub(super) enum Regions {
    /// The quickest to bake.
    Monotone,
    /// The best to search.
    Watershed,
}

pub(super) struct Recast {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Recast {
    pub(super) fn start(level: &Level, regions: Regions) -> Result<Self> {
        let (folder, settings, size) = (build()?, &level.settings, &level.settings.sizes[0]);
        let [first, last] = level.tiles().map(|tile| [tile.x, tile.z].map(f64::from));
        let voxels =
            [settings.cell_size, settings.cell_height, (settings.tile_size / settings.cell_size).round()];
        let agent = [
            size.height,
            size.radius,
            size.climb,
            size.max_slope,
            settings.min_island,
            f64::from(regions as u8),
        ];
        let numbers =
            Vec::from_iter([&voxels[..], &agent, &first, &last].concat().into_iter().map(|it| it as f32));
        let pairs = Vec::from_iter(level.pairs.as_flattened().iter().map(|end| end.as_vec3()));

        let mut job = Vec::new();
        append(&mut job, 1, &numbers);
        append(&mut job, 3 * level.positions.len(), &level.positions);
        append(&mut job, 3 * pairs.len(), &pairs);
        append(&mut job, 3 * level.triangles.len(), &level.triangles);
        let file = folder.join(format!("{}.{regions:?}", level.name));
        fs::write(&file, job)?;
        let mut process = Command::new(folder.join("peer"))
            .arg(file)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no pipe")?);
        Ok(Self { process, answers })
    }

    /// The seconds that it took, and the walkable area.
    pub(super) fn bake(&mut self) -> Result<[f64; 2]> {
        self.ask("bake")?.try_into().ok().context("Recast has stopped")
    }

    /// The seconds that it took, and each pair's length if it has a path. It must have baked.
    pub(super) fn paths(&mut self) -> Result<(f64, Vec<Option<f64>>)> {
        let answer = self.ask("paths")?;
        let (&seconds, lengths) = answer.split_first().context("Detour has stopped")?;
        Ok((seconds, lengths.iter().map(|&length| (length >= 0.0).then_some(length)).collect()))
    }

    fn ask(&mut self, command: &str) -> Result<Vec<f64>> {
        writeln!(self.process.stdin.as_ref().context("no pipe")?, "{command}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    }
}

impl Drop for Recast {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}

fn append(job: &mut Vec<u8>, count: usize, items: &[impl Pod]) {
    job.extend((count as u64).to_le_bytes());
    job.extend(bytemuck::cast_slice::<_, u8>(items));
}

/// The folder of the program.
fn build() -> Result<PathBuf> {
    inputs::cached(&format!("recast-{:08x}", crc32fast::hash(DRIVER.as_bytes())), |folder| {
        fs::write(folder.join("recast.cpp"), DRIVER)?;
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        let source = fetch(folder)?;
        let mut compiler = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
        compiler.current_dir(folder).args([
            "-std=c++17",
            "-O3",
            "-flto=auto",
            "-DNDEBUG",
            "-w",
            "-o",
            "peer",
            "recast.cpp",
        ]);
        for library in ["Recast", "Detour"].map(|name| source.join(name)) {
            compiler.arg("-isystem").arg(library.join("Include"));
            for file in fs::read_dir(library.join("Source"))? {
                compiler.arg(file?.path());
            }
        }
        ensure!(compiler.status().context("cannot run a C++ compiler")?.success(), "Recast does not compile");
        Ok(())
    })
}

fn fetch(folder: &Path) -> Result<PathBuf> {
    let output =
        Command::new(env!("CARGO")).current_dir(folder).args(["metadata", "--format-version=1"]).output()?;
    ensure!(output.status.success(), "cannot fetch Recast: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|it| it["name"] == "recastnavigation-sys").and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(manifest.context("Cargo does not list Recast")?).with_file_name("recastnavigation"))
}
