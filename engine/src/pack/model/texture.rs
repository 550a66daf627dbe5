//! A material's use of an image: the slot that it fills, and how it is sampled.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use glam::{Affine2, Vec2};

use super::LinkIndex;
use super::encoding::decode;
use crate::pack::sections::{Malformed, Span};

/// How texels are blended within one mip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A blend of the nearest four.
    #[default]
    Linear,
}

/// How mips are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum MipFilter {
    /// The nearest mip.
    Nearest,
    /// A blend of the nearest two.
    #[default]
    Linear,
    /// The full-size image alone.
    Off,
}

/// What a coordinate outside 0 to 1 samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, mirrored every other time.
    Mirror,
    /// The nearest edge.
    Clamp,
}

/// How an image is sampled. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct Sampler {
    /// The filter where a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter where it is smaller.
    pub minify: Filter,
    /// The filter between mips.
    pub mips: MipFilter,
    /// Wrapping across the image.
    pub wrap_u: Wrap,
    /// Wrapping down the image.
    pub wrap_v: Wrap,
}

/// What is done to texture coordinates before sampling. Quantised coordinates are wrong without it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TextureTransform {
    /// Applied first.
    pub scale: Vec2,
    /// Applied second: radians, counter-clockwise as the image is seen.
    pub rotation: f32,
    /// Applied last.
    pub offset: Vec2,
}

impl Default for TextureTransform {
    fn default() -> Self {
        Self { scale: Vec2::ONE, rotation: 0.0, offset: Vec2::ZERO }
    }
}

impl From<TextureTransform> for Affine2 {
    fn from(TextureTransform { scale, rotation, offset }: TextureTransform) -> Self {
        // The v axis points down, which reverses the sense of a rotation.
        Self::from_scale_angle_translation(scale, -rotation, offset)
    }
}

/// How the red, green and blue of a texture are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum ColorSpace {
    /// As they are: normals, roughness and other data.
    Linear,
    /// With the sRGB transfer function, which the sampler must undo.
    Srgb,
}

impl ColorSpace {
    /// That of the slots of glTF, its extensions and MTL. Any slot that is named for a colour is sRGB.
    pub fn of_slot(slot: &str) -> Self {
        const COLOURS: [&str; 7] = [
            "ColorTexture",
            "emissiveTexture",
            ".diffuseTexture",
            ".specularGlossinessTexture",
            "map_ka",
            "map_ks",
            "map_refl",
        ];
        if COLOURS.iter().any(|end| slot.ends_with(end)) { Self::Srgb } else { Self::Linear }
    }
}

/// One image of a material. `Name` is `&str` when it is read, and `String` in a description.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture<Name> {
    /// What the image is for, as glTF names it: `baseColorTexture`, or for an extension's slot
    /// `KHR_materials_clearcoat.clearcoatTexture`.
    pub slot: Name,
    /// The image: its [`Mips`](super::Mips), or else the bytes of its file.
    pub image: LinkIndex,
    /// Which [`Semantic::TexCoord`](super::Semantic::TexCoord) it is sampled at.
    pub uv_set: u8,
    /// How its colours are encoded in this slot.
    pub color_space: ColorSpace,
    /// How it is sampled.
    pub sampler: Sampler,
    /// What is done to the coordinates first.
    pub transform: TextureTransform,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TextureRecord {
    pub slot: Span,
    image: LinkIndex,
    transform: TextureTransform,
    uv_set: u8,
    sampler: [u8; 5],
    color_space: u8,
    padding: u8,
}

impl TextureRecord {
    pub(super) fn write(texture: &Texture<String>, slots: &mut Vec<u8>) -> Self {
        let &Texture { ref slot, image, uv_set, color_space, sampler, transform } = texture;
        let slot = Span::append(slots, slot.bytes());
        Self {
            slot,
            image,
            transform,
            uv_set,
            sampler: bytemuck::cast(sampler),
            color_space: color_space as u8,
            padding: 0,
        }
    }

    pub(super) fn read<'a>(&self, slots: &'a [u8]) -> Result<Texture<&'a str>, Malformed> {
        let Self { slot, image, transform, uv_set, sampler, .. } = *self;
        Ok(Texture {
            slot: slot.text(slots)?,
            image,
            uv_set,
            color_space: decode(self.color_space)?,
            sampler: decode(sampler)?,
            transform,
        })
    }
}
