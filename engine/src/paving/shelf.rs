//! Keeps the tiles that have been baked lately, so that a door that shuts again, or land that is seen again, costs no bake.

use std::sync::Arc;

use foldhash::HashMap;

use crate::nav::Tile;
use crate::pack::ContentHash;

/// What each of the two generations may hold.
const GENERATION_BYTES: usize = 8 << 20;

/// When the young generation is full, the old one is dropped. A tile that is used becomes young again.
#[derive(Debug, Default)]
pub(super) struct Shelf {
    young: HashMap<ContentHash, Arc<Tile>>,
    old: HashMap<ContentHash, Arc<Tile>>,
    young_bytes: usize,
}

impl Shelf {
    pub(super) fn get(&mut self, key: ContentHash) -> Option<Arc<Tile>> {
        self.young
            .get(&key)
            .cloned()
            .or_else(|| self.old.remove(&key).inspect(|tile| self.put(key, tile.clone())))
    }

    pub(super) fn put(&mut self, key: ContentHash, tile: Arc<Tile>) {
        if self.young_bytes > GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += tile.footprint();
        self.young.insert(key, tile);
    }
}
