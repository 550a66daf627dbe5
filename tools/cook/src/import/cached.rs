//! Imports a model file, unless the cache has it.
//!
//! A model's key covers its companions, which only an import can list. So the cache also keeps that list, under
//! the key of the model file alone. A stale list leads to a miss, and never to a wrong result: if the files on
//! it are as they were, an import would read just those again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::BuildError;
use crate::model::{self, Image, ModelFile};
use crate::store::{Digest, Inputs, Key, Store};

/// Raise this whenever a file would import to anything else.
const VERSION: u32 = 4;

#[derive(Serialize, Deserialize)]
struct Companion {
    /// From the model's folder.
    path: PathBuf,
    /// An import sees only the length of an image.
    is_read: bool,
}

/// Also returns whether the cache had it.
pub(super) fn import(path: &Path, store: &Store) -> Result<(ModelFile<Digest>, bool), BuildError> {
    let (folder, own) =
        (path.parent().unwrap_or(path), store.has_cache().then(|| own_key(path, store)).flatten());
    if let Some(model) = own.and_then(|own| recall(&own, folder, store)) {
        return Ok((model, true));
    }
    let mut model = model::import(path)?.unload(|bytes| store.keep(bytes))?;
    if let Some(own) = own.filter(|_| is_portable(&model, folder)) {
        paths(&mut model).for_each(|path| *path = path.strip_prefix(folder).unwrap_or(path).into());
        let companions = companions(&model);
        // Only once they are hashed can the files be seen to be as they were when the import read them.
        let files = || companions.iter().map(|it| beside(folder, &it.path)).chain([path.into()]);
        let key = whole_key(&own, &companions, folder, store);
        if let Some(key) = key.filter(|_| files().all(|file| store.files.is_settled(&file))) {
            store.note_value(&key, &model);
            store.note_value(&own, &companions);
        }
        locate(&mut model, folder);
    }
    Ok((model, false))
}

fn recall(own: &Key, folder: &Path, store: &Store) -> Option<ModelFile<Digest>> {
    let companions: Vec<Companion> = store.get_value(own)?;
    let mut model = store.get_value(&whole_key(own, &companions, folder, store)?)?;
    locate(&mut model, folder);
    Some(model)
}

/// Whether the same files would give the same import in any folder. A name that may be escaped could stand for
/// another file there, and a warning has the whole path.
fn is_portable(model: &ModelFile<Digest>, folder: &Path) -> bool {
    let is_plain =
        |file: &Path| file.strip_prefix(folder).is_ok_and(|name| !name.to_string_lossy().contains('%'));
    let is_named =
        |file: &Path| model.warnings.iter().any(|warning| warning.contains(&*file.to_string_lossy()));
    model.companions.iter().all(|file| is_plain(file) && !is_named(file))
}

fn companions(model: &ModelFile<Digest>) -> Vec<Companion> {
    let mut images = foldhash::HashSet::from_iter(model.images.iter().filter_map(|image| match image {
        Image::File { path, .. } => Some(path),
        Image::Embedded { .. } => None,
    }));
    model
        .companions
        .iter()
        .map(|path| Companion { path: path.clone(), is_read: !images.remove(path) })
        .collect()
}

fn own_key(path: &Path, store: &Store) -> Option<Key> {
    let format = path.extension()?.to_ascii_lowercase();
    Some(
        Inputs::of("import", VERSION)
            .list(format.as_encoded_bytes())
            .value(store.files.digest(path).ok()?)
            .key(),
    )
}

fn whole_key(own: &Key, companions: &[Companion], folder: &Path, store: &Store) -> Option<Key> {
    let mut inputs = Inputs::of("import with companions", VERSION);
    inputs.value(*own);
    for Companion { path, is_read } in companions {
        let file = beside(folder, path);
        inputs.text(&path.to_string_lossy()).value(*is_read);
        match is_read {
            true => inputs.value(store.files.digest(&file).ok()?),
            false => inputs.value(file.metadata().ok().filter(|it| it.is_file())?.len()),
        };
    }
    Some(inputs.key())
}

fn locate(model: &mut ModelFile<Digest>, folder: &Path) {
    paths(model).for_each(|path| *path = beside(folder, path));
}

fn beside(folder: &Path, path: &Path) -> PathBuf {
    folder.join(path).components().collect()
}

fn paths(model: &mut ModelFile<Digest>) -> impl Iterator<Item = &mut PathBuf> {
    let images = model.images.iter_mut().filter_map(|image| match image {
        Image::File { path, .. } => Some(path),
        Image::Embedded { .. } => None,
    });
    images.chain(&mut model.companions)
}
