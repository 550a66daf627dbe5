//! A generator in a world: what streaming asks for its tiles.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use super::error::{Unmade, contain};
use super::ground::ordered;
use super::prefab::Prefab;
use super::{Fault, Generator, GeneratorError, Landmark, Layout, Site, Survey, Tile, TileCache, TileId};
use crate::entity::Actors;
use crate::pack::sections::AlignedBytes;
use crate::pack::{Bounds, ContentHash, GridId, LayerId, Scope, Settings};
use crate::stream::{Cause, Made, Tiling};

/// Rises when the same calls come to give a tile other bytes, so that caches of the old ones miss.
const ENCODING: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");

/// A generator with a seed, and all that it takes from the world.
#[derive(Clone)]
pub(crate) struct Maker {
    generator: Arc<dyn Generator>,
    pub(super) layout: Layout,
    pub(super) name: Arc<str>,
    pub(super) scope: Scope,
    pub(super) settings: Arc<Settings>,
    grid: GridId,
    layers: Vec<LayerId>,
    prefabs: BTreeMap<String, Arc<Prefab>>,
    seed: u64,
    cache: Option<TileCache>,
    /// All that a tile depends on, but for the seed and its coordinates.
    recipe: blake3::Hasher,
}

impl Maker {
    pub(crate) fn new(
        generator: Arc<dyn Generator>,
        settings: &Settings,
        cache: Option<TileCache>,
    ) -> Result<Self, GeneratorError> {
        let layout = generator.layout();
        let Layout { name, version, tile_size, grid, layers, survey_range, .. } = &layout;
        if name.is_empty() {
            return Err(GeneratorError::Unnamed);
        }
        if !(1..=Layout::MAX_TILE_SIZE).contains(tile_size) {
            return Err(GeneratorError::TileSize(*tile_size));
        }
        let most = f64::from(tile_size * Layout::MAX_SURVEY_TILES);
        if let Some(range) = survey_range.filter(|range| !(0.0..=most).contains(range)) {
            return Err(GeneratorError::SurveyRange { range, most });
        }
        let grid = grid.as_ref().unwrap_or(&settings.grids[0].name);
        let grid = (settings.find_grid(grid).filter(|id| !settings.grids[id.index()].is_proxy()))
            .ok_or_else(|| GeneratorError::UnknownGrid(grid.clone()))?;
        let layer = |name: &String| {
            settings.find_layer(name).ok_or_else(|| GeneratorError::UnknownLayer(name.clone()))
        };
        let layers = layers.iter().map(layer).collect::<Result<_, _>>()?;
        generator.check().map_err(|fault| GeneratorError::Refused { name: name.clone(), fault })?;

        let (mut recipe, is_3d) = (blake3::Hasher::new(), settings.grids[grid.index()].is_3d);
        recipe.update(
            format!("{:?}", (ENCODING, name, version, tile_size, is_3d, &settings.components)).as_bytes(),
        );
        let (name, scope, settings) =
            (name.as_str().into(), Scope::of_owner(name), Arc::new(settings.clone()));
        Ok(Self {
            generator,
            layout,
            name,
            scope,
            settings,
            grid,
            layers,
            prefabs: BTreeMap::new(),
            seed: 0,
            cache,
            recipe,
        })
    }

    /// The names of the prefabs that it has yet to be given.
    pub(crate) fn missing_prefab(&self) -> Option<String> {
        self.layout.prefabs.iter().find(|&name| !self.prefabs.contains_key(name)).cloned()
    }

    /// `scope` is that of the actors of the prefab's pack.
    pub(crate) fn give_prefab(&mut self, name: String, actors: Actors<'_>, scope: Scope) {
        let prefab = Prefab::new(actors, scope, &self.settings);
        prefab.describe(self.recipe.update(format!("{name:?}").as_bytes()));
        self.prefabs.insert(name, Arc::new(prefab));
    }

