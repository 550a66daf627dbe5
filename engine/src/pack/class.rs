//! Classes of assets, which a cook or a world can do without.

use bytemuck::{Pod, Zeroable};

use super::Settings;

/// What the objects of a group are for. A game's own follow the built-in ones, as [`Settings::classes`] lists them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ClassId(pub u8);

impl ClassId {
    /// That of cells, entries, and whatever else is never left out.
    pub const NONE: Self = Self(0);
    /// Models, meshes, materials and images, with their detail.
    pub const RENDER: Self = Self(1);
    /// The shapes of colliders.
    pub const COLLISION: Self = Self(2);
    /// Skeletons and clips.
    pub const ANIMATION: Self = Self(3);
    /// The files of entries that say so.
    pub const AUDIO: Self = Self(4);

    const BUILT_IN: [&str; 4] = ["render", "collision", "animation", "audio"];
}

impl Settings {
    /// The most classes that a world may declare.
    pub const MAX_CLASSES: usize = 250;

    /// Every class with its name, the built-in ones first.
    pub fn all_classes(&self) -> impl Iterator<Item = (ClassId, &str)> {
        (1..=u8::MAX)
            .map(ClassId)
            .zip(ClassId::BUILT_IN.into_iter().chain(self.classes.iter().map(String::as_str)))
    }

    /// The class of this name.
    pub fn find_class(&self, name: &str) -> Option<ClassId> {
        self.all_classes().find_map(|(class, own)| (own == name).then_some(class))
    }
}
