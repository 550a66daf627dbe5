//! Fields as bytes. A string or a list lies in a *pool*, and its row holds a [`Span`]: the offset of its first
//! byte, and how many bytes or elements it has. A cell, the defaults in an index and a running world each have one.

use std::ops::Range;

use bytemuck::{Pod, bytes_of};

use super::sections::{ALIGN, AlignedBytes, Malformed, Span, require};
use super::{ActorId, AssetId, FieldSchema, FieldType, Value};

/// The `T` at the start of `bytes`.
pub(crate) fn first<T: Pod>(bytes: &[u8]) -> T {
    bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
}

/// Overwrites the start of `bytes`.
pub(crate) fn put<T: Pod>(bytes: &mut [u8], value: T) {
    bytes[..size_of::<T>()].copy_from_slice(bytes_of(&value));
}

/// The bytes of a list whose elements have this size.
pub(crate) fn extent(list: Span, size: usize) -> Range<usize> {
    let start = list.start as usize;
    start..start.saturating_add((list.len as usize).saturating_mul(size))
}

/// Enough for any Rust type of this size.
fn alignment(size: usize) -> usize {
    ALIGN.min(1 << size.trailing_zeros())
}

/// A pool that grows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pool(pub AlignedBytes);

impl Pool {
    pub(crate) fn view(&self) -> PoolView<'_> {
        PoolView(&self.0)
    }

    /// Appends `count` zeroed elements. Offsets wrap past 4 GiB, where every user has stopped long before.
    fn reserve(&mut self, count: usize, size: usize) -> Span {
        if count == 0 {
            return Span::default();
        }
        let start = self.0.len().next_multiple_of(alignment(size));
        self.0.resize(start + count * size);
        Span { start: start as u32, len: count as u32 }
    }

    /// Appends the bytes of some elements of this size.
    pub(crate) fn push(&mut self, bytes: &[u8], size: usize) -> Span {
        let span = self.reserve(bytes.len() / size, size);
        self.0[extent(span, size)].copy_from_slice(bytes);
        span
    }

    /// Writes a value that [fits](Value::fits) `field` at the start of `slot`.
    pub(crate) fn write(&mut self, field: &FieldSchema, value: &Value, slot: &mut [u8]) {
        match value {
            Value::Bool(value) => put(slot, u32::from(*value)),
            Value::I32(value) => put(slot, *value),
            Value::U32(value) => put(slot, *value),
            Value::I64(value) => put(slot, *value),
            Value::U64(value) => put(slot, *value),
            Value::F32(value) => put(slot, *value),
            Value::F64(value) => put(slot, *value),
            Value::String(text) => put(slot, self.push(text.as_bytes(), 1)),
            Value::Vec2(parts) => put(slot, *parts),
            Value::Vec3(parts) => put(slot, *parts),
            Value::Vec4(parts) => put(slot, *parts),
            Value::DVec3(parts) => put(slot, *parts),
            Value::Enum(name) => {
                put(slot, field.variants.iter().position(|known| known == name).unwrap_or(0) as u32);
            }
            Value::Actor(id) => put(slot, id.unwrap_or(ActorId::NONE)),
            Value::Asset(id) => put(slot, id.unwrap_or(AssetId::NONE)),
            Value::List(items) => {
                let size = field.ty.size();
                let (list, mut element) = (self.reserve(items.len(), size), [0; size_of::<[f64; 3]>()]);
                for (item, at) in items.iter().zip(extent(list, size).step_by(size)) {
                    self.write(field, item, &mut element);
                    self.0[at..][..size].copy_from_slice(&element[..size]);
                }
                put(slot, list);
            }
        }
    }

    /// Copies the string or list that `span` names in another pool, and returns where it went.
    pub(crate) fn adopt(&mut self, field: &FieldSchema, span: Span, from: PoolView<'_>) -> Span {
        if !field.is_list {
            return self.push(from.bytes(span, 1), 1);
        }
        let size = field.ty.size();
        let list = self.push(from.bytes(span, size), size);
        if field.ty == FieldType::String {
            for at in extent(list, size).step_by(size) {
                let text = self.push(from.bytes(first(&self.0[at..]), 1), 1);
                put(&mut self.0[at..], text);
            }
        }
        list
    }
}

