//! The cooked navmesh: for each patch that any geometry touches, a cell that has its tiles and no actors; and the roads.
//!
//! A tile that actors on layers touch is baked for each state of those layers, if they are few.

mod bake;
mod shapes;

use std::collections::BTreeMap;

use cellstream::jobs::Scheduler;
use cellstream::nav::{Baker, Editor, Mesh, NavSettings, PatchKey, Roads, Scale, SizeId, Swatch};
use cellstream::pack::{Bounds, CellPlace, GridId, GridSet};
use shapes::Shapes;

use super::outputs;
use super::works::Work;
use crate::BuildError;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::{Actor, ActorIndex, Asset};
use crate::store::{Inputs, Key};

/// What a cell's tiles are attached to it as, and what they are counted by.
pub(super) const NAME: &str = "nav";
/// The most times that actors may touch patches, beyond sixteen times each.
const MAX_SPREAD: u64 = 1 << 20;
/// An actor that touches more patches than this is more likely a sea or a sky than a floor.
const VAST: u64 = 4096;

#[derive(Debug)]
pub(super) struct Navmesh {
    settings: NavSettings,
    scale: Scale,
    /// By size.
    bakers: Vec<Baker>,
    /// In the order of their cells, which follow those of actors.
    patches: Vec<Patch>,
    pub first_cell: usize,
    shapes: Shapes,
}

#[derive(Debug)]
struct Patch {
    key: PatchKey,
    /// Those that can affect it.
    members: Vec<ActorIndex>,
}

