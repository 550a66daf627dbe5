//! Reads a world folder into descriptors, with every name resolved. `docs/world-folder.md` is the manual.
//!
//! Each kind of file is read after those that it can name: settings, assets, prefabs, actors. Reading
//! goes on past every error, and one mistake gives one error. Time and memory are linear in the files
//! and in the actors that they expand to.

mod asset_ids;
mod assets;
mod attachment;
mod base;
mod classes;
mod collider;
mod components;
mod contents;
mod coverage;
mod descriptor;
mod draft;
mod files;
mod gameplay;
mod grids;
mod importing;
mod inheritance;
mod keys;
mod landscape;
mod layer_files;
mod layers;
mod limits;
mod mounts;
mod names;
mod navigation;
mod order;
mod placement;
mod prefabs;
mod provenance;
mod recipe;
mod references;
mod scan;
mod scenes;
mod sections;
mod sets;
mod settings;
mod size;
pub mod table;
#[cfg(test)]
pub(crate) mod tests;
mod thresholds;

use std::mem::take;
use std::path::Path;

pub(crate) use base::Base;
use cellstream::jobs::Scheduler;
pub(crate) use classes::find_class;
pub(crate) use collider::Solid;
use contents::{Contents, Parsed};
pub(crate) use descriptor::*;
use draft::DraftReader;
use files::Files;
pub(crate) use gameplay::Fitting;
use gameplay::Resolver;
pub(crate) use importing::{Product, make_products};
use landscape::Landscape;
use placement::Context;
use prefabs::{Prefab, Prefabs};
pub(crate) use provenance::{Omission, Omitted, Provenance};
pub(crate) use recipe::{
    Batching, Compression, DetailRecipe, MinimapRecipe, ProxyLayer, ProxyStyle, Recipe, Step,
};
use settings::Declared;
pub(crate) use thresholds::Thresholds;

use crate::diagnostic::Diagnostics;
use crate::graph::Importer;
use crate::store::{Inputs, Store};

/// Reads all that can be read of the world in `folder`. Every index is valid even if there are errors,
/// so later stages can add theirs to the same report. `base` replaces the base pack that the world names.
pub(crate) fn read(
    folder: &Path,
    base: Option<&Path>,
    importers: &[Box<dyn Importer + '_>],
    store: &Store,
    jobs: &Scheduler,
    diagnostics: &mut Diagnostics,
) -> Authored {
    let Some(mut toml) = scan::load(folder, jobs, diagnostics) else { return Authored::default() };
    let Ok(opened) = Base::open(folder, toml.settings, base, diagnostics) else {
        return Authored::default();
    };
    let layer_files = layer_files::open(folder, toml.settings, diagnostics);
    scenes::add(folder, &mut toml, opened.as_ref(), store, jobs, diagnostics);
    let added = importing::run(importers, (folder, store), diagnostics);
    let (diagnostics, base) = (&*diagnostics, opened.as_ref());
    let mut files = Files::new(folder, base, diagnostics);

    let declared = Declared::read(toml.settings, &layer_files, base, diagnostics);
    let (mut assets, asset_ids) =
        assets::read((&toml.assets, &declared.classes), added, &mut files, base, jobs, diagnostics);
    let prefab_names = prefabs::declare(&toml.prefabs, diagnostics);
    let reader = DraftReader { declared: &declared, assets: &asset_ids, prefabs: &prefab_names, diagnostics };
    let prefabs = Prefabs::read(&toml.prefabs, reader, &mut files, jobs);
    let settings: Vec<_> = layer_files.iter().flatten().copied().chain(toml.settings).collect();
    // An add-on numbers its base's assets as it meets them, so it has to meet them all.
    let parsed = (store.has_cache() && base.is_none() && !diagnostics.has_errors()).then(|| {
        let mut meaning = Inputs::of("actors", 7);
        meaning.texts(settings.iter().map(|&text| diagnostics.text(text)));
        meaning.texts(assets.iter().map(|it| &*it.id)).texts(toml.prefabs.iter().map(|it| &*it.name));
        Parsed { store, meaning }
    });
    let Contents { drafts, features, lost } = Contents::read(&toml.actors, reader, parsed, &mut files, jobs);
    let mut landscape =
        Landscape::build(features, &lost, &declared.grids.list, &mut files, jobs, diagnostics);

    let context = Context { declared: &declared, prefabs: &prefabs, files: &files, diagnostics };
    let derived = take(&mut landscape.derived);
    let (mut world, spawnables) = placement::place(drafts, landscape, lost, context);
    let provenance = Provenance { settings, omitted: take(&mut world.omitted), derived };
    let mut renames = world.take_renames();
    let (named, reported) = ((&prefabs, &prefab_names), Default::default());
    let resolver = Resolver {
        world: &mut world,
        spawnables: &spawnables,
        prefabs: named,
        declared: &declared,
        base,
        diagnostics,
        reported,
    };
    let fittings = resolver.resolve();
    gameplay::rename_characters(&mut renames, &world.characters);
    let (mut actors, spawnables) = references::resolve(world, spawnables, &declared, base, diagnostics);
    let spawnable = |((prefab, origin, _), actors): ((&Prefab<'_>, _, _), _)| Spawnable {
        name: prefab.name.clone(),
        origin,
        actors,
    };
    let mut spawnables: Vec<_> = prefabs.spawnable().zip(spawnables).map(spawnable).collect();

    let built = declared.built_roots();
    let other_roots = spawnables.iter().map(|each| &*each.name).chain(built.iter().map(String::as_str));
    declared.sets.check_roots((&assets, &asset_ids), other_roots, diagnostics);

    let spawned = spawnables.iter_mut().flat_map(|each| &mut each.actors);
    let mut all = Vec::from_iter(actors.iter_mut().chain(spawned));
    let (models, clips) = files.into_models_of(&mut all);
    asset_ids.add_borrowed(&mut assets, &mut all);
    let thresholds = declared.thresholds;
    let (mut settings, recipe) = declared.into_settings();
    settings.renames = renames;
    if let Some(base) = base {
        inheritance::drop_unused(&mut settings, (&mut all, &fittings), base.settings());
        settings.base_actors = inheritance::named_in_base(&actors, &spawnables, base);
        inheritance::warn_of_shared_ids(&actors, base, diagnostics);
    }
    Authored {
        settings,
        recipe,
        thresholds,
        actors,
        fittings,
        spawnables,
        assets,
        models,
        clips,
        base: opened,
        provenance,
    }
}
