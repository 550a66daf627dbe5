//! Reads one actor as written, in the world or in a prefab, before it is placed.
//!
//! A value at fault is reported and replaced by its default, so the actor still exists for others to name.

use cellstream::jobs::Scheduler;
use cellstream::pack::GridId;
use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::descriptor::{Actor, AssetIndex, ProxyChoice};
use super::files::{Files, read_path};
use super::limits::{MAX_METRES, MAX_SCALE};
use super::names::{Lost, Name, Names, distinct};
use super::prefabs::PrefabIndex;
use super::scan::TomlFile;
use super::sections::{self, Entry};
use super::settings::Declared;
use super::table::{Item, Table, nearest};
use crate::diagnostic::{Diagnostics, Location};

#[derive(Clone, Debug)]
pub(super) struct Draft {
    /// Relative to whatever places it. Its model, references, grid and `spatial` are yet to come from below.
    pub actor: Actor,
    pub mesh: Option<Name>,
    pub references: Vec<Name>,
    pub soft_references: Vec<Name>,
    pub grid: Option<GridId>,
    pub spatial: Option<bool>,
    pub editor_only: bool,
    pub prefab: Option<(PrefabIndex, Location)>,
    /// An error may have cost it its grid, layers or `spatial`, so comparing those would mislead.
    pub doubtful: bool,
}

impl Draft {
    pub(super) fn find_model(&mut self, files: &mut Files<'_>) {
        self.actor.model = self.mesh.take().and_then(|name| files.model(name));
    }
}

impl Entry for Draft {
    const KEY: &str = "actor";

    fn doubt(&mut self) {
        self.doubtful = true;
    }
}

/// Reads actors, given everything but other actors that they can name.
#[derive(Clone, Copy, Debug)]
pub(super) struct DraftReader<'a> {
    pub declared: &'a Declared<'a>,
    pub assets: &'a Names<'a, Option<AssetIndex>>,
    pub prefabs: &'a Names<'a, PrefabIndex>,
    pub diagnostics: &'a Diagnostics,
}

impl DraftReader<'_> {
    /// The actors of `files` in order, in batches that can be freed one by one.
    pub(super) fn read(self, files: &[TomlFile], jobs: &Scheduler) -> (Vec<Vec<Draft>>, Lost) {
        sections::read(files, jobs, self.diagnostics, |top| self.read_top_level(top))
    }

    /// A file holds nothing, one actor at its top level, or a list, whose header may be misspelt.
    fn read_top_level(self, top: &mut Table<'_>) -> Vec<Draft> {
        if top.keys().next().is_some() && nearest(Draft::KEY, top.keys()).is_none() {
            return self.read_actor(top).into_iter().collect();
        }
        if top.keys().any(|key| key == "components")
            && let Some(stray) = top.optional("components")
        {
            stray
                .error("`components` belongs to no actor here")
                .help("under `[[actor]]`, write `[actor.components.NAME]`");
        }
        top.optional(Draft::KEY)
            .map(|actors| actors.tables(|table| self.read_actor(table)))
            .unwrap_or_default()
    }

    fn read_actor(self, table: &mut Table<'_>) -> Option<Draft> {
        let id = table.required("id").and_then(Name::read);
        let transform = read_transform(table);
        let mesh = table.optional("mesh").and_then(read_path);
        let extent = table.optional("extent").and_then(|item| item.vector_in(0.0..=MAX_METRES));
        let assets = table.optional("assets").map(|list| list.list(|item| self.assets.read(item)?));
        let references = Name::list(table.optional("references"));
        let soft_references = Name::list(table.optional("soft_references"));
        let layers = table.optional("layers").map(|list| self.declared.layers.read(list));
        let grid = table.optional("grid").and_then(|item| self.declared.grids.names.read(item));
        let spatial = table.optional("spatial").and_then(Item::boolean);
        let proxy = table.optional("proxy").and_then(|item| self.read_proxy(item));
        let editor_only = table.optional("editor_only").and_then(Item::boolean).unwrap_or(false);
        let prefab =
            table.optional("prefab").and_then(|item| Some((self.prefabs.read(item)?, item.location())));
        let tags = table.optional("tags").map(|list| list.list(|item| item.name().map(String::from)));
        let components = table.optional("components").map(|item| self.declared.components.read(item));

        let Name { text: id, at: origin } = id?;
        let actor = Actor {
            transform,
            extent,
            assets: distinct(assets.unwrap_or_default()),
            layers: layers.unwrap_or_default(),
            proxy: proxy.unwrap_or(ProxyChoice::Default),
            tags: tags.unwrap_or_default(),
            components: components.unwrap_or_default(),
            ..Actor::new(id, origin)
        };
        Some(Draft {
            actor,
            mesh,
            references,
            soft_references,
            grid,
            spatial,
            editor_only,
            prefab,
            doubtful: false,
        })
    }

    /// Reads a proxy layer's name, or `false`.
    fn read_proxy(self, item: Item<'_>) -> Option<ProxyChoice> {
        if !item.is_boolean() {
            return self.declared.grids.proxy_names.read(item).map(ProxyChoice::Layer);
        }
        if item.boolean()? {
            item.error("`proxy` takes a proxy layer's name or `false`, not `true`");
        }
        Some(ProxyChoice::None)
    }
}

fn read_transform(table: &mut Table<'_>) -> DAffine3 {
    let position = table.optional("position").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES));
    let rotation = table.optional("rotation").and_then(Item::vector).map(|degrees| {
        let radians = degrees.map(f64::to_radians);
        DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
    });
    let scale = table.optional("scale").and_then(|item| {
        let range = -MAX_SCALE..=MAX_SCALE;
        if item.is_list() { item.vector_in(range) } else { item.number_in(range).map(DVec3::splat) }
    });
    DAffine3::from_scale_rotation_translation(
        scale.unwrap_or(DVec3::ONE),
        rotation.unwrap_or(DQuat::IDENTITY),
        position.unwrap_or(DVec3::ZERO),
    )
}
