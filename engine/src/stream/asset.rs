//! The host's view of a resident asset.

use std::fmt;

use cellstream_io::Pin;

use super::residency::Residency;
use super::shared::narrow;
use crate::pack::model::{Clip, Light, LinkIndex, Material, Mesh, Mips, Model, Skeleton};
use crate::pack::{AssetId, Collider, GroupId, Heightfield, Kind, Object, VALIDATED};

/// A resident asset, read in place: an `[[asset]]` entry, a file, or a part of a model.
#[derive(Clone, Copy)]
pub struct Asset<'a> {
    residency: &'a Residency,
    group: GroupId,
    object: Object<'a>,
}

impl<'a> Asset<'a> {
    pub(super) fn find(residency: &'a Residency, id: AssetId) -> Option<Self> {
        let (group, object) = match residency.find(id)? {
            (_, Object { kind: Kind::Alias, links: &[original], .. }) => residency.find(original)?,
            found => found,
        };
        Some(Self { residency, group, object })
    }

    /// Its id, which events and links name. For a copy that the cook merged, it is that of the one that was kept.
    pub fn id(&self) -> AssetId {
        self.object.id
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.object.kind
    }

    /// An entry's `id` key, a file's path in the world folder, or a model's path with `#` and a part's name.
    pub fn name(&self) -> &'a str {
        self.object.name
    }

    /// The assets that are resident whenever it is.
    pub fn links(&self) -> &'a [AssetId] {
        self.object.links
    }

    /// The mesh, material or image that a model, mesh or material refers to by `link`.
    pub fn link(&self, link: LinkIndex) -> Option<Self> {
        Self::find(self.residency, *self.links().get(link.0 as usize)?)
    }

    /// Those that it links to, but for any that are left out.
    pub(super) fn linked(self) -> impl Iterator<Item = Self> {
        self.links().iter().filter_map(move |&link| Self::find(self.residency, link))
    }

    /// The asset that holds the bytes, and that events name: an entry's file, or else this asset itself.
    pub fn content(&self) -> Self {
        if self.kind() == Kind::Entry { self.link(LinkIndex(0)).unwrap_or(*self) } else { *self }
    }

    /// The bytes of its content, aligned to 16; none, once they are discarded.
    pub fn bytes(&self) -> &'a [u8] {
        let bytes = self.content().object.bytes;
        if self.is_discarded() { &bytes[..0] } else { bytes }
    }

    /// Whether the host has [discarded](crate::World::discard) the bytes of its content.
    pub fn is_discarded(&self) -> bool {
        self.residency.uploads.is_discarded(self.content().id())
    }

    /// For a level of detail: the texture or the mesh that it refines, and which level it is.
    pub fn refines(&self) -> Option<(Self, u8)> {
        let asset = *self.links().last()?;
        let level = u8::try_from(u64::from(asset) ^ u64::from(self.id())).ok().filter(|&level| level > 0)?;
        Some((Self::find(self.residency, asset)?, level))
    }

    /// Those bytes, kept in place across frames and threads, even once the asset is released.
    ///
    /// A pin holds the asset's whole group against the budget, so drop it when an upload has ended.
    pub fn pin(&self) -> Pin {
        let Self { residency, group, .. } = self.content();
        narrow(residency.pin(group).expect("an asset that can be read is in a ready group"), self.bytes())
    }

    /// The asset as a model, if it is one.
    pub fn model(&self) -> Option<Model<'a>> {
        (self.kind() == Kind::Model).then(|| Model::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a mesh, if it is one that has not been discarded.
    pub fn mesh(&self) -> Option<Mesh<'a>> {
        (self.kind() == Kind::Mesh && !self.is_discarded())
            .then(|| Mesh::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as mips of a texture, if it is some that have not been discarded.
    pub fn mips(&self) -> Option<Mips<'a>> {
        (self.kind() == Kind::Mips && !self.is_discarded())
            .then(|| Mips::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a material, if it is one.
    pub fn material(&self) -> Option<Material<'a>> {
        (self.kind() == Kind::Material).then(|| Material::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a skeleton, if it is one.
    pub fn skeleton(&self) -> Option<Skeleton<'a>> {
        (self.kind() == Kind::Skeleton).then(|| Skeleton::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a clip, if it is one or is the entry of one.
    pub fn clip(&self) -> Option<Clip<'a>> {
        let Self { object, .. } = self.content();
        (object.kind == Kind::Clip).then(|| Clip::open(object.bytes).expect(VALIDATED))
    }

    /// The asset as a light, if it is one.
    pub fn light(&self) -> Option<Light> {
        (self.kind() == Kind::Light).then(|| Light::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a collider, if it is one.
    pub fn collider(&self) -> Option<Collider<'a>> {
        (self.kind() == Kind::Collider).then(|| Collider::open(self.object.bytes).expect(VALIDATED))
    }

    /// The asset as a tile of terrain, if it is one.
    pub fn heightfield(&self) -> Option<Heightfield<'a>> {
        (self.kind() == Kind::Heightfield).then(|| Heightfield::open(self.object.bytes).expect(VALIDATED))
    }
}

impl fmt::Debug for Asset<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Asset")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
