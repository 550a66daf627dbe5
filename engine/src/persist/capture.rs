//! Moves state between entities and the store.

use super::dossier::is_terrain;
use super::{Changes, Fate, OriginRef, Persistence};
use crate::entity::{Actor, Entity, Placement, Seat};
use crate::pack::{ActorId, ComponentId, ComponentSchema, Scope, Settings, Value};
use crate::stream::Streamer;

/// Where a saved field goes today, and its value in that type; or `None` if it has no place.
pub(super) fn home_of(
    settings: &Settings,
    saved: &(&str, &str, Value),
) -> Option<(ComponentId, usize, Value)> {
    home_where(settings, saved, |schema| schema.persist)
}

/// The same, among the components that are chosen.
pub(super) fn home_where(
    settings: &Settings,
    (component, field, value): &(&str, &str, Value),
    is_chosen: impl Fn(&ComponentSchema) -> bool,
) -> Option<(ComponentId, usize, Value)> {
    let id = settings.find_component(component).filter(|id| is_chosen(&settings.components[id.index()]))?;
    let schema = &settings.components[id.index()];
    let nth = schema.find_field(field)?;
    Some((id, nth, value.convert(&schema.fields[nth])?))
}

impl Persistence {
    /// An entity as it was cooked or generated.
    pub(crate) fn cooked<'a>(&self, entity: Entity, streamer: &'a Streamer) -> Option<Actor<'a>> {
        let Seat { cell, row } = self.entities.seat(entity)?;
        streamer.actors(cell, 0..usize::MAX).get(row as usize)
    }

    /// Gives an entity that has just been added its saved fields.
    pub(super) fn restore(&mut self, id: ActorId, seat: Seat, settings: &Settings) {
        let Some((record, entity)) = self.store.get(id).zip(self.seats.get(seat)) else { return };
        for saved in record.fields() {
            if let Some((component, field, value)) = home_where(settings, &saved, |it| self.keeps(it)) {
                self.entities.restore_field(entity, component, field, &value);
            }
        }
    }

    /// Where an entity is, if its record is to say so.
    pub(super) fn moved_to(&self, entity: Entity, streamer: &Streamer) -> Option<Placement> {
        let (id, seat) = self.entities.id(entity).zip(self.entities.seat(entity))?;
        let is_rover =
            || streamer.catalog.runtime.of_cell(seat.cell).is_some() && self.fate(id).position().is_some();
        let is_adrift = || self.entities.is_displaced(entity) || self.wandering.contains(&entity);
        let has_moved = self.has_strayed(entity).unwrap_or_else(|| is_adrift() || is_rover());
        let placement = self.entities.placement(entity).filter(|it| has_moved && it.is_finite());
        placement.filter(|_| !self.cooked(entity, streamer).is_some_and(is_terrain)).copied()
    }

    /// Brings an entity's record up to date. It allocates only if that grows or holds text.
    pub(super) fn capture(&mut self, entity: Entity, streamer: &Streamer) {
        let Some((id, seat)) = self.entities.id(entity).zip(self.entities.seat(entity)) else { return };
        let moved = self.moved_to(entity, streamer);
        if !(moved.is_some() || self.entities.is_written(entity)) || self.is_retired(entity) {
            return;
        }
        let Some(actor) = self.cooked(entity, streamer) else { return };
        let (owner, settings) = (streamer.catalog.owner_of(seat.cell).1, &streamer.catalog.settings);
        let before = self.fate(id);
        let fate = moved.map_or(before, Fate::Moved);

        // What has no place in this version of the actor is kept for one that has.
        // So is what a character has changed, even back to what this spawner gives, since another may give otherwise.
        let keep = |saved: (&str, &str, Value)| {
            let (component, field, _) = saved;
            let value = match home_of(settings, &saved).filter(|_| actor.has(component)) {
                Some(_) => self.role(id).and_then(|_| self.entities.field(entity, component, field).ok())?,
                None => saved.2,
            };
            Some(([component, field].map(String::from), value))
        };
        let kept = Vec::from_iter(self.store.get(id).into_iter().flat_map(|it| it.fields()).filter_map(keep));

        // The origin's names are in the store, which the draft borrows.
        let mut names = std::mem::take(&mut self.names);
        let origin = self.origin_of(owner, actor.name()).copied_into(&mut names);
        let mut draft = self.store.write(id, owner, actor.name(), origin, fate);
        draft.tags(actor.tags());
        kept.iter().for_each(|([component, field], value)| draft.field(component, field, value));
        self.entities.for_each_difference(
            entity,
            (actor, Scope::of_owner(owner)),
            |schema| schema.persist,
            |component, field, value| {
                let schema = &settings.components[component.index()];
                draft.field(&schema.name, &schema.fields[field].name, &value);
            },
        );
        draft.finish();
        self.refile(id, owner, actor.name(), (origin, [before, fate]));
        self.names = names;
        self.entities.mark_clean(entity);
    }

    /// Brings every record up to date.
    pub(super) fn capture_all(&mut self, streamer: &mut Streamer) {
        for nth in 0..self.entities.all().len() {
            let entity = self.entities.all()[nth];
            // Its record is about to say that it has moved, even if it is back by the next commit.
            if self.entities.is_displaced(entity) && self.rover_of(entity).is_none() {
                self.follow_move(entity, streamer);
            }
            self.capture(entity, streamer);
        }
    }

    /// What its record says; or else that it is a child of a spawned prefab or a character, if its name is; or else that it is listed.
    pub(super) fn origin_of<'a>(&'a self, owner: &str, name: &'a str) -> OriginRef<'a> {
        let recorded = self.store.get(ActorId::owned(owner, name)).map(|record| record.origin());
        let as_child = |(at, _): (usize, &str)| {
            let parent = ActorId::owned(owner, &name[..at]);
            let prefab = match self.store.get(parent).map(|record| record.origin()) {
                Some(OriginRef::Spawned { prefab }) => prefab?,
                _ => &self.role(parent)?.spawner.prefab,
            };
            Some(OriginRef::Child { prefab, child: &name[at + 1..] })
        };
        recorded.or_else(|| name.rmatch_indices('/').find_map(as_child)).unwrap_or(OriginRef::Listed)
    }

    /// The record of an actor, or an empty one.
    pub(super) fn changes_of(&self, owner: &str, name: &str) -> Changes {
        let blank = || {
            let origin = self.origin_of(owner, name).into();
            Changes { owner: owner.into(), name: name.into(), origin, ..Changes::default() }
        };
        self.store.get(ActorId::owned(owner, name)).map_or_else(blank, |record| record.to_changes())
    }

    /// Replaces the record of an actor that is not live.
    pub(super) fn rewrite(&mut self, changes: &Changes) {
        let id = changes.id();
        let before = self.fate(id);
        self.store.insert(changes);
        self.refile(id, &changes.owner, &changes.name, (changes.origin.borrowed(), [before, changes.fate]));
    }

    pub(super) fn erase(&mut self, id: ActorId) {
        self.register.refile(id, self.store.get(id).and_then(|record| record.fate().position()), None);
        self.store.remove(id);
        self.journal.note(id);
    }

    /// Keeps the indexes of the store in step with a record that has been written.
    pub(super) fn refile(
        &mut self,
        id: ActorId,
        owner: &str,
        name: &str,
        (origin, fates): (OriginRef<'_>, [Fate; 2]),
    ) {
        self.register.refile(id, fates[0].position(), fates[1].position());
        self.journal.note(id);
        self.children.extend(origin.parent(name).map(|parent| (ActorId::owned(owner, parent), id)));
    }
}

impl Fate {
    pub(crate) fn position(self) -> Option<glam::DVec3> {
        if let Self::Moved(placement) = self { Some(placement.position) } else { None }
    }
}

impl OriginRef<'_> {
    /// For a child called `name`: the name of the spawned actor that it came with.
    pub(super) fn parent(self, name: &str) -> Option<&str> {
        let Self::Child { child, .. } = self else { return None };
        name.strip_suffix(child)?.strip_suffix('/')
    }

    fn copied_into(self, [prefab, child]: &mut [String; 2]) -> OriginRef<'_> {
        let copy = |text: &str, into: &mut String| text.clone_into(into);
        match self {
            Self::Listed => OriginRef::Listed,
            Self::Spawned { prefab: None } => OriginRef::Spawned { prefab: None },
            Self::Spawned { prefab: Some(name) } => {
                copy(name, prefab);
                OriginRef::Spawned { prefab: Some(prefab) }
            }
            Self::Child { prefab: name, child: part } => {
                copy(name, prefab);
                copy(part, child);
                OriginRef::Child { prefab, child }
            }
        }
    }
}
