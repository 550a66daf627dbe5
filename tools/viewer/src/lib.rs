//! A small engine that embeds cellstream through its public API alone. `docs/viewer.md` is the manual.
//!
//! [`Viewer`] is the host: it moves a source, takes the world's events and draws what they have shown.
#![forbid(unsafe_code)]

mod camera;
mod error;
mod open;
mod options;
mod overlay;
mod render;
mod screenshot;
mod switches;
mod viewer;
mod walker;
mod window;

pub use error::Error;
pub use options::Options;
pub use viewer::{Steering, Viewer};

/// Takes a screenshot if `options` ask for one, and otherwise shows a window until it is closed.
pub fn run(options: &Options) -> Result<(), Error> {
    match &options.screenshot {
        Some(path) => screenshot::take(options, path),
        None => window::show(options),
    }
}
