//! The bytes behind buffer views. Each buffer is read, and each view decompressed, on its first use.

use std::cell::OnceCell;
use std::path::Path;

use super::container::Container;
use super::schema::Document;
use super::uri::{self, Resource};
use super::{meshopt, with_item};
use crate::model::allowance::Allowance;
use crate::model::error::{Result, invalid};
use crate::model::files;

/// The binary data of a document.
pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    pub allowance: Allowance,
    binary_chunk: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Vec<u8>>>,
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

/// The bytes of a buffer view.
pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    /// Zero if the elements are packed tight.
    pub stride: usize,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, container: Container<'a>, folder: &'a Path) -> Self {
        let allowance = Allowance::default();
        allowance.earn(container.json.len() + container.binary.map_or(0, <[u8]>::len));
        Self {
            document,
            allowance,
            binary_chunk: container.binary,
            folder,
            loaded: vec![OnceCell::new(); document.buffers.len()],
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
        }
    }

    pub(super) fn view(&self, index: usize) -> Result<View<'_>> {
        with_item("buffer view", &self.document.buffer_views, index, |view| {
            let bytes = match &view.extensions.meshopt {
                None => self.range(view.buffer, view.byte_offset, view.byte_length)?,
                Some(packed) => cached(&self.decompressed[index], || {
                    let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                    self.allowance.spend(packed.count, packed.byte_stride)?;
                    meshopt::decode(packed, bytes)
                })?,
            };
            Ok(View { bytes, stride: view.byte_stride })
        })
    }

    fn range(&self, index: usize, offset: usize, len: usize) -> Result<&[u8]> {
        with_item("buffer", &self.document.buffers, index, |buffer| {
            let bytes = match (&buffer.uri, self.binary_chunk) {
                (Some(uri), _) => cached(&self.loaded[index], || self.load(uri))?,
                (None, Some(chunk)) if index == 0 => chunk,
                (None, _) => return Err(invalid!("it has no `uri`, and is not the binary chunk of a GLB")),
            };
            bytes.get(offset..offset.saturating_add(len)).ok_or_else(|| {
                let file = buffer.uri.as_ref().filter(|uri| !uri::is_embedded(uri));
                let name = file.map_or("its data".into(), |file| format!("`{file}`"));
                invalid!("{name} has {} bytes, too few for {len} at offset {offset}", bytes.len())
            })
        })
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>> {
        match uri::resolve(uri, self.folder)? {
            Resource::Embedded(bytes) => Ok(bytes),
            Resource::File(path) => {
                let bytes = files::read(&path)?;
                self.allowance.earn(bytes.len());
                // Any number of buffers can name one file.
                self.allowance.spend(bytes.len(), 1)?;
                Ok(bytes)
            }
        }
    }
}

fn cached(cell: &OnceCell<Vec<u8>>, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => make().map(|bytes| cell.get_or_init(|| bytes).as_slice()),
    }
}
