//! Why the viewer stops.

use std::path::PathBuf;

use cellstream::gameplay::GameplayError;
use cellstream::pack::PackError;
use cellstream::persist::StateError;
use cellstream::{MountError, SourceError};
use cellstream_cook::CookError;

/// Why the viewer stops.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum Error {
    #[error("there is no {kind} `{name}`; the world has {known}")]
    Unknown { kind: &'static str, name: String, known: String },
    #[error("there is nothing to stand on under the camera; give an `--at` above terrain or a collider")]
    NoGround,
    #[error("{0} of the cells and assets in range cannot load, so the picture lacks them")]
    Incomplete(usize),
    #[error("cannot write `{}`: {cause}", path.display())]
    Write { path: PathBuf, cause: image::ImageError },
    #[error("a side of {side} pixels is more than the GPU's {limit}; give a smaller `--size`")]
    TooLarge { side: u32, limit: u32 },
    #[error("there is no GPU; install a Vulkan driver, such as `mesa-vulkan-drivers` for software ({0})")]
    NoAdapter(#[from] wgpu::RequestAdapterError),
    #[error("the GPU has failed: {0}")]
    Gpu(String),
    #[error("cannot open a window; `--screenshot` needs none ({0})")]
    Window(String),
    #[error("cannot start threads: {0}")]
    Threads(std::io::Error),
    #[error(transparent)]
    Cook(#[from] CookError),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Mount(#[from] MountError),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    Gameplay(#[from] GameplayError),
}

impl Error {
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) -> Self {
        let known: Vec<_> = known.map(|name| format!("`{name}`")).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Self::Unknown { kind, name: name.into(), known }
    }

    pub(crate) fn gpu(cause: impl ToString) -> Self {
        Self::Gpu(cause.to_string())
    }

    pub(crate) fn window(cause: impl ToString) -> Self {
        Self::Window(cause.to_string())
    }
}
