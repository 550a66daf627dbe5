//! What a studio's own texture encoder implements, and what it is told of each image.

use std::fmt;

use cellstream::pack::Kind;
use cellstream::pack::model::{AlphaMode, ColorSpace, Surface, Texture};

use crate::BuildError;
use crate::build::with_object;
use crate::model::ModelFile;
use crate::store::Digest;

/// Turns the images that materials sample into KTX2 or DDS files, which are then cut into mips like any other.
///
/// Its results are cached under an image's bytes and usage and the encoder's name and version, so they must depend
/// on nothing else. Images are encoded side by side, and shards share them out.
pub trait TextureEncoder: Send + Sync {
    /// Names it in errors and in the cache.
    fn name(&self) -> &str;

    /// Raise this whenever the same image would give other bytes.
    fn version(&self) -> u32;

    /// The container for the bytes of a file that is not one already, or `None` to leave that file as it is.
    fn encode(&self, image: &[u8], usage: TextureUsage) -> Result<Option<Vec<u8>>, BuildError>;
}

impl fmt::Debug for dyn TextureEncoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextureEncoder").field(&self.name()).finish()
    }
}

/// What materials use an image for. One that has several uses is encoded for the last of them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[non_exhaustive]
pub enum TextureUsage {
    /// Unit vectors in tangent space.
    Normal,
    /// Four linear channels that have nothing to do with each other.
    Data,
    /// An sRGB colour. Its alpha is data, or is not used.
    Color,
    /// An sRGB colour, and its opacity.
    Blended,
    /// An sRGB colour with holes.
    Masked {
        /// The least alpha that is drawn.
        cutoff: u8,
    },
}

impl TextureUsage {
    /// By image of a file; `None` for one that no material samples.
    pub(super) fn of_images(file: &ModelFile<Digest>) -> Vec<Option<Self>> {
        let mut usages = vec![None; file.images.len()];
        for material in &file.materials {
            with_object(Kind::Material, &material.bytes, material.images.len(), |object| {
                let view = object.material().expect("an imported material is sound");
                for texture in view.textures() {
                    let usage = &mut usages[material.images[texture.image.0 as usize]];
                    *usage = Some(Self::of(texture, view.surface())).max(*usage);
                }
            });
        }
        usages
    }

    fn of(Texture { slot, color_space, .. }: Texture<&str>, surface: Surface) -> Self {
        let is_base = slot == "baseColorTexture" || slot.ends_with(".diffuseTexture");
        match surface.alpha_mode {
            AlphaMode::Blend if is_base => Self::Blended,
            AlphaMode::Mask if is_base => {
                Self::Masked { cutoff: (surface.alpha_cutoff / surface.base_color[3] * 255.0).ceil() as u8 }
            }
            _ if color_space == ColorSpace::Srgb => Self::Color,
            _ if slot == "normalTexture" || slot.ends_with("NormalTexture") => Self::Normal,
            _ => Self::Data,
        }
    }

    pub(super) fn is_srgb(self) -> bool {
        self >= Self::Color
    }
}
