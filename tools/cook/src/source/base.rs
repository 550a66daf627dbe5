//! The cooked pack that an add-on builds on. `docs/add-ons.md` is the manual.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cellstream::pack::{ActorId, AssetId, Kind, Pack, PackError, Settings};
use foldhash::HashSet;

use super::descriptor::NamedFile;
use super::files::read_path;
use super::names::Name;
use super::table;
use crate::diagnostic::{Diagnostics, Dictionary, Location, quoted};

/// The key that names it.
pub(super) const BASE: &str = "base";

#[derive(Debug)]
pub(crate) struct Base {
    pub pack: Pack,
    pub folder: PathBuf,
    /// Where it is named. This stands for the declaration of all that it has.
    pub at: Location,
    /// Sorted.
    actors: Vec<ActorId>,
    /// The names of its entries, and of its models and clips. Only a failed look-up needs them, and reads its assets.
    exports: OnceLock<[Dictionary; 2]>,
}

/// The world is an add-on, and what it inherits is unknown. That has been reported.
#[derive(Debug)]
pub(super) struct NoBase;

impl Base {
    /// Opens `chosen`, or else the pack that `settings` names, if any.
    ///
    /// The other declarations build on it, so this looks at the settings beforehand.
    pub(super) fn open(
        folder: &Path,
        settings: Option<Location>,
        chosen: Option<&Path>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Self>, NoBase> {
        let (folder, at) = match chosen {
            Some(path) => (path.to_owned(), diagnostics.whole_file(path)),
            None => match named(settings, diagnostics)? {
                Some(name) => (folder.join(name.text), name.at),
                None => return Ok(None),
            },
        };
        let refuse = |error: PackError| {
            diagnostics
                .error(at, format!("cannot use the base pack: {error}"))
                .help("name the folder that `cook` wrote: `base` is relative to the world folder");
            NoBase
        };
        let pack = Pack::open(&folder).map_err(refuse)?;
        if pack.imports().len() > 0 {
            diagnostics
                .error(at, format!("{} is an add-on, so it cannot be a base", quoted(&pack.settings().name)))
                .help("name the pack that the game starts with");
            return Err(NoBase);
        }
        let actors = pack.actor_ids().map_err(refuse)?;
        Ok(Some(Self { pack, folder, at, actors, exports: OnceLock::new() }))
    }

    pub(super) fn settings(&self) -> &Settings {
        self.pack.settings()
    }

    /// One of its names, as if it were written where the base is named.
    pub(super) fn name(&self, text: &str) -> Name {
        Name { text: text.into(), at: self.at }
    }

    pub(super) fn has_actor(&self, id: &str) -> bool {
        self.actors.binary_search(&ActorId::named(id)).is_ok()
    }

    /// Whether an add-on may link to the entry or the model of this name.
    pub(super) fn has(&self, kind: Kind, name: &str) -> bool {
        self.pack.find_export(AssetId::of(kind, name)).is_some()
    }

    /// What stands for the file of one of its entries or models.
    pub(super) fn file(&self, name: Name) -> NamedFile {
        NamedFile { name: name.text, path: self.folder.clone(), len: 0, origin: name.at, in_base: true }
    }

    /// Its entries or models that an unknown `name` may be a slip for.
    pub(super) fn candidates(&self, kind: Kind, name: &str) -> Vec<&str> {
        self.exports.get_or_init(|| exports_of(&self.pack))[usize::from(kind != Kind::Entry)].candidates(name)
    }
}

fn named(settings: Option<Location>, diagnostics: &Diagnostics) -> Result<Option<Name>, NoBase> {
    let Some(text) = settings else { return Ok(None) };
    let read = table::read(diagnostics, text, |top| {
        top.ignore_other_keys();
        top.optional(BASE).and_then(read_path)
    });
    let sets_it = |line: &str| line.split_once('=').is_some_and(|(key, _)| key.trim() == BASE);
    match read {
        None if diagnostics.text(text).lines().any(sets_it) => Err(NoBase),
        read => Ok(read.flatten()),
    }
}

fn exports_of(pack: &Pack) -> [Dictionary; 2] {
    let cells: HashSet<_> = pack.cells().map(|cell| pack.cell(cell).group).collect();
    let (mut entries, mut models) = (Vec::new(), Vec::new());
    for group in pack.groups().filter(|group| !cells.contains(group)) {
        // A damaged group costs only a suggestion.
        let _ = pack.read(group, |objects| {
            let named = |kind| objects.iter().filter(move |it| it.kind == kind).map(|it| Box::from(it.name));
            entries.extend(named(Kind::Entry));
            models.extend(named(Kind::Model).chain(named(Kind::Clip)));
        });
    }
    [entries, models].map(Dictionary::new)
}
