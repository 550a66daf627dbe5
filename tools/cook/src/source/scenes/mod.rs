//! Reads the glTF scenes that `world.toml` lists as levels and prefabs. `docs/levels.md` is the manual.
//!
//! Each node is written as TOML, so one reader gives every actor the same keys and the same errors.

mod actors;
mod fields;
mod properties;

use std::path::Path;

use cellstream::jobs::Scheduler;
use foldhash::HashSet;

use super::base::Base;
use super::descriptor::NamedFile;
use super::files::{Files, read_path};
use super::limits::MAX_NAME_BYTES;
use super::names::{Name, Names};
use super::scan::{TomlFile, WorldFiles};
use super::table;
use crate::diagnostic::{Diagnostics, quoted};
use crate::model::{self, ModelError, Outline};
use crate::store::{Inputs, Store};
use actors::Script;
use fields::Fields;

/// The keys that list levels, and prefabs.
pub(super) const KEYS: [&str; 2] = ["levels", "prefabs"];
/// Raise this whenever a file would have another outline.
const VERSION: u32 = 2;

struct Listed {
    is_level: bool,
    name: String,
    /// `None` if it is at fault.
    file: Option<NamedFile>,
}

/// Adds the levels to the files of actors, and the prefabs to theirs.
///
/// No text can be added to `diagnostics` once names borrow it, so this looks at the settings beforehand.
pub(super) fn add(
    folder: &Path,
    toml: &mut WorldFiles,
    base: Option<&Base>,
    store: &Store,
    jobs: &Scheduler,
    diagnostics: &mut Diagnostics,
) {
    let listed = list(folder, toml, diagnostics);
    let fields = &Fields::read(toml.settings.filter(|_| !listed.is_empty()), base, diagnostics);
    let outlines = jobs.map(&listed, |Listed { file, .. }| {
        let NamedFile { name, path, origin, .. } = file.as_ref()?;
        let report = |error: &ModelError| {
            _ = diagnostics.error(*origin, format!("cannot import {}: {error}", quoted(name)));
        };
        outline(path, store).inspect_err(report).ok()
    });
    for (Listed { is_level, name, file }, outline) in listed.into_iter().zip(outlines) {
        let texts = file.zip(outline).and_then(|(file, outline)| {
            let level = is_level.then_some(&*name);
            Script { path: &file.path, file: &file.name, level, fields, diagnostics }.write(&outline)
        });
        let mut texts = texts.into_iter().flatten();
        let file = TomlFile { name, text: texts.next(), more: texts.collect() };
        if is_level { toml.actors.push(file) } else { toml.prefabs.push(file) }
    }
}

fn list(folder: &Path, toml: &WorldFiles, diagnostics: &Diagnostics) -> Vec<Listed> {
    let mut written = Vec::new();
    toml.settings.and_then(|text| {
        table::read(diagnostics, text, |top| {
            top.ignore_other_keys();
            written.extend(
                KEYS.map(|key| top.optional(key).map(|list| list.list(read_path)).unwrap_or_default()),
            );
        })
    });
    let (mut files, mut levels, mut listed) =
        (Files::new(folder, None, diagnostics), Names::new("level", diagnostics), Vec::new());
    for (is_level, paths) in [true, false].into_iter().zip(written) {
        let mut seen = HashSet::default();
        for path in paths.into_iter().flat_map(|path| scenes_at(folder, path, diagnostics)) {
            let name = Path::new(&path.text).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if seen.insert(path.text.clone()) && (!is_level || levels.declare(&name, path.at, ())) {
                listed.push(Listed { is_level, name, file: files.find(path) });
            }
        }
    }
    listed
}

/// The file itself; or for a folder, the glTF files directly in it, in order of name.
fn scenes_at(folder: &Path, path: Name, diagnostics: &Diagnostics) -> Vec<Name> {
    let Ok(entries) = folder.join(&path.text).read_dir() else { return vec![path] };
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names =
        Vec::from_iter(names.filter(|name| !name.starts_with('.') && model::is_gltf(name.as_ref())));
    if names.is_empty() {
        diagnostics
            .warning(path.at, format!("the folder {} has no `.gltf` or `.glb` file", quoted(&path.text)));
    }
    names.sort_unstable();
    names.into_iter().map(|name| Name { text: format!("{}/{name}", path.text), at: path.at }).collect()
}

fn outline(path: &Path, store: &Store) -> Result<Outline, ModelError> {
    let digest = store.has_cache().then(|| store.files.digest(path).ok()).flatten();
    let key = digest.map(|digest| Inputs::of("outline", VERSION).value(digest).key());
    if let Some(outline) = key.and_then(|key| store.get_value(&key)) {
        return Ok(outline);
    }
    let outline = model::outline(path, MAX_NAME_BYTES)?;
    key.filter(|_| store.files.is_settled(path)).inspect(|key| store.note_value(key, &outline));
    Ok(outline)
}
