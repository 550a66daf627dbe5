//! The light object: a punctual light, as `KHR_lights_punctual` defines it.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::encoding::decode;
use crate::pack::sections::{Malformed, SectionWriter, Sections};

/// How a [`Light`] shines. Those with a direction shine along their node's −z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u32)]
#[non_exhaustive]
pub enum LightKind {
    /// In parallel, from infinitely far away.
    Directional,
    /// All round.
    Point,
    /// In a cone.
    Spot,
}

/// A light. A [`Node`](super::Node) places it.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct Light {
    /// How it shines.
    pub kind: LightKind,
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// In lux if it is directional, and otherwise in candela.
    pub intensity: f32,
    /// How far it reaches, in metres. It may be infinite.
    pub range: f32,
    /// Radians from a spot's axis to where it begins to fade.
    pub inner_cone_angle: f32,
    /// Radians from a spot's axis to where it ends.
    pub outer_cone_angle: f32,
}

impl Light {
    pub(crate) fn open(bytes: &[u8]) -> Result<Self, Malformed> {
        decode(*Sections::open(bytes)?.record::<[u8; size_of::<Self>()]>(0)?)
    }

    /// The bytes of the object.
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(1);
        writer.push(bytemuck::bytes_of(self));
        writer.finish()
    }
}
