//! Floats, to the last bit. Those that JSON has no number for are strings: `"inf"`, `"-inf"`, `"nan"`, and for
//! any other NaN `"nan:"` and its bits.

use std::fmt::Debug;
use std::str::FromStr;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};

use super::node::{Node, Result};

pub(super) trait Float: Pod + Debug + FromStr + Into<f64> {
    const NAME: &str;
    /// The bits of the NaN that is written without them.
    const NAN: u64;

    fn bits(self) -> u64 {
        bytes_of(&self).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    fn with_bits(bits: u64) -> Option<Self> {
        let float: Self = pod_read_unaligned(&bits.to_le_bytes()[..size_of::<Self>()]);
        (float.bits() == bits).then_some(float)
    }
}

impl Float for f32 {
    const NAME: &str = "an f32";
    const NAN: u64 = 0x7fc << 20;
}

impl Float for f64 {
    const NAME: &str = "an f64";
    const NAN: u64 = 0x7ff8 << 48;
}

pub(super) fn write<F: Float>(float: F) -> String {
    match float.into() {
        wide if wide.is_finite() => format!("{float:?}"),
        wide if wide.is_infinite() => format!("\"{float:?}\""),
        _ if float.bits() == F::NAN => "\"nan\"".into(),
        _ => format!("\"nan:{:x}\"", float.bits()),
    }
}

pub(super) fn write_all<F: Float>(floats: &[F]) -> String {
    format!("[{}]", Vec::from_iter(floats.iter().copied().map(write)).join(", "))
}

pub(super) fn read<F: Float>(node: Node<'_>) -> Result<F> {
    let float = match node.text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        None => node.text.parse().ok().filter(|&float: &F| float.into().is_finite()),
        Some(infinity @ ("inf" | "-inf")) => infinity.parse().ok(),
        Some("nan") => F::with_bits(F::NAN),
        Some(text) => {
            let bits = text.strip_prefix("nan:").and_then(|bits| u64::from_str_radix(bits, 16).ok());
            bits.and_then(F::with_bits).filter(|&float| float.into().is_nan())
        }
    };
    float.ok_or_else(|| node.is_not(F::NAME))
}
