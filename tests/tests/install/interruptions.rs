//! Stops a sync, and a publication, at each system call that changes the disk.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use cellstream::install::{Installer, Publisher, Stage};
use cellstream::pack::Pack;
use cellstream_tests::{Fate, inline_jobs, interrupt, noise};

use crate::shop::{Shop, files, hashes, size};

/// Returns what puts `folder` back as it is now.
fn checkpoint(folder: &Path) -> impl Fn() {
    let saved = files(folder);
    move || {
        fs::remove_dir_all(folder).unwrap();
        for (path, bytes) in &saved {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
        }
    }
}

/// An installed release, and a cooked one that replaces most of it: with groups alone and in a bundle.
fn before_a_patch() -> Shop {
    let shop = Shop::with_roots(5, 40_000);
    shop.sync(shop.installer());
    (0..3).for_each(|nth| shop.root(nth, noise(10 + nth, 40_000)));
    (5..8).for_each(|nth| shop.root(nth, noise(nth, 500)));
    shop.studio.cook();
    shop
}

#[test]
fn a_sync_that_stops_at_any_step_leaves_the_old_pack_or_the_new_and_resumes() {
    let shop = before_a_patch();
    shop.publish();
    let (folder, versions) = (shop.player.pack(), [hashes(&shop.installed()), hashes(&shop.cooked())]);
    let restore = checkpoint(&folder);
    let clean = shop.sync(shop.installer());
    for fate in [Fate::Killed, Fate::FullDisk] {
        let mut seen = Vec::new();
        for steps in 0.. {
            restore();
            let fetched = AtomicU64::new(0);
            let installer = Installer::new(shop.www()).connections(1).on_progress(|progress| {
                if progress.stage == Stage::Downloading {
                    fetched.store(progress.done, Ordering::Relaxed);
                }
            });
            let (is_met, result) = interrupt(steps, fate, || installer.sync(&folder));
            assert_eq!(result.is_err(), is_met, "{fate:?} after {steps}");
            seen.push(versions.iter().position(|it| *it == hashes(&shop.installed())).unwrap());

            let [resumed, whole] = [shop.sync(shop.installer()), clean]
                .map(|it| it.downloaded.bytes - it.downloaded.index_bytes);
            assert!(fetched.load(Ordering::Relaxed) + resumed <= whole, "{fate:?} after {steps}");
            assert_eq!((hashes(&shop.installed()), size(&folder)), (versions[1].clone(), clean.pack_bytes));
            if !is_met {
                break;
            }
        }
        assert!(seen.len() > 20 && seen.is_sorted() && seen[0] == 0 && seen.ends_with(&[1, 1]), "{seen:?}");
    }
}

#[test]
fn a_publication_that_is_killed_at_any_step_leaves_the_old_release_or_the_new() {
    let shop = before_a_patch();
    let (www, pack) = (shop.www(), shop.cooked());
    let (restore, versions, mut seen) =
        (checkpoint(&www), [hashes(&shop.installed()), hashes(&pack)], Vec::new());
    let publish =
        |pack: &Pack| Publisher::new(&inline_jobs()).keep(1.try_into().unwrap()).publish(pack, &www);
    for steps in 0.. {
        restore();
        let (is_met, _) = interrupt(steps, Fate::Killed, || publish(&pack));
        fs::remove_dir_all(shop.player.pack()).unwrap();
        shop.sync(shop.installer());
        seen.push(versions.iter().position(|it| *it == hashes(&shop.installed())).unwrap());
        publish(&pack).unwrap();
        assert_eq!(files(&www.join("releases")).len(), 1);
        if !is_met {
            break;
        }
    }
    assert!(seen.len() > 20 && seen.is_sorted() && seen[0] == 0 && seen.ends_with(&[1, 1]), "{seen:?}");
}
