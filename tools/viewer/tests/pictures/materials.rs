//! Textures, their streamed detail, and alpha.

use image::{Rgba, RgbaImage};

use crate::studio::Hue::{self, Green, Red, Sky};
use crate::studio::{FRONT, LEFT, MIDDLE, RIGHT, Studio, fly, settled};

const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);
const BC1: &str = "detail.textures = 'bc1'";

/// A world with a card of eight metres at the origin. It faces +z, and shows `image` upright.
fn card(settings: &str, (name, image): (&str, RgbaImage), alpha_mode: &str) -> Studio {
    let studio = Studio::new(settings, "id = 'card'\nmesh = 'card.gltf'");
    let positions = [-4.0, -4.0, 0.0, 4.0, -4.0, 0.0, -4.0, 4.0, 0.0, 4.0, 4.0, 0.0_f32];
    let uvs = [0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0_f32];
    studio.write("card.bin", bytemuck::cast_slice(&[&positions[..], &uvs].concat()));
    image::DynamicImage::from(image).save(studio.path(name)).unwrap();
    let gltf = r#"{
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "mode": 5, "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "alphaMode": "ALPHA", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "IMAGE" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2" }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "buffers": [{ "uri": "card.bin", "byteLength": 80 }]
    }"#;
    studio.write("card.gltf", gltf.replace("ALPHA", alpha_mode).replace("IMAGE", name));
    studio
}

#[test]
fn an_image_is_drawn_upright_however_it_is_stored() {
    // The mips of 100 texels that follow are not whole blocks.
    let image = RgbaImage::from_fn(100, 100, |x, y| if x < 50 && y < 50 { RED } else { GREEN });
    for (settings, name) in
        [("", "a.png"), ("", "a.jpg"), (BC1, "a.png"), ("detail.textures = 'bc7'", "a.png")]
    {
        let picture = card(settings, (name, image.clone()), "OPAQUE").picture("--at 0,0,30");
        let corners = [(42, 42), (54, 42), (42, 54)].map(|at| Hue::at(&picture, at));
        assert_eq!(corners, [Red, Green, Green], "{name} with `{settings}`");
    }
}

#[test]
fn finer_mips_show_as_the_camera_nears_and_are_freed_as_it_leaves() {
    // The mips that come with the cell blur these stripes to a dull green.
    let stripes = RgbaImage::from_fn(256, 256, |x, _| if x % 4 < 2 { Rgba([200, 0, 0, 255]) } else { GREEN });
    let studio = card(BC1, ("a.png", stripes), "OPAQUE");
    let mut viewer = studio.viewer("--at 0,0,51");
    assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), Green);
    let coarse = viewer.world().stats().device_bytes;

    fly(&mut viewer, 50.0);
    let near = settled(&mut viewer);
    assert!(Red.count(&near) > 2000 && Green.count(&near) > 2000);
    assert_eq!(viewer.world().stats().device_bytes - coarse, (256 * 256 + 128 * 128) / 2);

    fly(&mut viewer, -50.0);
    assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), Green);
    assert_eq!(viewer.world().stats().device_bytes, coarse);
}

#[test]
fn alpha_does_what_its_material_says() {
    let image = RgbaImage::from_fn(64, 64, |x, _| if x < 32 { RED } else { Rgba([255, 0, 0, 100]) });
    let [opaque, masked, blended] =
        ["OPAQUE", "MASK", "BLEND"].map(|mode| card("", ("a.png", image.clone()), mode).picture(FRONT));
    assert_eq!([&opaque, &masked, &blended].map(|picture| Hue::at(picture, LEFT)), [Red; 3]);
    assert_eq!([&opaque, &masked].map(|picture| Hue::at(picture, RIGHT)), [Red, Sky]);
    let [card, mixed, sky] = [opaque, blended, masked].map(|picture| picture[RIGHT][2]);
    assert!(card + 20 < mixed && mixed + 20 < sky, "{card} {mixed} {sky}");
}

#[test]
fn a_card_whose_image_cannot_be_decoded_is_white() {
    let studio = card("", ("a.png", RgbaImage::from_pixel(4, 4, RED)), "OPAQUE");
    studio.write("a.png", &std::fs::read(studio.path("a.png")).unwrap()[..40]);
    let picture = studio.picture(FRONT);
    assert!(Hue::at(&picture, MIDDLE) == Hue::Other && picture[MIDDLE].0.iter().all(|&part| part > 180));
}

#[test]
fn a_glow_shows_unless_a_texture_limits_it() {
    let studio = card("", ("a.png", RgbaImage::from_pixel(4, 4, Rgba([0, 0, 0, 255]))), "OPAQUE");
    let gltf = std::fs::read_to_string(studio.path("card.gltf")).unwrap();
    for (texture, hue) in [("", Red), (r#""emissiveTexture": { "index": 0 },"#, Hue::Other)] {
        let keys = format!(r#""emissiveFactor": [1, 0, 0], {texture} "alphaMode""#);
        studio.write("card.gltf", gltf.replace(r#""alphaMode""#, &keys));
        assert_eq!(Hue::at(&studio.picture(FRONT), MIDDLE), hue);
    }
}
