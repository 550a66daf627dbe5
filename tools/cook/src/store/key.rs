//! Names a result by everything that it was made from.

use bytemuck::{NoUninit, Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A BLAKE3 hash of inputs.
pub(crate) type Key = [u8; 32];

/// Stands for some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Digest {
    /// Their BLAKE3 hash.
    pub hash: Key,
    pub len: u64,
}

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { hash: blake3::hash(bytes).into(), len: bytes.len() as u64 }
    }
}

/// Gathers inputs. Lists carry their lengths, so no two runs of inputs give the same bytes.
#[derive(Clone, Debug)]
pub(crate) struct Inputs(blake3::Hasher);

impl Inputs {
    /// Those of `job`, whose `version` changes whenever the same inputs would give another result.
    pub(crate) fn of(job: &str, version: u32) -> Self {
        let mut inputs = Self(blake3::Hasher::new());
        inputs.text(env!("CARGO_PKG_VERSION")).text(job).value(version);
        inputs
    }

    pub(crate) fn value(&mut self, value: impl NoUninit) -> &mut Self {
        self.0.update(bytemuck::bytes_of(&value));
        self
    }

    pub(crate) fn list(&mut self, items: &[impl NoUninit]) -> &mut Self {
        self.value(items.len() as u64).0.update(bytemuck::cast_slice(items));
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.list(text.as_bytes())
    }

    pub(crate) fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> &mut Self {
        texts.into_iter().fold(self, |inputs, text| inputs.value(true).text(text)).value(false)
    }

    pub(crate) fn key(&self) -> Key {
        self.0.finalize().into()
    }
}
