//! Keys stand for positions wherever an inserted record must leave the others' bytes as they were.

use foldhash::HashSet;

use super::{CellInfo, Settings};

/// One for each of a pack's cells, from its name.
pub(super) fn cell_keys<'a>(cells: impl Iterator<Item = CellInfo<'a>>, settings: &Settings) -> Vec<u32> {
    distinct(cells.map(|cell| crc32fast::hash(cell.name(settings).to_string().as_bytes())))
}

/// Gives each repeated key the least number that is free instead.
pub(super) fn distinct(keys: impl Iterator<Item = u32>) -> Vec<u32> {
    let (mut taken, mut spares) = (HashSet::default(), 0..);
    let free = |key| [key].into_iter().chain(&mut spares).find(|&key| taken.insert(key));
    keys.map(free).map(|key| key.expect("there are fewer records than keys")).collect()
}
