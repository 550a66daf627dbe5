//! Reads and changes actors by name. A live one's entity answers; for any other, its record and then its dossier.

use super::capture::home_where;
use super::dossier::{Dossier, is_terrain, items_mut};
use super::{
    ActorName, Changes, EndReason, Fate, FieldChange, Origin, OriginRef, Persistence, Presence, StateError,
};
use crate::entity::{Entity, FieldError, Placement, Seat};
use crate::pack::{ActorId, Scope, Value};
use crate::stream::{Miss, Streamer};

/// Who answers for an actor that is not known to be gone.
enum Found<'a> {
    Live(Entity),
    /// With its dossier, if that is at hand.
    Away(Option<&'a Dossier>),
}

impl Persistence {
    fn find(&self, actor: ActorName<'_>) -> Result<Found<'_>, StateError> {
        let (id, named) = (actor.id(), || actor.to_string());
        if let Some(entity) = self.entities.find(id) {
            return Ok(Found::Live(entity));
        }
        match self.archive.get(id) {
            _ if self.store.get(id).is_some_and(|record| record.fate() == Fate::Destroyed) => {
                Err(StateError::Destroyed { actor: named() })
            }
            Some(Err(Miss::Unknown)) => Err(StateError::Unknown { actor: named() }),
            finding => Ok(Found::Away(finding.and_then(|finding| finding.as_deref().ok()))),
        }
    }

    pub(crate) fn fate(&self, id: ActorId) -> Fate {
        self.store.get(id).map_or(Fate::InPlace, |record| record.fate())
    }

    /// That of an actor that is loaded, or has a record or a role.
    pub(crate) fn name_of_any<'a>(&'a self, id: ActorId, streamer: &'a Streamer) -> Option<ActorName<'a>> {
        self.name_of(id).or_else(|| {
            let entity = self.entities.find(id)?;
            let owner = streamer.catalog.owner_of(self.entities.seat(entity)?.cell).1;
            Some(ActorName::owned(owner, self.cooked(entity, streamer)?.name()))
        })
    }

    /// Where an actor is that is loaded, or has been moved or spawned.
    #[cfg(feature = "framework")]
    pub(crate) fn whereabouts(&self, id: ActorId) -> Option<Placement> {
        let live = self.entities.find(id).and_then(|entity| self.entities.placement(entity));
        live.copied()
            .or_else(|| if let Fate::Moved(placement) = self.fate(id) { Some(placement) } else { None })
    }

    #[cfg(feature = "framework")]
    pub(crate) fn is_spawned(&self, id: ActorId) -> bool {
        self.store.get(id).is_some_and(|record| matches!(record.origin(), OriginRef::Spawned { .. }))
    }

    /// The names of the base pack's spawned actors. This walks every record.
    pub(crate) fn spawned(&self) -> impl Iterator<Item = &str> {
        let records = self.store.iter().map(|(_, record)| record);
        let spawned = records.filter(|it| matches!(it.origin(), OriginRef::Spawned { .. }));
        spawned.filter(|it| it.owner().is_empty()).map(|it| it.name())
    }

    fn not_at_hand(&self, actor: ActorName<'_>) -> StateError {
        match self.archive.get(actor.id()) {
            Some(Err(Miss::Failed(cause))) => {
                StateError::Unreadable { actor: actor.to_string(), cause: cause.clone() }
            }
            _ => StateError::NotRecalled { actor: actor.to_string() },
        }
    }

    /// What an actor's dossier says of a field, with the world's ids.
    pub(super) fn listed_field(&self, id: ActorId, component: &str, field: &str) -> Option<Value> {
        let dossier = self.archive.found(id)?;
        let mut value = dossier.actor().field(component, field)?;
        for item in items_mut(&mut value) {
            if let Value::Actor(Some(id)) = item {
                *id = dossier.made.actors().target(*id, Scope::of_owner(&dossier.home.owner));
            }
        }
        Some(value)
    }

    pub(crate) fn field(
        &self,
        actor: ActorName<'_>,
        (component, field): (&str, &str),
        streamer: &Streamer,
    ) -> Result<Value, StateError> {
        let settings = &streamer.catalog.settings;
        let dossier = match self.find(actor)? {
            Found::Live(entity) => return Ok(self.entities.field(entity, component, field)?),
            Found::Away(dossier) => dossier,
        };
        FieldError::resolve(settings, component, field)?;
        if dossier.is_some_and(|dossier| !dossier.actor().has(component)) {
            return Err(FieldError::Absent { component: component.into() }.into());
        }
        let mut saved = self.store.get(actor.id()).into_iter().flat_map(|record| record.fields());
        let saved = saved
            .find(|it| (it.0, it.1) == (component, field))
            .and_then(|it| home_where(settings, &it, |it| self.keeps(it)));
        let value =
            saved.map(|(.., value)| value).or_else(|| self.listed_field(actor.id(), component, field));
        value.ok_or_else(|| self.not_at_hand(actor))
    }

    pub(crate) fn set_field(
        &mut self,
        actor: ActorName<'_>,
        (component, field): (&str, &str),
        value: &Value,
        streamer: &mut Streamer,
    ) -> Result<(), StateError> {
        let dossier = match self.find(actor)? {
            Found::Live(entity) => return Ok(self.entities.set_field(entity, component, field, value)?),
            Found::Away(dossier) => dossier,
        };
        let (schema, declared) = FieldError::resolve(&streamer.catalog.settings, component, field)?;
        let value =
            value.convert(declared).ok_or_else(|| FieldError::mismatch(component, declared, value))?;
        if dossier.is_some_and(|dossier| !dossier.actor().has(component)) {
            return Err(FieldError::Absent { component: component.into() }.into());
        } else if !schema.persist {
            return Err(StateError::NotPersistent { component: component.into() });
        }
        let change = FieldChange { component: component.into(), field: field.into(), value };
        self.alter(actor, streamer, |changes| changes.fields.push(change))
    }

    pub(crate) fn placement(&self, actor: ActorName<'_>) -> Result<Placement, StateError> {
        let saved = self.store.get(actor.id());
        match (self.find(actor)?, saved.map(|record| record.fate())) {
            (Found::Live(entity), _) => Ok(*self.entities.placement(entity).expect("it has been found")),
            (_, Some(Fate::Moved(placement))) => Ok(placement),
            _ if let Some(role) = self.role(actor.id()) => Ok(role.placement),
            (Found::Away(None), _) => Err(self.not_at_hand(actor)),
            (Found::Away(Some(dossier)), _) => {
                match self.origin_of(actor.owner, actor.name).parent(actor.name) {
                    Some(name) => {
                        let parent = glam::DAffine3::from(self.placement(ActorName { name, ..actor })?);
                        Ok((parent * glam::DAffine3::from(dossier.placement)).into())
                    }
                    None => Ok(dossier.placement),
                }
            }
        }
    }

    /// The entity of an actor that may be moved or destroyed, if it is live.
    fn find_loose(&self, actor: ActorName<'_>, streamer: &Streamer) -> Result<Option<Entity>, StateError> {
        match self.find(actor)? {
            Found::Live(entity) if !self.cooked(entity, streamer).is_some_and(is_terrain) => Ok(Some(entity)),
            Found::Away(dossier) if !dossier.is_some_and(|dossier| dossier.is_terrain) => Ok(None),
            _ => Err(StateError::Terrain { actor: actor.to_string() }),
        }
    }

    pub(crate) fn place(
        &mut self,
        actor: ActorName<'_>,
        placement: Placement,
        streamer: &mut Streamer,
    ) -> Result<(), StateError> {
        if !placement.is_finite() {
            return Err(StateError::NotFinite);
        }
        if let Some(live) = self.find_loose(actor, streamer)?.and_then(|it| self.entities.placement_mut(it)) {
            *live = placement;
            return Ok(());
        }
        self.alter(actor, streamer, |changes| changes.fate = Fate::Moved(placement))?;
        self.steer(actor.id(), placement, streamer);
        self.rovers.reaches.clear();
        Ok(())
    }

    pub(crate) fn spawn(
        &mut self,
        actor: ActorName<'_>,
        prefab: Option<&str>,
        placement: Placement,
        streamer: &mut Streamer,
    ) -> Result<ActorId, StateError> {
        let id = actor.id();
        let owner =
            streamer.owner(actor.owner).ok_or_else(|| StateError::NoOwner { owner: actor.owner.into() })?;
        if actor.name.is_empty() {
            return Err(StateError::Nameless);
        } else if !placement.is_finite() {
            return Err(StateError::NotFinite);
        } else if let Some(prefab) = prefab.filter(|prefab| !owner.has_prefab(prefab)) {
            return Err(StateError::NoPrefab { prefab: prefab.into() });
        } else if self.entities.find(id).is_some()
            || self.store.get(id).is_some() && !self.is_hearsay(actor)
            || self.archive.found(id).is_some()
            || self.roles.contains_key(&id)
        {
            return Err(StateError::Taken { actor: actor.to_string() });
        }
        self.drop_hearsay(actor, streamer);
        self.rewrite(&Changes {
            tags: Some(Vec::new()),
            origin: Origin::Spawned { prefab: prefab.map(String::from) },
            fate: Fate::Moved(placement),
            ..self.changes_of(actor.owner, actor.name)
        });
        self.replica.iter_mut().for_each(|replica| _ = replica.own.insert(id));
        self.herald(id, streamer);
        Ok(id)
    }

    /// Has an actor that has just been spawned be looked for.
    pub(super) fn herald(&mut self, id: ActorId, streamer: &Streamer) {
        self.forget(id);
        // Its children may be among them.
        while let Some(unknown) = self.archive.next_unknown() {
            self.forget(unknown);
        }
        self.renew_recalls(streamer);
        self.rovers.reaches.clear();
    }

    pub(crate) fn destroy(
        &mut self,
        actor: ActorName<'_>,
        streamer: &mut Streamer,
    ) -> Result<(), StateError> {
        let live = self.find_loose(actor, streamer)?;
        let tags =
            live.and_then(|it| self.cooked(it, streamer)).map(|it| it.tags().map(String::from).collect());
        if let OriginRef::Spawned { .. } = self.origin_of(actor.owner, actor.name) {
            self.unspawn(actor, EndReason::Destroyed, streamer);
            return Ok(());
        }
        self.take_away(actor, streamer);
        let gone =
            Changes { fate: Fate::Destroyed, fields: Vec::new(), ..self.changes_of(actor.owner, actor.name) };
        match tags {
            Some(_) => self.rewrite(&Changes { tags, ..gone }),
            None => self.alter(actor, streamer, |changes| *changes = gone)?,
        }
        Ok(())
    }

    /// Has an actor that was not spawned leave for good. Its record is to say so next.
    pub(super) fn take_away(&mut self, actor: ActorName<'_>, streamer: &mut Streamer) {
        let id = actor.id();
        if let Some(role) = self.roles.get_mut(&id) {
            role.presence = Presence::Away;
            self.unspawn(actor, EndReason::Destroyed, streamer);
        }
        self.entities.find(id).into_iter().for_each(|entity| self.send_off(entity, EndReason::Destroyed));
        self.sleep(id, streamer);
    }

    /// Leaves no trace of a spawned actor, nor of the children that are still with it.
    pub(crate) fn unspawn(&mut self, actor: ActorName<'_>, reason: EndReason, streamer: &mut Streamer) {
        let id = actor.id();
        if let Some(cell) = self.rovers.awake.get(&id).map(|rover| rover.cell) {
            for row in 0..streamer.arrived(cell).end {
                let seated = self.seats.get(Seat { cell, row });
                if let Some(entity) =
                    seated.filter(|&it| self.entities.seat(it).is_some_and(|it| it.cell == cell))
                {
                    // A child that has just been moved is no longer with it.
                    if self.rover_of(entity).is_none() && self.entities.is_displaced(entity) {
                        self.follow_move(entity, streamer);
                    }
                    if self.wandering.contains(&entity) {
                        self.capture(entity, streamer);
                    } else {
                        self.send_off(entity, reason);
                    }
                }
            }
        }
        self.sleep(id, streamer);
        self.erase(id);
        // A server tells of each child by itself.
        let is_own = self.replica.as_mut().is_none_or(|replica| replica.own.remove(&id));
        for child in Vec::from_iter(self.children_of(id)) {
            if self.store.get(child).is_none_or(|record| record.fate().position().is_none()) {
                if is_own || self.store.get(child).is_none() {
                    self.children.remove(&(id, child));
                    self.erase(child);
                }
                self.forget(child);
            }
        }
        self.forget(id);
        self.renew_recalls(streamer);
    }

    /// Changes an actor that is not live.
    fn alter(
        &mut self,
        actor: ActorName<'_>,
        streamer: &mut Streamer,
        change: impl FnOnce(&mut Changes),
    ) -> Result<(), StateError> {
        streamer.owner(actor.owner).ok_or_else(|| StateError::NoOwner { owner: actor.owner.into() })?;
        let mut changes = self.changes_of(actor.owner, actor.name);
        change(&mut changes);
        self.amend(changes, streamer);
        Ok(())
    }
}
