//! Reads heightmaps and masks: greyscale PNG files, and raw little-endian `u16` samples.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use glam::UVec2;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder};

use super::Site;
use crate::diagnostic::quoted;
use crate::source::descriptor::NamedFile;
use crate::source::limits::{MAX_RASTER_SIDE, MAX_SAMPLES};
use crate::source::names::Name;

/// Samples from 0 to 65,535, row by row.
#[derive(Debug)]
pub(super) struct Raster {
    pub size: UVec2,
    pub samples: Vec<u16>,
    /// Whether the file had only 8 bits for each.
    pub is_coarse: bool,
}

/// What is true of the file, and the remedy.
struct Fault(String, &'static str);

impl Raster {
    /// `size` is the one that the author gave.
    pub(super) fn load(name: &Name, size: Option<UVec2>, site: &mut Site<'_, '_>) -> Option<Self> {
        let file = site.files.find(name.clone())?;
        let extension = Path::new(&file.name).extension().unwrap_or_default().to_ascii_lowercase();
        let raster = match extension.to_str() {
            Some("png") => read_png(&file, size, site.samples_left),
            Some("r16" | "raw") => read_raw(&file, size, site.samples_left),
            _ => Err(Fault("is of an unknown format".into(), "export it as `.png`, `.r16` or `.raw`")),
        };
        let report = |Fault(fault, remedy)| {
            site.diagnostics.error(name.at, format!("the file {} {fault}", quoted(&name.text))).help(remedy);
        };
        raster.map_err(report).ok().inspect(|raster| site.samples_left -= raster.samples.len() as u64)
    }
}

fn read_png(file: &NamedFile, given: Option<UVec2>, samples_left: u64) -> Result<Raster, Fault> {
    let reader = BufReader::new(File::open(&file.path).map_err(unreadable)?);
    let decoder = PngDecoder::new(reader).map_err(unreadable)?;
    let (size, colour) = (UVec2::from(decoder.dimensions()), decoder.color_type());
    if given.is_some_and(|given| given != size) {
        let fault = format!("has {} by {} samples, which is not its `size`", size.x, size.y);
        return Err(Fault(fault, "remove `size`: a PNG file holds its own"));
    }
    check_size(size, samples_left)?;
    let image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    let samples = if colour.has_color() {
        let grey = |&[red, green, blue]: &[u16; 3]| (red == green && red == blue).then_some(red);
        let samples: Option<_> = image.into_rgb16().as_chunks().0.iter().map(grey).collect();
        samples.ok_or_else(|| Fault("is in colour".into(), "export it as greyscale"))?
    } else {
        image.into_luma16().into_raw()
    };
    Ok(Raster { size, samples, is_coarse: colour.bytes_per_pixel() == colour.channel_count() })
}

fn read_raw(file: &NamedFile, given: Option<UVec2>, samples_left: u64) -> Result<Raster, Fault> {
    let size = given.unwrap_or(UVec2::splat((file.len / 2).isqrt() as u32));
    let count = size.as_u64vec2().element_product();
    if count.checked_mul(2) != Some(file.len) {
        let shape = given.map_or("a square of".into(), |size| format!("{} by {}", size.x, size.y));
        let fault = format!("has {} bytes, which is not {shape} 16-bit samples", file.len);
        return Err(Fault(fault, "set `size = [columns, rows]`, and export 16 bits a sample with no header"));
    }
    check_size(size, samples_left)?;
    let mut samples = vec![0_u16; count as usize];
    let read =
        File::open(&file.path).and_then(|mut it| it.read_exact(bytemuck::cast_slice_mut(&mut samples)));
    read.map_err(unreadable)?;
    samples.iter_mut().for_each(|sample| *sample = u16::from_le(*sample));
    Ok(Raster { size, samples, is_coarse: false })
}

fn check_size(size: UVec2, samples_left: u64) -> Result<(), Fault> {
    let has = format!("has {} by {} samples", size.x, size.y);
    if size.min_element() < 2 {
        Err(Fault(has, "export at least 2 by 2"))
    } else if size.max_element() > MAX_RASTER_SIDE {
        Err(Fault(format!("{has}, over the limit of {MAX_RASTER_SIDE} a side"), "split it into several"))
    } else if size.as_u64vec2().element_product() > samples_left {
        let fault = format!("{has}, which takes the world over the limit of {MAX_SAMPLES}");
        Err(Fault(fault, "use fewer samples, or split the world"))
    } else {
        Ok(())
    }
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault(format!("cannot be read: {error}"), "export it again")
}