/// A pool to read from. A span that names nothing in it reads as empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PoolView<'a>(pub &'a [u8]);

impl<'a> PoolView<'a> {
    /// The bytes of a list whose elements have this size.
    pub(crate) fn bytes(self, list: Span, size: usize) -> &'a [u8] {
        let is_aligned = (list.start as usize).is_multiple_of(alignment(size));
        self.0.get(extent(list, size)).filter(|_| is_aligned).unwrap_or_default()
    }

    pub(crate) fn text(self, text: Span) -> &'a str {
        text.text(self.0).unwrap_or_default()
    }

    /// The bytes of each element of the field at the start of `slot`: one, unless it is a list.
    pub(crate) fn elements(self, field: &FieldSchema, slot: &'a [u8]) -> std::slice::ChunksExact<'a, u8> {
        let size = field.ty.size();
        if field.is_list { self.bytes(first(slot), size) } else { &slot[..size] }.chunks_exact(size)
    }

    /// The value at the start of `slot`. A number that is no variant of an enum reads as the first.
    pub(crate) fn read(self, field: &FieldSchema, slot: &[u8]) -> Value {
        let element = |bytes: &[u8]| match field.ty {
            FieldType::Bool => Value::Bool(first::<u32>(bytes) != 0),
            FieldType::I32 => Value::I32(first(bytes)),
            FieldType::U32 => Value::U32(first(bytes)),
            FieldType::I64 => Value::I64(first(bytes)),
            FieldType::U64 => Value::U64(first(bytes)),
            FieldType::F32 => Value::F32(first(bytes)),
            FieldType::F64 => Value::F64(first(bytes)),
            FieldType::String => Value::String(self.text(first(bytes)).into()),
            FieldType::Vec2 => Value::Vec2(first(bytes)),
            FieldType::Vec3 => Value::Vec3(first(bytes)),
            FieldType::Vec4 => Value::Vec4(first(bytes)),
            FieldType::DVec3 => Value::DVec3(first(bytes)),
            FieldType::Enum => {
                let name = field.variants.get(first::<u32>(bytes) as usize).or(field.variants.first());
                Value::Enum(name.cloned().unwrap_or_default())
            }
            FieldType::Actor | FieldType::SoftActor => {
                Value::Actor(Some(first(bytes)).filter(|&id| id != ActorId::NONE))
            }
            FieldType::Asset => Value::Asset(Some(first(bytes)).filter(|&id| id != AssetId::NONE)),
        };
        if field.is_list {
            Value::List(self.elements(field, slot).map(element).collect())
        } else {
            element(slot)
        }
    }
}

/// Checks fields in the order that they were written. No two may share bytes of the pool, so checking or
/// copying them all takes linear time.
pub(crate) struct PoolChecker<'a> {
    unread: usize,
    pool: PoolView<'a>,
}

impl<'a> PoolChecker<'a> {
    pub(crate) fn new(pool: PoolView<'a>) -> Self {
        Self { unread: 0, pool }
    }

    /// Whether any bytes are a value of `field`.
    pub(crate) fn accepts_any(field: &FieldSchema) -> bool {
        !field.is_pooled() && field.ty != FieldType::Enum
    }

    pub(crate) fn check(&mut self, field: &FieldSchema, slot: &[u8]) -> Result<(), Malformed> {
        let size = field.ty.size();
        let elements = if field.is_list { self.take(first(slot), size)? } else { &slot[..size] };
        elements.chunks_exact(size).try_for_each(|element| match field.ty {
            FieldType::String => {
                require(str::from_utf8(self.take(first(element), 1)?).is_ok(), "text is not UTF-8")
            }
            FieldType::Enum => {
                require((first::<u32>(element) as usize) < field.variants.len(), "an unknown variant")
            }
            _ => Ok(()),
        })
    }

    fn take(&mut self, span: Span, size: usize) -> Result<&'a [u8], Malformed> {
        let (range, bytes) = (extent(span, size), self.pool.bytes(span, size));
        if span != Span::default() {
            let is_sound = !bytes.is_empty() && self.unread <= range.start;
            require(is_sound, "a string or a list is out of place")?;
            self.unread = range.end;
        }
        Ok(bytes)
    }
}
