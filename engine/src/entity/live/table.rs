//! One dense column as bytes, with a *shadow*: what it held at the last commit.

use std::ops::Range;

use bytemuck::Pod;

use super::Entity;
use crate::entity::Placement;
use crate::pack::sections::AlignedBytes;
use crate::pack::{ComponentId, ComponentSchema};

/// The placements, or a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::entity) struct TableId(pub(in crate::entity) u32);

impl TableId {
    pub(in crate::entity) const PLACEMENTS: Self = Self(0);

    pub(in crate::entity) fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<ComponentId> for TableId {
    fn from(component: ComponentId) -> Self {
        Self(component.0 + 1)
    }
}

/// The rows that have been lent wholesale since the last commit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lent {
    #[default]
    None,
    Playing,
    All,
}

/// Rows of entities in play come first.
#[derive(Debug, Default)]
pub struct Table {
    /// It has no fields for the placements.
    pub(super) schema: ComponentSchema,
    /// The place in the schema and the offset of each string or list.
    pub(super) pooled: Vec<(usize, usize)>,
    size: usize,
    pub(super) rows: AlignedBytes,
    pub(super) shadow: AlignedBytes,
    owners: Vec<Entity>,
    pub(super) playing: usize,
    pub(super) lent: Lent,
    /// The owners of rows that were lent singly, perhaps more than once.
    pub(super) touched: Vec<Entity>,
    /// Changes that were found ahead of the commit.
    pub(super) early: Vec<Entity>,
    /// What the last commit found.
    pub(super) changed: Vec<Entity>,
}

impl Table {
    pub(super) fn new(schema: ComponentSchema) -> Self {
        let fields = schema.layout().enumerate().filter(|(_, (field, _))| field.is_pooled());
        let pooled = fields.map(|(nth, (_, offset))| (nth, offset)).collect();
        Self { size: schema.row_size(), pooled, schema, ..Self::default() }
    }

    pub(super) fn of_placements() -> Self {
        Self { size: size_of::<Placement>(), ..Self::default() }
    }

    pub(super) fn row_size(&self) -> usize {
        self.size
    }

    pub(super) fn owners(&self) -> &[Entity] {
        &self.owners
    }

    pub(super) fn playing(&self) -> usize {
        self.playing
    }

    /// The bytes of a row, in either copy.
    pub(super) fn range(&self, row: usize) -> Range<usize> {
        row * self.size..(row + 1) * self.size
    }

    pub(super) fn rows<T: Pod>(&self) -> &[T] {
        if size_of::<T>() == 0 { nothing(self.owners.len()) } else { bytemuck::cast_slice(&self.rows) }
    }

    pub(super) fn committed<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.shadow)
    }

    /// The rows in play, and their owners.
    pub(super) fn lend<T: Pod>(&mut self) -> (&mut [T], &[Entity]) {
        self.lent = self.lent.max(Lent::Playing);
        (&mut typed(&mut self.rows, self.owners.len())[..self.playing], &self.owners[..self.playing])
    }

    pub(super) fn lend_one<T: Pod>(&mut self, row: usize) -> &mut T {
        self.touch(row);
        &mut typed(&mut self.rows, self.owners.len())[row]
    }

    /// Has the next commit look at a row.
    pub(super) fn touch(&mut self, row: usize) {
        match self.touched.len() < self.owners.len() {
            true => self.touched.push(self.owners[row]),
            false => self.lent = Lent::All,
        }
    }

    /// Whether no row can differ from its shadow.
    pub(super) fn is_untouched(&self) -> bool {
        self.lent == Lent::None && self.touched.is_empty()
    }

    /// Adds a zeroed row for each owner, and returns their bytes.
    pub(super) fn append(&mut self, owners: impl Iterator<Item = Entity>) -> Range<usize> {
        let start = self.rows.len();
        self.owners.extend(owners);
        self.resize();
        start..self.rows.len()
    }

    pub(super) fn pop(&mut self) {
        self.owners.pop();
        self.resize();
    }

    fn resize(&mut self) {
        self.rows.resize(self.owners.len() * self.size);
        self.shadow.resize(self.owners.len() * self.size);
    }

    pub(super) fn swap(&mut self, [one, other]: [usize; 2]) {
        let (low, high) = (self.range(one.min(other)), self.range(one.max(other)));
        for bytes in [&mut self.rows, &mut self.shadow] {
            let (front, back) = bytes[..high.end].split_at_mut(high.start);
            front[low.clone()].swap_with_slice(back);
        }
        self.owners.swap(one, other);
    }

    /// Makes some bytes of the shadow the same as the rows'.
    pub(super) fn accept(&mut self, bytes: Range<usize>) {
        self.shadow[bytes.clone()].copy_from_slice(&self.rows[bytes]);
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = [&self.owners, &self.touched, &self.early, &self.changed].map(reserved);
        self.rows.capacity() + self.shadow.capacity() + lists.iter().sum::<usize>()
    }
}

fn typed<T: Pod>(bytes: &mut [u8], rows: usize) -> &mut [T] {
    if size_of::<T>() == 0 { nothing(rows) } else { bytemuck::cast_slice_mut(bytes) }
}

/// A type with no fields has rows but no bytes, so this neither allocates nor leaks.
fn nothing<T: Pod>(rows: usize) -> &'static mut [T] {
    bytemuck::zeroed_vec(rows).leak()
}

pub(super) fn reserved<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
