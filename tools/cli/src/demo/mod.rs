//! The demo's parts: a folder to work in, a generated countryside, a timed flight over it, and villagers.

mod countryside;
mod flight;
mod folder;
mod props;
mod terrain;
mod villagers;

pub(crate) use countryside::{ACTORS_PER_TILE, generate};
pub(crate) use flight::{Flight, Route};
pub(crate) use folder::Folder;
