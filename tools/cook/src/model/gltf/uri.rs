//! What the URI of a buffer or an image stands for. Nothing is ever fetched.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use percent_encoding::percent_decode_str;

use crate::model::error::{ModelError, Result, excerpt, invalid};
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
        Some(("file", path)) => Ok(Resource::File(file(path, folder))),
        Some((scheme, _)) if is_scheme(scheme) => Err(ModelError::Scheme(excerpt(uri).into())),
        _ => Ok(Resource::File(file(uri, folder))),
    }
}

/// Some exporters do not escape names, so `%` is taken as it stands where only that finds a file.
fn file(path: &str, folder: &Path) -> PathBuf {
    let decoded = files::beside(folder, &percent_decode_str(path).decode_utf8_lossy());
    let literal = files::beside(folder, path);
    if literal != decoded && !decoded.is_file() && literal.is_file() { literal } else { decoded }
}

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:")
}

/// A single letter is a Windows drive.
fn is_scheme(text: &str) -> bool {
    text.len() > 1 && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
}

fn decode(content: &str) -> Result<Vec<u8>> {
    let (kind, data) = content.split_once(',').ok_or_else(|| invalid!("a data URI has no data"))?;
    let data = Cow::from(percent_decode_str(data));
    if !kind.ends_with(";base64") {
        return Ok(data.into_owned());
    }
    BASE64.decode(data).map_err(|fault| invalid!("a data URI is damaged ({fault})"))
}
