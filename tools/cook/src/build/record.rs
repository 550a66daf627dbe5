//! The bytes in which the built-in builders keep their results: values and counted lists, unaligned.

use bytemuck::{NoUninit, Pod};

#[derive(Debug, Default)]
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub(super) fn value(&mut self, value: impl NoUninit) -> &mut Self {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    pub(super) fn list(&mut self, items: &[impl NoUninit]) -> &mut Self {
        self.value(items.len() as u64).0.extend_from_slice(bytemuck::cast_slice(items));
        self
    }
}

/// Reads what a [`Writer`] wrote, in the same order. The cache has checked the bytes against their key.
#[derive(Debug)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub(super) fn value<T: Pod>(&mut self) -> T {
        bytemuck::pod_read_unaligned(self.take(size_of::<T>()))
    }

    pub(super) fn list<T: Pod>(&mut self) -> Vec<T> {
        let count = self.value::<u64>() as usize;
        bytemuck::pod_collect_to_vec(self.take(count * size_of::<T>()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn take(&mut self, len: usize) -> &[u8] {
        self.0.split_off(..len).expect("a record is read as it was written")
    }
}
