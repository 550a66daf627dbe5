//! Takes on the actors of a save, which may be older than the packs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::archive::Errand;
use super::capture::home_of;
use super::cues::Act;
use super::dossier::items_mut;
use super::{ActorName, Changes, EndReason, Origin, OriginRef, Persistence, Presence, Store};
use crate::pack::{ActorId, Settings, Value};
use crate::stream::Streamer;

/// Saved state that nothing in the world takes. It is kept, and goes into later saves, in case its owner returns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is the name of what it is named for")]
pub enum Ownerless {
    /// All of that of a mount or a generator that is not there, which has changed this many actors.
    Owner { owner: String, actors: usize },
    /// That of an actor that its pack no longer has, or whose prefab it no longer has.
    Actor { owner: String, name: String },
    /// Values of a field that is no longer declared, is not persistent, or cannot hold them.
    Field { component: String, field: String },
    /// The state of a layer that is not declared.
    Layer { name: String },
    /// A schedule that was played, and is not declared.
    Schedule { name: String },
    /// A section of the save, such as `agents/NAME` for a population that has not been added.
    Section { name: String },
}

impl fmt::Display for Ownerless {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner { owner, actors } => write!(f, "`{owner}`, with changes to {actors} of its actors"),
            Self::Actor { owner, name } => write!(f, "the actor {}", ActorName::owned(owner, name)),
            Self::Field { component, field } => write!(f, "the field `{component}.{field}`"),
            Self::Layer { name } => write!(f, "the layer `{name}`"),
            Self::Schedule { name } => write!(f, "the schedule `{name}`"),
            Self::Section { name } => write!(f, "the section `{name}`"),
        }
    }
}

/// The renames that every record has been through.
#[derive(Debug, Default)]
pub(super) struct Followed {
    /// By their old ids.
    actors: HashSet<ActorId>,
    /// A world's components are only ever added to.
    fields: usize,
}

impl Persistence {
    /// The records as they are now.
    pub(crate) fn snapshot(&mut self, streamer: &mut Streamer) -> Store {
        self.capture_all(streamer);
        self.store.clone()
    }

    /// Every actor leaves, with nothing kept, and arrives again as `store` has it. No cell is read again.
    pub(crate) fn load(&mut self, store: Store, streamer: &mut Streamer) {
        Vec::from(self.entities.all()).into_iter().for_each(|entity| self.entities.unlist(entity));
        for cell in streamer.present_cells() {
            let batch = streamer.arrived(cell);
            self.cues.extend([(Act::End(EndReason::SaveLoaded), batch), (Act::Leave, batch)]);
        }
        self.call_back_all(streamer);
        self.wandering.clear();
        self.ownerless.clear();
        self.roles.values_mut().for_each(|role| role.presence = Presence::Away);
        self.sleep_all(|_| true, streamer);
        (self.store, self.checks, self.followed) = (store, Default::default(), Followed::default());
        self.follow_renames(streamer);
        self.index();
        streamer.present_cells().for_each(|cell| self.retag(streamer.arrived(cell), streamer));
        self.inquire_afresh(streamer);
    }

    fn index(&mut self) {
        let records = || self.store.iter();
        self.register = records().filter_map(|(id, it)| Some((id, it.fate().position()?))).collect();
        let parent = |it: super::Record<'_>| Some(ActorId::owned(it.owner(), it.origin().parent(it.name())?));
        self.children = records().filter_map(|(id, record)| Some((parent(record)?, id))).collect();
        self.checks.pending = records().filter(|(_, it)| it.tags().is_none()).map(|(id, _)| id).collect();
    }

