//! Cuts the images that materials sample into a tail of small mips, and a stage for each larger one.

mod blocks;
mod dds;
mod encoder;
mod filter;
mod ktx;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use cellstream::pack::model::TextureShape;

use super::Part;
use super::chain::{Form, Outline, Source, Stage, Work};
use crate::BuildError;
use crate::diagnostic::quoted;
use crate::import::Imported;
use crate::model::Image;
use crate::store::Inputs;
pub use encoder::{TextureEncoder, TextureUsage};

/// The longest side of a mip that comes with the cell. Below this, a read costs more than its bytes.
pub(super) const TAIL_TEXELS: u32 = 64;
/// The most that a texture's mips may take together.
const MAX_BYTES: u64 = 1 << 30;

/// The content of a container.
struct Pyramid {
    shape: TextureShape,
    /// The finest first.
    mips: Vec<Vec<u8>>,
}

/// The work on one image.
#[derive(Clone, Debug)]
pub(super) struct Job {
    file: usize,
    image: usize,
    /// Whether its name says that it is a container.
    is_container: bool,
    usage: TextureUsage,
    encoder: Option<Arc<dyn TextureEncoder>>,
}

/// The images of the world's own models that may be encoded or split, each once. A studio's `encoder` takes the
/// place of the one that the world asks for.
pub(super) fn sources(world: &Imported, encoder: Option<&Arc<dyn TextureEncoder>>) -> Vec<Source> {
    let encoder = encoder.cloned().or_else(|| Some(Arc::new(world.recipe.detail.textures?)));
    let mut by_name = BTreeMap::new();
    for (file, (named, content)) in world.files.iter().enumerate().filter(|(_, (file, _))| !file.in_base) {
        for (at, (image, usage)) in content.images.iter().zip(TextureUsage::of_images(content)).enumerate() {
            let has = |extensions| matches!(image, Image::File { path, .. } if is_any(path, extensions));
            let Some(usage) = usage.filter(|_| encoder.is_some() || !has(&["png", "jpg", "jpeg", "webp"]))
            else {
                continue;
            };
            let (job, parts) = by_name.entry(image.name(&named.name, &world.folder)).or_insert_with(|| {
                let is_container = has(&["dds", "ktx2"]);
                (Job { file, image: at, is_container, usage, encoder: encoder.clone() }, Vec::new())
            });
            job.usage = job.usage.max(usage);
            parts.push(Part::Image(file, at));
        }
    }
    by_name.into_iter().map(|(name, (job, parts))| Source { name, parts, work: Work::Texture(job) }).collect()
}

fn is_any(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

impl Job {
    pub(super) fn add_inputs(&self, world: &Imported, inputs: &mut Inputs) -> Result<(), BuildError> {
        inputs.text("texture").value(world.image_digest(self.file, self.image)?).value(self.is_container);
        if let Some(encoder) = &self.encoder {
            inputs.text(encoder.name()).value(encoder.version()).list(&postcard::to_stdvec(&self.usage)?);
        }
        Ok(())
    }

    pub(super) fn run(&self, world: &Imported) -> Result<Option<Outline>, BuildError> {
        let bytes = world.image(self.file, self.image)?;
        match (reader(&bytes), &self.encoder) {
            (Some(read), _) => {
                Ok(read(&bytes).map_err(|it| format!("{it}; export it again"))?.and_then(Pyramid::split))
            }
            _ if self.is_container && image::guess_format(&bytes).is_err() => {
                Err("it is neither DDS nor KTX2; export it again, or fetch it if Git LFS holds it".into())
            }
            (_, Some(encoder)) => encode(&**encoder, &bytes, self.usage)
                .map_err(|cause| format!("the encoder {} failed: {cause}", quoted(encoder.name())).into()),
            (_, None) => Ok(None),
        }
    }
}

fn encode(
    encoder: &dyn TextureEncoder,
    image: &[u8],
    usage: TextureUsage,
) -> Result<Option<Outline>, BuildError> {
    let Some(bytes) = encoder.encode(image, usage)? else { return Ok(None) };
    let read = reader(&bytes).ok_or("its result is neither DDS nor KTX2")?;
    let split =
        read(&bytes).map_err(|cause| format!("its result is refused, as {cause}"))?.and_then(Pyramid::split);
    Ok(split.or_else(|| Some(Outline { form: Form::Image, stages: vec![Stage { bytes, coarseness: 0.0 }] })))
}

/// `None` for a sound container whose texels cannot be given as they are.
type Reader = fn(&[u8]) -> Result<Option<Pyramid>, BuildError>;

fn reader(file: &[u8]) -> Option<Reader> {
    let readers: [(&[u8], Reader); 2] = [(dds::MAGIC, dds::read), (&ktx2::MAGIC, ktx::read)];
    readers.into_iter().find_map(|(magic, read)| file.starts_with(magic).then_some(read))
}

/// The bytes of each mip of a shape that a file claims.
fn mip_lens(shape: &TextureShape) -> Result<Vec<usize>, BuildError> {
    shape.check()?;
    let lens = (0..shape.mips).map(|mip| shape.mip_bytes(mip));
    if lens.clone().fold(0, u64::saturating_add) > MAX_BYTES {
        return Err(format!("its mips take more than {} GiB", MAX_BYTES >> 30).into());
    }
    Ok(lens.map(|len| len as usize).collect())
}

impl Pyramid {
    /// `None` if its mips are left to the renderer to make.
    fn split(self) -> Option<Outline> {
        let Self { shape, mut mips } = self;
        let longest = |mip| shape.mip_size(mip).max_element();
        if shape.mips == 1 && longest(0) > 1 {
            return None;
        }
        let tail = (0..shape.mips).find(|&mip| longest(mip) <= TAIL_TEXELS).unwrap_or(shape.mips - 1);
        let stages = (0..=tail).rev().map(|first| Stage {
            bytes: shape.encode(first, &mips.split_off(first as usize)),
            coarseness: 1.0 / shape.mip_size(first).truncate().max_element() as f32,
        });
        Some(Outline { form: Form::Mips(shape.size.truncate()), stages: stages.collect() })
    }
}
