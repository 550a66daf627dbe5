//! Where each cell shows the textures and meshes that have levels, and how large.

use std::collections::BTreeMap;

use cellstream::pack::{AssetId, Bounds, Showing};
use glam::{DAffine3, DVec3};

use super::Plan;
use super::objects::Objects;
use crate::build::stretch;
use crate::import::{Imported, Placeable};

/// A [`Showing`] in a model's space, or in the world's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    bounds: Bounds,
    scale: f64,
    /// That of the asset's level 1.
    coarseness: f32,
}

/// One for each asset.
#[derive(Debug, Default)]
pub(super) struct Sights(BTreeMap<AssetId, Sight>);

impl Sights {
    /// Copies must have been merged.
    pub(super) fn of_model(model: &Placeable, world: &Imported, objects: &Objects) -> Self {
        let ((file, content), mut sights) = (&world.files[model.file], Self::default());
        for (mesh, transform) in &model.instances {
            for shown in world.detail.shown_by(model.file, *mesh) {
                let kept = objects.find(shown.asset).filter(|_| !file.in_base).map(|it| objects.get(it).id);
                let bounds = content.meshes[*mesh].bounds;
                let sight = Sight { bounds, scale: shown.scale.into(), coarseness: shown.coarseness };
                sights.add(kept.unwrap_or(shown.asset), sight, transform);
            }
        }
        sights
    }

    fn add(&mut self, asset: AssetId, sight: Sight, transform: &DAffine3) {
        let (bounds, scale) = (sight.bounds.transformed(transform), sight.scale * stretch(transform));
        let all = self.0.entry(asset).or_insert(Sight { bounds, scale, ..sight });
        (all.bounds, all.scale) = (all.bounds.union(bounds), all.scale.max(scale));
    }
}

impl Plan {
    pub(super) fn showings(&self, cell: usize, origin: DVec3) -> Vec<Showing> {
        let mut all = Sights::default();
        for actor in self.actors_in(cell) {
            for (&asset, &sight) in actor.model.iter().flat_map(|model| &self.sights[model.index()].0) {
                actor.placements().for_each(|copy| all.add(asset, sight, &copy));
            }
        }
        let mut showings =
            Vec::from_iter(all.0.into_iter().map(|(asset, Sight { bounds, scale, coarseness })| {
                let [min, max] = [bounds.min, bounds.max].map(|corner| (corner - origin).as_vec3());
                Showing { asset, min, max, scale: scale as f32, coarseness: scale as f32 * coarseness }
            }));
        showings.sort_by(|one, other| other.coarseness.total_cmp(&one.coarseness));
        showings
    }
}
