//! World folders to take pictures of, and ways to read those.
//!
//! The camera is ten metres from the origin and looks along -z, so a metre there covers about eight pixels.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use cellstream::glam::DVec3;
use cellstream_viewer::{Options, Steering, Viewer};
use clap::Parser;
use image::{Rgb, RgbImage};
use tempfile::TempDir;

pub(crate) const SIDE: u32 = 96;
pub(crate) const FRONT: &str = "--at 0,0,10";
/// The pixels over the origin, and over the points three metres to its left and its right.
pub(crate) const MIDDLE: (u32, u32) = (48, 48);
pub(crate) const LEFT: (u32, u32) = (23, 48);
pub(crate) const RIGHT: (u32, u32) = (73, 48);

/// A world folder, with boxes of two metres in `red.obj` and `green.obj`.
pub(crate) struct Studio(TempDir);

impl Studio {
    pub(crate) fn new(settings: &str, actors: &str) -> Self {
        let studio = Self(TempDir::new().unwrap());
        studio.write("world.toml", settings);
        studio.write("actors/all.toml", actors);
        studio.write("red.obj", cube(1.0, "1 0 0"));
        studio.write("green.obj", cube(1.0, "0 1 0"));
        studio
    }

    /// With a red box at the origin, whose actor has these further keys.
    pub(crate) fn with_box(settings: &str, keys: &str) -> Self {
        Self::new(settings, &format!("id = 'box'\nmesh = 'red.obj'\n{keys}"))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Adds `ground.r16`: a heightmap of 33 by 33 samples, all white.
    pub(crate) fn with_ground(self) -> Self {
        self.write("ground.r16", [u8::MAX; 33 * 33 * 2]);
        self
    }

    pub(crate) fn viewer(&self, flags: &str) -> Viewer {
        let (folder, size) = (self.0.path().to_str().unwrap(), format!("--size={SIDE}x{SIDE}"));
        let options =
            Options::parse_from(["viewer", folder, &size].into_iter().chain(flags.split_whitespace()));
        Viewer::headless(&options).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(crate) fn picture(&self, flags: &str) -> RgbImage {
        settled(&mut self.viewer(flags))
    }
}

/// A box with vertex colours, as OBJ. Its indices are relative, so that a file can hold several.
pub(crate) fn cube(half: f64, colour: &str) -> String {
    let corner = |bits: u8| {
        let [x, y, z] = [1, 2, 4].map(|bit| if bits & bit == 0 { -half } else { half });
        format!("v {x} {y} {z} {colour}\n")
    };
    let faces = [[4, 5, 7, 6], [1, 0, 2, 3], [5, 1, 3, 7], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4]];
    let face = |corners: [i8; 4]| format!("f {}\n", corners.map(|nth| (nth - 8).to_string()).join(" "));
    (0..8).map(corner).chain(faces.map(face)).collect()
}

pub(crate) fn settled(viewer: &mut Viewer) -> RgbImage {
    viewer.settle().unwrap();
    viewer.picture().unwrap()
}

/// Flies straight ahead, or back if `metres` is negative.
pub(crate) fn fly(viewer: &mut Viewer, metres: f64) {
    let steering = Steering { stride: DVec3::NEG_Z, speed: metres, ..Steering::default() };
    viewer.advance(steering, Duration::from_secs(1)).unwrap();
}

/// What a pixel is, however it is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hue {
    Red,
    Green,
    Sky,
    Other,
}

impl Hue {
    fn of(pixel: &Rgb<u8>) -> Self {
        match pixel.0.map(i32::from) {
            [red, green, blue] if red > green.max(blue) + 60 => Self::Red,
            [red, green, blue] if green > red.max(blue) + 15 => Self::Green,
            [red, green, blue] if blue > green && green > red && blue > 200 => Self::Sky,
            _ => Self::Other,
        }
    }

    pub(crate) fn at(picture: &RgbImage, (x, y): (u32, u32)) -> Self {
        Self::of(picture.get_pixel(x, y))
    }

    pub(crate) fn count(self, picture: &RgbImage) -> usize {
        picture.pixels().filter(|pixel| Self::of(pixel) == self).count()
    }
}

/// How many pixels are plainly not the same in two pictures.
pub(crate) fn difference(one: &RgbImage, other: &RgbImage) -> usize {
    let differ = |(one, other): &(&Rgb<u8>, &Rgb<u8>)| (0..3).any(|nth| one[nth].abs_diff(other[nth]) > 8);
    one.pixels().zip(other.pixels()).filter(differ).count()
}
