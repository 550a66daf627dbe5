//! Finds the TOML files of a world folder and loads their text.
//!
//! Files come in order of name on every file system. The fixed names match in any case, as they would
//! on Windows. Links are followed, and each real folder is read once.

use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::names::distinct;
use crate::diagnostic::{Diagnostics, Location, read_text};

const SETTINGS: &str = "world.toml";
const FOLDERS: [&str; 3] = ["assets", "prefabs", "actors"];

#[derive(Debug)]
pub(super) struct TomlFile {
    /// The path below its top folder, with `/` between parts and no extension.
    pub name: String,
    /// `None` if it could not be read, which has been reported.
    pub text: Option<Location>,
    /// For a scene: the text of each of its actors.
    pub more: Vec<Location>,
}

#[derive(Debug)]
pub(super) struct WorldFiles {
    pub settings: Option<Location>,
    pub assets: Vec<TomlFile>,
    pub prefabs: Vec<TomlFile>,
    pub actors: Vec<TomlFile>,
}

/// Returns `None` if `folder` is not a world folder at all.
pub(super) fn load(folder: &Path, jobs: &Scheduler, diagnostics: &mut Diagnostics) -> Option<WorldFiles> {
    let top = match folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()) {
        Ok(paths) => distinct::<PathBuf>(paths),
        Err(error) => {
            diagnostics.error_in(folder, format!("cannot read the world folder: {error}"));
            return None;
        }
    };
    let named = |name: &'static str| top.iter().filter(move |path| lowercase_name(path) == name);
    let Some(settings) = named(SETTINGS).rfind(|path| path.is_file()) else {
        diagnostics
            .error_in(folder, format!("this folder has no `{SETTINGS}`"))
            .help("name the folder that holds it, or create it: an empty file will do");
        return None;
    };
    let settings = diagnostics.open(settings);
    top.iter().for_each(|path| warn_if_nearly_a_folder(path, diagnostics));
    let [assets, prefabs, actors] =
        FOLDERS.map(|name| named(name).flat_map(|root| load_tree(folder, root, jobs, diagnostics)).collect());
    Some(WorldFiles { settings, assets, prefabs, actors })
}

/// `actor/` or `actors.toml` would otherwise be passed over in silence.
fn warn_if_nearly_a_folder(path: &Path, diagnostics: &mut Diagnostics) {
    let name = lowercase_name(path);
    let stem = name.trim_end_matches(".toml").trim_end_matches('s');
    if let Some(meant) =
        FOLDERS.iter().find(|&&folder| folder != name && folder.strip_suffix('s') == Some(stem))
    {
        diagnostics.warning_in(path, "this is not read").help(format!("{meant} are declared in `{meant}/`"));
    }
}

fn load_tree(world: &Path, root: &Path, jobs: &Scheduler, diagnostics: &mut Diagnostics) -> Vec<TomlFile> {
    let paths = find(world, root, diagnostics);
    let texts = jobs.map(&paths, |path| read_text(path));
    let files = paths.iter().zip(texts).map(|(path, text)| {
        let below = path.strip_prefix(root).unwrap_or(path).with_extension("");
        let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
        TomlFile { name: parts.join("/"), text: diagnostics.add_text(path, text), more: Vec::new() }
    });
    files.collect()
}

fn find(world: &Path, root: &Path, diagnostics: &mut Diagnostics) -> Vec<PathBuf> {
    let mut seen: HashSet<_> = world.canonicalize().into_iter().collect();
    let (mut found, mut unreadable) = (Vec::new(), Vec::new());
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                if is_clutter(entry.path()) {
                    walk.skip_current_dir();
                } else if entry.path().canonicalize().is_ok_and(|real| !seen.insert(real)) {
                    diagnostics
                        .warning_in(entry.path(), "a link leads to this folder twice; it is read once");
                    walk.skip_current_dir();
                }
            }
            Ok(entry) => found.extend(accept(entry, diagnostics)),
            Err(error) if error.path().is_some_and(is_clutter) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                unreadable.push((error.path().unwrap_or(root).to_owned(), cause));
            }
        }
    }
    // The walk sorts entries, but not errors.
    for (path, cause) in distinct(unreadable) {
        diagnostics.error_in(&path, format!("cannot read this: {cause}"));
    }
    found
}

/// The entry's path, if it is a TOML file to read.
fn accept(entry: DirEntry, diagnostics: &mut Diagnostics) -> Option<PathBuf> {
    let (path, name) = (entry.path(), lowercase_name(entry.path()));
    if entry.depth() == 0 {
        diagnostics.error_in(path, "this must be a folder");
    } else if name.ends_with(".toml.txt") {
        diagnostics.warning_in(path, "this is not read").help("remove `.txt` from its name");
    } else if name.ends_with(".toml") && !is_clutter(path) {
        if entry.file_type().is_file() {
            return Some(entry.into_path());
        }
        diagnostics.error_in(path, "this is not a regular file");
    }
    None
}

/// What file managers, archivers and editors leave behind.
fn is_clutter(path: &Path) -> bool {
    let name = lowercase_name(path);
    name.starts_with('.') || name.ends_with('~')
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
