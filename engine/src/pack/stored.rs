//! Trees of plain data as a stream of bytes. It has no offsets, so an edit changes only its own bytes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, DVec3};

use super::codec::{Put, Reader};
use super::sections::require;
use super::{ActorId, GridId, LayerId, Malformed, Value};

/// Each value takes at least a byte, so reading is linear in the bytes, whatever their counts claim.
pub(crate) trait Stored: Sized {
    fn put(&self, out: &mut Vec<u8>);

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut from = Reader(bytes);
        let value = Self::take(&mut from)?;
        require(from.is_empty(), "it goes on past its end").map(|()| value)
    }
}

/// Stores each struct as these fields, in this order.
macro_rules! stored {
    ($($name:ident { $($field:ident),+ })+) => {$(
        impl $crate::pack::stored::Stored for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            fn take(from: &mut $crate::pack::codec::Reader<'_>) -> Result<Self, $crate::pack::Malformed> {
                Ok(Self { $($field: $crate::pack::stored::Stored::take(from)?),+ })
            }
        }
    )+};
}
pub(crate) use stored;

/// Stores each enum as the code of its variant, and then that one's fields in this order.
#[cfg(feature = "net")]
macro_rules! stored_enums {
    ($($name:ident { $($code:literal => $variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?,)+ })+) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($($item),+))? $({ $($field),+ })? => {
                        out.push($code);
                        $($($item.put(out);)+)?
                        $($($field.put(out);)+)?
                    }
                )+}
            }

            fn take(from: &mut Reader<'_>) -> Result<Self, $crate::pack::Malformed> {
                match from.plain::<u8>()? {
                    $($code => {
                        $($(let $item = Stored::take(from)?;)+)?
                        $($(let $field = Stored::take(from)?;)+)?
                        Ok(Self::$variant $(($($item),+))? $({ $($field),+ })?)
                    })+
                    _ => Err($crate::pack::Malformed("a part of it is of no known kind")),
                }
            }
        }
    )+};
}
#[cfg(feature = "net")]
pub(crate) use stored_enums;

/// Stores each type as these two closures say.
macro_rules! leaves {
    ($($type:ty: |$this:ident, $out:ident| $put:expr, |$from:ident| $take:expr;)+) => {$(
        impl Stored for $type {
            fn put(&self, $out: &mut Vec<u8>) {
                let $this = self;
                $put;
            }

            fn take($from: &mut Reader<'_>) -> Result<Self, Malformed> {
                $take
            }
        }
    )+};
}
#[cfg(feature = "net")]
pub(crate) use leaves;

leaves! {
    bool: |it, out| out.number((*it).into()), |from| Ok(from.number::<u8>()? != 0);
    u16: |it, out| out.number((*it).into()), |from| from.number();
    u64: |it, out| out.number(*it), |from| from.number();
    i32: |it, out| out.plain(it), |from| from.plain();
    f64: |it, out| out.plain(it), |from| within_reach(from.plain()?);
    String: |it, out| out.text(it), |from| from.text().map(Into::into);
    Value: |it, out| out.value(it), |from| from.value();
    ActorId: |it, out| out.plain(it), |from| from.plain();
    GridId: |it, out| out.number(it.0.into()), |from| from.number().map(Self);
    LayerId: |it, out| out.number(it.0.into()), |from| from.number().map(Self);
    Duration: |it, out| (it.as_secs(), u64::from(it.subsec_nanos())).put(out), |from| {
        Ok(Self::from_secs(from.number()?).saturating_add(Self::from_nanos(from.number()?)))
    };
    DVec3: |it, out| out.plain(it), |from| Ok(Self::new(f64::take(from)?, f64::take(from)?, f64::take(from)?));
}

/// No product of a few such numbers overflows, as an `f32` either once lengths are bounded as a cook bounds them.
fn within_reach(number: f64) -> Result<f64, Malformed> {
    require(number.abs() <= 1e18, "a number is out of range").map(|()| number)
}

/// Most transforms only move, so the axes are left out if they are the identity's.
impl Stored for DAffine3 {
    fn put(&self, out: &mut Vec<u8>) {
        let is_turned = self.matrix3 != Self::IDENTITY.matrix3;
        (self.translation, is_turned.then_some((self.x_axis, (self.y_axis, self.z_axis)))).put(out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let (at, axes): (_, Option<_>) = Stored::take(from)?;
        Ok(axes.map_or(Self::from_translation(at), |(x, (y, z))| Self::from_cols(x, y, z, at)))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok((A::take(from)?, B::take(from)?))
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        bool::take(from)?.then(|| T::take(from)).transpose()
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        T::take(from).map(Self::new)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        out.number(self.len() as u64);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let mut items: Self = (0..u64::take(from)?).map(|_| T::take(from)).collect::<Result<_, _>>()?;
        items.shrink_to_fit();
        Ok(items)
    }
}

impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {
    fn put(&self, out: &mut Vec<u8>) {
        out.number(self.len() as u64);
        for (key, value) in self {
            key.put(out);
            value.put(out);
        }
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        Vec::<(K, V)>::take(from).map(Self::from_iter)
    }
}
