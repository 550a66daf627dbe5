//! What an update downloads, writes and removes.

use std::fmt::Write;
use std::fs;

use cellstream::install::{InstallError, Patch};
use cellstream::pack::{Pack, Selection};
use cellstream_tests::{Host, Town, noise};

use crate::shop::{Shop, files, size};

fn roots(range: std::ops::Range<u64>) -> Selection {
    range.fold(Selection::nothing(), |selection, nth| selection.root(format!("r{nth}")))
}

#[test]
fn a_one_byte_change_ships_no_archive_and_rewrites_no_segment() {
    let shop = Shop::with_roots(200, 100_000);
    shop.sync(shop.installer());
    let before = shop.player.pack_files();
    let mut edited = noise(7, 100_000);
    edited[50_000] ^= 1;
    shop.root(7, edited);
    assert!(shop.publish().written_bytes < 150_000);

    let synced = shop.sync(shop.installer());
    assert_eq!(synced.downloaded.groups, 1);
    assert!(synced.downloaded.bytes < 130_000 && synced.written_bytes < 110_000, "{synced:?}");
    let after = shop.player.pack_files();
    assert!(before.keys().all(|path| after.contains_key(path)) && after.len() == before.len() + 1);
    assert_eq!(synced.pack_bytes, size(&shop.player.pack()));
    shop.assert_up_to_date();

    let idle = shop.sync(shop.installer());
    assert_eq!((idle.downloaded.requests, idle.written_bytes, shop.publish().written_files), (1, 0, 0));
}

#[test]
fn a_new_group_and_a_new_cell_do_not_shift_the_published_index() {
    let (shop, mut actors) = (Shop::new(), String::new());
    let empty = shop.studio.cook();
    (0..50).for_each(|nth| shop.root(nth, noise(nth, 10)));
    for nth in 0..10_000 {
        let (x, z, asset) = (nth % 100 * 64, nth / 100 * 64, nth % 50);
        writeln!(actors, "[[actor]]\nid = '{nth}'\nposition = [{x}, 0, {z}]\nassets = ['r{asset}']").unwrap();
    }
    shop.studio.write("actors/all.toml", actors);
    let old = shop.studio.cook();
    shop.studio.asset("a", "first of all", "");
    shop.studio.actor("new", -1000.0, "assets = ['a']");
    let (whole, patch) =
        (Patch::between(&empty, &old).index_bytes, Patch::between(&old, &shop.studio.cook()));
    assert!(patch.groups == 3 && patch.index_bytes < whole / 8, "{patch:?}, of {whole}");
}

#[test]
fn a_patch_is_what_was_foretold_and_plays_like_the_cooked_pack() {
    let shop = Shop::new();
    for seed in 1..4 {
        Town { seed, side: 4 + seed as u32 }.cook_in_full(&shop.studio, "town", Default::default());
        shop.publish();
        let foretold = Pack::open(shop.player.pack()).map(|old| Patch::between(&old, &shop.cooked()));
        let downloaded = shop.sync(shop.installer()).downloaded;
        assert_eq!(foretold.ok(), (seed > 1).then_some(downloaded));
        let [cooked, installed] = [&shop.studio, &shop.player].map(|site| {
            let mut host = Host::plain(site);
            host.add(cellstream::Source::at([60.0, 0.0, 60.0]));
            host.settle();
            host.snapshot()
        });
        assert!(cooked == installed && !cooked.actors.is_empty());
    }
}

#[test]
fn a_pack_that_was_shipped_as_cooked_is_patched_in_place() {
    let shop = Shop::with_roots(10, 50_000);
    fs::rename(shop.studio.pack(), shop.player.pack()).unwrap();
    shop.root(3, noise(99, 50_000));
    shop.publish();
    assert_eq!(shop.sync(shop.installer()).downloaded.groups, 1);
    shop.assert_up_to_date();
}

