//! MTL libraries, mapped to metallic-roughness materials.
//!
//! A material that no library defines keeps its name, so that a host can still bind one of its own to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cellstream::pack::model::{AlphaMode, ColorSpace, LinkIndex, MaterialDescription, Surface, Texture};
use foldhash::{HashMap, HashSet};

use super::map::Map;
use super::statement::{self, Statement};
use crate::model::draft::Draft;
use crate::model::error::{Result, at_most};
use crate::model::files;

const MAX_MATERIALS: u64 = 65_536;

/// The materials that the libraries of an OBJ file define, and those that it selects.
#[derive(Default)]
pub(super) struct Materials {
    folder: PathBuf,
    libraries: HashSet<PathBuf>,
    spellings: HashSet<PathBuf>,
    is_library_missing: bool,
    defined: HashMap<String, Definition>,
    selected: Vec<String>,
    links: HashMap<String, LinkIndex>,
}

impl Materials {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// Reads what a `mtllib` names: several `.mtl` files, or one whose name may hold spaces.
    pub(super) fn load(&mut self, names: &str, draft: &mut Draft) -> Result<()> {
        let words = names.split_ascii_whitespace();
        let is_list = words.clone().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        for name in if is_list { words.collect() } else { vec![names.trim_matches('"')] } {
            let path = files::beside(&self.folder, name);
            // One file has any number of spellings, and is read once. Any of them may come to mean another.
            draft.companions.extend(self.spellings.insert(path.clone()).then(|| path.clone()));
            if !self.libraries.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            if files::len_if_present(&path)?.is_some() {
                self.read(&path)?;
            } else {
                self.is_library_missing = true;
                draft.warnings.push(format!("the material library `{}` is missing", path.display()));
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut library: Vec<(String, Definition)> = Vec::new();
        statement::for_each(&files::read(path)?, |statement| {
            if statement.keyword == "newmtl" {
                library.push((statement.rest.into(), Definition::default()));
                at_most(self.defined.len() + library.len(), MAX_MATERIALS, "the model", "materials")?;
            }
            library.last_mut().map_or(Ok(()), |(_, definition)| definition.apply(statement, folder))
        })
        .map_err(|fault| fault.within("library", format_args!("`{}`", path.display())))?;
        self.defined.extend(library);
        Ok(())
    }

    /// The place that the material `name` will have in the draft. Blender writes `(null)` for none.
    pub(super) fn select(&mut self, name: &str) -> Result<Option<LinkIndex>> {
        if matches!(name, "" | "(null)") {
            return Ok(None);
        }
        let link = *self.links.entry(name.into()).or_insert_with(|| {
            self.selected.push(name.into());
            LinkIndex(self.selected.len() as u32 - 1)
        });
        at_most(self.selected.len(), MAX_MATERIALS, "the model", "materials")?;
        Ok(Some(link))
    }

    pub(super) fn add_selected(mut self, draft: &mut Draft) -> Result<()> {
        for name in self.selected {
            let definition = self.defined.remove(&name);
            if definition.is_none() && !self.is_library_missing {
                draft.warnings.push(format!("no material library defines `{name}`"));
            }
            let definition = definition.unwrap_or_default();
            let surface = definition.surface();
            let mut textures = Vec::new();
            for (slot, Map { path, sampler, transform }) in definition.maps {
                let (image, color_space) = (draft.add_image_file(path)?, ColorSpace::of_slot(&slot));
                textures.extend(image.map(|image| Texture {
                    slot,
                    image,
                    uv_set: 0,
                    color_space,
                    sampler,
                    transform,
                }));
            }
            draft.add_material(
                name.clone(),
                MaterialDescription { name, surface, textures, parameters: Vec::new() },
            );
        }
        Ok(())
    }
}

/// What follows one `newmtl`.
#[derive(Default)]
struct Definition {
    diffuse: Option<[f32; 3]>,
    emissive: Option<[f32; 3]>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    maps: BTreeMap<String, Map>,
}

impl Definition {
    fn apply(&mut self, statement: Statement<'_>, folder: &Path) -> Result<()> {
        let scalar = || statement.numbers(1).map(|([value], _)| Some(value));
        let color =
            || statement.numbers(1).map(|([r, g, b, _], n)| Some(if n < 3 { [r; 3] } else { [r, g, b] }));
        let keyword = statement.keyword.to_ascii_lowercase();
        match keyword.as_str() {
            // These forms are valid, but have no counterpart in a surface.
            "kd" | "ke" | "d" if matches!(statement.words().next(), Some("spectral" | "xyz" | "-halo")) => {}
            "kd" => self.diffuse = color()?,
            "ke" => self.emissive = color()?,
            "d" => self.opacity = scalar()?,
            "tr" => self.transparency = Some(statement.numbers::<3>(1)?.0[0]),
            "ns" => self.shininess = scalar()?,
            "pr" => self.roughness = scalar()?,
            "pm" => self.metallic = scalar()?,
            other => {
                if let Some(slot) = slot(other) {
                    self.maps.extend(Map::parse(statement.rest, folder).map(|map| (slot.into(), map)));
                }
            }
        }
        Ok(())
    }

    fn surface(&self) -> Surface {
        let [red, green, blue] = self.diffuse.unwrap_or([1.0; 3]);
        let alpha = self.opacity.or(self.transparency.map(|it| 1.0 - it)).unwrap_or(1.0);
        let is_emissive = self.maps.contains_key("emissiveTexture");
        // The inverse of how Blender writes roughness as an exponent.
        let from_shininess = self.shininess.map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
        let is_blended = alpha < 1.0 || self.maps.contains_key("map_d");
        Surface {
            base_color: [red, green, blue, alpha],
            emissive: self.emissive.unwrap_or([is_emissive.into(); 3]),
            metallic: self.metallic.unwrap_or(0.0),
            roughness: self.roughness.or(from_shininess).unwrap_or(1.0),
            alpha_mode: if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque },
            ..Surface::default()
        }
    }
}

/// The slot that a lower-case keyword fills: glTF's where it means the same, and otherwise its own.
fn slot(keyword: &str) -> Option<&str> {
    match keyword {
        "map_kd" => Some("baseColorTexture"),
        "map_ke" => Some("emissiveTexture"),
        "norm" => Some("normalTexture"),
        "bump" => Some("map_bump"),
        "disp" => Some("map_disp"),
        _ => keyword.starts_with("map_").then_some(keyword).filter(|&keyword| keyword != "map_aat"),
    }
}
