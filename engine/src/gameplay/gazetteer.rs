//! The fixtures of every mounted pack, with the world's ids, as they are now.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DAffine3;

use super::chart::square_of;
use crate::entity::Placement;
use crate::pack::gameplay::{Fixture, Gameplay};
use crate::pack::{ActorId, GridId, LayerId, LayerLogic, SpaceId, State};
use crate::persist::{ActorName, Fate, Persistence};
use crate::stream::{Layers, MountId, Streamer};

/// A mount that has any gameplay.
#[derive(Clone, Debug)]
pub(super) struct Book {
    pub owner: Arc<str>,
    pub gameplay: Arc<Gameplay>,
    mount: Option<MountId>,
    to_world: DAffine3,
}

impl Book {
    /// The base pack first, and then in the order of mounting.
    pub(super) fn all(streamer: &Streamer) -> Vec<Self> {
        let mounts =
            streamer.catalog.staying().filter(|mount| *mount.settings().gameplay != Gameplay::default());
        let mut books = Vec::from_iter(mounts.map(|mount| Self {
            owner: mount.name.clone(),
            gameplay: mount.settings().gameplay.clone(),
            mount: mount.id,
            to_world: mount.to_world,
        }));
        books.sort_by_key(|book| book.mount);
        books
    }
}

impl PartialEq for Book {
    fn eq(&self, other: &Self) -> bool {
        self.mount == other.mount && Arc::ptr_eq(&self.gameplay, &other.gameplay)
    }
}

/// A position among the entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct EntryId(pub u32);

/// A position among the distinct sets of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TermsId(u32);

#[derive(Debug)]
pub(super) struct Entry {
    pub id: ActorId,
    book: u32,
    fixture: u32,
    pub grid: GridId,
    pub space: SpaceId,
    pub terms: TermsId,
    pub placement: Placement,
    pub is_destroyed: bool,
    pub is_in_play: bool,
}

#[derive(Debug)]
struct Terms {
    layers: Vec<LayerId>,
    logic: LayerLogic,
    state: State,
}

#[derive(Debug, Default)]
pub(super) struct Gazetteer {
    pub books: Vec<Book>,
    /// Neighbours are together.
    entries: Vec<Entry>,
    by_actor: HashMap<ActorId, EntryId>,
    terms: Vec<Terms>,
    /// That of the layers, when the terms last had their states.
    version: Option<u64>,
}

impl Gazetteer {
    /// Each entry is as it was cooked, until it is [followed](Self::follow).
    pub(super) fn new(books: Vec<Book>, streamer: &Streamer) -> Self {
        let (world, mut entries, mut terms) = (&streamer.catalog.settings, Vec::new(), Vec::new());
        let layers: HashMap<_, _> = world.layers.iter().map(|it| &it.name).zip((0..).map(LayerId)).collect();
        for (book, Book { owner, gameplay, mount, to_world }) in (0..).zip(&books) {
            let own = streamer.catalog.mount_with(*mount).expect("it is staying").settings();
            let grids =
                own.grids.iter().map(|grid| world.find_grid(&grid.name).expect("a mount declares its grids"));
            let (grids, mut distinct) =
                (Vec::from_iter(grids.map(|it| (it, world.space_of(it)))), HashMap::default());
            for (fixture, Fixture { actor, transform, grid, layers: own_layers, .. }) in
                (0..).zip(&gameplay.fixtures)
            {
                let terms = *distinct.entry(own_layers).or_insert_with(|| {
                    let layers =
                        own_layers.iter().map(|layer| layers[&own.layers[layer.index()].name]).collect();
                    terms.push(Terms { layers, logic: own.layer_logic, state: State::Unloaded });
                    TermsId(terms.len() as u32 - 1)
                });
                let (id, placement, (grid, space)) =
                    (ActorId::owned(owner, actor), (*to_world * *transform).into(), grids[grid.index()]);
                entries.push(Entry {
                    id,
                    book,
                    fixture,
                    grid,
                    space,
                    terms,
                    placement,
                    is_destroyed: false,
                    is_in_play: false,
                });
            }
        }
        entries.sort_by_cached_key(|entry| square_of(entry.placement.position));
        let by_actor = entries.iter().map(|entry| entry.id).zip((0..).map(EntryId)).collect();
        Self { books, entries, by_actor, terms, version: None }
    }

    pub(super) fn ids(&self) -> impl ExactSizeIterator<Item = EntryId> + use<> {
        (0..self.entries.len() as u32).map(EntryId)
    }

    pub(super) fn find(&self, id: ActorId) -> Option<EntryId> {
        self.by_actor.get(&id).copied()
    }

    pub(super) fn book(&self, id: EntryId) -> &Book {
        &self.books[self[id].book as usize]
    }

    pub(super) fn fixture(&self, id: EntryId) -> &Fixture {
        &self.book(id).gameplay.fixtures[self[id].fixture as usize]
    }

    pub(super) fn name(&self, id: EntryId) -> ActorName<'_> {
        ActorName::owned(&self.book(id).owner, &self.fixture(id).actor)
    }

    /// The highest that its layers allow, as of the last [refresh](Self::refresh).
    #[inline]
    pub(super) fn state(&self, terms: TermsId) -> State {
        self.terms[terms.0 as usize].state
    }

    /// Whether it would be in play if a source were near.
    pub(super) fn is_live(&self, id: EntryId) -> bool {
        !self[id].is_destroyed && self.state(self[id].terms) == State::Activated
    }

    pub(super) fn refresh(&mut self, layers: &Layers) {
        if self.version.replace(layers.version()) != Some(layers.version()) {
            self.terms.iter_mut().for_each(|terms| terms.state = layers.cap(&terms.layers, terms.logic));
        }
    }

    /// Brings an entry up to date with its entity, or else with its record.
    pub(super) fn follow(&mut self, id: EntryId, state: &Persistence) {
        let (entity, fate) = (state.entities.find(self[id].id), state.fate(self[id].id));
        let live = entity.and_then(|entity| state.entities.placement(entity));
        let placement = match (live, fate) {
            // The commit will put back one that is not finite.
            (Some(&placement), _) => {
                if placement.is_finite() {
                    placement
                } else {
                    self[id].placement
                }
            }
            (_, Fate::Moved(placement)) => placement,
            _ => (self.book(id).to_world * self.fixture(id).transform).into(),
        };
        let entry = &mut self.entries[id.0 as usize];
        (entry.placement, entry.is_destroyed) = (placement, fate == Fate::Destroyed);
        entry.is_in_play = entity.is_some_and(|entity| state.entities.is_playing(entity));
    }
}

impl std::ops::Index<EntryId> for Gazetteer {
    type Output = Entry;

    #[inline]
    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}
