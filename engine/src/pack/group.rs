//! A group: the objects that are always loaded together, in one relocatable run of bytes.

use bytemuck::{CheckedBitPattern, Pod, Zeroable};

use super::cell::{self, CellColumns};
use super::ids::Scope;
use super::model::{Clip, Light, Material, Mesh, Mips, Model, Skeleton};
use super::sections::{ALIGN, Malformed, SectionWriter, Sections, Span, array_mut, cast, require};
use super::table::Page;
use super::{AssetId, Collider, ComponentSchema, Heightfield, Settings, Showing};

/// The object table, the links and the names. Each object's bytes follow, as a section of their own.
const TABLES: usize = 3;

const NO_OBJECT: Malformed = Malformed("a group lacks an object");

/// What an object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern)]
#[repr(u32)]
#[non_exhaustive]
pub enum Kind {
    /// An `[[asset]]` entry. It has no bytes of its own: its first link is its file.
    Entry,
    /// A file's bytes, unchanged.
    File,
    /// An image file that a material samples, unchanged.
    Image,
    /// A [`Material`].
    Material,
    /// A [`Mesh`].
    Mesh,
    /// A [`Skeleton`].
    Skeleton,
    /// A [`Clip`].
    Clip,
    /// A [`Light`].
    Light,
    /// A [`Model`].
    Model,
    /// A [`Heightfield`].
    Heightfield,
    /// A [`Collider`].
    Collider,
    /// The actors of a spawnable prefab.
    Prefab,
    /// The actors of a cell.
    Cell,
    /// What is left of an object that was a copy of another: its id and its name. Its one
    /// link is that other, which a [`World`](crate::World) gives in its place.
    Alias,
    /// Where a cell shows the assets that have detail: an array of [`Showing`].
    Showings,
    /// Some [`Mips`] of a texture that a material samples.
    Mips,
    /// A part of the table through which [`Pack::locate`](super::Pack::locate) finds actors. No world loads one.
    Page,
}

impl Kind {
    /// Whether an add-on may link to such an object of its base pack.
    pub fn is_exported(self) -> bool {
        matches!(self, Self::Entry | Self::Model | Self::Clip)
    }

    /// Whether a host copies its bytes elsewhere, and a world never reads them.
    pub(crate) fn is_bulk(self) -> bool {
        matches!(self, Self::File | Self::Image | Self::Mips | Self::Mesh)
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct ObjectRecord {
    id: AssetId,
    name: Span,
    links: Span,
    kind: u32,
    reserved: u32,
}

/// One object of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object<'a> {
    /// What links call it.
    pub id: AssetId,
    /// What `bytes` are.
    pub kind: Kind,
    /// What authors call it.
    pub name: &'a str,
    /// The objects that are resident whenever it is: in this group, or in one that this group needs.
    pub links: &'a [AssetId],
    /// Its content, aligned to 16 bytes.
    pub bytes: &'a [u8],
}

impl<'a> Object<'a> {
    /// The object as a model, if it is a sound one.
    pub fn model(&self) -> Option<Model<'a>> {
        self.view(Kind::Model, Model::open)
    }

    /// The object as a mesh, if it is a sound one.
    pub fn mesh(&self) -> Option<Mesh<'a>> {
        self.view(Kind::Mesh, Mesh::open)
    }

    /// The object as a material, if it is a sound one.
    pub fn material(&self) -> Option<Material<'a>> {
        self.view(Kind::Material, Material::open)
    }

    /// The object as mips of a texture, if they are sound.
    pub fn mips(&self) -> Option<Mips<'a>> {
        self.view(Kind::Mips, Mips::open)
    }

    /// The object as a heightfield, if it is a sound one.
    pub fn heightfield(&self) -> Option<Heightfield<'a>> {
        self.view(Kind::Heightfield, Heightfield::open)
    }

    /// The object as a skeleton, if it is a sound one.
    pub fn skeleton(&self) -> Option<Skeleton<'a>> {
        self.view(Kind::Skeleton, Skeleton::open)
    }

    /// The object as a clip, if it is a sound one.
    pub fn clip(&self) -> Option<Clip<'a>> {
        self.view(Kind::Clip, Clip::open)
    }

    /// The object as a light, if it is a sound one.
    pub fn light(&self) -> Option<Light> {
        self.view(Kind::Light, Light::open)
    }

    /// The object as a collider, if it is a sound one.
    pub fn collider(&self) -> Option<Collider<'a>> {
        self.view(Kind::Collider, Collider::open)
    }

    /// Anyone can make an object, so this validates it again.
    fn view<T>(&self, kind: Kind, open: fn(&'a [u8]) -> Result<T, Malformed>) -> Option<T> {
        (self.kind == kind && self.validate(&[]).is_ok()).then(|| open(self.bytes).ok())?
    }

    fn validate(&self, components: &[ComponentSchema]) -> Result<(), Malformed> {
        let links = self.links.len();
        match self.kind {
            Kind::Entry => require(links > 0, "an asset entry has no file"),
            Kind::Alias => require(links == 1, "an alias stands for no one object"),
            Kind::File | Kind::Image => Ok(()),
            Kind::Mips => Mips::open(self.bytes)?.validate(),
            Kind::Material => Material::open(self.bytes)?.validate(links),
            Kind::Mesh => Mesh::open(self.bytes)?.validate(links),
            Kind::Model => Model::open(self.bytes)?.validate(links),
            Kind::Skeleton => Skeleton::open(self.bytes)?.validate(),
            Kind::Clip => Clip::open(self.bytes)?.validate(),
            Kind::Light => Light::open(self.bytes).map(drop),
            Kind::Collider => Collider::open(self.bytes)?.validate(),
            Kind::Heightfield => Heightfield::open(self.bytes).map(drop),
            Kind::Showings => cast::<Showing>(self.bytes).map(drop),
            Kind::Page => Page::open(self.bytes)?.validate(),
            Kind::Prefab | Kind::Cell => CellColumns::open(self.bytes)?.validate(components),
        }
    }
}

