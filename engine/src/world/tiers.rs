//! Detail tiers for the actors that are in play in a [`World`].

use std::time::Duration;

use glam::DVec3;

use super::{Event, World};
use crate::entity::{Entities, Entity};
use crate::lod::{Channel, MemberId, Tier, TierError, TierRules, Tiers};

/// Which actors get tiers as they begin to play.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Enrolment {
    /// Every one.
    All,
    /// Those that have this component.
    Component(String),
    /// Those that have this tag.
    Tag(String),
    /// None but those that the host [enrols](World::enrol).
    ByHand,
}

#[derive(Debug)]
pub(super) struct Tiering {
    tiers: Tiers<Entity>,
    enrolment: Enrolment,
    /// By [`Entity::index`].
    members: Vec<Option<(Entity, MemberId)>>,
    /// Those enrolled since the last commit, which is what gives them their places.
    fresh: Vec<Entity>,
}

impl Tiering {
    fn member(&self, entity: Entity) -> Option<MemberId> {
        self.members.get(entity.index())?.filter(|member| member.0 == entity).map(|member| member.1)
    }

    fn enrol(&mut self, entity: Entity) {
        if self.member(entity).is_none() {
            self.members.resize(self.members.len().max(entity.index() + 1), None);
            self.members[entity.index()] = self.tiers.insert(entity, DVec3::ZERO).ok().map(|id| (entity, id));
            self.fresh.push(entity);
        }
    }

    fn withdraw(&mut self, entity: Entity) -> bool {
        let member =
            self.members.get_mut(entity.index()).and_then(|it| it.take_if(|member| member.0 == entity));
        member.and_then(|(_, id)| self.tiers.remove(id)).is_some()
    }

    /// Comes after each commit.
    pub(super) fn follow(&mut self, entities: &Entities) {
        for &entity in entities.moved().iter().chain(&self.fresh) {
            if let Some((id, placement)) = self.member(entity).zip(entities.placement(entity)) {
                self.tiers.place(id, placement.position).expect("a commit leaves every placement finite");
            }
        }
        self.fresh.clear();
    }
}

/// Detail tiers. [`lod`](crate::lod) has their settings.
impl World {
    /// Gives actors tiers while they are in play, in place of any before. Each [update](Self::update) works them out
    /// for the [viewers](Self::set_viewers).
    ///
    /// ```
    /// # fn game(world: &mut cellstream::World) -> Result<(), cellstream::lod::TierError> {
    /// use cellstream::Enrolment;
    /// use cellstream::lod::{Channel, Rung, TierRules};
    ///
    /// let ai = [Rung::within(30.0).cap(40), Rung::within(150.0).every(8)];
    /// world.use_tiers(TierRules::default().ladder(Channel::Ai, ai), Enrolment::Component("brain".into()))?;
    ///
    /// // After each update:
    /// for due in world.tiers().unwrap().due(Channel::Ai) {
    ///     println!("{:?} thinks for {:?}", due.key, due.elapsed);
    /// }
    /// # Ok(()) }
    /// ```
    pub fn use_tiers(&mut self, rules: TierRules, enrolment: Enrolment) -> Result<(), TierError> {
        let mut tiering =
            Tiering { tiers: Tiers::new(rules)?, enrolment, members: Vec::new(), fresh: Vec::new() };
        let playing = self.entities().all().iter().copied().filter(|&it| self.entities().is_playing(it));
        self.enrol_among(playing, &mut tiering);
        self.tiering = Some(Box::new(tiering));
        Ok(())
    }

    /// What the last update changed, and who is due, if the world uses tiers. An entity in those lists may have left
    /// with an event since.
    pub fn tiers(&self) -> Option<&Tiers<Entity>> {
        self.tiering.as_ref().map(|tiering| &tiering.tiers)
    }

    /// An entity's tier on a channel, if it is enrolled.
    pub fn tier(&self, entity: Entity, channel: Channel) -> Option<Tier> {
        let tiering = self.tiering.as_ref()?;
        tiering.tiers.tier(tiering.member(entity)?, channel)
    }

    /// Gives an entity tiers until its play ends. Returns `false` if it is not in play, or the world uses no tiers.
    pub fn enrol(&mut self, entity: Entity) -> bool {
        let tiering = self.tiering.as_mut().filter(|_| self.state.entities.is_playing(entity));
        tiering.map(|tiering| tiering.enrol(entity)).is_some()
    }

    /// Takes an entity's tiers away, and returns whether it had any.
    pub fn withdraw(&mut self, entity: Entity) -> bool {
        self.tiering.as_mut().is_some_and(|tiering| tiering.withdraw(entity))
    }

    pub(super) fn update_tiers(&mut self, elapsed: Duration) {
        if let Some(tiering) = &mut self.tiering {
            let viewers = self.viewers.locate(&self.streamer);
            tiering.tiers.update(&self.jobs, viewers, elapsed).expect("viewers are finite");
        }
    }

    /// Has actors come into their tiers and leave them as their play begins and ends.
    pub(super) fn tiers_hear(&mut self, event: &Event) {
        let Some(mut tiering) = self.tiering.take() else { return };
        match *event {
            Event::BeginPlay(batch) => self.enrol_among(self.entities_of(batch), &mut tiering),
            Event::EndPlay(batch, _) => {
                self.entities_of(batch).for_each(|entity| _ = tiering.withdraw(entity));
            }
            _ => {}
        }
        self.tiering = Some(tiering);
    }

    fn enrol_among(&self, entities: impl Iterator<Item = Entity>, tiering: &mut Tiering) {
        for entity in entities {
            let is_chosen = match &tiering.enrolment {
                Enrolment::All => true,
                Enrolment::Component(name) => self.entities().components(entity).any(|it| it.name == *name),
                Enrolment::Tag(tag) => {
                    self.actor(entity).is_some_and(|actor| actor.tags().any(|it| it == tag))
                }
                Enrolment::ByHand => false,
            };
            if is_chosen {
                tiering.enrol(entity);
            }
        }
    }
}
