//! The command line.

use std::path::PathBuf;

use cellstream::State;
use cellstream::glam::{DVec3, UVec2};
use image::ImageFormat;

use crate::overlay::Overlay;

/// Ten times as far as a world reaches, in metres.
const REACH: f64 = 1e10;

/// Fly or walk through a pack or a world folder
#[derive(Debug, clap::Parser)]
#[command(name = "cellstream-viewer", version, after_long_help = crate::window::KEYS)]
pub struct Options {
    /// A pack, a folder with a world.toml, or one model file
    #[arg(value_name = "PACK_OR_WORLD")]
    pub(crate) world: PathBuf,
    /// Where the camera starts [default: above the middle of the world]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) at: Option<DVec3>,
    /// A point that it looks at [default: along -z from --at, or else the middle of the world]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) look: Option<DVec3>,
    /// Drop to the ground and walk
    #[arg(long)]
    pub(crate) walk: bool,
    /// Stream as this preset of the world does
    #[arg(long, value_name = "NAME")]
    pub(crate) preset: Option<String>,
    /// Activate a layer, or hide it with NAME=off; repeat it for several
    #[arg(long = "layer", value_name = "NAME[=off]", value_parser = layer)]
    pub(crate) layers: Vec<(String, State)>,
    /// Play a schedule: the first as the standard one, and any others as additives
    #[arg(long = "schedule", value_name = "NAME")]
    pub(crate) schedules: Vec<String>,
    /// Draw this over the world; repeat it for several
    #[arg(long = "overlay", value_name = "KIND", value_enum)]
    pub(crate) overlays: Vec<Overlay>,
    /// That of the window or the screenshot, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    pub(crate) size: UVec2,
    /// The budget of cells and assets, in MiB
    #[arg(long, value_name = "MIB", default_value = "1024", value_parser = budget)]
    pub(crate) memory: usize,
    /// The budget of meshes and textures on the GPU, in MiB
    #[arg(long, value_name = "MIB", default_value = "2048", value_parser = budget)]
    pub(crate) gpu_memory: usize,
    /// Open no window: load all that is in range, and write one picture to this .png or .jpg file
    #[arg(long, value_name = "FILE", value_parser = picture)]
    pub(crate) screenshot: Option<PathBuf>,
}

fn point(text: &str) -> Result<DVec3, String> {
    let coordinate = |part: &str| part.trim().parse().ok().filter(|metres: &f64| metres.abs() <= REACH);
    match text.split(',').map(coordinate).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err(format!("expected three numbers within {REACH:e} of zero, such as 10,2.5,-40")),
    }
}

fn layer(text: &str) -> Result<(String, State), std::convert::Infallible> {
    let hidden = text.strip_suffix("=off");
    Ok((hidden.unwrap_or(text).into(), if hidden.is_some() { State::Unloaded } else { State::Activated }))
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |part: &str| part.parse().ok().filter(|&pixels| pixels > 0);
    let sides = text.split_once('x').and_then(|(width, height)| side(width).zip(side(height)));
    sides.map(UVec2::from).ok_or("expected two whole numbers above zero, such as 1280x720")
}

fn budget(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse().ok().and_then(|mebibytes: usize| mebibytes.checked_mul(1 << 20));
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a whole number of MiB above zero")
}

fn picture(text: &str) -> Result<PathBuf, &'static str> {
    match ImageFormat::from_path(text) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg) => Ok(text.into()),
        _ => Err("expected a name that ends in .png or .jpg"),
    }
}
