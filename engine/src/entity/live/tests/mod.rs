//! A world of a few components, for the tests of the store and of systems.

mod model;
mod promises;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use super::{Entities, Entity, Seat};
use crate::entity::{ActorRef, Actors, Binding, Component, List, Text, Variant};
use crate::pack::sections::AlignedBytes;
use crate::pack::write::{ActorDescription, encode_cell};
use crate::pack::{CellId, ComponentId, ComponentSchema, FieldSchema, FieldType, Scope, Settings, Value};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::entity) struct Health {
    pub hp: f32,
}
crate::component!(Health = "health" { hp });

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::entity) struct Sign {
    pub maker: ActorRef,
    pub label: Text,
    pub lines: List<Text>,
    pub mood: Variant,
    pub reads: u32,
}
crate::component!(Sign = "sign" { maker, label, lines, mood, reads });

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::entity) struct Marker;
crate::component!(Marker = "marker" {});

pub(in crate::entity) const HEALTH: ComponentId = ComponentId(0);
pub(in crate::entity) const SIGN: ComponentId = ComponentId(1);

/// The last component has a field and a list of every type.
pub(in crate::entity) fn settings() -> Settings {
    let mood = |name: &str| FieldSchema::choice(name, ["calm", "angry", "asleep"]);
    let sign = [
        FieldSchema::new("maker", FieldType::SoftActor),
        FieldSchema::new("label", FieldType::String),
        FieldSchema::new("lines", FieldType::String).list(),
        mood("mood"),
        FieldSchema::new("reads", FieldType::U32),
    ];
    let field = |name: &str, ty| if ty == FieldType::Enum { mood(name) } else { FieldSchema::new(name, ty) };
    let every =
        FieldType::ALL.iter().flat_map(|&ty| [field(ty.name(), ty), field(&format!("{ty}s"), ty).list()]);
    let components = vec![
        ComponentSchema::new("health", [FieldSchema::new("hp", FieldType::F32)]),
        ComponentSchema { persist: true, ..ComponentSchema::new("sign", sign) },
        ComponentSchema::new("marker", []),
        ComponentSchema { persist: true, ..ComponentSchema::new("every", every) },
    ];
    Settings { components, ..Settings::default() }
}

pub(in crate::entity) fn bind<T: Component>() -> Binding<T> {
    Binding::new(&settings()).unwrap()
}

pub(in crate::entity) type Components = Vec<(ComponentId, Vec<Value>)>;

pub(in crate::entity) fn cell(settings: &Settings, actors: &[(String, DVec3, Components)]) -> AlignedBytes {
    let actors = actors.iter().map(|(name, position, components)| ActorDescription {
        name,
        transform: DAffine3::from_translation(*position),
        model: None,
        collider: None,
        footing: None,
        instances: &[],
        assets: Vec::new(),
        references: Vec::new(),
        soft_references: Vec::new(),
        tags: &[],
        components: components.iter().map(|(id, values)| (*id, &values[..])).collect(),
    });
    AlignedBytes::from(&encode_cell(settings, DVec3::ZERO, &Vec::from_iter(actors))[..])
}

/// `count` entities in play, a metre apart along x, with as much health as they have metres. Every other has a sign.
pub(in crate::entity) fn crowd(count: usize) -> (Entities, Vec<Entity>) {
    let settings = settings();
    let sign = Vec::from_iter(settings.components[SIGN.index()].fields.iter().map(|it| it.default.clone()));
    let actor = |nth: usize| {
        let components = [(HEALTH, vec![Value::F32(nth as f32)]), (SIGN, sign.clone())];
        (nth.to_string(), DVec3::X * nth as f64, components[..2 - nth % 2].to_vec())
    };
    let bytes = cell(&settings, &Vec::from_iter((0..count).map(actor)));
    let (mut entities, seat) = (Entities::new(&settings), Seat { cell: CellId(0), row: 0 });
    entities.add(Actors::open(&bytes, &settings).unwrap(), Scope::default(), seat, drop);
    let all =
        Vec::from_iter((0..count).flat_map(|nth| entities.find(crate::ActorId::named(&nth.to_string()))));
    all.iter().for_each(|&entity| entities.set_playing(entity, true));
    (entities, all)
}