    fn sleep_all(&mut self, is_chosen: impl Fn(ActorName<'_>) -> bool, streamer: &mut Streamer) {
        let chosen = self.rovers.awake.keys().filter(|&&id| self.name_of(id).is_none_or(&is_chosen));
        BTreeSet::from_iter(chosen.copied()).into_iter().for_each(|id| self.sleep(id, streamer));
    }

    /// Follows the coming, going or change of a pack or a generator.
    pub(crate) fn owners_changed(&mut self, streamer: &mut Streamer) {
        self.entities.extend(&streamer.catalog.settings);
        if self.follow_renames(streamer) {
            self.index();
        }
        let owners =
            BTreeSet::from_iter(self.rovers.awake.keys().filter_map(|&id| Some(self.name_of(id)?.owner)));
        let gone =
            Vec::from_iter(owners.into_iter().filter(|it| streamer.owner(it).is_none()).map(String::from));
        self.sleep_all(|actor| gone.iter().any(|owner| owner == actor.owner), streamer);
        self.inquire_afresh(streamer);
    }

    pub(super) fn inquire_afresh(&mut self, streamer: &Streamer) {
        self.journal.is_void = true;
        self.archive.forget_all();
        self.register.declassify();
        self.rovers.reaches.clear();
        BTreeSet::from_iter(self.rovers.awake.keys().copied())
            .into_iter()
            .for_each(|id| self.inquire_after(Errand::Fetch, id, streamer));
        self.recalls.are_stale = true;
        self.renew_recalls(streamer);
        self.ask_for_checks(streamer);
    }

    /// Gives actors, components and fields the names that they have now, unless there is state under those.
    /// Returns whether any record has changed.
    fn follow_renames(&mut self, streamer: &mut Streamer) -> bool {
        let mut old_ids = Vec::new();
        for mount in streamer.catalog.staying() {
            old_ids.extend(mount.settings().renames.iter().map(|it| ActorId::owned(&mount.name, &it.from)));
        }
        let now = Followed {
            actors: old_ids.iter().copied().collect(),
            fields: renamed_fields(&streamer.catalog.settings).len(),
        };
        let before = std::mem::replace(&mut self.followed, now);
        if before.fields == self.followed.fields && before.actors.is_superset(&self.followed.actors) {
            return false;
        }
        // The last version of a pack may still be leaving.
        for id in old_ids {
            let is_listed = self.store.get(id).is_none_or(|record| record.origin() == OriginRef::Listed);
            self.entities
                .find(id)
                .filter(|_| is_listed)
                .into_iter()
                .for_each(|it| self.dismiss(it, streamer));
        }
        self.rename(streamer)
    }

    fn rename(&mut self, streamer: &Streamer) -> bool {
        let mut actors = HashMap::default();
        for mount in streamer.catalog.staying() {
            let renames = mount.settings().renames.iter();
            actors.extend(renames.map(|it| (ActorId::owned(&mount.name, &it.from), (&*mount.name, &it.to))));
        }
        let fields = renamed_fields(&streamer.catalog.settings);
        let is_touched = |(id, record): &(ActorId, super::Record<'_>)| {
            actors.contains_key(id)
                || record.fields().any(|(component, field, value)| {
                    fields.contains_key(&(component, field))
                        || matches!(value, Value::Actor(Some(_)) | Value::List(_))
                })
        };
        let renamed = |old: &Changes| {
            let mut new = old.clone();
            let is_free =
                |&(owner, name): &(&str, &String)| self.store.get(ActorId::owned(owner, name)).is_none();
            if let Some((_, name)) =
                actors.get(&old.id()).filter(|it| old.origin == Origin::Listed && is_free(it))
            {
                new.name.clone_from(name);
            }
            for change in &mut new.fields {
                let now = fields.get(&(change.component.as_str(), change.field.as_str())).copied();
                if let Some(now) =
                    now.filter(|&now| !old.fields.iter().any(|it| (&*it.component, &*it.field) == now))
                {
                    (change.component, change.field) = (now.0.into(), now.1.into());
                }
                for item in items_mut(&mut change.value) {
                    if let Value::Actor(Some(id)) = item {
                        *id = actors.get(id).map_or(*id, |(owner, name)| ActorId::owned(owner, name));
                    }
                }
            }
            (new != *old).then_some(new)
        };
        let changed = Vec::from_iter(
            self.store
                .iter()
                .filter(is_touched)
                .filter_map(|(id, it)| Some((id, renamed(&it.to_changes())?))),
        );
        for (id, changes) in &changed {
            self.store.remove(*id);
            self.store.insert(changes);
        }
        !changed.is_empty()
    }

    /// This reads the packs' tables of actors.
    pub(crate) fn ownerless(&self, streamer: &Streamer) -> BTreeSet<Ownerless> {
        let (mut found, mut by_owner) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        self.store.iter().for_each(|(_, record)| by_owner.entry(record.owner()).or_default().push(record));
        for (name, records) in by_owner {
            let Some(owner) = streamer.owner(name) else {
                found.insert(Ownerless::Owner { owner: name.into(), actors: records.len() });
                continue;
            };
            let listed = records.iter().filter(|it| it.origin() == OriginRef::Listed);
            let is_in_a_cell = |actor: &&str| !self.roles.contains_key(&ActorId::owned(name, actor));
            let listed = Vec::from_iter(listed.map(|it| it.name()).filter(is_in_a_cell));
            // A table that cannot be read fails the actors that need it, and says nothing of the others.
            let places = owner.locate(&listed).unwrap_or_default();
            let unlisted =
                listed.iter().zip(places).filter(|(_, place)| place.is_none()).map(|(name, _)| *name);
            let unmade = records.iter().filter(|record| match record.origin() {
                OriginRef::Spawned { prefab: Some(prefab) } | OriginRef::Child { prefab, .. } => {
                    !owner.has_prefab(prefab)
                }
                _ => false,
            });
            let actors = unlisted.chain(unmade.map(|record| record.name()));
            found.extend(actors.map(|actor| Ownerless::Actor { owner: name.into(), name: actor.into() }));
            let fields = records.iter().flat_map(|record| record.fields());
            let homeless = fields.filter(|saved| home_of(&streamer.catalog.settings, saved).is_none());
            found.extend(homeless.map(|it| Ownerless::Field { component: it.0.into(), field: it.1.into() }));
        }
        found
    }
}

/// The names that a component and a field have now, by each pair of names that they have had.
fn renamed_fields(settings: &Settings) -> HashMap<(&str, &str), (&str, &str)> {
    fn names<'a>(now: &'a String, before: &'a [String]) -> impl Iterator<Item = &'a str> + Clone {
        before.iter().chain([now]).map(String::as_str)
    }
    let mut renamed = HashMap::default();
    for (component, field) in
        settings.components.iter().flat_map(|it| it.fields.iter().map(move |field| (it, field)))
    {
        let now = (component.name.as_str(), field.name.as_str());
        for component in names(&component.name, &component.renamed_from) {
            let pairs = names(&field.name, &field.renamed_from).map(|field| (component, field));
            renamed.extend(pairs.filter(|&pair| pair != now).map(|pair| (pair, now)));
        }
    }
    renamed
}
