//! Decides which spawner, if any, has each character.
//!
//! That never depends on what is loaded: the character is *appointed* to one spawner, and is present while that one's
//! actor is. Only the characters that have a loaded spawner are looked at in each frame.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use glam::DAffine3;

use super::director::Scene;
use super::gazetteer::{EntryId, Gazetteer};
use super::judge::{Judge, Story};
use super::markers::{Atlas, MarkerId};
use crate::entity::Placement;
use crate::pack::gameplay::SpawnerDefinition;
use crate::pack::stored::stored;
use crate::pack::{ActorId, GridId, State};
use crate::persist::{EndReason, Fate, Persistence, Presence, Role};
use crate::stream::Streamer;

/// What a save keeps of a character, beside its record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Memory {
    /// The spawner that it came from, while it has not left. If it comes from there again, it is where it had got to.
    pub spawner: Option<ActorId>,
    pub is_detached: bool,
    /// When its kill is to be forgotten. That is decided once, and the end of time is never.
    pub revives: Option<Duration>,
}

stored! { Memory { spawner, is_detached, revives } }

/// A position among the characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CharacterId(u32);

#[derive(Debug)]
pub(super) struct Part {
    pub id: ActorId,
    /// The first is preferred.
    pub spawners: Vec<EntryId>,
    pub memory: Memory,
    /// A server has said that it is present, and away from its spawner.
    pub is_posted: bool,
    is_near: bool,
}

impl Part {
    /// The spawner that it is appointed to. One whose layers are activated comes before one whose layers are only loaded.
    pub(super) fn appointment(&self, gazetteer: &Gazetteer, judge: Judge<'_>) -> Option<EntryId> {
        let holds = |&id: &EntryId| {
            let (entry, when) = (&gazetteer[id], definition(gazetteer, id).when.as_ref());
            !entry.is_destroyed && judge.allows(when, gazetteer.name(id).name, Some(entry.placement.position))
        };
        let first = |state| {
            self.spawners
                .iter()
                .copied()
                .filter(|&id| gazetteer.state(gazetteer[id].terms) == state)
                .find(holds)
        };
        first(State::Activated).or_else(|| first(State::Loaded))
    }

    /// The spawner that it came from, if that is still one of its own.
    pub(super) fn origin(&self, gazetteer: &Gazetteer) -> Option<EntryId> {
        self.spawners.iter().copied().find(|&id| Some(gazetteer[id].id) == self.memory.spawner)
    }

    /// Where it is, or would be if `spawner` were loaded.
    pub(super) fn placement(
        &self,
        spawner: EntryId,
        gazetteer: &Gazetteer,
        state: &Persistence,
    ) -> Placement {
        let live = state.entities.find(self.id).and_then(|entity| state.entities.placement(entity));
        match (live.filter(|live| live.is_finite()), state.fate(self.id)) {
            _ if self.memory.spawner != Some(gazetteer[spawner].id) => casting(gazetteer, spawner).1,
            (Some(&placement), _) | (_, Fate::Moved(placement)) => placement,
            _ => casting(gazetteer, spawner).1,
        }
    }

    /// Has it come, go or stay. Returns whether it has to be looked at again.
    fn review(&mut self, gazetteer: &Gazetteer, story: &Story, scene: &mut Scene<'_>) -> bool {
        let (id, presence) = (self.id, scene.state.presence(self.id));
        let is_alive = scene.state.role(id).is_some() && scene.state.fate(id) != Fate::Destroyed;
        if is_alive && self.memory.is_detached {
            if presence == Presence::Away {
                let spawner = self.origin(gazetteer).unwrap_or(self.spawners[0]);
                scene.state.assign(id, casting(gazetteer, spawner), scene.streamer);
            }
            if presence != Presence::Detached {
                scene.state.detach(id, scene.streamer);
            }
            return false;
        }
        let seat_of =
            |spawner: EntryId| scene.state.entities.seat(scene.state.entities.find(gazetteer[spawner].id)?);
        let is_near = self.spawners.iter().any(|&spawner| seat_of(spawner).is_some());
        let is_afield = is_alive && self.is_posted && !is_near;
        if let Some(spawner) = self.origin(gazetteer).filter(|&it| is_afield && gazetteer.is_live(it)) {
            if presence != Presence::Attached {
                scene.state.assign(id, casting(gazetteer, spawner), scene.streamer);
                scene.state.let_roam(id, scene.streamer);
            }
            return true;
        }
        let wanted = (is_alive && is_near).then(|| self.appointment(gazetteer, scene.judge(story))).flatten();
        let wanted = wanted.and_then(|spawner| Some((spawner, seat_of(spawner)?.cell)));

        let stays = wanted.is_some_and(|(spawner, _)| self.memory.spawner == Some(gazetteer[spawner].id));
        let is_recast = |(spawner, _)| {
            let (old, new) = (scene.state.role(id).map(|role| &role.spawner), definition(gazetteer, spawner));
            old.is_some_and(|old| !Arc::ptr_eq(old, new) && old != new)
        };
        if presence != Presence::Away && (!stays || wanted.is_some_and(is_recast)) {
            let reason = if is_near { EndReason::Despawned } else { EndReason::Unloaded };
            scene.state.withdraw(id, reason, scene.streamer);
            scene.state.send_home(id, scene.streamer);
            self.memory.spawner = None;
        }
        match (wanted, scene.state.presence(id)) {
            (Some((_, cell)), Presence::Detached) => scene.state.attach(id, cell, scene.streamer),
            (Some((spawner, cell)), Presence::Away) if can_spawn(gazetteer, spawner, scene.streamer) => {
                if self.memory.spawner.replace(gazetteer[spawner].id) != Some(gazetteer[spawner].id) {
                    scene.state.send_home(id, scene.streamer);
                }
                scene.state.assign(id, casting(gazetteer, spawner), scene.streamer);
                scene.state.attach(id, cell, scene.streamer);
            }
            _ => {}
        }
        is_near
    }
}

