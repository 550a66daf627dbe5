//! The content of a runtime cell.

use std::sync::Arc;

use crate::entity::Actors;
use crate::pack::sections::AlignedBytes;
use crate::pack::{Group, Malformed, Settings, VALIDATED};

/// A cell's own group, validated, with the world's ids for assets. Clones share the bytes.
#[derive(Clone, Debug)]
pub(crate) struct Made {
    bytes: Arc<AlignedBytes>,
    /// What its components are numbered by.
    pub(crate) settings: Arc<Settings>,
}

impl Made {
    /// Validating takes time in proportion to the bytes, so a large one is best made in a job.
    pub(crate) fn new(bytes: AlignedBytes, settings: Arc<Settings>) -> Result<Self, Malformed> {
        let group = Group::open(&bytes)?;
        group.validate(&settings)?;
        group.cell()?;
        Ok(Self { bytes: Arc::new(bytes), settings })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn group(&self) -> Group<'_> {
        Group::open(&self.bytes).expect(VALIDATED)
    }

    pub(crate) fn actors(&self) -> Actors<'_> {
        Actors::new(self.group().cell().expect(VALIDATED), &self.settings, 0..usize::MAX)
    }
}
