//! Takes the actors that have a tag back to their cooked or generated state.

use super::{Changes, EndReason, Fate, Origin, Persistence};
use crate::entity::Seat;
use crate::pack::{ActorId, ComponentSchema, Scope};
use crate::stream::Streamer;

/// The state that a [reset](crate::World::reset) takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reset<'a> {
    /// All of it.
    All,
    /// Moves and destruction.
    Place,
    /// The fields of the component of this name.
    Component(&'a str),
}

impl Persistence {
    pub(crate) fn reset(&mut self, tag: &str, what: Reset<'_>, streamer: &mut Streamer) {
        self.capture_all(streamer);
        let has_tag =
            |record: &super::Record<'_>| record.tags().is_some_and(|mut tags| tags.any(|it| it == tag));
        let tagged =
            Vec::from_iter(self.store.iter().filter(|(_, it)| has_tag(it)).map(|(_, it)| it.to_changes()));
        for mut changes in tagged {
            let id = changes.id();
            changes.fields.retain(|it| {
                what == Reset::Place || matches!(what, Reset::Component(name) if it.component != name)
            });
            if matches!(what, Reset::All | Reset::Place) && std::mem::take(&mut changes.fate) != Fate::InPlace
            {
                self.recall_from_afar(id, changes.origin != Origin::Listed, streamer);
                if self.is_bereft(&changes) {
                    self.erase(id);
                    continue;
                }
            }
            self.rewrite(&changes);
        }
        if what != Reset::Place {
            self.revert_live(tag, what, streamer);
        }
        if matches!(what, Reset::All | Reset::Place) {
            self.renew_recalls(streamer);
            self.call_back_all(streamer);
        }
    }

    /// Has an actor leave where it has moved to. It is back once its record says so, and its cell has called it.
    pub(super) fn recall_from_afar(&mut self, id: ActorId, is_made: bool, streamer: &mut Streamer) {
        self.entities.find(id).into_iter().for_each(|entity| self.send_off(entity, EndReason::Reset));
        self.sleep(id, streamer);
        // A child's dossier may have been made where it had moved to.
        if is_made {
            self.forget(id);
        }
    }

    /// Whether it has no place to go back to: it was spawned, or with an actor that is gone.
    fn is_bereft(&self, Changes { owner, name, origin, .. }: &Changes) -> bool {
        let is_gone = |parent| self.name_of(ActorId::owned(owner, parent)).is_none();
        matches!(origin, Origin::Spawned { .. }) || origin.borrowed().parent(name).is_some_and(is_gone)
    }

    fn revert_live(&mut self, tag: &str, what: Reset<'_>, streamer: &Streamer) {
        let is_chosen =
            |schema: &ComponentSchema| !matches!(what, Reset::Component(name) if name != schema.name);
        for cell in streamer.present_cells() {
            let scope = Scope::of_owner(streamer.catalog.owner_of(cell).1);
            for (row, actor) in (0..).zip(streamer.actors(cell, 0..usize::MAX).iter()) {
                let seated = actor.tags().any(|it| it == tag).then(|| self.seats.get(Seat { cell, row }));
                if let Some(entity) = seated.flatten() {
                    self.entities.revert(entity, (actor, scope), is_chosen);
                }
            }
        }
    }

    pub(super) fn call_back_all(&mut self, streamer: &Streamer) {
        streamer.present_cells().for_each(|cell| self.call_back(cell, streamer));
    }
}
