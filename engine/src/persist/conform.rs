//! Gives an actor of a client, loaded or not, the state that its server has told of.

use super::capture::home_where;
use super::{Changes, Difference, EndReason, Fate, FieldChange, FieldId, OriginRef, Persistence};
use crate::pack::Scope;
use crate::stream::Streamer;

impl Persistence {
    pub(crate) fn become_replica(&mut self) {
        self.replica = Some(Default::default());
    }

    pub(crate) fn conform(
        &mut self,
        Difference { name, origin, fate, fields, .. }: Difference<'_>,
        streamer: &mut Streamer,
    ) {
        let id = name.id();
        let was_own = self.replica.as_ref().is_some_and(|replica| replica.own.contains(&id));
        let recorded = self.store.get(id).map(|record| record.origin());
        let is_spawned = matches!(origin, OriginRef::Spawned { .. });
        let is_new = was_own || recorded != Some(origin);
        if matches!(recorded, Some(OriginRef::Spawned { .. })) && (is_new || fate.position().is_none()) {
            self.unspawn(name, EndReason::Destroyed, streamer);
        }
        if is_spawned && fate.position().is_none() {
            return;
        }

        let before = self.fate(id);
        let has_moved =
            self.entities.find(id).is_some_and(|entity| self.moved_to(entity, streamer).is_some());
        match fate {
            Fate::Destroyed if before != Fate::Destroyed => self.take_away(name, streamer),
            Fate::InPlace if before != Fate::InPlace || has_moved => {
                self.recall_from_afar(id, origin != OriginRef::Listed, streamer);
                self.replica.iter_mut().for_each(|replica| replica.has_unmasked = true);
            }
            _ => {}
        }

        let (settings, live) = (&streamer.catalog.settings, self.entities.find(id));
        let mut changes = Changes { origin: origin.into(), ..self.changes_of(name.owner, name.name) };
        changes.fields.retain(|it| {
            home_where(settings, &(&it.component, &it.field, it.value.clone()), |it| it.replicate).is_none()
        });
        let told = changes.fields.len();
        changes.fields.extend(fields.into_iter().filter_map(|(FieldId { component, nth }, value)| {
            let schema = settings.components.get(component.index()).filter(|schema| schema.replicate)?;
            let field = schema.fields.get(nth as usize).filter(|field| value.fits(field))?;
            Some(FieldChange { component: schema.name.clone(), field: field.name.clone(), value })
        }));
        // An actor that is still in the cell that lists it gets a cell of its own, and its record a place, in the next commit.
        if live.is_none_or(|entity| self.rover_of(entity).is_some()) {
            changes.fate = fate;
        }
        self.rewrite(&changes);

        if let Some((entity, cooked)) = live.and_then(|entity| Some((entity, self.cooked(entity, streamer)?)))
        {
            self.entities.revert(entity, (cooked, Scope::of_owner(name.owner)), |schema| schema.replicate);
            for FieldChange { component, field, value } in &changes.fields[told..] {
                // The server's actor has the same components, so only a full pool refuses.
                let _ = self.entities.set_field(entity, component, field, value);
            }
        }
        match (fate, live.and_then(|entity| self.entities.placement_mut(entity))) {
            (Fate::Moved(to), Some(live)) => *live = to,
            (Fate::Moved(_), None) if is_spawned && is_new => self.herald(id, streamer),
            (Fate::Moved(to), None) if fate != before => {
                self.steer(id, to, streamer);
                self.rovers.reaches.clear();
            }
            _ => {}
        }
    }

    /// Comes after some actors have been conformed. It takes time for all that are loaded, if any is back in its cell.
    pub(crate) fn finish_conforming(&mut self, streamer: &Streamer) {
        if self.replica.as_mut().is_some_and(|replica| std::mem::take(&mut replica.has_unmasked)) {
            self.renew_recalls(streamer);
            self.call_back_all(streamer);
        }
    }
}
