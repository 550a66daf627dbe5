//! The keys of an actor that make it a fixture: `marker`, `spawner`, `smart_object` and `portal`.
//!
//! Each is `None` unless it is written, and `Some(None)` if it is `false`, by which an override takes it away.

use std::time::Duration;

use cellstream::pack::gameplay::{Condition, MarkerDefinition};
use glam::{DAffine3, DVec3};

use super::{Rules, read_data, read_names};
use crate::source::asset_ids::AssetIds;
use crate::source::components::{Rows, actors_named};
use crate::source::keys::Pose;
use crate::source::limits::MAX_METRES;
use crate::source::names::Name;
use crate::source::settings::Declared;
use crate::source::table::{Item, Table};

/// The longest that a kill can be remembered for, short of always, in seconds.
const MAX_RESPAWN: f64 = 1e9;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::source) struct FixtureKeys {
    pub(super) marker: Option<Option<MarkerDefinition>>,
    pub spawner: Option<Option<SpawnerKeys>>,
    pub(super) smart_object: Option<Option<String>>,
    pub portal: Option<Option<PortalKeys>>,
    /// The length of their text, which bounds the memory of each copy.
    pub bytes: usize,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::source) struct SpawnerKeys {
    pub(super) prefab: Name,
    pub(super) actor: Option<Name>,
    pub(super) offset: DAffine3,
    pub(super) components: Rows,
    pub(super) when: Option<Condition>,
    pub(super) priority: i32,
    pub(super) respawn: Option<Duration>,
    pub(super) marker: Option<MarkerDefinition>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::source) struct PortalKeys {
    pub(super) to: Name,
    pub(super) is_one_way: bool,
}

impl FixtureKeys {
    /// `None` if none is written.
    pub(in crate::source) fn read(
        table: &mut Table<'_>,
        declared: &Declared<'_>,
        assets: &AssetIds<'_>,
    ) -> Option<Box<Self>> {
        let items @ [marker, spawner, smart_object, portal] =
            ["marker", "spawner", "smart_object", "portal"].map(|key| table.optional(key));
        items.into_iter().flatten().next()?;
        let rules = &declared.rules;
        let object = |item: Item<'_>| rules.objects.read(item).and(item.name()).map(String::from);
        let keys = Self {
            marker: marker.map(|item| read_marker(item, rules)),
            spawner: spawner.map(|item| unless_off(item, |item| read_spawner(item, declared, assets))),
            smart_object: smart_object.map(|item| unless_off(item, object)),
            portal: portal.map(|item| unless_off(item, read_portal)),
            bytes: 0,
        };
        let bytes = size_of::<Self>() + postcard::experimental::serialized_size(&keys).unwrap_or_default();
        Some(Box::new(Self { bytes, ..keys }))
    }

    /// Takes each key that `over` has, whole.
    pub(in crate::source) fn overlay(&mut self, over: Self) {
        self.marker = over.marker.or(self.marker.take());
        self.spawner = over.spawner.or(self.spawner.take());
        self.smart_object = over.smart_object.or(self.smart_object.take());
        self.portal = over.portal.or(self.portal.take());
    }

    pub(in crate::source) fn is_empty(&self) -> bool {
        let Self { marker, spawner, smart_object, portal, .. } = self;
        !matches!((marker, spawner), (Some(Some(_)), _) | (_, Some(Some(_))))
            && !matches!((smart_object, portal), (Some(Some(_)), _) | (_, Some(Some(_))))
    }

    pub(in crate::source) fn names(&mut self) -> impl Iterator<Item = &mut Name> {
        let of_spawner = self.spawner.iter_mut().flatten().flat_map(
            |SpawnerKeys { prefab, actor, components, .. }| {
                actors_named(components).chain([prefab]).chain(actor)
            },
        );
        of_spawner.chain(self.portal.iter_mut().flatten().map(|portal| &mut portal.to))
    }
}

fn unless_off<'a, T>(item: Item<'a>, read: impl FnOnce(Item<'a>) -> Option<T>) -> Option<T> {
    if item.is_boolean() && item.boolean() == Some(false) { None } else { read(item) }
}

/// Reads `offset` and `rotation`.
pub(super) fn read_offset(table: &mut Table<'_>) -> DAffine3 {
    let (position, rotation) = (read_point(table), table.optional("rotation").and_then(Item::vector));
    Pose { position, rotation, scale: None }.transform()
}

fn read_point(table: &mut Table<'_>) -> Option<DVec3> {
    table.optional("offset").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES))
}

/// Reads a flag, a label or a table.
fn read_marker(item: Item<'_>, rules: &Rules<'_>) -> Option<MarkerDefinition> {
    if item.is_boolean() {
        return item.boolean()?.then(MarkerDefinition::default);
    } else if !item.is_table() {
        return Some(MarkerDefinition::default().label(item.text()?.into()));
    }
    item.table(|table| {
        MarkerDefinition::default()
            .label(table.optional("label").and_then(Item::text).unwrap_or_default().into())
            .tags(read_names(table.optional("tags")))
            .offset(read_point(table).unwrap_or_default())
            .when(rules.read_when(table, None))
            .data(read_data(table.optional("data")))
    })
}

/// Reads a prefab's name or a table.
fn read_spawner(item: Item<'_>, declared: &Declared<'_>, assets: &AssetIds<'_>) -> Option<SpawnerKeys> {
    let plain = |prefab| {
        let (actor, offset, components, when, priority, respawn, marker) = Default::default();
        SpawnerKeys { prefab, actor, offset, components, when, priority, respawn, marker }
    };
    if !item.is_table() {
        return Name::read(item).map(plain);
    }
    let respawn = |item: Item<'_>| match item.is_number() {
        true => item.number_in(0.0..=MAX_RESPAWN).map(Duration::from_secs_f64),
        false => item.boolean()?.then_some(Duration::ZERO),
    };
    item.table(|table| {
        let prefab = table.required("prefab").and_then(Name::read);
        let keys = SpawnerKeys {
            actor: table.optional("actor").and_then(Name::read),
            offset: read_offset(table),
            components: table
                .optional("components")
                .map(|it| declared.components.read(it, assets))
                .unwrap_or_default(),
            when: declared.rules.read_when(table, None),
            priority: table.optional("priority").and_then(Item::integer).unwrap_or_default(),
            respawn: table.optional("respawn").and_then(respawn),
            marker: table.optional("marker").and_then(|item| read_marker(item, &declared.rules)),
            prefab: prefab?,
        };
        Some(keys)
    })?
}

/// Reads an actor's id or a table.
fn read_portal(item: Item<'_>) -> Option<PortalKeys> {
    if !item.is_table() {
        return Some(PortalKeys { to: Name::read(item)?, is_one_way: false });
    }
    item.table(|table| {
        let (to, is_one_way) =
            (table.required("to").and_then(Name::read), table.optional("one_way").and_then(Item::boolean));
        Some(PortalKeys { to: to?, is_one_way: is_one_way == Some(true) })
    })?
}
