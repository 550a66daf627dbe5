//! What an actor takes from the instance that places it, or from the parent that it is attached to.

use cellstream::pack::{AreaId, ComponentSchema, FieldSchema, GridId, LayerId, Surface};
use glam::{DAffine3, DVec3};

use super::Absence;
use crate::source::components::Given;
use crate::source::descriptor::{Actor, ProxyChoice};
use crate::source::keys::Keys;
use crate::source::limits::{MAX_METRES, MAX_NAME_BYTES, MAX_SCALE};
use crate::source::names::{Name, distinct};

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub transform: DAffine3,
    pub layers: Vec<LayerId>,
    pub grid: GridId,
    pub spatial: bool,
    pub proxy: ProxyChoice,
    pub surface: Surface,
    pub absence: Option<Absence>,
    pub doubtful: bool,
}

impl Frame {
    pub(super) const WORLD: Self = Self {
        transform: DAffine3::IDENTITY,
        layers: Vec::new(),
        grid: GridId(0),
        spatial: true,
        proxy: ProxyChoice::Default,
        surface: Surface::Walkable(AreaId(0)),
        absence: None,
        doubtful: false,
    };

    pub(super) fn of(actor: &Actor, absence: Option<Absence>, doubtful: bool) -> Self {
        let Actor { transform, grid, spatial, proxy, surface, .. } = *actor;
        Self { transform, layers: actor.layers.clone(), grid, spatial, proxy, surface, absence, doubtful }
    }

    /// An actor that has no key of its own.
    pub(super) fn bare(&self, id: Name) -> Actor {
        let Self { transform, grid, spatial, proxy, surface, .. } = *self;
        Actor {
            transform,
            layers: self.layers.clone(),
            grid,
            spatial,
            proxy,
            surface,
            ..Actor::new(id.text, id.at)
        }
    }

    /// The actor that `keys` describe, but for the actors that it names and its collider.
    pub(super) fn actor(&self, id: Name, keys: Keys, schemas: &[ComponentSchema]) -> Actor {
        let mut layers = keys.shared.layers.unwrap_or_default();
        layers.extend(&self.layers);
        let mut assets = keys.assets.unwrap_or_default();
        let mut value = |(given, field): (_, &FieldSchema)| match given {
            Some(Given::Value(value, named)) => {
                assets.extend(named);
                value
            }
            Some(Given::Actors { .. }) | None => field.default.clone(),
        };
        let components = Vec::from_iter(keys.components.into_iter().map(|(component, row)| {
            (component, row.into_iter().zip(&schemas[component.index()].fields).map(&mut value).collect())
        }));
        Actor {
            transform: self.transform * keys.pose.transform(),
            model: keys.model,
            clips: keys.clips.unwrap_or_default(),
            extent: keys.extent,
            assets: distinct(assets),
            layers: distinct(layers),
            grid: keys.shared.grid.unwrap_or(self.grid),
            spatial: keys.spatial.unwrap_or(self.spatial),
            proxy: keys.shared.proxy.unwrap_or(self.proxy),
            surface: keys.shared.surface.unwrap_or(self.surface),
            tags: keys.shared.tags.unwrap_or_default(),
            components,
            ..Actor::new(id.text, id.at)
        }
    }

    /// The keys by which `actor` would stream apart from what has this frame.
    pub(super) fn differences(&self, actor: &Actor) -> Vec<&'static str> {
        let keys = [
            ("`grid`", actor.grid != self.grid),
            ("`layers`", actor.layers != self.layers),
            ("`spatial`", actor.spatial != self.spatial),
        ];
        keys.into_iter().filter_map(|(key, differs)| differs.then_some(key)).collect()
    }
}

/// The limit, if any, that an actor passes only once it is placed.
pub(super) fn broken_limit(actor: &Actor) -> Option<String> {
    let stretch = actor.transform.matrix3.abs();
    let distance = actor.transform.translation.abs().max_element();
    let scale = stretch.x_axis.max(stretch.y_axis).max(stretch.z_axis).max_element();
    let extent = (stretch * actor.extent.unwrap_or(DVec3::ZERO)).max_element();
    if actor.id.len() > MAX_NAME_BYTES {
        Some(format!("has an id of {} bytes, over the limit of {MAX_NAME_BYTES}", actor.id.len()))
    } else if distance > MAX_METRES {
        Some(format!("has a `position` {distance:e} m out, over the limit of {MAX_METRES:e}"))
    } else if scale > MAX_SCALE {
        Some(format!("has a `scale` of {scale:e}, over the limit of {MAX_SCALE:e}"))
    } else if extent > MAX_METRES {
        Some(format!("has an `extent` of {extent:e} m, over the limit of {MAX_METRES:e}"))
    } else {
        None
    }
}