impl Navmesh {
    /// Adds its cells. This reads no geometry.
    pub(super) fn plan(
        world: &Imported,
        cells: &mut Vec<Cell>,
        jobs: &Scheduler,
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let (settings, grid) =
            world.settings.nav.clone().zip(world.settings.nav_grid).filter(|_| !diagnostics.has_errors())?;
        let (scale, first_cell) = (Scale::of(&settings), cells.len());
        let placed = Vec::from_iter(cells.iter().flat_map(|cell| &cell.actors).copied());
        let extents = jobs.map(&placed, |index| extent(&world.actors[index.index()], world));
        let (mut patches, mut spread) = (BTreeMap::<_, (Vec<_>, Bounds)>::new(), 0_u64);
        for (index, bounds) in placed.into_iter().zip(extents).filter(|(_, bounds)| !bounds.is_empty()) {
            let [first, last] = scale.patches_near(bounds);
            let Actor { id, origin, .. } = &world.actors[index.index()];
            let count = (u64::from(last.x.abs_diff(first.x)) + 1) * (u64::from(last.z.abs_diff(first.z)) + 1);
            spread += count.saturating_sub(16);
            if spread > MAX_SPREAD {
                diagnostics
                    .error(
                        *origin,
                        format!(
                            "with {}, large actors cover more than {MAX_SPREAD} patches of navmesh",
                            quoted(id)
                        ),
                    )
                    .help("give it `nav = false`, or a smaller `collider`");
                return None;
            }
            if count > VAST {
                diagnostics
                    .warning(
                        *origin,
                        format!("{} covers {count} patches of navmesh, which take long to bake", quoted(id)),
                    )
                    .help("if it is not walked on, give it `nav = false`; if it is, cut it up");
            }
            for key in (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| PatchKey { x, z })) {
                let (members, all) = patches.entry(key).or_insert((Vec::new(), Bounds::EMPTY));
                members.push(index);
                *all = all.union(bounds);
            }
        }
        cells.extend(patches.iter().map(|(&key, &(_, bounds))| cell_of(key, bounds, grid, &scale)));
        let patches = patches.into_iter().map(|(key, (members, _))| Patch { key, members }).collect();
        let bakers = (0..settings.sizes.len() as u8).map(|size| Baker::new(&settings, SizeId(size)));
        Some(Self {
            bakers: bakers.collect::<Result<_, _>>().ok()?,
            settings,
            scale,
            patches,
            first_cell,
            shapes: Shapes::default(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.patches.len()
    }

    fn sizes(&self) -> impl Iterator<Item = SizeId> + use<> {
        (0..self.bakers.len() as u8).map(SizeId)
    }

    /// Adds each size's roads: a root that links to one for each row of patches, so that an edit changes only a few groups.
    pub(super) fn plan_roads(
        &self,
        assets: &mut Vec<Asset>,
        works: &mut Vec<Work>,
        (diagnostics, origin): (&Diagnostics, Location),
    ) {
        let names = Vec::from_iter(self.sizes().map(|size| self.settings.roads_name(size)));
        for asset in assets.iter().filter(|asset| names.iter().any(|name| asset.id.ends_with(name))) {
            diagnostics
                .error(
                    asset.file.origin,
                    format!("the id {} is kept for the navmesh's roads", quoted(&asset.id)),
                )
                .help("rename the asset");
        }
        for (size, name) in self.sizes().zip(names) {
            let mut add = |id, links, patches| {
                let asset = outputs::push((id, links), true, assets, origin);
                works.push(Work::Roads { asset, size, patches });
                asset
            };
            let (mut rows, mut end) = (Vec::new(), 0);
            for row in self.patches.chunk_by(|one, next| one.key.z == next.key.z) {
                end += row.len();
                rows.push(add(format!("row{}.{name}", row[0].key.z), Vec::new(), [end - row.len(), end]));
            }
            add(name, rows, [0; 2]);
        }
    }

    pub(super) fn key(&self, patch: usize, world: &Imported) -> Key {
        let (Patch { key, members }, mut inputs) =
            (&self.patches[patch], Inputs::of("navmesh", Baker::VERSION));
        inputs.text(&format!("{:?}", self.settings)).value(*key);
        for actor in members.iter().map(|index| &world.actors[index.index()]) {
            inputs.list(&actor.layers).value(world.settings.starts_activated(&actor.layers));
            inputs.value(actor.transform).list(&actor.instances).text(&actor.surface.to_string());
            match (&actor.terrain, world.footing(actor)) {
                (Some(tile), _) => inputs.value(true).value(tile.lattice).list(&tile.samples),
                (None, solid) => {
                    inputs.value(false).list(solid.map(|solid| world.colliders[&solid]).as_slice())
                }
            };
        }
        inputs.key()
    }

    /// The bytes of a patch's [`Swatch`], whose key is given. Its roads are stored on the way, so that they too are made side by side.
    pub(super) fn build(&self, patch: usize, key: &Key, world: &Imported) -> Result<Vec<u8>, BuildError> {
        let swatch = self.bake(&self.patches[patch], world)?;
        for size in self.sizes() {
            self.roads_of((patch, key), size, world, || Ok(swatch.clone()))?;
        }
        Ok(swatch.to_bytes())
    }

    /// The bytes of a patch's roads, for the layers as they start.
    pub(super) fn roads_of(
        &self,
        (patch, key): (usize, &Key),
        size: SizeId,
        world: &Imported,
        swatch: impl FnOnce() -> Result<Swatch, BuildError>,
    ) -> Result<Vec<u8>, BuildError> {
        world.store.fetch(&Inputs::of("roads", 1).value(*key).value(size.0).key(), || {
            let (swatch, mut editor) = (swatch()?, Editor::new(&self.settings, size)?);
            for key in self.scale.tiles_of(self.patches[patch].key) {
                let tile = swatch.tile(size, key, |layers| world.settings.starts_activated(layers))?;
                tile.map(|tile| editor.insert(tile)).transpose()?;
            }
            Ok(Roads::of(&editor.commit()).to_bytes())
        })
    }

    pub(super) fn join_roads(&self, size: SizeId, parts: &[Vec<u8>]) -> Result<Vec<u8>, BuildError> {
        let empty: Mesh = Editor::new(&self.settings, size)?.commit();
        Ok(Roads::from_bytes(&empty, parts.iter().map(Vec::as_slice))?.to_bytes())
    }
}

pub(super) fn solid_grids(world: &Imported, cells: &[Cell]) -> GridSet {
    let is_solid =
        |actor: &Actor| actor.terrain.is_some() && world.has_footing(actor) || world.footing(actor).is_some();
    let solid =
        cells.iter().filter(|cell| cell.actors.iter().any(|index| is_solid(&world.actors[index.index()])));
    solid.filter_map(|cell| Some(cell.place?.grid)).collect()
}

/// The box around an actor's footing, which is empty if it has none.
fn extent(actor: &Actor, world: &Imported) -> Bounds {
    match (&actor.terrain, world.footing(actor)) {
        (Some(tile), _) if world.has_footing(actor) => tile.heightfield().bounds(),
        (_, Some(solid)) => {
            actor.placements().map(|copy| world.collider_bounds(solid).transformed(&copy)).collect()
        }
        _ => Bounds::EMPTY,
    }
}

fn cell_of(key: PatchKey, heights: Bounds, grid: GridId, scale: &Scale) -> Cell {
    let Bounds { min, max } = scale.patch_bounds(key);
    Cell {
        place: Some(CellPlace { grid, level: 0, y: 0, z: key.z.into(), x: key.x.into() }),
        layers: Vec::new(),
        client_only: false,
        bounds: Bounds { min: min.with_y(heights.min.y), max: max.with_y(heights.max.y) },
        actors: Vec::new(),
    }
}
