//! One TOML value, and the types that it can be read as.
//!
//! Every number that comes out is finite and within the range asked for.

use std::ops::RangeInclusive;

use cellstream::pack::{FieldType, Value};
use glam::DVec3;
use toml::Spanned;
use toml::de::{DeString, DeValue};

use super::{Document, Table};
use crate::diagnostic::{Location, Report, quoted, suggestion};
use crate::source::limits::MAX_NAME_BYTES;

/// The value of a key, or one element of it if it is a list.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    document: &'a Document<'a>,
    key: &'a Spanned<DeString<'a>>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Item<'a> {
    pub(super) fn new(
        document: &'a Document<'a>,
        key: &'a Spanned<DeString<'a>>,
        value: &'a Spanned<DeValue<'a>>,
    ) -> Self {
        Self { document, key, value }
    }

    /// Where the value is written.
    pub fn location(self) -> Location {
        self.document.locate(self.value.span())
    }

    /// Reports an error in the value.
    pub fn error(self, message: impl Into<String>) -> Report<'a> {
        self.document.error(self.location(), message)
    }

    /// Reads `true` or `false`.
    pub fn boolean(self) -> Option<bool> {
        self.expect("`true` or `false`", self.flag())
    }

    /// Reads any text.
    pub fn text(self) -> Option<&'a str> {
        self.expect("text in quotes", self.value.get_ref().as_str())
    }

    /// Reads a value as whatever it is written as: a flag, a number, a text, or a list of those.
    pub fn value(self) -> Option<Value> {
        let whole = |whole: i128| whole.try_into().map(Value::I64).or(whole.try_into().map(Value::U64)).ok();
        match self.value.get_ref() {
            DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
            DeValue::String(text) => Some(Value::String(text.to_string())),
            DeValue::Float(_) => self.number().map(Value::F64),
            DeValue::Array(items) => Some(Value::List(self.list(Self::value)))
                .filter(|it| matches!(it, Value::List(read) if read.len() == items.len())),
            _ => self.expect("a flag, a number, a text or a list", self.whole().and_then(whole)),
        }
    }

    /// The same, but for a list inside a list, which no pack or save can hold.
    pub(crate) fn flat_value(self) -> Option<Value> {
        let is_nested = |value: &Value| matches!(value, Value::List(items) if items.iter().any(|it| matches!(it, Value::List(_))));
        self.expect("a list with no list in it", Some(self.value()?).filter(|value| !is_nested(value)))
    }

    /// Reads text, or what is written for a time that has no quotes.
    pub(crate) fn time_text(self) -> Option<&'a str> {
        match self.value.get_ref() {
            DeValue::Datetime(_) => Some(self.document.diagnostics.text(self.location())),
            value => self.expect("a time such as \"18:30\"", value.as_str()),
        }
    }

    /// Reads an id, a name or a path: text that is neither empty nor absurdly long.
    pub fn name(self) -> Option<&'a str> {
        let name = Some(self.text()?).filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
        self.expect(format_args!("a name of 1 to {MAX_NAME_BYTES} bytes"), name)
    }

    /// Reads one of a few words, and returns what it stands for.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let word = self.text()?;
        let chosen = choices.iter().find(|(known, _)| *known == word);
        if chosen.is_none() {
            let known: Vec<_> = choices.iter().map(|&(known, _)| known).collect();
            self.error(format!("{} cannot be {}", quoted(self.key()), quoted(word)))
                .maybe_help(suggestion(word, &known));
        }
        chosen.map(|&(_, meaning)| meaning)
    }

    /// Reads a finite number, whole or not.
    pub fn number(self) -> Option<f64> {
        let number = match self.value.get_ref() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => self.whole().map(|whole| whole as f64),
        };
        self.expect("a finite number", number.filter(|number: &f64| number.is_finite()))
    }

    /// Reads a number within `range`.
    pub fn number_in(self, range: RangeInclusive<f64>) -> Option<f64> {
        let number = Some(self.number()?).filter(|number| range.contains(number));
        self.expect(format_args!("a number from {} to {}", range.start(), range.end()), number)
    }

    /// Reads a whole number that fits the integer type `T`.
    pub fn integer<T: TryFrom<i128>>(self) -> Option<T> {
        let integer = self.whole().and_then(|whole| T::try_from(whole).ok());
        self.expect(format_args!("a whole number that fits `{}`", std::any::type_name::<T>()), integer)
    }

    /// Reads `[x, y, z]`, each within `range`.
    pub fn vector_in(self, range: RangeInclusive<f64>) -> Option<DVec3> {
        self.array("three numbers, `[x, y, z]`", |item| item.number_in(range.clone())).map(DVec3::from)
    }

    /// Reads `[x, y, z]`.
    pub fn vector(self) -> Option<DVec3> {
        self.vector_in(f64::MIN..=f64::MAX)
    }

    /// Reads the value of a component's field that is neither an enum nor a reference.
    pub fn field(self, ty: FieldType) -> Option<Value> {
        match ty {
            FieldType::Bool => self.boolean().map(Value::Bool),
            FieldType::I32 => self.integer().map(Value::I32),
            FieldType::U32 => self.integer().map(Value::U32),
            FieldType::I64 => self.integer().map(Value::I64),
            FieldType::U64 => self.integer().map(Value::U64),
            FieldType::F32 => self.narrow().map(Value::F32),
            FieldType::F64 => self.number().map(Value::F64),
            FieldType::String => self.text().map(|text| Value::String(text.into())),
            FieldType::Vec2 => self.array("two numbers, `[x, y]`", Self::narrow).map(Value::Vec2),
            FieldType::Vec3 => self.array("three numbers, `[x, y, z]`", Self::narrow).map(Value::Vec3),
            FieldType::Vec4 => self.array("four numbers, `[x, y, z, w]`", Self::narrow).map(Value::Vec4),
            FieldType::DVec3 => self.vector().map(|vector| Value::DVec3(vector.into())),
            _ => self.expect(format_args!("a value of type `{ty}`"), None),
        }
    }

    fn narrow(self) -> Option<f32> {
        self.expect(
            "a number that fits `f32`",
            Some(self.number()? as f32).filter(|narrow| narrow.is_finite()),
        )
    }

    /// Reads a list of `N`, which `form` describes.
    fn array<T, const N: usize>(self, form: &str, reader: impl Fn(Self) -> Option<T>) -> Option<[T; N]> {
        let parts = self.value.get_ref().as_array().and_then(|list| <&[_; N]>::try_from(&list[..]).ok());
        let parts = self.expect(form, parts)?.each_ref().map(|value| reader(Self { value, ..self }));
        parts.iter().all(Option::is_some).then(|| parts.map(|part| part.expect("none is missing")))
    }

    /// Reads a list, and keeps the elements that `reader` accepts.
    pub fn list<T>(self, reader: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        let list = self.expect("a list in `[ ]`", self.value.get_ref().as_array());
        list.into_iter().flatten().map(|value| Self { value, ..self }).filter_map(reader).collect()
    }

    /// The same, or one element with no list around it.
    pub(crate) fn one_or_more<T>(self, mut reader: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        if self.is_list() { self.list(reader) } else { reader(self).into_iter().collect() }
    }

    /// Reads a table.
    pub fn table<T>(self, reader: impl FnOnce(&mut Table<'a>) -> T) -> Option<T> {
        let entries = self.expect("a table", self.value.get_ref().as_table())?;
        Some(Table::read(self.document, entries, self.location(), reader))
    }

    /// Reads tables headed `[[key]]`, and keeps those that `reader` accepts.
    pub fn tables<T>(self, mut reader: impl FnMut(&mut Table<'a>) -> Option<T>) -> Vec<T> {
        if self.value.get_ref().is_table() {
            self.error(format!("{} must be a list of tables", quoted(self.key())))
                .help(format!("head each entry with `[[{}]]`, in double brackets", self.key()));
            return self.table(reader).flatten().into_iter().collect();
        }
        self.list(|item| item.table(&mut reader).flatten())
    }

    /// Reads a list of two, which `form` describes.
    pub fn pair<T>(self, form: &str, reader: impl Fn(Self) -> Option<T>) -> Option<[T; 2]> {
        self.array(form, reader)
    }

    /// Reads `[low, high]`, both within `range`.
    pub(crate) fn interval_in(self, range: RangeInclusive<f64>) -> Option<[f64; 2]> {
        let ends = self.pair("two numbers, `[low, high]`", |item| item.number_in(range.clone()))?;
        self.expect("the lower number first", ends.is_sorted().then_some(ends))
    }

    pub(crate) fn key(self) -> &'a str {
        self.key.get_ref()
    }

    pub(crate) fn key_location(self) -> Location {
        self.document.locate(self.key.span())
    }

    pub(crate) fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(crate) fn is_list_of_lists(self) -> bool {
        self.value.get_ref().as_array().is_some_and(|list| list.iter().all(|it| it.get_ref().is_array()))
    }

    pub(crate) fn is_boolean(self) -> bool {
        self.flag().is_some()
    }

    pub(crate) fn is_number(self) -> bool {
        self.value.get_ref().is_integer() || self.value.get_ref().is_float()
    }

    pub(crate) fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// A modelling tool may have only 0 and 1 for them.
    fn flag(self) -> Option<bool> {
        let is_flag =
            |whole: &i128| matches!(whole, 0 | 1) && self.document.diagnostics.is_in_part(self.location());
        self.value.get_ref().as_bool().or_else(|| self.whole().filter(is_flag).map(|whole| whole == 1))
    }

    /// Marks the document as at fault, for a mistake that is reported by other means.
    pub(crate) fn reject(self) {
        self.document.faulty.set(true);
    }

    fn whole(self) -> Option<i128> {
        let integer = self.value.get_ref().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    fn expect<T>(self, wanted: impl std::fmt::Display, found: Option<T>) -> Option<T> {
        if found.is_none() {
            let written = self.document.diagnostics.text(self.location());
            self.error(format!("{} takes {wanted}, not {}", quoted(self.key()), quoted(written)));
        }
        found
    }
}
