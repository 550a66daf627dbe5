//! The two ways to store a glTF document: bare JSON, or the chunks of a GLB file.

use crate::model::error::{Result, ensure, invalid};

/// The parts of a file. Its first bytes tell the two forms apart, whatever its name ends in.
#[derive(Clone, Copy)]
pub(super) struct Container<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        let Some(mut rest) = bytes.strip_prefix(b"glTF") else {
            return Ok(Self { json: bytes, binary: None });
        };
        let (version, len) = (word(&mut rest)?, word(&mut rest)?);
        ensure!(version == 2, "the file is GLB {version}, and only GLB 2 is read");
        ensure!(len <= bytes.len(), "the file is cut short: it has {} of its {len} bytes", bytes.len());
        let mut chunks = bytes.get(bytes.len() - rest.len()..len).unwrap_or_default();
        let json = chunk(&mut chunks, b"JSON")?.ok_or_else(|| invalid!("the first chunk is not JSON"))?;
        let binary = if chunks.is_empty() { None } else { chunk(&mut chunks, b"BIN\0")? };
        Ok(Self { json, binary })
    }
}

/// Takes the next chunk, and returns its content if it is of `kind`.
fn chunk<'a>(rest: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>> {
    let len = word(rest)?;
    Ok(take(rest, kind.len().saturating_add(len))?.strip_prefix(kind))
}

fn word(rest: &mut &[u8]) -> Result<usize> {
    Ok(bytemuck::pod_read_unaligned::<u32>(take(rest, size_of::<u32>())?) as usize)
}

fn take<'a>(rest: &mut &'a [u8], len: usize) -> Result<&'a [u8]> {
    rest.split_off(..len).ok_or_else(|| invalid!("a GLB header or chunk is cut short"))
}
