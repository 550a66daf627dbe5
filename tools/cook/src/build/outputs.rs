//! Makes the whole-world outputs of builders into assets, so that they are packaged like any others.

use super::Output;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::source::{Asset, AssetIndex, NamedFile};

/// Adds `output` after those that it links to. Their files have no path, since each is the result of a task.
pub(super) fn add(
    Output { id, links }: Output,
    root: bool,
    assets: &mut Vec<Asset>,
    (diagnostics, origin): (&Diagnostics, Location),
) -> AssetIndex {
    let links = links.into_iter().map(|link| add(link, false, assets, (diagnostics, origin))).collect();
    if let Some(other) = assets.iter().find(|asset| asset.id == id) {
        diagnostics
            .error(
                other.file.origin,
                format!("a builder makes the asset {}, but that id is taken", quoted(&id)),
            )
            .help("rename one of them");
    }
    push((id, links), root, assets, origin)
}

/// Adds one whose id is free.
pub(super) fn push(
    (id, links): (String, Vec<AssetIndex>),
    root: bool,
    assets: &mut Vec<Asset>,
    origin: Location,
) -> AssetIndex {
    let file =
        NamedFile { name: format!("built:{id}"), path: Default::default(), len: 0, origin, in_base: false };
    assets.push(Asset {
        class: Default::default(),
        id,
        file,
        product: None,
        root,
        links,
        streaming_links: Vec::new(),
        debug_links: Vec::new(),
    });
    AssetIndex(assets.len() as u32 - 1)
}
