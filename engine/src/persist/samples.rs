//! Seeded state for tests, with every type of value at its extremes.

use fastrand::Rng;
use glam::{Mat3, Quat};

use super::{Changes, Fate, FieldChange, Origin};
use crate::entity::Placement;
use crate::pack::{ActorId, Value};

pub(super) fn text(rng: &mut Rng) -> String {
    let texts = ["", "door", "hp", "a.b", "a", "b.c", "Ünï/cöde 🚪", "\"quoted\"\\\n\0", "0x10", "NaN", "id"];
    texts[rng.usize(..texts.len())].into()
}

fn bits(rng: &mut Rng) -> u64 {
    let edges = [0, 1, u64::MAX, i64::MAX as u64, 1 << 63, 1 << 31, rng.u64(..) >> rng.u32(..64)];
    edges[rng.usize(..edges.len())]
}

fn f32(rng: &mut Rng) -> f32 {
    let any = f32::from_bits(rng.u32(..));
    let edges =
        [0.0, -0.0, 0.1, 50.0, f32::NAN, f32::from_bits(u32::MAX), -f32::INFINITY, f32::MAX, any, any];
    edges[rng.usize(..edges.len())]
}

fn f64(rng: &mut Rng) -> f64 {
    let any = f64::from_bits(rng.u64(..));
    let edges = [0.0, -0.0, 0.1, 50.0, f64::NAN, f64::from_bits(u64::MAX), f64::INFINITY, 5e-324, any, any];
    edges[rng.usize(..edges.len())]
}

fn item(rng: &mut Rng) -> Value {
    match rng.u8(..16) {
        0 => Value::Bool(rng.bool()),
        1 => Value::I32(bits(rng) as i32),
        2 => Value::U32(bits(rng) as u32),
        3 => Value::I64(bits(rng) as i64),
        4 => Value::U64(bits(rng)),
        5 => Value::F32(f32(rng)),
        6 => Value::F64(f64(rng)),
        7 => Value::String(text(rng)),
        8 => Value::Vec2([(); 2].map(|()| f32(rng))),
        9 => Value::Vec3([(); 3].map(|()| f32(rng))),
        10 => Value::Vec4([(); 4].map(|()| f32(rng))),
        11 => Value::DVec3([(); 3].map(|()| f64(rng))),
        12 => Value::Enum(text(rng)),
        13 => Value::Actor(rng.bool().then(|| bytemuck::cast(bits(rng)))),
        14 => Value::Actor(Some(ActorId::owned(&owner(rng), &format!("actor {}", rng.u32(..20))))),
        _ => Value::Asset(rng.bool().then(|| bytemuck::cast(bits(rng)))),
    }
}

pub(super) fn value(rng: &mut Rng) -> Value {
    if rng.u8(..8) == 0 { Value::List((0..rng.u8(..4)).map(|_| item(rng)).collect()) } else { item(rng) }
}

fn owner(rng: &mut Rng) -> String {
    if rng.bool() { "" } else { "isles" }.into()
}

/// Those of one of `2 * names` actors. They may say nothing, and may name a field twice.
pub(super) fn changes(rng: &mut Rng, names: u32) -> Changes {
    let origin = match rng.u8(..5) {
        0 => Origin::Spawned { prefab: rng.bool().then(|| text(rng)) },
        1 => Origin::Child { prefab: text(rng), child: text(rng) },
        _ => Origin::Listed,
    };
    let position = [(); 3].map(|()| (rng.f64() - 0.5) * 1e7);
    let fate = match rng.u8(..if matches!(origin, Origin::Spawned { .. }) { 3 } else { 7 }) {
        0 => Fate::Moved(Placement::at(position)),
        1 => Fate::Moved(Placement::at(position).turned(Quat::from_rotation_y(rng.f32()))),
        2 => Fate::Moved(Placement::new([-0.0; 3], -Mat3::from_diagonal(glam::Vec3::NEG_ONE))),
        3 => Fate::Destroyed,
        _ => Fate::InPlace,
    };
    let field = |rng: &mut Rng| FieldChange { component: text(rng), field: text(rng), value: value(rng) };
    Changes {
        owner: owner(rng),
        name: format!("actor {}", rng.u32(..names)),
        tags: rng.bool().then(|| (0..rng.u8(..3)).map(|_| text(rng)).collect()),
        origin,
        fate,
        fields: (0..rng.u8(..4)).map(|_| field(rng)).collect(),
    }
}
