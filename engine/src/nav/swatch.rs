//! The cooked tiles of one patch: for each size of agent, and for each state of the layers that touch them.

use bytemuck::{Pod, Zeroable};

use super::{NavError, Tile, TileKey};
use crate::pack::sections::{AlignedBytes, SectionWriter, Sections, Span, require};
use crate::pack::{LayerId, SizeId};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Variant {
    tile: TileKey,
    size: u32,
    conditions: Span,
    bytes: Span,
}

/// That the actors on some layers are, or are not, activated.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Condition {
    layers: Span,
    is_on: u32,
}

/// What a cooker stores for a patch. A world takes from it the variant of each tile that suits its layers.
#[derive(Clone, Debug, Default)]
pub struct Swatch {
    variants: Vec<Variant>,
    conditions: Vec<Condition>,
    layers: Vec<LayerId>,
    tiles: Vec<u8>,
}

impl Swatch {
    /// Adds a variant of a tile. It holds while the actors on each list of layers are activated, or not, as given.
    pub fn push<'a>(
        &mut self,
        size: SizeId,
        tile: &Tile,
        conditions: impl IntoIterator<Item = (&'a [LayerId], bool)>,
    ) {
        let condition = |(layers, is_on): (&[LayerId], bool)| Condition {
            layers: Span::append(&mut self.layers, layers.iter().copied()),
            is_on: is_on.into(),
        };
        let conditions = Span::append(&mut self.conditions, conditions.into_iter().map(condition));
        let bytes = Span::append(&mut self.tiles, tile.to_bytes());
        self.variants.push(Variant { tile: tile.key(), size: size.0.into(), conditions, bytes });
    }

    /// Its bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(4);
        writer.push(&self.variants).push(&self.conditions).push(&self.layers).push(&self.tiles);
        writer.finish()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NavError> {
        let bytes = AlignedBytes::from(bytes);
        let sections = Sections::open(&bytes)?;
        let (variants, conditions) = (sections.array::<Variant>(0)?, sections.array::<Condition>(1)?);
        let (layers, tiles) = (sections.array(2)?, sections.array(3)?);
        let is_sound = variants.iter().all(|it| it.conditions.fits(conditions) && it.bytes.fits(tiles))
            && conditions.iter().all(|it| it.layers.fits(layers))
            && Span::are_consecutive(variants.iter().map(|it| it.conditions))
            && Span::are_consecutive(conditions.iter().map(|it| it.layers));
        require(is_sound, "a variant of a tile runs past its patch")?;
        Ok(Self {
            variants: variants.into(),
            conditions: conditions.into(),
            layers: layers.into(),
            tiles: tiles.into(),
        })
    }

    /// Whether layers have any say in a tile.
    pub fn is_layered(&self, tile: TileKey) -> bool {
        self.variants.iter().any(|variant| variant.tile == tile && variant.conditions.len > 0)
    }

    /// The variant of a tile whose conditions hold, if there is one. `is_on` says whether actors on some layers are activated.
    pub fn tile(
        &self,
        size: SizeId,
        key: TileKey,
        is_on: impl Fn(&[LayerId]) -> bool,
    ) -> Result<Option<Tile>, NavError> {
        let holds = |it: &Condition| is_on(&self.layers[it.layers.range()]) == (it.is_on != 0);
        let suits = |it: &&Variant| {
            (it.tile, it.size) == (key, size.0.into())
                && self.conditions[it.conditions.range()].iter().all(holds)
        };
        let tile = self
            .variants
            .iter()
            .find(suits)
            .map(|it| Tile::from_bytes(&self.tiles[it.bytes.range()]))
            .transpose()?;
        require(tile.as_ref().is_none_or(|tile| tile.key() == key), "a tile is out of its place")?;
        Ok(tile)
    }
}
