//! One actor cut out of its cell, or a prefab made into one: the content of a rover's cell.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::Role;
use crate::entity::{Actor, Actors, Placement};
use crate::pack::gameplay::SpawnValue;
use crate::pack::write::{ActorDescription, encode_cell};
use crate::pack::{ActorId, AssetId, ComponentId, Footing, Kind, Object, Settings, Value, encode_group};
use crate::stream::{Home, Made, Owner};

/// An actor as its owner has it, whether or not its cell is loaded.
#[derive(Debug)]
pub(super) struct Dossier {
    /// A cell that has the actor at its origin. For a spawned prefab it has the children too.
    pub made: Made,
    /// The actor's id in that cell.
    own: ActorId,
    /// Where its owner puts it.
    pub placement: Placement,
    pub home: Home,
    /// It is a tile of terrain, which has no life apart from its cell.
    pub is_terrain: bool,
}

/// An actor's description, with all that it borrows.
struct Sketch {
    name: String,
    transform: DAffine3,
    model: Option<AssetId>,
    collider: Option<AssetId>,
    footing: Option<Footing>,
    instances: Vec<DAffine3>,
    assets: Vec<AssetId>,
    references: [Vec<ActorId>; 2],
    tags: Vec<String>,
    components: Vec<(ComponentId, Vec<Value>)>,
}

impl Dossier {
    pub(super) fn of(actor: Actor<'_>, settings: &Arc<Settings>, home: Home) -> Self {
        let sketch = Sketch { transform: DAffine3::IDENTITY, ..Sketch::of(actor) };
        let (placement, is_terrain) = (actor.transform().into(), is_terrain(actor));
        Self { made: cell_of(&[sketch], settings), own: actor.id(), placement, home, is_terrain }
    }

    /// A spawned actor called `name`, with a child for each actor of its prefab.
    pub(super) fn spawned(
        name: &str,
        prefab: Option<Actors<'_>>,
        settings: &Arc<Settings>,
        home: Home,
    ) -> Self {
        let sketches = Vec::from_iter([Sketch::bare(name)].into_iter().chain(members(name, prefab, None)));
        let (own, placement) = (ActorId::named(name), Placement::at(DVec3::ZERO));
        Self { made: cell_of(&sketches, settings), own, placement, home, is_terrain: false }
    }

    /// A character: the lead of its prefab with its spawner's values, and a child for each other actor.
    pub(super) fn character(
        role: &Role,
        prefab: Actors<'_>,
        settings: &Arc<Settings>,
        owner: &Owner,
    ) -> Option<Self> {
        let (name, lead) = (&role.spawner.character, prefab.find(ActorId::named(&role.spawner.lead))?);
        let to_lead = Some(lead.transform().inverse()).filter(DAffine3::is_finite).unwrap_or_default();
        let mut sketches = members(name, Some(prefab), Some(lead.id()));
        for sketch in &mut sketches {
            sketch.transform =
                if sketch.name == *name { DAffine3::IDENTITY } else { to_lead * sketch.transform };
        }
        sketches.retain(|sketch| Placement::from(sketch.transform).is_finite());
        let own = sketches.iter_mut().find(|sketch| sketch.name == *name)?;
        role.spawner.values.iter().for_each(|value| own.give(value, settings, owner));
        let (made, home) = (cell_of(&sketches, settings), Home { grid: Some(role.grid), ..owner.nowhere() });
        Some(Self { made, own: ActorId::named(name), placement: role.placement, home, is_terrain: false })
    }

    /// One of the children of such an actor, placed as if that were at the origin.
    pub(super) fn child(&self, name: &str) -> Option<Self> {
        let child = self.made.actors().find(ActorId::named(name))?;
        Some(Self::of(child, &self.made.settings, self.home.clone()))
    }

    pub(super) fn actor(&self) -> Actor<'_> {
        self.made.actors().find(self.own).expect("the cell was made with it")
    }
}

/// A tile of terrain both collides as its heightfield and lists it among its assets. No other actor does.
pub(super) fn is_terrain(actor: Actor<'_>) -> bool {
    actor.collider().is_some_and(|collider| actor.assets().contains(&collider))
}