/// A group, read in place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group<'a> {
    sections: Sections<'a>,
    records: &'a [ObjectRecord],
    links: &'a [AssetId],
    names: &'a [u8],
}

impl<'a> Group<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        let (records, links, names) = (sections.array(0)?, sections.array(1)?, sections.array(2)?);
        Ok(Self { sections, records, links, names })
    }

    /// Checks every object, so that no view of one can fail later.
    pub(crate) fn validate(&self, settings: &Settings) -> Result<(), Malformed> {
        require(self.sections.count() == TABLES + self.len(), "a group's tables disagree")?;
        // Objects that shared their bytes could make this take quadratic time.
        self.sections.validate()?;
        require(Span::are_consecutive(self.records.iter().map(|record| record.name)), "names overlap")?;
        (0..self.len()).try_for_each(|position| self.object(position)?.validate(&settings.components))
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn object(&self, position: usize) -> Result<Object<'a>, Malformed> {
        let record = self.records.get(position).ok_or(NO_OBJECT)?;
        Ok(Object {
            id: record.id,
            kind: bytemuck::checked::try_cast(record.kind)
                .map_err(|_| Malformed("an unknown kind of object"))?,
            name: record.name.text(self.names)?,
            links: record.links.of(self.links)?,
            bytes: self.sections.array(TABLES + position)?,
        })
    }

    /// The columns of a cell's own group.
    pub(crate) fn cell(&self) -> Result<CellColumns<'a>, Malformed> {
        let object = self.object(0)?;
        require(object.kind == Kind::Cell, "a cell's group holds no cell")?;
        CellColumns::open(object.bytes)
    }

    /// Those of a cell's own group.
    pub(crate) fn showings(&self) -> &'a [Showing] {
        let last = self.object(self.len().wrapping_sub(1)).ok().filter(|it| it.kind == Kind::Showings);
        last.and_then(|it| cast(it.bytes).ok()).unwrap_or_default()
    }

    /// The length of [`Self::copy_without`]'s result.
    pub(crate) fn len_without(&self, is_dropped: impl Fn(AssetId) -> bool) -> usize {
        let start = Sections::table_len(self.sections.count());
        self.sections_without(is_dropped)
            .fold(start, |end, section| end.next_multiple_of(ALIGN) + section.len())
    }

    /// Writes a validated group again, with no bytes for some of its objects.
    pub(crate) fn copy_without(&self, is_dropped: impl Fn(AssetId) -> bool, into: &mut [u8]) {
        Sections::write(self.sections.count(), self.sections_without(is_dropped), into);
    }

    fn sections_without(&self, is_dropped: impl Fn(AssetId) -> bool) -> impl Iterator<Item = &'a [u8]> {
        // A damaged group may give one id to several objects, and a world goes on reading all but the bulk.
        let goes = move |object: Object<'_>| object.kind.is_bulk() && is_dropped(object.id);
        (0..self.sections.count()).map(move |at| match at.checked_sub(TABLES) {
            Some(position) if self.object(position).is_ok_and(&goes) => &[],
            _ => self.sections.array(at).unwrap_or_default(),
        })
    }
}

/// Moves a group's objects into `scope`, and with them every link but those for which `is_import` holds.
/// The group has been validated with `settings`.
pub(crate) fn relink(
    bytes: &mut [u8],
    settings: &Settings,
    scope: Scope,
    is_import: impl Fn(AssetId) -> bool,
) -> Result<(), Malformed> {
    let target = |link| if is_import(link) { link } else { scope.apply(link) };
    array_mut::<AssetId>(bytes, 1)?.iter_mut().for_each(|link| *link = target(*link));
    for position in 0..Group::open(bytes)?.len() {
        let record = array_mut::<ObjectRecord>(bytes, 0)?.get_mut(position).ok_or(NO_OBJECT)?;
        record.id = scope.apply(record.id);
        if [Kind::Prefab as u32, Kind::Cell as u32].contains(&record.kind) {
            cell::relink(array_mut(bytes, TABLES + position)?, &settings.components, target)?;
        }
    }
    Ok(())
}

/// The bytes of a group that holds `objects`, in this order.
pub(crate) fn encode(objects: &[Object<'_>]) -> Vec<u8> {
    let (mut links, mut names) = (Vec::new(), Vec::new());
    let record = |object: &Object<'_>| ObjectRecord {
        id: object.id,
        name: Span::append(&mut names, object.name.bytes()),
        links: Span::append(&mut links, object.links.iter().copied()),
        kind: object.kind as u32,
        reserved: 0,
    };
    let records: Vec<_> = objects.iter().map(record).collect();
    let mut writer = SectionWriter::new(TABLES + objects.len());
    writer.push(&records).push(&links).push(&names);
    for object in objects {
        writer.push(object.bytes);
    }
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::sections::AlignedBytes;

    #[test]
    fn only_bulk_is_dropped_even_if_another_object_has_its_id() {
        let file =
            Object { id: AssetId::named("a"), kind: Kind::File, name: "a", links: &[], bytes: &[7; 64] };
        let whole = AlignedBytes::from(&encode(&[Object { kind: Kind::Cell, ..file }, file])[..]);
        let group = Group::open(&whole).unwrap();
        let mut thin = AlignedBytes::zeroed(group.len_without(|id| id == file.id));
        group.copy_without(|id| id == file.id, &mut thin);
        let thin = Group::open(&thin).unwrap();
        assert_eq!([0, 1].map(|position| thin.object(position).unwrap().bytes.len()), [64, 0]);
    }
}
