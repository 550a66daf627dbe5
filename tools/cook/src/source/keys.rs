//! The keys that an actor and an override have in common, each `None` unless it is written.
//!
//! A value at fault is reported and counts as unwritten, so its actor still exists for others to name.

use cellstream::pack::{ComponentId, GridId, LayerId, Surface};
use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::asset_ids::AssetIds;
use super::collider::ColliderKey;
use super::components::{Given, Rows, actors_named};
use super::descriptor::{AssetIndex, ClipIndex, ModelIndex, ProxyChoice};
use super::files::{Files, read_clip, read_model_path};
use super::gameplay::FixtureKeys;
use super::limits::{MAX_METRES, MAX_SCALE};
use super::names::{Name, distinct};
use super::settings::Declared;
use super::table::{Item, Table};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Keys {
    pub pose: Pose,
    pub shared: Shared,
    /// Until [`Self::find_model`] turns it into `model`.
    mesh: Option<Name>,
    pub model: Option<ModelIndex>,
    /// Until it turns them into `clips`.
    clip_names: Option<Vec<Name>>,
    pub clips: Option<Vec<ClipIndex>>,
    pub collider: Option<Box<ColliderKey>>,
    pub extent: Option<DVec3>,
    pub assets: Option<Vec<AssetIndex>>,
    pub references: Option<Vec<Name>>,
    pub soft_references: Option<Vec<Name>>,
    pub spatial: Option<bool>,
    pub editor_only: Option<bool>,
    pub components: Rows,
    pub fixture: Option<Box<FixtureKeys>>,
    /// The most that their defaults can take.
    default_bytes: usize,
}

/// Where something is, relative to whatever places it.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Pose {
    pub position: Option<DVec3>,
    /// In degrees.
    pub rotation: Option<DVec3>,
    pub scale: Option<DVec3>,
}

/// The keys that terrains and scatters have too.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Shared {
    pub layers: Option<Vec<LayerId>>,
    pub grid: Option<GridId>,
    pub proxy: Option<ProxyChoice>,
    pub surface: Option<Surface>,
    pub tags: Option<Vec<String>>,
}

impl Keys {
    pub(super) fn read(table: &mut Table<'_>, declared: &Declared<'_>, assets: &AssetIds<'_>) -> Self {
        let (pose, shared) = (Pose::read(table), Shared::read(table, declared));
        let mesh = table.optional("mesh").and_then(read_model_path);
        let components = table.optional("components").map(|it| declared.components.read(it, assets));
        let components = components.unwrap_or_default();
        Self {
            pose,
            shared,
            clip_names: table.optional("clips").map(|list| list.list(|item| read_clip(item, mesh.as_ref()))),
            clips: None,
            collider: table.optional("collider").and_then(ColliderKey::read).map(Box::new),
            mesh,
            model: None,
            extent: table.optional("extent").and_then(|item| item.vector_in(0.0..=MAX_METRES)),
            assets: table.optional("assets").map(|list| distinct(list.list(|item| assets.read(item)))),
            references: table.optional("references").map(|list| list.list(Name::read)),
            soft_references: table.optional("soft_references").map(|list| list.list(Name::read)),
            spatial: table.optional("spatial").and_then(Item::boolean),
            editor_only: table.optional("editor_only").and_then(Item::boolean),
            fixture: FixtureKeys::read(table, declared, assets),
            default_bytes: declared.components.default_bytes(&components),
            components,
        }
    }

    pub(super) fn find_model(&mut self, files: &mut Files<'_>) {
        let is_named = self.mesh.is_some();
        self.model = self.mesh.take().and_then(|name| files.model(name));
        if is_named && self.model.is_none() {
            // They would only repeat the error.
            (self.collider, self.clip_names) = (None, None);
        }
        self.collider.iter_mut().for_each(|collider| collider.find_model(files));
        self.clips = self.clip_names.take().map(|names| {
            let mut seen = foldhash::HashSet::default();
            names.into_iter().filter_map(|name| files.clip(name)).filter(|&clip| seen.insert(clip)).collect()
        });
    }

    pub(super) fn names(&mut self) -> impl Iterator<Item = &mut Name> {
        let lists = self.references.iter_mut().chain(&mut self.soft_references).chain(&mut self.clip_names);
        lists
            .flatten()
            .chain(actors_named(&mut self.components))
            .chain(self.fixture.iter_mut().flat_map(|keys| keys.names()))
            .chain(&mut self.mesh)
            .chain(self.collider.as_mut().map(|it| &mut it.mesh))
    }

