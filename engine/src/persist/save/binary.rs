//! The binary form: a header, then one body under its checksum.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};

use super::{BadSave, Save, Section, VERSION};
use crate::pack::codec::{Put, Reader};
use crate::pack::sections::require;
use crate::pack::{Malformed, State};
use crate::persist::{Facts, Store};

/// No text begins like this.
pub(super) const MAGIC: [u8; 8] = *b"\x89CSSAVE\n";
/// In the order of their codes.
const STATES: [State; 3] = [State::Unloaded, State::Loaded, State::Activated];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    /// The body's CRC-32.
    checksum: u32,
    /// The body's length.
    len: u64,
}

pub(super) fn encode(save: &Save) -> Vec<u8> {
    let mut out = vec![0; size_of::<Header>()];
    out.plain(&save.seed);
    out.number(save.clock.as_secs());
    out.number(save.clock.subsec_nanos().into());
    put_map(&mut out, save.layers.iter(), |out, &state| out.push(state as u8));
    put_map(&mut out, save.sorted_facts().into_iter(), Put::value);
    put_map(&mut out, save.blocks.iter(), |out, bytes| out.bytes(bytes));
    put_map(&mut out, save.sections(), |out, bytes| out.bytes(&bytes));
    save.actors.export(&mut out);

    let (head, body) = out.split_at_mut(size_of::<Header>());
    let (checksum, len) = (crc32fast::hash(body), body.len() as u64);
    head.copy_from_slice(bytemuck::bytes_of(&Header { magic: MAGIC, version: VERSION, checksum, len }));
    out
}

/// `bytes` begin with the magic number, or a part of it.
pub(super) fn decode(bytes: &[u8]) -> Result<Save, BadSave> {
    const CUT_SHORT: &str = "it is cut short";
    let mut body = Reader(bytes);
    let header: Header = body.plain().or(Err(Malformed(CUT_SHORT)))?;
    if header.version > VERSION {
        return Err(BadSave::Newer { found: header.version });
    }
    require(header.version == VERSION, "its version is 0")?;
    require(body.0.len() as u64 >= header.len, CUT_SHORT)?;
    require(body.0.len() as u64 == header.len, "it goes on past its end")?;
    require(crc32fast::hash(body.0) == header.checksum, "its checksum is wrong")?;
    Ok(read_body(body)?)
}

fn read_body(mut body: Reader<'_>) -> Result<Save, Malformed> {
    let (seed, seconds, nanoseconds) = (body.plain()?, body.number()?, body.number()?);
    require(nanoseconds < 1_000_000_000, "its clock is out of range")?;
    let layers = read_map(&mut body, |body| {
        STATES.get(body.number::<usize>()?).copied().ok_or(Malformed("a layer is in no known state"))
    })?;
    let mut facts = Facts::default();
    for (name, value) in read_map(&mut body, Reader::value)? {
        facts.set(&name, value).expect("no list of lists is read");
    }
    Ok(Save {
        seed,
        clock: Duration::new(seconds, nanoseconds),
        layers,
        facts,
        blocks: read_map(&mut body, |body| Ok(body.bytes()?.into()))?,
        sections: read_map(&mut body, |body| Ok(Arc::new(body.bytes()?.to_vec()) as Arc<dyn Section>))?,
        actors: Store::import(body)?,
    })
}

fn put_map<T>(
    out: &mut Vec<u8>,
    entries: impl ExactSizeIterator<Item = (impl AsRef<str>, T)>,
    put: impl Fn(&mut Vec<u8>, T),
) {
    out.number(entries.len() as u64);
    for (name, value) in entries {
        out.text(name.as_ref());
        put(out, value);
    }
}

fn read_map<'a, T>(
    body: &mut Reader<'a>,
    read: impl Fn(&mut Reader<'a>) -> Result<T, Malformed>,
) -> Result<BTreeMap<String, T>, Malformed> {
    let mut map = BTreeMap::new();
    for _ in 0..body.number::<u64>()? {
        require(map.insert(body.text()?.into(), read(body)?).is_none(), "a name is listed twice")?;
    }
    Ok(map)
}
