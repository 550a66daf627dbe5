//! Containers are cut into mips, which reach a host as the file had them.

use std::fs;

use cellstream::glam::Vec3;
use cellstream::pack::model::TextureShape;
use cellstream::pack::{Kind, Pack, Selection, Showing};
use cellstream::{AssetId, Source};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, Site, dds, inline_jobs, noise};

use crate::site;

const DDS_HEADER: usize = 128;

fn id(name: &str) -> AssetId {
    AssetId::of(Kind::Mips, name)
}

/// A world with one poster, 2 m wide.
pub(crate) fn showing(name: &str, texture: &[u8]) -> Site {
    let site = site();
    site.write(name, texture);
    site.poster("poster", 2.0, name);
    site.actor("poster", 10.0, "mesh = 'poster.obj'");
    site
}

/// The shape and the mips of a texture, the finest first, gathered from the asset and its levels.
pub(crate) fn gathered(pack: &Pack, name: &str) -> (TextureShape, Vec<Vec<u8>>) {
    pack.verify(&inline_jobs(), |_| ()).unwrap();
    let ids = Vec::from_iter((0..=pack.levels(id(name)).len() as u8).map(|level| id(name).detail(level)));
    let found = pack.scan(&inline_jobs(), |_, objects| {
        let own = objects.iter().filter(|it| ids.contains(&it.id)).map(|it| it.mips().unwrap());
        Vec::from_iter(
            own.flat_map(|it| it.iter().map(move |mip| (mip.index, it.shape(), mip.bytes.to_vec()))),
        )
    });
    let mut mips = found.unwrap().concat();
    mips.sort_by_key(|mip| mip.0);
    let shape = mips[0].1;
    assert!(mips.iter().map(|mip| (mip.0, mip.1)).eq((0..shape.mips).map(|index| (index, shape))));
    (shape, mips.into_iter().map(|mip| mip.2).collect())
}

/// The bytes of each object of a kind.
pub(crate) fn stored(pack: &Pack, kind: Kind) -> Vec<Vec<u8>> {
    let found = pack.scan(&inline_jobs(), |_, objects| {
        Vec::from_iter(objects.iter().filter(|it| it.kind == kind).map(|it| it.bytes.to_vec()))
    });
    found.unwrap().concat()
}

pub(crate) fn showings(pack: &Pack) -> Vec<Showing> {
    bytemuck::pod_collect_to_vec(&stored(pack, Kind::Showings).concat())
}

pub(crate) fn refusal(site: &Site) -> String {
    Cooker::new(&inline_jobs()).check(site.world()).unwrap_err().to_string()
}

/// `header` is from the format to the scheme of supercompression.
fn ktx2(header: [u32; 9], levels: &[Vec<u8>]) -> Vec<u8> {
    let descriptor = 80 + 24 * levels.len() as u32;
    let (mut offset, mut file) = (u64::from(descriptor) + 4, b"\xABKTX 20\xBB\r\n\x1A\n".to_vec());
    file.extend(header.into_iter().chain([descriptor, 4, 0, 0, 0, 0, 0, 0]).flat_map(u32::to_le_bytes));
    for len in levels.iter().map(|level| level.len() as u64) {
        file.extend([offset, len, len].into_iter().flat_map(u64::to_le_bytes));
        offset += len;
    }
    [file, 4_u32.to_le_bytes().into(), levels.concat()].concat()
}

/// A Zstandard frame of one raw block.
fn zstd(bytes: &[u8]) -> Vec<u8> {
    let len = bytes.len() as u32;
    [&[0x28, 0xB5, 0x2F, 0xFD, 0xA0][..], &len.to_le_bytes(), &(len << 3 | 1).to_le_bytes()[..3], bytes]
        .concat()
}