    /// Each field that names actors: its place, whether it holds them hard, and their names.
    pub(super) fn actor_fields(&self) -> impl Iterator<Item = ((ComponentId, usize), bool, &[Name])> {
        self.components.iter().flat_map(|(component, row)| {
            row.iter().enumerate().filter_map(|(place, given)| match given {
                Some(Given::Actors { is_hard, names }) => Some(((*component, place), *is_hard, &names[..])),
                _ => None,
            })
        })
    }

    /// Its `references`, and the actors in its `actor` fields.
    pub(super) fn hard_targets(&self) -> impl Iterator<Item = &Name> {
        let fields = self.actor_fields().filter(|&(_, is_hard, _)| is_hard).flat_map(|(.., names)| names);
        self.references.iter().flatten().chain(fields)
    }

    /// Takes every key that `over` has, and of components every field.
    pub(super) fn overlay(&mut self, over: Self) {
        macro_rules! take {
            ($($($key:ident).+),*) => {$(self.$($key).+ = over.$($key).+.or(self.$($key).+.take());)*};
        }
        take!(
            pose.position,
            pose.rotation,
            pose.scale,
            shared.layers,
            shared.grid,
            shared.proxy,
            shared.surface,
            shared.tags
        );
        take!(model, clips, collider, extent, assets, references, soft_references, spatial, editor_only);
        if let Some(over) = over.fixture {
            self.fixture.get_or_insert_default().overlay(*over);
        }
        for (component, row) in over.components {
            match self.components.binary_search_by_key(&component, |&(own, _)| own) {
                Ok(place) => {
                    let fields = self.components[place].1.iter_mut().zip(row);
                    fields.for_each(|(own, over)| *own = over.or(own.take()));
                }
                Err(place) => self.components.insert(place, (component, row)),
            }
        }
    }

    /// About how much memory each copy takes in lists and text, its layers apart.
    pub(super) fn bytes(&self) -> usize {
        let names = self.references.iter().chain(&self.soft_references).flatten();
        let names = names.map(|name| size_of::<Name>() + name.text.len());
        let values = self.components.iter().flat_map(|(_, row)| row);
        let values = values.map(|given| size_of::<Given>() + given.as_ref().map_or(0, Given::bytes));
        let lists = self.assets.as_deref().map_or(0, size_of_val) + size_of_val(&self.components[..]);
        lists
            + self.default_bytes
            + self.fixture.as_ref().map_or(0, |keys| keys.bytes)
            + self.clips.as_deref().map_or(0, size_of_val)
            + self.shared.tag_bytes()
            + names.chain(values).sum::<usize>()
    }
}

impl Pose {
    pub(super) fn read(table: &mut Table<'_>) -> Self {
        Self {
            position: table.optional("position").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES)),
            rotation: table.optional("rotation").and_then(Item::vector),
            scale: table.optional("scale").and_then(|item| {
                let range = -MAX_SCALE..=MAX_SCALE;
                if item.is_list() { item.vector_in(range) } else { item.number_in(range).map(DVec3::splat) }
            }),
        }
    }

    pub(super) fn transform(self) -> DAffine3 {
        let rotation = self.rotation.map(|degrees| {
            let radians = degrees.map(f64::to_radians);
            DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
        });
        DAffine3::from_scale_rotation_translation(
            self.scale.unwrap_or(DVec3::ONE),
            rotation.unwrap_or(DQuat::IDENTITY),
            self.position.unwrap_or(DVec3::ZERO),
        )
    }
}

impl Shared {
    pub(super) fn read(table: &mut Table<'_>, declared: &Declared<'_>) -> Self {
        Self {
            layers: table.optional("layers").map(|list| declared.layers.read(list)),
            grid: table.optional("grid").and_then(|item| declared.grids.names.read(item)),
            proxy: table.optional("proxy").and_then(|item| read_proxy(item, declared)),
            surface: table.optional("nav").and_then(|item| declared.navigation.read_surface(item)),
            tags: table.optional("tags").map(|list| list.list(|item| item.name().map(String::from))),
        }
    }

    pub(super) fn layer_bytes(&self) -> usize {
        self.layers.as_deref().map_or(0, size_of_val)
    }

    pub(super) fn tag_bytes(&self) -> usize {
        self.tags.iter().flatten().map(|tag| size_of::<String>() + tag.len()).sum()
    }
}

/// Reads a proxy layer's name, or `false`.
fn read_proxy(item: Item<'_>, declared: &Declared<'_>) -> Option<ProxyChoice> {
    if !item.is_boolean() {
        return declared.grids.proxy_names.read(item).map(ProxyChoice::Layer);
    }
    if item.boolean()? {
        item.error("`proxy` takes a proxy layer's name or `false`, not `true`");
    }
    Some(ProxyChoice::None)
}
