//! A JSON document, opened one level at a time. Every part keeps its place in the text, so that a mistake has a
//! line, and numbers keep their digits, so that none is rounded on the way.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::persist::BadSave;

/// How many characters of a mistaken value are quoted.
const QUOTED: usize = 40;

pub(super) type Result<T> = std::result::Result<T, BadSave>;

/// One value of a document.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'a> {
    document: &'a [u8],
    /// As it is written.
    pub text: &'a str,
}

impl<'a> Node<'a> {
    /// Checks the syntax of the whole document.
    pub(super) fn root(document: &'a [u8]) -> Result<Self> {
        let root: &RawValue = serde_json::from_slice(document).map_err(|error| {
            let message = error.to_string().replace(&format!(" at line {} ", error.line()), " at ");
            BadSave::Mistake { line: error.line(), message }
        })?;
        Ok(Self { document, text: root.get() })
    }

    pub(super) fn mistake(self, message: impl Display) -> BadSave {
        let before = &self.document[..self.text.as_ptr().addr() - self.document.as_ptr().addr()];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        BadSave::Mistake { line, message: message.to_string() }
    }

    pub(super) fn is_not(self, expected: &str) -> BadSave {
        let quoted = String::from_iter(self.text.lines().take(1).flat_map(str::chars).take(QUOTED));
        let more = if quoted.len() < self.text.len() { "..." } else { "" };
        self.mistake(format_args!("expected {expected}, and found `{quoted}{more}`"))
    }

    /// A flag or a number.
    pub(super) fn parse<T: std::str::FromStr>(self, expected: &str) -> Result<T> {
        self.text.parse().map_err(|_| self.is_not(expected))
    }

    pub(super) fn string(self) -> Result<String> {
        serde_json::from_str(self.text).map_err(|_| self.is_not("a string"))
    }

    pub(super) fn items(self) -> Result<impl Iterator<Item = Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).map_err(|_| self.is_not("a list"))?;
        Ok(items.into_iter().map(move |item| self.part(item)))
    }

    /// A list of exactly `N` items.
    pub(super) fn array<T, const N: usize>(self, read: impl Fn(Self) -> Result<T>) -> Result<[T; N]> {
        let items = self.items()?.map(read).collect::<Result<Vec<_>>>()?;
        items.try_into().map_err(|_| self.is_not(&format!("a list of {N}")))
    }

    /// An object with any keys.
    pub(super) fn map<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<BTreeMap<String, T>> {
        let Entries(entries) = serde_json::from_str(self.text).map_err(|_| self.is_not("an object"))?;
        let mut map = BTreeMap::new();
        for (key, value) in entries {
            let key = self.part(key);
            if map.insert(key.string()?, read(self.part(value))?).is_some() {
                return Err(key.mistake(format_args!("the key {} is given twice", key.text)));
            }
        }
        Ok(map)
    }

    /// An object with no keys but these.
    pub(super) fn keys<const N: usize>(self, keys: [&str; N]) -> Result<[Option<Self>; N]> {
        let mut map = self.map(Ok)?;
        let found = keys.map(|key| map.remove(key));
        match map.pop_first() {
            None => Ok(found),
            Some((key, value)) => {
                Err(value
                    .mistake(format_args!("unknown key `{key}`; the choices are `{}`", keys.join("`, `"))))
            }
        }
    }

    fn part(self, raw: &'a RawValue) -> Self {
        Self { text: raw.get(), ..self }
    }
}

/// Reads a key's value if the key is there, and else gives the default.
pub(super) fn or_default<'a, T: Default>(
    node: Option<Node<'a>>,
    read: impl FnOnce(Node<'a>) -> Result<T>,
) -> Result<T> {
    node.map_or(Ok(T::default()), read)
}

/// An object's keys and values, repeated ones included.
struct Entries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
