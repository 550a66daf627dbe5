//! `--screenshot`: one picture of a settled world, with no window.

use std::io::{Cursor, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult, RgbImage};

use crate::{Error, Options, Viewer};

const JPEG_QUALITY: u8 = 90;

pub(crate) fn take(options: &Options, path: &Path) -> Result<(), Error> {
    let mut viewer = Viewer::headless(options)?;
    viewer.settle()?;
    save(&viewer.picture()?, path).map_err(|cause| Error::Write { path: path.into(), cause })?;
    if viewer.world().stats().shortfall_bytes > 0 {
        eprintln!("warning: not all that is in range fits; raise `--memory` or `--gpu-memory`");
    }
    match viewer.world().failures().count() {
        0 => Ok(()),
        failures => Err(Error::Incomplete(failures)),
    }
}

/// Whatever happens, `path` holds either the whole picture or what it held before.
fn save(picture: &RgbImage, path: &Path) -> ImageResult<()> {
    let mut bytes = Cursor::new(Vec::new());
    match ImageFormat::from_path(path)? {
        ImageFormat::Jpeg => {
            picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
        }
        format => picture.write_to(&mut bytes, format)?,
    }
    // Made like any other file, since a temporary one would be private to its owner.
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    file.write_all(bytes.get_ref())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(std::io::Error::from)?;
    Ok(())
}
