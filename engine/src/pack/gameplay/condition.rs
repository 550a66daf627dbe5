//! What must hold for a spawner to spawn, a marker to show or a slot to be open.

use super::Times;
use crate::pack::codec::{Put, Reader};
use crate::pack::sections::require;
use crate::pack::stored::Stored;
use crate::pack::{Malformed, Value};

/// Some tests, combined.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Condition {
    /// Each of these holds.
    All(Vec<Condition>),
    /// At least one does.
    Any(Vec<Condition>),
    /// This does not.
    Not(Box<Condition>),
    /// This is so.
    Test(Test),
}

/// One question about a world.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Test {
    /// The schedule of this name is in force, itself or through one that inherits it.
    Schedule(String),
    /// The fact of this name compares like this.
    Fact(String, Comparison),
    /// It is one of these times.
    Time(Times),
    /// The game's condition of this name says so.
    Game(String),
}

/// What is asked of a fact. Numbers of any type compare by value, with `false` as 0 and `true` as 1.
/// A fact that is not set is 0 and the empty text.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Comparison {
    /// It is neither 0 nor the empty text.
    IsTrue,
    /// It has this value.
    Is(Value),
    /// It is a number no less than this.
    AtLeast(f64),
    /// It is a number no greater.
    AtMost(f64),
}

impl Condition {
    /// How many may be inside one another.
    pub const MAX_DEPTH: usize = 32;

    /// Whether it holds, given the `answer` to each test that has one; `None` if that depends on the others.
    pub fn decide<'a>(&'a self, answer: &mut impl FnMut(&'a Test) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Test(test) => return answer(test),
            Self::Not(inner) => return inner.decide(answer).map(|holds| !holds),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut verdict = Some(!decisive);
        for part in parts {
            match part.decide(answer) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }

    fn take_within(from: &mut Reader<'_>, depth: usize) -> Result<Self, Malformed> {
        require(depth > 0, "conditions nest too deep")?;
        let parts = |from: &mut Reader<'_>| {
            (0..u64::take(from)?).map(|_| Self::take_within(from, depth - 1)).collect::<Result<_, _>>()
        };
        let fact = |name, comparison| Self::Test(Test::Fact(name, comparison));
        Ok(match from.plain::<u8>()? {
            0 => Self::All(parts(from)?),
            1 => Self::Any(parts(from)?),
            2 => Self::Not(Self::take_within(from, depth - 1)?.into()),
            3 => Self::Test(Test::Schedule(Stored::take(from)?)),
            4 => Self::Test(Test::Time(Stored::take(from)?)),
            5 => Self::Test(Test::Game(Stored::take(from)?)),
            6 => fact(Stored::take(from)?, Comparison::IsTrue),
            7 => fact(Stored::take(from)?, Comparison::Is(from.value()?)),
            8 => fact(Stored::take(from)?, Comparison::AtLeast(from.plain()?)),
            9 => fact(Stored::take(from)?, Comparison::AtMost(from.plain()?)),
            _ => return Err(Malformed("a condition is of no known kind")),
        })
    }
}

impl Stored for Condition {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::All(parts) => parts.put(out.coded(0)),
            Self::Any(parts) => parts.put(out.coded(1)),
            Self::Not(inner) => inner.put(out.coded(2)),
            Self::Test(Test::Schedule(name)) => name.put(out.coded(3)),
            Self::Test(Test::Time(times)) => times.put(out.coded(4)),
            Self::Test(Test::Game(name)) => name.put(out.coded(5)),
            Self::Test(Test::Fact(name, comparison)) => {
                let mut head = |code| name.put(out.coded(code));
                match comparison {
                    Comparison::IsTrue => head(6),
                    Comparison::Is(value) => (head(7), out.value(value)).1,
                    Comparison::AtLeast(least) => (head(8), out.plain(least)).1,
                    Comparison::AtMost(most) => (head(9), out.plain(most)).1,
                }
            }
        }
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        Self::take_within(from, Self::MAX_DEPTH)
    }
}

impl Comparison {
    /// Whether it is true of a fact with this value.
    pub fn holds(&self, fact: Option<&Value>) -> bool {
        let (number, text) = fact.map_or((Some(0.0), Some("")), |value| (number_of(value), text_of(value)));
        // A fact that is an `f32` has been rounded, and what it is compared with has not.
        let like = |bound: f64| if let Some(Value::F32(_)) = fact { f64::from(bound as f32) } else { bound };
        match self {
            Self::IsTrue => number != Some(0.0) && text != Some(""),
            Self::AtLeast(least) => number.is_some_and(|number| number >= like(*least)),
            Self::AtMost(most) => number.is_some_and(|number| number <= like(*most)),
            Self::Is(value) => match (number_of(value), text_of(value)) {
                (Some(wanted), _) => number == Some(like(wanted)),
                (_, Some(wanted)) => text == Some(wanted),
                _ => {
                    fact == Some(value)
                        || fact.and_then(Value::whole).is_some_and(|it| Some(it) == value.whole())
                }
            },
        }
    }
}

fn number_of(value: &Value) -> Option<f64> {
    if let Value::Bool(flag) = value { Some(f64::from(*flag)) } else { value.number() }
}

fn text_of(value: &Value) -> Option<&str> {
    if let Value::String(text) | Value::Enum(text) = value { Some(text) } else { None }
}

#[cfg(test)]
mod tests {
    use super::Comparison::*;
    use super::*;

    #[test]
    fn facts_compare_by_value_whatever_their_types() {
        let (text, odd) = (|text: &str| Value::String(text.into()), (1 << 60) + 1);
        let cases = [
            (IsTrue, None, false),
            (IsTrue, Some(Value::Bool(false)), false),
            (IsTrue, Some(text("")), false),
            (IsTrue, Some(Value::U32(2)), true),
            (Is(Value::Bool(false)), None, true),
            (Is(Value::I64(2)), Some(Value::F32(2.0)), true),
            (Is(Value::F64(0.1)), Some(Value::F32(0.1)), true),
            (Is(Value::I64(odd)), Some(Value::U64(odd as u64)), true),
            (Is(Value::I64(odd)), Some(Value::I64(odd + 2)), false),
            (Is(text("angry")), Some(Value::Enum("angry".into())), true),
            (Is(text("2")), Some(Value::I64(2)), false),
            (AtLeast(1.0), Some(text("2")), false),
            (AtLeast(2.0), Some(Value::U32(2)), true),
            (AtMost(0.1), Some(Value::F32(0.1)), true),
            (AtMost(2.0), None, true),
        ];
        for (comparison, fact, expected) in cases {
            assert_eq!(comparison.holds(fact.as_ref()), expected, "{comparison:?} of {fact:?}");
        }
    }

    #[test]
    fn conditions_are_read_to_their_limit_and_no_deeper() {
        let nested = |depth| {
            (1..depth).fold(Condition::All(Vec::new()), |inner, _| Condition::Not(inner.into())).to_bytes()
        };
        assert!(Condition::from_bytes(&nested(Condition::MAX_DEPTH)).is_ok());
        assert!(Condition::from_bytes(&nested(Condition::MAX_DEPTH + 1)).is_err());
    }
}
