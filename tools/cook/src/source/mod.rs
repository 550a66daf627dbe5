//! Reads a world folder into descriptors, with every name resolved. `docs/world-folder.md` is the manual.
//!
//! Each kind of file is read after those that it can name: settings, assets, prefabs, actors. Reading
//! goes on past every error, and one mistake gives one error. Time and memory are linear in the files
//! and in the actors that they expand to.

mod assets;
mod components;
mod coverage;
mod descriptor;
mod draft;
mod files;
mod grids;
mod layers;
mod limits;
mod names;
mod order;
mod placement;
mod prefabs;
mod recipe;
mod references;
mod scan;
mod sections;
mod settings;
pub mod table;
#[cfg(test)]
mod tests;
mod uncooked;

use std::path::Path;

use cellstream::jobs::Scheduler;
pub(crate) use descriptor::*;
use draft::DraftReader;
use files::Files;
use prefabs::Prefabs;
pub(crate) use recipe::Recipe;
use settings::Declared;

use crate::diagnostic::Diagnostics;

/// Reads all that can be read of the world in `folder`. Every index is valid even if there are errors,
/// so later stages can add theirs to the same report.
pub(crate) fn read(folder: &Path, jobs: &Scheduler, diagnostics: &mut Diagnostics) -> Authored {
    let Some(toml) = scan::load(folder, jobs, diagnostics) else { return Authored::default() };
    let diagnostics = &*diagnostics;
    let mut files = Files::new(folder, diagnostics);

    let declared = Declared::read(toml.settings, diagnostics);
    let (assets, asset_ids) = assets::read(&toml.assets, &mut files, jobs, diagnostics);
    let prefab_names = prefabs::declare(&toml.prefabs, diagnostics);
    let reader = DraftReader { declared: &declared, assets: &asset_ids, prefabs: &prefab_names, diagnostics };
    let prefabs = Prefabs::read(&toml.prefabs, reader, &mut files, jobs);
    let (mut drafts, lost) = reader.read(&toml.actors, jobs);
    drafts.iter_mut().flatten().for_each(|draft| draft.find_model(&mut files));

    let placed = placement::place(drafts, lost, &prefabs, diagnostics);
    let mut actors = references::resolve(placed, diagnostics);
    let models = files.into_models_of(&mut actors);
    let (settings, recipe) = declared.into_settings();
    Authored { settings, recipe, actors, assets, models }
}
