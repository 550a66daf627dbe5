//! The smart objects of a world, their slots, and where they are.

use foldhash::HashMap;
use glam::DAffine3;

use super::board::{Board, SeatId};
use crate::entity::Placement;
use crate::gameplay::chart::Chart;
use crate::gameplay::gazetteer::{EntryId, Gazetteer, TermsId};
use crate::gameplay::judge::Judge;
use crate::pack::gameplay::{ObjectDefinition, SlotDefinition};
use crate::pack::{ActorId, SpaceId};

#[derive(Debug)]
pub(super) struct Kind {
    pub definition: ObjectDefinition,
    /// A bit for each slot whose condition failed in the last update.
    closed: u64,
}

impl Kind {
    #[inline]
    pub(super) fn is_open(&self, nth: u8) -> bool {
        self.closed >> nth & 1 == 0
    }
}

/// What many objects have in common, and a search tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sort {
    pub kind: usize,
    /// Their actors' and their definition's.
    pub tags: Vec<String>,
    pub terms: TermsId,
    pub space: SpaceId,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Listing {
    pub actor: ActorId,
    pub sort: u32,
    /// That of its first slot.
    pub seat: SeatId,
    pub is_in_play: bool,
}

#[derive(Debug, Default)]
pub(in crate::gameplay) struct Stock {
    pub(super) kinds: Vec<Kind>,
    /// Those that have a slot with a condition.
    conditional: Vec<usize>,
    pub(super) sorts: Vec<Sort>,
    /// By entry.
    listings: Vec<Option<Listing>>,
    /// By seat.
    entries: Vec<EntryId>,
    pub(super) chart: Chart<Listing>,
    pub(super) board: Board,
}

/// A slot, whether or not its object is there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot<'a> {
    pub entry: EntryId,
    pub kind: &'a Kind,
    pub nth: u8,
}

impl<'a> Spot<'a> {
    pub(super) fn definition(self) -> &'a SlotDefinition {
        &self.kind.definition.slots[usize::from(self.nth)]
    }

    pub(super) fn placement(self, object: Placement) -> Placement {
        (DAffine3::from(object) * self.definition().offset).into()
    }
}

impl Stock {
    /// No object is on the chart until it is [filed](Self::file). One whose own pack lacks its definition has the base's.
    pub(in crate::gameplay) fn new(gazetteer: &Gazetteer) -> Self {
        let (mut stock, mut kinds, mut sorts) = (Self::default(), HashMap::default(), HashMap::default());
        for book in &gazetteer.books {
            for definition in &book.gameplay.smart_objects {
                kinds.insert((&*book.owner, &*definition.name), stock.kinds.len());
                stock
                    .conditional
                    .extend(definition.slots.iter().any(|it| it.when.is_some()).then_some(stock.kinds.len()));
                stock.kinds.push(Kind { definition: definition.clone(), closed: 0 });
            }
        }
        for id in gazetteer.ids() {
            let (entry, fixture, owner) = (&gazetteer[id], gazetteer.fixture(id), &*gazetteer.book(id).owner);
            let kind = fixture
                .smart_object
                .as_deref()
                .and_then(|it| kinds.get(&(owner, it)).or(kinds.get(&("", it))));
            stock.listings.push(kind.map(|&kind| {
                let definition = &stock.kinds[kind].definition;
                let tags = [&fixture.tags[..], &definition.tags].concat();
                let sort = *sorts
                    .entry(Sort { kind, tags, terms: entry.terms, space: entry.space })
                    .or_insert_with_key(|sort| {
                        stock.sorts.push(sort.clone());
                        stock.sorts.len() as u32 - 1
                    });
                let seat = SeatId(stock.entries.len() as u32);
                stock.entries.extend(std::iter::repeat_n(id, definition.slots.len()));
                Listing { actor: entry.id, sort, seat, is_in_play: false }
            }));
        }
        Self { board: Board::new(stock.entries.len()), ..stock }
    }

    /// Puts an entry's object, if it has one, where its actor is.
    pub(in crate::gameplay) fn file(&mut self, id: EntryId, gazetteer: &Gazetteer) {
        if let Some(listing) = self.listings[id.0 as usize] {
            let entry = &gazetteer[id];
            let pin = (entry.placement.position, Listing { is_in_play: entry.is_in_play, ..listing });
            self.chart.put(id.0, (!entry.is_destroyed).then_some(pin));
        }
    }

    /// Opens and closes the slots that have conditions.
    pub(in crate::gameplay) fn keep_hours(&mut self, judge: Judge<'_>) {
        for &kind in &self.conditional {
            let Kind { definition: ObjectDefinition { name, slots, .. }, closed } = &mut self.kinds[kind];
            let is_closed = |slot: &SlotDefinition| u64::from(!judge.allows(slot.when.as_ref(), name, None));
            *closed = slots.iter().rev().fold(0, |bits, slot| bits << 1 | is_closed(slot));
        }
    }

    /// Whether a job has claimed, used or released a slot since the world last looked.
    pub(in crate::gameplay) fn has_changed(&self) -> bool {
        self.board.has_changed()
    }

    pub(super) fn spot(&self, seat: SeatId) -> Spot<'_> {
        let entry = self.entries[seat.0 as usize];
        let listing = self.listings[entry.0 as usize].expect("only objects have seats");
        Spot { entry, kind: self.kind_of(listing), nth: (seat.0 - listing.seat.0) as u8 }
    }

    #[inline]
    pub(super) fn kind_of(&self, listing: Listing) -> &Kind {
        &self.kinds[self.sorts[listing.sort as usize].kind]
    }

    /// That of an object's slot of this name.
    pub(super) fn find_seat(&self, object: ActorId, slot: &str, gazetteer: &Gazetteer) -> Option<SeatId> {
        let listing = self.listings[gazetteer.find(object)?.0 as usize]?;
        let nth = self.kind_of(listing).definition.slots.iter().position(|it| it.name == slot)?;
        Some(SeatId(listing.seat.0 + nth as u32))
    }
}
