//! Characters: actors that no cell lists, and that are made from a prefab for as long as a spawner wants them.
//!
//! A character is *listed* all the same, so it has a record only where it differs from what its spawner makes. While it
//! is present it is a rover, whether or not it has moved; its children are those of any spawned prefab.

use std::sync::Arc;

use foldhash::HashMap;

use super::archive::Errand;
use super::cues::Act;
use super::{ActorName, Changes, EndReason, Fate, OriginRef, Persistence};
use crate::entity::{Entity, Placement};
use crate::pack::gameplay::SpawnerDefinition;
use crate::pack::{ActorId, Bounds, CellId, GridId};
use crate::stream::{Home, Streamer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Away,
    /// It streams with its spawner's cell.
    Attached,
    /// It is always loaded.
    Detached,
}

/// What a character is made from, and where.
#[derive(Clone, Debug)]
pub(crate) struct Role {
    pub spawner: Arc<SpawnerDefinition>,
    pub placement: Placement,
    /// That of its spawner.
    pub grid: GridId,
    pub home: Home,
    pub presence: Presence,
}

impl Role {
    pub(super) fn name(&self) -> ActorName<'_> {
        ActorName::owned(&self.home.owner, &self.spawner.character)
    }
}

impl Persistence {
    /// That of a character, unless a save from before it was one has a spawned actor of its name.
    pub(crate) fn role(&self, id: ActorId) -> Option<&Role> {
        let is_listed = || self.store.get(id).is_none_or(|record| record.origin() == OriginRef::Listed);
        self.roles.get(&id).filter(|_| is_listed())
    }

    pub(crate) fn presence(&self, id: ActorId) -> Presence {
        self.role(id).map_or(Presence::Away, |role| role.presence)
    }

    /// Replaces the world's characters. Those that are present and stay characters are left as they are.
    pub(crate) fn recast(&mut self, mut roles: HashMap<ActorId, Role>, streamer: &mut Streamer) {
        let present = self.roles.iter().filter(|(_, role)| role.presence != Presence::Away);
        let mut present = Vec::from_iter(present.map(|(&id, _)| id));
        present.sort_unstable();
        for id in present {
            match roles.get_mut(&id).filter(|new| new.home.mount == self.roles[&id].home.mount) {
                Some(new) => new.clone_from(&self.roles[&id]),
                None => self.withdraw(id, EndReason::Unloaded, streamer),
            }
        }
        self.roles = roles;
        self.inquire_afresh(streamer);
    }

    /// Says what a character that is away is made from.
    pub(crate) fn assign(
        &mut self,
        id: ActorId,
        (spawner, placement, grid): (&Arc<SpawnerDefinition>, Placement, GridId),
        streamer: &Streamer,
    ) {
        let Some(role) = self.roles.get_mut(&id) else { return };
        (role.placement, role.grid) = (placement, grid);
        if !Arc::ptr_eq(&std::mem::replace(&mut role.spawner, spawner.clone()), spawner) {
            for member in Vec::from_iter(self.children_of(id).chain([id])) {
                self.forget(member);
                if self.checks.pending.contains(&member) {
                    self.inquire_after(Errand::Check, member, streamer);
                }
            }
            self.renew_recalls(streamer);
        }
    }

    /// Has a character stream with its spawner's `cell`, from where it is or was last.
    pub(crate) fn attach(&mut self, id: ActorId, cell: CellId, streamer: &mut Streamer) {
        let Some(role) = self.roles.get_mut(&id) else { return };
        role.home = streamer.home_reusing(cell, std::mem::take(&mut role.home.layers));
        if !role.home.bounds.is_empty() {
            role.home.bounds = role.home.bounds.union(Bounds::point(role.placement.position));
        }
        role.presence = Presence::Attached;
        self.rehouse(id, streamer);
    }

    /// Has a character stream where it is, on its spawner's grid.
    pub(crate) fn let_roam(&mut self, id: ActorId, streamer: &mut Streamer) {
        let Some(role) = self.roles.get_mut(&id) else { return };
        (role.home.grid, role.home.bounds, role.presence) =
            (Some(role.grid), Bounds::EMPTY, Presence::Attached);
        role.home.layers.clear();
        self.rehouse(id, streamer);
    }

    /// Has a character stay loaded wherever it goes. From then on its record says where it is.
    pub(crate) fn detach(&mut self, id: ActorId, streamer: &mut Streamer) {
        let Some(role) = self.roles.get_mut(&id) else { return };
        (role.home.grid, role.home.bounds, role.presence) = (None, Bounds::EMPTY, Presence::Detached);
        role.home.layers.clear();
        if self.fate(id) == Fate::InPlace {
            self.refate(id, Fate::Moved(self.roles[&id].placement), streamer);
        }
        self.rehouse(id, streamer);
    }

    /// Has a character leave, if it is present, and keeps its fields.
    pub(crate) fn withdraw(&mut self, id: ActorId, reason: EndReason, streamer: &mut Streamer) {
        self.journal.note(id);
        self.roles.entry(id).and_modify(|role| role.presence = Presence::Away);
        if let Some(batch) = self.rovers.awake.get(&id).map(|rover| streamer.arrived(rover.cell)) {
            self.cues.extend([(Act::End(reason), batch), (Act::Leave, batch)]);
        }
        self.sleep(id, streamer);
    }

    /// Forgets where a character that is away has been, so that it comes at its spawner. A client waits to be told.
    pub(crate) fn send_home(&mut self, id: ActorId, streamer: &mut Streamer) {
        if self.fate(id).position().is_some() && !self.is_replica() {
            self.refate(id, Fate::InPlace, streamer);
        }
    }

    /// Forgets that a character was destroyed. A client waits to be told.
    pub(crate) fn revive(&mut self, id: ActorId) {
        if self.fate(id) == Fate::Destroyed && !self.is_replica() {
            self.erase(id);
        }
    }

    fn refate(&mut self, id: ActorId, fate: Fate, streamer: &mut Streamer) {
        let ActorName { owner, name } = self.roles[&id].name();
        let changes = Changes { fate, ..self.changes_of(owner, name) };
        if changes.tags.is_some() { self.rewrite(&changes) } else { self.amend(changes, streamer) }
    }

    /// Whether an entity is a character, and its record is to say where it is; `None` for any other actor.
    pub(super) fn has_strayed(&self, entity: Entity) -> Option<bool> {
        let id = self.entities.id(entity)?;
        let role = self.role(id)?;
        let is_elsewhere =
            || self.fate(id) != Fate::InPlace || self.entities.placement(entity) != Some(&role.placement);
        Some(self.rover_of(entity).is_some() && is_elsewhere())
    }

    /// The role of a character, or of the one whose child an actor is.
    pub(super) fn role_around(&self, actor: ActorName<'_>) -> Option<&Role> {
        let name = self.origin_of(actor.owner, actor.name).parent(actor.name).unwrap_or(actor.name);
        self.role(ActorId::owned(actor.owner, name))
    }

    pub(crate) fn children_of(&self, id: ActorId) -> impl Iterator<Item = ActorId> {
        let [first, last]: [ActorId; 2] = [0, u64::MAX].map(bytemuck::cast);
        self.children.range((id, first)..=(id, last)).map(|&(_, child)| child)
    }
}