#[test]
fn a_segment_is_rewritten_once_it_is_under_half_live() {
    let shop = Shop::with_roots(10, 50_000);
    let full = shop.sync(shop.installer()).pack_bytes;
    let six = shop.sync(shop.installer().select(roots(0..6)));
    assert_eq!((six.written_bytes, six.pack_bytes), (0, full));
    let four = shop.sync(shop.installer().select(roots(0..4)));
    assert!(four.downloaded.groups == 0 && size(&shop.player.pack()) < full / 2, "{four:?}");
}

#[test]
fn many_patches_do_not_leave_many_segments() {
    let (shop, mut most) = (Shop::with_roots(50, 1000), 0);
    for count in 1..=50 {
        assert_eq!(shop.sync(shop.installer().select(roots(0..count))).downloaded.groups, 1);
        most = shop.installed().segments().len().max(most);
    }
    assert!(most <= 34, "{most} segments");
}

#[test]
fn a_pack_keeps_to_its_cap_or_is_refused_before_any_group_is_fetched() {
    let shop = Shop::with_roots(10, 50_000);
    for cap in [0, 1000, 500_000] {
        assert!(matches!(shop.refusal(shop.installer().max_bytes(cap)), InstallError::TooLarge { .. }));
        assert_eq!(size(&shop.player.pack()), 0);
    }
    shop.sync(shop.installer());
    // Seven tenths of the segment are live, so only the cap has it rewritten.
    let synced = shop.sync(shop.installer().select(roots(0..7)).max_bytes(400_000));
    assert!(synced.downloaded.groups == 0 && size(&shop.player.pack()) <= 400_000);
}

#[test]
fn a_game_plays_on_while_its_pack_is_replaced_and_then_reloads() {
    let shop = Shop::with_roots(2, 50_000);
    shop.sync(shop.installer());
    let mut host = Host::plain(&shop.player);
    (0..2).for_each(|nth| shop.root(nth, noise(10 + nth, 50_000)));
    shop.publish();
    shop.sync(shop.installer());

    let root = host.request("r1");
    host.settle();
    assert!(host.world.asset(root).unwrap().bytes() == noise(1, 50_000));
    host.world.reload(shop.installed()).unwrap();
    host.world.settle(|_, _| {});
    assert!(host.world.asset(root).unwrap().bytes() == noise(11, 50_000));

    drop(host);
    let held = size(&shop.player.pack());
    assert!(shop.sync(shop.installer()).pack_bytes == size(&shop.player.pack()) && held > 200_000);
}

#[test]
fn damage_to_an_installation_costs_only_the_damaged_groups() {
    let shop = Shop::with_roots(10, 50_000);
    shop.sync(shop.installer());
    let (segment, len) = shop.installed().segments().next().unwrap();
    let mut bytes = fs::read(&segment).unwrap();
    bytes[len as usize / 4] ^= 1;
    fs::write(&segment, &bytes).unwrap();
    assert_eq!(shop.sync(shop.installer().repair(true)).downloaded.groups, 1);

    fs::File::options().write(true).open(&segment).unwrap().set_len(len - 70_000).unwrap();
    assert_eq!(shop.sync(shop.installer()).downloaded.groups, 2);
    fs::write(shop.player.pack().join("pack.index"), "junk").unwrap();
    assert_eq!(shop.sync(shop.installer()).downloaded.groups, 0);
    shop.assert_up_to_date();
}

#[test]
fn pruning_keeps_the_newest_releases_whole_and_spares_other_files() {
    let shop = Shop::with_roots(5, 50_000);
    let releases = Vec::from_iter((0..4).map(|nth| {
        shop.root(0, noise(10 + nth, 50_000));
        shop.publish().release
    }));
    fs::write(shop.www().join("index/notes.txt"), "mine").unwrap();
    assert!(shop.publish_with(|it| it.keep(2.try_into().unwrap())).unwrap().pruned_files >= 9);
    assert_eq!(files(&shop.www().join("groups")).len(), 6);
    assert!(shop.www().join("index/notes.txt").exists());
    assert!(matches!(shop.refusal(shop.installer().release(releases[1])), InstallError::NoRelease { .. }));
    for &release in &releases[2..] {
        assert_eq!(shop.sync(shop.installer().release(release)).release, release);
    }
}