/// The actors of a prefab as the children of `parent`, but for a `lead`, which is the parent itself.
fn members(parent: &str, prefab: Option<Actors<'_>>, lead: Option<ActorId>) -> Vec<Sketch> {
    let actors = || prefab.iter().flat_map(Actors::iter);
    let name = |actor: Actor<'_>| {
        if Some(actor.id()) == lead { parent.into() } else { format!("{parent}/{}", actor.name()) }
    };
    let siblings = HashMap::from_iter(actors().map(|actor| (actor.id(), ActorId::named(&name(actor)))));
    let child = |actor| {
        let mut sketch = Sketch { name: name(actor), ..Sketch::of(actor) };
        let values = sketch.components.iter_mut().flat_map(|(_, values)| values).flat_map(items_mut);
        let named = values.filter_map(|value| if let Value::Actor(id) = value { id.as_mut() } else { None });
        for id in sketch.references.iter_mut().flatten().chain(named) {
            *id = siblings.get(id).copied().unwrap_or(*id);
        }
        sketch
    };
    actors().map(child).collect()
}

/// The elements of a list, or any other value itself.
pub(super) fn items_mut(value: &mut Value) -> &mut [Value] {
    match value {
        Value::List(items) => items,
        value => std::slice::from_mut(value),
    }
}

impl Sketch {
    fn bare(name: &str) -> Self {
        Self {
            name: name.into(),
            transform: DAffine3::IDENTITY,
            model: None,
            collider: None,
            footing: None,
            instances: Vec::new(),
            assets: Vec::new(),
            references: Default::default(),
            tags: Vec::new(),
            components: Vec::new(),
        }
    }

    fn of(actor: Actor<'_>) -> Self {
        let to_actor = DAffine3::from(actor.local_transform()).inverse();
        let copies = actor.is_batch().then(|| actor.instances()).filter(|_| to_actor.is_finite());
        Self {
            name: actor.name().into(),
            transform: actor.transform(),
            model: actor.model(),
            collider: actor.collider(),
            footing: actor.footing(),
            instances: copies.into_iter().flatten().map(|&copy| to_actor * DAffine3::from(copy)).collect(),
            assets: actor.assets().into(),
            references: [actor.references(), actor.soft_references()].map(Vec::from),
            tags: actor.tags().map(String::from).collect(),
            components: actor.values().collect(),
        }
    }

    /// Sets some fields of a component, which it then has. What the settings cannot hold is passed over.
    fn give(&mut self, SpawnValue { component, fields }: &SpawnValue, settings: &Settings, owner: &Owner) {
        let Some(id) = settings.find_component(component) else { return };
        let schema = &settings.components[id.index()];
        let at = self.components.binary_search_by_key(&id, |&(own, _)| own).unwrap_or_else(|at| {
            self.components
                .insert(at, (id, schema.fields.iter().map(|field| field.default.clone()).collect()));
            at
        });
        for (nth, value) in fields.iter().filter_map(|(name, value)| Some((schema.find_field(name)?, value)))
        {
            let Some(mut value) = value.convert(&schema.fields[nth]) else { continue };
            for item in items_mut(&mut value) {
                if let Value::Asset(Some(asset)) = item {
                    *asset = owner.link(*asset);
                }
            }
            self.components[at].1[nth] = value;
        }
    }

    fn description(&self) -> ActorDescription<'_> {
        let [references, soft_references] = self.references.clone();
        ActorDescription {
            name: &self.name,
            transform: self.transform,
            model: self.model,
            collider: self.collider,
            footing: self.footing,
            instances: &self.instances,
            assets: self.assets.clone(),
            references,
            soft_references,
            tags: &self.tags,
            components: self.components.iter().map(|(id, values)| (*id, &values[..])).collect(),
        }
    }

    fn links(&self) -> impl Iterator<Item = AssetId> {
        let values = self.components.iter().flat_map(|(_, values)| values).flat_map(|value| match value {
            Value::List(items) => items,
            value => std::slice::from_ref(value),
        });
        let named = values.filter_map(|value| if let Value::Asset(id) = value { *id } else { None });
        self.model.into_iter().chain(self.collider).chain(self.assets.iter().copied()).chain(named)
    }
}

fn cell_of(sketches: &[Sketch], settings: &Arc<Settings>) -> Made {
    let bytes =
        &encode_cell(settings, DVec3::ZERO, &Vec::from_iter(sketches.iter().map(Sketch::description)));
    let links = &Vec::from_iter(sketches.iter().flat_map(Sketch::links));
    let group = encode_group(&[Object { id: AssetId::NONE, kind: Kind::Cell, name: "", links, bytes }]);
    Made::new(group[..].into(), settings.clone()).expect("its actors come from a validated cell")
}
