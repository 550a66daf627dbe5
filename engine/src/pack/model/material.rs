//! The material object: glTF's metallic-roughness factors, and any number of textures.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::Texture;
use super::encoding::{VALIDATED, decode};
use super::texture::TextureRecord;
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};

/// What the alpha of the base colour does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u16)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It cuts holes where it is below [`Surface::alpha_cutoff`].
    Mask,
    /// It blends the surface with what is behind.
    Blend,
}

/// The constants of a material. Colours are linear, and each factor multiplies its texture.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct Surface {
    /// Red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// The light given off. It may exceed 1.
    pub emissive: [f32; 3],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// Scales x and y of the normal texture.
    pub normal_scale: f32,
    /// From 0 for no occlusion to 1 for all that the texture holds.
    pub occlusion_strength: f32,
    /// The threshold of [`AlphaMode::Mask`].
    pub alpha_cutoff: f32,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
}

impl Default for Surface {
    /// The default material of glTF.
    fn default() -> Self {
        Self {
            base_color: [1.0; 4],
            emissive: [0.0; 3],
            metallic: 1.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_cutoff: 0.5,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

/// How a primitive is shaded, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Material<'a> {
    surface: Surface,
    textures: &'a [TextureRecord],
    slots: &'a [u8],
    name: &'a [u8],
    /// For each parameter: its name in `slots`, and its values.
    parameters: &'a [[Span; 2]],
    values: &'a [f32],
}

impl<'a> Material<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            surface: decode(*sections.record::<[u8; size_of::<Surface>()]>(0)?)?,
            textures: sections.array(1)?,
            slots: sections.array(2)?,
            name: sections.array(3)?,
            parameters: sections.array(4)?,
            values: sections.array(5)?,
        })
    }

    pub(crate) fn validate(&self, link_count: usize) -> Result<(), Malformed> {
        require(str::from_utf8(self.name).is_ok(), "a material's name is not UTF-8")?;
        require(
            Span::are_apart(self.textures.iter().map(|record| record.slot)),
            "a material's slots overlap",
        )?;
        let apart = |part: usize| Span::are_apart(self.parameters.iter().map(|spans| spans[part]));
        require(apart(0) && apart(1), "a material's parameters overlap")?;
        self.parameters.iter().try_for_each(|&spans| self.read_parameter(spans).map(drop))?;
        self.textures.iter().try_for_each(|record| record.read(self.slots)?.image.validate(link_count))
    }

    /// The name that the artist gave it, which may be empty.
    pub fn name(&self) -> &'a str {
        str::from_utf8(self.name).expect(VALIDATED)
    }

    /// The constants.
    pub fn surface(&self) -> Surface {
        self.surface
    }

    /// Every texture.
    pub fn textures(self) -> impl ExactSizeIterator<Item = Texture<&'a str>> {
        self.textures.iter().map(move |record| record.read(self.slots).expect(VALIDATED))
    }

    /// The texture in `slot`, such as `baseColorTexture`.
    pub fn texture(&self, slot: &str) -> Option<Texture<&'a str>> {
        self.textures().find(|texture| texture.slot == slot)
    }

    /// What its extensions set: each extension by its name, with no values, and each number, flag or list of
    /// numbers in it, such as `KHR_materials_ior.ior`. What the file leaves to a default is not listed.
    pub fn parameters(self) -> impl ExactSizeIterator<Item = (&'a str, &'a [f32])> {
        self.parameters.iter().map(move |&spans| self.read_parameter(spans).expect(VALIDATED))
    }

    /// The values of the parameter `name`.
    pub fn parameter(&self, name: &str) -> Option<&'a [f32]> {
        self.parameters().find(|&(own, _)| own == name).map(|(_, values)| values)
    }

    fn read_parameter(&self, [name, values]: [Span; 2]) -> Result<(&'a str, &'a [f32]), Malformed> {
        Ok((name.text(self.slots)?, values.of(self.values)?))
    }
}

/// What a [`Material`] is made from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialDescription {
    /// The name that the artist gave it.
    pub name: String,
    /// The constants.
    pub surface: Surface,
    /// The textures, one for each slot that is filled.
    pub textures: Vec<Texture<String>>,
    /// What extensions set, by name.
    pub parameters: Vec<(String, Vec<f32>)>,
}

impl MaterialDescription {
    /// The bytes of the object.
    pub fn encode(&self) -> Vec<u8> {
        let mut slots = Vec::new();
        let textures: Vec<_> =
            self.textures.iter().map(|texture| TextureRecord::write(texture, &mut slots)).collect();
        let mut values = Vec::new();
        let parameters = Vec::from_iter(self.parameters.iter().map(|(name, own)| {
            [Span::append(&mut slots, name.bytes()), Span::append(&mut values, own.iter().copied())]
        }));
        let mut writer = SectionWriter::new(6);
        writer.push(bytemuck::bytes_of(&self.surface)).push(&textures).push(&slots);
        writer.push(self.name.as_bytes()).push(&parameters).push(&values);
        writer.finish()
    }
}
