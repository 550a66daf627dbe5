//! Makes the whole-world outputs of builders into assets, so that they are packaged like any others.

use std::path::Path;

use tempfile::TempDir;

use super::store::{MAX_RESULT_BYTES, out_of_scratch};
use super::{BuildError, Output};
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::import::Imported;
use crate::source::{Asset, AssetIndex, NamedFile};

/// Returns the folder of their files, which must outlive the writing of the pack.
pub(super) fn add(
    outputs: Vec<Output>,
    world: &mut Imported,
    (diagnostics, whole): (&Diagnostics, Location),
) -> Option<TempDir> {
    if outputs.is_empty() {
        return None;
    }
    let added = tempfile::tempdir().map_err(out_of_scratch).and_then(|folder| {
        for output in outputs {
            let index = add_one(output, &mut world.assets, folder.path(), whole)?;
            world.assets[index.index()].root = true;
        }
        Ok(folder)
    });
    added.map_err(|cause| drop(diagnostics.error(whole, cause.to_string()))).ok()
}

fn add_one(
    Output { id, bytes, links }: Output,
    assets: &mut Vec<Asset>,
    folder: &Path,
    origin: Location,
) -> Result<AssetIndex, BuildError> {
    let links =
        links.into_iter().map(|link| add_one(link, assets, folder, origin)).collect::<Result<_, _>>()?;
    if assets.iter().any(|asset| asset.id == id) {
        return Err(format!("a builder makes the asset {}, but that id is taken", quoted(&id)).into());
    }
    if bytes.len() > MAX_RESULT_BYTES {
        return Err(format!("a builder makes the asset {}, over the limit of 1 GiB", quoted(&id)).into());
    }
    let path = folder.join(assets.len().to_string());
    std::fs::write(&path, &bytes).map_err(out_of_scratch)?;
    let file =
        NamedFile { name: format!("built:{id}"), path, len: bytes.len() as u64, origin, in_base: false };
    assets.push(Asset { id, file, root: false, links, streaming_links: Vec::new(), debug_links: Vec::new() });
    Ok(AssetIndex(assets.len() as u32 - 1))
}
