//! What two worlds must have alike for one to follow the other.

use super::Catalog;
use crate::pack::GroupId;
use crate::pack::codec::Put;
use crate::pack::stored::Stored;

impl Catalog {
    /// A hash of each pack's groups, installed or not, of where it is mounted, and of the declarations whose ids travel,
    /// after a `seed`.
    pub(crate) fn hash(&self, seed: u64) -> [u8; 32] {
        let mut bytes = seed.to_bytes();
        for mount in self.staying() {
            let provider = &mount.shelf.provider;
            bytes.text(&mount.name);
            mount.to_world.put(&mut bytes);
            mount.settings().gameplay.put(&mut bytes);
            let groups = (0..provider.counts().groups as u32).map(GroupId);
            groups.filter_map(|group| provider.fingerprint(group)).for_each(|hash| bytes.plain(&hash));
        }
        self.settings.grids.iter().for_each(|grid| bytes.text(&grid.name));
        self.settings.layers.iter().for_each(|layer| bytes.text(&layer.name));
        for component in &self.settings.components {
            bytes.text(&component.name);
            component.replicate.put(&mut bytes);
            component.fields.iter().for_each(|field| bytes.text(&format!("{} {field}", field.name)));
        }
        blake3::hash(&bytes).into()
    }
}
