//! A generated actor before it is encoded.

use glam::DAffine3;

use super::{Blueprint, TileError};
use crate::pack::write::ActorDescription;
use crate::pack::{ActorId, AssetId, ComponentId, Footing, Settings, Value};

/// An actor whose components are those of the world's settings, and whose ids are the world's.
#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub name: String,
    pub transform: DAffine3,
    pub model: Option<AssetId>,
    pub collider: Option<AssetId>,
    pub footing: Option<Footing>,
    /// Relative to it.
    pub instances: Vec<DAffine3>,
    pub assets: Vec<AssetId>,
    pub references: Vec<ActorId>,
    pub soft_references: Vec<ActorId>,
    pub tags: Vec<String>,
    pub components: Vec<(ComponentId, Vec<Value>)>,
}

impl Draft {
    /// One at the origin, with no name. Errors call it `name`.
    pub(super) fn of(blueprint: &Blueprint, name: &str, settings: &Settings) -> Result<Self, TileError> {
        let Blueprint { model, collider, assets, soft_references, tags, .. } = blueprint;
        let mut components: Vec<(ComponentId, Vec<Value>)> = Vec::new();
        for (component, setting) in &blueprint.components {
            let unknown = || TileError::UnknownComponent { name: name.into(), component: component.clone() };
            let id = settings.find_component(component).ok_or_else(unknown)?;
            let schema = &settings.components[id.index()];
            let at = components.iter().position(|&(other, _)| other == id).unwrap_or_else(|| {
                components.push((id, schema.fields.iter().map(|field| field.default.clone()).collect()));
                components.len() - 1
            });
            let Some((field, value)) = setting else { continue };
            let path = || format!("{component}.{field}");
            let unknown = || TileError::UnknownField { name: name.into(), field: path() };
            let nth = schema.find_field(field).ok_or_else(unknown)?;
            components[at].1[nth] = value.convert(&schema.fields[nth]).ok_or_else(|| {
                let (value, expected) = (value.to_string(), schema.fields[nth].to_string());
                TileError::WrongType { name: name.into(), field: path(), value, expected }
            })?;
        }
        let (assets, soft_references, tags) = (assets.clone(), soft_references.clone(), tags.clone());
        Ok(Self {
            model: *model,
            collider: *collider,
            footing: blueprint.footing().filter(|_| settings.nav.is_some()),
            assets,
            soft_references,
            tags,
            components,
            ..Self::default()
        })
    }

    /// Replaces each of its references to an actor, those in fields included.
    pub(super) fn redirect(&mut self, target: impl Fn(ActorId) -> ActorId) {
        self.references.iter_mut().chain(&mut self.soft_references).for_each(|id| *id = target(*id));
        for value in self.components.iter_mut().flat_map(|(_, values)| values) {
            let items = if let Value::List(items) = value { items } else { std::slice::from_mut(value) };
            for item in items {
                if let Value::Actor(Some(id)) = item {
                    *id = target(*id);
                }
            }
        }
    }

    /// The assets that are resident whenever it is.
    pub(super) fn links(&self) -> impl Iterator<Item = AssetId> {
        let values = self.components.iter().flat_map(|(_, values)| values);
        let items =
            values.flat_map(|it| if let Value::List(items) = it { items } else { std::slice::from_ref(it) });
        let fields = items.filter_map(|item| if let Value::Asset(asset) = *item { asset } else { None });
        self.model.into_iter().chain(self.collider).chain(self.assets.iter().copied()).chain(fields)
    }

    pub(super) fn description(&self) -> ActorDescription<'_> {
        ActorDescription {
            name: &self.name,
            transform: self.transform,
            model: self.model,
            collider: self.collider,
            footing: self.footing,
            instances: &self.instances,
            assets: self.assets.clone(),
            references: self.references.clone(),
            soft_references: self.soft_references.clone(),
            tags: &self.tags,
            components: self.components.iter().map(|(id, values)| (*id, &values[..])).collect(),
        }
    }
}
