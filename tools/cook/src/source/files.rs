//! Checks the model and asset files that a world names.
//!
//! A path means the same on every system: `\` is `/`, and `.` and `..` are resolved in the text.

use std::io::ErrorKind;
use std::path::Path;

use cellstream::pack::Kind;
use foldhash::HashMap;

use super::base::Base;
use super::collider::Solid;
use super::descriptor::{Actor, ClipIndex, ModelIndex, NamedFile};
use super::limits::MAX_FILE_BYTES;
use super::names::Name;
use super::table::Item;
use crate::diagnostic::{Diagnostics, Dictionary, nearest, quoted};
use crate::model::{part_name, split_part};

/// Reads a path, in the form of [`NamedFile::name`].
pub(super) fn read_path(item: Item<'_>) -> Option<Name> {
    let text = normal(item.name()?).map_err(|(fault, remedy)| drop(item.error(fault).help(remedy))).ok()?;
    Some(Name { text, at: item.location() })
}

/// Reads the path of a model. What follows its `#` is kept as it is written.
pub(super) fn read_model_path(item: Item<'_>) -> Option<Name> {
    let (written, part) = split_part(item.name()?);
    let path = normal(written).map_err(|(fault, remedy)| drop(item.error(fault).help(remedy))).ok()?;
    Some(Name {
        text: part.map_or_else(|| path.clone(), |part| format!("{path}#{part}")),
        at: item.location(),
    })
}

/// Reads `FILE#NAME`, or the name alone of a clip in the file of `model`. Returns the name of its object.
pub(super) fn read_clip(item: Item<'_>, model: Option<&Name>) -> Option<Name> {
    let written = item.name()?;
    let whole = if split_part(written).1.is_some() { Some(read_model_path(item)?) } else { None };
    let Some(file) = whole.as_ref().or(model).map(|name| split_part(&name.text).0) else {
        item.error(format!("the clip {} names no file", quoted(written)))
            .help("write `FILE#NAME`; a name alone needs a `mesh` beside it");
        return None;
    };
    Some(Name {
        text: part_name(file, "clip", split_part(written).1.unwrap_or(written)),
        at: item.location(),
    })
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
    clips: Vec<NamedFile>,
    clip_names: HashMap<String, ClipIndex>,
}

impl<'d> Files<'d> {
    pub(super) fn new(folder: &'d Path, base: Option<&'d Base>, diagnostics: &'d Diagnostics) -> Self {
        let (listings, models, model_names, clips, clip_names) = Default::default();
        Self { folder, base, diagnostics, listings, models, model_names, clips, clip_names }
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
        let (file, index) = (self.find_part(Kind::Model, name)?, ModelIndex(self.models.len() as u32));
        self.model_names.insert(file.name.clone(), index);
        self.models.push(file);
        Some(index)
    }

    /// The same for a clip.
    pub(super) fn clip(&mut self, name: Name) -> Option<ClipIndex> {
        if let Some(&known) = self.clip_names.get(&name.text) {
            return Some(known);
        }
        let (file, index) = (self.find_part(Kind::Clip, name)?, ClipIndex(self.clips.len() as u32));
        self.clip_names.insert(file.name.clone(), index);
        self.clips.push(file);
        Some(index)
    }

    /// What stands for the file of an entry that is a clip.
    pub(super) fn clip_as_file(&mut self, name: Name) -> Option<NamedFile> {
        let (origin, clip) = (name.at, self.clip(name)?);
        Some(NamedFile { origin, len: 0, in_base: false, ..self.clips[clip.index()].clone() })
    }

    /// Whether the file has that part shows only once it is imported.
    fn find_part(&mut self, kind: Kind, name: Name) -> Option<NamedFile> {
        let path = split_part(&name.text).0;
        let is_missing = || self.folder.join(path).try_exists().is_ok_and(|exists| !exists);
        match self.base.filter(|_| is_missing()) {
            Some(base) => self.find_in(base, kind, name),
            None => self
                .find(Name { text: path.into(), at: name.at })
                .map(|file| NamedFile { name: name.text, ..file }),
        }
    }

    pub(super) fn name(&self, model: ModelIndex) -> &str {
        &self.models[model.index()].name
    }

    /// The models that `actors` use, renumbered to leave out those of editor-only actors and unused prefabs;
    /// and the clips.
    pub(super) fn into_models_of(self, actors: &mut [&mut Actor]) -> (Vec<NamedFile>, Vec<NamedFile>) {
        let mut used = Vec::new();
        let mut renumbered = vec![None; self.models.len()];
        for model in actors.iter_mut().flat_map(|actor| {
            actor.model.iter_mut().chain(actor.collider.as_mut().and_then(Solid::model_mut))
        }) {
            *model = *renumbered[model.index()].get_or_insert_with(|| {
                used.push(self.models[model.index()].clone());
                ModelIndex(used.len() as u32 - 1)
            });
        }
        (used, self.clips)
    }

    fn find_in(&mut self, base: &Base, kind: Kind, model: Name) -> Option<NamedFile> {
        if base.has(kind, &model.text) {
            return Some(base.file(model));
        }
        let remedy = match nearest(&model.text, base.candidates(kind, &model.text)) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => self.remedy_for_missing(&model.text),
        };
        let (name, sort) = (quoted(&model.text), if kind == Kind::Clip { "clip" } else { "model" });
        self.diagnostics
            .error(model.at, format!("neither the add-on nor its base pack has the {sort} {name}"))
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
