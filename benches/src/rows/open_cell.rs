//! Validates and opens 50,000 actors that are in memory, against `rkyv` with its validation on.
//!
//! Both hold the same data. Ours also takes the CRC-32 of every byte, as loading does; `rkyv` has no checksum.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use cellstream::entity::Actors;
use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::write::{ActorDescription, encode_cell};
use cellstream::pack::{ComponentId, ComponentSchema, FieldSchema, FieldType, Settings, Transform, Value};
use cellstream::{ActorId, AssetId};
use fastrand::Rng;
use rkyv::rancor::Error;
use rkyv::util::AlignedVec;

use crate::contest::{Contest, Sample};

const ACTORS: usize = 50_000;
const REPEATS: u32 = 20;

#[derive(rkyv::Archive, rkyv::Serialize)]
struct PeerActor {
    id: u64,
    name: String,
    transform: [f32; 12],
    model: u64,
    assets: Vec<u64>,
    references: Vec<u64>,
    soft_references: Vec<u64>,
    tags: Vec<String>,
    hp: Option<f32>,
}

struct OpenCell {
    settings: Settings,
    ours: AlignedVec,
    checksum: u32,
    peer: AlignedVec,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let health = ComponentSchema::new("health", [FieldSchema::new("hp", FieldType::F32)]);
    let settings = Settings::default().components(vec![health]);
    let (names, tags) =
        (Vec::from_iter((0..ACTORS).map(|nth| format!("town/prop{nth}"))), ["flammable".into()]);
    let (mut rng, hp) = (Rng::with_seed(1), [Value::F32(100.0)]);
    let actors = Vec::from_iter(names.iter().map(|name| ActorDescription {
        collider: None,
        footing: None,
        name,
        transform: DAffine3::from_translation(DVec3::new(rng.f64(), 0.0, rng.f64()) * 64.0),
        model: Some(AssetId::named(&names[rng.usize(..100)])),
        instances: &[],
        assets: (0..rng.u8(..3)).map(|_| AssetId::named(&names[rng.usize(..100)])).collect(),
        references: (0..rng.u8(..10) / 9).map(|_| ActorId::named(&names[rng.usize(..ACTORS)])).collect(),
        soft_references: Vec::new(),
        tags: &tags[..usize::from(rng.u8(..4) == 0)],
        components: Vec::from_iter(rng.bool().then_some((ComponentId(0), &hp[..]))),
    }));

    let mut ours = AlignedVec::new();
    ours.extend_from_slice(&encode_cell(&settings, DVec3::ZERO, &actors));
    let peer = rkyv::to_bytes::<Error>(&Vec::from_iter(actors.iter().map(for_peer)))?;
    Ok(Box::new(OpenCell { settings, checksum: crc32fast::hash(&ours), ours, peer }))
}

fn for_peer(actor: &ActorDescription<'_>) -> PeerActor {
    PeerActor {
        id: ActorId::named(actor.name).into(),
        name: actor.name.into(),
        transform: bytemuck::cast(Transform::from(actor.transform)),
        model: actor.model.map_or(0, u64::from),
        assets: actor.assets.iter().map(|&id| id.into()).collect(),
        references: actor.references.iter().map(|&id| id.into()).collect(),
        soft_references: actor.soft_references.iter().map(|&id| id.into()).collect(),
        tags: actor.tags.to_vec(),
        hp: (!actor.components.is_empty()).then_some(100.0),
    }
}

/// The time that `open` takes, and the last thing that it opened.
fn repeat<T>(mut open: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let opened = (1..REPEATS).try_fold(open()?, |_, _| black_box(open()))?;
    Ok(((start.elapsed() / REPEATS).as_nanos() as f64, opened))
}

fn digest(id: u64, name: &str, listed: usize) -> u64 {
    (id >> 20) + u64::from(crc32fast::hash(name.as_bytes())) + listed as u64
}

impl Contest for OpenCell {
    fn ours(&mut self) -> Result<Sample> {
        let (figure, actors) = repeat(|| {
            let bytes = black_box(&self.ours[..]);
            ensure!(crc32fast::hash(bytes) == self.checksum, "the cell has changed");
            Ok(Actors::open(bytes, &self.settings)?)
        })?;
        let each = actors
            .iter()
            .map(|actor| digest(actor.id().into(), actor.name(), actor.assets().len() + actor.tags().len()));
        Ok(Sample { figure, answer: each.sum() })
    }

    fn peer(&mut self) -> Result<Sample> {
        let (figure, actors) =
            repeat(|| Ok(rkyv::access::<rkyv::Archived<Vec<PeerActor>>, Error>(black_box(&self.peer))?))?;
        let each = actors
            .iter()
            .map(|actor| digest(actor.id.into(), &actor.name, actor.assets.len() + actor.tags.len()));
        Ok(Sample { figure, answer: each.sum() })
    }
}
