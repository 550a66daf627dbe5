//! The mips object: the tail of a texture, or one of its finer mips.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec3Swizzles};

use super::TexelFormat;
use crate::pack::sections::{Malformed, SectionWriter, Sections, require};

/// What a renderer creates a texture with. Every part of a texture has that of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureShape {
    /// How its texels are stored.
    pub format: TexelFormat,
    /// The width, height and depth of mip 0, the finest, in texels. Each is from 1 to 65,536.
    pub size: UVec3,
    /// From 1 to 2,048.
    pub layers: u32,
    /// 6 for a cube, and otherwise 1.
    pub faces: u32,
    /// How many mips it has in all. They may end before one texel is reached.
    pub mips: u32,
}

impl TextureShape {
    /// Fails unless the fields are within their limits and agree.
    pub fn check(&self) -> Result<(), Malformed> {
        let Self { size, layers, faces, mips, .. } = *self;
        require(
            size.min_element() > 0 && size.max_element() <= 1 << 16,
            "a side is not from 1 to 65,536 texels",
        )?;
        require((1..=2048).contains(&layers), "there are not from 1 to 2,048 layers")?;
        require(faces == 1 || (faces, size.y, size.z) == (6, size.x, 1), "the faces do not make a cube")?;
        require(
            (1..=size.max_element().ilog2() + 1).contains(&mips),
            "there are more mips than the size allows",
        )
    }

    /// The width, height and depth of a mip, in texels.
    pub fn mip_size(&self, mip: u32) -> UVec3 {
        self.size.map(|side| side.unbounded_shr(mip).max(1))
    }

    /// The blocks across and down a mip.
    pub fn mip_blocks(&self, mip: u32) -> UVec2 {
        let block = self.format.block_size();
        (self.mip_size(mip).xy() - 1) / block + 1
    }

    /// The bytes of a mip, with all its layers and faces.
    pub fn mip_bytes(&self, mip: u32) -> u64 {
        let blocks = self.mip_blocks(mip);
        let factors = [blocks.x, blocks.y, self.mip_size(mip).z, self.layers, self.faces];
        factors.into_iter().map(u64::from).fold(self.format.block_bytes() as u64, u64::saturating_mul)
    }

    /// The bytes of a [`Mips`] that holds `mips`, of which the finest is `first`. Unless each has the length of
    /// [`Self::mip_bytes`], it fails to load.
    pub fn encode(&self, first: u32, mips: &[impl AsRef<[u8]>]) -> Vec<u8> {
        let Self { format, size, layers, faces, mips: count } = *self;
        let mut writer = SectionWriter::new(1 + mips.len());
        writer.push(&[Header { format: format.vulkan(), size, layers, faces, mips: count, first }]);
        for mip in mips {
            writer.push(mip.as_ref());
        }
        writer.finish()
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    format: u32,
    size: UVec3,
    layers: u32,
    faces: u32,
    mips: u32,
    first: u32,
}

/// One mip, ready to upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mip<'a> {
    /// Which it is, as graphics APIs count: 0 is the finest of the whole texture.
    pub index: u32,
    /// Its width, height and depth, in texels.
    pub size: UVec3,
    /// From one row of blocks to the next.
    pub row_bytes: usize,
    /// Each layer, of each face, of each slice, of rows of blocks from the top, with no padding. Aligned to 16.
    pub bytes: &'a [u8],
}

/// Some mips of a texture, read in place. The asset that a material links to has the coarsest, and each of its
/// [levels of detail](crate::pack::DetailInfo) has the next finer one.
#[derive(Clone, Copy, Debug)]
pub struct Mips<'a> {
    shape: TextureShape,
    first: u32,
    sections: Sections<'a>,
}

impl<'a> Mips<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        let Header { format, size, layers, faces, mips, first } = *sections.record(0)?;
        let format = TexelFormat::from_vulkan(format).ok_or(Malformed("a texture has an unknown format"))?;
        Ok(Self { shape: TextureShape { format, size, layers, faces, mips }, first, sections })
    }

    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        self.shape.check()?;
        self.sections.validate()?;
        let room = self.shape.mips.saturating_sub(self.first) as usize;
        require(
            (1..=room).contains(&(self.sections.count() - 1)),
            "a texture holds mips that it does not have",
        )?;
        let is_whole = |mip: Mip<'_>| mip.bytes.len() as u64 == self.shape.mip_bytes(mip.index);
        require(self.iter().all(is_whole), "a mip has the wrong size")
    }

    /// That of the whole texture.
    pub fn shape(&self) -> TextureShape {
        self.shape
    }

    /// The mips that are here, the finest first. There is at least one.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Mip<'a>> + DoubleEndedIterator {
        (1..self.sections.count()).map(move |section| {
            let index = self.first + section as u32 - 1;
            let row_bytes = self.shape.mip_blocks(index).x as usize * self.shape.format.block_bytes();
            let bytes = self.sections.array(section).unwrap_or_default();
            Mip { index, size: self.shape.mip_size(index), row_bytes, bytes }
        })
    }
}
