//! What a game implements to make land.

use std::ops::RangeInclusive;

use derive_setters::Setters;

use super::{Fault, Site, Survey, Tile};

/// Makes the tiles of an endless plane.
///
/// Every answer must follow from the [`Site`] alone. Tiles are made in any order, on any thread and any number of
/// times, and a save holds only what differs from them. An error or a panic fails one tile.
///
/// ```
/// use cellstream::entity::Placement;
/// use cellstream::procgen::{Blueprint, Fault, Generator, Layout, Tile};
///
/// struct Orchard;
///
/// impl Generator for Orchard {
///     fn layout(&self) -> Layout {
///         Layout::named("orchard")
///     }
///
///     fn build(&self, tile: &mut Tile<'_>) -> Result<(), Fault> {
///         let site = tile.site();
///         let (mut random, tree) = (site.random("trees"), Blueprint::new().tag("tree"));
///         for nth in 0..10 {
///             let spot = site.point(&mut random);
///             tile.place(&format!("tree{nth}"), Placement::at([spot.x, 0.0, spot.y]), &tree)?;
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Generator: Send + Sync + 'static {
    /// Its name, and how its tiles stream. This is asked once, when it is added to a world.
    fn layout(&self) -> Layout;

    /// Refuses settings of its own that could make no tile, when it is added to a world.
    fn check(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether it has a tile here. One that it declines is neither surveyed nor built, which leaves room for
    /// authored cells. The frame's thread asks too, so this should be quick.
    fn covers(&self, _site: Site) -> bool {
        true
    }

    /// The heights between which a tile lies, which must be as quick. Only on a 3D grid do they decide when the
    /// tile loads, and must its actors keep within them.
    fn heights(&self, _site: Site) -> RangeInclusive<f64> {
        0.0..=0.0
    }

    /// The first pass: registers what the game should know of before the tile is built. It runs for every tile
    /// within [`Layout::survey_range`], so it should cost far less than building.
    fn survey(&self, _survey: &mut Survey) -> Result<(), Fault> {
        Ok(())
    }

    /// The second pass: fills the tile.
    fn build(&self, tile: &mut Tile<'_>) -> Result<(), Fault>;
}

/// What a world has to know of a generator before it has made anything.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Layout {
    /// The owner of its actors, in their [ids](crate::ActorId::owned) and in saves. No other generator or mounted
    /// pack may have it.
    pub name: String,
    /// Change it whenever a seed comes to give other tiles, so that none is taken from the cache.
    pub version: u64,
    /// The side of a tile in metres, up to [`Self::MAX_TILE_SIZE`]. Tiles are counted from the world's origin.
    pub tile_size: u32,
    /// The grid whose range, margin and priority its tiles have. `None` is the world's first.
    pub grid: Option<String>,
    /// The runtime layers that its tiles are on.
    pub layers: Vec<String>,
    /// How far from each source tiles are surveyed, in metres: at most [`Self::MAX_SURVEY_TILES`] tiles. Those that
    /// a source reaches always are. With `None`, the host is told of no survey.
    pub survey_range: Option<f64>,
    /// The spawnable prefabs that its [blueprints](super::Blueprint::prefab) name.
    pub prefabs: Vec<String>,
}

impl Layout {
    /// The longest side of a tile, in metres.
    pub const MAX_TILE_SIZE: u32 = 1 << 16;
    /// The widest survey, in tiles from a source.
    pub const MAX_SURVEY_TILES: u32 = 128;

    /// Tiles of 64 m on the first grid, with no layer, survey or prefab.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: 0,
            tile_size: 64,
            grid: None,
            layers: Vec::new(),
            survey_range: None,
            prefabs: Vec::new(),
        }
    }
}
