//! The value of a field, apart from any row, and its conversions between types.

use std::fmt;

use super::{ActorId, AssetId, FieldSchema, FieldType};

/// The value of a field. It displays much as it is written in TOML.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each holds a value of the `FieldType` of that name")]
pub enum Value {
    Bool(bool),
    I32(i32),
    U32(u32),
    I64(i64),
    U64(u64),
    F32(f32),
    F64(f64),
    String(String),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Vec4([f32; 4]),
    DVec3([f64; 3]),
    /// The name of a variant.
    Enum(String),
    /// A hard or a soft reference.
    Actor(Option<ActorId>),
    Asset(Option<AssetId>),
    /// Values of one type, which is not a list.
    List(Vec<Value>),
}

impl Value {
    /// The zero or empty value of a type. That of an enum names no variant.
    pub fn zero(ty: FieldType) -> Self {
        match ty {
            FieldType::Bool => Self::Bool(false),
            FieldType::I32 => Self::I32(0),
            FieldType::U32 => Self::U32(0),
            FieldType::I64 => Self::I64(0),
            FieldType::U64 => Self::U64(0),
            FieldType::F32 => Self::F32(0.0),
            FieldType::F64 => Self::F64(0.0),
            FieldType::String => Self::String(String::new()),
            FieldType::Vec2 => Self::Vec2([0.0; 2]),
            FieldType::Vec3 => Self::Vec3([0.0; 3]),
            FieldType::Vec4 => Self::Vec4([0.0; 4]),
            FieldType::DVec3 => Self::DVec3([0.0; 3]),
            FieldType::Enum => Self::Enum(String::new()),
            FieldType::Actor | FieldType::SoftActor => Self::Actor(None),
            FieldType::Asset => Self::Asset(None),
        }
    }

    /// Whether `field` can hold it as it is.
    pub fn fits(&self, field: &FieldSchema) -> bool {
        let fits = |value: &Self| match value {
            Self::Enum(name) => field.ty == FieldType::Enum && field.variants.contains(name),
            _ => std::mem::discriminant(value) == std::mem::discriminant(&Self::zero(field.ty)),
        };
        match self {
            Self::List(items) => field.is_list && items.iter().all(fits),
            _ => !field.is_list && fits(self),
        }
    }

    /// The same value in the type of `field`, if nothing is lost but what rounding to `f32` takes.
    ///
    /// Numbers convert if they fit, and lists element by element. Text names a variant, an actor or an
    /// `[[asset]]` entry, and empty text no actor or asset. A list of numbers is a vector of that length.
    ///
    /// ```
    /// use cellstream::pack::{FieldSchema, FieldType, Value};
    ///
    /// let uses = FieldSchema::new("uses", FieldType::U32);
    /// assert_eq!(Value::F64(3.0).convert(&uses), Some(Value::U32(3)));
    /// assert_eq!(Value::I64(-3).convert(&uses), None);
    /// ```
    pub fn convert(&self, field: &FieldSchema) -> Option<Self> {
        match self {
            _ if self.fits(field) => Some(self.clone()),
            _ if !field.is_list => self.convert_one(field),
            Self::List(items) => {
                items.iter().map(|item| item.convert_one(field)).collect::<Option<_>>().map(Self::List)
            }
            _ => None,
        }
    }

    fn convert_one(&self, field: &FieldSchema) -> Option<Self> {
        fn named<T>(name: &str, id: fn(&str) -> T) -> Option<T> {
            (!name.is_empty()).then(|| id(name))
        }
        Some(match (field.ty, self) {
            (FieldType::Bool, Self::Bool(_))
            | (FieldType::F32, Self::F32(_))
            | (FieldType::Vec2, Self::Vec2(_))
            | (FieldType::Vec3, Self::Vec3(_))
            | (FieldType::Vec4, Self::Vec4(_))
            | (FieldType::Actor | FieldType::SoftActor, Self::Actor(_))
            | (FieldType::Asset, Self::Asset(_)) => self.clone(),
            (FieldType::I32, _) => Self::I32(self.whole()?.try_into().ok()?),
            (FieldType::U32, _) => Self::U32(self.whole()?.try_into().ok()?),
            (FieldType::I64, _) => Self::I64(self.whole()?.try_into().ok()?),
            (FieldType::U64, _) => Self::U64(self.whole()?.try_into().ok()?),
            (FieldType::F32, _) => Self::F32(narrow([self.number()?])?[0]),
            (FieldType::F64, _) => Self::F64(self.number()?),
            (FieldType::Vec2, _) => Self::Vec2(narrow(self.vector()?)?),
            (FieldType::Vec3, _) => Self::Vec3(narrow(self.vector()?)?),
            (FieldType::Vec4, _) => Self::Vec4(narrow(self.vector()?)?),
            (FieldType::DVec3, _) => Self::DVec3(self.vector()?),
            (FieldType::String, Self::String(text) | Self::Enum(text)) => Self::String(text.clone()),
            (FieldType::Enum, Self::String(name) | Self::Enum(name)) if field.variants.contains(name) => {
                Self::Enum(name.clone())
            }
            (FieldType::Actor | FieldType::SoftActor, Self::String(name)) => {
                Self::Actor(named(name, ActorId::named))
            }
            (FieldType::Asset, Self::String(name)) => Self::Asset(named(name, AssetId::named)),
            _ => return None,
        })
    }

