//! What the URI of a buffer or an image stands for. Nothing is ever fetched.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use percent_encoding::percent_decode_str;

use crate::model::error::{ModelError, Result, invalid};
use crate::model::files;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

/// Resolves a URI of a model in `folder`.
pub(super) fn resolve(uri: &str, folder: &Path) -> Result<Resource> {
    match uri.split_once(':') {
        Some((_, content)) if is_embedded(uri) => decode(content).map(Resource::Embedded),
        Some((scheme, _)) if is_scheme(scheme) => Err(ModelError::Scheme(uri.into())),
        _ => Ok(Resource::File(files::beside(folder, &percent_decode_str(uri).decode_utf8_lossy()))),
    }
}

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:")
}

/// A single letter is a Windows drive.
fn is_scheme(text: &str) -> bool {
    text.len() > 1 && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
}

fn decode(content: &str) -> Result<Vec<u8>> {
    let (_, digits) = content.split_once(";base64,").ok_or_else(|| invalid!("a data URI is not base64"))?;
    let digits = Cow::from(percent_decode_str(digits));
    BASE64.decode(digits).map_err(|fault| invalid!("a data URI is damaged ({fault})"))
}
