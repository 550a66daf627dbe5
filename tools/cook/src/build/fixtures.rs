//! Collects the markers, spawners, smart objects and portals of all cells, so that a game has them with none loaded.

use std::sync::Arc;

use cellstream::pack::gameplay::Fixture;

use crate::import::Imported;
use crate::source::{Actor, Fitting};

/// It follows the transformers, which may have changed tags, and cannot have removed any of these actors.
pub(crate) fn collect(world: &mut Imported) {
    let fixtures = std::mem::take(&mut world.fittings).into_iter().map(|(index, fitting)| {
        let (
            Actor { id, transform, grid, spatial, layers, tags, .. },
            Fitting { marker, spawner, smart_object, portal },
        ) = (&world.actors[index.index()], fitting);
        Fixture::default()
            .actor(id.clone())
            .transform(*transform)
            .grid(*grid)
            .is_spatial(*spatial)
            .layers(layers.clone())
            .tags(tags.clone())
            .marker(marker)
            .spawner(spawner)
            .smart_object(smart_object)
            .portal(portal)
    });
    let mut fixtures = Vec::from_iter(fixtures);
    fixtures.sort_unstable_by(|one, other| one.actor.cmp(&other.actor));
    Arc::make_mut(&mut world.settings.gameplay).fixtures = fixtures;
}
