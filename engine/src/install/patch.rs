//! What an update downloads.

use foldhash::HashSet;

use super::site::{Head, Part, Piece, Pieces, parcels_for};
use crate::pack::Pack;

/// What an update downloads, without HTTP's headers.
///
/// ```no_run
/// use cellstream::{install::Patch, pack::Pack};
///
/// let patch = Patch::between(&Pack::open("1.0/harbour.pack")?, &Pack::open("1.1/harbour.pack")?);
/// println!("{} groups, {} bytes", patch.groups, patch.bytes);
/// # Ok::<(), cellstream::pack::PackError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// The groups that were missing.
    pub groups: usize,
    /// All its bytes, the index's included.
    pub bytes: u64,
    /// Those of them that bring the index up to date.
    pub index_bytes: u64,
    /// The files that it fetches.
    pub requests: usize,
}

impl Patch {
    /// What a sync of everything would download into `old` once `new` is published. It reads no group.
    pub fn between(old: &Pack, new: &Pack) -> Self {
        let [mut at_hand, mut published] = [Pieces::default(), Pieces::default()];
        at_hand.cut(&old.index.to_portable());
        published.cut(&new.index.to_portable());
        let pieces = published.0.iter().filter(|(piece, _)| !at_hand.0.contains_key(piece));
        let files =
            Vec::from_iter(pieces.map(|(_, bytes)| Piece::encode(bytes).len()).chain([size_of::<Head>()]));
        let index_bytes = files.iter().sum::<usize>() as u64;

        let installed = old.groups().filter(|&group| old.is_installed(group));
        let stock: HashSet<_> =
            installed.flat_map(|it| Part::all_of(&old.index, it)).map(|it| it.name).collect();
        let is_missing = |part: &Part<'_>| !stock.contains(&part.name);
        let parcels = parcels_for(&new.index, is_missing);
        Self {
            groups: new.groups().filter(|&it| Part::all_of(&new.index, it).any(|it| is_missing(&it))).count(),
            bytes: index_bytes + parcels.iter().map(|parcel| parcel.len() as u64).sum::<u64>(),
            index_bytes,
            requests: files.len() + parcels.len(),
        }
    }
}
