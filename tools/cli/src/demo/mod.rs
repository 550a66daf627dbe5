//! The demo's parts: a folder to work in, a generated countryside, and a timed flight over it.

mod countryside;
mod flight;
mod folder;
mod props;
mod terrain;

pub(crate) use countryside::{ACTORS_PER_TILE, generate};
pub(crate) use flight::{Flight, Route};
pub(crate) use folder::Folder;
