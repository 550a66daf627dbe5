//! A chain: the stages of one texture or mesh, and how they are made and found again.

use cellstream::pack::{AssetId, Kind};
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::{mesh, texture};
use crate::BuildError;
use crate::diagnostic::quoted;
use crate::import::Imported;
use crate::store::{Digest, Inputs, Key};

/// Raise this whenever a source would give other stages.
const VERSION: u32 = 1;

/// A part of one of a world's model files, by the positions of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Image(usize, usize),
    Mesh(usize, usize),
}

impl Part {
    pub(super) fn file(self) -> usize {
        let (Self::Image(file, _) | Self::Mesh(file, _)) = self;
        file
    }
}

/// What may become a chain.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    /// All that stand for it. There is at least one.
    pub parts: Vec<Part>,
    pub work: Work,
}

#[derive(Clone, Debug)]
pub(super) enum Work {
    Texture(texture::Job),
    Mesh(mesh::Job),
}

/// What the stages of a chain are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Form {
    /// With the width and height of the finest.
    Mips(UVec2),
    /// An encoder's container that cannot be split.
    Image,
    Mesh,
}

/// The asset itself, or one of its levels. `Bulk` holds, or stands for, its bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stage<Bulk = Digest> {
    pub bytes: Bulk,
    /// How coarse the asset is with this stage and none finer, in the asset's own units.
    pub coarseness: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Outline<Bulk = Vec<u8>> {
    pub form: Form,
    /// The coarsest first. There is at least one.
    pub stages: Vec<Stage<Bulk>>,
}

impl Source {
    /// `None` if it stays as it is.
    pub(super) fn outline(&self, world: &Imported) -> Result<Option<Outline<Digest>>, BuildError> {
        let made =
            world.store.fetch(&self.key(world)?, || Ok(postcard::to_stdvec(&self.keep(world, |_| ())?)?));
        Ok(postcard::from_bytes(&made?)?)
    }

    fn key(&self, world: &Imported) -> Result<Key, BuildError> {
        let mut inputs = Inputs::of("chain", VERSION);
        match &self.work {
            Work::Texture(job) => job.add_inputs(world, &mut inputs)?,
            Work::Mesh(job) => job.add_inputs(world, &mut inputs),
        }
        Ok(inputs.key())
    }

    /// Makes the stages, shows each to `see`, and puts it in the store.
    fn keep(
        &self,
        world: &Imported,
        mut see: impl FnMut(&[u8]),
    ) -> Result<Option<Outline<Digest>>, BuildError> {
        let made = match &self.work {
            Work::Texture(job) => job.run(world)?,
            Work::Mesh(job) => job.run(world)?,
        };
        let Some(Outline { form, stages }) = made else { return Ok(None) };
        let keep = |Stage::<Vec<u8>> { bytes, coarseness }| {
            see(&bytes);
            Ok(Stage { bytes: world.store.keep(bytes)?, coarseness })
        };
        Ok(Some(Outline { form, stages: stages.into_iter().map(keep).collect::<Result<_, BuildError>>()? }))
    }
}

#[derive(Debug)]
pub(crate) struct Chain {
    source: Source,
    pub(super) form: Form,
    /// Those of the asset.
    pub kind: Kind,
    pub name: String,
    /// The asset itself, and then its levels.
    pub stages: Vec<Stage>,
}

impl Chain {
    pub(super) fn new(source: Source, Outline { form, stages }: Outline<Digest>) -> Self {
        let (kind, name) = match form {
            Form::Mips(_) => (Kind::Mips, source.name.clone()),
            // An entry may name the file too, and gets it unchanged.
            Form::Image => (Kind::Image, format!("{}#encoded", source.name)),
            Form::Mesh => (Kind::Mesh, source.name.clone()),
        };
        Self { source, form, kind, name, stages }
    }

    pub(super) fn id(&self) -> AssetId {
        AssetId::of(self.kind, &self.name)
    }

    pub(super) fn recover(&self, digest: Digest, world: &Imported) -> Result<Vec<u8>, BuildError> {
        let mut found = None;
        let see = |bytes: &[u8]| {
            found = found.take().or_else(|| (Digest::of(bytes) == digest).then(|| bytes.to_vec()));
        };
        let outline = self.source.keep(world, see)?;
        found.ok_or_else(|| {
            // The next cook must not ask for the same again.
            self.source.key(world).iter().for_each(|key| world.store.note_value(key, &outline));
            format!("{} no longer cooks to the bytes that the cache lists; cook again", quoted(&self.name))
                .into()
        })
    }
}
