//! Opens the files of layers that `world.toml` shares with other worlds.

use std::path::Path;

use foldhash::HashSet;

use super::files::{Files, read_path};
use super::table;
use crate::diagnostic::{Diagnostics, Location, quoted};

/// The key that lists them.
pub(super) const LAYER_FILES: &str = "layer_files";

/// The text of each file that `settings` lists; `None` for one that cannot be read.
///
/// No text can be added to `diagnostics` once names borrow it, so this looks at the settings beforehand.
pub(super) fn open(
    folder: &Path,
    settings: Option<Location>,
    diagnostics: &mut Diagnostics,
) -> Vec<Option<Location>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut files = Files::new(folder, None, diagnostics);
    settings.and_then(|text| {
        table::read(diagnostics, text, |top| {
            top.ignore_other_keys();
            let Some(list) = top.optional(LAYER_FILES) else { return };
            found = list.list(|item| match read_path(item) {
                Some(name) if !seen.insert(name.text.clone()) => {
                    item.error(format!("{} is listed twice", quoted(&name.text))).help("remove one of them");
                    None
                }
                name => Some(name.and_then(|name| files.find(name))),
            });
            if !list.is_list() {
                found.push(None);
            }
        })
    });
    found.into_iter().map(|file| diagnostics.open(&file?.path)).collect()
}
