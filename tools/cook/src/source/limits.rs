//! What a world folder may hold at most. `docs/world-folder.md` lists these for authors.

/// Actors in a world, with prefabs expanded.
pub(super) const MAX_ACTORS: u64 = 16_000_000;
/// Bytes of ids, lists and component values in a world, with prefabs expanded.
pub(super) const MAX_ACTOR_BYTES: u64 = 4 << 30;
/// Prefabs inside one another.
pub(super) const MAX_PREFAB_DEPTH: u64 = 32;
/// Bytes in an id, a name or a path.
pub(super) const MAX_NAME_BYTES: usize = 1024;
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
/// Presets in a world.
pub(super) const MAX_PRESETS: usize = 4096;
