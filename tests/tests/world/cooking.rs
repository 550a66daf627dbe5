//! Cooking into a folder that is new, in use, being written, or damaged.

use std::collections::BTreeSet;
use std::fs;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::PackWriter;
use cellstream::pack::{Pack, PackError};
use cellstream::{Source, State};
use cellstream_cook::{CookError, Cooker};
use cellstream_tests::{Host, Site, Town, in_own_process, inline_jobs, noise};

use crate::{counting, site};

fn write_well(site: &Site, name: &str) {
    site.asset("water", name, "");
    site.write("actors/well.toml", format!("id = '{name}'\nassets = ['water']"));
}

#[test]
fn cooking_gives_the_same_bytes_on_any_job_count() {
    let site = site();
    // Large enough for several segments, which are written side by side.
    (0..3).for_each(|nth| site.asset(&format!("film{nth}"), noise(nth, 12 << 20), "root = true"));
    assert!(Town { seed: 8, side: 10 }.cook(&site).segments().len() > 2);
    let expected = site.pack_files();
    for workers in [1, 3, 7] {
        fs::remove_dir_all(site.pack()).unwrap();
        let jobs = Scheduler::builder().workers(workers).build().unwrap();
        Cooker::new(&jobs).cook(site.world(), site.pack()).unwrap();
        assert!(site.pack_files() == expected, "with {workers} workers");
    }
}

#[test]
fn a_recook_leaves_a_mounted_world_playing_and_a_later_cook_deletes_dead_segments() {
    let site = site();
    let segments = || BTreeSet::from_iter(site.cook().segments().map(|(path, _)| path));
    write_well(&site, "old");
    let (old, before) = (segments(), Host::plain(&site));
    write_well(&site, "new");
    let new = segments();
    assert!(old.is_disjoint(&new));
    for (mut host, name) in [(before, "old"), (Host::plain(&site), "new")] {
        host.add(Source::at([0.0; 3]));
        host.settle();
        assert_eq!(host.actors(State::Activated), [name]);
        assert!(host.world.assets().all(|asset| asset.bytes() == name.as_bytes()));
        host.unload();
    }
    assert_eq!(segments(), new);
    assert!(old.iter().all(|path| !path.exists()) && new.iter().all(|path| path.exists()));
}

#[test]
fn tidying_deletes_what_an_open_pack_had_kept_once_none_is_open() {
    let site = site();
    write_well(&site, "old");
    let old = site.cook();
    let dead = Vec::from_iter(old.segments().map(|(path, _)| path));
    write_well(&site, "new");
    site.cook();
    Pack::tidy(site.pack()).unwrap();
    old.verify(&inline_jobs(), drop).unwrap();
    drop(old);
    Pack::tidy(site.pack()).unwrap();
    assert!(dead.iter().all(|path| !path.exists()));
    Pack::open(site.pack()).unwrap().verify(&inline_jobs(), drop).unwrap();
}

#[test]
fn a_second_writer_is_refused_and_changes_nothing() {
    let site = site();
    write_well(&site, "old");
    site.cook();
    let (before, writer) = (site.pack_files(), PackWriter::new(&site.pack()).unwrap());
    write_well(&site, "new");
    let refusal = Cooker::new(&inline_jobs()).cook(site.world(), site.pack()).unwrap_err();
    assert!(matches!(refusal, CookError::Pack(PackError::Busy { .. })), "{refusal}");
    drop(writer);
    assert_eq!(site.pack_files(), before);
    site.cook();
    assert_ne!(site.pack_files(), before);
}

#[test]
fn a_cook_mends_a_file_that_is_flipped_cut_or_missing() {
    let site = site();
    write_well(&site, "well");
    site.cook();
    let whole = site.pack_files();
    for (path, bytes) in whole.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let mut flipped = bytes.clone();
        flipped[bytes.len() / 2] ^= 1;
        for damaged in [Some(&flipped[..]), Some(&bytes[..bytes.len() / 2]), None] {
            damaged.map_or_else(|| fs::remove_file(path), |bytes| fs::write(path, bytes)).unwrap();
            assert!(!Pack::open(site.pack()).is_ok_and(|pack| pack.verify(&inline_jobs(), |_| {}).is_ok()));
            site.cook().verify(&inline_jobs(), |_| {}).unwrap();
            assert_eq!(site.pack_files(), whole);
        }
    }
}

#[test]
fn a_cook_holds_neither_all_assets_nor_all_models_in_memory() {
    in_own_process("cooking::a_cook_holds_neither_all_assets_nor_all_models_in_memory", || {
        const EACH: usize = 3 << 20;
        let site = site();
        for nth in 0..64 {
            site.asset(&format!("film{nth}"), noise(nth, EACH), "root = true");
            site.write(&format!("{nth}.glb"), triangle_with_image(&noise(!nth, EACH)));
            site.actor(&format!("sign{nth}"), nth as f64 * 1000.0, &format!("mesh = '{nth}.glb'"));
        }
        let (pack, usage) = counting::measure(|| site.cook());
        assert!(pack.segments().map(|(_, len)| len as usize).sum::<usize>() > 128 * EACH);
        assert!(usage.peak_bytes < 40 * EACH, "{usage:?}");
    });
}

/// A GLB file. The image's length must be a multiple of four.
fn triangle_with_image(image: &[u8]) -> Vec<u8> {
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let (binary, len) = ([&corners, &b"\x89PNG\r\n\x1a\n"[..], image].concat(), image.len() + 8);
    let mut json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
        "materials": [{{"emissiveTexture": {{"index": 0}}}}], "textures": [{{"source": 0}}],
        "images": [{{"bufferView": 1, "mimeType": "image/png"}}], "buffers": [{{"byteLength": {}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}, {{"buffer": 0, "byteOffset": 36, "byteLength": {len}}}]}}"#,
        binary.len()
    );
    json.extend(std::iter::repeat_n(' ', json.len().next_multiple_of(4) - json.len()));
    let [version, whole, text, data] = [2, 28 + json.len() + binary.len(), json.len(), binary.len()]
        .map(|number| (number as u32).to_le_bytes());
    [b"glTF", &version[..], &whole, &text, b"JSON", json.as_bytes(), &data, b"BIN\0", &binary].concat()
}