    pub(super) fn whole(&self) -> Option<i128> {
        // The cast saturates, at a number that no field can hold.
        let of_float = |float: f64| (float.fract() == 0.0).then_some(float as i128);
        match *self {
            Self::I32(whole) => Some(whole.into()),
            Self::U32(whole) => Some(whole.into()),
            Self::I64(whole) => Some(whole.into()),
            Self::U64(whole) => Some(whole.into()),
            Self::F32(float) => of_float(float.into()),
            Self::F64(float) => of_float(float),
            _ => None,
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::F32(float) => Some(float.into()),
            Self::F64(float) => Some(float),
            _ => self.whole().filter(|&whole| whole as f64 as i128 == whole).map(|whole| whole as f64),
        }
    }

    fn vector<const N: usize>(&self) -> Option<[f64; N]> {
        match self {
            Self::Vec3(parts) => parts.map(f64::from)[..].try_into().ok(),
            Self::DVec3(parts) => parts[..].try_into().ok(),
            Self::List(items) if items.len() == N => {
                items.iter().map(Self::number).collect::<Option<Vec<_>>>()?.try_into().ok()
            }
            _ => None,
        }
    }
}

fn narrow<const N: usize>(parts: [f64; N]) -> Option<[f32; N]> {
    Some(parts.map(|part| part as f32)).filter(|parts| parts.iter().all(|part| part.is_finite()))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::I32(value) => value.fmt(f),
            Self::U32(value) => value.fmt(f),
            Self::I64(value) => value.fmt(f),
            Self::U64(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::String(text) | Self::Enum(text) => write!(f, "{text:?}"),
            Self::Vec2(parts) => write!(f, "{parts:?}"),
            Self::Vec3(parts) => write!(f, "{parts:?}"),
            Self::Vec4(parts) => write!(f, "{parts:?}"),
            Self::DVec3(parts) => write!(f, "{parts:?}"),
            Self::Actor(None) | Self::Asset(None) => f.write_str("none"),
            Self::Actor(Some(id)) => write!(f, "actor {:016x}", u64::from(*id)),
            Self::Asset(Some(id)) => write!(f, "asset {:016x}", u64::from(*id)),
            Self::List(items) => {
                f.write_str("[")?;
                for (nth, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if nth > 0 { ", " } else { "" })?;
                }
                f.write_str("]")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Value::*;
    use super::*;

    #[test]
    fn a_value_converts_only_where_nothing_is_lost() {
        let plain = |ty| FieldSchema::new("field", ty);
        let mood = FieldSchema::choice("mood", ["calm", "angry"]);
        let text = |text: &str| String(text.into());
        let cases = [
            (I64(7), plain(FieldType::U32), Some(U32(7))),
            (I64(-7), plain(FieldType::U64), None),
            (U64(u64::MAX), plain(FieldType::I64), None),
            (U64(u64::MAX), plain(FieldType::F64), None),
            (F64(2.0), plain(FieldType::I32), Some(I32(2))),
            (F64(2.5), plain(FieldType::I32), None),
            (F64(f64::NAN), plain(FieldType::I32), None),
            (F64(1e300), plain(FieldType::U64), None),
            (F64(0.1), plain(FieldType::F32), Some(F32(0.1))),
            (F64(1e300), plain(FieldType::F32), None),
            (F32(f32::INFINITY), plain(FieldType::F32), Some(F32(f32::INFINITY))),
            (Bool(true), plain(FieldType::U32), None),
            (text("angry"), mood.clone(), Some(Enum("angry".into()))),
            (Enum("sad".into()), mood.clone(), None),
            (Enum("sad".into()), plain(FieldType::String), Some(text("sad"))),
            (Vec3([1.0, 2.0, 3.0]), plain(FieldType::DVec3), Some(DVec3([1.0, 2.0, 3.0]))),
            (DVec3([1.0, 2.0, 3.0]), plain(FieldType::Vec2), None),
            (List(vec![I64(1), F64(0.5)]), plain(FieldType::Vec2), Some(Vec2([1.0, 0.5]))),
            (List(vec![I64(1), F64(0.5)]), plain(FieldType::Vec3), None),
            (List(vec![I64(1), F64(2.0)]), plain(FieldType::U32).list(), Some(List(vec![U32(1), U32(2)]))),
            (List(vec![text("calm"), text("sad")]), mood.list(), None),
            (List(vec![List(vec![])]), plain(FieldType::U32).list(), None),
            (U32(1), plain(FieldType::U32).list(), None),
            (text("mill"), plain(FieldType::SoftActor), Some(Actor(Some(ActorId::named("mill"))))),
            (text(""), plain(FieldType::Asset), Some(Asset(None))),
        ];
        for (value, field, expected) in cases {
            assert_eq!(value.convert(&field), expected, "{value} as {field}");
            assert!(expected.is_none_or(|converted| converted.fits(&field)));
        }
    }

    #[test]
    fn a_value_displays_as_it_is_written() {
        let list = List(vec![F32(1.0), Vec2([0.5, 2.0]), String("a \"b\"".into()), Actor(None)]);
        assert_eq!(list.to_string(), r#"[1.0, [0.5, 2.0], "a \"b\"", none]"#);
    }
}
