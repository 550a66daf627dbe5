//! The index as it is published: a form in which a small edit of the world changes few bytes.
//!
//! It is the same for every installation of one cook, since it says nothing of where groups are stored.
//! It also has no positions, which one inserted record would shift through every table: a span keeps only its
//! length, and each group and cell goes by a *key* that outlasts edits. Two tables give the key of each position.

use foldhash::HashMap;

use super::{GroupRecord, Index};
use crate::pack::keys::distinct;
use crate::pack::sections::{AlignedBytes, Malformed, SectionWriter, Sections, Span};
use crate::pack::{CellId, GroupId};

impl Index {
    pub(crate) fn to_portable(&self) -> Vec<u8> {
        let cells = self.cell_keys();
        // A group goes by its cell or page, or else by an asset in it, or else by its content.
        let mut groups =
            Vec::from_iter(self.groups.iter().map(|it| bytemuck::cast::<_, [u32; 4]>(it.hash)[0]));
        let assets = self.roots.iter().map(|it| (it.group, it.id));
        let assets = self.homes.iter().map(|it| (it.group, it.id)).chain(assets);
        assets.for_each(|(group, id)| groups[group.index()] = u64::from(id) as u32);
        self.pages.iter().for_each(|page| groups[page.group.index()] = !u64::from(page.start) as u32);
        self.cells.iter().zip(&cells).for_each(|(cell, &key)| groups[cell.group.index()] = key);
        let groups = distinct(groups.into_iter());

        let mut index = Self { segments: Vec::new(), serial: 0, ..self.clone() };
        index.groups.iter_mut().for_each(|group| (group.segment, group.offset) = (GroupRecord::ABSENT, 0));
        index.for_each_list(|spans| spans.for_each(|span| span.start = 0));
        index.group_links().for_each(|group| group.0 = groups[group.index()]);
        index.cell_links().for_each(|cell| cell.0 = cells[cell.index()]);
        let mut writer = SectionWriter::new(3);
        writer.push(&index.body()).push(&groups).push(&cells);
        writer.finish()
    }

    /// A validated index with nothing installed.
    pub(crate) fn from_portable(bytes: &[u8]) -> Result<Self, Malformed> {
        let bytes = AlignedBytes::from(bytes);
        let sections = Sections::open(&bytes)?;
        let mut index = Self { segments: Vec::new(), serial: 0, ..Self::decode(sections.array(0)?)? };
        let (groups, cells) = (positions(sections.array(1)?), positions(sections.array(2)?));
        // Validation refuses the position that stands for an unknown key, and any span that has wrapped.
        index.group_links().for_each(|group| group.0 = *groups.get(&group.0).unwrap_or(&u32::MAX));
        index.cell_links().for_each(|cell| cell.0 = *cells.get(&cell.0).unwrap_or(&u32::MAX));
        index.for_each_list(|spans| {
            spans.fold(0_u32, |start, span| {
                span.start = start;
                start.wrapping_add(span.len)
            });
        });
        index.validate().map(|()| index)
    }

    fn group_links(&mut self) -> impl Iterator<Item = &mut GroupId> {
        let named = self.roots.iter_mut().chain(&mut self.imports).map(|it| &mut it.group);
        let cells = self.cells.iter_mut().map(|it| &mut it.group);
        let cells = cells.chain(self.details.iter_mut().map(|it| &mut it.group));
        let cells = cells.chain(self.pages.iter_mut().map(|it| &mut it.group));
        self.needs.iter_mut().chain(cells).chain(named).chain(self.homes.iter_mut().map(|it| &mut it.group))
    }

    fn cell_links(&mut self) -> impl Iterator<Item = &mut CellId> {
        self.stand_ins.iter_mut().flat_map(|pair| [&mut pair.cell, &mut pair.proxy])
    }

    /// Visits each run of spans that follow one another.
    fn for_each_list(&mut self, visit: impl Fn(&mut dyn Iterator<Item = &mut Span>)) {
        visit(&mut self.groups.iter_mut().map(|group| &mut group.blocks));
        visit(&mut self.groups.iter_mut().map(|group| &mut group.needs));
        visit(&mut self.cells.iter_mut().map(|cell| &mut cell.layers));
        visit(&mut self.roots.iter_mut().chain(&mut self.imports).map(|record| &mut record.name));
    }
}

fn positions(keys: &[u32]) -> HashMap<u32, u32> {
    keys.iter().copied().zip(0..).collect()
}