#[test]
fn the_tail_comes_with_the_cell_and_the_finer_mips_as_the_camera_nears() {
    let file = dds(512, 1);
    let site = showing("brick.dds", &file);
    let (pack, brick) = (site.cook(), id("brick.dds"));
    let (shape, mips) = gathered(&pack, "brick.dds");
    assert_eq!((shape.format.dxgi(), shape.size.to_array(), shape.mips), (Some(71), [512, 512, 1], 10));
    assert_eq!(mips.concat(), file[DDS_HEADER..]);
    assert_eq!(Vec::from_iter(pack.levels(brick).iter().map(|it| 1.0 / it.coarseness)), [64.0, 128.0, 256.0]);

    let mut host = Host::plain(&site);
    let camera = host.add(Source::at([11.0, 1.0, 60.0]));
    // A texel of the tail is 2 m / 64, which covers a pixel at 29 m.
    for (distance, level) in [(60.0, 0), (25.0, 1), (12.0, 2), (1.0, 3)] {
        host.world.move_source(camera, [11.0, 1.0, distance]).unwrap();
        host.settle();
        assert_eq!(host.world.detail(brick), Some((level, 3)), "at {distance} m");
        let asset = host.world.asset(brick.detail(level)).unwrap();
        let finest = asset.mips().unwrap().iter().next().unwrap();
        assert_eq!((finest.size.x, finest.bytes), (64 << level, &mips[3 - usize::from(level)][..]));
    }
    host.world.discard(brick.detail(3)).unwrap();
    assert!(host.world.asset(brick.detail(3)).unwrap().mips().is_none());
    host.unload();
}

#[test]
fn a_showing_covers_every_copy_at_the_largest_scale() {
    let site = showing("brick.dds", &dds(128, 1));
    site.write("poster.mtl", "newmtl paper\nmap_Kd -s 4 8 1 brick.dds\n");
    site.actor("large", 20.0, "mesh = 'poster.obj'\nscale = [3, 3, 3]");
    let [Showing { asset, min, max, scale, coarseness }] = showings(&site.cook())[..] else { panic!() };
    assert_eq!((asset, max - min), (id("brick.dds"), Vec3::new(16.0, 6.0, 0.0)));
    assert_eq!((scale, coarseness), (2.0 * 3.0 / 4.0, 1.5 / 64.0));
}

#[test]
fn the_faces_of_a_dds_cube_are_gathered_by_mip() {
    let faces = Vec::from_iter((0..6).map(|seed| dds(128, seed).split_off(DDS_HEADER)));
    let mut file = [&dds(128, 0)[..DDS_HEADER], &faces.concat()].concat();
    file[112..116].copy_from_slice(&0xFE00_u32.to_le_bytes());
    let (shape, mips) = gathered(&showing("sky.dds", &file).cook(), "sky.dds");
    assert_eq!((shape.faces, shape.layers), (6, 1));
    for (nth, face) in faces.iter().enumerate() {
        let own = mips.iter().flat_map(|mip| mip.chunks(mip.len() / 6).nth(nth).unwrap());
        assert!(own.eq(face), "face {nth}");
    }
}

#[test]
fn a_ktx2_array_of_odd_size_is_split_whether_or_not_it_is_supercompressed() {
    // ASTC in blocks of 6 by 5, from 150 by 70 texels down to 18 by 8.
    let mips = [25 * 14, 13 * 7, 7 * 4, 3 * 2].map(|blocks| noise(blocks, blocks as usize * 16 * 3));
    for (scheme, levels) in [(0, mips.clone()), (2, mips.each_ref().map(|mip| zstd(mip)))] {
        let site = showing("moss.ktx2", &ktx2([163, 1, 150, 70, 0, 3, 1, 4, scheme], &levels));
        let pack = site.cook();
        let (shape, found) = gathered(&pack, "moss.ktx2");
        assert_eq!((shape.format.vulkan(), shape.layers, pack.details().len()), (163, 3, 2));
        assert_eq!(found, mips);
    }
}

#[test]
fn what_cannot_be_split_and_the_file_of_an_entry_are_delivered_whole() {
    let flat = ktx2([37, 1, 8, 8, 0, 0, 1, 1, 0], &[noise(1, 256)]);
    let basis = ktx2([0, 1, 8, 8, 0, 0, 1, 2, 1], &[noise(1, 30), noise(2, 9)]);
    for file in [flat, basis] {
        let site = showing("moss.ktx2", &file);
        let pack = site.cook();
        assert_eq!((stored(&pack, Kind::Image), pack.details().len()), (vec![file], 0));
    }
    let (site, file) = (showing("files/brick", &[]), dds(128, 1));
    site.asset("brick", &file, "root = true");
    let pack = site.cook();
    assert_eq!(gathered(&pack, "files/brick").1.concat(), file[DDS_HEADER..]);
    assert_eq!(stored(&pack, Kind::File), [file]);
}

