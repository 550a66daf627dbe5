use cellstream::pack::model::*;
use glam::Vec2;
use serde_json::{Value, json};

use super::fixture::*;
use crate::model::Image;

/// A triangle drawn with `material`, with one texture for each image.
fn painted(material: Value, images: &[Value]) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["material"] = 0.into();
    gltf.json["materials"] = json!([material]);
    gltf.json["textures"] = (0..images.len()).map(|image| json!({"source": image})).collect();
    gltf.json["images"] = images.into();
    gltf
}

fn embedded_image() -> Value {
    json!({"uri": "data:image/png;base64,AQI"})
}

#[test]
fn factors_are_imported() {
    let material = json!({
        "name": "leaf", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {
            "baseColorFactor": [0, 1, 0, 0.5], "metallicFactor": 0, "roughnessFactor": 0.75,
        },
        "normalTexture": {"index": 0, "scale": 2},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_unlit": {}},
    });
    let (_, material) = painted(material, &[embedded_image()]).read().unwrap().materials.remove(0);
    let expected = Surface {
        base_color: [0.0, 1.0, 0.0, 0.5],
        emissive: [4.0, 2.0, 0.0],
        metallic: 0.0,
        roughness: 0.75,
        normal_scale: 2.0,
        occlusion_strength: 0.5,
        alpha_cutoff: 0.25,
        alpha_mode: AlphaMode::Mask,
        double_sided: true,
        unlit: true,
    };
    assert_eq!((material.name.as_str(), material.surface), ("leaf", expected));
}

#[test]
fn a_specular_glossiness_material_keeps_its_colour() {
    let legacy = json!({"diffuseFactor": [1, 0, 0, 1], "glossinessFactor": 0.25});
    let gltf = painted(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": legacy}}), &[]);
    let Surface { base_color, metallic, roughness, .. } = gltf.read().unwrap().materials[0].1.surface;
    assert_eq!((base_color, metallic, roughness), ([1.0, 0.0, 0.0, 1.0], 0.0, 0.75));
}

#[test]
fn an_extension_slot_keeps_its_sampler_and_transform() {
    let transform = json!({"offset": [1, 2], "scale": [3, 4], "rotation": 0.5, "texCoord": 1});
    let info = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let material = json!({"extensions": {"KHR_materials_sheen": {"sheenColorTexture": info}}});
    let mut gltf = painted(material, &[embedded_image()]);
    gltf.json["textures"][0]["sampler"] = 0.into();
    gltf.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9985, "wrapT": 33648}]);
    let draft = gltf.read().unwrap();
    let (magnify, mips, wrap_v) = (Filter::Nearest, MipFilter::Nearest, Wrap::Mirror);
    let expected = Texture {
        color_space: cellstream::pack::model::ColorSpace::Srgb,
        slot: "KHR_materials_sheen.sheenColorTexture".to_owned(),
        image: LinkIndex(0),
        uv_set: 1,
        sampler: Sampler { magnify, mips, wrap_v, ..Sampler::default() },
        transform: TextureTransform {
            scale: Vec2::new(3.0, 4.0),
            rotation: 0.5,
            offset: Vec2::new(1.0, 2.0),
        },
    };
    assert_eq!(draft.materials[0].1.textures, [expected]);
    assert_eq!(draft.images, [Image::Embedded { name: "#0".into(), bytes: vec![1, 2] }]);
}

#[test]
fn an_extension_image_wins_over_the_fallback_unless_it_is_missing() {
    for extension in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let images = [json!({"name": "fallback", "bufferView": 1}), json!({"uri": "textures%2Fgrass.webp"})];
        let mut gltf = painted(json!({"emissiveTexture": {"index": 0}}), &images);
        gltf.view(b"png");
        gltf.json["textures"][0]["extensions"][extension]["source"] = 1.into();
        gltf.json["extensionsRequired"] = json!([extension]);
        let folder = Folder::new();
        let images = || folder.read("model.glb", gltf.glb()).unwrap().images;
        assert_eq!(images(), [Image::Embedded { name: "fallback".into(), bytes: b"png".into() }]);
        let path = folder.write("textures/grass.webp", "webp");
        assert_eq!(images(), [Image::File { path, len: 4 }]);
    }
}

#[test]
fn a_missing_image_is_one_warning() {
    let material = json!({"emissiveTexture": {"index": 0}, "normalTexture": {"index": 1}});
    let draft =
        painted(material, &[json!({"uri": "gone.png"}), json!({"uri": "./gone.png"})]).read().unwrap();
    assert!(draft.materials[0].1.textures.is_empty() && draft.images.is_empty());
    assert!(matches!(&draft.warnings[..], [warning] if warning.contains("gone.png")));
}

#[test]
fn equal_objects_have_equal_bytes_whatever_they_link_to() {
    let material = |image| json!({"emissiveTexture": {"index": image}, "normalTexture": {"index": image}});
    let mut gltf = painted(material(0), &[embedded_image(), embedded_image()]);
    gltf.push("materials", material(1));
    gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}));
    gltf.push("nodes", json!({"mesh": 1}));
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    let file = gltf.read().unwrap().encode();
    assert_eq!(file.meshes[0].bytes, file.meshes[1].bytes);
    assert_eq!(file.materials[0].bytes, file.materials[1].bytes);
    assert!(file.meshes.iter().map(|mesh| &mesh.materials).eq(&[[0], [1]]));
    assert!(file.materials.iter().map(|material| &material.images).eq(&[[0], [1]]));
}

#[test]
fn an_image_that_names_no_file_is_a_warning() {
    for image in [json!({}), json!({"uri": ""}), json!({"uri": "a%00.png"}), json!({"uri": "asset://a.png"})]
    {
        let draft = painted(json!({"normalTexture": {"index": 0}}), &[image]).read().unwrap();
        assert!(draft.materials[0].1.textures.is_empty());
        assert!(matches!(&draft.warnings[..], [warning] if warning.ends_with("is left out")));
    }
}

#[test]
fn each_fault_in_a_material_is_refused_with_its_cause() {
    let faults = [
        (json!({"alphaMode": "ADD"}), "`alphaMode` `ADD` is unknown"),
        (json!({"alphaCutoff": 1e39}), "a factor is not finite"),
        (json!({"emissiveFactor": [1]}), "`emissiveFactor` is not valid"),
        (json!({"normalTexture": {"index": 0}}), "material 0: texture 0 does not exist"),
        (json!({"extensions": {"x".repeat(300): {}}}), "over the limit of 256 bytes"),
    ];
    for (material, cause) in faults {
        assert_refused(painted(material, &[]).read(), cause);
    }
}
