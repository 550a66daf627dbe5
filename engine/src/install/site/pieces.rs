//! A published index is cut into pieces where its content says, so that an edit changes only those around it.
//!
//! The list of the pieces is cut in the same way, and so on up to a single piece. A patch thus fetches a number of
//! pieces that grows with the logarithm of the index. The cuts are FastCDC's (Xia and others, 2020).

use bytemuck::{Pod, Zeroable};
use fastcdc::v2020::FastCDC;
use foldhash::HashMap;

use crate::pack::ContentHash;
use crate::pack::index::MAX_BYTES;
use crate::pack::sections::{Malformed, require};

const MIN_PIECE: usize = 2 << 10;
const USUAL_PIECE: usize = 8 << 10;
const MAX_PIECE: usize = 32 << 10;
/// Each level is at most a hundredth of the one below, so the largest index has no more.
const MAX_LISTS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(in crate::install) struct Piece {
    pub hash: ContentHash,
    /// Decoded.
    pub len: u32,
}

impl Piece {
    /// The file of a piece: an LZ4 block if that is shorter, and else its bytes.
    pub(in crate::install) fn encode(bytes: &[u8]) -> Vec<u8> {
        Some(lz4_flex::block::compress(bytes))
            .filter(|it| it.len() < bytes.len())
            .unwrap_or_else(|| bytes.into())
    }

    pub(in crate::install) fn decode(self, mut file: Vec<u8>) -> Result<Vec<u8>, Malformed> {
        if file.len() != self.len as usize {
            let decoded = lz4_flex::block::decompress(&file, self.len as usize);
            file = decoded.map_err(|_| Malformed("it does not decompress"))?;
        }
        let intact = file.len() == self.len as usize && ContentHash::of(&file) == self.hash;
        require(intact, "its bytes do not match its name").map(|()| file)
    }
}

/// All that it takes to fetch an index.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::install) struct Tree {
    top: Piece,
    /// How many levels are lists of pieces.
    lists: u32,
    /// Of the index.
    pub len: u64,
}

impl Tree {
    /// Joins the index together, a level at a time. `fetch` is to add the pieces that it is given.
    pub(in crate::install) fn join<E>(
        &self,
        pieces: &mut Pieces,
        damaged: impl Fn(Malformed) -> E,
        mut fetch: impl FnMut(&[Piece], &mut Pieces) -> Result<(), E>,
    ) -> Result<Vec<u8>, E> {
        require(self.lists <= MAX_LISTS && self.len <= MAX_BYTES, "it is larger than any index")
            .map_err(&damaged)?;
        let mut level = bytemuck::bytes_of(&self.top).to_vec();
        for _ in 0..=self.lists {
            let list = self.list(&level).map_err(&damaged)?;
            let mut missing =
                Vec::from_iter(list.iter().copied().filter(|piece| !pieces.0.contains_key(piece)));
            missing.sort_unstable_by_key(|piece| (bytemuck::cast::<_, [u8; 16]>(piece.hash), piece.len));
            missing.dedup();
            fetch(&missing, pieces)?;
            level = Vec::from_iter(list.iter().map(|piece| &pieces.0[piece][..])).concat();
        }
        Ok(level)
    }

    /// Bounds the bytes, and the number of requests, that a level can cost.
    fn list(&self, level: &[u8]) -> Result<Vec<Piece>, Malformed> {
        let most = self.len / MIN_PIECE as u64 + 1;
        require((level.len() / size_of::<Piece>()) as u64 <= most, "the index's pieces do not add up")?;
        let list =
            Vec::from_iter(level.chunks_exact(size_of::<Piece>()).map(bytemuck::pod_read_unaligned::<Piece>));
        let sized = list.iter().all(|piece| piece.len as usize <= MAX_PIECE)
            && list.iter().map(|piece| u64::from(piece.len)).sum::<u64>() <= self.len;
        require(sized && level.len() == size_of_val(&list[..]), "the index's pieces do not add up")
            .map(|()| list)
    }
}

/// Pieces that are at hand, decoded.
#[derive(Debug, Default)]
pub(in crate::install) struct Pieces(pub HashMap<Piece, Vec<u8>>);

impl Pieces {
    /// Adds every piece of a portable index, and of its lists.
    pub(in crate::install) fn cut(&mut self, index: &[u8]) -> Tree {
        let (mut list, mut lists) = (self.cut_level(index), 0);
        while list.len() > 1 {
            (list, lists) = (self.cut_level(bytemuck::cast_slice(&list)), lists + 1);
        }
        Tree { top: list[0], lists, len: index.len() as u64 }
    }

    fn cut_level(&mut self, level: &[u8]) -> Vec<Piece> {
        let add = |chunk: fastcdc::v2020::Chunk| {
            let bytes = &level[chunk.offset..][..chunk.length];
            let piece = Piece { hash: ContentHash::of(bytes), len: bytes.len() as u32 };
            self.0.entry(piece).or_insert_with(|| bytes.into());
            piece
        };
        FastCDC::new(level, MIN_PIECE, USUAL_PIECE, MAX_PIECE).map(add).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        bytes
    }

    #[test]
    fn an_insertion_into_a_large_index_fetches_a_few_pieces_of_each_level() {
        let (mut index, mut at_hand, mut site) = (noise(16 << 20), Pieces::default(), Pieces::default());
        at_hand.cut(&index);
        index.splice(5_000_000..5_000_000, [7; 48]);
        let (tree, mut fetched) = (site.cut(&index), 0);
        let joined = tree.join(
            &mut at_hand,
            |fault| fault,
            |missing, into| {
                fetched += missing.len();
                into.0.extend(missing.iter().map(|piece| (*piece, site.0[piece].clone())));
                Ok(())
            },
        );
        assert!(joined.unwrap() == index);
        assert_eq!(tree.lists, 2);
        assert!((3..=6).contains(&fetched), "{fetched} pieces");
    }

    #[test]
    fn a_tree_that_promises_too_much_is_refused_before_that_is_fetched() {
        let mut site = Pieces::default();
        let sound = site.cut(&noise(100_000));
        let huge = Piece { len: u32::MAX, ..sound.top };
        for tree in [
            Tree { len: u64::MAX, ..sound },
            Tree { len: 99_999, ..sound },
            Tree { lists: u32::MAX, ..sound },
            Tree { lists: 2, ..sound },
            Tree { top: huge, len: MAX_BYTES, ..sound },
        ] {
            let fetch =
                |missing: &[Piece], _: &mut Pieces| if missing.is_empty() { Ok(()) } else { Err(None) };
            assert!(matches!(tree.join(&mut site, Some, fetch), Err(Some(_))), "{tree:?}");
        }
    }
}