#[test]
fn a_damaged_container_is_refused_by_name() {
    let sound = ktx2([37, 1, 2, 2, 0, 0, 1, 2, 2], &[zstd(&[1; 16]), zstd(&[2; 4])]);
    for (name, file) in [("moss.ktx2", sound), ("moss.dds", dds(4, 1))] {
        let site = showing(name, &file);
        for len in (0..file.len()).rev().step_by(3) {
            site.write(name, &file[..len]);
            assert!(refusal(&site).contains(&format!("cannot cook `{name}`")), "cut to {len} bytes");
        }
        for at in 0..file.len() {
            let mut bent = file.clone();
            bent[at] ^= 0xC1;
            site.write(name, bent);
            if let Err(error) = Cooker::new(&inline_jobs()).check(site.world()) {
                assert!(error.to_string().contains("export it again"), "byte {at}: {error}");
            }
        }
    }
}

#[test]
fn textures_are_copies_only_if_every_mip_is() {
    let (file, mut retouched) = (dds(128, 1), dds(128, 1));
    retouched[DDS_HEADER] ^= 1;
    let site = showing("a.dds", &file);
    for (name, file) in [("b", &file), ("c", &retouched)] {
        site.write(&format!("{name}.dds"), file);
        site.poster(name, 1.0, &format!("{name}.dds"));
        site.actor(name, 12.0, &format!("mesh = '{name}.obj'"));
    }
    let (pack, mut expected) = (site.cook(), [id("a.dds").min(id("b.dds")), id("c.dds")]);
    expected.sort_unstable();
    assert_eq!(Vec::from_iter(pack.details().iter().map(|it| it.asset)), expected);
    let mut shown = Vec::from_iter(showings(&pack).iter().map(|it| it.asset));
    shown.sort_unstable();
    assert_eq!(shown, expected);
}

#[test]
fn a_set_brings_the_levels_of_its_own_assets() {
    let site = showing("near.dds", &dds(256, 1));
    site.write("world.toml", "[[set]]\nname = 'demo'\nregions = [{ min = [0, -9], max = [30, 9] }]");
    site.write("far.dds", dds(512, 2));
    site.poster("far", 1.0, "far.dds");
    site.actor("far", 5000.0, "mesh = 'far.obj'");
    let demo = Selection::nothing().set("demo");
    let of_whole = site.cook().presence(&demo).unwrap();

    Cooker::new(&inline_jobs()).set("demo").cook(site.world(), site.pack()).unwrap();
    let pack = Pack::open(site.pack()).unwrap();
    let installed = |name| pack.levels(id(name)).iter().filter(|it| pack.is_installed(it.group)).count();
    assert_eq!([installed("near.dds"), installed("far.dds")], [2, 0]);
    assert_eq!([&demo, &Selection::everything()].map(|it| pack.presence(it).unwrap()), [of_whole; 2]);

    Cooker::new(&inline_jobs()).without("render").cook(site.world(), site.pack()).unwrap();
    let pack = Pack::open(site.pack()).unwrap();
    assert!(pack.details().is_empty() && showings(&pack).is_empty() && stored(&pack, Kind::Image).is_empty());
}

#[test]
fn a_cook_gives_the_same_bytes_whatever_the_cache_has_lost() {
    let site = showing("brick.dds", &dds(256, 1));
    let (cache, jobs) = (site.pack().with_extension("cache"), inline_jobs());
    let cook = || {
        let _ = fs::remove_dir_all(site.pack());
        Cooker::new(&jobs).cache(&cache).cook(site.world(), site.pack()).unwrap();
        site.pack_files()
    };
    cook();
    site.write("brick.dds", dds(256, 2));
    site.cook();
    let clean = site.pack_files();
    assert!(cook() == clean);
    for entry in fs::read_dir(&cache).unwrap().flat_map(|shelf| fs::read_dir(shelf.unwrap().path()).unwrap())
    {
        fs::remove_file(entry.unwrap().path()).unwrap();
        assert!(cook() == clean);
    }
}
