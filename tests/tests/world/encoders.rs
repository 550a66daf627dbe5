//! PNG and JPEG images are compressed by the built-in encoder or by a studio's, once.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use cellstream::pack::{Kind, Pack};
use cellstream_cook::{BuildError, Cooker, Shard, TextureEncoder, TextureUsage};
use cellstream_tests::{dds, inline_jobs};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

use crate::textures::{gathered, refusal, showing, stored};

fn file(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn each_usage_gets_its_format_and_decodes_to_the_image() {
    use CompressionVariant::{BC1, BC3, BC5, BC7};
    let bc7 = BC7(BC7Settings::alpha_fast());
    for (setting, keys, has_alpha, dxgi, variant) in [
        ("bc1", "map_Kd", false, 72, BC1),
        ("bc1", "d 0.5\nmap_Kd", true, 78, BC3),
        ("bc1", "norm", false, 83, BC5),
        ("bc7", "map_Kd", true, 99, bc7),
        ("bc7", "bump", false, 98, bc7),
    ] {
        let texel = |x, y| Rgba([x as u8 * 2, y as u8 * 4, 200, if has_alpha { 255 - x as u8 } else { 255 }]);
        let image = RgbaImage::from_fn(128, 40, texel);
        let site = showing("a.png", &file(image.clone(), ImageFormat::Png));
        site.write("poster.mtl", format!("newmtl paper\n{keys} a.png\n"));
        site.write("world.toml", format!("[detail]\ntextures = '{setting}'"));
        let (shape, mips) = gathered(&site.cook(), "a.png");
        assert_eq!((shape.format.dxgi(), shape.size.to_array(), shape.mips), (Some(dxgi), [128, 40, 1], 8));

        let mut decoded = vec![0; image.len()];
        decompress_blocks_as_rgba8(variant, 128, 40, &mips[0], &mut decoded);
        let kept = decoded.iter().zip(&*image).enumerate().filter(|(at, _)| dxgi != 83 || at % 4 < 2);
        let worst = kept.map(|(_, (found, original))| found.abs_diff(*original)).max().unwrap();
        assert!(worst <= 12, "{setting} for {keys} is off by {worst}");
    }
}

#[test]
fn a_jpeg_is_brought_to_whole_blocks_and_a_damaged_one_is_refused() {
    let jpeg = file(image::RgbImage::new(70, 1), ImageFormat::Jpeg);
    let site = showing("a.jpg", &jpeg);
    assert_eq!(stored(&site.cook(), Kind::Image), [&*jpeg]);
    site.write("world.toml", "[detail]\ntextures = 'bc1'");
    assert_eq!(gathered(&site.cook(), "a.jpg").0.size.to_array(), [72, 4, 1]);
    site.write("a.jpg", &jpeg[..40]);
    assert!(refusal(&site).contains("cannot cook `a.jpg`: the encoder `bc1` failed"));
}

/// Notes the first byte of each image that it is given, which also says what to make of it.
#[derive(Clone, Default)]
struct Studio(Arc<Mutex<Vec<(u8, TextureUsage)>>>);

impl TextureEncoder for Studio {
    fn name(&self) -> &str {
        "studio"
    }

    fn version(&self) -> u32 {
        1
    }

    fn encode(&self, image: &[u8], usage: TextureUsage) -> Result<Option<Vec<u8>>, BuildError> {
        self.0.lock().unwrap().push((image[0], usage));
        let mut container = dds(128, image[0].into());
        match image[0] {
            b'w' => container[28] = 1,
            b'x' => container.truncate(200),
            _ => {}
        }
        Ok((image[0] != b'u').then_some(container))
    }
}

#[test]
fn a_studio_encodes_each_image_once_however_the_cook_is_spread() {
    use TextureUsage::{Color, Data, Normal};
    let (site, studio, jobs) = (showing("a.tga", b"a"), Studio::default(), inline_jobs());
    site.write(
        "poster.mtl",
        "newmtl paper\nmap_Kd a.tga\nbump a.tga\nnorm n.png\nmap_Ke u.png\ndisp w.png\n",
    );
    ["n", "u", "w"].iter().for_each(|name| site.write(&format!("{name}.png"), name));
    let cooker =
        Cooker::new(&jobs).cache(site.pack().with_extension("cache")).texture_encoder(studio.clone());
    let calls = || std::mem::take(&mut *studio.0.lock().unwrap());
    let shares = [1, 2]
        .map(|nth| cooker.cook_shard(site.world(), Shard::new(nth, 2).unwrap()).map(|_| calls()).unwrap());
    assert_eq!(shares, [[(b'a', Color), (b'n', Normal)], [(b'u', Color), (b'w', Data)]]);

    cooker.cook(site.world(), site.pack()).unwrap();
    let pack = Pack::open(site.pack()).unwrap();
    assert_eq!(calls(), []);
    assert!(dds(128, b'a'.into()).ends_with(&gathered(&pack, "a.tga").1.concat()));
    assert_eq!(Vec::from_iter(stored(&pack, Kind::Image).iter().map(|it| it[0])), *b"uD");

    site.write("n.png", "x");
    let error = cooker.cook(site.world(), site.pack()).unwrap_err().to_string();
    assert!(error.contains("cannot cook `n.png`: the encoder `studio` failed: its result"), "{error}");
    assert_eq!(calls(), [(b'x', Normal)]);
}
