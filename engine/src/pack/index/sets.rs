//! [`InstallSet`]s as the index stores them.

use bytemuck::{Pod, Zeroable};

use crate::pack::InstallSet;
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SetRecord {
    /// Its own, then those of its roots.
    names: Span,
    regions: Span,
    layers: Span,
    names_layers: u32,
}

pub(super) fn encode(sets: &[InstallSet]) -> Vec<u8> {
    let (mut names, mut text, mut regions, mut layers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let records = Vec::from_iter(sets.iter().map(|set| {
        let written =
            [&set.name].into_iter().chain(&set.roots).map(|name| Span::append(&mut text, name.bytes()));
        SetRecord {
            names: Span::append(&mut names, written),
            regions: Span::append(&mut regions, set.regions.iter().copied()),
            layers: Span::append(&mut layers, set.layers.iter().flatten().copied()),
            names_layers: set.layers.is_some().into(),
        }
    }));
    let mut writer = SectionWriter::new(5);
    writer.push(&records).push(&names).push(&text).push(&regions).push(&layers);
    writer.finish()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<InstallSet>, Malformed> {
    let sections = Sections::open(bytes)?;
    let (records, names) = (sections.array::<SetRecord>(0)?, sections.array::<Span>(1)?);
    let (text, regions, layers) = (sections.array(2)?, sections.array(3)?, sections.array(4)?);
    // If lists could overlap, a small index could fill memory.
    let apart = Span::are_consecutive(names.iter().copied())
        && Span::are_consecutive(records.iter().map(|set| set.names))
        && Span::are_consecutive(records.iter().map(|set| set.regions))
        && Span::are_consecutive(records.iter().map(|set| set.layers));
    require(apart, "sets overlap")?;
    let set = |record: &SetRecord| {
        let mut names = record.names.of(names)?.iter().map(|name| name.text(text).map(String::from));
        Ok(InstallSet {
            name: names.next().ok_or(Malformed("a set has no name"))??,
            roots: names.collect::<Result<_, _>>()?,
            regions: record.regions.of(regions)?.to_vec(),
            layers: (record.names_layers != 0).then_some(record.layers.of(layers)?.to_vec()),
        })
    };
    records.iter().map(set).collect()
}
