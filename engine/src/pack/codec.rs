//! Numbers, texts and values as bytes: what records, binary saves and the declarations of gameplay are made of.

use bytemuck::{Pod, bytes_of};

use super::{Malformed, Value};

const CUT_SHORT: Malformed = Malformed("a part of it is cut short");

/// The first byte of a value.
mod code {
    pub(super) const FALSE: u8 = 0;
    pub(super) const TRUE: u8 = 1;
    pub(super) const I32: u8 = 2;
    pub(super) const U32: u8 = 3;
    pub(super) const I64: u8 = 4;
    pub(super) const U64: u8 = 5;
    pub(super) const F32: u8 = 6;
    pub(super) const F64: u8 = 7;
    pub(super) const STRING: u8 = 8;
    pub(super) const VEC2: u8 = 9;
    pub(super) const VEC3: u8 = 10;
    pub(super) const VEC4: u8 = 11;
    pub(super) const DVEC3: u8 = 12;
    pub(super) const ENUM: u8 = 13;
    pub(super) const NO_ACTOR: u8 = 14;
    pub(super) const ACTOR: u8 = 15;
    pub(super) const NO_ASSET: u8 = 16;
    pub(super) const ASSET: u8 = 17;
    pub(super) const LIST: u8 = 18;
}

/// A number that is small if `signed` is near zero.
pub(crate) fn zigzag(signed: i64) -> u64 {
    ((signed << 1) ^ (signed >> 63)) as u64
}

pub(crate) fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// Appends what a [`Reader`] takes.
pub(crate) trait Put {
    /// Its bytes as they are in memory.
    fn plain(&mut self, plain: &impl Pod);

    /// Seven bits a byte, the lowest first.
    fn number(&mut self, number: u64);

    /// Their count, then themselves.
    fn bytes(&mut self, bytes: &[u8]);

    /// The same for whatever `put` appends.
    fn counted(&mut self, put: impl FnOnce(&mut Self));

    fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Bool(flag) => self.plain(if *flag { &code::TRUE } else { &code::FALSE }),
            Value::I32(number) => self.coded(code::I32).number(zigzag((*number).into())),
            Value::U32(number) => self.coded(code::U32).number((*number).into()),
            Value::I64(number) => self.coded(code::I64).number(zigzag(*number)),
            Value::U64(number) => self.coded(code::U64).number(*number),
            Value::F32(number) => self.coded(code::F32).plain(number),
            Value::F64(number) => self.coded(code::F64).plain(number),
            Value::String(text) => self.coded(code::STRING).text(text),
            Value::Vec2(vector) => self.coded(code::VEC2).plain(vector),
            Value::Vec3(vector) => self.coded(code::VEC3).plain(vector),
            Value::Vec4(vector) => self.coded(code::VEC4).plain(vector),
            Value::DVec3(vector) => self.coded(code::DVEC3).plain(vector),
            Value::Enum(variant) => self.coded(code::ENUM).text(variant),
            Value::Actor(None) => self.plain(&code::NO_ACTOR),
            Value::Actor(Some(id)) => self.coded(code::ACTOR).plain(id),
            Value::Asset(None) => self.plain(&code::NO_ASSET),
            Value::Asset(Some(id)) => self.coded(code::ASSET).plain(id),
            Value::List(items) => {
                self.coded(code::LIST).number(items.len() as u64);
                items.iter().for_each(|item| self.value(item));
            }
        }
    }

    /// A byte that says what follows.
    fn coded(&mut self, code: u8) -> &mut Self {
        self.plain(&code);
        self
    }
}

impl Put for Vec<u8> {
    fn plain(&mut self, plain: &impl Pod) {
        self.extend_from_slice(bytes_of(plain));
    }

    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }

    fn counted(&mut self, put: impl FnOnce(&mut Self)) {
        // One byte is enough for nearly every count.
        self.push(0);
        let start = self.len();
        put(self);
        match self.len() - start {
            len @ ..0x80 => self[start - 1] = len as u8,
            len => {
                let mut count = Vec::new();
                count.number(len as u64);
                self.splice(start - 1..start, count);
            }
        }
    }
}

/// Takes what [`Put`] appended from the front of some bytes, and trusts none of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn plain<T: Pod>(&mut self) -> Result<T, Malformed> {
        self.0.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned).ok_or(CUT_SHORT)
    }

    pub(crate) fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Malformed> {
        const TOO_LARGE: Malformed = Malformed("a number is out of range");
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.0.split_off_first().ok_or(CUT_SHORT)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && number >> shift == u64::from(byte) {
                return T::try_from(number).map_err(|_| TOO_LARGE);
            }
        }
        Err(TOO_LARGE)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let len = self.number::<usize>()?;
        self.0.split_off(..len).ok_or(CUT_SHORT)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()?).map_err(|_| Malformed("a text is not UTF-8"))
    }

    pub(crate) fn value(&mut self) -> Result<Value, Malformed> {
        match self.plain()? {
            code::LIST => {
                // The list grows as its items are found, since its count may lie.
                let items = (0..self.number::<u64>()?).map(|_| self.plain().and_then(|code| self.item(code)));
                items.collect::<Result<_, _>>().map(Value::List)
            }
            code => self.item(code),
        }
    }

    /// A value that is not a list.
    fn item(&mut self, code: u8) -> Result<Value, Malformed> {
        Ok(match code {
            code::FALSE => Value::Bool(false),
            code::TRUE => Value::Bool(true),
            code::I32 => Value::I32(unzigzag(self.number::<u32>()?.into()) as i32),
            code::U32 => Value::U32(self.number()?),
            code::I64 => Value::I64(unzigzag(self.number()?)),
            code::U64 => Value::U64(self.number()?),
            code::F32 => Value::F32(self.plain()?),
            code::F64 => Value::F64(self.plain()?),
            code::STRING => Value::String(self.text()?.into()),
            code::VEC2 => Value::Vec2(self.plain()?),
            code::VEC3 => Value::Vec3(self.plain()?),
            code::VEC4 => Value::Vec4(self.plain()?),
            code::DVEC3 => Value::DVec3(self.plain()?),
            code::ENUM => Value::Enum(self.text()?.into()),
            code::NO_ACTOR => Value::Actor(None),
            code::ACTOR => Value::Actor(Some(self.plain()?)),
            code::NO_ASSET => Value::Asset(None),
            code::ASSET => Value::Asset(Some(self.plain()?)),
            _ => return Err(Malformed("a value is of no known type")),
        })
    }
}

/// Whether two values have the same bytes. Unlike `==`, it finds a NaN equal to itself, and 0 unequal to -0.
pub(crate) fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::F32(a), Value::F32(b)) => bytes_of(a) == bytes_of(b),
        (Value::F64(a), Value::F64(b)) => bytes_of(a) == bytes_of(b),
        (Value::Vec2(a), Value::Vec2(b)) => bytes_of(a) == bytes_of(b),
        (Value::Vec3(a), Value::Vec3(b)) => bytes_of(a) == bytes_of(b),
        (Value::Vec4(a), Value::Vec4(b)) => bytes_of(a) == bytes_of(b),
        (Value::DVec3(a), Value::DVec3(b)) => bytes_of(a) == bytes_of(b),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| identical(a, b))
        }
        _ => a == b,
    }
}
