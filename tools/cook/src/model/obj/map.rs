//! A texture statement of an MTL file: options, and then a file name that may hold spaces.

use std::path::{Path, PathBuf};

use cellstream::pack::model::{Sampler, TextureTransform, Wrap};
use glam::Vec2;

use super::statement::{first_word, number};
use crate::model::files;

pub(super) struct Map {
    pub path: PathBuf,
    pub sampler: Sampler,
    pub transform: TextureTransform,
}

impl Map {
    /// Reads what follows the keyword, in a library that lies in `folder`. Blender writes `.` for no file.
    pub(super) fn parse(mut text: &str, folder: &Path) -> Option<Self> {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        loop {
            let (option, rest) = first_word(text);
            let (value, after_value) = first_word(rest);
            text = match option {
                "-s" => numbers(rest, scale.as_mut()),
                "-o" => numbers(rest, offset.as_mut()),
                "-t" | "-mm" | "-bm" | "-boost" | "-texres" => numbers(rest, &mut [0.0; 2]),
                "-clamp" if value == "on" => {
                    wrap = Wrap::Clamp;
                    after_value
                }
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    after_value
                }
                _ => break,
            };
        }
        // Both sides of the transform count v from the top.
        offset.y = 1.0 - scale.y - offset.y;
        (!matches!(text, "" | ".")).then(|| Self {
            path: files::beside(folder, text.trim_matches('"')),
            sampler: Sampler { wrap_u: wrap, wrap_v: wrap, ..Sampler::default() },
            transform: TextureTransform { scale, rotation: 0.0, offset },
        })
    }
}

/// Takes up to three numbers from the start of `text`, keeps those that fit in `values`, and returns the rest.
fn numbers<'a>(mut text: &'a str, values: &mut [f32; 2]) -> &'a str {
    for nth in 0..3 {
        let (word, rest) = first_word(text);
        let Ok(number) = number(word) else { break };
        if let Some(value) = values.get_mut(nth) {
            *value = number;
        }
        text = rest;
    }
    text
}
