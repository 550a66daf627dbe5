//! Textures: which image each one uses, and how it is sampled. Images are never decoded.

use cellstream::pack::model::{
    ColorSpace, Filter, LinkIndex, MipFilter, Sampler, Texture, TextureTransform, Wrap,
};
use glam::Vec2;

use super::schema::{self, TextureExtensions, TextureInfo};
use super::uri::{self, Resource};
use super::{Importer, with_item};
use crate::model::Image;
use crate::model::error::{ModelError, Result, invalid};

impl Importer<'_> {
    /// The texture that `info` puts in `slot`, unless its image is missing.
    pub(super) fn texture(&mut self, slot: String, info: TextureInfo) -> Result<Option<Texture<String>>> {
        let schema::TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        let transform = TextureTransform { scale, rotation, offset: offset.into() };
        let (uv_set, color_space) = (tex_coord.unwrap_or(info.tex_coord), ColorSpace::of_slot(&slot));
        with_item("texture", &self.document.textures, info.index, |texture| {
            let read = |index| with_item("sampler", &self.document.samplers, index, sampler);
            let sampler = texture.sampler.map(read).transpose()?.unwrap_or_default();
            Ok(self.best_image(texture)?.map(|image| Texture {
                slot,
                image,
                uv_set,
                color_space,
                sampler,
                transform,
            }))
        })
    }

    /// The first of a texture's images that is present: GPU formats, then compact ones, then the fallback.
    fn best_image(&mut self, texture: &schema::Texture) -> Result<Option<LinkIndex>> {
        let TextureExtensions { basisu, dds, webp, avif } = &texture.extensions;
        let sources = [basisu.source, dds.source, webp.source, avif.source, texture.source];
        sources.into_iter().flatten().find_map(|image| self.image(image).transpose()).transpose()
    }

    fn image(&mut self, index: usize) -> Result<Option<LinkIndex>> {
        if let Some(&done) = self.images.done.get(&index) {
            return Ok(done);
        }
        let link = with_item("image", &self.document.images, index, |image| {
            let resource = match (image.buffer_view, &image.uri) {
                (Some(view), _) => {
                    let bytes = self.buffers.view(view)?.bytes;
                    self.buffers.allowance.spend(bytes.len(), 1)?;
                    Resource::Embedded(bytes.to_vec())
                }
                (None, Some(uri)) => match uri::resolve(uri, self.folder) {
                    Err(ModelError::Scheme(uri)) => {
                        self.draft
                            .warnings
                            .push(format!("the texture `{uri}` is not a file, and is left out"));
                        return Ok(None);
                    }
                    resource => resource?,
                },
                (None, None) => {
                    self.draft.warnings.push(format!("image {index} has no data, and is left out"));
                    return Ok(None);
                }
            };
            let name = self.images.names[index].clone();
            match resource {
                Resource::Embedded(bytes) => Ok(Some(self.draft.add_image(Image::Embedded { name, bytes }))),
                Resource::File(path) => self.draft.add_image_file(path),
            }
        })?;
        self.images.done.insert(index, link);
        Ok(link)
    }
}

/// The numbers are OpenGL's constants.
fn sampler(sampler: &schema::Sampler) -> Result<Sampler> {
    let filter = |code| match code {
        Some(9728) => Ok((Filter::Nearest, MipFilter::Off)),
        Some(9729) => Ok((Filter::Linear, MipFilter::Off)),
        Some(9984) => Ok((Filter::Nearest, MipFilter::Nearest)),
        Some(9985) => Ok((Filter::Linear, MipFilter::Nearest)),
        Some(9986) => Ok((Filter::Nearest, MipFilter::Linear)),
        Some(9987) | None => Ok((Filter::Linear, MipFilter::Linear)),
        Some(other) => Err(invalid!("the filter {other} is unknown")),
    };
    let wrap = |code| match code {
        Some(10497) | None => Ok(Wrap::Repeat),
        Some(33071) => Ok(Wrap::Clamp),
        Some(33648) => Ok(Wrap::Mirror),
        Some(other) => Err(invalid!("the wrapping mode {other} is unknown")),
    };
    let ((magnify, _), (minify, mips)) = (filter(sampler.mag_filter)?, filter(sampler.min_filter)?);
    Ok(Sampler { magnify, minify, mips, wrap_u: wrap(sampler.wrap_s)?, wrap_v: wrap(sampler.wrap_t)? })
}
