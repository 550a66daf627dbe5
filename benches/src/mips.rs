//! What streamed mips hold in a town with 500 distinct 2K textures, and what its server reads.
//!
//! The town is 512 m square, with a crate on every 8 m plot: 4,096 crates, from 1 to 4 m wide. Each face has a whole
//! texture, so they have from 512 to 2,048 texels a metre. Grids and the camera have their default settings.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::pack::{ClassId, Kind, Pack};
use cellstream::{AssetId, Source, World};
use ddsfile::{D3DFormat, Dds, NewD3dParams};
use fastrand::Rng;

use crate::inputs;

const TEXTURES: usize = 500;
const TEXELS: u32 = 2048;
const PLOTS: usize = 64;
const PLOT_METRES: f64 = 8.0;
/// In pixels, that of 1080 rows over 60°.
const RESOLUTION: f64 = 935.0;
const MIB: f64 = (1 << 20) as f64;

struct Crate {
    /// Its least corner.
    position: DVec3,
    metres: f64,
    texture: usize,
}

impl Crate {
    fn all() -> Vec<Self> {
        let (mut rng, mut textures) =
            (Rng::with_seed(1), Vec::from_iter((0..PLOTS * PLOTS).map(|it| it % TEXTURES)));
        rng.shuffle(&mut textures);
        let place = |(plot, texture): (usize, usize)| {
            let corner = DVec3::new((plot % PLOTS) as f64, 0.0, (plot / PLOTS) as f64) * PLOT_METRES;
            let position = corner + DVec3::new(rng.f64(), 0.0, rng.f64()) * 4.0;
            Self { position, metres: 1.0 + 3.0 * rng.f64(), texture }
        };
        textures.into_iter().enumerate().map(place).collect()
    }

    fn distance(&self, from: DVec3) -> f64 {
        from.clamp(self.position, self.position + self.metres).distance(from)
    }
}

/// Prints both, with the camera at eye height beside the crate in the middle.
pub fn print(jobs: &Scheduler) -> Result<()> {
    let (pack, crates) = (inputs::cooked(&inputs::cached("textured", generate)?)?, Crate::all());
    let eye = crates[PLOTS * PLOTS / 2 + PLOTS / 2].position + DVec3::new(-0.5, 1.7, 0.5);
    let settled = |builder: cellstream::WorldBuilder| -> Result<World> {
        let mut world = builder.memory_budget(512 << 20).mount(&pack)?;
        world.add_source(Source::at(eye).resolution(RESOLUTION))?;
        world.settle(|_, _| {});
        ensure!(
            world.failures().count() == 0 && world.stats().shortfall_bytes == 0,
            "something did not load"
        );
        Ok(world)
    };

    let client = settled(World::builder(jobs))?;
    let (mut held, mut whole, mut textures) = (0, 0, 0);
    for (asset, mips) in client.assets().filter_map(|asset| Some((asset, asset.mips()?))) {
        held += mips.iter().map(|mip| mip.bytes.len() as u64).sum::<u64>();
        if asset.refines().is_none() {
            whole += (0..mips.shape().mips).map(|mip| mips.shape().mip_bytes(mip)).sum::<u64>();
            textures += 1;
        }
    }
    println!(
        "mips of {textures} textures in {} cells: {:.1} MiB, {:.1}% of the {:.1} MiB that they take whole",
        client.cells().count(),
        held as f64 / MIB,
        100.0 * held as f64 / whole as f64,
        whole as f64 / MIB
    );
    check_sharpness(&client, &crates, eye)?;

    let (server, pack) = (settled(World::builder(jobs).server(true).without("render"))?, Pack::open(&pack)?);
    let rest = pack.groups().map(|it| pack.group(it)).filter(|it| it.class != ClassId::RENDER);
    let rest = rest.map(|group| group.stored_len()).sum::<u64>();
    for (name, world) in [("client", &client), ("server", &server)] {
        let (stats, cells, assets) = (world.stats(), world.cells().count(), world.assets().count());
        println!(
            "a {name} has {cells} cells and {assets} assets from {} reads of {} bytes",
            stats.reads, stats.bytes_read
        );
    }
    println!("the whole pack has {rest} bytes that are not of the class `render`");
    Ok(())
}

/// Fails if a crate has a texel larger than a pixel while a finer mip is left out.
fn check_sharpness(world: &World, crates: &[Crate], eye: DVec3) -> Result<()> {
    let (mut full, mut checked) = (HashSet::new(), 0);
    for it in crates.iter().filter(|it| it.distance(eye) < 100.0) {
        let texture = AssetId::of(Kind::Mips, &format!("{}.dds", it.texture));
        let (level, finest) = world.detail(texture).context("a near crate has no texture")?;
        let pixels = it.metres / f64::from(TEXELS >> (finest - level)) * RESOLUTION / it.distance(eye);
        ensure!(
            level == finest || pixels <= 1.001,
            "a texel at {:.1} m covers {pixels:.2} pixels",
            it.distance(eye)
        );
        full.extend((level == finest).then_some(texture));
        checked += 1;
    }
    ensure!(!full.is_empty(), "no texture is at full detail");
    let full = full.len();
    println!(
        "each of the {checked} crates within 100 m has a texel a pixel, or else its finest mip, as {full} textures do"
    );
    Ok(())
}

/// A BC1 texture with every mip.
fn noise(seed: u64) -> Result<Dds> {
    let (format, mipmap_levels) = (D3DFormat::DXT1, Some(TEXELS.ilog2() + 1));
    let mut texture = Dds::new_d3d(NewD3dParams {
        height: TEXELS,
        width: TEXELS,
        depth: None,
        format,
        mipmap_levels,
        caps2: None,
    })?;
    Rng::with_seed(seed).fill(&mut texture.data);
    Ok(texture)
}

fn generate(folder: &Path) -> Result<()> {
    let mut cube = String::from("vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl wood\n");
    (0..8).try_for_each(|corner| writeln!(cube, "v {} {} {}", corner & 1, corner >> 1 & 1, corner >> 2))?;
    for [a, b, c, d] in [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]] {
        writeln!(cube, "f {a}/1 {b}/2 {c}/3 {d}/4")?;
    }
    for nth in 0..TEXTURES {
        fs::write(folder.join(format!("{nth}.obj")), format!("mtllib {nth}.mtl\n{cube}"))?;
        fs::write(folder.join(format!("{nth}.mtl")), format!("newmtl wood\nmap_Kd {nth}.dds\n"))?;
        noise(nth as u64)?.write(&mut File::create(folder.join(format!("{nth}.dds")))?)?;
    }
    let mut actors = String::new();
    for (nth, Crate { position, metres, texture }) in Crate::all().into_iter().enumerate() {
        let (position, scale) = (position.to_array(), [metres; 3]);
        writeln!(
            actors,
            "[[actor]]\nid = 'c{nth}'\nmesh = '{texture}.obj'\nposition = {position:?}\nscale = {scale:?}"
        )?;
    }
    fs::create_dir_all(folder.join("actors"))?;
    fs::write(folder.join("actors/crates.toml"), actors)?;
    Ok(fs::write(folder.join("world.toml"), "")?)
}
