//! Adds a pack's declarations to a world's. Those of one name are one and the same.

use foldhash::HashMap;

use super::MountError;
use crate::pack::{Coverage, Grid, GridId, GridSet, Layer, LayerId, Preset, Settings};

/// The world's id for each of a pack's own.
#[derive(Debug, Default)]
pub(super) struct Renumbering {
    pub grids: Vec<GridId>,
    pub layers: Vec<LayerId>,
}

impl Renumbering {
    /// A set that holds "all the others" does so in the world too.
    fn grid_set(&self, own: GridSet) -> GridSet {
        let others = own.contains(GridId(self.grids.len() as u32));
        let own_id = |grid| self.grids.iter().position(|&it| it == grid).map(|at| GridId(at as u32));
        let all = (0..Settings::MAX_GRIDS as u32).map(GridId);
        all.filter(|&grid| own_id(grid).map_or(others, |grid| own.contains(grid))).collect()
    }
}

pub(super) fn merge(world: &Settings, pack: &Settings) -> Result<(Settings, Renumbering), MountError> {
    let conflict =
        |kind, name: &str| MountError::Conflict { pack: pack.name.clone(), kind, name: name.into() };
    let (mut merged, mut ids) = (world.clone(), Renumbering::default());

    for grid in &pack.grids {
        let known = merged.find_grid(&grid.name);
        if known.is_some_and(|known| merged.grids[known.index()].is_proxy() != grid.is_proxy()) {
            return Err(conflict("grid", &grid.name));
        }
        ids.grids.push(known.unwrap_or(GridId(merged.grids.len() as u32)));
        merged.grids.extend(known.is_none().then(|| grid.clone()));
    }
    if merged.grids.len() > Settings::MAX_GRIDS {
        return Err(MountError::TooManyGrids { pack: pack.name.clone() });
    }
    for Grid { proxy_of, .. } in &mut merged.grids[world.grids.len()..] {
        *proxy_of = proxy_of.map(|grids| ids.grid_set(grids));
    }

    let known: HashMap<_, _> = world.layers.iter().map(|layer| &layer.name).zip(0..).collect();
    for layer in &pack.layers {
        let parent = layer.parent.map(|parent| ids.layers[parent].index());
        ids.layers.push(LayerId(known.get(&layer.name).copied().unwrap_or(merged.layers.len() as u32)));
        match known.get(&layer.name) {
            Some(&at) if world.layers[at as usize].parent != parent => {
                return Err(conflict("layer", &layer.name));
            }
            Some(_) => {}
            None => merged.layers.push(Layer { parent, ..layer.clone() }),
        }
    }

    let known: HashMap<_, _> = world.components.iter().map(|it| (&it.name, it)).collect();
    for component in &pack.components {
        match known.get(&component.name) {
            Some(known) if !known.has_rows_of(component) => {
                return Err(conflict("component", &component.name));
            }
            Some(_) => {}
            None => merged.components.push(component.clone()),
        }
    }

    for Preset { name, coverage } in pack.presets.iter().filter(|it| world.find_preset(&it.name).is_none()) {
        let (grids, proxies) = (ids.grid_set(coverage.grids), coverage.proxies.map(|set| ids.grid_set(set)));
        merged
            .presets
            .push(Preset { name: name.clone(), coverage: Coverage { grids, proxies, ..coverage.clone() } });
    }
    Ok((merged, ids))
}
