//! The strings and lists of all entities. They are only ever appended, so a shadow's stay readable, until a
//! commit copies those that are in use into a second buffer.

use std::marker::PhantomData;

use super::{FieldError, Table};
use crate::entity::{Field, List, Text};
use crate::pack::pool::{self, PoolView, first, put};
use crate::pack::{ALIGN, FieldSchema, FieldType, Span};

/// A pool this small is never compacted.
const SLACK: usize = 4096;

/// Holds the content of [`Text`] and [`List`] fields. To change one, make a new one and store it in the field.
///
/// A `Text` or a `List` that is in no field is good until the next commit. After that it reads as empty or
/// as some other content.
#[derive(Debug, Default)]
pub struct Pool {
    pub(super) content: pool::Pool,
    spare: pool::Pool,
    /// The [weight](Self::weigh) of every shadow's rows.
    pub(super) in_use: usize,
}

impl Pool {
    /// The size past which it takes nothing more from a host.
    pub const MAX_BYTES: usize = 1 << 30;

    /// The content of a string field.
    pub fn text(&self, text: Text) -> &str {
        self.view().text(text.0)
    }

    /// The content of a list field.
    pub fn list<T: Field>(&self, list: List<T>) -> &[T] {
        bytemuck::try_cast_slice(self.view().bytes(list.0, size_of::<T>())).unwrap_or_default()
    }

    /// A value for a string field.
    pub fn new_text(&mut self, text: &str) -> Result<Text, FieldError> {
        self.admit(text.len()).map(|()| Text(self.content.push(text.as_bytes(), 1)))
    }

    /// A value for a list field.
    pub fn new_list<T: Field>(&mut self, items: &[T]) -> Result<List<T>, FieldError> {
        self.admit(size_of_val(items))?;
        Ok(List(self.content.push(bytemuck::cast_slice(items), size_of::<T>()), PhantomData))
    }

    pub(super) fn admit(&self, bytes: usize) -> Result<(), FieldError> {
        if self.content.0.len().saturating_add(bytes) <= Self::MAX_BYTES {
            Ok(())
        } else {
            Err(FieldError::Full)
        }
    }

    pub(super) fn view(&self) -> PoolView<'_> {
        self.content.view()
    }

    /// At least the bytes that a field takes after a compaction, and never nothing for one that it visits.
    pub(super) fn weigh(&self, field: &FieldSchema, slot: &[u8]) -> usize {
        let text = |slot: &[u8]| size_of::<Span>() + self.view().bytes(first(slot), 1).len();
        match (field.is_list, field.ty) {
            (true, FieldType::String) => ALIGN + self.view().elements(field, slot).map(text).sum::<usize>(),
            (true, ty) => ALIGN + self.view().bytes(first(slot), ty.size()).len(),
            (false, FieldType::String) => text(slot),
            (false, _) => 0,
        }
    }

    /// The weight of a row of a shadow.
    pub(super) fn weigh_row(&self, table: &Table, row: usize) -> usize {
        let row = &table.shadow[table.range(row)];
        table.pooled.iter().map(|&(nth, offset)| self.weigh(&table.schema.fields[nth], &row[offset..])).sum()
    }

    /// Notes that what weighed `before` now weighs `after`.
    pub(super) fn reweigh(&mut self, before: usize, after: usize) {
        self.in_use = self.in_use.saturating_sub(before) + after;
    }

    /// Empties the fields of a row that name nothing, before the pool grows to where they point.
    pub(super) fn tidy(&self, table: &mut Table, row: usize) {
        let start = table.range(row).start;
        for &(nth, offset) in &table.pooled {
            let (field, slot) = (&table.schema.fields[nth], &mut table.rows[start + offset..]);
            if self.view().bytes(first(slot), if field.is_list { field.ty.size() } else { 1 }).is_empty() {
                put(slot, Span::default());
            }
        }
    }

    /// Drops what no row names, if that is over half. Every row must equal its shadow.
    pub(super) fn compact(&mut self, tables: &mut [Table]) {
        if self.content.0.len() > 2 * self.in_use + SLACK {
            std::mem::swap(&mut self.content, &mut self.spare);
            self.in_use = 0;
            tables.iter_mut().filter(|table| !table.pooled.is_empty()).for_each(|table| self.refill(table));
            self.spare.0.resize(0);
        }
        // Reserving here ties allocation to the peak of what is in use, and not to when compactions fall.
        if self.in_use > 0 {
            self.content.0.reserve(3 * self.in_use + 2 * SLACK);
            self.spare.0.reserve(3 * self.in_use + 2 * SLACK);
        }
    }

    fn refill(&mut self, table: &mut Table) {
        for row in 0..table.owners().len() {
            let bytes = table.range(row);
            for &(nth, offset) in &table.pooled {
                let slot = &mut table.rows[bytes.start + offset..];
                put(slot, self.content.adopt(&table.schema.fields[nth], first(slot), self.spare.view()));
            }
            table.accept(bytes);
            self.in_use += self.weigh_row(table, row);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.content.0.capacity() + self.spare.0.capacity()
    }
}
