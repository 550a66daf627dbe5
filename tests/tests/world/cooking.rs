//! Cooking into a folder that is new, in use, being written, or damaged.

use std::collections::BTreeSet;
use std::fs;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::PackWriter;
use cellstream::pack::{Pack, PackError};
use cellstream::{Source, State};
use cellstream_cook::{CookError, Cooker};
use cellstream_tests::{Host, Site, Town, inline_jobs, noise};

use crate::site;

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
