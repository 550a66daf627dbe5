//! The small file that announces a release.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::Tree;
use crate::install::{InstallError, PublicKey, Release, SecretKey};
use crate::pack::{ContentHash, index};

const MAGIC: [u8; 8] = *b"CELLSITE";
/// The version of a site's layout, which includes how pieces, parts and bundles are cut.
const VERSION: u32 = 1;
const UNSIGNED: [u8; 64] = [0; 64];

/// What a head of any version starts with.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Preamble {
    magic: [u8; 8],
    version: u32,
    pack_version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::install) struct Head {
    preamble: Preamble,
    /// Higher in each later publication.
    pub serial: u64,
    pub tree: Tree,
    /// Of all that is above.
    signature: [u8; 64],
}

impl Head {
    /// More than a head of any version takes.
    pub(in crate::install) const MAX_BYTES: usize = 4096;

    pub(in crate::install) fn new(tree: Tree, serial: u64, key: Option<&SecretKey>) -> Self {
        let preamble = Preamble { magic: MAGIC, version: VERSION, pack_version: index::VERSION };
        let head = Self { preamble, serial, tree, signature: UNSIGNED };
        Self { signature: key.map_or(UNSIGNED, |key| key.sign(head.signed_bytes())), ..head }
    }

    pub(in crate::install) fn decode(bytes: &[u8], site: &str) -> Result<Self, InstallError> {
        let not_a_site = || InstallError::NotASite { site: site.into() };
        let preamble = bytes.get(..size_of::<Preamble>()).map(bytemuck::pod_read_unaligned::<Preamble>);
        let preamble = preamble.filter(|it| it.magic == MAGIC).ok_or_else(not_a_site)?;
        for (what, found, known) in
            [("site", preamble.version, VERSION), ("format", preamble.pack_version, index::VERSION)]
        {
            if found != known {
                return Err(InstallError::Version { site: site.into(), what, found, known });
            }
        }
        bytemuck::try_pod_read_unaligned(bytes).map_err(|_| not_a_site())
    }

    pub(in crate::install) fn release(&self) -> Release {
        Release(ContentHash::of(bytemuck::bytes_of(&self.tree)))
    }

    pub(in crate::install) fn is_signed(&self) -> bool {
        self.signature != UNSIGNED
    }

    pub(in crate::install) fn is_signed_by(&self, key: &PublicKey) -> bool {
        key.has_signed(self.signed_bytes(), &self.signature)
    }

    fn signed_bytes(&self) -> &[u8] {
        &bytemuck::bytes_of(self)[..offset_of!(Self, signature)]
    }
}
