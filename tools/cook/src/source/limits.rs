//! What a world folder may hold at most. `docs/world-folder.md` lists these for authors.

/// Actors in a world, with prefabs expanded.
pub(super) const MAX_ACTORS: u64 = 16_000_000;
/// Bytes of ids, lists and component values in a world, with prefabs expanded.
pub(super) const MAX_ACTOR_BYTES: u64 = 4 << 30;
/// Prefabs inside one another.
pub(super) const MAX_PREFAB_DEPTH: u64 = 32;
/// Bytes in an id, a name or a path.
pub(super) const MAX_NAME_BYTES: usize = 1024;
/// Old ids of actors in a world, with prefabs expanded.
pub(super) const MAX_RENAMES: usize = 1_000_000;
/// Bytes in an asset or a model file.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;
/// Metres in a coordinate, an extent or a range. An `f64` resolves a micrometre that far out.
pub(super) const MAX_METRES: f64 = 1e9;
/// Metres along the side of the smallest cell.
pub(super) const MIN_CELL_SIZE: f64 = 0.01;
/// The magnitude of a scale.
pub(super) const MAX_SCALE: f64 = 1e9;
/// Layers in a world.
pub(super) const MAX_LAYERS: usize = 16_384;
/// Components in a world.
pub(super) const MAX_COMPONENTS: usize = 4096;
/// Fields in a component.
pub(super) const MAX_FIELDS: usize = 256;
/// Schedules, conditions of the game's, and definitions of smart objects in a world, each.
pub(super) const MAX_DEFINITIONS: usize = 4096;
/// Presets in a world.
pub(super) const MAX_PRESETS: usize = 4096;
/// Samples along a side of a heightmap or a mask.
pub(super) const MAX_RASTER_SIDE: u32 = 16_385;
/// Samples in all the heightmaps and masks of a world.
pub(super) const MAX_SAMPLES: u64 = 1_100_000_000;
/// Squares along a side of a tile of terrain.
pub(super) const MAX_TILE_SQUARES: u32 = 1024;
/// Places that all the scatters of a world list or try.
pub(super) const MAX_SCATTERED: u64 = 32_000_000;
/// Copies a square metre, at the least.
pub(super) const MIN_DENSITY: f64 = 1e-9;
/// Copies a square metre, at the most.
pub(super) const MAX_DENSITY: f64 = 1e4;
/// Packs that a world mounts as it starts.
pub(super) const MAX_MOUNTS: usize = 4096;
/// Sets in a world.
pub(super) const MAX_SETS: usize = 4096;
