//! Reads one actor as written, in the world or in a prefab, before it is placed.

use super::asset_ids::AssetIds;
use super::files::Files;
use super::keys::Keys;
use super::names::{Name, Names};
use super::prefabs::PrefabIndex;
use super::settings::Declared;
use super::table::{Item, Table, nearest};
use crate::diagnostic::{Diagnostics, Location};

/// The key that heads an actor in double brackets.
pub(super) const ACTOR: &str = "actor";

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Draft {
    pub id: Name,
    pub renamed_from: Vec<Name>,
    pub keys: Keys,
    /// The actor that it is attached to.
    pub parent: Option<Name>,
    pub prefab: Option<(PrefabIndex, Location)>,
    pub overrides: Vec<Override>,
    /// An error may have cost it its grid, layers or `spatial`, so comparing those would mislead.
    pub doubtful: bool,
}

/// What one instance of a prefab changes in one of its descendants.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Override {
    /// Its id within the prefab.
    pub child: Name,
    pub keys: Keys,
    pub remove: Option<bool>,
}

impl Draft {
    pub(super) fn find_models(&mut self, files: &mut Files<'_>) {
        self.keys.find_model(files);
        self.overrides.iter_mut().for_each(|each| each.keys.find_model(files));
    }

    /// Every place that it records.
    pub(super) fn locations(&mut self) -> impl Iterator<Item = &mut Location> {
        let Self { id, renamed_from, keys, parent, prefab, overrides, doubtful: _ } = self;
        let overriding = overrides.iter_mut().flat_map(|each| each.keys.names().chain([&mut each.child]));
        let names = keys.names().chain([id]).chain(renamed_from).chain(parent).chain(overriding);
        names.map(|name| &mut name.at).chain(prefab.iter_mut().map(|(_, at)| at))
    }

    /// Its own keys, then those of its overrides.
    pub(super) fn all_keys(&self) -> impl Iterator<Item = &Keys> {
        [&self.keys].into_iter().chain(self.overrides.iter().map(|each| &each.keys))
    }
}

/// Reads actors, given everything but other actors that they can name.
#[derive(Clone, Copy, Debug)]
pub(super) struct DraftReader<'a> {
    pub declared: &'a Declared<'a>,
    pub assets: &'a AssetIds<'a>,
    pub prefabs: &'a Names<'a, PrefabIndex>,
    pub diagnostics: &'a Diagnostics,
}

impl DraftReader<'_> {
    /// Beside the keys `others`, a file holds nothing, one actor at its top level, or a list, whose header
    /// may be misspelt.
    pub(super) fn read_top_level(self, top: &mut Table<'_>, others: &[&str]) -> Vec<Draft> {
        let mut own = top.keys().filter(|key| nearest(key, others.iter().copied()).is_none());
        if own.next().is_some() && nearest(ACTOR, top.keys()).is_none() {
            return self.read_actor(top).into_iter().collect();
        }
        for key in ["components", "overrides"] {
            if top.keys().any(|written| written == key)
                && let Some(stray) = top.optional(key)
            {
                stray
                    .error(format!("`{key}` belongs to no actor here"))
                    .help(format!("under `[[actor]]`, write `[actor.{key}.NAME]`"));
            }
        }
        top.optional(ACTOR).map(|actors| actors.tables(|table| self.read_actor(table))).unwrap_or_default()
    }

    fn read_actor(self, table: &mut Table<'_>) -> Option<Draft> {
        let id = table.required("id").and_then(Name::read);
        let renamed_from = Name::old_names(table);
        let keys = Keys::read(table, self.declared, self.assets);
        let parent = table.optional("parent").and_then(Name::read);
        let (prefab, overrides) = (table.optional("prefab"), table.optional("overrides"));
        if let (None, Some(overrides)) = (prefab, overrides) {
            overrides
                .error("`overrides` changes a prefab's children, and this actor has no `prefab`")
                .help("name the prefab, or set the keys on the actor itself");
        }
        let prefab = prefab.and_then(|item| Some((self.prefabs.read(item)?, item.location())));
        let overrides = overrides.and_then(|item| item.table(Table::entries)).into_iter().flatten();
        let overrides = overrides.filter_map(|item| self.read_override(item)).collect();
        Some(Draft { id: id?, renamed_from, keys, parent, prefab, overrides, doubtful: false })
    }

    fn read_override(self, item: Item<'_>) -> Option<Override> {
        const FIXED: [(&str, &str); 5] = [
            ("id", "a child's id is the one in its prefab"),
            ("renamed_from", "set it on the child in its prefab, or on the instance"),
            ("prefab", "remove the child, and place the other prefab as an actor"),
            ("parent", "remove the child, and attach an actor in its place"),
            ("overrides", "name a nested child by its whole id, as in `overrides.\"barn/door\"`"),
        ];
        item.table(|table| {
            for (key, remedy) in FIXED {
                if table.keys().any(|written| written == key)
                    && let Some(fixed) = table.optional(key)
                {
                    fixed.error(format!("an override cannot set `{key}`")).help(remedy);
                }
            }
            let keys = Keys::read(table, self.declared, self.assets);
            let remove = table.optional("remove").and_then(Item::boolean);
            Override { child: Name::of_key(item), keys, remove }
        })
    }
}
