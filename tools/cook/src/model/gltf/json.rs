//! The JSON text of a document, tidied so that a strict parser accepts what exporters write.
//!
//! Lines stay where they are, so a fault is reported at its place in the file.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::model::error::{Result, at_most, invalid};
use crate::model::files::without_bom;

/// `{}` is two bytes of text, and up to some hundreds once it is parsed.
const MAX_OBJECTS: u64 = 4_000_000;

/// Up to here, an f64 holds every integer.
const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub(super) struct Json<'a>(Cow<'a, str>);

impl<'a> Json<'a> {
    /// Takes text that may have a byte order mark, names in a legacy encoding, and zeros as its padding.
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self> {
        let padding = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
        let text = String::from_utf8_lossy(without_bom(&bytes[..bytes.len() - padding]));
        Ok(Self(tidy(&text)?.map_or(text, Cow::Owned)))
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.0).map_err(|fault| invalid!("the JSON is not valid glTF: {fault}"))
    }
}

/// Counts the objects, and respells whole numbers, because glTF lets an index be `3.0` or `3e0`.
/// Returns the new text if it differs.
fn tidy(text: &str) -> Result<Option<String>> {
    let bytes = text.as_bytes();
    let (mut tidied, mut copied) = (String::new(), 0);
    let (mut at, mut objects) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => at = end_of_string(bytes, at),
            b'{' => {
                objects += 1;
                at_most(objects, MAX_OBJECTS, "the JSON", "objects")?;
            }
            b'-' | b'0'..=b'9' => {
                at += bytes[at..].iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
                if let Some(whole) = whole_number(&text[start..at]) {
                    let digits = whole.to_string();
                    tidied.extend([&text[copied..start], &digits]);
                    tidied.extend((digits.len()..at - start).map(|_| ' '));
                    copied = at;
                }
            }
            _ => {}
        }
    }
    Ok((copied > 0).then(|| tidied + &text[copied..]))
}

/// The position after the quote that closes the string whose content starts `at`.
fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}

/// The value of a number that could be an index, but is written with a fraction or an exponent.
fn whole_number(number: &str) -> Option<u64> {
    let value: f64 = number.contains(['.', 'e', 'E']).then(|| number.parse().ok())??;
    (value.is_sign_positive() && value <= EXACT_INTEGERS && value.fract() == 0.0).then_some(value as u64)
}
