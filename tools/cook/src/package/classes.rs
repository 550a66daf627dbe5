//! Gives each object a class, so that a group can be left out as a whole.
//!
//! The groups of a label are cut by class. That makes no cycle, because links between classes lead one way: from
//! entries and prefabs, to what is drawn, to the other classes, to files that several classes share.

use cellstream::pack::{ClassId, GroupId, Kind};

use super::Plan;
use super::groups::Role;
use super::objects::Objects;
use crate::import::Imported;
use crate::source::AssetIndex;

/// An object's class, in the order of the groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tier {
    /// A file of several classes, which is therefore never left out.
    Shared,
    Of(ClassId),
}

impl Tier {
    pub(super) fn rank(self) -> u16 {
        match self {
            Self::Shared => 0,
            Self::Of(ClassId::RENDER) => 256,
            Self::Of(ClassId::NONE) => 257,
            Self::Of(ClassId(other)) => other.into(),
        }
    }
}

/// `None` for one that has the class of whatever links to it.
fn class_of(kind: Kind) -> Option<ClassId> {
    match kind {
        Kind::File | Kind::Image | Kind::Alias => None,
        Kind::Entry | Kind::Prefab => Some(ClassId::NONE),
        Kind::Collider => Some(ClassId::COLLISION),
        Kind::Skeleton | Kind::Clip => Some(ClassId::ANIMATION),
        _ => Some(ClassId::RENDER),
    }
}

/// By object. Only those for which `is_kept` holds have a say in the class of a file.
pub(super) fn tiers(objects: &Objects, world: &Imported, is_kept: impl Fn(u32) -> bool) -> Vec<Tier> {
    let mut tiers = Vec::from_iter(objects.list.iter().map(|object| class_of(object.kind).map(Tier::Of)));
    let entries =
        (0..).map(AssetIndex).zip(&world.assets).map(|(at, asset)| (objects.entry(at), asset.class, 1));
    let others = (0..).zip(&objects.list).filter(|(_, object)| object.kind != Kind::Entry);
    let others = others.filter_map(|(number, object)| Some((number, class_of(object.kind)?, usize::MAX)));
    // An entry's class is for its first link, which is its file.
    for (user, class, links) in entries.chain(others).filter(|&(user, ..)| is_kept(user)) {
        for &file in objects
            .links
            .links(user)
            .iter()
            .take(links)
            .filter(|&&it| class_of(objects.get(it).kind).is_none())
        {
            let tier = &mut tiers[file as usize];
            *tier = Some(if tier.is_none_or(|it| it == Tier::Of(class)) {
                Tier::Of(class)
            } else {
                Tier::Shared
            });
        }
    }
    for (alias, _) in (0..).zip(&objects.list).filter(|(_, object)| object.kind == Kind::Alias) {
        tiers[alias as usize] = tiers[objects.links.links(alias)[0] as usize];
    }
    tiers.into_iter().map(|tier| tier.unwrap_or(Tier::Shared)).collect()
}

impl Plan {
    pub(crate) fn class(&self, group: GroupId) -> ClassId {
        match self.role(group) {
            Role::Assets => match self.tiers[self.grouping.members.links(group.0)[0] as usize] {
                Tier::Of(class) => class,
                Tier::Shared => ClassId::NONE,
            },
            Role::Cell(_) | Role::Page(_) => ClassId::NONE,
            Role::Level(_) | Role::Proxy(_) => ClassId::RENDER,
        }
    }

    /// Whether the cook does without a group's class.
    pub(super) fn is_declassed(&self, group: GroupId) -> bool {
        self.works.world().settings.left_out.contains(&self.class(group))
    }
}
