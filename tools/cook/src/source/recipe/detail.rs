//! Reads `[detail]`.

use crate::source::table::{Item, Table};

/// What PNG and JPEG images are compressed to. Normal maps become BC5 with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    /// Or BC3, where there is alpha.
    Bc1,
    Bc7,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DetailRecipe {
    pub textures: Option<Compression>,
    /// The most LODs to generate for a mesh that has none of its own.
    pub lods: u32,
    /// The share of its triangles that each keeps of the one before.
    pub lod_ratio: f32,
    /// Nothing with fewer is simplified.
    pub lod_min_triangles: u32,
}

impl Default for DetailRecipe {
    fn default() -> Self {
        Self { textures: None, lods: 0, lod_ratio: 0.25, lod_min_triangles: 256 }
    }
}

impl DetailRecipe {
    pub(super) fn read(table: &mut Table<'_>) -> Self {
        const TEXTURES: &[(&str, Option<Compression>)] =
            &[("unchanged", None), ("bc1", Some(Compression::Bc1)), ("bc7", Some(Compression::Bc7))];
        let defaults = Self::default();
        let count = |item: Option<Item<'_>>, range| {
            item?.integer::<i64>()?;
            item?.number_in(range).map(|count| count as u32)
        };
        let ratio = table.optional("lod_ratio").and_then(|item| item.number_in(0.01..=0.75));
        Self {
            textures: table.optional("textures").and_then(|item| item.choice(TEXTURES)).flatten(),
            lods: count(table.optional("lods"), 0.0..=16.0).unwrap_or(defaults.lods),
            lod_ratio: ratio.map_or(defaults.lod_ratio, |ratio| ratio as f32),
            lod_min_triangles: count(table.optional("lod_min_triangles"), 1.0..=1e9)
                .unwrap_or(defaults.lod_min_triangles),
        }
    }
}
