//! Streamed detail: textures and meshes become chains of stages, of which only the first comes with a cell.
//! `docs/detail.md` is the manual.
//!
//! The bytes of a stage wait in the store, and the outline of a chain is cached under the digest of its source.
//! So a job holds one texture or mesh at a time, and a warm cook reads none.

mod chain;
mod mesh;
mod shown;
mod span;
mod texture;

use std::sync::Arc;

use cellstream::jobs::Scheduler;
use foldhash::HashMap;

use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::store::Digest;
use crate::{BuildError, Shard};
pub(crate) use chain::{Chain, Part};
use chain::{Outline, Source};
pub(crate) use shown::Shown;
pub use texture::{TextureEncoder, TextureUsage};

/// A position among the chains of a [`Detail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChainIndex(usize);

/// The detail of a world. What has no chain is stored as it was imported.
#[derive(Debug, Default)]
pub(crate) struct Detail {
    chains: Vec<Chain>,
    /// Models that name one image file share its chain.
    by_part: HashMap<Part, ChainIndex>,
    /// By file and mesh.
    shown: Vec<Vec<Vec<Shown>>>,
}

impl Detail {
    /// A shard makes only its share of the chains, since nothing that it builds depends on them.
    pub(crate) fn new(
        world: &Imported,
        encoder: Option<&Arc<dyn TextureEncoder>>,
        shard: Shard,
        jobs: &Scheduler,
        diagnostics: &Diagnostics,
    ) -> Self {
        let (textures, meshes) = (texture::sources(world, encoder), mesh::sources(world));
        let (sources, mut detail) =
            (Vec::from_iter(shard.of(&textures).iter().chain(shard.of(&meshes))), Self::default());
        for (source, outline) in sources.iter().zip(jobs.map(&sources, |source| source.outline(world))) {
            match outline {
                Ok(Some(outline)) => detail.add(source, outline),
                Ok(None) => {}
                Err(cause) => {
                    let origin = world.files[source.parts[0].file()].0.origin;
                    diagnostics.error(origin, format!("cannot cook {}: {cause}", quoted(&source.name)));
                }
            }
        }
        if shard == Shard::ALL {
            detail.shown = shown::by_mesh(world, &detail, jobs, diagnostics);
        }
        detail
    }

    fn add(&mut self, source: &Source, outline: Outline<Digest>) {
        self.by_part.extend(source.parts.iter().map(|&part| (part, ChainIndex(self.chains.len()))));
        self.chains.push(Chain::new(source.clone(), outline));
    }

    pub(crate) fn find(&self, part: Part) -> Option<(ChainIndex, &Chain)> {
        self.by_part.get(&part).map(|&index| (index, &self.chains[index.0]))
    }

    /// What has levels, of a mesh and the textures that it samples.
    pub(crate) fn shown_by(&self, file: usize, mesh: usize) -> &[Shown] {
        self.shown.get(file).map_or(&[], |meshes| &meshes[mesh])
    }
}

impl Imported {
    /// The bytes of a stage. If the cache has lost them, the chain is made again.
    pub(crate) fn stage(&self, chain: ChainIndex, digest: Digest) -> Result<Vec<u8>, BuildError> {
        self.store.get(&digest.hash).map_or_else(|| self.detail.chains[chain.0].recover(digest, self), Ok)
    }
}
