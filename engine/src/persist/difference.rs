//! How one actor differs from its cooked state now, loaded or not, as far as clients are to know.

use std::collections::BTreeMap;

use super::capture::home_where;
use super::journal::Journal;
use super::{ActorName, Fate, OriginRef, Persistence, Presence};
use crate::pack::{ActorId, Bounds, ComponentId, GridId, Scope, Value};
use crate::stream::{Miss, Streamer};

/// One field of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FieldId {
    pub component: ComponentId,
    pub nth: u32,
}

/// A part of one grid. A source that reaches it may have the actors that stream with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Zone {
    pub grid: Option<GridId>,
    pub bounds: Bounds,
}

impl Zone {
    const EVERYWHERE: Self = Self { grid: None, bounds: Bounds::EMPTY };

    pub(crate) fn is_everywhere(&self) -> bool {
        self.grid.is_none() || self.bounds.is_empty()
    }
}

/// Where an actor is that has not been moved.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Listing {
    At(Zone),
    /// A job is finding out.
    Sought,
    Unknown,
}

/// Why a character is there. A client may see it without seeing its spawner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Posting {
    pub spawner: ActorId,
    pub is_detached: bool,
}

#[derive(Debug)]
pub(crate) struct Difference<'a> {
    pub name: ActorName<'a>,
    pub origin: OriginRef<'a>,
    pub fate: Fate,
    /// Of its replicated components.
    pub fields: Vec<(FieldId, Value)>,
    /// For a character that is present, and not at its spawner.
    pub posting: Option<Posting>,
    pub listing: Listing,
}

impl Persistence {
    /// Starts the change log, with every actor in doubt; or ends it.
    pub(crate) fn log_changes(&mut self, is_open: bool) {
        self.journal = Journal { is_open, is_void: true, noted: Vec::new() };
    }

    /// Empties the log into `noted`. Returns whether any other actor that has differed may have changed too.
    pub(crate) fn take_changes(&mut self, noted: &mut Vec<ActorId>) -> bool {
        // A child is found where its parent is.
        self.journal.noted.iter().for_each(|&id| noted.extend(self.children_of(id)));
        noted.append(&mut self.journal.noted);
        if self.journal.is_void {
            noted.extend(self.store.iter().map(|(id, _)| id));
            noted.extend(self.entities.all().iter().filter_map(|&entity| self.entities.id(entity)));
        }
        std::mem::take(&mut self.journal.is_void)
    }

    /// `None` if it is as it was cooked.
    pub(crate) fn difference<'a>(&'a self, id: ActorId, streamer: &'a Streamer) -> Option<Difference<'a>> {
        let (settings, mut fields) = (&streamer.catalog.settings, Vec::new());
        let mut add =
            |component, nth: usize, value| fields.push((FieldId { component, nth: nth as u32 }, value));
        let name = self.name_of_any(id, streamer)?;
        let fate =
            match self.entities.find(id).and_then(|entity| Some((entity, self.cooked(entity, streamer)?))) {
                Some((entity, cooked)) => {
                    self.entities.for_each_difference(
                        entity,
                        (cooked, Scope::of_owner(name.owner)),
                        |it| it.replicate,
                        add,
                    );
                    self.moved_to(entity, streamer).map_or_else(|| self.fate(id), Fate::Moved)
                }
                None => {
                    let saved = self.store.get(id).into_iter().flat_map(|record| record.fields());
                    let replicated =
                        saved.filter_map(|saved| home_where(settings, &saved, |it| it.replicate));
                    replicated.for_each(|(component, nth, value)| add(component, nth, value));
                    self.fate(id)
                }
            };
        let origin =
            (fate != Fate::InPlace || !fields.is_empty()).then(|| self.origin_of(name.owner, name.name))?;
        Some(Difference {
            name,
            origin,
            fate,
            fields,
            posting: None,
            listing: self.listing(id, name, origin, streamer),
        })
    }

    fn listing(
        &self,
        id: ActorId,
        name: ActorName<'_>,
        origin: OriginRef<'_>,
        streamer: &Streamer,
    ) -> Listing {
        let lead = origin.parent(name.name).map_or(id, |parent| ActorId::owned(name.owner, parent));
        let at = self
            .whereabouts(lead)
            .or(self.whereabouts(id))
            .map_or(Bounds::EMPTY, |it| Bounds::point(it.position));
        if let Some(role) = self.role(lead) {
            let bounds = at.union(Bounds::point(role.placement.position));
            return Listing::At(match role.presence {
                // Maps show whether it lives.
                _ if self.fate(lead) == Fate::Destroyed => Zone::EVERYWHERE,
                Presence::Away => Zone { grid: Some(role.grid), bounds },
                Presence::Attached | Presence::Detached => {
                    Zone { grid: role.home.grid, bounds: bounds.union(role.home.bounds) }
                }
            });
        } else if origin != OriginRef::Listed {
            return Listing::At(Zone { grid: Some(GridId(0)), bounds: at });
        }
        let cell = self.entities.find(id).and_then(|entity| self.entities.seat(entity)).map(|seat| seat.cell);
        match (
            cell.filter(|&cell| !streamer.is_loose(cell)).map(|cell| streamer.catalog.cell(cell)),
            self.archive.get(id),
        ) {
            (Some(cell), _) => {
                Listing::At(Zone { grid: cell.place.map(|place| place.grid), bounds: cell.bounds })
            }
            (_, Some(Ok(dossier))) => {
                Listing::At(Zone { grid: dossier.home.grid, bounds: dossier.home.bounds })
            }
            (_, Some(Err(Miss::NotYet))) => Listing::Sought,
            _ => Listing::Unknown,
        }
    }

    /// The zones of some listed actors. This reads the packs' tables of actors.
    pub(crate) fn locate(&self, ids: &[ActorId], streamer: &Streamer) -> Vec<(ActorId, Zone)> {
        let (mut by_owner, mut found) = (BTreeMap::<_, (Vec<_>, Vec<_>)>::new(), Vec::new());
        for (id, actor) in ids.iter().filter_map(|&id| Some((id, self.name_of_any(id, streamer)?))) {
            by_owner.entry(actor.owner).or_default().extend([(id, actor.name)]);
        }
        for (owner, (ids, names)) in
            by_owner.into_iter().filter_map(|(owner, actors)| Some((streamer.owner(owner)?, actors)))
        {
            // A record that cannot be placed may still mask an actor, and is better sent to all than to none.
            let mut places = owner.locate(&names).unwrap_or_default().into_iter();
            found.extend(ids.into_iter().map(|id| {
                let home = places.next().flatten().and_then(|place| owner.home(place));
                (id, home.map_or(Zone::EVERYWHERE, |home| Zone { grid: home.grid, bounds: home.bounds }))
            }));
        }
        found
    }
}
