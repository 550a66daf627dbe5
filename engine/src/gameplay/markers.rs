//! Where the markers and the portals are.

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::chart::Chart;
use super::gazetteer::{EntryId, Gazetteer, TermsId};
use crate::entity::Placement;
use crate::pack::gameplay::{Fixture, MarkerDefinition};
use crate::pack::{ActorId, SpaceId};

/// An entry's own marker, or that of its spawner's character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MarkerId(pub u32);

impl MarkerId {
    pub(super) fn new(entry: EntryId, is_of_character: bool) -> Self {
        Self(entry.0 * 2 + u32::from(is_of_character))
    }

    pub(super) fn entry(self) -> EntryId {
        EntryId(self.0 / 2)
    }

    pub(super) fn is_of_character(self) -> bool {
        self.0 % 2 == 1
    }

    pub(super) fn definition(self, gazetteer: &Gazetteer) -> Option<&MarkerDefinition> {
        let Fixture { marker, spawner, .. } = gazetteer.fixture(self.entry());
        if self.is_of_character() { spawner.as_ref()?.marker.as_deref() } else { marker.as_deref() }
    }
}

/// What many markers have in common, and a search tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Look {
    /// Sorted and distinct.
    pub tags: Vec<String>,
    pub terms: TermsId,
    pub space: SpaceId,
    pub has_condition: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Badge {
    pub actor: ActorId,
    pub look: u32,
}

/// One way through a portal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub from: EntryId,
    pub to: EntryId,
}

#[derive(Debug, Default)]
pub(super) struct Atlas {
    pub chart: Chart<Badge>,
    pub looks: Vec<Look>,
    /// By marker.
    badges: Vec<Option<Badge>>,
    /// Sorted by the space that they lead from.
    pub passages: Vec<Passage>,
}

impl Atlas {
    /// No marker is on the chart until it is [filed](Self::file).
    pub(super) fn new(gazetteer: &Gazetteer) -> Self {
        let (mut atlas, mut distinct) = (Self::default(), HashMap::default());
        for id in gazetteer.ids() {
            let (entry, fixture, owner) = (&gazetteer[id], gazetteer.fixture(id), &gazetteer.book(id).owner);
            let character = fixture.spawner.as_ref().map(|spawner| ActorId::owned(owner, &spawner.character));
            for (is_of_character, actor) in [(false, Some(entry.id)), (true, character)] {
                let marker = MarkerId::new(id, is_of_character).definition(gazetteer);
                atlas.badges.push(marker.zip(actor).map(|(marker, actor)| {
                    let mut tags = [&fixture.tags[..], &marker.tags].concat();
                    tags.sort_unstable();
                    tags.dedup();
                    let look = Look {
                        tags,
                        terms: entry.terms,
                        space: entry.space,
                        has_condition: marker.when.is_some(),
                    };
                    let look = *distinct.entry(look).or_insert_with_key(|look| {
                        atlas.looks.push(look.clone());
                        atlas.looks.len() as u32 - 1
                    });
                    Badge { actor, look }
                }));
            }
            if let Some(portal) = &fixture.portal
                && let Some(to) = gazetteer.find(ActorId::owned(owner, &portal.to))
            {
                atlas.passages.push(Passage { from: id, to });
                atlas.passages.extend((!portal.is_one_way).then_some(Passage { from: to, to: id }));
            }
        }
        atlas.passages.sort_by_key(|passage| gazetteer[passage.from].space);
        atlas
    }

    /// Puts a marker, if there is one, where its actor is; or takes it off the chart.
    pub(super) fn file(&mut self, id: MarkerId, actor: Option<Placement>, gazetteer: &Gazetteer) {
        if let Some((badge, marker)) =
            self.badges[id.0 as usize].and_then(|it| Some((it, id.definition(gazetteer)?)))
        {
            let position = |actor| -> DVec3 { DAffine3::from(actor).transform_point3(marker.offset) };
            self.chart.put(id.0, actor.map(|actor| (position(actor), badge)));
        }
    }
}
