//! Generated tiles: endless land that streams like cooked cells. `docs/generation.md` is the guide.
//!
//! ```text
//! seed, coordinates -> survey -> landmarks -> build -> actors, ground -> a cell's group -> [cache]
//! ```
//!
//! A [`Generator`] is a pure function of a [`Site`]. Its cheap first pass fills a [`Survey`] with [`Landmark`]s,
//! and its second fills a [`Tile`] with actors. [`Landscape`] is one that comes ready made.

mod atlas;
mod blueprint;
mod draft;
mod error;
mod generator;
mod ground;
mod landscape;
mod maker;
mod noise;
mod prefab;
mod random;
mod site;
mod survey;
#[cfg(test)]
mod tests;
mod tile;

pub(crate) use atlas::{Atlas, News};
pub use blueprint::Blueprint;
pub use error::{Fault, GeneratorError, TileError};
pub use generator::{Generator, Layout};
pub use landscape::{Landscape, Relief, Scatter};
pub(crate) use maker::Maker;
pub use noise::Noise;
pub use random::Random;
pub use site::Site;
pub use survey::{Landmark, Survey, Tie};
pub use tile::Tile;

pub use crate::stream::{CacheStats, GeneratorId, TileCache, TileId, Tract};
