//! Writes the demo's world folder: a square of tiles, each with its ground, some growth and perhaps a farm.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use cellstream::glam::{DVec2, DVec3};
use fastrand::Rng;

use super::props::PROPS;
use super::terrain::{TILE, Terrain};
use crate::error::{Error, Result};
use crate::progress;

const SETTINGS: &str = include_str!("world.toml");
const FARM: &str = include_str!("farm.toml");
const ACTORS_PER_TILE: u32 = 100;
/// One tile in this many has a farm.
const FARM_RARITY: u32 = 8;
/// Each with whether it gives timber.
const GROWTH: [(&str, bool); 4] = [("pine", true), ("oak", true), ("bush", false), ("rock", false)];

/// Writes a world of exactly `actors` actors, with prefabs expanded.
pub(crate) fn generate(folder: &Path, seed: u64, actors: u32) -> Result {
    write(folder, "world.toml", SETTINGS)?;
    write(folder, "prefabs/farm.toml", FARM)?;
    for prop in PROPS {
        write(folder, &format!("models/{}.obj", prop.name), prop)?;
    }

    let mut rng = Rng::with_seed(seed);
    let terrain = Terrain::new(&mut rng);
    let side = (actors / ACTORS_PER_TILE).isqrt().max(1);
    let tiles = side * side;
    for z in progress::bar("Generating", side.into()).wrap_iter(0..side) {
        let mut row = String::new();
        for x in 0..side {
            let centre = (DVec2::new(x.into(), z.into()) + 0.5) * TILE;
            let tile = Tile { name: format!("{x}_{z}"), centre, terrain: &terrain };
            write(folder, &tile.ground_file(), terrain.mesh(centre))?;
            let share = actors / tiles + u32::from(z * side + x < actors % tiles);
            row.extend(tile.actors(share as usize, &mut rng));
        }
        write(folder, &format!("actors/row_{z}.toml"), row)?;
    }
    Ok(())
}

struct Tile<'a> {
    name: String,
    centre: DVec2,
    terrain: &'a Terrain,
}

impl Tile<'_> {
    fn ground_file(&self) -> String {
        format!("ground/{}.obj", self.name)
    }

    /// The entries that expand to `count` actors.
    fn actors(&self, count: usize, rng: &mut Rng) -> Vec<String> {
        let mut entries =
            vec![self.entry("ground", self.centre, &format!("mesh = \"{}\"\n", self.ground_file()))];
        let mut left = count - 1;
        let farm = 1 + FARM.matches("[[actor]]").count();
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
        self.entry(id, place, &format!("rotation = [0, {}, 0]\n{keys}", rng.u32(..360)))
    }

    fn entry(&self, id: &str, place: DVec2, keys: &str) -> String {
        let DVec3 { x, y, z } = self.terrain.at(place);
        format!("[[actor]]\nid = \"{}/{id}\"\nposition = [{x:.2}, {y:.3}, {z:.2}]\n{keys}\n", self.name)
    }
}

fn write(folder: &Path, name: &str, content: impl Display) -> Result {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| fs::write(&path, content.to_string()))
        .map_err(Error::file(&path))
}
