//! The groups of levels of detail: one for each level of every texture and mesh that is stored.

use std::borrow::Cow;

use cellstream::pack::{DetailInfo, GroupId, Kind};

use super::Plan;
use super::content::Content;
use super::groups::Member;
use super::objects::Objects;
use crate::detail::{Chain, ChainIndex};
use crate::graph::Grouping;

/// What an object has besides its own content.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub content: Content,
    /// As in [`DetailInfo`].
    pub coarseness: f32,
}

/// The content of a chain's asset, and its levels.
pub(super) fn of_chain((chain, Chain { stages, .. }): (ChainIndex, &Chain)) -> (Content, Vec<Level>) {
    let content = |stage: usize| Content::Stage { chain, digest: stages[stage].bytes };
    let level = |stage: usize| Level { content: content(stage), coarseness: stages[stage - 1].coarseness };
    (content(0), (1..stages.len()).map(level).collect())
}

/// A level of an object, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct LevelOf {
    object: u32,
    level: u8,
}

/// In the order of their groups: as their assets lie, and each asset's together, since they are read together.
pub(super) fn arrange(objects: &Objects, grouping: &Grouping) -> Vec<LevelOf> {
    let refined = (0..).zip(&objects.list).filter(|(_, it)| !it.levels.is_empty() && it.kind != Kind::Alias);
    let mut stored = Vec::from_iter(refined.filter_map(|(at, it)| Some((grouping.find(at)?, it.id, at))));
    stored.sort_unstable();
    let levels =
        |object| (1..=objects.get(object).levels.len() as u8).map(move |level| LevelOf { object, level });
    stored.into_iter().flat_map(|(.., object)| levels(object)).collect()
}

impl Plan {
    /// Their table, sorted.
    pub(crate) fn details(&self) -> Vec<DetailInfo> {
        let mut details = Vec::from_iter(self.level_groups().zip(&self.levels).map(|(group, &at)| {
            DetailInfo { asset: self.objects.get(at.object).id, group, coarseness: self.level(at).coarseness }
        }));
        details.sort_by_key(|level| level.asset);
        details
    }

    pub(super) fn level_groups(&self) -> impl Iterator<Item = GroupId> + use<> {
        (self.asset_groups().len() as u32..).take(self.levels.len()).map(GroupId)
    }

    fn level(&self, LevelOf { object, level }: LevelOf) -> &Level {
        &self.objects.get(object).levels[usize::from(level) - 1]
    }

    /// The links of its asset, and then that asset.
    pub(super) fn linked_by_level(&self, LevelOf { object, .. }: LevelOf) -> Vec<u32> {
        [self.objects.links.links(object), &[object]].concat()
    }

    pub(super) fn member_of_level(&self, at: LevelOf) -> Member<'_> {
        let asset = self.objects.get(at.object);
        Member {
            id: asset.id.detail(at.level),
            kind: asset.kind,
            name: format!("{}#detail/{}", asset.name, at.level).into(),
            links: self.ids(&self.linked_by_level(at)),
            content: Cow::Borrowed(&self.level(at).content),
        }
    }
}

impl LevelOf {
    /// The group of the level before it, given its own.
    pub(super) fn before(self, own: GroupId) -> Option<GroupId> {
        (self.level > 1).then(|| GroupId(own.0 - 1))
    }
}
