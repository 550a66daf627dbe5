//! The bytes of an object. Most stay where they are until its group is stored.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use crate::BuildError;
use crate::build::{TaskId, Works};
use crate::detail::ChainIndex;
use crate::source::{Product, Solid};
use crate::store::{Digest, Key};

#[derive(Clone, Debug)]
pub(super) enum Content {
    Bytes(Vec<u8>),
    File {
        path: PathBuf,
        len: u64,
    },
    /// A mesh, an image or a clip inside one of the world's model files.
    Bulk {
        file: usize,
        digest: Digest,
    },
    Collider {
        solid: Solid,
        digest: Digest,
    },
    /// A texture or a mesh that is cut into levels, or one of those.
    Stage {
        chain: ChainIndex,
        digest: Digest,
    },
    /// What an importer gave or made.
    Product {
        product: Arc<Product>,
        len: u64,
    },
    /// The result of a builder. Its length is not known when groups are planned.
    Built(TaskId),
    /// It stays in an add-on's base pack, and is in no group.
    InBase,
}

impl Content {
    /// Zero for what has yet to be built.
    pub(super) fn len(&self, works: &Works) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { len, .. }
            | Self::Product { len, .. }
            | Self::Stage { digest: Digest { len, .. }, .. }
            | Self::Collider { digest: Digest { len, .. }, .. }
            | Self::Bulk { digest: Digest { len, .. }, .. } => *len,
            Self::Built(task) => works.head(*task).map_or(0, |head| head.digest.len),
            Self::InBase => 0,
        }
    }

    /// The hash of the bytes; or for what is built, of its inputs. It reads a file only if that has changed.
    pub(super) fn key(&self, works: &Works) -> Result<Key, BuildError> {
        Ok(match self {
            Self::Bytes(bytes) => Digest::of(bytes).hash,
            Self::File { path, .. } => works.world().store.files.digest(path)?.hash,
            Self::Bulk { digest, .. } | Self::Stage { digest, .. } | Self::Collider { digest, .. } => {
                digest.hash
            }
            Self::Product { product, .. } => product.digest(&works.world().store)?.hash,
            Self::Built(task) => *works.key(*task),
            Self::InBase => unreachable!("what is in the base is in no group"),
        })
    }

    pub(super) fn read(&self, works: &Works) -> Result<Cow<'_, [u8]>, BuildError> {
        Ok(match self {
            Self::Bytes(bytes) => bytes.into(),
            Self::File { path, .. } => works.world().store.files.read(path)?.into(),
            Self::Bulk { file, digest } => works.world().bulk(*file, *digest)?.into(),
            Self::Stage { chain, digest } => works.world().stage(*chain, *digest)?.into(),
            Self::Product { product, .. } => product.read(&works.world().store)?.into(),
            Self::Collider { solid, .. } => works.world().collider(*solid)?.into(),
            Self::Built(task) => works.fetch(*task)?.into(),
            Self::InBase => unreachable!("what is in the base is in no group"),
        })
    }
}
