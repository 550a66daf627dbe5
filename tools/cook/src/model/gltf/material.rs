//! Materials: the core factors, the parameters of extensions, and every texture slot of the core and of any extension.

use cellstream::pack::model::{AlphaMode, LinkIndex, MaterialDescription, Surface};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Importer, with_item};
use crate::model::error::{Result, at_most, ensure, invalid};

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The name of an extension is repeated in each of its slots.
const MAX_EXTENSION_BYTES: u64 = 256;

impl Importer<'_> {
    /// Where material `index` is in the draft.
    pub(super) fn material(&mut self, index: usize) -> Result<LinkIndex> {
        if let Some(&done) = self.materials.done.get(&index) {
            return Ok(done);
        }
        let description = with_item("material", &self.document.materials, index, |material| {
            let mut textures = Vec::new();
            for (slot, info) in slots(material)? {
                let info = parse(&slot, info)?;
                textures.extend(self.texture(slot, info)?);
            }
            let name = field(material, "name", None)?.unwrap_or_default();
            Ok(MaterialDescription {
                name,
                surface: surface(material)?,
                textures,
                parameters: parameters(material)?,
            })
        })?;
        let link = self.draft.add_material(self.materials.names[index].clone(), description);
        self.materials.done.insert(index, link);
        Ok(link)
    }
}

/// Every texture reference, by slot. In the core and in extensions alike, their keys end in `Texture`.
fn slots(material: &Value) -> Result<Vec<(String, &Value)>> {
    for (name, _) in entries(&material["extensions"]) {
        at_most(name.len(), MAX_EXTENSION_BYTES, "the name of an extension", "bytes")?;
    }
    let core = [material, &material["pbrMetallicRoughness"]].map(|owner| (String::new(), owner));
    let extensions = entries(&material["extensions"]).map(|(name, owner)| (format!("{name}."), owner));
    let mut slots = Vec::new();
    for (prefix, owner) in core.into_iter().chain(extensions) {
        let textures = entries(owner).filter(|(key, value)| key.ends_with("Texture") && value.is_object());
        slots.extend(textures.map(|(key, info)| (format!("{prefix}{key}"), info)));
    }
    slots.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(slots)
}

/// Each extension, each number, flag or list of numbers in it, and the `scale` of each of its textures; by name.
fn parameters(material: &Value) -> Result<Vec<(String, Vec<f32>)>> {
    let number = |value: &Value| value.as_f64().map(|it| it as f32).or(value.as_bool().map(f32::from));
    let mut parameters = Vec::new();
    for (extension, owner) in entries(&material["extensions"]) {
        parameters.push((extension.clone(), Vec::new()));
        parameters.extend(entries(owner).filter_map(|(key, value)| match value {
            Value::Array(list) => {
                Some((format!("{extension}.{key}"), list.iter().map(number).collect::<Option<_>>()?))
            }
            Value::Object(_) => Some((format!("{extension}.{key}.scale"), vec![number(&value["scale"])?])),
            _ => Some((format!("{extension}.{key}"), vec![number(value)?])),
        }));
    }
    for (name, values) in &parameters {
        ensure!(values.iter().all(|it| it.is_finite()), "`{name}` is not finite");
    }
    parameters.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(parameters)
}

fn surface(material: &Value) -> Result<Surface> {
    let (pbr, extensions) = (&material["pbrMetallicRoughness"], &material["extensions"]);
    let default = match &extensions[SPECULAR_GLOSSINESS] {
        legacy if pbr.is_null() && legacy.is_object() => Surface {
            base_color: field(legacy, "diffuseFactor", [1.0; 4])?,
            metallic: 0.0,
            roughness: 1.0 - field(legacy, "glossinessFactor", 1.0)?,
            ..Surface::default()
        },
        _ => Surface::default(),
    };
    let strength: f32 = field(&extensions["KHR_materials_emissive_strength"], "emissiveStrength", 1.0)?;
    let surface = Surface {
        base_color: field(pbr, "baseColorFactor", default.base_color)?,
        emissive: field(material, "emissiveFactor", default.emissive)?.map(|channel| channel * strength),
        metallic: field(pbr, "metallicFactor", default.metallic)?,
        roughness: field(pbr, "roughnessFactor", default.roughness)?,
        normal_scale: field(&material["normalTexture"], "scale", default.normal_scale)?,
        occlusion_strength: field(&material["occlusionTexture"], "strength", default.occlusion_strength)?,
        alpha_cutoff: field(material, "alphaCutoff", default.alpha_cutoff)?,
        alpha_mode: match field::<Option<String>>(material, "alphaMode", None)?.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask,
            Some("BLEND") => AlphaMode::Blend,
            Some(other) => return Err(invalid!("`alphaMode` `{other}` is unknown")),
        },
        double_sided: field(material, "doubleSided", default.double_sided)?,
        unlit: extensions["KHR_materials_unlit"].is_object(),
    };
    let Surface { base_color, emissive, metallic, roughness, normal_scale, occlusion_strength, .. } = surface;
    let scalars = [metallic, roughness, normal_scale, occlusion_strength, surface.alpha_cutoff];
    ensure!(
        base_color.iter().chain(&emissive).chain(&scalars).all(|it| it.is_finite()),
        "a factor is not finite"
    );
    Ok(surface)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn field<T: DeserializeOwned>(object: &Value, key: &str, default: T) -> Result<T> {
    object.get(key).map_or(Ok(default), |value| parse(key, value))
}

fn parse<T: DeserializeOwned>(key: &str, value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|fault| invalid!("`{key}` is not valid: {fault}"))
}