pub(super) fn definition(gazetteer: &Gazetteer, spawner: EntryId) -> &Arc<SpawnerDefinition> {
    gazetteer.fixture(spawner).spawner.as_ref().expect("a character has only spawners")
}

/// What a spawner makes, where, and on which grid.
pub(super) fn casting(
    gazetteer: &Gazetteer,
    spawner: EntryId,
) -> (&Arc<SpawnerDefinition>, Placement, GridId) {
    let (definition, entry) = (definition(gazetteer, spawner), &gazetteer[spawner]);
    let placement = Placement::from(DAffine3::from(entry.placement) * definition.offset);
    (definition, if placement.is_finite() { placement } else { entry.placement }, entry.grid)
}

fn can_spawn(gazetteer: &Gazetteer, spawner: EntryId, streamer: &Streamer) -> bool {
    let owner = streamer.owner(&gazetteer.book(spawner).owner);
    owner.is_some_and(|owner| owner.can_spawn(&definition(gazetteer, spawner).prefab))
}

#[derive(Debug, Default)]
pub(super) struct Characters {
    parts: Vec<Part>,
    /// By the ids of characters, and by those of their spawners.
    by_actor: HashMap<ActorId, CharacterId>,
    /// Those that each frame looks at.
    near: Vec<CharacterId>,
    /// Those of them that something has happened to.
    stirred: Vec<CharacterId>,
    revivals: BinaryHeap<Reverse<(Duration, CharacterId)>>,
    /// What is remembered of those that no mounted pack has.
    strangers: BTreeMap<ActorId, Memory>,
}

impl Characters {
    /// Also gives `state` their roles.
    pub(super) fn new(gazetteer: &Gazetteer, state: &mut Persistence, streamer: &mut Streamer) -> Self {
        let (mut characters, mut roles) = (Self::default(), HashMap::default());
        let mut spawners =
            Vec::from_iter(gazetteer.ids().filter(|&id| gazetteer.fixture(id).spawner.is_some()));
        // Of equal priorities, one that always holds is the fallback for the others.
        spawners.sort_by_key(|&id| {
            let (SpawnerDefinition { priority, when, .. }, fixture) =
                (&**definition(gazetteer, id), gazetteer.fixture(id));
            (Reverse(*priority), when.is_none(), fixture.layers.is_empty(), &fixture.actor)
        });
        for spawner in spawners {
            let ((definition, placement, grid), owner) =
                (casting(gazetteer, spawner), &gazetteer.book(spawner).owner);
            let id = ActorId::owned(owner, &definition.character);
            let at = *characters.by_actor.entry(id).or_insert_with(|| {
                let home = streamer.owner(owner).expect("it is staying").nowhere();
                roles.insert(
                    id,
                    Role { spawner: definition.clone(), placement, grid, home, presence: Presence::Away },
                );
                characters.parts.push(Part {
                    id,
                    spawners: Vec::new(),
                    memory: Memory::default(),
                    is_posted: false,
                    is_near: false,
                });
                CharacterId(characters.parts.len() as u32 - 1)
            });
            characters.parts[at.0 as usize].spawners.push(spawner);
            characters.by_actor.entry(gazetteer[spawner].id).or_insert(at);
        }
        state.recast(roles, streamer);
        characters
    }

