//! Reads a pack's minimap.

use cellstream::AssetId;
use cellstream::pack::{Bounds, Pack};

use crate::error::Result;

#[derive(Debug)]
pub(crate) struct Minimap {
    pub png: Vec<u8>,
    pub bounds: Bounds,
}

impl Minimap {
    /// `None` if the pack has none, or that is not installed.
    pub(crate) fn of(pack: &Pack) -> Result<Option<Self>> {
        let Some(root) = pack.find_root(AssetId::named("minimap")).map(|root| pack.root(root)) else {
            return Ok(None);
        };
        let mut objects = Vec::new();
        for group in pack.closure([root.group]).into_iter().filter(|&group| pack.is_installed(group)) {
            pack.read(group, |all| {
                objects.extend(all.iter().map(|it| (it.id, it.links.first().copied(), it.bytes.to_vec())));
            })?;
        }
        let find = |id| objects.iter().find(|object| object.0 == id);
        let file = |name| Some(&find(find(AssetId::named(name))?.1?)?.2);
        let bounds = file("minimap.bounds").and_then(|bytes| bytemuck::try_pod_read_unaligned(bytes).ok());
        Ok(file("minimap").cloned().zip(bounds).map(|(png, bounds)| Self { png, bounds }))
    }
}
