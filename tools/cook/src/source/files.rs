//! Checks the model and asset files that a world names.
//!
//! A path means the same on every system: `\` is `/`, and `.` and `..` are resolved in the text.

use std::io::ErrorKind;
use std::path::Path;

use cellstream::pack::Kind;
use foldhash::HashMap;

use super::base::Base;
use super::descriptor::{Actor, ModelIndex, NamedFile};
use super::limits::MAX_FILE_BYTES;
use super::names::Name;
use super::table::Item;
use crate::diagnostic::{Diagnostics, Dictionary, nearest, quoted};

/// Reads a path, in the form of [`NamedFile::name`].
pub(super) fn read_path(item: Item<'_>) -> Option<Name> {
    let text = normal(item.name()?).map_err(|(fault, remedy)| drop(item.error(fault).help(remedy))).ok()?;
    Some(Name { text, at: item.location() })
}

/// The same form for any path, or else its fault and a remedy.
pub(super) fn normal(written: &str) -> Result<String, (String, &'static str)> {
    if matches!(written.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..]) {
        let remedy = "write it relative to the world folder, so that the world cooks on other machines";
        return Err((format!("the path {} is absolute", quoted(written)), remedy));
    }
    if written.contains(char::is_control) {
        let remedy = "write `/` in paths: between double quotes, a backslash starts an escape";
        return Err((format!("the path {} has a control character", quoted(written)), remedy));
    }
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']).filter(|&part| !matches!(part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    Ok(if parts.is_empty() { ".".into() } else { parts.join("/") })
}

#[derive(Debug)]
pub(super) struct Files<'d> {
    folder: &'d Path,
    base: Option<&'d Base>,
    diagnostics: &'d Diagnostics,
    /// The contents of each folder from which a file was missing.
    listings: HashMap<String, Dictionary>,
    models: Vec<NamedFile>,
    model_names: HashMap<String, ModelIndex>,
}

impl<'d> Files<'d> {
    pub(super) fn new(folder: &'d Path, base: Option<&'d Base>, diagnostics: &'d Diagnostics) -> Self {
        let (listings, models, model_names) = Default::default();
        Self { folder, base, diagnostics, listings, models, model_names }
    }

    /// The file that `name` stands for, if it is a regular one of an allowed size.
    pub(super) fn find(&mut self, name: Name) -> Option<NamedFile> {
        let path = self.folder.join(&name.text);
        let (fault, remedy) = match path.metadata() {
            Ok(file) if !file.is_file() => ("is not a regular file".into(), None),
            Ok(file) if file.len() > MAX_FILE_BYTES => (
                format!("has {} bytes, over the limit of {} GiB", file.len(), MAX_FILE_BYTES >> 30),
                Some("split it into parts that can stream separately".into()),
            ),
            Ok(file) => {
                return Some(NamedFile {
                    name: name.text,
                    path,
                    len: file.len(),
                    origin: name.at,
                    in_base: false,
                });
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                ("does not exist".into(), Some(self.remedy_for_missing(&name.text)))
            }
            Err(error) => (format!("cannot be read: {error}"), None),
        };
        self.diagnostics
            .error(name.at, format!("the file {} {fault}", quoted(&name.text)))
            .maybe_help(remedy);
        None
    }

    /// Finds a model, in the folder or else in the base pack, and gives the same index each time it is named.
    pub(super) fn model(&mut self, name: Name) -> Option<ModelIndex> {
        if let Some(&known) = self.model_names.get(&name.text) {
            return Some(known);
        }
        let is_missing = || self.folder.join(&name.text).try_exists().is_ok_and(|exists| !exists);
        let file = match self.base.filter(|_| is_missing()) {
            Some(base) => self.find_in(base, name),
            None => self.find(name),
        };
        let (file, index) = (file?, ModelIndex(self.models.len() as u32));
        self.model_names.insert(file.name.clone(), index);
        self.models.push(file);
        Some(index)
    }

    pub(super) fn name(&self, model: ModelIndex) -> &str {
        &self.models[model.index()].name
    }

    /// The models that `actors` use, renumbered to leave out those of editor-only actors and unused prefabs.
    pub(super) fn into_models_of(self, actors: &mut [&mut Actor]) -> Vec<NamedFile> {
        let mut used = Vec::new();
        let mut renumbered = vec![None; self.models.len()];
        for model in actors.iter_mut().filter_map(|actor| actor.model.as_mut()) {
            *model = *renumbered[model.index()].get_or_insert_with(|| {
                used.push(self.models[model.index()].clone());
                ModelIndex(used.len() as u32 - 1)
            });
        }
        used
    }

    fn find_in(&mut self, base: &Base, model: Name) -> Option<NamedFile> {
        if base.has(Kind::Model, &model.text) {
            return Some(base.file(model));
        }
        let remedy = match nearest(&model.text, base.candidates(Kind::Model, &model.text)) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => self.remedy_for_missing(&model.text),
        };
        let name = quoted(&model.text);
        self.diagnostics
            .error(model.at, format!("neither the add-on nor its base pack has the model {name}"))
            .help(remedy);
        None
    }

    /// Looks for a slip in the first part of `name` that does not exist.
    fn remedy_for_missing(&mut self, name: &str) -> String {
        let mut starts = name.rmatch_indices('/').map(|(slash, _)| slash + 1);
        let start = starts.find(|&start| self.folder.join(&name[..start]).is_dir()).unwrap_or(0);
        let end = name[start..].find('/').map_or(name.len(), |slash| start + slash);
        let (parent, part, rest) = (&name[..start], &name[start..end], &name[end..]);
        let listing = self.listings.entry(parent.into()).or_insert_with(|| {
            let entries = self.folder.join(parent).read_dir().into_iter().flatten().flatten();
            Dictionary::new(entries.map(|entry| entry.file_name().to_string_lossy().into()))
        });
        match nearest(part, listing.candidates(part)) {
            Some(meant) if meant == part => format!("{} is a broken link", quoted(&name[..end])),
            Some(meant) => format!("did you mean {}?", quoted(&format!("{parent}{meant}{rest}"))),
            None => "paths are relative to the world folder".into(),
        }
    }
}
