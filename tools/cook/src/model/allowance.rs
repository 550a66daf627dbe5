//! The limit on what one model may decode to.
//!
//! Compression, sparse accessors and sharing all let a few bytes declare gigabytes. The allowance grows with
//! the bytes really read, so a small file is refused before it takes much memory or time.

use std::cell::Cell;

use super::error::{ModelError, Result};

const BASE_BYTES: u64 = 256 << 20;
const BYTES_PER_BYTE_READ: u64 = 256;
const MAX_BYTES: u64 = 4 << 30;

/// Counts the bytes that a model was read from, and those that it has decoded to.
#[derive(Debug, Default)]
pub(super) struct Allowance {
    read: Cell<u64>,
    spent: Cell<u64>,
}

impl Allowance {
    /// Raises the limit for `bytes` of input.
    pub(super) fn earn(&self, bytes: usize) {
        self.read.update(|read| read + bytes as u64);
    }

    /// Accounts for `count` items of `size` bytes. Call it before allocating them.
    pub(super) fn spend(&self, count: usize, size: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        if bytes > self.left() {
            let what = format!("decoding {count} more elements");
            return Err(ModelError::TooLarge { what, limit: self.limit() >> 20, unit: "MiB for this file" });
        }
        self.spent.update(|spent| spent + bytes);
        Ok(())
    }

    /// The bytes that may still be spent.
    pub(super) fn left(&self) -> u64 {
        self.limit() - self.spent.get()
    }

    fn limit(&self) -> u64 {
        MAX_BYTES.min(BASE_BYTES + self.read.get() * BYTES_PER_BYTE_READ)
    }
}
