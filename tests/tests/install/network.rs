//! What a sync asks of a server, and how it copes with a bad one.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Mutex;

use cellstream::install::{InstallError, Installer, Stage};
use cellstream::jobs::CancelToken;
use cellstream_tests::noise;

use crate::server::{Answer, serve};
use crate::shop::{Shop, size};

fn is_group(path: &str) -> bool {
    path.starts_with("groups/")
}

#[test]
fn small_groups_share_requests_and_requests_share_connections() {
    let (shop, mut actors) = (Shop::new(), String::new());
    for nth in 0..2000 {
        writeln!(actors, "[[actor]]\nid = '{nth}'\nposition = [{}, 0, {}]", nth % 50 * 64, nth / 50 * 64)
            .unwrap();
    }
    shop.studio.write("actors/all.toml", actors);
    shop.publish();
    let mut synced = None;
    let log = serve(
        &shop.www(),
        |_, _| Answer::Honest,
        |url| synced = Some(shop.sync(Installer::new(url).connections(4))),
    );
    let downloaded = synced.unwrap().downloaded;
    assert_eq!(
        (downloaded.groups, downloaded.requests),
        (shop.studio.cook().groups().len(), log.paths.len())
    );
    assert!(log.paths.len() < 120 && log.connections <= 4, "{} in {}", log.paths.len(), log.connections);
    shop.assert_up_to_date();
}

#[test]
fn a_passing_fault_of_any_file_is_retried() {
    let shop = Shop::with_roots(2, 40_000);
    for fault in [Answer::Status(503), Answer::Status(429), Answer::CutShort, Answer::Damaged] {
        let _ = std::fs::remove_dir_all(shop.player.pack());
        let answer = |_: &str, earlier| if earlier == 0 { fault } else { Answer::Honest };
        let log = serve(&shop.www(), answer, |url| _ = shop.sync(Installer::new(url).retries(1)));
        assert_eq!(log.paths.iter().filter(|path| is_group(path)).count(), 4, "{fault:?}");
        shop.assert_up_to_date();
    }
}

#[test]
fn a_lasting_fault_of_any_file_is_an_error_that_changes_nothing() {
    let shop = Shop::with_roots(2, 40_000);
    shop.sync(shop.installer());
    shop.root(1, noise(9, 40_000));
    shop.publish();
    let faults = [
        (Answer::Status(403), "403", 1),
        (Answer::Status(404), "is missing", 1),
        (Answer::Status(500), "500", 2),
        (Answer::CutShort, "cannot fetch", 2),
        (Answer::Damaged, "is damaged", 2),
        (Answer::Endless, "is damaged", 2),
    ];
    for (folder, (fault, words, tries)) in
        ["index/", "groups/"].into_iter().flat_map(|it| faults.map(|fault| (it, fault)))
    {
        let answer = |path: &str, _| if path.starts_with(folder) { fault } else { Answer::Honest };
        let log = serve(&shop.www(), answer, |url| {
            let error = shop.refusal(Installer::new(url).retries(1)).to_string();
            assert!(error.contains(words) && error.contains(folder), "{fault:?}: {error}");
        });
        assert_eq!(log.paths.iter().filter(|path| path.starts_with(folder)).count(), tries, "{fault:?}");
        shop.installed();
    }
    for fault in [Answer::Status(404), Answer::Endless] {
        let refused =
            |url: &str| assert!(matches!(shop.refusal(Installer::new(url)), InstallError::NotASite { .. }));
        serve(&shop.www(), |_, _| fault, refused);
    }
}

#[test]
fn a_cancelled_sync_resumes_without_fetching_anything_twice_even_of_a_newer_release() {
    let shop = Shop::with_roots(6, 40_000);
    shop.root(6, noise(6, 9 << 20));
    shop.publish();
    let log = serve(
        &shop.www(),
        |_, _| Answer::Honest,
        |url| {
            // Each attempt gets two files further, and two of them end inside the large group.
            for attempt in 0..4 {
                let (token, reports) = (CancelToken::new(), Mutex::new(0));
                let installer = Installer::new(url).connections(1).until(&token).on_progress(|progress| {
                    let mut reports = reports.lock().unwrap();
                    *reports += usize::from(progress.stage == Stage::Downloading && progress.done > 0);
                    if *reports == 2 {
                        token.cancel();
                    }
                });
                assert!(matches!(shop.refusal(installer), InstallError::Cancelled));
                if attempt == 1 {
                    shop.root(7, noise(7, 40_000));
                    shop.publish();
                }
            }
            shop.sync(Installer::new(url));
        },
    );
    let fetched = Vec::from_iter(log.paths.iter().filter(|path| *path != "latest"));
    assert_eq!(fetched.iter().filter(|path| is_group(path)).count(), 7 + 3);
    assert_eq!(fetched.len(), BTreeSet::from_iter(&fetched).len());
    shop.assert_up_to_date();
    assert!(size(&shop.player.pack()) < size(&shop.studio.pack()) + 10_000, "drafts are left");
}

#[test]
fn a_release_that_is_published_in_the_middle_of_a_sync_does_not_disturb_it() {
    let shop = Shop::with_roots(3, 40_000);
    let (first, is_published) = (shop.publish().release, Mutex::new(false));
    let answer = |path: &str, _| {
        let mut is_published = is_published.lock().unwrap();
        if is_group(path) && !std::mem::replace(&mut *is_published, true) {
            (0..3).for_each(|nth| shop.root(nth, noise(10 + nth, 40_000)));
            shop.publish_with(|publisher| publisher.keep(2.try_into().unwrap())).unwrap();
        }
        Answer::Honest
    };
    serve(&shop.www(), answer, |url| {
        assert_eq!(shop.sync(Installer::new(url)).release, first);
        assert_ne!(shop.sync(Installer::new(url)).release, first);
    });
    shop.assert_up_to_date();
}

#[test]
fn progress_goes_through_the_stages_in_order_and_fills_each() {
    let (shop, reports) = (Shop::with_roots(20, 40_000), Mutex::new(Vec::new()));
    let synced = shop.sync(Installer::new(shop.www()).on_progress(|it| reports.lock().unwrap().push(it)));
    let reports = reports.into_inner().unwrap();
    assert!(reports.is_sorted_by_key(|it| (it.stage, it.done)));
    let ends =
        Vec::from_iter(reports.chunk_by(|a, b| a.stage == b.stage).map(|stage| stage[stage.len() - 1]));
    assert!(ends.len() == 4 && ends.iter().all(|end| end.done == end.total), "{ends:?}");
    assert_eq!(ends[2].total, synced.downloaded.bytes - synced.downloaded.index_bytes);
}

#[test]
fn an_unusable_address_is_refused_before_anything_is_made() {
    let shop = Shop::new();
    for address in ["ftp://127.0.0.1/", "http://", "http://127.0.0.1/a b", "http://127.0.0.1/?token=1"] {
        assert!(matches!(shop.refusal(Installer::new(address)), InstallError::Address { .. }), "{address}");
    }
    assert!(matches!(shop.refusal(shop.installer()), InstallError::NotASite { .. }));
    assert!(!shop.player.pack().exists());
}
