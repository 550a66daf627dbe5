//! Writes the demo's world folder: a square of terrain with grass and a cellar under it, and on each tile some growth
//! and perhaps a farm.

use std::path::Path;

use cellstream::glam::{DVec2, DVec3};
use fastrand::Rng;

use super::props::PROPS;
use super::terrain::{RELIEF, SPACING, TILE, Terrain};
use crate::error::Result;
use crate::output::write_into as write;
use crate::progress;

const SETTINGS: &str = include_str!("world.toml");
const FARM: &str = include_str!("farm.toml");
const CELLAR: &str = include_str!("cellar.toml");
const VILLAGER: &str = include_str!("villager.toml");
/// A tile's ground and its batch of grass are two of them.
pub(crate) const ACTORS_PER_TILE: u32 = 100;
/// One tile in this many has a farm.
const FARM_RARITY: u32 = 8;
/// Each with whether it gives timber.
const GROWTH: [(&str, bool); 4] = [("pine", true), ("oak", true), ("bush", false), ("rock", false)];

/// Writes a world of exactly `actors` actors, with prefabs expanded. They must fill at least one tile.
pub(crate) fn generate(folder: &Path, seed: u64, actors: u32) -> Result {
    write(folder, "world.toml", SETTINGS)?;
    write(folder, "prefabs/farm.toml", FARM)?;
    write(folder, "prefabs/cellar.toml", CELLAR)?;
    write(folder, "prefabs/villager.toml", VILLAGER)?;
    for prop in PROPS {
        write(folder, &format!("models/{}.obj", prop.name), prop.to_string())?;
    }

    let mut rng = Rng::with_seed(seed);
    let (terrain, side) = (Terrain::new(&mut rng), (actors / ACTORS_PER_TILE).isqrt());
    write(folder, "ground.r16", terrain.heightmap(side))?;
    write(folder, "actors/land.toml", land(f64::from(side) * TILE, rng.u32(..)))?;

    let tiles = side * side;
    let placed = actors - 2 * tiles - expanded(CELLAR) as u32;
    for z in progress::bar("Generating", side.into()).wrap_iter(0..side) {
        let mut row = String::new();
        for x in 0..side {
            let centre = (DVec2::new(x.into(), z.into()) + 0.5) * TILE;
            let tile = Tile { name: format!("{x}_{z}"), centre, terrain: &terrain };
            let share = placed / tiles + u32::from(z * side + x < placed % tiles);
            row.extend(tile.actors(share as usize, &mut rng));
        }
        write(folder, &format!("actors/row_{z}.toml"), row)?;
    }
    Ok(())
}

/// The terrain, its grass, and the cellar under its middle.
fn land(width: f64, seed: u32) -> String {
    let (middle, depth) = (width / 2.0, -2.0 * RELIEF);
    format!(
        r#"[[terrain]]
id = "ground"
heightmap = "ground.r16"
spacing = {SPACING}
height_range = [-{RELIEF}, {RELIEF}]

[[scatter]]
id = "grass"
mesh = "models/tuft.obj"
terrain = "ground"
density = 0.05
seed = {seed}
scale = [0.6, 1.4]
align = true
proxy = false
nav = false

[[actor]]
id = "cellar"
prefab = "cellar"
grid = "underground"
position = [{middle}, {depth}, {middle}]
"#
    )
}

/// How many actors an instance of a prefab comes to.
fn expanded(prefab: &str) -> usize {
    1 + prefab.matches("[[actor]]").count()
}

struct Tile<'a> {
    name: String,
    centre: DVec2,
    terrain: &'a Terrain,
}

impl Tile<'_> {
    /// The entries that expand to `count` actors.
    fn actors(&self, count: usize, rng: &mut Rng) -> Vec<String> {
        let (mut entries, mut left) = (Vec::new(), count);
        let farm = expanded(FARM);
        if left >= farm && rng.u32(..FARM_RARITY) == 0 {
            entries.push(self.scatter("farm", "prefab = \"farm\"\n", rng));
            left -= farm;
        }
        entries.extend((0..left).map(|nth| {
            let (prop, gives_timber) = GROWTH[rng.usize(..GROWTH.len())];
            let mut keys = format!("scale = {:.2}\nmesh = \"models/{prop}.obj\"\n", 0.7 + 0.6 * rng.f64());
            if gives_timber {
                keys += &format!("components.timber.logs = {}\n", rng.u32(2..9));
            }
            self.scatter(&format!("{prop}_{nth}"), &keys, rng)
        }));
        entries
    }

    /// An entry anywhere on the tile, facing any way.
    fn scatter(&self, id: &str, keys: &str, rng: &mut Rng) -> String {
        let place = self.centre + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * TILE;
        let (DVec3 { x, y, z }, name, yaw) = (self.terrain.at(place), &self.name, rng.u32(..360));
        format!(
            "[[actor]]\nid = \"{name}/{id}\"\nposition = [{x:.2}, {y:.3}, {z:.2}]\nrotation = [0, {yaw}, 0]\n{keys}\n"
        )
    }
}