    pub(crate) fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    pub(crate) fn survey(&self, tile: TileId) -> Result<Vec<Landmark>, Cause> {
        contain(|| self.try_survey(tile)).map_err(|fault| self.blame(tile, fault))
    }

    pub(super) fn try_survey(&self, tile: TileId) -> Result<Vec<Landmark>, Fault> {
        let mut survey = Survey::new(self.name.clone(), self.site(tile));
        if self.covers(tile) {
            self.generator.survey(&mut survey)?;
        }
        Ok(survey.finish())
    }

    pub(super) fn prefab(&self, name: &str) -> Option<&Prefab> {
        self.prefabs.get(name).map(Arc::as_ref)
    }

    pub(super) fn is_3d(&self) -> bool {
        self.settings.grids[self.grid.index()].is_3d
    }

    fn site(&self, tile: TileId) -> Site {
        Site { seed: self.seed, tile, size: self.layout.tile_size }
    }

    fn covers(&self, tile: TileId) -> bool {
        tile.is_in_world(self.layout.tile_size) && self.generator.covers(self.site(tile))
    }

    fn column(&self, tile: TileId, (low, high): (f64, f64)) -> Bounds {
        let (corner, size) = (self.site(tile).corner(), f64::from(self.layout.tile_size));
        Bounds {
            min: DVec3::new(corner.x, low, corner.y),
            max: DVec3::new(corner.x + size, high, corner.y + size),
        }
    }

    fn try_bounds(&self, tile: TileId) -> Result<Option<Bounds>, Fault> {
        let heights =
            self.covers(tile).then(|| ordered(&self.generator.heights(self.site(tile)))).transpose()?;
        Ok(heights.map(|heights| self.column(tile, heights)))
    }

    /// A tile that the generator declines is empty.
    fn build(&self, id: TileId) -> Result<Vec<u8>, Fault> {
        let (bounds, landmarks) = (self.try_bounds(id)?, self.try_survey(id)?);
        let mut tile =
            Tile::new(self, self.site(id), bounds.unwrap_or(self.column(id, (0.0, 0.0))), &landmarks);
        if bounds.is_some() {
            self.generator.build(&mut tile)?;
        }
        Ok(tile.finish()?)
    }

    fn open(&self, bytes: &[u8]) -> Result<Made, Fault> {
        Ok(Made::new(AlignedBytes::from(bytes), self.settings.clone())?)
    }

    fn key(&self, tile: TileId) -> ContentHash {
        let mut hasher = self.recipe.clone();
        hasher.update(&self.seed.to_le_bytes()).update(&tile.x.to_le_bytes()).update(&tile.z.to_le_bytes());
        ContentHash::shorten(hasher.finalize())
    }

    fn blame(&self, tile: TileId, fault: Fault) -> Cause {
        Cause::Provider(Arc::new(Unmade { generator: self.layout.name.clone(), tile, fault }))
    }
}

impl Tiling for Maker {
    fn name(&self) -> &Arc<str> {
        &self.name
    }

    fn terms(&self) -> (GridId, &[LayerId]) {
        (self.grid, &self.layers)
    }

    fn tile_size(&self) -> u32 {
        self.layout.tile_size
    }

    fn bounds(&self, tile: TileId) -> Option<Bounds> {
        // A tile that cannot say is opened all the same, so that making it reports the fault.
        contain(|| self.try_bounds(tile)).unwrap_or_else(|_| Some(self.column(tile, (0.0, 0.0))))
    }

    fn make(&self, tile: TileId) -> Result<Made, Cause> {
        let cache = self.cache.as_ref().map(|cache| (cache, self.key(tile)));
        if let Some(made) = cache.and_then(|(cache, key)| self.open(&cache.get(key)?).ok()) {
            return Ok(made);
        }
        let made = contain(|| self.open(&self.build(tile)?)).map_err(|fault| self.blame(tile, fault))?;
        cache.inspect(|&(cache, key)| cache.put(key, made.bytes()));
        Ok(made)
    }
}

impl fmt::Debug for Maker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Maker")
            .field("layout", &self.layout)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
