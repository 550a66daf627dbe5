//! All the state of a world's actors, loaded or not, and its part in a frame.

use std::collections::{BTreeSet, VecDeque};

use cellstream_jobs::Scheduler;
use foldhash::{HashMap, HashSet};
use glam::DVec3;

use super::archive::{Archive, Errand};
use super::checks::Checks;
use super::cues::Cues;
use super::journal::{Journal, Replica};
use super::loading::Followed;
use super::recall::Recalls;
use super::register::Register;
use super::rovers::Rovers;
use super::seats::Seats;
use super::{Role, Store};
use crate::entity::{Entities, Entity, Placement};
use crate::pack::{ActorId, Settings};
use crate::stream::{Batch, Motion, Streamer};

/// The memory of actors' state, which is outside the budget for cells and assets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateUsage {
    /// The columns of loaded actors, at their peak.
    pub entity_bytes: usize,
    /// How many actors are known to differ from what was cooked or generated.
    pub changed_actors: usize,
    /// What their differences take.
    pub change_bytes: usize,
}

/// An actor's entity has its state while it is *live*: from its arrival until it leaves or is destroyed. Otherwise
/// the store has, and the archive knows the rest.
#[derive(Debug)]
pub(crate) struct Persistence {
    pub(crate) entities: Entities,
    pub(super) store: Store,
    /// The records that have a position.
    pub(super) register: Register,
    /// Each spawned actor with each of its children that has had a record or a dossier.
    pub(super) children: BTreeSet<(ActorId, ActorId)>,
    pub(super) archive: Archive,
    pub(super) checks: Checks,
    pub(super) followed: Followed,
    pub(super) recalls: Recalls,
    /// The actors that were written to while unloaded, and have turned out not to exist.
    pub(crate) ownerless: VecDeque<ActorId>,
    pub(super) rovers: Rovers,
    /// That of each character.
    pub(super) roles: HashMap<ActorId, Role>,
    /// The entities that have moved, and have yet to get cells of their own.
    pub(super) wandering: HashSet<Entity>,
    pub(super) seats: Seats,
    pub(super) cues: Cues,
    /// What the last event said had left.
    pub(super) departed: Option<Batch>,
    /// The most actors in an event.
    pub(super) batch: u32,
    pub(super) journal: Journal,
    /// If the world follows a server.
    pub(super) replica: Option<Replica>,
    /// Scratch.
    pub(super) names: [String; 2],
}

impl Persistence {
    pub(crate) fn new(settings: &Settings, jobs: &Scheduler, batch: u32) -> Self {
        Self {
            entities: Entities::new(settings),
            store: Store::default(),
            register: Register::default(),
            children: BTreeSet::new(),
            archive: Archive::new(jobs),
            checks: Checks::default(),
            followed: Followed::default(),
            recalls: Recalls::default(),
            ownerless: VecDeque::new(),
            rovers: Rovers::default(),
            roles: HashMap::default(),
            wandering: HashSet::default(),
            seats: Seats::new(),
            cues: Cues::new(),
            departed: None,
            batch,
            journal: Journal::default(),
            replica: None,
            names: Default::default(),
        }
    }

    /// Finds what has been written since the last commit, and has cells follow the actors that have moved.
    pub(crate) fn commit(&mut self, streamer: &mut Streamer) {
        self.carry_children(streamer);
        self.entities.commit();
        self.note_writes();
        (0..self.entities.moved().len())
            .for_each(|nth| self.follow_move(self.entities.moved()[nth], streamer));
    }

    /// Comes just before the streamer's update.
    pub(crate) fn update(&mut self, streamer: &mut Streamer) {
        streamer.sources.follow(|id| {
            let Placement { position, basis, .. } = *self.entities.placement(self.entities.find(id)?)?;
            Some(Motion::to(position).facing(basis.z_axis.as_dvec3().try_normalize().unwrap_or(DVec3::Z)))
        });
        self.take_findings(streamer);
        self.muster(streamer);
        self.archive.send();
        self.archive.tidy(|id| self.rovers.awake.contains_key(&id) || self.recalls.holds(id));
        streamer.set_unopened(self.rovers.due.len());
    }

    /// Returns whether any query is still under way.
    pub(crate) fn take_findings(&mut self, streamer: &mut Streamer) -> bool {
        while let Some(id) = self.archive.receive(Errand::Fetch) {
            self.verify(id, streamer);
            self.deliver(id, streamer);
        }
        self.take_checks(streamer);
        self.archive.send();
        self.archive.is_busy()
    }

    pub(crate) fn is_looking_up(&self) -> bool {
        self.archive.is_busy()
    }

    /// Whether every rover that has been found near a source has its cell.
    pub(crate) fn is_mustered(&self) -> bool {
        self.rovers.due.is_empty()
    }

    pub(crate) fn is_settled(&self, streamer: &Streamer) -> bool {
        let is_told = self.cues.is_empty() && self.ownerless.is_empty() && self.recalls.are_told();
        let is_mustered = self.is_mustered() && !self.is_search_due(streamer);
        is_told && is_mustered && self.departed.is_none() && !self.archive.is_busy()
    }

    pub(crate) fn usage(&self) -> StateUsage {
        let Self { entities, store, .. } = self;
        StateUsage {
            entity_bytes: entities.bytes(),
            changed_actors: store.len(),
            change_bytes: store.bytes(),
        }
    }
}
