//! How models, meshes and materials store links and enums, and check them.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

pub(super) use crate::pack::VALIDATED;
use crate::pack::sections::{Malformed, require};

/// A position in the link list of the object that holds it.
///
/// The list is stored beside the object, so equal content gives equal bytes whatever it links to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LinkIndex(pub u32);

impl LinkIndex {
    pub(super) fn validate(self, link_count: usize) -> Result<(), Malformed> {
        require((self.0 as usize) < link_count, "a link is past the end of its object's list")
    }
}

/// Reads `bits` as a type that holds enums or flags, for which not every pattern is valid.
pub(super) fn decode<T: CheckedBitPattern>(bits: impl NoUninit) -> Result<T, Malformed> {
    bytemuck::checked::try_cast(bits).map_err(|_| Malformed("an enum or a flag has an unknown value"))
}
