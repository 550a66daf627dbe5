//! Runs a studio's importers, and makes the bytes of the objects that are not plain files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream::jobs::Scheduler;
use foldhash::HashMap;

use super::descriptor::{Asset, NamedFile};
use super::files::{Files, normal};
use super::limits::MAX_NAME_BYTES;
use super::names::Name;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::graph::{Importer, Make, Object, Objects, Supply};
use crate::store::{Digest, Inputs, Key, Store};
use crate::{BuildError, Shard};

/// An object as an importer added it.
pub(super) struct Added<'a> {
    pub importer: &'a dyn Importer,
    pub object: Object,
    /// The file that defines it, or else the world.
    pub at: Location,
}

/// The objects of each importer in order of id, and whether any importer failed.
pub(super) fn run<'a>(
    importers: &'a [Box<dyn Importer + '_>],
    (folder, store): (&Path, &Store),
    diagnostics: &mut Diagnostics,
) -> (Vec<Added<'a>>, bool) {
    let (mut added, mut failed, mut places) = (Vec::new(), false, HashMap::default());
    for importer in importers.iter().map(|importer| &**importer) {
        let (mut objects, name) = (Objects { store, list: Vec::new() }, quoted(importer.name()));
        if let Err(cause) = importer.import(folder, &mut objects) {
            diagnostics.error_in(folder, format!("the importer {name} failed: {cause}"));
            failed = true;
        }
        objects.list.sort_by(|one, other| one.id.cmp(&other.id));
        for mut object in objects.list {
            let at = *places.entry(object.source.take()).or_insert_with_key(|source: &Option<String>| {
                diagnostics.whole_file(&source.as_ref().map_or(folder.into(), |source| folder.join(source)))
            });
            if (1..=MAX_NAME_BYTES).contains(&object.id.len()) {
                added.push(Added { importer, object, at });
            } else {
                diagnostics
                    .error(
                        at,
                        format!("the importer {name} adds an object with the id {}", quoted(&object.id)),
                    )
                    .help(format!("an id has from 1 to {MAX_NAME_BYTES} bytes"));
            }
        }
    }
    (added, failed)
}

/// Bytes that an importer gave, or said how to make.
#[derive(Debug)]
pub(crate) enum Product {
    Held(Digest),
    Step { recipe: Box<Inputs>, files: Vec<PathBuf>, make: Make },
}

impl Product {
    /// The file that stands for an object's content, and how to get its bytes unless it is a real one.
    pub(super) fn find(
        (importer, id): (&dyn Importer, &Name),
        content: Supply<Result<Digest, BuildError>>,
        files: &mut Files<'_>,
        diagnostics: &Diagnostics,
    ) -> Option<(NamedFile, Option<Arc<Self>>)> {
        let mut find = |path: &str| {
            let report = |(fault, remedy): (String, &str)| {
                diagnostics.error(id.at, format!("in the asset {}: {fault}", quoted(&id.text))).help(remedy);
            };
            files.find(Name { text: normal(path).map_err(report).ok()?, at: id.at })
        };
        let product = match content {
            Supply::File(path) => return Some((find(&path)?, None)),
            Supply::Bytes(held) => Self::Held(held.map_err(|cause| refuse(id, &cause, diagnostics)).ok()?),
            Supply::Step { files, settings, make } => {
                let files = Vec::from_iter(files.iter().map(|path| Some(find(path)?.path)));
                let mut recipe = Box::new(Inputs::of("importer", importer.version()));
                recipe.text(importer.name()).text(&id.text).list(&settings);
                Self::Step { recipe, files: files.into_iter().collect::<Option<_>>()?, make }
            }
        };
        let name = format!("{}:{}", importer.name(), id.text);
        let file = NamedFile { path: name.clone().into(), name, len: 0, origin: id.at, in_base: false };
        Some((file, Some(Arc::new(product))))
    }

    /// The files that it is made from.
    pub(crate) fn files(&self) -> &[PathBuf] {
        if let Self::Step { files, .. } = self { files } else { &[] }
    }

    /// Runs the step, unless the store has its result.
    pub(crate) fn digest(&self, store: &Store) -> Result<Digest, BuildError> {
        match self {
            Self::Held(digest) => Ok(*digest),
            Self::Step { .. } => Ok(store.measure(&self.key(store)?, || self.make(store))?.0.digest),
        }
    }

    pub(crate) fn read(&self, store: &Store) -> Result<Vec<u8>, BuildError> {
        store.fetch(&self.key(store)?, || self.make(store))
    }

    fn key(&self, store: &Store) -> Result<Key, BuildError> {
        let mut inputs = match self {
            Self::Held(digest) => return Ok(digest.hash),
            Self::Step { recipe, .. } => recipe.clone(),
        };
        for path in self.files() {
            inputs.value(store.files.digest(path)?);
        }
        Ok(inputs.key())
    }

    fn make(&self, store: &Store) -> Result<Vec<u8>, BuildError> {
        let Self::Step { files, make, .. } = self else {
            return Err("the cook's temporary file cannot be read back".into());
        };
        make.0(&files.iter().map(|path| store.files.read(path)).collect::<Result<Vec<_>, _>>()?)
    }
}

/// Runs the steps of `assets`, those of `shard` first, and gives each asset's file its length.
pub(crate) fn make_products(
    assets: &mut [Asset],
    (store, shard): (&Store, Shard),
    jobs: &Scheduler,
    diagnostics: &Diagnostics,
) {
    let mut pending = Vec::from_iter(assets.iter_mut().filter(|asset| asset.product.is_some()));
    let digest = |asset: &&mut Asset| asset.product.as_ref().expect("the others were left out").digest(store);
    if shard != Shard::ALL {
        jobs.map(shard.of(&pending), |asset| digest(asset).is_ok());
    }
    for (digest, asset) in jobs.map(&pending, digest).into_iter().zip(&mut pending) {
        match digest {
            Ok(digest) => asset.file.len = digest.len,
            Err(cause) => {
                refuse(&Name { text: asset.id.clone(), at: asset.file.origin }, &cause, diagnostics);
            }
        }
    }
}

fn refuse(id: &Name, cause: &BuildError, diagnostics: &Diagnostics) {
    diagnostics.error(id.at, format!("cannot make the asset {}: {cause}", quoted(&id.text)));
}
