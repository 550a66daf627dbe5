//! The colour of a surface: its material's base colour, times its vertex colours and its base texture.

use std::sync::OnceLock;

use cellstream::pack::Kind;
use cellstream::pack::model::{AlphaMode, Surface, Texture, Wrap};
use glam::{Affine2, Vec3, Vec4, Vec4Swizzles};
use image::RgbaImage;

use super::geometry::{Vertex, with_object};
use crate::import::Imported;
use crate::model::{Image, MaterialObject, ModelFile};
use crate::store::{BuildError, Digest, Inputs, Store};

/// Textures are kept at no more than this many texels a side: 16 KiB each.
const TEXELS: u32 = 64;
/// Close to the curve of sRGB.
pub(super) const GAMMA: f32 = 2.2;

/// Decodes each base texture once, when it is first needed.
pub(super) struct Palette {
    /// By file and image.
    images: Vec<Vec<OnceLock<Decoded>>>,
}

/// `None` if it is not a sound PNG or JPEG; an error if it cannot be read.
type Decoded = Result<Option<RgbaImage>, String>;

/// How one material colours its triangles.
pub(super) struct Paint<'a> {
    surface: Surface,
    texture: Option<(Texture<()>, Affine2, &'a RgbaImage)>,
}

impl Palette {
    pub(super) fn new(world: &Imported) -> Self {
        Self {
            images: world.files.iter().map(|(_, file)| vec![OnceLock::new(); file.images.len()]).collect(),
        }
    }

    /// Adds all that decides the colours of a file.
    pub(super) fn add_colours(file: &ModelFile<Digest>, store: &Store, inputs: &mut Inputs) {
        for material in &file.materials {
            // One that cannot be read fails whatever is painted with it.
            let image = base(material).1.and_then(|(_, image)| match &file.images[image] {
                Image::File { path, .. } => store.files.digest(path).ok(),
                Image::Embedded { bytes, .. } => Some(*bytes),
            });
            inputs.text(&material.name).list(&material.bytes).list(image.as_slice());
        }
    }

    pub(super) fn paint(
        &self,
        world: &Imported,
        file: usize,
        material: Option<usize>,
    ) -> Result<Paint<'_>, BuildError> {
        let content = &world.files[file].1;
        let (surface, texture) = material.map(|at| base(&content.materials[at])).unwrap_or_default();
        let Some((texture, image)) = texture else { return Ok(Paint { surface, texture: None }) };
        let decoded = self.images[file][image].get_or_init(|| {
            world.image(file, image).map(|bytes| thumbnail(&bytes)).map_err(|cause| cause.to_string())
        });
        let decoded = decoded.as_ref().map_err(Clone::clone)?;
        Ok(Paint {
            surface,
            texture: decoded.as_ref().map(|image| (texture, texture.transform.into(), image)),
        })
    }
}

fn thumbnail(file: &[u8]) -> Option<RgbaImage> {
    let whole = image::load_from_memory(file).ok()?.into_rgba8();
    let (width, height) = (whole.width().min(TEXELS), whole.height().min(TEXELS));
    (width * height > 0).then(|| image::imageops::thumbnail(&whole, width, height))
}

impl Paint<'_> {
    /// The linear colour at the point of a triangle that has these weights, unless there is a hole.
    pub(super) fn at(&self, [a, b, c]: [&Vertex; 3], weights: Vec3) -> Option<Vec3> {
        let [first, second, third] = [a, b, c].map(|corner| Vec4::from(corner.colour));
        let tint = first * weights.x + second * weights.y + third * weights.z;
        let mut colour = Vec4::from(self.surface.base_color) * tint;
        if let Some((texture, transform, image)) = &self.texture {
            let set = usize::from(texture.uv_set).min(1);
            let uv = a.uvs[set] * weights.x + b.uvs[set] * weights.y + c.uvs[set] * weights.z;
            let uv = transform.transform_point2(uv);
            let column = texel(uv.x, texture.sampler.wrap_u, image.width());
            let row = texel(uv.y, texture.sampler.wrap_v, image.height());
            let found = Vec4::from(image.get_pixel(column, row).0.map(f32::from)) / 255.0;
            colour *= found.xyz().powf(GAMMA).extend(found.w);
        }
        // Shrinking a texture thins its leaves and wires, so half of the cutoff is enough.
        let least_alpha = match self.surface.alpha_mode {
            AlphaMode::Opaque => f32::NEG_INFINITY,
            AlphaMode::Mask => self.surface.alpha_cutoff / 2.0,
            AlphaMode::Blend => 0.1,
        };
        (colour.w >= least_alpha && colour.is_finite()).then(|| colour.xyz().clamp(Vec3::ZERO, Vec3::ONE))
    }
}

fn texel(coordinate: f32, wrap: Wrap, count: u32) -> u32 {
    let within = match wrap {
        Wrap::Repeat => coordinate.rem_euclid(1.0),
        Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
        Wrap::Clamp => coordinate,
    };
    ((within * count as f32) as u32).min(count - 1)
}

/// A material's constants, and its base texture with the position of its image in the file.
fn base(material: &MaterialObject) -> (Surface, Option<(Texture<()>, usize)>) {
    with_object(Kind::Material, &material.bytes, material.images.len(), |object| {
        let view = object.material().expect("an imported material is sound");
        let texture = view.texture("baseColorTexture").map(|found| {
            let Texture { image, uv_set, color_space, sampler, transform, .. } = found;
            (
                Texture { slot: (), image, uv_set, color_space, sampler, transform },
                material.images[image.0 as usize],
            )
        });
        (view.surface(), texture)
    })
}