    pub(super) fn all(&self) -> &[Part] {
        &self.parts
    }

    /// The character of this id, or that of the spawner of this id.
    pub(super) fn around(&self, id: ActorId) -> Option<&Part> {
        self.by_actor.get(&id).map(|at| &self.parts[at.0 as usize])
    }

    #[cfg(feature = "net")]
    pub(super) fn part_mut(&mut self, character: ActorId) -> Option<&mut Part> {
        Some(&mut self.parts[self.by_actor.get(&character)?.0 as usize]).filter(|part| part.id == character)
    }

    /// One that is detached while it is away comes from the spawner that it is appointed to.
    pub(super) fn set_detached(
        &mut self,
        id: ActorId,
        is_detached: bool,
        gazetteer: &Gazetteer,
        judge: Judge<'_>,
    ) {
        self.stir(id);
        let part = &mut self.parts[self.by_actor[&id].0 as usize];
        if is_detached && part.memory.spawner.is_none() {
            part.memory.spawner = part.appointment(gazetteer, judge).map(|spawner| gazetteer[spawner].id);
        }
        part.memory.is_detached = is_detached;
    }

    /// Has the next review look at the character of this id, or at that of the spawner of this id.
    pub(super) fn stir(&mut self, id: ActorId) {
        self.stirred.extend(self.by_actor.get(&id));
    }

    pub(super) fn stir_all(&mut self) {
        self.stirred = (0..self.parts.len() as u32).map(CharacterId).collect();
    }

    pub(super) fn are_stirred(&self) -> bool {
        !self.stirred.is_empty()
    }

    /// Has it look at those that are near, and at those whose kills are forgotten by now.
    pub(super) fn stir_due(&mut self, scene: &mut Scene<'_>) {
        while let Some(&Reverse((due, at))) = self.revivals.peek().filter(|next| next.0.0 <= scene.clock) {
            self.revivals.pop();
            let part = &self.parts[at.0 as usize];
            if part.memory.revives == Some(due) {
                scene.state.revive(part.id);
                self.stirred.push(at);
            }
        }
        self.near.iter().for_each(|at| self.parts[at.0 as usize].is_near = false);
        self.stirred.append(&mut self.near);
    }

    pub(super) fn review(
        &mut self,
        (gazetteer, story): (&Gazetteer, &Story),
        atlas: &mut Atlas,
        scene: &mut Scene<'_>,
    ) {
        for at in self.stirred.drain(..) {
            let part = &mut self.parts[at.0 as usize];
            if scene.state.fate(part.id) != Fate::Destroyed {
                part.memory.revives = None;
            } else if part.memory.revives.is_none() {
                let spawner =
                    part.origin(gazetteer).or_else(|| part.appointment(gazetteer, scene.judge(story)));
                let delay = definition(gazetteer, spawner.unwrap_or(part.spawners[0])).respawn;
                let due = delay.map_or(Duration::MAX, |delay| scene.clock.saturating_add(delay));
                part.memory = Memory { revives: Some(due), ..Memory::default() };
                self.revivals.push(Reverse((due, at)));
            }
            if part.review(gazetteer, story, scene) && !std::mem::replace(&mut part.is_near, true) {
                self.near.push(at);
            }
            for &spawner in part.spawners.iter().filter(|&&it| definition(gazetteer, it).marker.is_some()) {
                atlas.file(
                    MarkerId::new(spawner, true),
                    Some(part.placement(spawner, gazetteer, scene.state)),
                    gazetteer,
                );
            }
        }
    }

    /// Whether a kill is to be forgotten in the next update.
    pub(super) fn are_due(&self, clock: Duration) -> bool {
        self.revivals.peek().is_some_and(|next| next.0.0 <= clock)
    }

    pub(super) fn memories(&self) -> BTreeMap<ActorId, Memory> {
        let own = self
            .parts
            .iter()
            .filter(|part| part.memory != Memory::default())
            .map(|part| (part.id, part.memory));
        self.strangers.clone().into_iter().chain(own).collect()
    }

    pub(super) fn remember(&mut self, mut memories: BTreeMap<ActorId, Memory>) {
        self.revivals.clear();
        for (at, part) in (0..).map(CharacterId).zip(&mut self.parts) {
            part.memory = memories.remove(&part.id).unwrap_or_default();
            self.revivals.extend(part.memory.revives.map(|due| Reverse((due, at))));
        }
        self.strangers = memories;
        self.stir_all();
    }
}
